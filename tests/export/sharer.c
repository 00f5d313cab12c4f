/* One of the programs of test_sharing.py. It runs in a folder that stands in for /sys, /dev and
 * /run, and prints a letter for each verdict: right, wrong, or an error.
 *
 *   sharer copy|in-place */
#define _DEFAULT_SOURCE
#include <unistd.h>

#include "falcon_hls_linux.h"
#include "files.h"
#include "simulated_registers.h"

#define IMAGE_OFFSET FALCON_HLS_VERIFY_AT_WORKSPACE_BYTES

typedef struct {
  void* data;
  size_t size;
} file;

static falcon_hls_linux board;
static falcon_hls_device device;
static file key, signature, images[2];

static void open_board(void) {
  if (falcon_hls_linux_open(&board, FALCON_HLS_LINUX_BUFFER, 0)) give_up("board", board.error);
}

/* As a daemon does: the device stays open. */
static int verify_copy(const file* image) {
  if (!device.platform.workspace || device.stuck) {
    if (!board.platform.workspace) open_board();
    const int result = falcon_hls_open(&device, &board.platform);
    if (result != FALCON_HLS_OK) return result;
  }
  return falcon_hls_verify(&device, key.data, key.size, image->data, image->size, signature.data,
                           signature.size);
}

/* As the example does: it keeps a part of the buffer for its image. */
static int verify_in_place(const file* image) {
  open_board();
  board.platform.workspace_size = IMAGE_OFFSET;
  memcpy((uint8_t*)board.platform.workspace + IMAGE_OFFSET, image->data, image->size);
  int result = falcon_hls_open(&device, &board.platform);
  if (result == FALCON_HLS_OK) {
    result = falcon_hls_verify_at(&device, key.data, key.size,
                                  board.platform.workspace_address + IMAGE_OFFSET, image->size,
                                  signature.data, signature.size);
  }
  falcon_hls_linux_close(&board);
  return result;
}

int main(int argc, char** argv) {
  if (argc != 2) give_up("usage", "sharer copy|in-place");
  key.data = read_file("key", &key.size);
  signature.data = read_file("signature", &signature.size);
  images[0].data = read_file("good", &images[0].size);
  images[1].data = read_file("forged", &images[1].size);
  srand((unsigned)getpid());
  for (;;) {
    const int is_forged = rand() % 2;
    const int result =
        (strcmp(argv[1], "copy") ? verify_in_place : verify_copy)(&images[is_forged]);
    const int expected = is_forged ? FALCON_HLS_SIGNATURE_MISMATCH : FALCON_HLS_OK;
    const int is_verdict = result == FALCON_HLS_OK || result == FALCON_HLS_SIGNATURE_MISMATCH;
    if (write(1, result == expected ? "r" : is_verdict ? "w" : "e", 1) != 1) return 0;
  }
}

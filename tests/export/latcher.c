/* A program of test_shared_latch.py. It prints a letter: signed, latched, fault, or an error.
 *
 *   latcher KEY|clear */
#define _DEFAULT_SOURCE
#include "falcon_hls_linux.h"
#include "files.h"
#include "simulated_registers.h"

static int sign(falcon_hls_device* device, const char* key) {
  uint8_t signature[FALCON_HLS_SIGNATURE_SLOT_BYTES] = {0};
  size_t room = sizeof signature;
  falcon_hls_signer signer = {NULL, 0, NULL, 0};
  signer.expanded_key = read_file(key, &signer.expanded_key_len);
  device->allow_unchecked_signatures = 1;
  return falcon_hls_sign(device, &signer, "", 0, signature, signature, 48, FALCON_HLS_COMPRESSED,
                         signature, &room);
}

int main(int argc, char** argv) {
  static falcon_hls_linux board;
  falcon_hls_device device;
  if (argc != 2) give_up("usage", "latcher KEY|clear");
  if (falcon_hls_linux_open(&board, FALCON_HLS_LINUX_BUFFER, 0)) give_up("board", board.error);
  int result = falcon_hls_open(&device, &board.platform);
  if (result == FALCON_HLS_OK) {
    result = strcmp(argv[1], "clear") ? sign(&device, argv[1]) : falcon_hls_clear_fault(&device);
  }
  const char* failure = result == FALCON_HLS_CORE_FAULT ? "f" : "e";
  return write(1, result == FALCON_HLS_LATCHED ? "l" : (result ? failure : "s"), 1) != 1;
}

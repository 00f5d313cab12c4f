/* The device of NIST's API on Linux: the board or, if $FALCON_HLS_BACKEND says so, C simulation. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "falcon_hls_csim.h"
#include "falcon_hls_linux.h"
#include "falcon_hls_nist.h"

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static falcon_hls_device device;
static falcon_hls_linux board;
static falcon_hls_csim simulation;
static int has_board;

/* NIST's API cannot tell a missing device from a bad signature, so the reason goes to stderr. */
static int complain(const char* reason, const char* detail) {
  fprintf(stderr, "falcon-hls: %s%s\n", reason, detail);
  return -1;
}

static const char* setting(const char* name, const char* otherwise) {
  const char* value = secure_getenv(name);
  return value && *value ? value : otherwise;
}

static int open_device(const falcon_hls_platform* platform) {
  const int result = falcon_hls_open(&device, platform);
  device.allow_unchecked_signatures =
      strcmp(setting("FALCON_HLS_ALLOW_UNCHECKED_SIGNATURES", ""), "1") == 0;
  return result ? complain("cannot open the cores: ", falcon_hls_result_name(result)) : 0;
}

static int prepare_board(void) {
  if (has_board) return 0;
  if (falcon_hls_linux_open(&board, setting("FALCON_HLS_DMA_BUFFER", FALCON_HLS_LINUX_BUFFER), 0)) {
    return complain(board.error, ". Without a board, FALCON_HLS_BACKEND=csim simulates the cores");
  }
  if (open_device(&board.platform)) {
    falcon_hls_linux_close(&board);
    return -1;
  }
  has_board = 1;
  return 0;
}

/* The cores' libraries are installed in falcon_hls/, beside this one. */
static int load_simulation(void) {
  char beside[4096] = "falcon_hls";
  Dl_info library;
  const char* slash = dladdr(&device, &library) ? strrchr(library.dli_fname, '/') : NULL;
  if (slash) {
    snprintf(beside, sizeof beside, "%.*s/falcon_hls", (int)(slash - library.dli_fname),
             library.dli_fname);
  }
  if (falcon_hls_csim_open(&simulation, setting("FALCON_HLS_CSIM_DIR", beside))) {
    return complain(simulation.error, "");
  }
  fputs("falcon-hls: running on C simulation, not on hardware (FALCON_HLS_BACKEND=csim)\n", stderr);
  return 0;
}

/* A message that does not fit goes in parts. sign_batch takes none, so where it is the only signer,
 * the workspace grows with the longest message. The driver refuses one past the limit. */
static int prepare_simulation(size_t message_len) {
  falcon_hls_platform* platform = &simulation.platform;
  if (!platform->read && load_simulation()) return -1;
  const size_t part_len = 1 << 20;
  const int stays_whole =
      !platform->control[FALCON_HLS_SIGN_TREE] && !platform->control[FALCON_HLS_SIGN_DYN] &&
      platform->control[FALCON_HLS_SIGN_BATCH] && message_len <= FALCON_HLS_MAX_MESSAGE_BYTES;
  const size_t size = FALCON_HLS_WORKSPACE_BYTES + part_len + (stays_whole ? message_len : 0);
  if (size <= platform->workspace_size) return 0;
  void* larger = NULL;
  if (posix_memalign(&larger, FALCON_HLS_BEAT_BYTES, size)) return complain("out of memory", "");
  free(platform->workspace);
  platform->workspace = larger;
  platform->workspace_address = (uintptr_t)larger;
  platform->workspace_size = size;
  return open_device(platform);
}

/* The first backend that opens stays. */
static int prepare(size_t message_len) {
  const char* backend = setting("FALCON_HLS_BACKEND", "board");
  if (has_board || simulation.platform.read) backend = has_board ? "board" : "csim";
  if (strcmp(backend, "board") == 0) return prepare_board();
  if (strcmp(backend, "csim") == 0) return prepare_simulation(message_len);
  return complain("FALCON_HLS_BACKEND must be board or csim, not ", backend);
}

static void take_turn(void) { pthread_mutex_lock(&turn); }

static void end_turn(void) { pthread_mutex_unlock(&turn); }

/* A forked child must not inherit a job that is half done. */
__attribute__((constructor)) static void guard_forks(void) {
  pthread_atfork(take_turn, end_turn, end_turn);
}

falcon_hls_device* falcon_hls_nist_acquire(size_t message_len) {
  take_turn();
  if (prepare(message_len) == 0) return &device;
  end_turn();
  return NULL;
}

void falcon_hls_nist_release(falcon_hls_device* released, int result) {
  (void)released;
  if (result == FALCON_HLS_NO_VERIFIER) {
    complain("no verify core can check the signature: ",
             "add one, or set FALCON_HLS_ALLOW_UNCHECKED_SIGNATURES=1");
  } else if (result == FALCON_HLS_LATCHED) {
    complain("the signer has had a fault, and signs no more until it has passed the self-test: ",
             "run `falcon-hls clear-fault`, or call falcon_hls_nist_clear_fault");
  } else if (result < 0 || result == FALCON_HLS_CORE_FAULT) {
    complain("the job failed: ", falcon_hls_result_name(result));
  }
  end_turn();
}

#include <stdio.h>
#include <stdlib.h>

#include "falcon_hls_linux.h"
#include "system.h"

int open_system(falcon_hls_platform* platform, size_t size) {
  static falcon_hls_linux board;
  const char* buffer = getenv("FALCON_HLS_DMA_BUFFER");
  if (falcon_hls_linux_open(&board, buffer && *buffer ? buffer : FALCON_HLS_LINUX_BUFFER, 0)) {
    fprintf(stderr, "error: %s\n", board.error);
    return -1;
  }
  if (size > board.platform.workspace_size) {
    fprintf(stderr, "error: the job needs %zu bytes, and the DMA buffer has %zu\n", size,
            board.platform.workspace_size);
    falcon_hls_linux_close(&board);
    return -1;
  }
  *platform = board.platform;
  return 0;
}

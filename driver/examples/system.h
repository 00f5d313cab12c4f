/* What the examples ask of the system that they run on. system_linux.c gives it on Linux. */
#ifndef FALCON_HLS_EXAMPLES_SYSTEM_H
#define FALCON_HLS_EXAMPLES_SYSTEM_H

#include "falcon_hls.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The cores, and a workspace of at least `size` bytes. Returns 0, or says on stderr why not. */
int open_system(falcon_hls_platform* platform, size_t size);

#ifdef __cplusplus
}
#endif

#endif /* FALCON_HLS_EXAMPLES_SYSTEM_H */

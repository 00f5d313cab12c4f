/* A platform without hardware: the cores' C++, behind a model of their registers. A job runs to its
 * end inside its start, counts no cycles, and has none of the hardware's timing properties. */
#ifndef FALCON_HLS_CSIM_H
#define FALCON_HLS_CSIM_H

#include "falcon_hls.h"

#ifdef __cplusplus
extern "C" {
#endif

#define FALCON_HLS_CSIM_REGISTER_WORDS 1024

typedef struct {
  /* For falcon_hls_open, once it has a workspace, whose bus address is its own address. */
  falcon_hls_platform platform;
  char error[512]; /* why falcon_hls_csim_open failed */

  struct {
    void* library;
    uint32_t (*run)(uint32_t* registers);
    uint32_t registers[FALCON_HLS_CSIM_REGISTER_WORDS];
    uint32_t fault; /* the monitor's */
    uint32_t turn;
  } cores[FALCON_HLS_ALL_CORE_COUNT];
} falcon_hls_csim;

/* Loads every core that has a library `<core>-default.so` in the folder. Returns 0, or -1. `system`
 * must not move while it is open. A core's memories are static: a process runs one job of it at a
 * time. */
int falcon_hls_csim_open(falcon_hls_csim* system, const char* folder);

void falcon_hls_csim_close(falcon_hls_csim* system);

#ifdef __cplusplus
}
#endif

#endif /* FALCON_HLS_CSIM_H */

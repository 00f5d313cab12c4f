#define _DEFAULT_SOURCE
#include "falcon_hls_csim.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Core N has the windows 2 N + 2 and, for its monitor, 2 N + 3. */
#define WINDOW_BYTES (4 * FALCON_HLS_CSIM_REGISTER_WORDS)
#define TURNS 32 /* the monitor keeps five bits */

static size_t core_at(uintptr_t address) { return address / WINDOW_BYTES / 2 - 1; }

static int is_monitor(uintptr_t address) { return address / WINDOW_BYTES % 2; }

static uint32_t read_register(void* context, uintptr_t address) {
  static const uint32_t versions[] = FALCON_HLS_INTERFACE_VERSIONS;
  const size_t core = core_at(address);
  const size_t offset = address % WINDOW_BYTES;
  const falcon_hls_csim* system = (const falcon_hls_csim*)context;
  if (!is_monitor(address)) return system->cores[core].registers[offset / 4];
  if (offset == FALCON_HLS_MONITOR_FAULT) return system->cores[core].fault;
  if (offset == FALCON_HLS_MONITOR_TURN) return system->cores[core].turn;
  if (offset == FALCON_HLS_MONITOR_MAGIC) return FALCON_HLS_MAGIC;
  if (offset == FALCON_HLS_MONITOR_VERSION) return versions[core];
  return offset == FALCON_HLS_MONITOR_CORE ? (uint32_t)core + 1 : 0;
}

static void write_register(void* context, uintptr_t address, uint32_t value) {
  falcon_hls_csim* system = (falcon_hls_csim*)context;
  const size_t core = core_at(address);
  const size_t offset = address % WINDOW_BYTES;
  if (is_monitor(address)) {
    if (offset == FALCON_HLS_MONITOR_FAULT) system->cores[core].fault = value != FALCON_HLS_MAGIC;
    if (offset == FALCON_HLS_MONITOR_TURN) system->cores[core].turn = value % TURNS;
    return;
  }
  uint32_t* registers = system->cores[core].registers;
  registers[offset / 4] = value;
  if (offset == FALCON_HLS_CONTROL && (value & FALCON_HLS_AP_START)) {
    registers[FALCON_HLS_RETURN / 4] = system->cores[core].run(registers);
    registers[FALCON_HLS_CONTROL / 4] = FALCON_HLS_AP_DONE | FALCON_HLS_AP_IDLE;
  }
}

int falcon_hls_csim_open(falcon_hls_csim* system, const char* folder) {
  static const char* const names[] = FALCON_HLS_CORE_NAMES;
  int found = 0;
  memset(system, 0, sizeof *system);
  for (size_t core = 0; core < FALCON_HLS_ALL_CORE_COUNT; ++core) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s-default.so", folder, names[core]);
    if (access(path, F_OK) != 0) continue;
    void* library = system->cores[core].library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const void* entry = library ? dlsym(library, "falcon_csim_run") : NULL;
    if (!entry) {
      snprintf(system->error, sizeof system->error, "%s", dlerror());
      falcon_hls_csim_close(system);
      return -1;
    }
    memcpy(&system->cores[core].run, &entry, sizeof entry);
    system->platform.control[core] = (2 * core + 2) * WINDOW_BYTES;
    system->platform.monitor[core] = (2 * core + 3) * WINDOW_BYTES;
    found = 1;
  }
  if (!found) {
    snprintf(system->error, sizeof system->error, "no core's C simulation is in %.400s", folder);
    return -1;
  }
  system->platform.read = read_register;
  system->platform.write = write_register;
  system->platform.context = system;
  return 0;
}

void falcon_hls_csim_close(falcon_hls_csim* system) {
  for (size_t core = 0; core < FALCON_HLS_ALL_CORE_COUNT; ++core) {
    if (system->cores[core].library) dlclose(system->cores[core].library);
  }
  memset(system->cores, 0, sizeof system->cores);
  memset(&system->platform, 0, sizeof system->platform);
}

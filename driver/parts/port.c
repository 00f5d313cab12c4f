/* The registers of one core and its monitor, and the lock that goes with them. */
#include "common.h"

/* A job that is refused at once still wipes the core's memories. */
#define WIPE_CYCLES 1000000
/* Seconds on a board, where a poll takes some 100 ns. */
#define STOP_POLLS 50000000L

/* A core and its monitor. */
typedef struct {
  const falcon_hls_platform* platform;
  int core;
  uintptr_t control;
  uintptr_t monitor;
  uint32_t arguments_end;
} core_port;

static core_port port_of(const falcon_hls_platform* platform, int core) {
  static const uint32_t ends[] = FALCON_HLS_ARGUMENTS_END;
  const core_port port = {platform, core, platform->control[core], platform->monitor[core],
                          ends[core]};
  return port;
}

/* Orders register accesses with each other and with accesses to the workspace. */
static void barrier(void) {
#ifdef __aarch64__
  __asm__ volatile("dsb sy" ::: "memory");
#else
  __sync_synchronize();
#endif
}

static uint32_t get(const core_port* port, uintptr_t address) {
  const falcon_hls_platform* platform = port->platform;
  const uint32_t value =
      platform->read ? platform->read(platform->context, address) : *(volatile uint32_t*)address;
  barrier();
  return value;
}

static void put(const core_port* port, uintptr_t address, uint32_t value) {
  barrier();
  if (port->platform->write) {
    port->platform->write(port->platform->context, address, value);
  } else {
    *(volatile uint32_t*)address = value;
  }
}

/* The read sees to it that the write has arrived before the core's lock is dropped. */
static void put_monitor(const core_port* port, uint32_t offset, uint32_t value) {
  put(port, port->monitor + offset, value);
  (void)get(port, port->monitor + offset);
}

static uint32_t monitor_status(const core_port* port) {
  return get(port, port->monitor + FALCON_HLS_MONITOR_STATUS);
}

/* The high word is read first, so a carry in between gives too little, never too much. */
static uint64_t job_cycles(const core_port* port) {
  const uint64_t high = get(port, port->monitor + FALCON_HLS_MONITOR_CYCLES_HIGH);
  return high << 32 | get(port, port->monitor + FALCON_HLS_MONITOR_CYCLES_LOW);
}

/* The monitor is another device: without this, an access to it may overtake a write to the core. */
static void complete_writes(const core_port* port) {
  (void)get(port, port->control + FALCON_HLS_GLOBAL_INTERRUPT_ENABLE);
}

static void clear_arguments(const core_port* port) {
  for (uint32_t offset = FALCON_HLS_FIRST_ARGUMENT; offset < port->arguments_end; offset += 4) {
    put(port, port->control + offset, 0);
  }
}

/* 0 for a core that takes no message in parts. */
static uint32_t part_register(int core) {
  if (core == FALCON_HLS_VERIFY) return FALCON_HLS_VERIFY_PART;
  if (core == FALCON_HLS_SIGN_TREE) return FALCON_HLS_SIGN_TREE_PART;
  return core == FALCON_HLS_SIGN_DYN ? FALCON_HLS_SIGN_DYN_PART : 0;
}

/* The core's next user may be a program that never writes this register. */
static void clear_part(const core_port* port) {
  if (!part_register(port->core)) return;
  put(port, port->control + part_register(port->core), 0);
  complete_writes(port);
}

static void start_core(const core_port* port) {
  put(port, port->control + FALCON_HLS_GLOBAL_INTERRUPT_ENABLE, 1);
  put(port, port->control + FALCON_HLS_INTERRUPT_ENABLE, 1);
  put(port, port->control + FALCON_HLS_CONTROL, FALCON_HLS_AP_START);
  complete_writes(port);
}

/* FALCON_HLS_OK once the core is done, and its interrupt cleared. */
static int poll_core(const core_port* port, uint64_t cycle_limit) {
  const uint32_t status = monitor_status(port);
  if (status & (FALCON_HLS_FLAG_READ_ERROR | FALCON_HLS_FLAG_WRITE_ERROR)) {
    return FALCON_HLS_BUS_ERROR;
  }
  if (status & FALCON_HLS_FLAG_RUNNING) {
    return job_cycles(port) >= cycle_limit ? FALCON_HLS_TIMEOUT : FALCON_HLS_BUSY;
  }
  if (!(get(port, port->control + FALCON_HLS_CONTROL) & FALCON_HLS_AP_DONE)) {
    return FALCON_HLS_BUS_ERROR; /* something else has reset the core */
  }
  /* Vitis HLS 2022.1 clears the status on a read; later releases toggle it on a write. */
  const uintptr_t pending = port->control + FALCON_HLS_INTERRUPT_STATUS;
  (void)get(port, pending);
  put(port, pending, get(port, pending));
  complete_writes(port);
  return FALCON_HLS_OK;
}

/* Resets the core. That leaves its memories as they were, so an empty job follows. */
static int recover(const core_port* port) {
  put(port, port->monitor + FALCON_HLS_MONITOR_STOP, 1);
  for (long polls = 0; monitor_status(port) & FALCON_HLS_FLAG_STOPPING; ++polls) {
    if (polls == STOP_POLLS) return FALCON_HLS_STUCK;
  }
  clear_arguments(port);
  start_core(port);
  int result = FALCON_HLS_BUSY;
  while (result == FALCON_HLS_BUSY) result = poll_core(port, WIPE_CYCLES);
  return result == FALCON_HLS_OK ? FALCON_HLS_OK : FALCON_HLS_STUCK;
}

static int check_identity(const core_port* port) {
  static const uint32_t versions[] = FALCON_HLS_INTERFACE_VERSIONS;
  if (!port->monitor || get(port, port->monitor + FALCON_HLS_MONITOR_MAGIC) != FALCON_HLS_MAGIC) {
    return FALCON_HLS_WRONG_HARDWARE;
  }
  if (get(port, port->monitor + FALCON_HLS_MONITOR_VERSION) != versions[port->core]) {
    return FALCON_HLS_STALE_HARDWARE;
  }
  const uint32_t core_id = get(port, port->monitor + FALCON_HLS_MONITOR_CORE);
  return core_id == (uint32_t)port->core + 1 ? FALCON_HLS_OK : FALCON_HLS_WRONG_HARDWARE;
}

static int lock(const falcon_hls_platform* platform, int what) {
  return platform->lock ? platform->lock(platform, what) : FALCON_HLS_OK;
}

static void unlock(const falcon_hls_platform* platform, int what) {
  if (platform->unlock) platform->unlock(platform, what);
}

/* Locks the core, and ends any job that a dead process has left on it. Since the last time, another
 * process may also have loaded another design. */
static int take_core(const core_port* port) {
  int result = lock(port->platform, port->core);
  if (result != FALCON_HLS_OK) return result;
  result = check_identity(port);
  if (result == FALCON_HLS_OK && monitor_status(port)) result = recover(port);
  if (result != FALCON_HLS_OK) unlock(port->platform, port->core);
  return result;
}

/* Opening a device, and a job's way through the workspace: staged, launched, polled, ended. */
#include "common.h"

/* 17 seconds at 250 MHz: far past any key generation or message. */
#define DEFAULT_CYCLE_LIMIT UINT32_MAX

static void flush_workspace(const falcon_hls_platform* platform, size_t size) {
  if (platform->flush && size) platform->flush(platform->context, platform->workspace, size);
}

static void invalidate_workspace(const falcon_hls_platform* platform, size_t size) {
  if (platform->invalidate && size) {
    platform->invalidate(platform->context, platform->workspace, size);
  }
}

static void wipe_workspace(const falcon_hls_platform* platform, size_t size) {
  memset(platform->workspace, 0, size);
  barrier();
  flush_workspace(platform, size);
}

int falcon_hls_hold_workspace(falcon_hls_device* device) {
  const int result =
      device->workspace_holds ? FALCON_HLS_OK : lock(&device->platform, FALCON_HLS_WORKSPACE_LOCK);
  if (result == FALCON_HLS_OK) ++device->workspace_holds;
  return result;
}

/* A stuck core may yet write to the workspace, so nobody else gets it. */
void falcon_hls_release_workspace(falcon_hls_device* device) {
  if (--device->workspace_holds == 0 && !device->stuck) {
    unlock(&device->platform, FALCON_HLS_WORKSPACE_LOCK);
  }
}

static int check_cores(const falcon_hls_platform* platform) {
  for (int core = 0; core < FALCON_HLS_ALL_CORE_COUNT; ++core) {
    const core_port port = port_of(platform, core);
    if (!port.control) continue;
    const int result = take_core(&port);
    if (result != FALCON_HLS_OK) return result;
    unlock(platform, core);
  }
  return FALCON_HLS_OK;
}

int falcon_hls_open(falcon_hls_device* device, const falcon_hls_platform* platform) {
  const falcon_hls_platform given = *platform;
  memset(device, 0, sizeof *device);
  if (!given.workspace || given.workspace_address % FALCON_HLS_BEAT_BYTES) {
    return FALCON_HLS_BAD_WORKSPACE;
  }
  int result = lock(&given, FALCON_HLS_WORKSPACE_LOCK);
  if (result != FALCON_HLS_OK) return result;
  result = check_cores(&given);
  if (result == FALCON_HLS_OK) {
    wipe_workspace(&given, given.workspace_size);
    device->platform = given;
    device->cycle_limit = DEFAULT_CYCLE_LIMIT;
  }
  unlock(&given, FALCON_HLS_WORKSPACE_LOCK);
  return result;
}

/* The workspace that an argument takes. */
static uint64_t footprint(const falcon_hls_argument* argument) {
  if (!argument->is_buffer) return 0;
  const uint64_t bytes = at_most(argument->value, UINT32_MAX);
  return (bytes + FALCON_HLS_BEAT_BYTES - 1) / FALCON_HLS_BEAT_BYTES * FALCON_HLS_BEAT_BYTES;
}

/* Where the buffer with this register lies in the workspace, once its job is staged. */
static uint8_t* staged(const falcon_hls_device* device, const falcon_hls_argument* arguments,
                       uint32_t offset) {
  uint8_t* place = (uint8_t*)device->platform.workspace;
  for (; arguments->offset != offset; ++arguments) place += footprint(arguments);
  return place;
}

/* Takes the workspace, and copies the inputs there. `launch` or `end_job` must follow. */
static int stage(falcon_hls_device* device, enum falcon_hls_core core,
                 const falcon_hls_argument* arguments, size_t argument_count) {
  const falcon_hls_platform* platform = &device->platform;
  if ((unsigned)core >= FALCON_HLS_ALL_CORE_COUNT) return FALCON_HLS_NO_CORE;
  int result = check_device(device, core);
  if (result != FALCON_HLS_OK) return result;
  uint64_t used = 0;
  size_t fetched = 0;
  for (size_t i = 0; i < argument_count; ++i) {
    const uint64_t bytes = footprint(&arguments[i]);
    const int has_place = arguments[i].input || arguments[i].output;
    if (bytes && !has_place && arguments[i].is_buffer != UNFILLED) return FALCON_HLS_NULL_BUFFER;
    if (arguments[i].output) fetched = argument_count;
    used += bytes;
  }
  if (used > at_most(platform->workspace_size, INT32_MAX)) return FALCON_HLS_BAD_WORKSPACE;
  result = falcon_hls_hold_workspace(device);
  if (result != FALCON_HLS_OK) return result;

  uint8_t* next = (uint8_t*)platform->workspace;
  for (size_t i = 0; i < argument_count; next += footprint(&arguments[i++])) {
    if (arguments[i].is_buffer && arguments[i].input) {
      memcpy(next, arguments[i].input, arguments[i].value);
    }
  }
  const falcon_hls_job job = {0, core, fetched ? arguments : NULL, fetched, (size_t)used, 0};
  device->job = job;
  return FALCON_HLS_OK;
}

static int end_job(falcon_hls_device* device, int result) {
  if (device->job.is_running) unlock(&device->platform, (int)device->job.core);
  wipe_workspace(&device->platform, device->job.workspace_used);
  memset(&device->job, 0, sizeof device->job);
  falcon_hls_release_workspace(device);
  return result;
}

static void write_arguments(const core_port* port, const falcon_hls_argument* arguments,
                            size_t count) {
  uint64_t address = port->platform->workspace_address;
  clear_arguments(port);
  for (size_t i = 0; i < count; address += footprint(&arguments[i++])) {
    const uintptr_t target = port->control + arguments[i].offset;
    if (arguments[i].is_buffer) {
      put(port, target, (uint32_t)address);
      put(port, target + 4, (uint32_t)(address >> 32));
    } else {
      put(port, target, (uint32_t)at_most(arguments[i].value, UINT32_MAX));
    }
  }
}

/* Starts the staged job. Its core stays locked until the result has been read. */
static int launch(falcon_hls_device* device, enum latching latching,
                  const falcon_hls_argument* arguments, size_t count) {
  const core_port port = port_of(&device->platform, (int)device->job.core);
  flush_workspace(&device->platform, device->job.workspace_used);
  const int result = take_core(&port);
  if (result != FALCON_HLS_OK) return end_job(device, result);
  device->job.is_running = 1;
  device->job.is_guarded = latching == GUARDED;
  if (device->job.is_guarded && get(&port, port.monitor + FALCON_HLS_MONITOR_FAULT)) {
    return end_job(device, FALCON_HLS_LATCHED);
  }
  write_arguments(&port, arguments, count);
  start_core(&port);
  return FALCON_HLS_OK;
}

int falcon_hls_start(falcon_hls_device* device, enum falcon_hls_core core,
                     const falcon_hls_argument* arguments, size_t argument_count) {
  const int result = stage(device, core, arguments, argument_count);
  return result == FALCON_HLS_OK ? launch(device, UNGUARDED, arguments, argument_count) : result;
}

static void fetch(const falcon_hls_device* device) {
  const uint8_t* next = (const uint8_t*)device->platform.workspace;
  for (size_t i = 0; i < device->job.argument_count; ++i) {
    const falcon_hls_argument* argument = &device->job.arguments[i];
    if (argument->output) memcpy(argument->output, next, argument->value);
    next += footprint(argument);
  }
}

static int abandon_job(falcon_hls_device* device, int result) {
  const core_port port = port_of(&device->platform, (int)device->job.core);
  device->stuck = recover(&port) != FALCON_HLS_OK;
  return end_job(device, device->stuck ? FALCON_HLS_STUCK : result);
}

/* After a status of the core, the job has yet to be ended, and its outputs are in the workspace. */
static int poll_job(falcon_hls_device* device) {
  const falcon_hls_job* job = &device->job;
  if (!job->is_running) return FALCON_HLS_NO_JOB;
  const core_port port = port_of(&device->platform, (int)job->core);
  const int progress = poll_core(&port, device->cycle_limit);
  if (progress == FALCON_HLS_BUSY) return progress;
  if (progress != FALCON_HLS_OK) return abandon_job(device, progress);

  const uint32_t word = get(&port, port.control + FALCON_HLS_RETURN);
  const int result = (int)(word & 0xFF);
  device->last_return = word;
  device->last_detail = word >> 8;
  device->last_cycles = job_cycles(&port);
  clear_part(&port);
  if (job->is_guarded && result == FALCON_HLS_CORE_FAULT) {
    put_monitor(&port, FALCON_HLS_MONITOR_FAULT, 1);
  }
  if (job->argument_count) invalidate_workspace(&device->platform, job->workspace_used);
  return result;
}

int falcon_hls_poll(falcon_hls_device* device) {
  const int result = poll_job(device);
  if (result < 0) return result;
  if (result == FALCON_HLS_OK || result == FALCON_HLS_PART_TAKEN) fetch(device);
  return end_job(device, result);
}

int falcon_hls_cancel(falcon_hls_device* device) {
  return device->job.is_running ? abandon_job(device, FALCON_HLS_OK) : FALCON_HLS_NO_JOB;
}

/* The result of the job whose start gave `started`. */
static int wait_for(falcon_hls_device* device, int started) {
  if (started != FALCON_HLS_OK) return started;
  int result = FALCON_HLS_BUSY;
  while (result == FALCON_HLS_BUSY) result = falcon_hls_poll(device);
  return result;
}

int falcon_hls_run_job(falcon_hls_device* device, enum falcon_hls_core core, enum latching latching,
                       const falcon_hls_argument* arguments, size_t argument_count) {
  const int result = stage(device, core, arguments, argument_count);
  if (result != FALCON_HLS_OK) return result;
  return wait_for(device, launch(device, latching, arguments, argument_count));
}

int falcon_hls_run(falcon_hls_device* device, enum falcon_hls_core core,
                   const falcon_hls_argument* arguments, size_t argument_count) {
  return falcon_hls_run_job(device, core, UNGUARDED, arguments, argument_count);
}

/* For outputs that are kept, and that no other core can check before they are used. */
static int run_twice(falcon_hls_device* device, enum falcon_hls_core core,
                     const falcon_hls_argument* arguments, size_t argument_count) {
  uint8_t digests[2][FALCON_HLS_KEY_DIGEST_BYTES];
  uint32_t words[2];
  int result = FALCON_HLS_OK;
  for (int run = 0; run < 2; ++run) {
    if (run) end_job(device, result);
    result = falcon_hls_start(device, core, arguments, argument_count);
    if (result != FALCON_HLS_OK) return result;
    result = FALCON_HLS_BUSY;
    while (result == FALCON_HLS_BUSY) result = poll_job(device);
    if (result < 0) return result;
    words[run] = device->last_return;
    digest_key(device->platform.workspace, device->job.workspace_used, digests[run]);
  }
  if (words[0] != words[1] || !are_equal(digests[0], digests[1], sizeof digests[0])) {
    result = FALCON_HLS_FAULT;
  }
  if (result == FALCON_HLS_OK) fetch(device);
  return end_job(device, result);
}

#include "falcon_hls.h"

#include <string.h>

/* 17 seconds at 250 MHz: far past any key generation or message. */
#define DEFAULT_CYCLE_LIMIT UINT32_MAX
/* A job that is refused at once still wipes the core's memories. */
#define WIPE_CYCLES 1000000
/* Seconds on a board, where a poll takes some 100 ns. */
#define STOP_POLLS 50000000L

#define SCALAR(offset, value) {(offset), 0, (value), NULL, NULL}
#define INPUT(offset, data, size) {(offset), 1, (size), (data), NULL}, SCALAR(offset##_LEN, size)
#define OUTPUT(offset, data, size) \
  {(offset), 1, (size), NULL, (data)}, SCALAR(offset##_CAPACITY, size)
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define BY_DEGREE(degree, name) \
  ((degree) == 512 ? FALCON_HLS_##name##_BYTES_512 : FALCON_HLS_##name##_BYTES_1024)

/* A core and its monitor. */
typedef struct {
  const falcon_hls_platform* platform;
  uintptr_t control;
  uintptr_t monitor;
  uint32_t arguments_end;
} core_port;

static core_port port_of(const falcon_hls_platform* platform, int core) {
  static const uint32_t ends[] = FALCON_HLS_ARGUMENTS_END;
  const core_port port = {platform, platform->control[core], platform->monitor[core], ends[core]};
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

static void flush_workspace(const falcon_hls_platform* platform, size_t size) {
  if (platform->flush && size) platform->flush(platform->context, platform->workspace, size);
}

static void wipe_workspace(const falcon_hls_platform* platform, size_t size) {
  memset(platform->workspace, 0, size);
  barrier();
  flush_workspace(platform, size);
}

static void wipe(void* data, size_t size) {
  for (volatile uint8_t* byte = (volatile uint8_t*)data; size; --size) *byte++ = 0;
}

static int check_identity(const core_port* port, int core) {
  static const uint32_t versions[] = FALCON_HLS_INTERFACE_VERSIONS;
  if (!port->monitor || get(port, port->monitor + FALCON_HLS_MONITOR_MAGIC) != FALCON_HLS_MAGIC) {
    return FALCON_HLS_WRONG_HARDWARE;
  }
  if (get(port, port->monitor + FALCON_HLS_MONITOR_VERSION) != versions[core]) {
    return FALCON_HLS_STALE_HARDWARE;
  }
  const uint32_t core_id = get(port, port->monitor + FALCON_HLS_MONITOR_CORE);
  return core_id == (uint32_t)core + 1 ? FALCON_HLS_OK : FALCON_HLS_WRONG_HARDWARE;
}

int falcon_hls_open(falcon_hls_device* device, const falcon_hls_platform* platform) {
  const falcon_hls_platform given = *platform;
  memset(device, 0, sizeof *device);
  if (!given.workspace || given.workspace_address % FALCON_HLS_BEAT_BYTES) {
    return FALCON_HLS_BAD_WORKSPACE;
  }
  for (int core = 0; core < FALCON_HLS_ALL_CORE_COUNT; ++core) {
    const core_port port = port_of(&given, core);
    if (!port.control) continue;
    int result = check_identity(&port, core);
    if (result == FALCON_HLS_OK && monitor_status(&port)) result = recover(&port);
    if (result != FALCON_HLS_OK) return result;
  }
  wipe_workspace(&given, given.workspace_size);
  device->platform = given;
  device->cycle_limit = DEFAULT_CYCLE_LIMIT;
  return FALCON_HLS_OK;
}

static size_t at_most(size_t value, size_t limit) { return value < limit ? value : limit; }

/* The workspace that an argument takes. */
static uint64_t footprint(const falcon_hls_argument* argument) {
  if (!argument->is_buffer) return 0;
  const uint64_t bytes = at_most(argument->value, UINT32_MAX);
  return (bytes + FALCON_HLS_BEAT_BYTES - 1) / FALCON_HLS_BEAT_BYTES * FALCON_HLS_BEAT_BYTES;
}

static void load(const core_port* port, const falcon_hls_argument* arguments, size_t count) {
  const falcon_hls_platform* platform = port->platform;
  size_t used = 0;
  clear_arguments(port);
  for (const falcon_hls_argument* argument = arguments; argument < arguments + count; ++argument) {
    const uintptr_t target = port->control + argument->offset;
    const uint64_t address = platform->workspace_address + used;
    if (!argument->is_buffer) {
      put(port, target, (uint32_t)at_most(argument->value, UINT32_MAX));
      continue;
    }
    put(port, target, (uint32_t)address);
    put(port, target + 4, (uint32_t)(address >> 32));
    if (argument->input) {
      memcpy((uint8_t*)platform->workspace + used, argument->input, argument->value);
    }
    used += (size_t)footprint(argument);
  }
  flush_workspace(platform, used);
}

static void fetch(const falcon_hls_platform* platform, const falcon_hls_argument* arguments,
                  size_t count, size_t used) {
  uint8_t* next = (uint8_t*)platform->workspace;
  if (platform->invalidate && used) platform->invalidate(platform->context, next, used);
  for (const falcon_hls_argument* argument = arguments; argument < arguments + count; ++argument) {
    if (argument->output) memcpy(argument->output, next, argument->value);
    next += footprint(argument);
  }
}

int falcon_hls_start(falcon_hls_device* device, enum falcon_hls_core core,
                     const falcon_hls_argument* arguments, size_t argument_count) {
  const falcon_hls_platform* platform = &device->platform;
  if ((unsigned)core >= FALCON_HLS_ALL_CORE_COUNT || !platform->control[core]) {
    return FALCON_HLS_NO_CORE;
  }
  if (device->stuck) return FALCON_HLS_STUCK;
  if (device->job.is_running) return FALCON_HLS_BUSY;
  uint64_t used = 0;
  size_t fetched = 0;
  for (size_t i = 0; i < argument_count; ++i) {
    const uint64_t bytes = footprint(&arguments[i]);
    if (bytes && !arguments[i].input && !arguments[i].output) return FALCON_HLS_NULL_BUFFER;
    if (arguments[i].output) fetched = argument_count;
    used += bytes;
  }
  if (used > at_most(platform->workspace_size, INT32_MAX)) return FALCON_HLS_BAD_WORKSPACE;

  const core_port port = port_of(platform, (int)core);
  load(&port, arguments, argument_count);
  start_core(&port);
  const falcon_hls_job job = {1, core, fetched ? arguments : NULL, fetched, (size_t)used};
  device->job = job;
  return FALCON_HLS_OK;
}

static int end_job(falcon_hls_device* device, int result) {
  wipe_workspace(&device->platform, device->job.workspace_used);
  memset(&device->job, 0, sizeof device->job);
  return result;
}

static int abandon_job(falcon_hls_device* device, int result) {
  const core_port port = port_of(&device->platform, (int)device->job.core);
  device->stuck = recover(&port) != FALCON_HLS_OK;
  return end_job(device, device->stuck ? FALCON_HLS_STUCK : result);
}

int falcon_hls_poll(falcon_hls_device* device) {
  const falcon_hls_job* job = &device->job;
  if (!job->is_running) return FALCON_HLS_NO_JOB;
  const core_port port = port_of(&device->platform, (int)job->core);
  const int progress = poll_core(&port, device->cycle_limit);
  if (progress == FALCON_HLS_BUSY) return progress;
  if (progress != FALCON_HLS_OK) return abandon_job(device, progress);

  const uint32_t word = get(&port, port.control + FALCON_HLS_RETURN);
  const int result = (int)(word & 0xFF);
  device->last_detail = word >> 8;
  device->last_cycles = job_cycles(&port);
  if (result == FALCON_HLS_OK && job->argument_count) {
    fetch(&device->platform, job->arguments, job->argument_count, job->workspace_used);
  }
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

int falcon_hls_run(falcon_hls_device* device, enum falcon_hls_core core,
                   const falcon_hls_argument* arguments, size_t argument_count) {
  return wait_for(device, falcon_hls_start(device, core, arguments, argument_count));
}

int falcon_hls_keygen(falcon_hls_device* device, uint32_t degree, const void* seed, size_t seed_len,
                      void* public_key, size_t* public_key_len, void* private_key,
                      size_t* private_key_len) {
  if (seed_len > FALCON_HLS_MAX_SEED_BYTES) return FALCON_HLS_BAD_SEED_LENGTH;
  const size_t public_room = at_most(*public_key_len, BY_DEGREE(degree, PUBLIC_KEY));
  const size_t private_room = at_most(*private_key_len, BY_DEGREE(degree, PRIVATE_KEY));
  const falcon_hls_argument arguments[] = {
      SCALAR(FALCON_HLS_KEYGEN_DEGREE, degree),
      INPUT(FALCON_HLS_KEYGEN_SEED, seed, seed_len),
      OUTPUT(FALCON_HLS_KEYGEN_PUBLIC_KEY, public_key, public_room),
      OUTPUT(FALCON_HLS_KEYGEN_PRIVATE_KEY, private_key, private_room),
  };
  const int result = falcon_hls_run(device, FALCON_HLS_KEYGEN, arguments, COUNT(arguments));
  if (result != FALCON_HLS_OK) return result;
  *public_key_len = public_room;
  *private_key_len = private_room;
  return result;
}

/* The cores refuse a key whose length is not its degree's. */
static uint32_t degree_of(size_t private_key_len) {
  return private_key_len == FALCON_HLS_PRIVATE_KEY_BYTES_512 ? 512 : 1024;
}

int falcon_hls_expand(falcon_hls_device* device, const void* private_key, size_t private_key_len,
                      void* expanded_key, size_t* expanded_key_len, void* public_key,
                      size_t* public_key_len) {
  const uint32_t degree = degree_of(private_key_len);
  const size_t expanded_room = at_most(*expanded_key_len, BY_DEGREE(degree, EXPANDED_KEY));
  const size_t public_room = at_most(*public_key_len, BY_DEGREE(degree, PUBLIC_KEY));
  const falcon_hls_argument arguments[] = {
      INPUT(FALCON_HLS_EXPAND_SK_PRIVATE_KEY, private_key, private_key_len),
      OUTPUT(FALCON_HLS_EXPAND_SK_EXPANDED_KEY, expanded_key, expanded_room),
      OUTPUT(FALCON_HLS_EXPAND_SK_PUBLIC_KEY, public_key, public_room),
  };
  const int result = falcon_hls_run(device, FALCON_HLS_EXPAND_SK, arguments, COUNT(arguments));
  if (result != FALCON_HLS_OK) return result;
  *expanded_key_len = expanded_room;
  *public_key_len = public_room;
  return result;
}

/* Has the verify core accept a fresh signature. */
static int vouch(falcon_hls_device* device, const falcon_hls_signer* signer, const void* message,
                 size_t message_len, const uint8_t* signature, size_t signature_len) {
  const uint64_t signing_cycles = device->last_cycles;
  const int result = falcon_hls_verify(device, signer->public_key, signer->public_key_len, message,
                                       message_len, signature, signature_len);
  device->last_cycles = signing_cycles;
  return result > 0 && result <= FALCON_HLS_BAD_SIGNATURE_PADDING ? FALCON_HLS_FAULT : result;
}

/* A signer's secret input, and its output until that is released. */
typedef struct {
  uint8_t entropy[FALCON_HLS_SEED_OFFSET + FALCON_HLS_MAX_SEED_BYTES];
  uint8_t slot[FALCON_HLS_SIGNATURE_SLOT_BYTES];
} signing_buffers;

static int begin_signing(signing_buffers* buffers, size_t message_len, const void* nonce,
                         const void* seed, size_t seed_len, const void* signature) {
  if (message_len > FALCON_HLS_MAX_MESSAGE_BYTES) return FALCON_HLS_BAD_MESSAGE_LENGTH;
  if (seed_len == 0 || seed_len > FALCON_HLS_MAX_SEED_BYTES) return FALCON_HLS_BAD_SEED_LENGTH;
  if (!nonce || !seed || !signature) return FALCON_HLS_NULL_BUFFER;
  memset(buffers, 0, sizeof *buffers);
  memcpy(buffers->entropy, nonce, FALCON_HLS_NONCE_BYTES);
  memcpy(buffers->entropy + FALCON_HLS_SEED_OFFSET, seed, seed_len);
  return FALCON_HLS_OK;
}

/* Releases the signature, if `result`, the signing core's, and the verify core allow. */
static int end_signing(falcon_hls_device* device, int result, signing_buffers* buffers,
                       const falcon_hls_signer* signer, const void* message, size_t message_len,
                       void* signature, size_t* signature_len) {
  const size_t length = device->last_detail;
  if (result == FALCON_HLS_OK && length > at_most(*signature_len, sizeof buffers->slot)) {
    result = FALCON_HLS_OUTPUT_TOO_SMALL;
  }
  if (result == FALCON_HLS_OK && signer->public_key) {
    result = vouch(device, signer, message, message_len, buffers->slot, length);
  }
  if (result == FALCON_HLS_OK) {
    memcpy(signature, buffers->slot, length);
    *signature_len = length;
  }
  wipe(buffers, sizeof *buffers);
  return result;
}

int falcon_hls_sign(falcon_hls_device* device, const falcon_hls_signer* signer, const void* message,
                    size_t message_len, const void* nonce, const void* seed, size_t seed_len,
                    enum falcon_hls_format format, void* signature, size_t* signature_len) {
  signing_buffers buffers;
  int result = begin_signing(&buffers, message_len, nonce, seed, seed_len, signature);
  if (result != FALCON_HLS_OK) return result;
  const falcon_hls_argument arguments[] = {
      INPUT(FALCON_HLS_SIGN_TREE_EXPANDED_KEY, signer->expanded_key, signer->expanded_key_len),
      INPUT(FALCON_HLS_SIGN_TREE_MESSAGE, message, message_len),
      INPUT(FALCON_HLS_SIGN_TREE_ENTROPY, buffers.entropy, FALCON_HLS_SEED_OFFSET + seed_len),
      SCALAR(FALCON_HLS_SIGN_TREE_FORMAT, (size_t)format),
      OUTPUT(FALCON_HLS_SIGN_TREE_SIGNATURE, buffers.slot, sizeof buffers.slot),
  };
  /* The two cores have the same registers. */
  const enum falcon_hls_core core =
      device->platform.control[FALCON_HLS_SIGN_TREE] ? FALCON_HLS_SIGN_TREE : FALCON_HLS_SIGN_BATCH;
  result = falcon_hls_run(device, core, arguments, COUNT(arguments));
  return end_signing(device, result, &buffers, signer, message, message_len, signature,
                     signature_len);
}

int falcon_hls_sign_dyn(falcon_hls_device* device, const void* private_key, size_t private_key_len,
                        const void* message, size_t message_len, const void* nonce,
                        const void* seed, size_t seed_len, enum falcon_hls_format format,
                        void* signature, size_t* signature_len) {
  signing_buffers buffers;
  int result = begin_signing(&buffers, message_len, nonce, seed, seed_len, signature);
  if (result != FALCON_HLS_OK) return result;
  uint8_t public_key[FALCON_HLS_PUBLIC_KEY_BYTES_1024];
  const size_t public_len = BY_DEGREE(degree_of(private_key_len), PUBLIC_KEY);
  const falcon_hls_argument arguments[] = {
      INPUT(FALCON_HLS_SIGN_DYN_PRIVATE_KEY, private_key, private_key_len),
      INPUT(FALCON_HLS_SIGN_DYN_MESSAGE, message, message_len),
      INPUT(FALCON_HLS_SIGN_DYN_ENTROPY, buffers.entropy, FALCON_HLS_SEED_OFFSET + seed_len),
      SCALAR(FALCON_HLS_SIGN_DYN_FORMAT, (size_t)format),
      OUTPUT(FALCON_HLS_SIGN_DYN_SIGNATURE, buffers.slot, sizeof buffers.slot),
      OUTPUT(FALCON_HLS_SIGN_DYN_PUBLIC_KEY, public_key, public_len),
  };
  result = falcon_hls_run(device, FALCON_HLS_SIGN_DYN, arguments, COUNT(arguments));
  const int can_verify = device->platform.control[FALCON_HLS_VERIFY] != 0;
  const falcon_hls_signer signer = {NULL, 0, can_verify ? public_key : NULL, public_len};
  return end_signing(device, result, &buffers, &signer, message, message_len, signature,
                     signature_len);
}

int falcon_hls_verify(falcon_hls_device* device, const void* public_key, size_t public_key_len,
                      const void* message, size_t message_len, const void* signature,
                      size_t signature_len) {
  if (message_len > FALCON_HLS_MAX_MESSAGE_BYTES) return FALCON_HLS_BAD_MESSAGE_LENGTH;
  const falcon_hls_argument arguments[] = {
      INPUT(FALCON_HLS_VERIFY_PUBLIC_KEY, public_key, public_key_len),
      INPUT(FALCON_HLS_VERIFY_MESSAGE, message, message_len),
      INPUT(FALCON_HLS_VERIFY_SIGNATURE, signature, signature_len),
  };
  return falcon_hls_run(device, FALCON_HLS_VERIFY, arguments, COUNT(arguments));
}

int falcon_hls_start_verify_at(falcon_hls_device* device, const void* public_key,
                               size_t public_key_len, uint64_t message_address, size_t message_len,
                               const void* signature, size_t signature_len) {
  if (message_address % FALCON_HLS_BEAT_BYTES) return FALCON_HLS_MISALIGNED;
  if (message_len > FALCON_HLS_MAX_MESSAGE_BYTES) return FALCON_HLS_BAD_MESSAGE_LENGTH;
  if (public_key_len > FALCON_HLS_PUBLIC_KEY_BYTES_1024) return FALCON_HLS_BAD_KEY_LENGTH;
  if (signature_len > FALCON_HLS_SIGNATURE_SLOT_BYTES) return FALCON_HLS_BAD_SIGNATURE_LENGTH;
  const falcon_hls_argument arguments[] = {
      INPUT(FALCON_HLS_VERIFY_PUBLIC_KEY, public_key, public_key_len),
      INPUT(FALCON_HLS_VERIFY_SIGNATURE, signature, signature_len),
      SCALAR(FALCON_HLS_VERIFY_MESSAGE, (uint32_t)message_address),
      SCALAR(FALCON_HLS_VERIFY_MESSAGE + 4, (uint32_t)(message_address >> 32)),
      SCALAR(FALCON_HLS_VERIFY_MESSAGE_LEN, message_len),
  };
  /* The key and the signature would be copied over an image that lay there. */
  const uint64_t used_from = device->platform.workspace_address;
  const uint64_t used_to = used_from + footprint(&arguments[0]) + footprint(&arguments[2]);
  const uint64_t last = message_address + message_len - 1;
  if (message_len && (last < message_address || (message_address < used_to && last >= used_from))) {
    return FALCON_HLS_BAD_ADDRESS;
  }
  return falcon_hls_start(device, FALCON_HLS_VERIFY, arguments, COUNT(arguments));
}

int falcon_hls_verify_at(falcon_hls_device* device, const void* public_key, size_t public_key_len,
                         uint64_t message_address, size_t message_len, const void* signature,
                         size_t signature_len) {
  return wait_for(device,
                  falcon_hls_start_verify_at(device, public_key, public_key_len, message_address,
                                             message_len, signature, signature_len));
}

/* Fills in the token, but for its certificate. */
static int draw_token(falcon_hls_device* device, const falcon_hls_token_entropy* entropy,
                      falcon_hls_token* token) {
  const size_t prefix_len = sizeof FALCON_HLS_ONLINE_PREFIX - 1;
  uint8_t* public_key = token->certified_key + prefix_len;
  uint8_t private_key[FALCON_HLS_PRIVATE_KEY_BYTES_512];
  size_t public_len = FALCON_HLS_PUBLIC_KEY_BYTES_512;
  size_t private_len = sizeof private_key;
  memcpy(token->certified_key, FALCON_HLS_ONLINE_PREFIX, prefix_len);
  int result = falcon_hls_keygen(device, 512, entropy->key_seed, sizeof entropy->key_seed,
                                 public_key, &public_len, private_key, &private_len);
  const falcon_hls_argument arguments[] = {
      INPUT(FALCON_HLS_PRESIGN_PRIVATE_KEY, private_key, private_len),
      INPUT(FALCON_HLS_PRESIGN_SEED, entropy->mask_seed, sizeof entropy->mask_seed),
      OUTPUT(FALCON_HLS_PRESIGN_STATE, token->state, sizeof token->state),
      OUTPUT(FALCON_HLS_PRESIGN_PUBLIC_KEY, public_key, public_len),
  };
  if (result == FALCON_HLS_OK) {
    result = falcon_hls_run(device, FALCON_HLS_PRESIGN, arguments, COUNT(arguments));
  }
  wipe(private_key, sizeof private_key);
  return result;
}

int falcon_hls_presign(falcon_hls_device* device, const falcon_hls_signer* long_term,
                       const falcon_hls_token_entropy* entropy, falcon_hls_token* token) {
  if (!long_term || !entropy || !token) return FALCON_HLS_NULL_BUFFER;
  int result = long_term->expanded_key_len == FALCON_HLS_EXPANDED_KEY_BYTES_1024
                   ? FALCON_HLS_ONLINE_NEEDS_512
                   : draw_token(device, entropy, token);
  if (result == FALCON_HLS_OK) {
    const uint64_t presign_cycles = device->last_cycles;
    uint8_t* certificate = token->certified_key + FALCON_HLS_ONLINE_CERTIFIED_BYTES;
    size_t room = sizeof token->certified_key - FALCON_HLS_ONLINE_CERTIFIED_BYTES;
    result =
        falcon_hls_sign(device, long_term, token->certified_key, FALCON_HLS_ONLINE_CERTIFIED_BYTES,
                        entropy->certificate_nonce, entropy->certificate_seed,
                        sizeof entropy->certificate_seed, FALCON_HLS_PADDED, certificate, &room);
    device->last_cycles = presign_cycles;
  }
  if (result != FALCON_HLS_OK) wipe(token, sizeof *token);
  return result;
}

int falcon_hls_sign_online(falcon_hls_device* device, falcon_hls_token* token,
                           const void* public_key, size_t public_key_len, const void* message,
                           size_t message_len, const void* nonce, void* signature,
                           size_t* signature_len) {
  if (message_len > FALCON_HLS_MAX_MESSAGE_BYTES) return FALCON_HLS_BAD_MESSAGE_LENGTH;
  if (!token || !nonce || !signature) return FALCON_HLS_NULL_BUFFER;
  if (*signature_len < FALCON_HLS_ONLINE_MAX_SIGNATURE_BYTES) return FALCON_HLS_OUTPUT_TOO_SMALL;
  if (public_key && !device->platform.control[FALCON_HLS_VERIFY_ONLINE]) return FALCON_HLS_NO_CORE;
  uint8_t whole[FALCON_HLS_ONLINE_PART_OFFSET + FALCON_HLS_ONLINE_PART_SLOT_BYTES];
  const falcon_hls_argument arguments[] = {
      INPUT(FALCON_HLS_SIGN_ONLINE_STATE, token->state, sizeof token->state),
      INPUT(FALCON_HLS_SIGN_ONLINE_MESSAGE, message, message_len),
      INPUT(FALCON_HLS_SIGN_ONLINE_NONCE, nonce, FALCON_HLS_NONCE_BYTES),
      OUTPUT(FALCON_HLS_SIGN_ONLINE_SIGNATURE, whole + FALCON_HLS_ONLINE_PART_OFFSET,
             FALCON_HLS_ONLINE_PART_SLOT_BYTES),
  };
  int result = falcon_hls_run(device, FALCON_HLS_SIGN_ONLINE, arguments, COUNT(arguments));
  /* A core that was stopped may have written a signature. */
  const int was_stopped =
      result == FALCON_HLS_TIMEOUT || result == FALCON_HLS_BUS_ERROR || result == FALCON_HLS_STUCK;
  memcpy(whole, token->certified_key, sizeof token->certified_key);
  if (result == FALCON_HLS_OK || was_stopped) wipe(token, sizeof *token);
  if (result != FALCON_HLS_OK) return result;

  const size_t length = FALCON_HLS_ONLINE_PART_OFFSET + device->last_detail;
  if (length > FALCON_HLS_ONLINE_MAX_SIGNATURE_BYTES) {
    result = FALCON_HLS_FAULT;
  } else if (public_key) {
    const uint64_t signing_cycles = device->last_cycles;
    result = falcon_hls_verify_online(device, public_key, public_key_len, message, message_len,
                                      whole, length);
    device->last_cycles = signing_cycles;
    if (result > 0) result = FALCON_HLS_FAULT;
  }
  if (result == FALCON_HLS_OK) {
    memcpy(signature, whole, length);
    *signature_len = length;
  }
  wipe(whole, sizeof whole);
  return result;
}

int falcon_hls_verify_online(falcon_hls_device* device, const void* public_key,
                             size_t public_key_len, const void* message, size_t message_len,
                             const void* signature, size_t signature_len) {
  if (message_len > FALCON_HLS_MAX_MESSAGE_BYTES) return FALCON_HLS_BAD_MESSAGE_LENGTH;
  const falcon_hls_argument arguments[] = {
      INPUT(FALCON_HLS_VERIFY_ONLINE_PUBLIC_KEY, public_key, public_key_len),
      INPUT(FALCON_HLS_VERIFY_ONLINE_MESSAGE, message, message_len),
      INPUT(FALCON_HLS_VERIFY_ONLINE_SIGNATURE, signature, signature_len),
  };
  return falcon_hls_run(device, FALCON_HLS_VERIFY_ONLINE, arguments, COUNT(arguments));
}

const char* falcon_hls_result_name(int result) {
  static const char* const statuses[] = FALCON_HLS_STATUS_NAMES;
  static const char* const errors[] = {
      "NO_CORE",     "WRONG_HARDWARE", "STALE_HARDWARE", "BAD_WORKSPACE", "TIMEOUT",
      "BUS_ERROR",   "STUCK",          "FAULT",          "NULL_BUFFER",   "MISALIGNED",
      "BAD_ADDRESS", "BUSY",           "NO_JOB"};
  if (result >= 0 && (size_t)result < COUNT(statuses)) return statuses[result];
  if (result < 0 && result >= -(int)COUNT(errors)) return errors[-result - 1];
  return "UNKNOWN";
}

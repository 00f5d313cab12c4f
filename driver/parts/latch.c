/* What follows a signer's fault. Under a lasting one, the signatures that pass their checks are a
 * biased selection, which leaks the key. So the first fault latches, in the core's monitor. */
#include "common.h"

/* Both are a register of the monitor, under the core's lock. */
static int read_monitor(falcon_hls_device* device, enum falcon_hls_core core, uint32_t offset,
                        uint32_t* value) {
  const core_port port = port_of(&device->platform, (int)core);
  int result = check_device(device, core);
  if (result == FALCON_HLS_OK) result = take_core(&port);
  if (result != FALCON_HLS_OK) return result;
  *value = get(&port, port.monitor + offset);
  unlock(&device->platform, (int)core);
  return result;
}

/* The write is safe without the lock, and a fault must not be lost for want of it. */
static void write_monitor(const falcon_hls_device* device, enum falcon_hls_core core,
                          uint32_t offset, uint32_t value) {
  const core_port port = port_of(&device->platform, (int)core);
  const int locked = lock(&device->platform, (int)core);
  put_monitor(&port, offset, value);
  if (locked == FALCON_HLS_OK) unlock(&device->platform, (int)core);
}

static int require_no_fault(falcon_hls_device* device, enum falcon_hls_core core) {
  uint32_t fault = 0;
  const int result = read_monitor(device, core, FALCON_HLS_MONITOR_FAULT, &fault);
  return fault ? FALCON_HLS_LATCHED : result;
}

static void latch(const falcon_hls_device* device, enum falcon_hls_core core) {
  write_monitor(device, core, FALCON_HLS_MONITOR_FAULT, 1);
}

/* The key's place in the device's list, or NULL. */
static uint8_t* find_refusal(falcon_hls_device* device, const void* key, size_t key_len) {
  if (!device->refusals || !key || key_len > FALCON_HLS_EXPANDED_KEY_BYTES_1024) return NULL;
  uint8_t digest[FALCON_HLS_KEY_DIGEST_BYTES];
  digest_key(key, key_len, digest);
  for (size_t i = 0; i < FALCON_HLS_REFUSED_KEYS; ++i) {
    if (are_equal(digest, device->refused_keys[i], sizeof digest)) return device->refused_keys[i];
  }
  return NULL;
}

void falcon_hls_key_loaded(falcon_hls_device* device, const void* expanded_key,
                           size_t expanded_key_len) {
  uint8_t* digest = find_refusal(device, expanded_key, expanded_key_len);
  if (digest) wipe(digest, FALCON_HLS_KEY_DIGEST_BYTES);
}

static int require_ready(falcon_hls_device* device, enum falcon_hls_core core,
                         const falcon_hls_signer* signer) {
  const int is_refused =
      signer && find_refusal(device, signer->expanded_key, signer->expanded_key_len);
  return first_failure(require_no_fault(device, core),
                       is_refused ? FALCON_HLS_KEY_REFUSED : FALCON_HLS_OK);
}

/* The turn is the monitor's, so that short-lived processes share the answers out. */
static int test_in_turn(falcon_hls_device* device, enum falcon_hls_core core) {
  uint32_t turn = 0;
  int result = read_monitor(device, core, FALCON_HLS_MONITOR_TURN, &turn);
  if (result != FALCON_HLS_OK) return result;
  write_monitor(device, core, FALCON_HLS_MONITOR_TURN, turn + 1);
  result = self_test(device, core, turn, 1);
  if (result == FALCON_HLS_SELF_TEST_FAILED) latch(device, core);
  if (result == FALCON_HLS_OK) device->allowances[core] = TEST_INTERVAL;
  return result;
}

size_t falcon_hls_most_signatures(enum falcon_hls_core core) {
  return core == FALCON_HLS_SIGN_BATCH ? TEST_INTERVAL * TEST_WAVE_SIGNATURES : TEST_INTERVAL;
}

int falcon_hls_admit(falcon_hls_device* device, enum falcon_hls_core core,
                     const falcon_hls_signer* signer, size_t count) {
  const size_t wave = falcon_hls_most_signatures(core) / TEST_INTERVAL;
  const uint32_t cost = (uint32_t)((count + wave - 1) / wave);
  const int is_due = cost > device->allowances[core];
  int result = is_due || device->refusals ? require_ready(device, core, signer) : FALCON_HLS_OK;
  if (result == FALCON_HLS_OK && is_due) result = test_in_turn(device, core);
  if (result == FALCON_HLS_OK) device->allowances[core] -= cost;
  return result;
}

static int fails_again(falcon_hls_device* device, enum falcon_hls_core core,
                       const falcon_hls_signer* signer) {
  trial job;
  if (!signer->public_key || signer->public_key_len > FALCON_HLS_PUBLIC_KEY_BYTES_1024) return 0;
  if (begin_trial(&job, device, core, signer->expanded_key_len, 1, 0) != FALCON_HLS_OK) return 0;
  memcpy(job.bytes + job.key, signer->expanded_key, job.key_len);
  memcpy(job.bytes + job.public_key, signer->public_key, signer->public_key_len);
  return end_trial(&job, sign_trial(&job, 0, UNGUARDED) == FALCON_HLS_OK &&
                             is_invalid(verify_trial(&job, signer->public_key_len)));
}

static int cores_work(falcon_hls_device* device, enum falcon_hls_core core) {
  trial job;
  if (begin_test(&job, device, core, 1) != FALCON_HLS_OK) return 0;
  store(job.bytes + job.public_key, test_public_key, FALCON_HLS_PUBLIC_KEY_BYTES_512);
  return end_trial(&job, check_answers(&job, 0) == FALCON_HLS_OK &&
                             verify_trial(&job, FALCON_HLS_PUBLIC_KEY_BYTES_512) == FALCON_HLS_OK);
}

/* A stuck sampler finds no short vector either, and so calls a sound key corrupt. */
static int blame_key_or_core(falcon_hls_device* device, enum falcon_hls_core core) {
  const uint64_t cycles = device->last_cycles;
  const uint32_t word = device->last_return;
  const int tested = test_in_turn(device, core);
  device->last_cycles = cycles;
  device->last_return = word;
  device->last_detail = word >> 8;
  return tested == FALCON_HLS_SELF_TEST_FAILED ? tested : FALCON_HLS_BAD_EXPANDED_KEY;
}

/* If another signature fails too, on cores that work, the public key is another key's. Nothing gets
 * out under such a pair, so there is no selection to fear. */
int falcon_hls_settle(falcon_hls_device* device, enum falcon_hls_core core,
                      const falcon_hls_signer* signer, int result) {
  if (result == FALCON_HLS_BAD_EXPANDED_KEY) return blame_key_or_core(device, core);
  if (result != FALCON_HLS_FAULT && result != FALCON_HLS_CORE_FAULT) return result;
  const uint64_t cycles = device->last_cycles;
  const int is_mispaired = result == FALCON_HLS_FAULT && signer &&
                           fails_again(device, core, signer) && cores_work(device, core);
  device->last_cycles = cycles;
  if (is_mispaired) return result;
  latch(device, core);
  if (signer) {
    uint8_t* digest = device->refused_keys[device->refusals++ % FALCON_HLS_REFUSED_KEYS];
    digest_key(signer->expanded_key, signer->expanded_key_len, digest);
  }
  return result;
}

static int clear_core(falcon_hls_device* device, enum falcon_hls_core core) {
  int result = require_no_fault(device, core);
  if (result != FALCON_HLS_LATCHED) return result;
  result = self_test(device, core, 0, TEST_ANSWERS);
  if (result != FALCON_HLS_OK) return result;
  write_monitor(device, core, FALCON_HLS_MONITOR_FAULT, FALCON_HLS_MAGIC);
  device->allowances[core] = TEST_INTERVAL;
  return result;
}

static int for_each_signer(falcon_hls_device* device,
                           int (*action)(falcon_hls_device*, enum falcon_hls_core)) {
  static const enum falcon_hls_core signers[] = {FALCON_HLS_SIGN_TREE, FALCON_HLS_SIGN_DYN,
                                                 FALCON_HLS_SIGN_BATCH, FALCON_HLS_SIGN_ONLINE};
  int result = FALCON_HLS_OK;
  for (size_t i = 0; i < COUNT(signers); ++i) {
    if (device->platform.control[signers[i]]) {
      result = first_failure(result, action(device, signers[i]));
    }
  }
  return result;
}

int falcon_hls_check_latches(falcon_hls_device* device) {
  return for_each_signer(device, require_no_fault);
}

int falcon_hls_clear_fault(falcon_hls_device* device) {
  return for_each_signer(device, clear_core);
}

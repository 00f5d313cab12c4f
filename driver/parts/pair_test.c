/* A new key pair signs and verifies before it is handed out, as far as the overlay can. */
#include "common.h"

/* For expand_sk's staged job: a private and a public key, up to a line of any cache. */
#define STAGED_KEYS_BYTES 4352U

typedef struct {
  uint8_t public_key[FALCON_HLS_PUBLIC_KEY_BYTES_1024];
  uint8_t private_key[FALCON_HLS_PRIVATE_KEY_BYTES_1024];
  uint32_t degree;
} key_pair;

/* FALCON_HLS_EXPAND_SK if the key cannot sign here: that core alone can still check its halves. */
static enum falcon_hls_core pair_tester(const falcon_hls_device* device) {
  const uintptr_t* has = device->platform.control;
  if (!has[FALCON_HLS_VERIFY]) return FALCON_HLS_EXPAND_SK;
  if (has[FALCON_HLS_SIGN_DYN]) return FALCON_HLS_SIGN_DYN;
  if (!has[FALCON_HLS_EXPAND_SK]) return FALCON_HLS_EXPAND_SK;
  if (has[FALCON_HLS_SIGN_TREE]) return FALCON_HLS_SIGN_TREE;
  return has[FALCON_HLS_SIGN_BATCH] ? FALCON_HLS_SIGN_BATCH : FALCON_HLS_EXPAND_SK;
}

/* The expanded key stays in the workspace, so the driver needs no room of its own for it. */
static int expand_for_trial(const trial* job, const key_pair* pair) {
  uint8_t derived[sizeof pair->public_key];
  const size_t public_len = BY_DEGREE(pair->degree, PUBLIC_KEY);
  const falcon_hls_platform* platform = &job->device->platform;
  const falcon_hls_argument arguments[] = {
      INPUT(FALCON_HLS_EXPAND_SK_PRIVATE_KEY, pair->private_key,
            BY_DEGREE(pair->degree, PRIVATE_KEY)),
      OUTPUT(FALCON_HLS_EXPAND_SK_PUBLIC_KEY, derived, public_len),
      ADDRESS(FALCON_HLS_EXPAND_SK_EXPANDED_KEY, platform->workspace_address + job->key),
      SCALAR(FALCON_HLS_EXPAND_SK_EXPANDED_KEY_CAPACITY, job->key_len),
  };
  const int result = falcon_hls_run(job->device, FALCON_HLS_EXPAND_SK, arguments, COUNT(arguments));
  invalidate_workspace(platform, end_of(job));
  if (result == FALCON_HLS_OK) memcpy(job->bytes + job->public_key, derived, public_len);
  return result;
}

/* The signature is verified under the public key that a second core derives. */
static int try_pair(const trial* job, const key_pair* pair) {
  const size_t public_len = BY_DEGREE(pair->degree, PUBLIC_KEY);
  const int signs = job->core != FALCON_HLS_EXPAND_SK;
  int result = FALCON_HLS_OK;
  if (job->core == FALCON_HLS_SIGN_DYN) {
    memcpy(job->bytes + job->key, pair->private_key, job->key_len);
  } else {
    result = expand_for_trial(job, pair);
  }
  if (result == FALCON_HLS_OK && signs) result = sign_trial(job, 0, GUARDED);
  if (result != FALCON_HLS_OK) return result;
  if (!are_equal(job->bytes + job->public_key, pair->public_key, public_len)) {
    return FALCON_HLS_FAULT;
  }
  if (signs) result = verify_trial(job, public_len);
  if (is_invalid(result)) latch(job->device, job->core);
  return result;
}

static int test_pair(falcon_hls_device* device, const key_pair* pair) {
  const enum falcon_hls_core core = pair_tester(device);
  if (!device->platform.control[core]) return FALCON_HLS_OK;
  const int is_dyn = core == FALCON_HLS_SIGN_DYN;
  const size_t key_len =
      is_dyn ? BY_DEGREE(pair->degree, PRIVATE_KEY) : BY_DEGREE(pair->degree, EXPANDED_KEY);
  trial job;
  int result =
      core == FALCON_HLS_EXPAND_SK ? FALCON_HLS_OK : falcon_hls_admit(device, core, NULL, 1);
  if (result == FALCON_HLS_OK) {
    result = begin_trial(&job, device, core, key_len, 1, is_dyn ? 0 : STAGED_KEYS_BYTES);
  }
  if (result == FALCON_HLS_OK) result = end_trial(&job, try_pair(&job, pair));
  return result > 0 && result != FALCON_HLS_CORE_FAULT ? FALCON_HLS_FAULT : result;
}

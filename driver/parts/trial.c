/* Signing the self-test's messages inside the workspace. No such signature is handed out. */
#include "common.h"
#include "self_test_data.h"

#define QUESTION_BYTES (TEST_ENTROPY_BYTES + TEST_MESSAGE_BYTES)

/* All places are offsets into the workspace, which starts with the questions. */
typedef struct {
  falcon_hls_device* device;
  enum falcon_hls_core core;
  uint8_t* bytes;
  size_t count; /* of signatures */
  size_t descriptors;
  size_t results;
  size_t slots;
  size_t public_key; /* only for a single signature */
  size_t key;
  size_t key_len;
} trial;

static void store(uint8_t* target, const uint64_t* words, size_t size) {
  for (size_t i = 0; i < size; ++i) target[i] = (uint8_t)(words[i / 8] >> 8 * (i % 8));
}

static void lay_out(trial* job, size_t free_front) {
  job->descriptors = at_most(job->count, TEST_ANSWERS) * QUESTION_BYTES;
  job->results = job->descriptors + job->count * FALCON_HLS_BEAT_BYTES;
  job->slots = job->results + job->count * FALCON_HLS_BEAT_BYTES;
  job->public_key = job->slots + job->count * FALCON_HLS_SIGNATURE_SLOT_BYTES;
  job->key = job->public_key + (job->count == 1 ? padded(FALCON_HLS_PUBLIC_KEY_BYTES_1024) : 0);
  if (job->key < free_front) job->key = free_front;
}

static size_t end_of(const trial* job) { return job->key + padded(job->key_len); }

/* Takes the workspace for as many of `count` signatures as fit. The key lies past `free_front`. */
static int begin_trial(trial* job, falcon_hls_device* device, enum falcon_hls_core core,
                       size_t key_len, size_t count, size_t free_front) {
  const int result = check_device(device, core);
  if (result != FALCON_HLS_OK) return result;
  job->device = device;
  job->core = core;
  job->bytes = (uint8_t*)device->platform.workspace;
  job->key_len = key_len;
  for (job->count = count; job->count; --job->count) {
    lay_out(job, free_front);
    if (end_of(job) <= device->platform.workspace_size) return falcon_hls_hold_workspace(device);
  }
  return FALCON_HLS_BAD_WORKSPACE;
}

static int end_trial(const trial* job, int result) {
  wipe_workspace(&job->device->platform, end_of(job));
  falcon_hls_release_workspace(job->device);
  return result;
}

static void ask(const trial* job, uint32_t first_turn) {
  for (size_t i = 0; i < at_most(job->count, TEST_ANSWERS); ++i) {
    shake256 sponge;
    shake256_begin(&sponge);
    shake256_absorb(&sponge, TEST_LABEL, sizeof TEST_LABEL - 1);
    absorb_number(&sponge, (first_turn + i) % TEST_ANSWERS, 1);
    shake256_flip(&sponge);
    shake256_squeeze(&sponge, job->bytes + i * QUESTION_BYTES, QUESTION_BYTES);
  }
  for (size_t i = 0; i < job->count; ++i) {
    uint8_t* descriptor = job->bytes + job->descriptors + i * FALCON_HLS_BEAT_BYTES;
    const size_t question = i % TEST_ANSWERS * QUESTION_BYTES;
    describe(descriptor, question + TEST_ENTROPY_BYTES, TEST_MESSAGE_BYTES);
    describe(descriptor + 8, question, TEST_ENTROPY_BYTES);
  }
}

static int run_in_place(const trial* job, enum falcon_hls_core core, enum latching latching,
                        const falcon_hls_argument* arguments, size_t count) {
  const falcon_hls_platform* platform = &job->device->platform;
  flush_workspace(platform, end_of(job));
  const int result = falcon_hls_run_job(job->device, core, latching, arguments, count);
  invalidate_workspace(platform, end_of(job));
  return result;
}

static int sign_online_trial(const trial* job, enum latching latching) {
  const uint64_t base = job->device->platform.workspace_address;
  const falcon_hls_argument arguments[] = {
      BUFFER(FALCON_HLS_SIGN_ONLINE_STATE, base + job->key, job->key_len),
      BUFFER(FALCON_HLS_SIGN_ONLINE_MESSAGE, base + TEST_ENTROPY_BYTES, TEST_MESSAGE_BYTES),
      BUFFER(FALCON_HLS_SIGN_ONLINE_NONCE, base, FALCON_HLS_NONCE_BYTES),
      ADDRESS(FALCON_HLS_SIGN_ONLINE_SIGNATURE, base + job->slots),
      SCALAR(FALCON_HLS_SIGN_ONLINE_SIGNATURE_CAPACITY, FALCON_HLS_ONLINE_PART_SLOT_BYTES),
  };
  return run_in_place(job, job->core, latching, arguments, COUNT(arguments));
}

/* The three other signers have their first five arguments in the same registers. sign_dyn, which
 * makes only single signatures here, has its public key where they have their descriptors. */
static int sign_trial(const trial* job, uint32_t first_turn, enum latching latching) {
  ask(job, first_turn);
  if (job->core == FALCON_HLS_SIGN_ONLINE) return sign_online_trial(job, latching);
  const uint64_t base = job->device->platform.workspace_address;
  const int is_batch = job->count > 1;
  const int is_dyn = job->core == FALCON_HLS_SIGN_DYN;
  const falcon_hls_argument arguments[] = {
      BUFFER(FALCON_HLS_SIGN_BATCH_EXPANDED_KEY, base + job->key, job->key_len),
      BUFFER(FALCON_HLS_SIGN_BATCH_MESSAGE, base + (is_batch ? 0 : TEST_ENTROPY_BYTES),
             is_batch ? job->descriptors : TEST_MESSAGE_BYTES),
      BUFFER(FALCON_HLS_SIGN_BATCH_ENTROPY, base, is_batch ? job->descriptors : TEST_ENTROPY_BYTES),
      ADDRESS(FALCON_HLS_SIGN_BATCH_SIGNATURE, base + job->slots),
      SCALAR(FALCON_HLS_SIGN_BATCH_SIGNATURE_CAPACITY,
             job->count * FALCON_HLS_SIGNATURE_SLOT_BYTES),
      ADDRESS(FALCON_HLS_SIGN_BATCH_ITEMS, base + (is_dyn ? job->public_key : job->descriptors)),
      SCALAR(FALCON_HLS_SIGN_BATCH_ITEM_COUNT,
             is_dyn ? FALCON_HLS_PUBLIC_KEY_BYTES_1024 : (is_batch ? job->count : 0)),
      ADDRESS(FALCON_HLS_SIGN_BATCH_RESULTS, base + job->results),
  };
  return run_in_place(job, job->core, latching, arguments, COUNT(arguments) - (is_batch ? 0 : 2));
}

/* Has the verify core judge the single signature just made, under the key at `job->public_key`. */
static int verify_trial(const trial* job, size_t public_key_len) {
  const uint64_t base = job->device->platform.workspace_address;
  const size_t length = at_most(job->device->last_detail, FALCON_HLS_SIGNATURE_SLOT_BYTES);
  const falcon_hls_argument arguments[] = {
      BUFFER(FALCON_HLS_VERIFY_PUBLIC_KEY, base + job->public_key, public_key_len),
      BUFFER(FALCON_HLS_VERIFY_MESSAGE, base + TEST_ENTROPY_BYTES, TEST_MESSAGE_BYTES),
      BUFFER(FALCON_HLS_VERIFY_SIGNATURE, base + job->slots, length),
  };
  return run_in_place(job, FALCON_HLS_VERIFY, UNGUARDED, arguments, COUNT(arguments));
}

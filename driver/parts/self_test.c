/* A signer's self-test. Known answers show a stuck sampler or generator, which the cores' own
 * checks cannot see. A damaged key shows that those checks still work. */
#include "common.h"

typedef struct {
  const uint64_t* key;
  size_t key_len;
  const uint64_t* digests;
} test_set;

/* One without a key, if this program was built without the core's. */
static test_set test_set_of(enum falcon_hls_core core) {
  test_set set = {NULL, 0, test_digests};
  if (core == FALCON_HLS_SIGN_DYN) {
    set.key = test_private_key;
    set.key_len = FALCON_HLS_PRIVATE_KEY_BYTES_512;
#ifndef FALCON_HLS_ONLY_SIGN_DYN
  } else if (core == FALCON_HLS_SIGN_ONLINE) {
    set.key = test_token_state;
    set.key_len = FALCON_HLS_TOKEN_STATE_BYTES;
    set.digests = test_online_digests;
  } else {
    set.key = test_expanded_key;
    set.key_len = FALCON_HLS_EXPANDED_KEY_BYTES_512;
#endif
  }
  return set;
}

static int begin_test(trial* job, falcon_hls_device* device, enum falcon_hls_core core,
                      size_t count) {
  const test_set set = test_set_of(core);
  if (!set.key) return FALCON_HLS_NO_CORE;
  const int result = begin_trial(job, device, core, set.key_len, count, 0);
  if (result == FALCON_HLS_OK) store(job->bytes + job->key, set.key, set.key_len);
  return result;
}

static int is_answer(const trial* job, size_t index, uint32_t turn) {
  const uint8_t* bytes = job->bytes + job->results + index * FALCON_HLS_BEAT_BYTES;
  const uint32_t word = job->count > 1 ? word_at(bytes) : job->device->last_return;
  uint8_t found[TEST_DIGEST_BYTES];
  uint8_t right[TEST_DIGEST_BYTES];
  shake256 sponge;
  shake256_begin(&sponge);
  shake256_absorb(&sponge, job->bytes + job->slots + index * FALCON_HLS_SIGNATURE_SLOT_BYTES,
                  at_most(word >> 8, FALCON_HLS_SIGNATURE_SLOT_BYTES));
  shake256_flip(&sponge);
  shake256_squeeze(&sponge, found, sizeof found);
  store(right, test_set_of(job->core).digests + turn % TEST_ANSWERS * (sizeof right / 8),
        sizeof right);
  return (word & 0xFF) == FALCON_HLS_OK && are_equal(found, right, sizeof found);
}

static int check_answers(const trial* job, uint32_t first_turn) {
  const int result = sign_trial(job, first_turn, UNGUARDED);
  if (result != FALCON_HLS_OK) return result < 0 ? result : FALCON_HLS_SELF_TEST_FAILED;
  for (uint32_t i = 0; i < job->count; ++i) {
    if (!is_answer(job, i, first_turn + i)) return FALCON_HLS_SELF_TEST_FAILED;
  }
  return FALCON_HLS_OK;
}

static int check_damaged_key(const trial* tested) {
  trial job = *tested;
  job.count = 1;
  if (job.core == FALCON_HLS_SIGN_ONLINE) return FALCON_HLS_OK;
  if (job.core == FALCON_HLS_SIGN_DYN) {
    store(job.bytes + job.key, test_damaged_private_key, job.key_len);
  } else {
    job.bytes[job.key + TEST_DAMAGED_BYTE] ^= TEST_DAMAGE;
  }
  const int result = sign_trial(&job, 0, UNGUARDED);
  if (result < 0) return result;
  const int is_caught =
      result == FALCON_HLS_CORE_FAULT && job.device->last_detail == FALCON_HLS_CHECK_BALANCE;
  return is_caught ? FALCON_HLS_OK : FALCON_HLS_SELF_TEST_FAILED;
}

/* Gives each sampler `answers` known answers, and each thread of sign_batch at least one. A thread
 * for which the workspace has no room gets no caller's message either. */
static int self_test(falcon_hls_device* device, enum falcon_hls_core core, uint32_t first_turn,
                     uint32_t answers) {
  trial job;
  int result =
      begin_test(&job, device, core, core == FALCON_HLS_SIGN_BATCH ? TEST_BATCH_THREADS : 1);
  if (result != FALCON_HLS_OK) return result;
  /* Item i goes to tile i % tiles, so in a long job a few turns bring every answer to each tile. */
  const int is_long = job.count >= TEST_ANSWERS + TEST_MOST_TILES;
  const size_t turns = is_long ? at_most(answers, TEST_MOST_TILES) : answers;
  for (uint32_t done = 0; result == FALCON_HLS_OK && done < turns; ++done) {
    result = check_answers(&job, first_turn + done);
  }
  return end_trial(&job, result == FALCON_HLS_OK ? check_damaged_key(&job) : result);
}

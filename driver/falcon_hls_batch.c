/* The batch calls. Each part of a batch is gathered in the workspace, and is one job of a core. */
#include "parts/common.h"

/* Enough to make the cost of a start vanish, and few enough for the default cycle limit. */
#define ITEMS_PER_JOB 4096
#define BEAT FALCON_HLS_BEAT_BYTES
#define SLOT FALCON_HLS_SIGNATURE_SLOT_BYTES
/* Until its call ends, an item that is signed has this and its length for a result. */
#define SIGNED 0x10000

/* What a job has of the workspace. All places are offsets from its start. */
typedef struct {
  falcon_hls_device* device;
  uint8_t* bytes;
  size_t used;
  size_t count;       /* of items */
  size_t descriptors; /* one beat for each item, or two if it has its own key */
  size_t results;     /* one beat for each item */
} part;

static size_t capacity(const falcon_hls_device* device) {
  return device->platform.workspace_size < INT32_MAX ? device->platform.workspace_size : INT32_MAX;
}

static size_t reserve(part* job, size_t size) {
  const size_t place = job->used;
  job->used += padded(size);
  return place;
}

static size_t append(part* job, const void* data, size_t size) {
  if (size) memcpy(job->bytes + job->used, data, size);
  return reserve(job, size);
}

/* The caller holds the workspace, and end_part releases it. */
static part begin_part(falcon_hls_device* device, size_t count, size_t descriptor_bytes) {
  part job = {device, (uint8_t*)device->platform.workspace, 0, count, 0, 0};
  job.descriptors = reserve(&job, count * descriptor_bytes);
  job.results = reserve(&job, count * BEAT);
  return job;
}

static int status_of(const part* job, size_t index) {
  return job->bytes[job->results + index * BEAT];
}

static size_t detail_of(const part* job, size_t index) {
  return word_at(job->bytes + job->results + index * BEAT) >> 8;
}

static int run_part(const part* job, enum falcon_hls_core core,
                    const falcon_hls_argument* arguments, size_t argument_count) {
  const falcon_hls_platform* platform = &job->device->platform;
  /* A result that the core never writes must not read as FALCON_HLS_OK. */
  memset(job->bytes + job->results, 0xFF, job->count * BEAT);
  if (platform->flush) platform->flush(platform->context, job->bytes, job->used);
  job->device->last_cycles = 0;
  const enum latching latching = core == FALCON_HLS_VERIFY ? UNGUARDED : GUARDED;
  const int result = falcon_hls_run_job(job->device, core, latching, arguments, argument_count);
  if (platform->invalidate) platform->invalidate(platform->context, job->bytes, job->used);
  return result;
}

static void end_part(const part* job) {
  const falcon_hls_platform* platform = &job->device->platform;
  memset(job->bytes, 0, job->used);
  __sync_synchronize();
  if (platform->flush) platform->flush(platform->context, job->bytes, job->used);
  falcon_hls_release_workspace(job->device);
}

/* Descriptors count from the start of the workspace, so that is each of the core's buffers. */
static int run_verify(const part* job, size_t key, size_t key_len, uint32_t flags) {
  const uint64_t base = job->device->platform.workspace_address;
  const falcon_hls_argument arguments[] = {
      BUFFER(FALCON_HLS_VERIFY_PUBLIC_KEY, base + key, key_len),
      BUFFER(FALCON_HLS_VERIFY_MESSAGE, base, job->used),
      BUFFER(FALCON_HLS_VERIFY_SIGNATURE, base, job->used),
      ADDRESS(FALCON_HLS_VERIFY_ITEMS, base + job->descriptors),
      SCALAR(FALCON_HLS_VERIFY_ITEM_COUNT, job->count | flags),
      ADDRESS(FALCON_HLS_VERIFY_RESULTS, base + job->results),
  };
  return run_part(job, FALCON_HLS_VERIFY, arguments, COUNT(arguments));
}

static int check_key(const void* key, size_t key_len, size_t longest) {
  if (key_len > longest) return FALCON_HLS_BAD_KEY_LENGTH;
  return key_len && !key ? FALCON_HLS_NULL_BUFFER : FALCON_HLS_OK;
}

static int check_message(const void* message, size_t message_len) {
  if (message_len > FALCON_HLS_MAX_MESSAGE_BYTES) return FALCON_HLS_BAD_MESSAGE_LENGTH;
  return message_len && !message ? FALCON_HLS_NULL_BUFFER : FALCON_HLS_OK;
}

static int check_verify_item(const falcon_hls_verify_item* item, int has_key) {
  if (item->signature_len > SLOT) return FALCON_HLS_BAD_SIGNATURE_LENGTH;
  if (item->signature_len && !item->signature) return FALCON_HLS_NULL_BUFFER;
  const int result = check_message(item->message, item->message_len);
  if (result != FALCON_HLS_OK || !has_key) return result;
  return check_key(item->public_key, item->public_key_len, FALCON_HLS_PUBLIC_KEY_BYTES_1024);
}

/* How many of the leading items one job takes: those that are well formed, and fit `room`. */
static size_t verifiable(const falcon_hls_verify_item* items, size_t count, int own_keys,
                         size_t room) {
  size_t taken = 0;
  for (; taken < count && taken < ITEMS_PER_JOB; ++taken) {
    const falcon_hls_verify_item* item = &items[taken];
    if (check_verify_item(item, own_keys) != FALCON_HLS_OK) break;
    const size_t size = 2 * BEAT + padded(item->message_len) + padded(item->signature_len) +
                        (own_keys ? BEAT + padded(item->public_key_len) : 0);
    if (size > room) break;
    room -= size;
  }
  return taken;
}

static int verify_part(falcon_hls_device* device, const void* shared_key, size_t shared_key_len,
                       falcon_hls_verify_item* items, size_t count) {
  const size_t stride = shared_key ? BEAT : 2 * BEAT;
  part job = begin_part(device, count, stride);
  size_t key = append(&job, shared_key, shared_key_len);
  for (size_t i = 0; i < count; ++i) {
    const falcon_hls_verify_item* item = &items[i];
    uint8_t* descriptor = job.bytes + job.descriptors + i * stride;
    describe(descriptor, append(&job, item->message, item->message_len), item->message_len);
    describe(descriptor + 8, append(&job, item->signature, item->signature_len),
             item->signature_len);
    if (shared_key) continue;
    /* The core transforms a key once for all neighbours that name the same place. */
    if (i == 0 || item->public_key != item[-1].public_key ||
        item->public_key_len != item[-1].public_key_len) {
      key = append(&job, item->public_key, item->public_key_len);
    }
    describe(descriptor + BEAT, key, item->public_key_len);
  }
  const int result = shared_key ? run_verify(&job, key, shared_key_len, 0)
                                : run_verify(&job, 0, job.used, FALCON_HLS_KEY_PER_ITEM);
  for (size_t i = 0; i < count; ++i) items[i].result = first_failure(result, status_of(&job, i));
  end_part(&job);
  return result;
}

int falcon_hls_verify_many(falcon_hls_device* device, const void* public_key, size_t public_key_len,
                           falcon_hls_verify_item* items, size_t count) {
  if (count && !items) return FALCON_HLS_NULL_BUFFER;
  int failure =
      first_failure(check_device(device, FALCON_HLS_VERIFY),
                    check_key(public_key, public_key_len, FALCON_HLS_PUBLIC_KEY_BYTES_1024));
  const size_t fixed = padded(public_key_len);
  const size_t room = fixed < capacity(device) ? capacity(device) - fixed : 0;
  uint64_t cycles = 0;
  for (size_t next = 0; next < count;) {
    falcon_hls_verify_item* first = &items[next];
    size_t taken = failure ? 0 : verifiable(first, count - next, !public_key, room);
    if (taken) failure = falcon_hls_hold_workspace(device);
    if (failure) taken = 0;
    if (taken) {
      failure = verify_part(device, public_key, public_key_len, first, taken);
      cycles += device->last_cycles;
    } else {
      const int refusal = first_failure(failure, check_verify_item(first, !public_key));
      first->result = first_failure(refusal, FALCON_HLS_BAD_WORKSPACE);
    }
    next += taken ? taken : 1;
  }
  device->last_cycles = cycles;
  for (size_t i = 0; i < count; ++i) {
    if (items[i].result != FALCON_HLS_OK) return items[i].result;
  }
  return failure;
}

static int check_sign_item(const falcon_hls_sign_item* item) {
  if (item->seed_len == 0 || item->seed_len > FALCON_HLS_MAX_SEED_BYTES) {
    return FALCON_HLS_BAD_SEED_LENGTH;
  }
  if (!item->nonce || !item->seed || !item->signature) return FALCON_HLS_NULL_BUFFER;
  const int result = check_message(item->message, item->message_len);
  if (result != FALCON_HLS_OK) return result;
  return is_certified_key(item->message, item->message_len) ? FALCON_HLS_RESERVED_MESSAGE : result;
}

static size_t signable(const falcon_hls_sign_item* items, size_t count, size_t room) {
  size_t taken = 0;
  for (; taken < count && taken < ITEMS_PER_JOB; ++taken) {
    const falcon_hls_sign_item* item = &items[taken];
    if (check_sign_item(item) != FALCON_HLS_OK) break;
    /* Three beats: the descriptor, and a result from each of the two cores. */
    const size_t size =
        3 * BEAT + SLOT + padded(item->message_len) + FALCON_HLS_SEED_OFFSET +
        padded(item->seed_len < HEDGED_SEED_BYTES ? HEDGED_SEED_BYTES : item->seed_len);
    if (size > room) break;
    room -= size;
  }
  return taken;
}

static enum falcon_hls_core signing_core(const falcon_hls_device* device) {
  return device->platform.control[FALCON_HLS_SIGN_BATCH] ? FALCON_HLS_SIGN_BATCH
                                                         : FALCON_HLS_SIGN_TREE;
}

/* The two cores have the same registers. */
static int run_sign(const part* job, size_t key, size_t key_len, enum falcon_hls_format format,
                    size_t slots) {
  const uint64_t base = job->device->platform.workspace_address;
  const falcon_hls_argument arguments[] = {
      BUFFER(FALCON_HLS_SIGN_BATCH_EXPANDED_KEY, base + key, key_len),
      BUFFER(FALCON_HLS_SIGN_BATCH_MESSAGE, base, job->used),
      BUFFER(FALCON_HLS_SIGN_BATCH_ENTROPY, base, job->used),
      SCALAR(FALCON_HLS_SIGN_BATCH_FORMAT, (size_t)format),
      ADDRESS(FALCON_HLS_SIGN_BATCH_SIGNATURE, base + slots),
      SCALAR(FALCON_HLS_SIGN_BATCH_SIGNATURE_CAPACITY, job->count * SLOT),
      ADDRESS(FALCON_HLS_SIGN_BATCH_ITEMS, base + job->descriptors),
      SCALAR(FALCON_HLS_SIGN_BATCH_ITEM_COUNT, job->count),
      ADDRESS(FALCON_HLS_SIGN_BATCH_RESULTS, base + job->results),
  };
  return run_part(job, signing_core(job->device), arguments, COUNT(arguments));
}

/* Has the verify core check the signatures in their slots. `check` gets results of its own. */
static int vouch(const part* job, part* check, const falcon_hls_signer* signer, size_t slots) {
  const uint64_t signing_cycles = job->device->last_cycles;
  const size_t key = append(check, signer->public_key, signer->public_key_len);
  check->results = reserve(check, job->count * BEAT);
  for (size_t i = 0; i < job->count; ++i) {
    describe(job->bytes + job->descriptors + i * BEAT + 8, slots + i * SLOT, detail_of(job, i));
  }
  const int result = run_verify(check, key, signer->public_key_len, 0);
  job->device->last_cycles = signing_cycles;
  return result;
}

/* One secret for the part, from all the randomness that its items bring. */
static void hedge_part(hedge* state, falcon_hls_device* device, enum falcon_hls_format format,
                       const uint8_t* key, size_t key_len, const falcon_hls_sign_item* items,
                       size_t count) {
  size_t entropy_len = 0;
  for (size_t i = 0; i < count; ++i) entropy_len += FALCON_HLS_NONCE_BYTES + items[i].seed_len;
  falcon_hls_hedge_begin(state, device, TREE_FAMILY, format, key, key_len, entropy_len);
  for (size_t i = 0; i < count; ++i) {
    falcon_hls_hedge_add(state, items[i].nonce, FALCON_HLS_NONCE_BYTES);
    falcon_hls_hedge_add(state, items[i].seed, items[i].seed_len);
  }
  falcon_hls_hedge_seal(state);
}

/* Without `hedged`, the item's nonce and seed go to the core as they are. */
static int append_item(part* job, size_t index, const falcon_hls_sign_item* item, hedge* hedged) {
  const size_t entropy_len = FALCON_HLS_SEED_OFFSET + (hedged ? HEDGED_SEED_BYTES : item->seed_len);
  const size_t message = append(job, item->message, item->message_len);
  const size_t entropy = reserve(job, entropy_len);
  uint8_t* descriptor = job->bytes + job->descriptors + index * BEAT;
  uint8_t* nonce = job->bytes + entropy;
  uint8_t* seed = nonce + FALCON_HLS_SEED_OFFSET;
  describe(descriptor, message, item->message_len);
  describe(descriptor + 8, entropy, entropy_len);
  if (hedged) {
    falcon_hls_hedge_item(hedged, index, job->bytes + message, item->message_len, nonce, seed);
  } else {
    memcpy(nonce, item->nonce, FALCON_HLS_NONCE_BYTES);
    memcpy(seed, item->seed, item->seed_len);
  }
  /* Another thread may have changed the message since it was checked. */
  const int is_reserved = is_certified_key(job->bytes + message, item->message_len);
  return is_reserved ? FALCON_HLS_RESERVED_MESSAGE : FALCON_HLS_OK;
}

static int sign_part(falcon_hls_device* device, enum randomness randomness,
                     const falcon_hls_signer* signer, enum falcon_hls_format format,
                     falcon_hls_sign_item* items, size_t count) {
  part job = begin_part(device, count, BEAT);
  const size_t slots = reserve(&job, count * SLOT);
  const size_t key = append(&job, signer->expanded_key, signer->expanded_key_len);
  hedge state;
  hedge* hedged = randomness == HEDGED ? &state : NULL;
  if (hedged) {
    hedge_part(hedged, device, format, job.bytes + key, signer->expanded_key_len, items, count);
  }
  int result = FALCON_HLS_OK;
  for (size_t i = 0; i < count; ++i) {
    result = first_failure(result, append_item(&job, i, &items[i], hedged));
  }
  wipe(&state, sizeof state);
  if (result == FALCON_HLS_OK) {
    result = run_sign(&job, key, signer->expanded_key_len, format, slots);
  }
  part check = job;
  if (result == FALCON_HLS_OK && can_check(device, FALCON_HLS_VERIFY, signer->public_key)) {
    result = vouch(&job, &check, signer, slots);
  }

  for (size_t i = 0; i < count && result == FALCON_HLS_OK; ++i) {
    if (status_of(&job, i) == FALCON_HLS_CORE_FAULT) result = FALCON_HLS_CORE_FAULT;
    if (status_of(&job, i) != FALCON_HLS_OK) continue;
    if (detail_of(&job, i) > SLOT || status_of(&check, i) != FALCON_HLS_OK)
      result = FALCON_HLS_FAULT;
  }
  for (size_t i = 0; i < count; ++i) {
    falcon_hls_sign_item* item = &items[i];
    const size_t length = detail_of(&job, i);
    item->result = first_failure(result, status_of(&job, i));
    if (item->result != FALCON_HLS_OK) continue;
    if (length > item->signature_len) {
      item->result = FALCON_HLS_OUTPUT_TOO_SMALL;
    } else {
      memcpy(item->signature, job.bytes + slots + i * SLOT, length);
      item->result = SIGNED + (int)length;
    }
  }
  end_part(&check);
  return falcon_hls_settle(device, signing_core(device), signer, result);
}

/* Gives the signed items their lengths or, after a fault, takes their signatures back. */
static void conclude(falcon_hls_sign_item* items, size_t count, int failure) {
  const int is_fault = failure == FALCON_HLS_FAULT || failure == FALCON_HLS_CORE_FAULT ||
                       failure == FALCON_HLS_LATCHED || failure == FALCON_HLS_SELF_TEST_FAILED;
  for (falcon_hls_sign_item* item = items; item != items + count; ++item) {
    if (item->result >= SIGNED && is_fault) {
      wipe(item->signature, (size_t)(item->result - SIGNED));
    } else if (item->result >= SIGNED) {
      item->signature_len = (size_t)(item->result - SIGNED);
      item->result = FALCON_HLS_OK;
    }
    if (is_fault) item->result = failure;
  }
}

static int check_signer(const falcon_hls_device* device, const falcon_hls_signer* signer) {
  const int result = first_failure(check_device(device, signing_core(device)),
                                   check_key(signer->expanded_key, signer->expanded_key_len,
                                             FALCON_HLS_EXPANDED_KEY_BYTES_1024));
  if (result != FALCON_HLS_OK) return result;
  if (!can_check(device, FALCON_HLS_VERIFY, signer->public_key)) {
    return require_check(device, FALCON_HLS_VERIFY, signer->public_key);
  }
  return check_key(signer->public_key, signer->public_key_len, FALCON_HLS_PUBLIC_KEY_BYTES_1024);
}

static int sign_many(falcon_hls_device* device, enum randomness randomness,
                     const falcon_hls_signer* signer, enum falcon_hls_format format,
                     falcon_hls_sign_item* items, size_t count) {
  if (!signer || (count && !items)) return FALCON_HLS_NULL_BUFFER;
  int failure = check_signer(device, signer);
  const size_t most = falcon_hls_most_signatures(signing_core(device));
  const size_t fixed =
      padded(signer->expanded_key_len) + (signer->public_key ? padded(signer->public_key_len) : 0);
  const size_t room = fixed < capacity(device) ? capacity(device) - fixed : 0;
  uint64_t cycles = 0;
  for (size_t next = 0; next < count;) {
    falcon_hls_sign_item* first = &items[next];
    size_t taken = failure ? 0 : signable(first, at_most(count - next, most), room);
    if (taken) failure = falcon_hls_admit(device, signing_core(device), signer, taken);
    if (taken && !failure) failure = falcon_hls_hold_workspace(device);
    if (failure) taken = 0;
    if (taken) {
      failure = sign_part(device, randomness, signer, format, first, taken);
      cycles += device->last_cycles;
    } else {
      const int refusal = first_failure(failure, check_sign_item(first));
      first->result = first_failure(refusal, FALCON_HLS_BAD_WORKSPACE);
    }
    next += taken ? taken : 1;
  }
  if (count) conclude(items, count, failure);
  device->last_cycles = cycles;
  for (size_t i = 0; i < count; ++i) {
    if (items[i].result != FALCON_HLS_OK) return items[i].result;
  }
  return failure;
}

int falcon_hls_sign_many(falcon_hls_device* device, const falcon_hls_signer* signer,
                         enum falcon_hls_format format, falcon_hls_sign_item* items, size_t count) {
  return sign_many(device, HEDGED, signer, format, items, count);
}

int falcon_hls_sign_many_known_answer(falcon_hls_device* device, const falcon_hls_signer* signer,
                                      enum falcon_hls_format format, falcon_hls_sign_item* items,
                                      size_t count) {
  return sign_many(device, AS_GIVEN, signer, format, items, count);
}

/* Making one signature, which is released only once it has been checked. */
#include "common.h"

typedef struct {
  enum randomness randomness;
  const void* message;
  size_t message_len;
  const void* nonce;
  const void* seed;
  size_t seed_len;
  enum falcon_hls_format format;
  int is_certificate;

  /* Only for the last of a message's parts. */
  uint32_t part;
  const void* checked_message; /* with the verifier's own state */
  const uint8_t* key_digest;   /* of the key that the signer began with */
} signing_request;

static signing_request request_for(enum randomness randomness, const void* message,
                                   size_t message_len, const void* nonce, const void* seed,
                                   size_t seed_len, enum falcon_hls_format format) {
  const signing_request request = {.randomness = randomness,
                                   .message = message,
                                   .message_len = message_len,
                                   .nonce = nonce,
                                   .seed = seed,
                                   .seed_len = seed_len,
                                   .format = format};
  return request;
}

/* A signer's outputs, until the signature is released. */
typedef struct {
  uint8_t slot[FALCON_HLS_SIGNATURE_SLOT_BYTES];
  uint8_t public_key[FALCON_HLS_PUBLIC_KEY_BYTES_1024]; /* from sign_dyn */
} signer_outputs;

static int check_request(const signing_request* request, const void* signature) {
  if (request->message_len > FALCON_HLS_MAX_MESSAGE_BYTES) return FALCON_HLS_BAD_MESSAGE_LENGTH;
  if (request->seed_len == 0 || request->seed_len > FALCON_HLS_MAX_SEED_BYTES) {
    return FALCON_HLS_BAD_SEED_LENGTH;
  }
  return request->nonce && request->seed && signature ? FALCON_HLS_OK : FALCON_HLS_NULL_BUFFER;
}

/* `key` and `message` are the copies that the core will read, which no other thread can change. */
static void fill_entropy(falcon_hls_device* device, enum family family, const uint8_t* key,
                         size_t key_len, const uint8_t* message, const signing_request* request,
                         uint8_t* entropy) {
  uint8_t* seed = entropy + FALCON_HLS_SEED_OFFSET;
  if (request->randomness == AS_GIVEN) {
    memcpy(entropy, request->nonce, FALCON_HLS_NONCE_BYTES);
    memcpy(seed, request->seed, request->seed_len);
    return;
  }
  hedge state;
  falcon_hls_hedge_begin(&state, device, family, request->format, key, key_len,
                         FALCON_HLS_NONCE_BYTES + request->seed_len);
  falcon_hls_hedge_add(&state, request->nonce, FALCON_HLS_NONCE_BYTES);
  falcon_hls_hedge_add(&state, request->seed, request->seed_len);
  falcon_hls_hedge_seal(&state);
  falcon_hls_hedge_item(&state, 0, message, request->message_len, entropy, seed);
  wipe(&state, sizeof state);
}

/* With the same nonce and seed, a damaged key would give a second signature on the same point. */
static int is_same_key(const uint8_t* key, size_t key_len, const uint8_t* digest) {
  uint8_t found[FALCON_HLS_KEY_DIGEST_BYTES];
  digest_key(key, key_len, found);
  return are_equal(found, digest, sizeof found);
}

/* The three signers have their first five arguments in the same registers. */
static int run_signer(falcon_hls_device* device, enum falcon_hls_core core, const void* key,
                      size_t key_len, const signing_request* request, signer_outputs* outputs) {
  static const uint8_t blank[FALCON_HLS_SEED_OFFSET + FALCON_HLS_MAX_SEED_BYTES] = {0};
  const size_t seed_len = request->randomness == HEDGED ? HEDGED_SEED_BYTES : request->seed_len;
  const falcon_hls_argument all[] = {
      SCALAR(part_register(core), request->part),
      INPUT(FALCON_HLS_SIGN_DYN_PRIVATE_KEY, key, key_len),
      INPUT(FALCON_HLS_SIGN_DYN_MESSAGE, request->message, request->message_len),
      INPUT(FALCON_HLS_SIGN_DYN_ENTROPY, blank, FALCON_HLS_SEED_OFFSET + seed_len),
      SCALAR(FALCON_HLS_SIGN_DYN_FORMAT, (size_t)request->format),
      OUTPUT(FALCON_HLS_SIGN_DYN_SIGNATURE, outputs->slot, sizeof outputs->slot),
      OUTPUT(FALCON_HLS_SIGN_DYN_PUBLIC_KEY, outputs->public_key,
             BY_DEGREE(degree_of(key_len), PUBLIC_KEY)),
  };
  const int is_dyn = core == FALCON_HLS_SIGN_DYN;
  const falcon_hls_argument* arguments = all + (request->part ? 0 : 1);
  /* The last two are the public key and its capacity. */
  const size_t count = (size_t)(all + COUNT(all) - arguments) - (is_dyn ? 0 : 2);
  const int result = stage(device, core, arguments, count);
  if (result != FALCON_HLS_OK) return result;
  const uint8_t* message = staged(device, arguments, FALCON_HLS_SIGN_DYN_MESSAGE);
  if (!request->is_certificate && is_certified_key(message, request->message_len)) {
    return end_job(device, FALCON_HLS_RESERVED_MESSAGE);
  }
  const uint8_t* staged_key = staged(device, arguments, FALCON_HLS_SIGN_DYN_PRIVATE_KEY);
  if (request->key_digest && !is_same_key(staged_key, key_len, request->key_digest)) {
    return end_job(device, FALCON_HLS_KEY_CHANGED);
  }
  fill_entropy(device, is_dyn ? DYN_FAMILY : TREE_FAMILY, staged_key, key_len, message, request,
               staged(device, arguments, FALCON_HLS_SIGN_DYN_ENTROPY));
  return wait_for(device, launch(device, GUARDED, arguments, count));
}

/* Hands out the signer's fresh signature, if it fits and the verify core accepts it. */
static int release_signature(falcon_hls_device* device, const signing_request* request,
                             const uint8_t* slot, const void* public_key, size_t public_key_len,
                             void* signature, size_t* signature_len) {
  const size_t length = device->last_detail;
  if (length > at_most(*signature_len, FALCON_HLS_SIGNATURE_SLOT_BYTES)) {
    return FALCON_HLS_OUTPUT_TOO_SMALL;
  }
  /* The verifier's state stands for this nonce, so it would not see another in the signature. */
  if (request->part &&
      !are_equal(slot + 1, (const uint8_t*)request->nonce, FALCON_HLS_NONCE_BYTES)) {
    return FALCON_HLS_FAULT;
  }
  if (can_check(device, FALCON_HLS_VERIFY, public_key)) {
    const void* message = request->checked_message ? request->checked_message : request->message;
    const uint64_t signing_cycles = device->last_cycles;
    const int result = run_verifier(device, public_key, public_key_len, message,
                                    request->message_len, slot, length, request->part);
    device->last_cycles = signing_cycles;
    if (is_invalid(result)) return FALCON_HLS_FAULT;
    if (result != FALCON_HLS_OK) return result;
  }
  memcpy(signature, slot, length);
  *signature_len = length;
  return FALCON_HLS_OK;
}

static enum falcon_hls_core single_signer(const falcon_hls_device* device) {
  return device->platform.control[FALCON_HLS_SIGN_TREE] ? FALCON_HLS_SIGN_TREE
                                                        : FALCON_HLS_SIGN_BATCH;
}

static int sign_expanded(falcon_hls_device* device, const falcon_hls_signer* signer,
                         const signing_request* request, void* signature, size_t* signature_len) {
  const enum falcon_hls_core core = request->part ? FALCON_HLS_SIGN_TREE : single_signer(device);
  if (!signer) return FALCON_HLS_NULL_BUFFER;
  if (!device->platform.control[core]) return FALCON_HLS_NO_CORE;
  int result = check_request(request, signature);
  if (result == FALCON_HLS_OK && !request->is_certificate) {
    result = require_check(device, FALCON_HLS_VERIFY, signer->public_key);
  }
  if (result == FALCON_HLS_OK) result = falcon_hls_admit(device, core, signer, 1);
  if (result != FALCON_HLS_OK) return result;
  signer_outputs outputs;
  result =
      run_signer(device, core, signer->expanded_key, signer->expanded_key_len, request, &outputs);
  if (result == FALCON_HLS_OK) {
    result = release_signature(device, request, outputs.slot, signer->public_key,
                               signer->public_key_len, signature, signature_len);
  }
  wipe(&outputs, sizeof outputs);
  return falcon_hls_settle(device, core, signer, result);
}

static int sign_encoded(falcon_hls_device* device, const void* private_key, size_t private_key_len,
                        const signing_request* request, void* signature, size_t* signature_len) {
  if (!device->platform.control[FALCON_HLS_SIGN_DYN]) return FALCON_HLS_NO_CORE;
  signer_outputs outputs = {{0}, {0}};
  int result = first_failure(check_request(request, signature),
                             require_check(device, FALCON_HLS_VERIFY, outputs.public_key));
  if (result == FALCON_HLS_OK) result = falcon_hls_admit(device, FALCON_HLS_SIGN_DYN, NULL, 1);
  if (result != FALCON_HLS_OK) return result;
  result = run_signer(device, FALCON_HLS_SIGN_DYN, private_key, private_key_len, request, &outputs);
  if (result == FALCON_HLS_OK) {
    result = release_signature(device, request, outputs.slot, outputs.public_key,
                               BY_DEGREE(degree_of(private_key_len), PUBLIC_KEY), signature,
                               signature_len);
    /* The core made the public key, so the verifier's refusal of that is a fault too. */
    if (result > 0 && result != FALCON_HLS_OUTPUT_TOO_SMALL) result = FALCON_HLS_FAULT;
  }
  wipe(&outputs, sizeof outputs);
  return falcon_hls_settle(device, FALCON_HLS_SIGN_DYN, NULL, result);
}

int falcon_hls_sign(falcon_hls_device* device, const falcon_hls_signer* signer, const void* message,
                    size_t message_len, const void* nonce, const void* seed, size_t seed_len,
                    enum falcon_hls_format format, void* signature, size_t* signature_len) {
  const signing_request request =
      request_for(HEDGED, message, message_len, nonce, seed, seed_len, format);
  return sign_expanded(device, signer, &request, signature, signature_len);
}

int falcon_hls_sign_known_answer(falcon_hls_device* device, const falcon_hls_signer* signer,
                                 const void* message, size_t message_len, const void* nonce,
                                 const void* seed, size_t seed_len, enum falcon_hls_format format,
                                 void* signature, size_t* signature_len) {
  const signing_request request =
      request_for(AS_GIVEN, message, message_len, nonce, seed, seed_len, format);
  return sign_expanded(device, signer, &request, signature, signature_len);
}

int falcon_hls_sign_dyn(falcon_hls_device* device, const void* private_key, size_t private_key_len,
                        const void* message, size_t message_len, const void* nonce,
                        const void* seed, size_t seed_len, enum falcon_hls_format format,
                        void* signature, size_t* signature_len) {
  const signing_request request =
      request_for(HEDGED, message, message_len, nonce, seed, seed_len, format);
  return sign_encoded(device, private_key, private_key_len, &request, signature, signature_len);
}

int falcon_hls_sign_dyn_known_answer(falcon_hls_device* device, const void* private_key,
                                     size_t private_key_len, const void* message,
                                     size_t message_len, const void* nonce, const void* seed,
                                     size_t seed_len, enum falcon_hls_format format,
                                     void* signature, size_t* signature_len) {
  const signing_request request =
      request_for(AS_GIVEN, message, message_len, nonce, seed, seed_len, format);
  return sign_encoded(device, private_key, private_key_len, &request, signature, signature_len);
}

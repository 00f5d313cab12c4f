/* Signing a message that comes in parts. The beginning fixes all but the message, so that copies
 * of a signer give one signature for one message, and unrelated seeds for different ones. */
#include "common.h"

static int signing_is_open(const falcon_hls_signing* signing) {
  if (!signing) return FALCON_HLS_NULL_BUFFER;
  return signing->is_open ? FALCON_HLS_OK : first_failure(signing->failure, FALCON_HLS_ENDED);
}

static int end_signing(falcon_hls_signing* signing, int result) {
  wipe(signing, sizeof *signing);
  signing->failure = result;
  return result;
}

/* What the last job would refuse, before the whole message has gone by. */
static int check_signing(const falcon_hls_device* device, enum falcon_hls_core core,
                         const falcon_hls_signer* keys, const signing_request* request) {
  const int is_dyn = core == FALCON_HLS_SIGN_DYN;
  if (!keys || !keys->expanded_key) return FALCON_HLS_NULL_BUFFER;
  if (!device->platform.control[core]) return FALCON_HLS_NO_CORE;
  const size_t len = keys->expanded_key_len;
  if (len != (is_dyn ? BY_DEGREE(512, PRIVATE_KEY) : BY_DEGREE(512, EXPANDED_KEY)) &&
      len != (is_dyn ? BY_DEGREE(1024, PRIVATE_KEY) : BY_DEGREE(1024, EXPANDED_KEY))) {
    return FALCON_HLS_BAD_KEY_LENGTH;
  }
  if ((unsigned)request->format > FALCON_HLS_CT) return FALCON_HLS_BAD_FORMAT;
  return first_failure(check_request(request, keys),
                       require_check(device, FALCON_HLS_VERIFY, keys->public_key));
}

static void fix_randomness(falcon_hls_device* device, falcon_hls_signing* signing,
                           const signing_request* request) {
  if (request->randomness == AS_GIVEN) {
    memcpy(signing->hashing.nonce, request->nonce, FALCON_HLS_NONCE_BYTES);
    memcpy(signing->secret, request->seed, request->seed_len);
    signing->given_seed_len = request->seed_len;
    return;
  }
  hedge state;
  begin_hedge(&state, PARTS_LABEL, device,
              signing->core == FALCON_HLS_SIGN_DYN ? DYN_FAMILY : TREE_FAMILY, request->format,
              signing->keys.expanded_key, signing->keys.expanded_key_len,
              FALCON_HLS_NONCE_BYTES + request->seed_len);
  falcon_hls_hedge_add(&state, request->nonce, FALCON_HLS_NONCE_BYTES);
  falcon_hls_hedge_add(&state, request->seed, request->seed_len);
  falcon_hls_hedge_seal(&state);
  falcon_hls_hedge_item(&state, 0, NULL, 0, signing->hashing.nonce, NULL);
  memcpy(signing->secret, state.secret, sizeof state.secret);
  wipe(&state, sizeof state);
}

/* For sign_dyn, `keys` has the private key in both places: the core will give the public key. */
static int begin_signing(falcon_hls_device* device, falcon_hls_signing* signing,
                         enum falcon_hls_core core, const falcon_hls_signer* keys,
                         const signing_request* request) {
  if (!signing) return FALCON_HLS_NULL_BUFFER;
  int result = check_signing(device, core, keys, request);
  if (result == FALCON_HLS_OK && !device->job.is_running) {
    result = require_ready(device, core, core == FALCON_HLS_SIGN_DYN ? NULL : keys);
  }
  if (end_signing(signing, result) != FALCON_HLS_OK) return result;
  signing->core = core;
  signing->keys = *keys;
  signing->format = request->format;
  signing->is_checked = can_check(device, FALCON_HLS_VERIFY, keys->public_key);
  digest_key(keys->expanded_key, keys->expanded_key_len, signing->key_digest);
  fix_randomness(device, signing, request);
  signing->checking = signing->hashing;
  signing->is_open = 1;
  return FALCON_HLS_OK;
}

int falcon_hls_sign_begin(falcon_hls_device* device, falcon_hls_signing* signing,
                          const falcon_hls_signer* signer, const void* nonce, const void* seed,
                          size_t seed_len, enum falcon_hls_format format) {
  const signing_request request = request_for(HEDGED, NULL, 0, nonce, seed, seed_len, format);
  return begin_signing(device, signing, FALCON_HLS_SIGN_TREE, signer, &request);
}

int falcon_hls_sign_begin_known_answer(falcon_hls_device* device, falcon_hls_signing* signing,
                                       const falcon_hls_signer* signer, const void* nonce,
                                       const void* seed, size_t seed_len,
                                       enum falcon_hls_format format) {
  const signing_request request = request_for(AS_GIVEN, NULL, 0, nonce, seed, seed_len, format);
  return begin_signing(device, signing, FALCON_HLS_SIGN_TREE, signer, &request);
}

int falcon_hls_sign_dyn_begin(falcon_hls_device* device, falcon_hls_signing* signing,
                              const void* private_key, size_t private_key_len, const void* nonce,
                              const void* seed, size_t seed_len, enum falcon_hls_format format) {
  const falcon_hls_signer keys = {private_key, private_key_len, private_key, 0};
  const signing_request request = request_for(HEDGED, NULL, 0, nonce, seed, seed_len, format);
  return begin_signing(device, signing, FALCON_HLS_SIGN_DYN, &keys, &request);
}

int falcon_hls_sign_dyn_begin_known_answer(falcon_hls_device* device, falcon_hls_signing* signing,
                                           const void* private_key, size_t private_key_len,
                                           const void* nonce, const void* seed, size_t seed_len,
                                           enum falcon_hls_format format) {
  const falcon_hls_signer keys = {private_key, private_key_len, private_key, 0};
  const signing_request request = request_for(AS_GIVEN, NULL, 0, nonce, seed, seed_len, format);
  return begin_signing(device, signing, FALCON_HLS_SIGN_DYN, &keys, &request);
}

int falcon_hls_sign_update(falcon_hls_device* device, falcon_hls_signing* signing, const void* data,
                           size_t size) {
  int result = signing_is_open(signing);
  if (result != FALCON_HLS_OK) return result;
  result = hash_more(device, signing->core, &signing->hashing, data, size);
  if (result == FALCON_HLS_OK && signing->is_checked) {
    result = hash_more(device, FALCON_HLS_VERIFY, &signing->checking, data, size);
  }
  return result == FALCON_HLS_OK ? result : end_signing(signing, result);
}

static int sign_last_part(falcon_hls_device* device, const falcon_hls_signing* signing,
                          const last_part* last, const last_part* checked, void* signature,
                          size_t* signature_len) {
  uint8_t seed[HEDGED_SEED_BYTES];
  signing_request request = request_for(AS_GIVEN, last->bytes, last->len, signing->hashing.nonce,
                                        signing->secret, signing->given_seed_len, signing->format);
  if (!signing->given_seed_len) {
    seed_of_parts(signing->secret, last->bytes, last->len, seed);
    request.seed = seed;
    request.seed_len = sizeof seed;
  }
  request.part = last->part;
  request.checked_message = checked->bytes;
  request.key_digest = signing->key_digest;
  const falcon_hls_signer* keys = &signing->keys;
  const int result = signing->core == FALCON_HLS_SIGN_DYN
                         ? sign_encoded(device, keys->expanded_key, keys->expanded_key_len,
                                        &request, signature, signature_len)
                         : sign_expanded(device, keys, &request, signature, signature_len);
  wipe(seed, sizeof seed);
  return result;
}

/* A message of a certificate's length is still held whole. */
typedef char
    holds_a_certificate[FALCON_HLS_HELD_BYTES >= FALCON_HLS_ONLINE_CERTIFIED_BYTES ? 1 : -1];

int falcon_hls_sign_finish(falcon_hls_device* device, falcon_hls_signing* signing, void* signature,
                           size_t* signature_len) {
  int result = signing_is_open(signing);
  if (result != FALCON_HLS_OK) return result;
  falcon_hls_hashing* hashing = &signing->hashing;
  if (!hashing->has_state && is_certified_key(hashing->held, hashing->held_len)) {
    return end_signing(signing, FALCON_HLS_RESERVED_MESSAGE);
  }
  last_part last;
  last_part checked;
  result = hash_to_last_part(device, signing->core, hashing, &last);
  if (result == FALCON_HLS_OK && signing->is_checked) {
    result = hash_to_last_part(device, FALCON_HLS_VERIFY, &signing->checking, &checked);
  }
  if (result == FALCON_HLS_OK) {
    result = sign_last_part(device, signing, &last, signing->is_checked ? &checked : &last,
                            signature, signature_len);
  }
  return end_signing(signing, result);
}

void falcon_hls_sign_abandon(falcon_hls_signing* signing) {
  if (signing) end_signing(signing, FALCON_HLS_OK);
}

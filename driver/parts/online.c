/* Online/offline signing: making a token, spending it, and verifying the result. */
#include "common.h"

/* Fills in the token, but for its certificate. */
static int draw_token(falcon_hls_device* device, const falcon_hls_token_entropy* entropy,
                      falcon_hls_token* token) {
  const size_t prefix_len = sizeof FALCON_HLS_ONLINE_PREFIX - 1;
  uint8_t* public_key = token->certified_key + prefix_len;
  uint8_t private_key[FALCON_HLS_PRIVATE_KEY_BYTES_512];
  uint8_t derived[FALCON_HLS_PUBLIC_KEY_BYTES_512];
  size_t public_len = sizeof derived;
  size_t private_len = sizeof private_key;
  memcpy(token->certified_key, FALCON_HLS_ONLINE_PREFIX, prefix_len);
  int result =
      falcon_hls_keygen_known_answer(device, 512, entropy->key_seed, sizeof entropy->key_seed,
                                     public_key, &public_len, private_key, &private_len);
  const falcon_hls_argument arguments[] = {
      INPUT(FALCON_HLS_PRESIGN_PRIVATE_KEY, private_key, private_len),
      INPUT(FALCON_HLS_PRESIGN_SEED, entropy->mask_seed, sizeof entropy->mask_seed),
      OUTPUT(FALCON_HLS_PRESIGN_STATE, token->state, sizeof token->state),
      OUTPUT(FALCON_HLS_PRESIGN_PUBLIC_KEY, derived, sizeof derived),
  };
  if (result == FALCON_HLS_OK) {
    result = run_twice(device, FALCON_HLS_PRESIGN, arguments, COUNT(arguments));
    if (result > 0 && result != FALCON_HLS_CORE_FAULT) result = FALCON_HLS_FAULT;
    if (result == FALCON_HLS_OK && !are_equal(derived, public_key, sizeof derived)) {
      result = FALCON_HLS_FAULT;
    }
  }
  wipe(private_key, sizeof private_key);
  return result;
}

/* A caller who gives the same entropy again still gets another token: by the device's counter, and
 * after a restart or a fork by the platform's stamp. */
static void hedge_token(falcon_hls_device* device, const falcon_hls_signer* long_term,
                        falcon_hls_token_entropy* entropy) {
  hedge state;
  uint8_t unused[FALCON_HLS_NONCE_BYTES];
  uint8_t stamp[FALCON_HLS_STAMP_BYTES] = {0};
  if (device->platform.stamp) device->platform.stamp(device->platform.context, stamp);
  falcon_hls_hedge_begin(&state, device, TOKEN_FAMILY, FALCON_HLS_COMPRESSED,
                         long_term->expanded_key, long_term->expanded_key_len,
                         sizeof *entropy + sizeof stamp);
  falcon_hls_hedge_add(&state, entropy, sizeof *entropy);
  falcon_hls_hedge_add(&state, stamp, sizeof stamp);
  falcon_hls_hedge_seal(&state);
  falcon_hls_hedge_item(&state, 0, NULL, 0, unused, entropy->key_seed);
  falcon_hls_hedge_item(&state, 1, NULL, 0, unused, entropy->mask_seed);
  wipe(&state, sizeof state);
}

static int check_long_term(const falcon_hls_device* device, const falcon_hls_signer* long_term) {
  if (!long_term || !long_term->expanded_key) return FALCON_HLS_NULL_BUFFER;
  if (long_term->expanded_key_len == FALCON_HLS_EXPANDED_KEY_BYTES_1024) {
    return FALCON_HLS_ONLINE_NEEDS_512;
  }
  if (long_term->expanded_key_len > FALCON_HLS_EXPANDED_KEY_BYTES_1024) {
    return FALCON_HLS_BAD_KEY_LENGTH; /* before hedging reads it all */
  }
  if (!device->platform.control[FALCON_HLS_PRESIGN]) return FALCON_HLS_NO_CORE;
  /* That core checks the certificate: at the latest with the finished signature. */
  if (device->platform.control[FALCON_HLS_VERIFY_ONLINE]) return FALCON_HLS_OK;
  return require_check(device, FALCON_HLS_VERIFY, long_term->public_key);
}

/* For an overlay without verify. verify_online judges the certificate first, so a blank online
 * part will do. */
static int check_certificate(falcon_hls_device* device, const falcon_hls_signer* long_term,
                             const falcon_hls_token* token) {
  if (device->platform.control[FALCON_HLS_VERIFY] ||
      !can_check(device, FALCON_HLS_VERIFY_ONLINE, long_term->public_key)) {
    return FALCON_HLS_OK;
  }
  uint8_t whole[FALCON_HLS_ONLINE_MAX_SIGNATURE_BYTES] = {0};
  memcpy(whole, token->certified_key, sizeof token->certified_key);
  const int result = falcon_hls_verify_online(
      device, long_term->public_key, long_term->public_key_len, NULL, 0, whole, sizeof whole);
  wipe(whole, sizeof whole);
  return result == FALCON_HLS_BAD_SIGNATURE_HEADER ? FALCON_HLS_OK : result;
}

static int sign_certificate(falcon_hls_device* device, enum randomness randomness,
                            const falcon_hls_signer* long_term,
                            const falcon_hls_token_entropy* entropy, falcon_hls_token* token) {
  const signing_request request = {.randomness = randomness,
                                   .message = token->certified_key,
                                   .message_len = FALCON_HLS_ONLINE_CERTIFIED_BYTES,
                                   .nonce = entropy->certificate_nonce,
                                   .seed = entropy->certificate_seed,
                                   .seed_len = sizeof entropy->certificate_seed,
                                   .format = FALCON_HLS_PADDED,
                                   .is_certificate = 1};
  size_t room = sizeof token->certified_key - request.message_len;
  const int result =
      sign_expanded(device, long_term, &request, token->certified_key + request.message_len, &room);
  return result == FALCON_HLS_OK ? check_certificate(device, long_term, token) : result;
}

/* If a second certificate fails too, the public key is another key's, and nothing latches. */
static int certify(falcon_hls_device* device, enum randomness randomness,
                   const falcon_hls_signer* long_term, const falcon_hls_token_entropy* entropy,
                   falcon_hls_token* token) {
  const uint64_t presign_cycles = device->last_cycles;
  int result = sign_certificate(device, randomness, long_term, entropy, token);
  if (result == FALCON_HLS_BAD_CERTIFICATE) {
    result = FALCON_HLS_FAULT;
    if (sign_certificate(device, randomness, long_term, entropy, token) !=
        FALCON_HLS_BAD_CERTIFICATE) {
      result = falcon_hls_settle(device, single_signer(device), long_term, result);
    }
  }
  device->last_cycles = presign_cycles;
  return result;
}

static int presign(falcon_hls_device* device, enum randomness randomness,
                   const falcon_hls_signer* long_term, const falcon_hls_token_entropy* given,
                   falcon_hls_token* token) {
  if (!given || !token) return FALCON_HLS_NULL_BUFFER;
  falcon_hls_token_entropy entropy = *given;
  int result = check_long_term(device, long_term);
  if (result == FALCON_HLS_OK && randomness == HEDGED) {
    result = falcon_hls_check_draws(entropy.key_seed, entropy.mask_seed, sizeof entropy.key_seed);
    hedge_token(device, long_term, &entropy);
  }
  if (result == FALCON_HLS_OK) result = draw_token(device, &entropy, token);
  if (result == FALCON_HLS_OK) result = certify(device, randomness, long_term, &entropy, token);
  if (result != FALCON_HLS_OK) wipe(token, sizeof *token);
  wipe(&entropy, sizeof entropy);
  return result;
}

int falcon_hls_presign(falcon_hls_device* device, const falcon_hls_signer* long_term,
                       const falcon_hls_token_entropy* entropy, falcon_hls_token* token) {
  return presign(device, HEDGED, long_term, entropy, token);
}

int falcon_hls_presign_known_answer(falcon_hls_device* device, const falcon_hls_signer* long_term,
                                    const falcon_hls_token_entropy* entropy,
                                    falcon_hls_token* token) {
  return presign(device, AS_GIVEN, long_term, entropy, token);
}

/* No sampler runs online, so the message has no part in this. */
static const uint8_t* hedge_online_nonce(falcon_hls_device* device, const falcon_hls_token* token,
                                         const void* given, uint8_t* nonce) {
  hedge state;
  falcon_hls_hedge_begin(&state, device, ONLINE_FAMILY, FALCON_HLS_COMPRESSED, token->state,
                         sizeof token->state, FALCON_HLS_NONCE_BYTES);
  falcon_hls_hedge_add(&state, given, FALCON_HLS_NONCE_BYTES);
  falcon_hls_hedge_seal(&state);
  falcon_hls_hedge_item(&state, 0, NULL, 0, nonce, NULL);
  wipe(&state, sizeof state);
  return nonce;
}

static int sign_online(falcon_hls_device* device, enum randomness randomness,
                       falcon_hls_token* token, const void* public_key, size_t public_key_len,
                       const void* message, size_t message_len, const void* nonce, void* signature,
                       size_t* signature_len) {
  if (message_len > FALCON_HLS_MAX_MESSAGE_BYTES) return FALCON_HLS_BAD_MESSAGE_LENGTH;
  if (!token || !nonce || !signature) return FALCON_HLS_NULL_BUFFER;
  if (*signature_len < FALCON_HLS_ONLINE_MAX_SIGNATURE_BYTES) return FALCON_HLS_OUTPUT_TOO_SMALL;
  if (!device->platform.control[FALCON_HLS_SIGN_ONLINE]) return FALCON_HLS_NO_CORE;
  int result = require_check(device, FALCON_HLS_VERIFY_ONLINE, public_key);
  if (result != FALCON_HLS_OK) return result;
  uint8_t hedged[FALCON_HLS_NONCE_BYTES];
  if (randomness == HEDGED) nonce = hedge_online_nonce(device, token, nonce, hedged);
  uint8_t whole[FALCON_HLS_ONLINE_PART_OFFSET + FALCON_HLS_ONLINE_PART_SLOT_BYTES];
  const falcon_hls_argument arguments[] = {
      INPUT(FALCON_HLS_SIGN_ONLINE_STATE, token->state, sizeof token->state),
      INPUT(FALCON_HLS_SIGN_ONLINE_MESSAGE, message, message_len),
      INPUT(FALCON_HLS_SIGN_ONLINE_NONCE, nonce, FALCON_HLS_NONCE_BYTES),
      OUTPUT(FALCON_HLS_SIGN_ONLINE_SIGNATURE, whole + FALCON_HLS_ONLINE_PART_OFFSET,
             FALCON_HLS_ONLINE_PART_SLOT_BYTES),
  };
  result = falcon_hls_run_job(device, FALCON_HLS_SIGN_ONLINE, GUARDED, arguments, COUNT(arguments));
  /* A core that was stopped may have written a signature. */
  const int was_stopped =
      result == FALCON_HLS_TIMEOUT || result == FALCON_HLS_BUS_ERROR || result == FALCON_HLS_STUCK;
  memcpy(whole, token->certified_key, sizeof token->certified_key);
  if (result == FALCON_HLS_OK || result == FALCON_HLS_CORE_FAULT || was_stopped)
    wipe(token, sizeof *token);
  if (result != FALCON_HLS_OK) return result;

  const size_t length = FALCON_HLS_ONLINE_PART_OFFSET + device->last_detail;
  if (length > FALCON_HLS_ONLINE_MAX_SIGNATURE_BYTES) {
    result = falcon_hls_settle(device, FALCON_HLS_SIGN_ONLINE, NULL, FALCON_HLS_FAULT);
  } else if (can_check(device, FALCON_HLS_VERIFY_ONLINE, public_key)) {
    const uint64_t signing_cycles = device->last_cycles;
    result = falcon_hls_verify_online(device, public_key, public_key_len, message, message_len,
                                      whole, length);
    device->last_cycles = signing_cycles;
    /* A wrong public key, or a flawed token, fails at the certificate, and not with these. */
    if (is_invalid(result)) latch(device, FALCON_HLS_SIGN_ONLINE);
    if (result > 0) result = FALCON_HLS_FAULT;
  }
  if (result == FALCON_HLS_OK) {
    memcpy(signature, whole, length);
    *signature_len = length;
  }
  wipe(whole, sizeof whole);
  return result;
}

int falcon_hls_sign_online(falcon_hls_device* device, falcon_hls_token* token,
                           const void* public_key, size_t public_key_len, const void* message,
                           size_t message_len, const void* nonce, void* signature,
                           size_t* signature_len) {
  return sign_online(device, HEDGED, token, public_key, public_key_len, message, message_len, nonce,
                     signature, signature_len);
}

int falcon_hls_sign_online_known_answer(falcon_hls_device* device, falcon_hls_token* token,
                                        const void* public_key, size_t public_key_len,
                                        const void* message, size_t message_len, const void* nonce,
                                        void* signature, size_t* signature_len) {
  return sign_online(device, AS_GIVEN, token, public_key, public_key_len, message, message_len,
                     nonce, signature, signature_len);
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

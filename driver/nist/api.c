#include "api.h"

#include <string.h>

#include "falcon_hls_known_answers.h"
#include "falcon_hls_nist.h"
#include "randombytes.h"

/* Only the library for known answers passes its draws to the cores as they are. Its keys take one
 * draw, as the answers prescribe; other keys take a second, to see that the source is alive. */
#ifdef FALCON_HLS_NIST_KNOWN_ANSWERS
#define DRIVER(call) falcon_hls_##call##_known_answer
#define KEY_DRAWS 1
#else
#define DRIVER(call) falcon_hls_##call
#define KEY_DRAWS 2
#endif

#define NONCE FALCON_HLS_NONCE_BYTES
#define SEED_BYTES 48
#define DETACHED_HEADER 0x30
#define ATTACHED_HEADER 0x20
#define LENGTH_BYTES 2

/* A detached signature is  header | nonce | body.  A signed message is, if padded,
 * signature | message,  and otherwise  length of header and body | nonce | message | header | body.
 */
typedef struct {
  unsigned logn;
  enum falcon_hls_format format;
  size_t public_key_len;
  size_t private_key_len;
  size_t overhead; /* CRYPTO_BYTES */
} variant;

static void wipe(void* data, size_t size) {
  for (volatile uint8_t* byte = (volatile uint8_t*)data; size; --size) *byte++ = 0;
}

static int finish(falcon_hls_device* device, int result) {
  falcon_hls_nist_release(device, result);
  return result == FALCON_HLS_OK ? 0 : -1;
}

int falcon_hls_nist_clear_fault(void) {
  falcon_hls_device* device = falcon_hls_nist_acquire(0);
  return device ? finish(device, falcon_hls_clear_fault(device)) : -1;
}

static int make_keys(const variant* kind, uint8_t* public_key, uint8_t* private_key) {
  uint8_t draws[2][SEED_BYTES];
  size_t public_len = kind->public_key_len;
  size_t private_len = kind->private_key_len;
  int has_entropy = 1;
  for (int i = 0; i < KEY_DRAWS; ++i) has_entropy &= randombytes(draws[i], SEED_BYTES) == 0;
  falcon_hls_device* device = has_entropy ? falcon_hls_nist_acquire(0) : NULL;
  int status = -1;
  if (device) {
    int result =
        KEY_DRAWS == 2 ? falcon_hls_check_draws(draws[0], draws[1], SEED_BYTES) : FALCON_HLS_OK;
    if (result == FALCON_HLS_OK) {
      result = DRIVER(keygen)(device, 1U << kind->logn, draws[0], SEED_BYTES, public_key,
                              &public_len, private_key, &private_len);
    }
    status = finish(device, result);
  }
  wipe(draws, sizeof draws);
  return status;
}

/* Such a message is refused before any job, and then goes in parts. A failure of any call on the
 * parts is also the result of the last. */
static int is_too_long(int result) {
  return result == FALCON_HLS_BAD_WORKSPACE || result == FALCON_HLS_BAD_MESSAGE_LENGTH;
}

static int sign_in_parts(falcon_hls_device* device, falcon_hls_signing* begun,
                         const uint8_t* message, size_t message_len, uint8_t* signature,
                         size_t* signature_len) {
  (void)falcon_hls_sign_update(device, begun, message, message_len);
  return falcon_hls_sign_finish(device, begun, signature, signature_len);
}

/* On sign_dyn or, without that, from a key that is expanded for this one signature. */
static int sign_on(falcon_hls_device* device, const variant* kind, const uint8_t* private_key,
                   const uint8_t* message, size_t message_len, const uint8_t* nonce,
                   const uint8_t* seed, uint8_t* signature, size_t* signature_len) {
  falcon_hls_signing signing;
  if (device->platform.control[FALCON_HLS_SIGN_DYN]) {
    const int result =
        DRIVER(sign_dyn)(device, private_key, kind->private_key_len, message, message_len, nonce,
                         seed, SEED_BYTES, kind->format, signature, signature_len);
    if (!is_too_long(result)) return result;
    (void)DRIVER(sign_dyn_begin)(device, &signing, private_key, kind->private_key_len, nonce, seed,
                                 SEED_BYTES, kind->format);
    return sign_in_parts(device, &signing, message, message_len, signature, signature_len);
  }
  /* Too large for a thread's stack. Holding the device guards it. */
  static uint8_t expanded[FALCON_HLS_EXPANDED_KEY_BYTES_1024];
  uint8_t public_key[FALCON_HLS_PUBLIC_KEY_BYTES_1024];
  falcon_hls_signer signer = {expanded, sizeof expanded, public_key, sizeof public_key};
  int result = falcon_hls_expand_once(device, private_key, kind->private_key_len, expanded,
                                      &signer.expanded_key_len, public_key, &signer.public_key_len);
  if (result == FALCON_HLS_OK) {
    result = DRIVER(sign)(device, &signer, message, message_len, nonce, seed, SEED_BYTES,
                          kind->format, signature, signature_len);
    if (is_too_long(result) && device->platform.control[FALCON_HLS_SIGN_TREE]) {
      (void)DRIVER(sign_begin)(device, &signing, &signer, nonce, seed, SEED_BYTES, kind->format);
      result = sign_in_parts(device, &signing, message, message_len, signature, signature_len);
    }
  }
  wipe(expanded, signer.expanded_key_len);
  return result;
}

/* The known answers depend on the two draws, and on their order. */
static int sign_into(const variant* kind, uint8_t* signature, size_t room, size_t* signature_len,
                     const uint8_t* message, size_t message_len, const uint8_t* private_key) {
  uint8_t nonce[NONCE];
  uint8_t seed[SEED_BYTES];
  const int has_entropy =
      randombytes(nonce, sizeof nonce) == 0 && randombytes(seed, sizeof seed) == 0;
  falcon_hls_device* device = has_entropy ? falcon_hls_nist_acquire(message_len) : NULL;
  int status = -1;
  if (device) {
    status = finish(device, sign_on(device, kind, private_key, message, message_len, nonce, seed,
                                    signature, &room));
  }
  wipe(seed, sizeof seed);
  if (status == 0) *signature_len = room;
  return status;
}

/* As in PQClean, each variant takes padded and unpadded signatures, and none the constant-time
 * format. */
static int verify(const variant* kind, const uint8_t* signature, size_t signature_len,
                  const uint8_t* message, size_t message_len, const uint8_t* public_key) {
  if (signature_len <= 1 + NONCE || signature_len > FALCON_HLS_SIGNATURE_SLOT_BYTES) return -1;
  if (signature[0] != DETACHED_HEADER + kind->logn) return -1;
  falcon_hls_device* device = falcon_hls_nist_acquire(message_len);
  if (!device) return -1;
  int result = falcon_hls_verify(device, public_key, kind->public_key_len, message, message_len,
                                 signature, signature_len);
  if (is_too_long(result)) {
    falcon_hls_verifying verifying;
    (void)falcon_hls_verify_begin(device, &verifying, public_key, kind->public_key_len, signature,
                                  signature_len);
    (void)falcon_hls_verify_update(device, &verifying, message, message_len);
    result = falcon_hls_verify_finish(device, &verifying);
  }
  return finish(device, result);
}

static void move(uint8_t* target, const uint8_t* source, size_t size) {
  if (size) memmove(target, source, size);
}

/* `message` may overlap `whole`, so it is moved before anything else is written. */
static int sign_attached(const variant* kind, uint8_t* whole, size_t* whole_len,
                         const uint8_t* message, size_t message_len, const uint8_t* private_key) {
  uint8_t signature[FALCON_HLS_SIGNATURE_SLOT_BYTES];
  const size_t extra = kind->format == FALCON_HLS_PADDED ? 0 : LENGTH_BYTES;
  size_t length = 0;
  if (sign_into(kind, signature, kind->overhead - extra, &length, message, message_len,
                private_key))
    return -1;
  if (kind->format == FALCON_HLS_PADDED) {
    move(whole + length, message, message_len);
    memcpy(whole, signature, length);
  } else {
    const size_t tail_len = length - NONCE;
    uint8_t* tail = whole + LENGTH_BYTES + NONCE + message_len;
    move(whole + LENGTH_BYTES + NONCE, message, message_len);
    whole[0] = (uint8_t)(tail_len >> 8);
    whole[1] = (uint8_t)tail_len;
    memcpy(whole + LENGTH_BYTES, signature + 1, NONCE);
    tail[0] = (uint8_t)(ATTACHED_HEADER + kind->logn);
    memcpy(tail + 1, signature + 1 + NONCE, tail_len - 1);
  }
  *whole_len = extra + length + message_len;
  return 0;
}

/* Rebuilds the detached signature of an unpadded signed message. Returns its length, or 0. */
static size_t detach(const variant* kind, const uint8_t* whole, size_t whole_len,
                     uint8_t* signature) {
  if (whole_len < LENGTH_BYTES + NONCE) return 0;
  const size_t tail_len = (size_t)whole[0] << 8 | whole[1];
  if (tail_len == 0 || tail_len > whole_len - LENGTH_BYTES - NONCE) return 0;
  const uint8_t* tail = whole + whole_len - tail_len;
  if (NONCE + tail_len > FALCON_HLS_SIGNATURE_SLOT_BYTES || tail[0] != ATTACHED_HEADER + kind->logn)
    return 0;
  signature[0] = (uint8_t)(DETACHED_HEADER + kind->logn);
  memcpy(signature + 1, whole + LENGTH_BYTES, NONCE);
  memcpy(signature + 1 + NONCE, tail + 1, tail_len - 1);
  return NONCE + tail_len;
}

static int open_attached(const variant* kind, uint8_t* message, size_t* message_len,
                         const uint8_t* whole, size_t whole_len, const uint8_t* public_key) {
  uint8_t detached[FALCON_HLS_SIGNATURE_SLOT_BYTES];
  const int is_padded = kind->format == FALCON_HLS_PADDED;
  const size_t signature_len =
      is_padded ? kind->overhead : detach(kind, whole, whole_len, detached);
  if (signature_len == 0 || signature_len > whole_len) return -1;
  const uint8_t* inner = whole + (is_padded ? signature_len : LENGTH_BYTES + NONCE);
  const size_t inner_len = whole_len - signature_len - (is_padded ? 0 : LENGTH_BYTES);
  if (verify(kind, is_padded ? whole : detached, signature_len, inner, inner_len, public_key))
    return -1;
  move(message, inner, inner_len);
  *message_len = inner_len;
  return 0;
}

/* clang-format off */
#define DEFINE(name, logn, format)                                                                 \
  static const variant name = {logn, format, PQCLEAN_##name##_CLEAN_CRYPTO_PUBLICKEYBYTES,         \
      PQCLEAN_##name##_CLEAN_CRYPTO_SECRETKEYBYTES, PQCLEAN_##name##_CLEAN_CRYPTO_BYTES};          \
  int PQCLEAN_##name##_CLEAN_crypto_sign_keypair(uint8_t* pk, uint8_t* sk) {                       \
    return make_keys(&name, pk, sk);                                                               \
  }                                                                                                \
  int PQCLEAN_##name##_CLEAN_crypto_sign_signature(                                                \
      uint8_t* sig, size_t* siglen, const uint8_t* m, size_t mlen, const uint8_t* sk) {            \
    return sign_into(&name, sig, name.overhead, siglen, m, mlen, sk);                              \
  }                                                                                                \
  int PQCLEAN_##name##_CLEAN_crypto_sign_verify(                                                   \
      const uint8_t* sig, size_t siglen, const uint8_t* m, size_t mlen, const uint8_t* pk) {       \
    return verify(&name, sig, siglen, m, mlen, pk);                                                \
  }                                                                                                \
  int PQCLEAN_##name##_CLEAN_crypto_sign(                                                          \
      uint8_t* sm, size_t* smlen, const uint8_t* m, size_t mlen, const uint8_t* sk) {              \
    return sign_attached(&name, sm, smlen, m, mlen, sk);                                           \
  }                                                                                                \
  int PQCLEAN_##name##_CLEAN_crypto_sign_open(                                                     \
      uint8_t* m, size_t* mlen, const uint8_t* sm, size_t smlen, const uint8_t* pk) {              \
    return open_attached(&name, m, mlen, sm, smlen, pk);                                           \
  }

DEFINE(FALCON512, 9, FALCON_HLS_COMPRESSED)
DEFINE(FALCON1024, 10, FALCON_HLS_COMPRESSED)
DEFINE(FALCONPADDED512, 9, FALCON_HLS_PADDED)
DEFINE(FALCONPADDED1024, 10, FALCON_HLS_PADDED)
/* clang-format on */

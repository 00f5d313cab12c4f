/* Hedging, by the derivation of docs/security.md, and the test for a dead random source. */
#include "common.h"

#define HEDGE_LABEL "falcon-hls hedge 1"
#define PARTS_LABEL "falcon-hls parts 1" /* of the same length */
/* Any private key whole. */
#define HEDGED_KEY_BYTES FALCON_HLS_PRIVATE_KEY_BYTES_1024
#define SUMS_BYTES 16U
/* 32 random bytes have fewer with a probability below 2^-80. */
#define FEWEST_BYTE_VALUES 12

static void absorb_number(shake256* sponge, uint64_t number, size_t size) {
  uint8_t bytes[8];
  for (size_t i = 0; i < size; ++i, number >>= 8) bytes[i] = (uint8_t)number;
  shake256_absorb(sponge, bytes, size);
}

/* A damaged leaf signs otherwise, so all of an expanded key must count. Hashing it would take
 * longer than signing. Fletcher's sums do not overflow here, so they show any change of one or two
 * words. */
static void absorb_long_key(shake256* sponge, const uint8_t* key, size_t key_len) {
  uint64_t sum = 0;
  uint64_t sum_of_sums = 0;
  for (const uint8_t* word = key; word < key + key_len / 4 * 4; word += 4) {
    sum += word_at(word);
    sum_of_sums += sum;
  }
  shake256_absorb(sponge, key, HEDGED_KEY_BYTES - SUMS_BYTES);
  absorb_number(sponge, sum, 8);
  absorb_number(sponge, sum_of_sums, 8);
}

static void absorb_key(shake256* sponge, const void* key, size_t key_len) {
  const size_t head_len = at_most(key_len, HEDGED_KEY_BYTES);
  absorb_number(sponge, head_len, 4);
  if (key_len > head_len) {
    absorb_long_key(sponge, (const uint8_t*)key, key_len);
  } else {
    shake256_absorb(sponge, key, key_len);
  }
}

static void digest_key(const void* key, size_t key_len, uint8_t* digest) {
  shake256 sponge;
  shake256_begin(&sponge);
  absorb_key(&sponge, key, key_len);
  shake256_flip(&sponge);
  shake256_squeeze(&sponge, digest, FALCON_HLS_KEY_DIGEST_BYTES);
  wipe(&sponge, sizeof sponge);
}

static void begin_hedge(hedge* state, const char* label, falcon_hls_device* device,
                        enum family family, enum falcon_hls_format format, const void* key,
                        size_t key_len, size_t entropy_len) {
  shake256* sponge = &state->sponge;
  shake256_begin(sponge);
  shake256_absorb(sponge, label, sizeof HEDGE_LABEL - 1);
  absorb_number(sponge, family, 1);
  absorb_number(sponge, format, 1);
  absorb_number(sponge, device->hedged_calls++, 8);
  absorb_key(sponge, key, key_len);
  absorb_number(sponge, entropy_len, 4);
}

void falcon_hls_hedge_begin(hedge* state, falcon_hls_device* device, enum family family,
                            enum falcon_hls_format format, const void* key, size_t key_len,
                            size_t entropy_len) {
  begin_hedge(state, HEDGE_LABEL, device, family, format, key, key_len, entropy_len);
}

void falcon_hls_hedge_add(hedge* state, const void* entropy, size_t size) {
  shake256_absorb(&state->sponge, entropy, size);
}

void falcon_hls_hedge_seal(hedge* state) {
  shake256_flip(&state->sponge);
  shake256_squeeze(&state->sponge, state->secret, sizeof state->secret);
}

void falcon_hls_hedge_item(hedge* state, size_t index, const void* message, size_t message_len,
                           uint8_t* nonce, uint8_t* seed) {
  shake256* sponge = &state->sponge;
  shake256_begin(sponge);
  shake256_absorb(sponge, state->secret, sizeof state->secret);
  absorb_number(sponge, index, 4);
  shake256_absorb(sponge, message, message_len);
  shake256_flip(sponge);
  shake256_squeeze(sponge, nonce, FALCON_HLS_NONCE_BYTES);
  if (seed) shake256_squeeze(sponge, seed, HEDGED_SEED_BYTES);
}

/* `last` is the hash's state after every whole block, and the bytes that follow. */
static void seed_of_parts(const uint8_t* secret, const void* last, size_t size, uint8_t* seed) {
  hedge state;
  shake256_begin(&state.sponge);
  shake256_absorb(&state.sponge, secret, sizeof state.secret);
  absorb_number(&state.sponge, 1, 4);
  shake256_absorb(&state.sponge, last, size);
  shake256_flip(&state.sponge);
  shake256_squeeze(&state.sponge, seed, HEDGED_SEED_BYTES);
  wipe(&state, sizeof state);
}

/* The draw is secret, so it decides no address and no branch here. */
static int is_dead(const void* draw, size_t size) {
  unsigned values = 0;
  for (unsigned value = 0; value < 256; ++value) {
    unsigned is_drawn = 0;
    for (size_t i = 0; i < size; ++i) is_drawn |= (((const uint8_t*)draw)[i] ^ value) - 1;
    values += is_drawn >> 8 & 1;
  }
  return values < FEWEST_BYTE_VALUES;
}

int falcon_hls_check_draws(const void* first, const void* second, size_t size) {
  if (!first || !second) return FALCON_HLS_NULL_BUFFER;
  const int differs = !are_equal((const uint8_t*)first, (const uint8_t*)second, size);
  const int is_alive = differs && !is_dead(first, size) && !is_dead(second, size);
  return is_alive ? FALCON_HLS_OK : FALCON_HLS_DEAD_SOURCE;
}

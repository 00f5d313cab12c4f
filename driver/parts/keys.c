/* Making and expanding keys. */
#include "common.h"

int falcon_hls_keygen_known_answer(falcon_hls_device* device, uint32_t degree, const void* seed,
                                   size_t seed_len, void* public_key, size_t* public_key_len,
                                   void* private_key, size_t* private_key_len) {
  if (seed_len > FALCON_HLS_MAX_SEED_BYTES) return FALCON_HLS_BAD_SEED_LENGTH;
  const size_t public_room = at_most(*public_key_len, BY_DEGREE(degree, PUBLIC_KEY));
  const size_t private_room = at_most(*private_key_len, BY_DEGREE(degree, PRIVATE_KEY));
  const falcon_hls_argument arguments[] = {
      SCALAR(FALCON_HLS_KEYGEN_DEGREE, degree),
      INPUT(FALCON_HLS_KEYGEN_SEED, seed, seed_len),
      OUTPUT(FALCON_HLS_KEYGEN_PUBLIC_KEY, public_key, public_room),
      OUTPUT(FALCON_HLS_KEYGEN_PRIVATE_KEY, private_key, private_room),
  };
  const int result = falcon_hls_run(device, FALCON_HLS_KEYGEN, arguments, COUNT(arguments));
  if (result != FALCON_HLS_OK) return result;
  *public_key_len = public_room;
  *private_key_len = private_room;
  return result;
}

int falcon_hls_keygen(falcon_hls_device* device, uint32_t degree, const void* seed, size_t seed_len,
                      void* public_key, size_t* public_key_len, void* private_key,
                      size_t* private_key_len) {
  if (seed_len == 0 || seed_len > FALCON_HLS_MAX_SEED_BYTES) return FALCON_HLS_BAD_SEED_LENGTH;
  if (!seed) return FALCON_HLS_NULL_BUFFER;
  if (is_dead(seed, seed_len)) return FALCON_HLS_DEAD_SOURCE;
  if (!public_key || !private_key) return FALCON_HLS_NULL_BUFFER;
  key_pair pair;
  size_t public_len = *public_key_len;
  size_t private_len = *private_key_len;
  pair.degree = degree;
  int result = falcon_hls_keygen_known_answer(device, degree, seed, seed_len, pair.public_key,
                                              &public_len, pair.private_key, &private_len);
  const uint64_t cycles = device->last_cycles;
  const uint32_t candidates = device->last_detail;
  if (result == FALCON_HLS_OK) result = test_pair(device, &pair);
  if (result == FALCON_HLS_OK) {
    memcpy(public_key, pair.public_key, *public_key_len = public_len);
    memcpy(private_key, pair.private_key, *private_key_len = private_len);
    device->last_cycles = cycles;
    device->last_detail = candidates;
  }
  wipe(&pair, sizeof pair);
  return result;
}

/* The cores refuse a key whose length is not its degree's. */
static uint32_t degree_of(size_t private_key_len) {
  return private_key_len == FALCON_HLS_PRIVATE_KEY_BYTES_512 ? 512 : 1024;
}

typedef int runner(falcon_hls_device*, enum falcon_hls_core, const falcon_hls_argument*, size_t);

static int expand(runner* run, falcon_hls_device* device, const void* private_key,
                  size_t private_key_len, void* expanded_key, size_t* expanded_key_len,
                  void* public_key, size_t* public_key_len) {
  const uint32_t degree = degree_of(private_key_len);
  const size_t expanded_room = at_most(*expanded_key_len, BY_DEGREE(degree, EXPANDED_KEY));
  const size_t public_room = at_most(*public_key_len, BY_DEGREE(degree, PUBLIC_KEY));
  const falcon_hls_argument arguments[] = {
      INPUT(FALCON_HLS_EXPAND_SK_PRIVATE_KEY, private_key, private_key_len),
      OUTPUT(FALCON_HLS_EXPAND_SK_EXPANDED_KEY, expanded_key, expanded_room),
      OUTPUT(FALCON_HLS_EXPAND_SK_PUBLIC_KEY, public_key, public_room),
  };
  const int result = run(device, FALCON_HLS_EXPAND_SK, arguments, COUNT(arguments));
  if (result != FALCON_HLS_OK) return result;
  *expanded_key_len = expanded_room;
  *public_key_len = public_room;
  falcon_hls_key_loaded(device, expanded_key, expanded_room);
  return result;
}

int falcon_hls_expand(falcon_hls_device* device, const void* private_key, size_t private_key_len,
                      void* expanded_key, size_t* expanded_key_len, void* public_key,
                      size_t* public_key_len) {
  return expand(run_twice, device, private_key, private_key_len, expanded_key, expanded_key_len,
                public_key, public_key_len);
}

int falcon_hls_expand_once(falcon_hls_device* device, const void* private_key,
                           size_t private_key_len, void* expanded_key, size_t* expanded_key_len,
                           void* public_key, size_t* public_key_len) {
  return expand(falcon_hls_run, device, private_key, private_key_len, expanded_key,
                expanded_key_len, public_key, public_key_len);
}

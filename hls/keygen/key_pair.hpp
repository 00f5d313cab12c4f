// The key pair as small integers and as encodings, and what shows that no fault has damaged it.
#ifndef FALCON_KEYGEN_KEY_PAIR_HPP
#define FALCON_KEYGEN_KEY_PAIR_HPP

#include <cstdint>

#include "common/key_codec.hpp"
#include "common/key_quotients.hpp"
#include "keygen/store.hpp"

namespace falcon {
namespace keygen_core {

// The public key's encoding comes first, and the private key's after the longest of those.
constexpr uint32_t kEncodingBeats = kPublicKeyBeats + kPrivateKeyBeats;

struct Key {
  int8_t f[kMaxN];
  int8_t g[kMaxN];
  int8_t big_f[kMaxN];
  int8_t unused_quotient[kMaxN];
  uint16_t h[kMaxN];
};

inline void take_big_f(Degree degree, const Store store, int8_t big_f[kMaxN]) {
#pragma HLS INLINE
take_big_f:
  for (uint32_t i = 0; i < degree.n(); ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=512 max=1024
    big_f[i] = wrapped<int8_t>(word_at(store, kBigFAddress + i));
  }
}

// Any one changed bit changes it.
inline uint32_t digest_of(const Beat encodings[kEncodingBeats], Degree degree) {
#pragma HLS INLINE
  const auto count = exactly<uint16_t>(kPublicKeyBeats + beats_for(degree.private_key_bytes()));
  uint32_t digest = 0;
digest_beats:
  for (uint16_t i = 0; i < count; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=194 max=258
    const uint64_t folded = encodings[i].low ^ encodings[i].high;
    digest = (digest << 1 | digest >> 31) ^ wrapped<uint32_t>(folded ^ folded >> 32);
  }
  return digest;
}

enum Derivation : uint8_t { kDivide, kEncodeAndDivide, kEncode };

struct Derived {
  uint32_t digest;  // of the encodings
  Status status;    // of the division, which gives h = g / f and tests that G = g F / f is short
};

inline Derived derive(Derivation what, Degree degree, Key& key, NttMemory<kNttLanes> residues,
                      Beat encodings[kEncodingBeats]) {
#pragma HLS INLINE off
  Derived derived = {0, kOk};
  if (what != kDivide) {
    encode_public_key(key.h, degree, encodings);
    encode_private_key(key.f, key.g, key.big_f, degree, &encodings[kPublicKeyBeats]);
    derived.digest = digest_of(encodings, degree);
  }
  if (what != kEncode) {
    derived.status = key_quotients<kNttLanes, 1>(key.f, key.g, key.big_f, degree, residues, key.h,
                                                 key.unused_quotient);
  }
  return derived;
}

// Writes the key pair if there is one, and wipes it.
inline void finish_key(bool found, Degree degree, Key& key, NttMemory<kNttLanes> residues,
                       Beat encodings[kEncodingBeats], Beat* public_key, Beat* private_key) {
#pragma HLS INLINE off
  if (found) {
    copy_beats(encodings, public_key, beats_for(degree.public_key_bytes()));
    copy_beats(&encodings[kPublicKeyBeats], private_key, beats_for(degree.private_key_bytes()));
  }
  wipe_ntt_memory<kNttLanes>(residues);
wipe_key:
  for (uint16_t i = 0; i < kMaxN; ++i) {
#pragma HLS PIPELINE II=1
    key.f[i] = key.g[i] = key.big_f[i] = key.unused_quotient[i] = 0;
    key.h[i] = 0;
    if (i < kEncodingBeats) encodings[i] = {0, 0};
  }
}

}  // namespace keygen_core
}  // namespace falcon

#endif  // FALCON_KEYGEN_KEY_PAIR_HPP

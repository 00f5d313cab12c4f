// A private key as integers: reading it, writing its public key, and wiping it.
#ifndef FALCON_STAGES_KEY_INTEGERS_HPP
#define FALCON_STAGES_KEY_INTEGERS_HPP

#include <cstdint>

#include "common/beats.hpp"
#include "common/key_codec.hpp"
#include "common/key_quotients.hpp"

namespace falcon {
namespace keys {

// Coefficients move in pairs.
constexpr int kWidth = 2;

template <int Lanes>
struct IntegersFor {
  Beat encoded[kPrivateKeyBeats];  // the private key, and later the public key
  int8_t f[kMaxN];
  int8_t g[kMaxN];
  int8_t big_f[kMaxN];
  int8_t big_g[kMaxN];
  uint16_t h[kMaxN];
  NttMemory<Lanes> residues;
};

// Returns the header byte.
inline uint8_t read_private_key(const Beat* private_key, uint32_t len,
                                Beat encoded[kPrivateKeyBeats]) {
#pragma HLS INLINE off
  copy_beats(private_key, encoded, beats_up_to(len, kPrivateKeyBeats));
  return wrapped<uint8_t>(encoded[0].low);
}

inline void write_public_key(const uint16_t h[kMaxN], Degree degree, Beat encoded[kPublicKeyBeats],
                             Beat* public_key) {
#pragma HLS INLINE
  encode_public_key(h, degree, encoded);
  copy_beats(encoded, public_key, beats_for(degree.public_key_bytes()));
}

// Writes the public key if `publish`, and then wipes every integer memory.
template <int Lanes>
void finish_integers(bool publish, Degree degree, IntegersFor<Lanes>& key, Beat* public_key) {
#pragma HLS INLINE off
  if (publish) write_public_key(key.h, degree, key.encoded, public_key);
  wipe_ntt_memory<Lanes>(key.residues);
  static_assert(kPrivateKeyBeats <= kMaxN / kWidth, "one loop wipes both");
integer_words:
  for (uint32_t i = 0; i < kMaxN / kWidth; ++i) {
#pragma HLS PIPELINE II=1
    if (i < kPrivateKeyBeats) key.encoded[i] = {0, 0};
  integer_banks:
    for (uint32_t bank = 0; bank < kWidth; ++bank) {
#pragma HLS UNROLL
      const uint32_t index = (i * kWidth + bank) % kMaxN;
      key.f[index] = 0;
      key.g[index] = 0;
      key.big_f[index] = 0;
      key.big_g[index] = 0;
      key.h[index] = 0;
    }
  }
}

}  // namespace keys
}  // namespace falcon

#endif  // FALCON_STAGES_KEY_INTEGERS_HPP

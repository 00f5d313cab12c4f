// The integer side of expand_sk: decoding f, g and F, recovering G, and the public key.
#ifndef FALCON_EXPAND_SK_INTEGERS_HPP
#define FALCON_EXPAND_SK_INTEGERS_HPP

#include <cstdint>

#include "common/beats.hpp"
#include "common/binary64_convert.hpp"
#include "common/fft.hpp"
#include "common/key_codec.hpp"
#include "common/key_quotients.hpp"
#include "expand_sk/config.hpp"
#include "expand_sk/memories.hpp"

namespace falcon {
namespace expand {

// Coefficients move in pairs, one for each bank of the working memory.
constexpr int kWidth = 2;

// Returns the header byte.
inline uint8_t read_private_key(const Beat* private_key, uint32_t len,
                                Beat encoded[kPrivateKeyBeats]) {
#pragma HLS INLINE off
  copy_beats(private_key, encoded, beats_up_to(len, kPrivateKeyBeats));
  return static_cast<uint8_t>(encoded[0].low);
}

inline Status check_sizes(uint8_t header, uint32_t private_key_len, uint32_t expanded_key_capacity,
                          uint32_t public_key_capacity) {
  const Degree degree = degree_of_header(header);
  const Status status = check_key_header(kPrivateKeyHeader, header, private_key_len);
  const bool fits = expanded_key_capacity >= degree.expanded_key_bytes() &&
                    public_key_capacity >= degree.public_key_bytes();
  return status == kOk && !fits ? kOutputTooSmall : status;
}

// Coefficient j becomes the real part of point j, and coefficient j + n / 2 its imaginary part.
inline void load_polynomial(const int8_t coefficients[kMaxN], Polynomial place, Degree degree,
                            Complex work_even[kWorkWords], Complex work_odd[kWorkWords]) {
#pragma HLS INLINE off
  const uint32_t words = degree.n() / 4;
  const uint32_t base = degree.is_1024 ? place % 4 * 256 : place % 4 * 128;
coefficient_pairs:
  for (uint32_t i = 0; i < degree.n() / 2; ++i) {
#pragma HLS PIPELINE II = 1
#pragma HLS LOOP_TRIPCOUNT min = 256 max = 512
    const uint32_t index = 2 * (i % kMaxPoints);
    const int8_t first = coefficients[index];
    const int8_t second = coefficients[index | 1];
    const uint32_t word = base | (i & (words - 1));
    const bool swap = odd_parity(word);
    const Binary64 even = from_integer<8>(swap ? second : first);
    const Binary64 odd = from_integer<8>(swap ? first : second);
    if ((i & words) == 0) {
      work_even[word].re = even;
      work_odd[word].re = odd;
    } else {
      work_even[word].im = even;
      work_odd[word].im = odd;
    }
  }
}

inline Status recover_big_g(const int8_t f[kMaxN], const int8_t g[kMaxN], const int8_t big_f[kMaxN],
                            Degree degree, NttMemory<kNttLanes> residues, uint16_t h[kMaxN],
                            int8_t big_g[kMaxN]) {
#pragma HLS INLINE off
  return key_quotients<kNttLanes, kWidth>(f, g, big_f, degree, residues, h, big_g);
}

// Writes the public key if `publish`, and then wipes every integer memory.
inline void finish_integers(bool publish, Degree degree, Beat encoded[kPrivateKeyBeats],
                            int8_t f[kMaxN], int8_t g[kMaxN], int8_t big_f[kMaxN],
                            int8_t big_g[kMaxN], NttMemory<kNttLanes> residues, uint16_t h[kMaxN],
                            Beat* public_key) {
#pragma HLS INLINE off
  if (publish) {
    encode_public_key(h, degree, encoded);
    copy_beats(encoded, public_key, beats_for(degree.public_key_bytes()));
  }
  wipe_ntt_memory<kNttLanes>(residues);
integer_words:
  for (uint32_t i = 0; i < kMaxN / kWidth; ++i) {
#pragma HLS PIPELINE II = 1
    if (i < kPrivateKeyBeats) {
      encoded[i] = {0, 0};
    }
  integer_banks:
    for (uint32_t bank = 0; bank < kWidth; ++bank) {
#pragma HLS UNROLL
      const uint32_t index = i * kWidth + bank;
      f[index] = 0;
      g[index] = 0;
      big_f[index] = 0;
      big_g[index] = 0;
      h[index] = 0;
    }
  }
}

}  // namespace expand
}  // namespace falcon

#endif  // FALCON_EXPAND_SK_INTEGERS_HPP

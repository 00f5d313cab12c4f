// The integer side of expand_sk: converting f, g and F, and recovering G.
#ifndef FALCON_EXPAND_SK_INTEGERS_HPP
#define FALCON_EXPAND_SK_INTEGERS_HPP

#include <cstdint>

#include "common/binary64_convert.hpp"
#include "common/fft.hpp"
#include "common/key_codec.hpp"
#include "common/key_quotients.hpp"
#include "expand_sk/memories.hpp"
#include "stages/key/integers.hpp"

namespace falcon {
namespace expand {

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
                            Work& work) {
#pragma HLS INLINE off
  const uint32_t words = degree.n() / 4;
  const uint32_t base = degree.is_1024 ? place % 4 * 256 : place % 4 * 128;
coefficient_pairs:
  for (uint32_t i = 0; i < degree.n() / 2; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=256 max=512
    const uint32_t index = 2 * (i % kMaxPoints);
    const int8_t first = coefficients[index];
    const int8_t second = coefficients[index | 1];
    const uint32_t word = base | (i & (words - 1));
    const bool swap = odd_parity(word);
    const Binary64 even = from_integer<8>(swap ? second : first);
    const Binary64 odd = from_integer<8>(swap ? first : second);
    if ((i & words) == 0) {
      work.even[word].re = even;
      work.odd[word].re = odd;
    } else {
      work.even[word].im = even;
      work.odd[word].im = odd;
    }
  }
}

inline Status recover_big_g(Degree degree, keys::Integers& key) {
#pragma HLS INLINE off
  return key_quotients<keys::kNttLanes, keys::kWidth>(key.f, key.g, key.big_f, degree, key.residues,
                                                      key.h, key.big_g);
}

}  // namespace expand
}  // namespace falcon

#endif  // FALCON_EXPAND_SK_INTEGERS_HPP

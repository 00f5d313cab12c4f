// Conversions between binary64 and integers.
#ifndef FALCON_COMMON_BINARY64_CONVERT_HPP
#define FALCON_COMMON_BINARY64_CONVERT_HPP

#include <cstdint>

#include "common/binary64.hpp"

namespace falcon {

// value * 2^power, for a value that fits `Bits` bits of two's complement. The area goes with
// `Bits`, and up to 54 of them need no rounding.
template <int Bits>
Binary64 from_integer(int64_t value, int32_t power = 0) {
#pragma HLS INLINE
  static_assert(2 <= Bits && Bits <= 64, "an integer has 2 to 64 bits");
  const uint64_t word = static_cast<uint64_t>(value);
  const bool negative = (word >> (Bits - 1) & 1) != 0;
  const uint64_t size = (negative ? ~word : word) + binary64::bit(negative);
  const binary64::Justified top = binary64::justify<Bits>(size);
  const uint32_t highest = Binary64::kBias + (Bits - 1) + static_cast<uint32_t>(power);
  const uint32_t exponent = (word << (64 - Bits)) == 0 ? 0 : highest - top.distance;
  const bool sticky = binary64::low_bits(top.word, 10) != 0;
  return binary64::with_sign(negative, Bits <= 54
                                           ? binary64::packed(exponent, top.word >> 11)
                                           : binary64::rounded(exponent, top.word >> 10, sticky));
}

namespace binary64 {

// |a| < 2^63, cut at the binary point.
struct Cut {
  uint64_t whole;
  bool half;    // the first bit after the point
  bool sticky;  // any later bit
};

inline Cut cut(Binary64 a) {
#pragma HLS INLINE
  const uint32_t distance = (Binary64::kBias + 62 - a.exponent()) & 0x7FFU;
  const bool below_half = (distance >> 6) != 0;
  const Shifted shifted = shift_right(a.significand() << 11, distance);
  const uint64_t halves = below_half ? 0 : shifted.word;
  return {halves >> 1, (halves & 1) != 0, below_half ? !a.is_zero() : shifted.sticky};
}

// whole + up, with the sign, on one carry chain: -(w + u) = ~w + (1 - u).
inline int64_t signed_integer(bool negative, uint64_t whole, bool up) {
#pragma HLS INLINE
  return static_cast<int64_t>((negative ? ~whole : whole) + bit(negative != up));
}

}  // namespace binary64

// The two roundings to an integer, for |a| < 2^63. Result bits that nobody reads cost nothing.

inline int64_t round_to_nearest(Binary64 a) {
#pragma HLS INLINE
  const binary64::Cut cut = binary64::cut(a);
  const uint64_t up = binary64::bit(cut.half) & (binary64::bit(cut.sticky) | cut.whole);
  return binary64::signed_integer(a.negative(), cut.whole, up != 0);
}

inline int64_t round_toward_zero(Binary64 a) {
#pragma HLS INLINE
  return binary64::signed_integer(a.negative(), binary64::cut(a).whole, false);
}

}  // namespace falcon

#endif  // FALCON_COMMON_BINARY64_CONVERT_HPP

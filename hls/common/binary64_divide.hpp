// Binary64 division and square root by non-restoring digit recurrence: one adder for each bit.
#ifndef FALCON_COMMON_BINARY64_DIVIDE_HPP
#define FALCON_COMMON_BINARY64_DIVIDE_HPP

#include <cstdint>

#include "common/binary64.hpp"

namespace falcon {

// A division in progress: start, `kSteps` steps, result. A caller short of area takes a few steps
// a cycle in its own loop; `/` unrolls them all. The divisor is not zero.
struct Division {
  static constexpr int kSteps = 54;

  uint64_t remainder;  // 55 bits of two's complement
  uint64_t divisor;
  uint64_t quotient;
  uint32_t exponent;
  bool negative;

  static Division start(Binary64 a, Binary64 b) {
    // Doubling the smaller dividend puts the quotient in [1, 2).
    const bool smaller = a.fraction() < b.fraction();
    const uint32_t exponent = a.exponent() - b.exponent() + Binary64::kBias - (smaller ? 1 : 0);
    return {smaller ? a.significand() << 1 : a.significand(), b.fraction() | Binary64::kHiddenBit,
            0, a.is_zero() ? 0 : exponent, a.is_zero() ? false : a.negative() != b.negative()};
  }

  void step() {
    const bool subtract = (remainder >> 54 & 1) == 0;
    const uint64_t addend = subtract ? ~divisor : divisor;
    const uint64_t next = ((remainder << 1 | 1) + (addend << 1 | binary64::bit(subtract))) >> 1;
    quotient = quotient << 1 | (~next >> 53 & 1);
    remainder = binary64::low_bits(next << 1, 55);
  }

  // No quotient of two binary64 values lies half way between two others, so the guard bit decides.
  Binary64 result() const {
    return binary64::with_sign(negative, binary64::rounded(exponent, quotient, true));
  }
};

// A zero dividend gives plus zero, whatever the signs.
inline Binary64 operator/(Binary64 a, Binary64 b) {
#pragma HLS INLINE
  Division division = Division::start(a, b);
quotient_bits:
  for (int i = 0; i < Division::kSteps; ++i) {
#pragma HLS UNROLL
    division.step();
  }
  return division.result();
}

inline Binary64 reciprocal(Binary64 a) { return kOne / a; }

// Ignores the sign, so the root of minus zero is plus zero. Row i has an adder of i + 3 bits.
inline Binary64 square_root(Binary64 a) {
#pragma HLS INLINE
  const bool even_power = (a.exponent() & 1) != 0;
  uint64_t radicand = even_power ? a.significand() << 10 : a.significand() << 11;
  uint64_t root = 0;
  uint64_t remainder = 0;
  bool subtract = true;
root_bits:
  for (int i = 0; i < 54; ++i) {
#pragma HLS UNROLL
    // Either -(4 root + 1) or 4 root + 3; both end in binary 11.
    const uint64_t addend = (subtract ? ~root : root) << 2 | 3;
    remainder = binary64::low_bits((remainder << 2 | radicand >> 62) + addend, i + 3);
    radicand <<= 2;
    subtract = (remainder >> (i + 2)) == 0;
    root = root << 1 | binary64::bit(subtract);
  }
  // No root lies half way either.
  const uint32_t exponent = a.is_zero() ? 0 : (a.exponent() + Binary64::kBias) >> 1;
  return binary64::with_sign(false, binary64::rounded(exponent, root, true));
}

}  // namespace falcon

#endif  // FALCON_COMMON_BINARY64_DIVIDE_HPP

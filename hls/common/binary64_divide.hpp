// Binary64 division, reciprocal and square root. Division and root are non-restoring digit
// recurrences with one adder for each bit; the reciprocal finds 12 bits at a time on DSPs.
#ifndef FALCON_COMMON_BINARY64_DIVIDE_HPP
#define FALCON_COMMON_BINARY64_DIVIDE_HPP

#include <cstdint>

#include "common/binary64.hpp"
#include "common/bits.hpp"
#include "generated/reciprocal_table.hpp"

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

namespace binary64 {

// 2^69 / significand, too small by more than 0 and less than 2.2.
inline uint64_t estimate_reciprocal(uint64_t fraction) {
#pragma HLS INLINE
  const uint64_t index = low_bits(fraction >> 44, 8);
  const uint64_t fall = low_bits(kReciprocalSlope[index], 11) * low_bits(fraction >> 32, 12);
  return low_bits((kReciprocalBase[index] - fall) >> 13, 17);
}

// quotient * divisor + remainder is a power of two, and the remainder is a few divisors at most.
struct LongDivision {
  uint64_t quotient;
  uint64_t remainder;
};

// A digit is never too large, so the remainder stays positive and the next digit makes up for it.
// A remainder below c divisors leaves one below c * 2^Bits * (2.2 / 2^16) + 1 + 1/16.
template <int Bits>
LongDivision next_digit(LongDivision so_far, uint64_t divisor, uint64_t estimate) {
#pragma HLS INLINE
  const uint64_t digit = low_bits((so_far.remainder >> 35) * estimate >> (34 - Bits), 14);
  return {(so_far.quotient << Bits) + digit,
          low_bits((so_far.remainder << Bits) - digit * divisor, 54)};
}

}  // namespace binary64

// 1 / a for a nonzero a, in 12 DSPs and a fraction of the logic of `/`.
inline Binary64 reciprocal(Binary64 a) {
#pragma HLS INLINE
  const uint64_t divisor = a.fraction() | Binary64::kHiddenBit;
  const uint64_t estimate = binary64::estimate_reciprocal(a.fraction());
  binary64::LongDivision division = {estimate, binary64::low_bits(0 - estimate * divisor, 55)};
  division = binary64::next_digit<12>(division, divisor, estimate);  // below 1.37 divisors
  division = binary64::next_digit<12>(division, divisor, estimate);  // 1.26
  division = binary64::next_digit<13>(division, divisor, estimate);  // 1.41
  FALCON_ASSUME(division.remainder < 2 * divisor);
  // The 54-bit quotient of 2^106 is right or one short. Either that or its guard bit rounds up.
  const uint64_t up = (division.quotient & 1) | binary64::bit(division.remainder >= divisor);
  const uint32_t exponent = 2 * Binary64::kBias - 1 - a.exponent();
  return binary64::with_sign(a.negative(), binary64::packed(exponent, division.quotient >> 1) + up);
}

// Ignores the sign, so the root of minus zero is plus zero.
// A pipeline unrolls the rows, and row i then needs an adder of only i + 3 bits. Elsewhere they
// take turns on one of full width.
template <bool InPipeline = true>
Binary64 square_root(Binary64 a) {
#pragma HLS INLINE
  const bool even_power = (a.exponent() & 1) != 0;
  uint64_t radicand = even_power ? a.significand() << 10 : a.significand() << 11;
  uint64_t root = 0;
  uint64_t remainder = 0;
  bool subtract = true;
root_bits:
  for (int i = 0; i < 54; ++i) {
    const int bits = InPipeline ? i + 3 : 56;
    // Either -(4 root + 1) or 4 root + 3; both end in binary 11.
    const uint64_t addend = (subtract ? ~root : root) << 2 | 3;
    remainder = binary64::low_bits((remainder << 2 | radicand >> 62) + addend, bits);
    radicand <<= 2;
    subtract = (remainder >> (bits - 1)) == 0;
    root = root << 1 | binary64::bit(subtract);
  }
  // No root lies half way either.
  const uint32_t exponent = a.is_zero() ? 0 : (a.exponent() + Binary64::kBias) >> 1;
  return binary64::with_sign(false, binary64::rounded(exponent, root, true));
}

}  // namespace falcon

#endif  // FALCON_COMMON_BINARY64_DIVIDE_HPP

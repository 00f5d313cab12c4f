// IEEE 754 binary64 on integers: round to nearest even, never fused, no branch on the data.
//
// Operands and results are normal numbers or zeros. Falcon meets no infinity, NaN or subnormal, so
// nothing here detects one; such an operand gives a meaningless result, but never undefined
// behaviour. Minus zero follows the reference's emulation, and each departure from IEEE is noted.
#ifndef FALCON_COMMON_BINARY64_HPP
#define FALCON_COMMON_BINARY64_HPP

#include <cstdint>

#include "common/params.hpp"
#include "common/ranges.hpp"

namespace falcon {

struct Binary64 {
  uint64_t bits;

  static constexpr int kFractionBits = 52;
  static constexpr uint32_t kBias = 1023;
  static constexpr uint64_t kHiddenBit = uint64_t{1} << kFractionBits;
  static constexpr uint64_t kSignBit = uint64_t{1} << 63;

  constexpr bool negative() const { return (bits >> 63) != 0; }
  constexpr uint32_t exponent() const { return exactly<uint32_t>(bits >> 52) & 0x7FFU; }
  constexpr uint64_t fraction() const { return bits & (kHiddenBit - 1); }
  constexpr uint64_t magnitude() const { return bits & (kSignBit - 1); }
  constexpr bool is_zero() const { return exponent() == 0; }
  // 53 bits, or 0 for a zero.
  constexpr uint64_t significand() const { return fraction() | (is_zero() ? 0 : kHiddenBit); }
};

constexpr Binary64 kZero = {0};
constexpr Binary64 kOne = {0x3FF0000000000000U};

// A multiplexer. `?:` on structs would choose between two addresses instead.
constexpr Binary64 select(bool first, Binary64 a, Binary64 b) { return {first ? a.bits : b.bits}; }

// The stages that the operators are made of.
namespace binary64 {

constexpr uint64_t bit(bool set) { return set ? 1 : 0; }
constexpr uint64_t low_bits(uint64_t word, int count) {
  return word & ((uint64_t{1} << count) - 1);
}

// Both shifters take the distance as three base-4 digits, the largest first. A digit is one 4:1
// multiplexer for each bit, and looks at only three groups of bits.

struct Shifted {
  uint64_t word;
  bool sticky;  // a set bit has dropped out
};

template <int Step>
Shifted shift_by_digit(Shifted in, uint32_t distance) {
#pragma HLS INLINE
  const uint64_t first = bit(low_bits(in.word, Step) != 0);
  const uint64_t second = bit(low_bits(in.word >> Step, Step) != 0);
  const uint64_t third = bit(low_bits(in.word >> 2 * Step, Step) != 0);
  const uint64_t odd = bit((distance & Step) != 0);
  const uint64_t lost = (distance & 2 * Step) != 0 ? first | second | (third & odd) : first & odd;
  return {in.word >> (distance & 3 * Step), (bit(in.sticky) | lost) != 0};
}

// By `distance` modulo 64.
inline Shifted shift_right(uint64_t word, uint32_t distance) {
#pragma HLS INLINE
  const Shifted coarse = shift_by_digit<16>({word, false}, distance);
  return shift_by_digit<1>(shift_by_digit<4>(coarse, distance), distance);
}

struct Justified {
  uint64_t word;
  uint32_t distance;
};

template <int Step>
Justified justify_by_digit(Justified in) {
#pragma HLS INLINE
  const uint64_t first = bit((in.word >> (64 - Step)) == 0);
  const uint64_t second = bit(low_bits(in.word >> (64 - 2 * Step), Step) == 0);
  const uint64_t third = bit(low_bits(in.word >> (64 - 3 * Step), Step) == 0);
  const uint64_t digit = (first & second) << 1 | (first & (~second | third));
  const uint32_t distance = exactly<uint32_t>(digit) * Step;
  return {in.word << distance, in.distance | distance};
}

// Shifts the low `Bits` bits of `word` left until bit 63 is set, unless all are zero. The distance
// is the number of their leading zeros.
template <int Bits>
Justified justify(uint64_t word) {
#pragma HLS INLINE
  const Justified start = {word << (64 - Bits), 0};
  if (Bits <= 16) return justify_by_digit<1>(justify_by_digit<4>(start));
  return justify_by_digit<1>(justify_by_digit<4>(justify_by_digit<16>(start)));
}

}  // namespace binary64

// An adder's two shifters. binary64_dsp_shifts.hpp has others.
struct LogicShifts {
  // A significand and two guard bits, by `distance` modulo 64.
  static binary64::Shifted right(uint64_t significand, uint32_t distance) {
#pragma HLS INLINE
    return binary64::shift_right(significand << 2, distance);
  }

  // A sum of 56 bits, until bit 63 is set.
  static binary64::Justified left(uint64_t total) {
#pragma HLS INLINE
    return binary64::justify<56>(total);
  }
};

namespace binary64 {

constexpr Binary64 with_sign(bool negative, uint64_t magnitude) {
  return {bit(negative) << 63 | low_bits(magnitude, 63)};
}

constexpr uint64_t packed(uint32_t exponent, uint64_t significand) {
  return low_bits(exponent, 11) << 52 | low_bits(significand, 52);
}

// `guarded` is the significand and then one more bit; `sticky` says whether anything follows that.
// A carry out of the fraction lands in the exponent, as it should.
constexpr uint64_t rounded(uint32_t exponent, uint64_t guarded, bool sticky) {
  return packed(exponent, guarded >> 1) + (guarded & (guarded >> 1 | bit(sticky)) & 1);
}

// Two significands on the larger one's scale, each followed by two guard bits: 55 bits.
struct Aligned {
  uint64_t larger;
  uint64_t smaller;
  uint32_t exponent;
  bool sticky;   // the smaller one lost a set bit
  bool swapped;  // the second operand is the larger
};

template <typename Shifts = LogicShifts>
Aligned align(Binary64 a, Binary64 b) {
#pragma HLS INLINE
  const bool swapped = a.magnitude() < b.magnitude();
  // The distance comes from the exponents alone, so it need not wait for the long comparison.
  const uint32_t a_above = (a.exponent() - b.exponent()) & 0xFFFU;
  const uint32_t b_above = (b.exponent() - a.exponent()) & 0xFFFU;
  const bool b_higher = (a_above >> 11) != 0;
  const uint32_t distance = b_higher ? b_above : a_above;
  // Any shift from 56 up leaves nothing but the sticky bit.
  const uint32_t shift = (distance & 63U) | ((distance & 0x7C0U) != 0 ? 56 : 0);
  const uint64_t larger = (swapped ? b.significand() : a.significand()) << 2;
  const Shifted smaller = Shifts::right(swapped ? a.significand() : b.significand(), shift);
  return {larger, smaller.word, b_higher ? b.exponent() : a.exponent(), smaller.sticky, swapped};
}

// One carry chain, for up to 63 bits.
constexpr uint64_t sum_with_carry(uint64_t a, uint64_t b, uint64_t carry) {
  return ((a << 1 | 1) + (b << 1 | carry)) >> 1;
}

// One carry chain for both: a set sticky bit borrows the one that completes the negation.
inline uint64_t add_or_subtract(const Aligned& pair, bool subtract) {
#pragma HLS INLINE
  const uint64_t addend = subtract ? ~pair.smaller : pair.smaller;
  const uint64_t carry = bit(subtract) & bit(!pair.sticky);
  return low_bits(sum_with_carry(pair.larger, addend, carry), 56);
}

// The magnitude of a 56-bit result of `pair`, however much of it cancelled.
template <typename Shifts = LogicShifts>
uint64_t normalised(const Aligned& pair, uint64_t total) {
#pragma HLS INLINE
  const Justified top = Shifts::left(total);
  const uint32_t exponent = total == 0 ? 0 : pair.exponent + 1 - top.distance;
  return rounded(exponent, top.word >> 10, (low_bits(top.word, 10) | bit(pair.sticky)) != 0);
}

// A sum of magnitudes cancels nothing, so it needs no second shifter.
inline uint64_t magnitude_sum(const Aligned& pair) {
#pragma HLS INLINE
  const uint64_t total = pair.larger + pair.smaller;
  const uint64_t carry = total >> 55 & 1;
  const uint64_t lost = (total & 1) | (total >> 1 & carry) | bit(pair.sticky);
  return rounded(pair.exponent + exactly<uint32_t>(carry), carry != 0 ? total >> 2 : total >> 1,
                 lost != 0);
}

// The top 63 bits of the product of two significands, and whether any of the other 43 is set.
struct Product {
  uint64_t top;
  bool sticky;
};

// Six 26 x 17-bit tiles, one DSP each, cover 52 x 51 bits. Two adders cover the rim.
inline Product product_in_six_dsps(uint64_t a_fraction, uint64_t b_fraction) {
#pragma HLS INLINE
  const uint64_t a0 = low_bits(a_fraction, 26);
  const uint64_t a1 = a_fraction >> 26;
  const uint64_t b0 = low_bits(b_fraction, 17);
  const uint64_t b1 = low_bits(b_fraction >> 17, 17);
  const uint64_t b2 = low_bits(b_fraction >> 34, 17);
  const uint64_t a = a_fraction | Binary64::kHiddenBit;
  // Each name ends in the weight of its lowest bit.
  const uint64_t at0 = a0 * b0;
  const uint64_t at17 = a0 * b1 + (at0 >> 17);
  const uint64_t at26 = a1 * b0 + (a0 * b2 << 8);
  const uint64_t at43 = a1 * b1 + (a1 * b2 << 17);
  const uint64_t at51 = ((a + low_bits(b_fraction, 51)) << 1) + ((b_fraction >> 51) != 0 ? a : 0);
  const uint64_t low26 = at26 + (at17 >> 9);
  const uint64_t high43 = at43 + (at51 << 8);
  return {high43 + (low26 >> 17), (low_bits(at0 | low26, 17) | low_bits(at17, 9)) != 0};
}

// 26 bits times 27, plus an addend: two DSPs, and their own adders. The low 17 bits come first.
struct HalfProduct {
  uint64_t low;
  uint64_t high;
};

inline HalfProduct half_product(uint64_t half, uint64_t other, uint64_t addend) {
#pragma HLS INLINE
  const uint64_t first = half * low_bits(other, 17) + addend;
  return {low_bits(first, 17), half * (other >> 17) + (first >> 17)};
}

// Four products of halves. The outer two do not overlap, and the term of a's hidden bit finds room
// in a DSP's adder and above the inner two. That leaves two sums in LUTs, each in two parts.
inline Product product_in_eight_dsps(uint64_t a_fraction, uint64_t b_fraction) {
#pragma HLS INLINE
  const uint64_t b = b_fraction | Binary64::kHiddenBit;
  const uint64_t a0 = low_bits(a_fraction, 26);
  const uint64_t a1 = a_fraction >> 26;
  const HalfProduct at0 = half_product(a0, low_bits(b, 26), 0);
  const HalfProduct left26 = half_product(a1, low_bits(b, 26), 0);
  const HalfProduct right26 = half_product(a0, b >> 26, 0);
  const HalfProduct at52 = half_product(a1, b >> 26, low_bits(b, 28));
  const uint64_t inner26 = left26.low + right26.low;
  const uint64_t inner43 = low_bits(sum_with_carry(left26.high, right26.high, inner26 >> 17), 37);
  const uint64_t low26 = low_bits(inner26, 17) + low_bits(at0.high >> 9, 17);
  const uint64_t outer43 = at52.high << 26 | at52.low << 9 | low_bits(at0.high >> 26, 9);
  return {sum_with_carry(outer43, (b >> 28) << 37 | inner43, low26 >> 17),
          (at0.low | low_bits(at0.high, 9) << 17 | low_bits(low26, 17) << 26) != 0};
}

inline Product multiply_significands(uint64_t a_fraction, uint64_t b_fraction) {
#pragma HLS INLINE
  if (kSmallPreset) return product_in_six_dsps(a_fraction, b_fraction);
  return product_in_eight_dsps(a_fraction, b_fraction);
}

}  // namespace binary64

constexpr Binary64 operator-(Binary64 a) { return {a.bits ^ Binary64::kSignBit}; }
constexpr Binary64 negated_if(bool negate, Binary64 a) {
  return {a.bits ^ binary64::bit(negate) << 63};
}

template <typename Shifts>
Binary64 add(Binary64 a, Binary64 b) {
#pragma HLS INLINE
  const binary64::Aligned pair = binary64::align<Shifts>(a, b);
  const uint64_t total = binary64::add_or_subtract(pair, a.negative() != b.negative());
  const uint64_t larger_sign = pair.swapped ? b.bits : a.bits;
  const uint64_t sign = total == 0 ? a.bits & b.bits : larger_sign;
  return binary64::with_sign((sign >> 63) != 0, binary64::normalised<Shifts>(pair, total));
}

inline Binary64 operator+(Binary64 a, Binary64 b) {
#pragma HLS INLINE
  return add<LogicShifts>(a, b);
}

inline Binary64 operator-(Binary64 a, Binary64 b) {
#pragma HLS INLINE
  return a + -b;
}

// a + b where the signs are equal, as in a sum of squares. About half the area of `+`.
template <typename Shifts = LogicShifts>
Binary64 add_same_sign(Binary64 a, Binary64 b) {
#pragma HLS INLINE
  return binary64::with_sign(a.negative(), binary64::magnitude_sum(binary64::align<Shifts>(a, b)));
}

template <typename Value>
struct SumAndDifference {
  Value sum;
  Value difference;
};

// a + b and a - b. They share the alignment, and only one of them can cancel.
template <typename Shifts = LogicShifts>
SumAndDifference<Binary64> add_and_subtract(Binary64 a, Binary64 b) {
#pragma HLS INLINE
  const binary64::Aligned pair = binary64::align<Shifts>(a, b);
  const uint64_t gap = binary64::add_or_subtract(pair, true);
  const bool gap_negative = gap == 0 ? false : a.negative() != pair.swapped;
  const Binary64 grown = binary64::with_sign(a.negative(), binary64::magnitude_sum(pair));
  const Binary64 shrunk =
      binary64::with_sign(gap_negative, binary64::normalised<Shifts>(pair, gap));
  const bool same_sign = a.negative() == b.negative();
  return {select(same_sign, grown, shrunk), select(same_sign, shrunk, grown)};
}

inline Binary64 operator*(Binary64 a, Binary64 b) {
#pragma HLS INLINE
  const binary64::Product product = binary64::multiply_significands(a.fraction(), b.fraction());
  const uint64_t carry = product.top >> 62 & 1;
  const uint64_t guarded = carry != 0 ? product.top >> 9 : product.top >> 8;
  const uint64_t lost = binary64::low_bits(product.top, 8) | (product.top >> 8 & carry) |
                        binary64::bit(product.sticky);
  const uint32_t exponent =
      a.exponent() + b.exponent() - Binary64::kBias + exactly<uint32_t>(carry);
  const bool zero = (binary64::bit(a.is_zero()) | binary64::bit(b.is_zero())) != 0;
  return binary64::with_sign(a.negative() != b.negative(),
                             binary64::rounded(zero ? 0 : exponent, zero ? 0 : guarded, lost != 0));
}

inline Binary64 square(Binary64 a) {
#pragma HLS INLINE
  return a * a;
}

// a * 2^power, which leaves a zero as it is.
inline Binary64 scaled(Binary64 a, int32_t power) {
#pragma HLS INLINE
  const uint32_t exponent = a.is_zero() ? 0 : a.exponent() + static_cast<uint32_t>(power);
  return binary64::with_sign(a.negative(), binary64::packed(exponent, a.fraction()));
}

inline Binary64 twice(Binary64 a) {
#pragma HLS INLINE
  return scaled(a, 1);
}

// Half of minus zero is plus zero.
inline Binary64 half(Binary64 a) {
#pragma HLS INLINE
  return binary64::with_sign(a.is_zero() ? false : a.negative(), scaled(a, -1).magnitude());
}

// Minus zero is less than plus zero.
inline bool operator<(Binary64 a, Binary64 b) {
#pragma HLS INLINE
  const bool by_magnitude =
      a.negative() ? b.magnitude() < a.magnitude() : a.magnitude() < b.magnitude();
  return a.negative() == b.negative() ? by_magnitude : a.negative();
}

}  // namespace falcon

#endif  // FALCON_COMMON_BINARY64_HPP

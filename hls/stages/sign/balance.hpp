// The balance check, and the two guards that share its sums. For every attempt,
//
//   |s|^2 = sigma^2 * sum of ((z - centre) / sigma_leaf)^2
//
// The left side comes from the finished signature, and the right from what the sampler saw. So a
// fault anywhere between the two shows. docs/faults.md bounds the error of this arithmetic.
//
// Every function takes any input, and every sum of a product fits that product's DSP.
#ifndef FALCON_STAGES_SIGN_BALANCE_HPP
#define FALCON_STAGES_SIGN_BALANCE_HPP

#include <cstdint>

#include "common/binary64.hpp"
#include "common/params.hpp"
#include "common/ranges.hpp"

namespace falcon {
namespace sign {

constexpr int kFineFractionBits = 24;
constexpr int kDeviationBits = 6 + kFineFractionBits;
// A sound attempt's squares come to about 2n, and pass 4,096 with a probability below 2^-450.
constexpr int kSquaresFractionBits = 30;
constexpr int kSquaresBits = 12 + kSquaresFractionBits;
// Holds 2,048 deviations of any size.
constexpr int kDriftFractionBits = 3;
constexpr int kDriftBits = 17 + kDriftFractionBits;

// centre - z, from z - floor(centre) and the centre's fraction, cut to kFineFractionBits.
inline int32_t deviation_of(int32_t offset, uint32_t fraction) {
#pragma HLS INLINE
  return wrap_signed<kDeviationBits>(
      static_cast<int32_t>((0 - static_cast<uint32_t>(offset)) << kFineFractionBits |
                           wrap<kFineFractionBits>(fraction)));
}

// What the balance needs of 1 / sigma_leaf, which lies in [1/2, 1): the bits after the first.
inline uint32_t leaf_digits(Binary64 inverse_sigma) {
#pragma HLS INLINE
  return exactly<uint32_t>(inverse_sigma.fraction() >> 20);
}

// The sums over an attempt's samples so far, or one sample's term. It starts as {0, 0}.
struct Balance {
  uint64_t squares;  // of deviation / sigma_leaf
  int32_t drift;     // the deviations themselves
};

inline Balance operator+(Balance a, Balance b) {
#pragma HLS INLINE
  return {binary64::low_bits(a.squares + b.squares, kSquaresBits),
          wrap_signed<kDriftBits>(a.drift + b.drift)};
}

namespace balance {

constexpr int kLimbBits = 17;

inline int64_t low_limb(int64_t value) { return value & ((1 << kLimbBits) - 1); }

// The middle of the range that a cut value stands for, in one more bit. So cutting has no bias.
inline int64_t uncut(int64_t value) {
  return static_cast<int64_t>(static_cast<uint64_t>(value) << 1 | 1);
}

// a b / 2^34, rounded down, for |a| < 2^43 and 0 <= b < 2^34: a chain of four DSPs.
inline int64_t high_product(int64_t a, int64_t b) {
#pragma HLS INLINE
  const int64_t low = low_limb(a) * low_limb(b);
  const int64_t crossed = low_limb(a) * (b >> kLimbBits) + (low >> kLimbBits);
  const int64_t middle = (a >> kLimbBits) * low_limb(b) + crossed;
  return (a >> kLimbBits) * (b >> kLimbBits) + (middle >> kLimbBits);
}

// a^2 / 2^28, rounded to nearest, for |a| < 2^34: a chain of three.
inline int64_t rounded_square(int64_t a) {
#pragma HLS INLINE
  const int64_t high = a >> kLimbBits;
  const int64_t low = low_limb(a) * low_limb(a) + (1 << 27);
  const int64_t middle = (high * 2) * low_limb(a) + (low >> kLimbBits);
  return (high * 64) * high + (middle >> 11);
}

// sigma^2, rounded to 19 fraction bits.
constexpr int64_t kVariance512 = 14401471133;
constexpr int64_t kVariance1024 = 14866034718;

// A sound attempt fails each guard with a probability below 2^-60.
constexpr uint32_t norm_floor(Degree degree) { return degree.is_1024 ? 42000000 : 18000000; }
constexpr int32_t drift_limit(Degree degree) { return degree.is_1024 ? 768 : 512; }

}  // namespace balance

// One accepted sample's share of the sums, in seven DSPs.
inline Balance balance_term(int32_t deviation, uint32_t leaf) {
#pragma HLS INLINE
  using balance::uncut;
  const int32_t cut = wrap_signed<kDeviationBits>(deviation);
  // With 28 and 34 fraction bits, so the product has 28, and its square 2 * 29 - 28.
  const int64_t scaled = balance::high_product(uncut(cut) * 8, uncut(int64_t{1} << 32 | leaf));
  return {static_cast<uint64_t>(balance::rounded_square(uncut(narrow64<34>(scaled)))),
          exactly<int32_t>(uncut(cut >> (kFineFractionBits + 1 - kDriftFractionBits)))};
}

// The verdict on an attempt, be it short enough or not, in four DSPs. Where the norm is unknown,
// because a coefficient is out of range, give any `norm` of 2^27 or more.
inline Check check_balance(Balance sums, uint64_t norm, Degree degree) {
#pragma HLS INLINE
  constexpr int kFractionBits = kSquaresFractionBits + 19 - 34;
  const int64_t expected =
      balance::high_product(static_cast<int64_t>(binary64::low_bits(sums.squares, kSquaresBits)),
                            degree.is_1024 ? balance::kVariance1024 : balance::kVariance512);
  const auto rounded =
      static_cast<uint64_t>(expected + (1 << (kFractionBits - 1))) >> kFractionBits;
  if (binary64::low_bits(rounded, 27) != norm) return Check::kBalance;
  if (binary64::low_bits(norm, 27) < balance::norm_floor(degree)) return Check::kNormFloor;
  const int32_t drift = wrap_signed<kDriftBits>(sums.drift) >> kDriftFractionBits;
  const int32_t size = drift < 0 ? ~drift : drift;
  return size < balance::drift_limit(degree) ? Check::kPassed : Check::kMean;
}

}  // namespace sign
}  // namespace falcon

#endif  // FALCON_STAGES_SIGN_BALANCE_HPP

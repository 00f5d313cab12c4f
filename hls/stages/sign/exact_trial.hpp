// SamplerZ's slow path: BerExp in binary64, for the one trial in 128 that is in doubt.
#ifndef FALCON_STAGES_SIGN_EXACT_TRIAL_HPP
#define FALCON_STAGES_SIGN_EXACT_TRIAL_HPP

#include <cstdint>

#include "common/beats.hpp"
#include "common/binary64_convert.hpp"
#include "stages/sign/trials.hpp"

namespace falcon {
namespace sign {

inline Binary64 shared_difference(Binary64 a, Binary64 b) {
#pragma HLS INLINE off
  return a - b;
}

inline Binary64 shared_product(Binary64 a, Binary64 b) {
#pragma HLS INLINE off
  return a * b;
}

// Up to 26 bits times 64, in a chain of four DSPs.
struct RowProduct {
  uint64_t low;  // 51 bits
  uint64_t high;

  uint64_t from_bit(int first) const { return high << (51 - first) | low >> first; }
};

inline RowProduct row_product(uint64_t limb, uint64_t b) {
#pragma HLS INLINE
  using binary64::low_bits;
  const uint64_t at0 = limb * low_bits(b, 17);
  const uint64_t at17 = limb * low_bits(b >> 17, 17) + (at0 >> 17);
  const uint64_t at34 = limb * low_bits(b >> 34, 17) + (at17 >> 17);
  return {low_bits(at34, 17) << 34 | low_bits(at17, 17) << 17 | low_bits(at0, 17),
          limb * (b >> 51) + (at34 >> 17)};
}

// The top half of a 128-bit product, for b <= 2^63. The rows start at bits 0, 25 and 51, so the
// first carry needs no row's last DSP.
inline uint64_t high_product(uint64_t a, uint64_t b) {
#pragma HLS INLINE
  using binary64::low_bits;
  using binary64::sum_with_carry;
  const RowProduct at0 = row_product(low_bits(a, 25), b);
  const RowProduct at25 = row_product(low_bits(a >> 25, 26), b);
  const RowProduct at51 = row_product(a >> 51, b);
  const uint64_t into51 = ((at0.low >> 25) + low_bits(at25.low, 26)) >> 26;
  const uint64_t from51 = sum_with_carry(at25.from_bit(26), at0.high, into51);
  // Its low bits again, on a short adder that is through sooner.
  const uint64_t up_to_64 =
      sum_with_carry(low_bits(at25.from_bit(26), 13), low_bits(at0.high, 13), into51);
  const uint64_t into64 = (low_bits(up_to_64, 13) + low_bits(at51.low, 13)) >> 13;
  return sum_with_carry(at51.from_bit(13), from51 >> 13, into64);
}

// A trial whose first comparison byte settles nothing.
struct Doubt {
  Binary64 centre;
  Binary64 inverse_sigma;
  int32_t floor;
  int32_t z;
};

// It is accepted with probability 2^-halvings ratio exp(-x). x in [0, ln 2] and the ratio in
// [1/2, 1) have 64 fraction bits.
struct Reduced {
  uint64_t x;
  uint64_t ratio;
  uint8_t halvings;
};

struct SharedUnits {
  static Binary64 difference(Binary64 a, Binary64 b) {
#pragma HLS INLINE
    return shared_difference(a, b);
  }
  static Binary64 product(Binary64 a, Binary64 b) {
#pragma HLS INLINE
    return shared_product(a, b);
  }
};

// x = (z - r)^2 / (2 sigma^2) - z0^2 / (2 sigma_max^2), less its multiple of ln 2.
template <typename Units>
Reduced reduce(Doubt doubt, Degree degree) {
#pragma HLS INLINE
  const int32_t z = narrow<kProposalBits>(doubt.z);
  const Binary64 r = Units::difference(doubt.centre, from_integer<kSampleBits>(doubt.floor));
  const Binary64 scale = half(Units::product(doubt.inverse_sigma, doubt.inverse_sigma));
  const Binary64 distance = Units::difference(from_integer<kProposalBits>(z), r);
  const uint32_t z0 = within<5>(z > 0 ? z - 1 : -z);
  const Binary64 spread = Units::product(Units::product(distance, distance), scale);
  const Binary64 x = Units::difference(spread, {kBaseCreditBits[z0]});
  const Binary64 ratio =
      Units::product(doubt.inverse_sigma, {degree.is_1024 ? kSigmaMinBits[1] : kSigmaMinBits[0]});
  const uint32_t halvings =
      wrap<8>(wrapped<uint32_t>(binary64::cut(Units::product(x, {kInverseLn2Bits})).whole));
  const Binary64 rest = Units::difference(x, {kLn2MultipleBits[halvings]});
  return {static_cast<uint64_t>(round_toward_zero(scaled(rest, 63))) << 1,
          ratio.significand() << 11, exactly<uint8_t>(halvings > 63 ? 63 : halvings)};
}

// ApproxExp is these steps, from 1 up, on a value that starts as kExponential[0]. The
// coefficients rise to 2^63, so whatever x is, the value stays between 0 and that.
constexpr uint32_t kHornerSteps = 13;

inline uint64_t horner_step(uint32_t step, uint64_t value, const Reduced& reduced) {
#pragma HLS INLINE
  const bool is_last = step == kHornerSteps;
  const uint64_t product = high_product(is_last ? reduced.ratio : reduced.x, value);
  return is_last ? product : kExponential[step >= kHornerSteps ? 0 : step] - product;
}

// The trial is accepted if its comparison bytes, read as a big-endian number, are below this.
inline uint64_t threshold_of(uint64_t exponential, const Reduced& reduced) {
#pragma HLS INLINE
  return (2 * exponential - 1) >> within<6>(reduced.halvings);
}

inline uint64_t acceptance_threshold(Doubt doubt, Degree degree) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function instances=shared_difference limit=1
#pragma HLS ALLOCATION function instances=shared_product limit=1
  const Reduced reduced = reduce<SharedUnits>(doubt, degree);
  uint64_t value = kExponential[0];
exponential_terms:
  for (uint32_t step = 1; step <= kHornerSteps; ++step) {
#pragma HLS PIPELINE off
    value = horner_step(step, value, reduced);
  }
  return threshold_of(value, reduced);
}

struct Settled {
  bool accepted;
  uint16_t position;
};

// `bytes` start at the trial's first comparison byte, and `end` is the position after that one.
inline Settled compare_bytes(StreamBytes bytes, uint64_t threshold, uint16_t end) {
#pragma HLS INLINE
  const uint64_t drawn = swap_bytes(bytes.low);
  // The reference reads on while the bytes tie, up to eight of them.
  uint32_t ties = 7;
tied_bytes:
  for (int i = 6; i >= 0; --i) {
#pragma HLS UNROLL
    ties = ((drawn ^ threshold) >> (56 - 8 * i) & 0xFFU) != 0 ? i : ties;
  }
  return {drawn < threshold, wrapped<uint16_t>(end + ties)};
}

template <uint32_t RingRows>
Settled settle_trial(const uint64_t ring[kRingBanks][RingRows], uint16_t end, Doubt doubt,
                     Degree degree) {
#pragma HLS INLINE off
  const uint64_t threshold = acceptance_threshold(doubt, degree);
  return compare_bytes(bytes_at(ring, wrapped<uint16_t>(end - 1)), threshold, end);
}

}  // namespace sign
}  // namespace falcon

#endif  // FALCON_STAGES_SIGN_EXACT_TRIAL_HPP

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

// The top half of a 128-bit product.
inline uint64_t high_product(uint64_t a, uint64_t b) {
  const uint64_t a_low = static_cast<uint32_t>(a);
  const uint64_t b_low = static_cast<uint32_t>(b);
  const uint64_t one_side = a_low * (b >> 32);
  const uint64_t other_side = (a >> 32) * b_low;
  const uint64_t middle =
      (a_low * b_low >> 32) + static_cast<uint32_t>(one_side) + static_cast<uint32_t>(other_side);
  return ((a >> 32) * (b >> 32) + (one_side >> 32)) + ((other_side >> 32) + (middle >> 32));
}

// ApproxExp: 2^63 ratio exp(-x), for x in [0, ln 2] and a ratio in [1/2, 1).
inline uint64_t scaled_exponential(Binary64 x, Binary64 ratio) {
#pragma HLS INLINE
  const uint64_t fixed_x = static_cast<uint64_t>(round_toward_zero(scaled(x, 63))) << 1;
  const uint64_t fixed_ratio = ratio.significand() << 11;
  uint64_t value = kExponential[0];
exponential_terms:
  for (uint32_t term = 1; term <= 13; ++term) {
#pragma HLS PIPELINE off
    const bool is_last = term == 13;
    const uint64_t product = high_product(is_last ? fixed_ratio : fixed_x, value);
    value = is_last ? product : kExponential[is_last ? 0 : term] - product;
  }
  return value;
}

// The trial is accepted if its comparison bytes, read as a big-endian number, are below this.
inline uint64_t acceptance_threshold(Binary64 centre, int32_t floor, int32_t z,
                                     Binary64 inverse_sigma, Degree degree) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function instances=shared_difference limit=1
#pragma HLS ALLOCATION function instances=shared_product limit=1
  const Binary64 fraction = shared_difference(centre, from_integer<kSampleBits>(floor));
  const Binary64 scale = half(shared_product(inverse_sigma, inverse_sigma));
  const Binary64 distance = shared_difference(from_integer<kProposalBits>(z), fraction);
  const uint32_t z0 = static_cast<uint32_t>(z > 0 ? z - 1 : -z) % 32;
  const Binary64 credit = shared_product(from_integer<10>(kSquares[z0]), {kBaseScaleBits});
  const Binary64 spread = shared_product(shared_product(distance, distance), scale);
  const Binary64 x = shared_difference(spread, credit);
  const Binary64 ratio =
      shared_product(inverse_sigma, {degree.is_1024 ? kSigmaMinBits[1] : kSigmaMinBits[0]});
  // exp(-x) = 2^-halvings exp(-rest)
  const uint32_t halvings =
      static_cast<uint32_t>(binary64::cut(shared_product(x, {kInverseLn2Bits})).whole) % 256;
  const Binary64 rest = shared_difference(x, shared_product(from_integer<9>(halvings), {kLn2Bits}));
  return (2 * scaled_exponential(rest, ratio) - 1) >> (halvings > 63 ? 63 : halvings % 64);
}

struct Settled {
  bool accepted;
  uint16_t position;
};

// `end` is the position after the trial's first comparison byte.
template <uint32_t RingRows>
Settled settle_trial(const uint64_t ring[kRingBanks][RingRows], uint16_t end, Binary64 centre,
                     int32_t floor, int32_t z, Binary64 inverse_sigma, Degree degree) {
#pragma HLS INLINE off
  const uint64_t threshold = acceptance_threshold(centre, floor, z, inverse_sigma, degree);
  const uint64_t drawn = swap_bytes(bytes_at(ring, static_cast<uint16_t>(end - 1)).low);
  // The reference reads on while the bytes tie, up to eight of them.
  uint32_t ties = 7;
tied_bytes:
  for (int i = 6; i >= 0; --i) {
#pragma HLS UNROLL
    ties = ((drawn ^ threshold) >> (56 - 8 * i) & 0xFFU) != 0 ? i : ties;
  }
  return {drawn < threshold, static_cast<uint16_t>(end + ties)};
}

}  // namespace sign
}  // namespace falcon

#endif  // FALCON_STAGES_SIGN_EXACT_TRIAL_HPP

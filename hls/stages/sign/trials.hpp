// SamplerZ's fast path: several trials drawn ahead of their centre, and then judged at once.
//
// A trial proposes z, and is accepted with probability exp(-cost), where r is the centre's
// fraction:
//
//   cost = (z - r)^2 / (2 sigma^2) - z0^2 / (2 sigma_max^2) + ln(sigma / sigma_min)
//
// Its first comparison byte settles that unless it lies next to 256 exp(-cost). Let R be that value
// rounded, from a fixed-point cost that is off by less than 1/512. Then the bytes R - 1 and R,
// modulo 256, are in doubt, and the others are settled. docs/cores/sign_tree.md has the argument.
#ifndef FALCON_STAGES_SIGN_TRIALS_HPP
#define FALCON_STAGES_SIGN_TRIALS_HPP

#include <cstdint>

#include "common/bits.hpp"
#include "common/complex.hpp"
#include "generated/sampler_tables.hpp"
#include "stages/sign/balance.hpp"
#include "stages/sign/config.hpp"
#include "stages/sign/generator.hpp"

namespace falcon {
namespace sign {

// Nine for the base sample, one for the sign and one to compare.
constexpr uint32_t kTrialBytes = 11;
// An 8-byte read from this place in a buffer, or a later one, starts the next buffer instead.
constexpr uint32_t kBufferTail = 503;

// A trial reads this far: past a tail, and on to the last byte that it may compare.
constexpr uint32_t kTrialReach = 40;

// Samples and centres fit this, with their sign, by a margin of a hundred for any sound key. Those
// of a corrupt key wrap, and fail the norm's check.
constexpr int kSampleBits = 21;
constexpr int kProposalBits = 6;
constexpr int kCostBits = 23;
constexpr int kCentreFractionBits = 16;
constexpr int kScaleFractionBits = 24;
constexpr int kSlopeFractionBits = 18;

// 1 / (2 sigma^2). Every leaf that passes is_sampler_width lies in [1/2, 1).
inline uint32_t gaussian_scale(Binary64 inverse_sigma) {
#pragma HLS INLINE
  const uint64_t top =
      (inverse_sigma.fraction() | Binary64::kHiddenBit) >> (53 - kScaleFractionBits);
  return exactly<uint32_t>(top * top >> (kScaleFractionBits + 1));
}

inline bool is_sampler_width(Binary64 inverse_sigma, Degree degree) {
#pragma HLS INLINE
  const uint64_t too_narrow = degree.is_1024 ? kTooNarrowLeafBits[1] : kTooNarrowLeafBits[0];
  return inverse_sigma.bits >= kWidestLeafBits && inverse_sigma.bits < too_narrow;
}

// From the top bit down, which of the distribution's 72-bit bounds the random value has reached.
inline uint32_t bounds_reached(uint64_t low, uint32_t high) {
#pragma HLS INLINE
  uint32_t thermometer = 1U << (31 - 18);
base_bounds:
  for (int i = 0; i < 18; ++i) {
#pragma HLS UNROLL
    const uint32_t borrow = low < kCumulativeLow[i] ? 1 : 0;
    const uint32_t below =
        (high < kCumulativeHigh[i] ? 1 : 0) | (high == kCumulativeHigh[i] ? borrow : 0);
    thermometer |= (below ^ 1) << (31 - i);
  }
  return thermometer;
}

// z0: how many bounds lie above the random value. The count stops at the first that does not, so a
// bound that a fault has lowered shows plainly in the norm.
inline uint32_t bounds_above(uint32_t reached) {
#pragma HLS INLINE
  return static_cast<uint32_t>(__builtin_clz(reached)) & 31U;
}

inline uint32_t base_sample(uint64_t low, uint32_t high) {
#pragma HLS INLINE
  return bounds_above(bounds_reached(low, high));
}

// What the fast path needs of a leaf.
struct Width {
  uint32_t scale;      // 1 / (2 sigma^2)
  uint32_t log_ratio;  // ln(sigma / sigma_min)
};

inline Width width_of(Binary64 inverse_sigma, Degree degree) {
#pragma HLS INLINE
  return {gaussian_scale(inverse_sigma),
          uint32_t{kLogSigma[inverse_sigma.fraction() >> (52 - kWidthIndexBits)]} -
              (degree.is_1024 ? kLogSigmaMin[1] : kLogSigmaMin[0])};
}

// z^2 / (2 sigma^2), for a `size` of |z|.
inline uint32_t spread_cost(uint32_t size, uint32_t scale) {
#pragma HLS INLINE
  return within<kScaleFractionBits - 1>(scale) * within<9>(kSquares[within<5>(size)]) >>
         (kScaleFractionBits - kCostFractionBits);
}

// The terms of the cost that are free of the centre.
inline int32_t fixed_cost(uint32_t z0, bool positive, Width width) {
#pragma HLS INLINE
  const uint32_t spread = spread_cost(positive ? z0 + 1 : z0, width.scale);
  return narrow<kCostBits>(static_cast<int32_t>(spread + (width.log_ratio - kBaseCredit[z0])));
}

// Its edges are those of its comparison byte, less its fixed cost.
struct Trial {
  int32_t inner_edge;
  int32_t outer_edge;
  int8_t z;
  bool byte_wraps;  // 0 or 255
  bool byte_is_top;
  uint16_t end;  // the position after its first comparison byte
};

// What a trial takes from the stream.
struct Draw {
  uint32_t z0;
  bool positive;
  uint32_t byte;
  uint16_t end;
};

inline uint16_t trial_start(uint16_t position) {
#pragma HLS INLINE
  const bool in_tail = position % kBufferBytes >= kBufferTail;
  return wrapped<uint16_t>(in_tail ? (position / kBufferBytes + 1) * kBufferBytes : position);
}

// For a base sample that is already counted.
inline Draw draw_from(StreamBytes bytes, uint16_t start, uint32_t z0) {
#pragma HLS INLINE
  return {z0, (bytes.high >> 8 & 1) != 0, bytes.high >> 16 & 0xFFU,
          wrapped<uint16_t>(start + kTrialBytes)};
}

inline Draw draw_from(StreamBytes bytes, uint16_t start) {
#pragma HLS INLINE
  return draw_from(bytes, start, base_sample(bytes.low, bytes.high & 0xFFU));
}

inline Trial make_trial(Draw draw, int32_t cost) {
#pragma HLS INLINE
  return {narrow<kCostBits>(static_cast<int32_t>(kInnerEdge[draw.byte]) - cost),
          narrow<kCostBits>(static_cast<int32_t>(kOuterEdge[draw.byte]) - cost),
          wrapped<int8_t>(draw.positive ? draw.z0 + 1 : 0 - draw.z0),
          draw.byte == 0 || draw.byte == 255,
          draw.byte == 255,
          draw.end};
}

template <int Lanes>
struct TrialLanes {
  Trial lane[Lanes];
  uint32_t scale;
};
using Trials = TrialLanes<kTrialLanes>;

// The next trials, on the guess that none of them compares a second byte.
template <int Lanes = kTrialLanes, uint32_t RingRows>
TrialLanes<Lanes> draw_trials(const uint64_t ring[kRingBanks][RingRows], uint16_t position,
                              Binary64 inverse_sigma, Degree degree) {
#pragma HLS INLINE off
  TrialLanes<Lanes> trials = {};
#pragma HLS ARRAY_PARTITION variable=trials.lane type=complete
draw_trials:
  for (int i = 0; i < Lanes; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=2 max=8
    const uint16_t start = trial_start(position);
    const Draw draw = draw_from(bytes_at(ring, start), start);
    position = draw.end;
  shift_trials:
    for (int lane = 1; lane < Lanes; ++lane) {
#pragma HLS UNROLL
      trials.lane[lane - 1] = trials.lane[lane];
    }
    trials.lane[Lanes - 1] =
        make_trial(draw, fixed_cost(draw.z0, draw.positive, width_of(inverse_sigma, degree)));
    trials.scale = gaussian_scale(inverse_sigma);
  }
  return trials;
}

// The floor is exact. The fraction is cut off, so it is at most one unit low.
struct Centre {
  int32_t floor;
  uint32_t fraction;
};

struct CentrePair {
  Centre re;
  Centre im;
};

// Below zero this complements the magnitude less one last place, which needs no sticky bit.
template <int FractionBits = kCentreFractionBits>
Centre fix_centre(Binary64 centre) {
#pragma HLS INLINE
  constexpr int kBits = kSampleBits - 1 + FractionBits;
  const uint64_t size =
      (centre.fraction() | Binary64::kHiddenBit) - binary64::bit(centre.negative());
  const uint32_t shift = (Binary64::kBias + kSampleBits - 2 - centre.exponent()) & 0x7FFU;
  const uint64_t fixed =
      shift >= 64 ? 0 : binary64::low_bits(size, 53) >> (53 - kBits) >> (shift % 64);
  const uint64_t value = centre.negative() ? ~fixed : fixed;
  return {narrow<kSampleBits>(wrapped<int32_t>(value >> FractionBits)),
          exactly<uint32_t>(binary64::low_bits(value, FractionBits))};
}

// The balance needs a longer fraction than the trials do, and one shifter serves both.
inline CentrePair fine_centres(Complex centres) {
#pragma HLS INLINE
  return {fix_centre<kFineFractionBits>(centres.re), fix_centre<kFineFractionBits>(centres.im)};
}

inline CentrePair coarsened(CentrePair fine) {
#pragma HLS INLINE
  constexpr int kCut = kFineFractionBits - kCentreFractionBits;
  return {{fine.re.floor, fine.re.fraction >> kCut}, {fine.im.floor, fine.im.fraction >> kCut}};
}

// The rest of the cost: r (r - 2z) / (2 sigma^2).
inline int32_t centre_cost(int32_t z, uint32_t fraction, uint32_t scale) {
  const uint64_t slope = binary64::low_bits(scale, kScaleFractionBits - 1) * fraction >>
                         (kScaleFractionBits + kCentreFractionBits - kSlopeFractionBits);
  const int32_t lever = narrow<kProposalBits + 1 + kCentreFractionBits>(
      static_cast<int32_t>(static_cast<uint32_t>(-z) << (kCentreFractionBits + 1) | fraction));
  return narrow<kCostBits>(
      exactly<int32_t>(static_cast<int64_t>(slope) * lever >>
                       (kSlopeFractionBits + kCentreFractionBits - kCostFractionBits)));
}

// One bit for each lane. A lane in neither set is rejected.
struct Verdicts {
  uint32_t accepted;
  uint32_t in_doubt;
};

template <int Lanes>
Verdicts judge(const TrialLanes<Lanes>& trials, Centre centre) {
#pragma HLS INLINE
  Verdicts verdicts = {0, 0};
judge_lanes:
  for (int lane = 0; lane < Lanes; ++lane) {
#pragma HLS UNROLL
    const Trial trial = trials.lane[lane];
    const int32_t cost = centre_cost(trial.z, centre.fraction, trials.scale);
    const bool inside_inner = cost <= narrow<kCostBits>(trial.inner_edge);
    const bool inside_outer = cost <= narrow<kCostBits>(trial.outer_edge);
    // Between the edges, or outside them for the two bytes whose window wraps.
    const bool in_doubt = (inside_inner != inside_outer) != trial.byte_wraps;
    verdicts.in_doubt |= (in_doubt ? 1U : 0U) << lane;
    verdicts.accepted |= (inside_inner && !in_doubt && !trial.byte_is_top ? 1U : 0U) << lane;
  }
  return verdicts;
}

}  // namespace sign
}  // namespace falcon

#endif  // FALCON_STAGES_SIGN_TRIALS_HPP

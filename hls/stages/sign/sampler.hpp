// SamplerZ for the two centres that share a leaf, consuming the bytes that the reference does.
#ifndef FALCON_STAGES_SIGN_SAMPLER_HPP
#define FALCON_STAGES_SIGN_SAMPLER_HPP

#include <cstdint>

#include "stages/sign/exact_trial.hpp"
#include "stages/sign/trials.hpp"

namespace falcon {
namespace sign {

// A pair of samples in the making. The real part's centre takes trials until it accepts one, and
// then the imaginary part's does.
struct Pair {
  int32_t re;
  int32_t im;
  bool has_re;
  bool has_im;
  uint16_t position;
};

constexpr uint32_t kAllLanes = (1U << kTrialLanes) - 1;

// The lanes after the first one in `lanes`.
inline uint32_t after_first(uint32_t lanes) {
  const uint32_t by_two = lanes | lanes << 1;
  const uint32_t by_four = by_two | by_two << 2;
  static_assert(kTrialLanes <= 8, "three doublings reach eight lanes");
  return (by_four | by_four << 4) << 1 & kAllLanes;
}

// z and the end of the one trial in `lanes`, or zeros if there is none: a tree of ORs.
template <int First, int Count>
struct LanePicker {
  static uint32_t pick(const Trials& trials, uint32_t lanes) {
    return LanePicker<First, Count / 2>::pick(trials, lanes) |
           LanePicker<First + Count / 2, Count - Count / 2>::pick(trials, lanes);
  }
};

template <int First>
struct LanePicker<First, 1> {
  static uint32_t pick(const Trials& trials, uint32_t lanes) {
    const uint32_t both =
        uint32_t{trials.lane[First].end} << 8 | static_cast<uint8_t>(trials.lane[First].z);
    return (lanes >> First & 1) != 0 ? both : 0;
  }
};

struct Picked {
  int32_t z;
  uint16_t end;
};

inline Picked pick(const Trials& trials, uint32_t lanes) {
  const uint32_t both = LanePicker<0, kTrialLanes>::pick(trials, lanes);
  return {narrow<kProposalBits>(static_cast<int32_t>(both)), static_cast<uint16_t>(both >> 8)};
}

// One round: takes the trials in order until the pair is complete, the trials run out, or one is
// in doubt. That one is settled, and those after it are dropped, since it may have moved them.
template <uint32_t RingRows>
Pair sample_round(Pair pair, const Trials& trials, Complex centres, Binary64 inverse_sigma,
                  Degree degree, const uint64_t ring[kRingBanks][RingRows]) {
#pragma HLS INLINE
  const Centre re = fix_centre(centres.re);
  const Centre im = fix_centre(centres.im);
  const Verdicts for_re = judge(trials, re);
  const Verdicts for_im = judge(trials, im);

  const uint32_t re_stops = pair.has_re ? 0 : for_re.accepted | for_re.in_doubt;
  const uint32_t re_lane = re_stops & ~after_first(re_stops);
  const bool re_in_doubt = (re_lane & for_re.in_doubt) != 0;
  const uint32_t left_for_im = pair.has_re ? kAllLanes : after_first(re_stops);
  const uint32_t im_stops = left_for_im & (for_im.accepted | for_im.in_doubt);
  const uint32_t im_lane = im_stops & ~after_first(im_stops);
  const bool im_in_doubt = (im_lane & for_im.in_doubt) != 0;

  const Picked re_trial = pick(trials, re_lane);
  const Picked im_trial = pick(trials, im_lane);
  const uint16_t im_end = im_stops != 0 ? im_trial.end : trials.lane[kTrialLanes - 1].end;
  Settled last = {im_stops != 0, re_in_doubt ? re_trial.end : im_end};
  if (re_in_doubt || im_in_doubt) {
    last = settle_trial(ring, last.position, select(re_in_doubt, centres.re, centres.im),
                        re_in_doubt ? re.floor : im.floor, re_in_doubt ? re_trial.z : im_trial.z,
                        inverse_sigma, degree);
  }
  return {narrow<kSampleBits>(pair.has_re ? pair.re : re.floor + re_trial.z),
          narrow<kSampleBits>(im.floor + im_trial.z),
          re_in_doubt ? last.accepted : pair.has_re || re_stops != 0, !re_in_doubt && last.accepted,
          last.position};
}

}  // namespace sign
}  // namespace falcon

#endif  // FALCON_STAGES_SIGN_SAMPLER_HPP

// SamplerZ for the two centres that share a leaf, consuming the bytes that the reference does.
#ifndef FALCON_STAGES_SIGN_SAMPLER_HPP
#define FALCON_STAGES_SIGN_SAMPLER_HPP

#include <cstdint>

#include "stages/sign/exact_trial.hpp"
#include "stages/sign/trials.hpp"

namespace falcon {
namespace sign {

// What the balance is told of a sample: the accepted proposal, and the fine fraction that it was
// judged against. Both are kept apart from the sample, so a later fault in any of the three shows.
struct Accepted {
  int32_t z;
  uint32_t fraction;
};

struct AcceptedPair {
  Accepted re;
  Accepted im;
};

// A pair of samples in the making. The real part's centre takes trials until it accepts one, and
// then the imaginary part's does.
struct Pair {
  int32_t re;
  int32_t im;
  bool has_re;
  bool has_im;
  uint16_t position;
  AcceptedPair accepted = {};
};

// The lanes after the first one in `lanes`.
template <int Lanes>
uint32_t after_first(uint32_t lanes) {
#pragma HLS INLINE
  const uint32_t by_two = lanes | lanes << 1;
  const uint32_t by_four = by_two | by_two << 2;
  static_assert(Lanes <= 8, "three doublings reach eight lanes");
  return wrap<Lanes>((by_four | by_four << 4) << 1);
}

// The trial at which each centre stops, as one bit or none: the first that is not rejected.
struct Choice {
  uint32_t re_lane;
  uint32_t im_lane;
  bool re_in_doubt;
  bool im_in_doubt;
};

template <int Lanes>
Choice choose(Verdicts for_re, Verdicts for_im, bool has_re) {
#pragma HLS INLINE
  const uint32_t re_stops = has_re ? 0 : for_re.accepted | for_re.in_doubt;
  const uint32_t re_lane = re_stops & ~after_first<Lanes>(re_stops);
  const uint32_t left_for_im = has_re ? wrap<Lanes>(~0U) : after_first<Lanes>(re_stops);
  const uint32_t im_stops = left_for_im & (for_im.accepted | for_im.in_doubt);
  const uint32_t im_lane = im_stops & ~after_first<Lanes>(im_stops);
  return {re_lane, im_lane, (re_lane & for_re.in_doubt) != 0, (im_lane & for_im.in_doubt) != 0};
}

// z and the end of the one trial in `lanes`, or zeros if there is none: a tree of ORs.
template <int First, int Count>
struct LanePicker {
  static uint32_t pick(const Trial trials[], uint32_t lanes) {
#pragma HLS INLINE
    return LanePicker<First, Count / 2>::pick(trials, lanes) |
           LanePicker<First + Count / 2, Count - Count / 2>::pick(trials, lanes);
  }
};

template <int First>
struct LanePicker<First, 1> {
  static uint32_t pick(const Trial trials[], uint32_t lanes) {
#pragma HLS INLINE
    const uint32_t both = uint32_t{trials[First].end} << 8 | static_cast<uint8_t>(trials[First].z);
    return (lanes >> First & 1) != 0 ? both : 0;
  }
};

struct Picked {
  int32_t z;
  uint16_t end;
};

template <int Lanes>
Picked pick(const TrialLanes<Lanes>& trials, uint32_t lanes) {
#pragma HLS INLINE
  const uint32_t both = LanePicker<0, Lanes>::pick(trials.lane, lanes);
  return {wrap_signed<kProposalBits>(static_cast<int32_t>(both)), exactly<uint16_t>(both >> 8)};
}

// One round: takes the trials in order until the pair is complete, the trials run out, or one is
// in doubt. That one is settled, and those after it are dropped, since it may have moved them.
template <int Lanes, uint32_t RingRows>
Pair sample_round(Pair pair, const TrialLanes<Lanes>& trials, Complex centres,
                  Binary64 inverse_sigma, Degree degree,
                  const uint64_t ring[kRingBanks][RingRows]) {
#pragma HLS INLINE
  const CentrePair fine = fine_centres(centres);
  const Centre re = coarsened(fine).re;
  const Centre im = coarsened(fine).im;
  const Choice choice = choose<Lanes>(judge(trials, re), judge(trials, im), pair.has_re);
  const bool re_in_doubt = choice.re_in_doubt;
  const Picked re_trial = pick(trials, choice.re_lane);
  const Picked im_trial = pick(trials, choice.im_lane);
  const uint16_t im_end = choice.im_lane != 0 ? im_trial.end : trials.lane[Lanes - 1].end;
  Settled last = {choice.im_lane != 0, re_in_doubt ? re_trial.end : im_end};
  if (re_in_doubt || choice.im_in_doubt) {
    const Doubt doubt = {select(re_in_doubt, centres.re, centres.im), inverse_sigma,
                         re_in_doubt ? re.floor : im.floor, re_in_doubt ? re_trial.z : im_trial.z};
    last = settle_trial(ring, last.position, doubt, degree);
  }
  const bool has_re = re_in_doubt ? last.accepted : pair.has_re || choice.re_lane != 0;
  const bool has_im = !re_in_doubt && last.accepted;
  // Waiting for these two keeps the additions out of the cycle that picks, which is full. With more
  // than four lanes it has no room for the balance's multiplexers either.
  const int32_t re_z = Lanes <= 4 || has_re ? re_trial.z : 0;
  const int32_t im_z = Lanes <= 4 || has_im ? im_trial.z : 0;
  return {wrap_signed<kSampleBits>(pair.has_re ? pair.re : re.floor + (has_re ? re_trial.z : 0)),
          wrap_signed<kSampleBits>(im.floor + (has_im ? im_trial.z : 0)),
          has_re,
          has_im,
          last.position,
          {pair.has_re ? pair.accepted.re : Accepted{re_z, fine.re.fraction},
           {im_z, fine.im.fraction}}};
}

}  // namespace sign
}  // namespace falcon

#endif  // FALCON_STAGES_SIGN_SAMPLER_HPP

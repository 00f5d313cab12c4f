// A thread's SamplerZ. It draws one trial a turn into a queue, long before it knows their leaf, and
// judges the whole queue against both parts of a centre at once. A tile's threads have a turn each.
#ifndef FALCON_SIGN_BATCH_SAMPLER_HPP
#define FALCON_SIGN_BATCH_SAMPLER_HPP

#include <cstdint>

#include "generated/batch_steps.hpp"
#include "sign_batch/exchange.hpp"
#include "sign_batch/stream.hpp"
#include "stages/sign/balance.hpp"
#include "stages/sign/exact_unit.hpp"
#include "stages/sign/sampler.hpp"

namespace falcon {
namespace sign {
namespace batch {

constexpr int kQueued = 4;
using Inquiry = sign::Inquiry<kReductionTurns>;

enum Mode : uint8_t {
  kJudging,
  kAsking,  // a trial is in doubt, and the exact unit has not taken it yet
  kWaiting
};

// All zeros is a fresh one.
struct Sampler {
  uint16_t position;  // of the next trial, or of the comparison byte in doubt
  Supply supply;
  uint8_t head;  // of its circular queue
  uint8_t count;
  int8_t re_z;
  int8_t im_z;
  bool has_re;
  bool has_z1;  // of its twig
  Mode mode;

  // No compiler sees through the memory how few bits these have.
  void hint_widths() {
#pragma HLS INLINE
    re_z = exactly<int8_t>(narrow<kProposalBits>(re_z));
    im_z = exactly<int8_t>(narrow<kProposalBits>(im_z));
    count = exactly<uint8_t>(within<3>(count));
    mode = exactly<Mode>(within<2>(mode));
  }
};

// The trials' edges still lack the leaf's terms.
using TrialQueues = Trial[kQueued][kThreads];

// What the lane last left for a thread's sampler. z1 and z0 alternate, which shows when it is new.
struct TwigCentres {
  Complex exact;
  bool are_of_z1;
};

// The fractions of 1 / sigma. The key's loader has seen their exponents.
struct TwigLeaves {
  uint64_t of_z0;
  uint64_t of_z1;
};

// The Gaussian that a turn samples from.
struct Gaussian {
  Complex exact;
  CentrePair fine;
  Binary64 leaf;

  Gaussian(TwigCentres centres, TwigLeaves leaves)
      : exact(centres.exact),
        fine(fine_centres(centres.exact)),
        leaf{binary64::packed(Binary64::kBias - 1,
                              centres.are_of_z1 ? leaves.of_z1 : leaves.of_z0)} {}

  Integers sample(const Sampler& sampler) const {
#pragma HLS INLINE
    return {wrap_signed<kSampleBits>(fine.re.floor + sampler.re_z),
            wrap_signed<kSampleBits>(fine.im.floor + sampler.im_z)};
  }

  Balance balance(const Sampler& sampler) const {
#pragma HLS INLINE
    return balance_term(deviation_of(sampler.re_z, fine.re.fraction), leaf_digits(leaf)) +
           balance_term(deviation_of(sampler.im_z, fine.im.fraction), leaf_digits(leaf));
  }

  Doubt doubt(const Sampler& sampler) const {
#pragma HLS INLINE
    const bool in_im = sampler.has_re;
    return {select(in_im, exact.im, exact.re), leaf, in_im ? fine.im.floor : fine.re.floor,
            in_im ? sampler.im_z : sampler.re_z};
  }
};

// Lane `by` comes first.
inline uint32_t rotated_lanes(uint32_t lanes, uint32_t by) {
#pragma HLS INLINE
  return wrap<kQueued>((lanes << kQueued | lanes) >> (by % kQueued));
}

inline Verdicts oldest_first(Verdicts verdicts, const Sampler& sampler) {
#pragma HLS INLINE
  const uint32_t present = (1U << within<3>(sampler.count)) - 1;
  return {rotated_lanes(verdicts.accepted, sampler.head) & present,
          rotated_lanes(verdicts.in_doubt, sampler.head) & present};
}

inline Choice judge_queue(const Sampler& sampler, TrialLanes<kQueued> trials,
                          const Gaussian& gaussian, Degree degree) {
#pragma HLS INLINE
  const Width width = width_of(gaussian.leaf, degree);
  trials.scale = width.scale;
leaf_terms:
  for (int lane = 0; lane < kQueued; ++lane) {
#pragma HLS UNROLL
    const int32_t z = narrow<kProposalBits>(trials.lane[lane].z);
    const auto cost =
        static_cast<int32_t>(spread_cost(z < 0 ? -z : z, width.scale) + width.log_ratio);
    trials.lane[lane].inner_edge -= cost;
    trials.lane[lane].outer_edge -= cost;
  }
  const CentrePair centres = coarsened(gaussian.fine);
  return choose<kQueued>(oldest_first(judge(trials, centres.re), sampler),
                         oldest_first(judge(trials, centres.im), sampler), sampler.has_re);
}

// Takes the queued trials in order, until both parts are accepted or one is in doubt. That one
// empties the queue, since it may move the trials after it. Returns whether the sample is complete.
inline bool take_trials(Sampler& sampler, const Sampler& before, const TrialLanes<kQueued>& queue,
                        Choice choice) {
#pragma HLS INLINE
  const Picked re = pick(queue, rotated_lanes(choice.re_lane, kQueued - before.head));
  const Picked im = pick(queue, rotated_lanes(choice.im_lane, kQueued - before.head));
  const bool in_doubt = choice.re_in_doubt || choice.im_in_doubt;
  const bool is_complete = choice.im_lane != 0 && !in_doubt;
  const uint32_t taken = choice.im_lane != 0 ? trailing_zeros(choice.im_lane) + 1 : before.count;
  sampler.re_z = before.has_re ? before.re_z : exactly<int8_t>(re.z);
  sampler.im_z = exactly<int8_t>(im.z);
  sampler.has_re = !is_complete && !choice.re_in_doubt && (before.has_re || choice.re_lane != 0);
  sampler.head = (before.head + taken) % kQueued;
  sampler.count = exactly<uint8_t>(in_doubt ? 0 : within<3>(sampler.count - taken));
  if (in_doubt) {
    sampler.mode = kAsking;
    sampler.position = wrapped<uint16_t>((choice.re_in_doubt ? re.end : im.end) - 1);
  }
  return is_complete;
}

// A trial on its way into a queue, which it reaches long before its thread's next turn.
struct Drawing {
  StreamBytes bytes;
  uint16_t start;
  bool exists;
  uint8_t lane;
  uint8_t thread;
};

// The comparisons with the base sampler's bounds need a cycle to themselves, and so does their
// count.
class Enqueuer {
 public:
  static constexpr int kCycles = 3;

  void advance(Drawing next, TrialQueues queues) {
#pragma HLS INLINE
    if (counted_.exists) {
      const Draw draw = draw_from(counted_.bytes, counted_.start, within<5>(z0_));
      queues[counted_.lane % kQueued][counted_.thread % kThreads] =
          make_trial(draw, -static_cast<int32_t>(kBaseCredit[draw.z0]));
    }
    counted_ = compared_;
    z0_ = bounds_above(reached_ | 1);  // it starts as zero
    compared_ = read_;
    reached_ = bounds_reached(read_.bytes.low, read_.bytes.high & 0xFFU);
    read_ = next;
  }

 private:
  Drawing read_, compared_, counted_;
  uint32_t reached_, z0_;
};

// What a turn asks of the sampler, and offers it.
struct SamplerTurn {
  uint32_t thread;
  Degree degree;
  bool samples;
  bool is_heard;  // by the exact unit, should it ask
};

// Returns whether the sample is complete.
inline bool sampler_turn(Sampler& sampler, SamplerTurn turn, const Gaussian& gaussian,
                         const Inquiry& inquiry, Enqueuer& enqueuer, TrialQueues queues,
                         const Ring ring) {
#pragma HLS INLINE
  const Sampler before = sampler;
  const uint32_t thread = turn.thread;
  const TrialLanes<kQueued> queue = {
      {queues[0][thread], queues[1][thread], queues[2][thread], queues[3][thread]}, 0};
  const bool judges = before.mode == kJudging;
  const bool settles = before.mode == kWaiting && inquiry.is_answered();
  const bool has_bytes = before.supply.bytes_from(before.position) >= kTrialReach;
  const uint16_t start = judges ? trial_start(before.position) : before.position;
  const bool draws = judges && has_bytes && before.count < kQueued;
  StreamBytes bytes = {0, 0};
  if (draws || settles) bytes = bytes_at(ring, thread, start);
  const auto tail = wrapped<uint8_t>(before.head + before.count);
  enqueuer.advance({bytes, start, draws, tail, exactly<uint8_t>(thread)}, queues);
  if (draws) {
    sampler.count = exactly<uint8_t>(within<3>(before.count + 1U));
    sampler.position = wrapped<uint16_t>(start + kTrialBytes);
  }
  bool is_complete = false;
  if (judges && turn.samples) {
    is_complete =
        take_trials(sampler, before, queue, judge_queue(before, queue, gaussian, turn.degree));
  }
  if (before.mode == kAsking && turn.is_heard) sampler.mode = kWaiting;
  if (settles) {
    const Settled settled = compare_bytes(bytes, inquiry.threshold(), wrapped<uint16_t>(start + 1));
    is_complete = settled.accepted && before.has_re;
    sampler.has_re = settled.accepted != before.has_re;
    sampler.position = settled.position;
    sampler.mode = kJudging;
  }
  sampler.has_z1 = before.has_z1 != is_complete;
  return is_complete;
}

}  // namespace batch
}  // namespace sign
}  // namespace falcon

#endif  // FALCON_SIGN_BATCH_SAMPLER_HPP

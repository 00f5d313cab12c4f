// ffSampling at level 1, as a machine that the walk's loop runs beside the lanes:
//
//   (t0, t1) = split(t)        here
//   z1 = SamplerZ(t1, leaf)    here
//   t0' = t0 + (t1 - z1) l10   in the first lane
//   z0 = SamplerZ(t0', leaf)   here
//   z = merge(z0, z1)          in the first lane
//
// A round judges kRoundTrials trials against both parts of a centre. It is held when its centre
// and its trials are there, and repeated until both parts are accepted.
#ifndef FALCON_SIGN_TREE_TWIG_HPP
#define FALCON_SIGN_TREE_TWIG_HPP

#include <cstdint>

#include "common/observer.hpp"
#include "sign_tree/lanes.hpp"
#include "sign_tree/scales.hpp"
#include "sign_tree/trial_supply.hpp"
#include "stages/sign/exact_unit.hpp"
#include "stages/sign/quartet.hpp"

namespace falcon {
namespace sign {
namespace tree {

struct Verdict {
  Complex z;
  int32_t re;
  int32_t im;
  int8_t re_z;
  int8_t im_z;
  uint16_t position;
  bool is_given;
  bool is_complete;
  bool has_re;
  bool in_doubt;
};

// The proposals of a sample in the making, and which of them are accepted.
struct SoFar {
  int8_t re_z;
  int8_t im_z;
  bool has_re;
  bool has_im;
};

// A round whose trials are judged. Every proposal has been converted meanwhile.
struct Judged {
  Choice choice;
  uint32_t re_doubts;
  uint32_t im_doubts;
  RoundTrials trials;
  Complex proposals[kRoundTrials];
  Complex accepted;  // what earlier rounds found
  SoFar so_far;
  int32_t re_floor;
  int32_t im_floor;
  uint16_t position;
  bool is_held;
};

inline Judged judge_round(bool is_held, const RoundTrials& trials, CentrePair centre, SoFar so_far,
                          uint16_t position) {
#pragma HLS INLINE
  const Verdicts re = judge(trials, centre.re);
  const Verdicts im = judge(trials, centre.im);
  Judged round = {choose<kRoundTrials>(re, im, so_far.has_re),
                  re.in_doubt,
                  im.in_doubt,
                  trials,
                  {},
                  {from_integer<kSampleBits>(centre.re.floor + so_far.re_z),
                   from_integer<kSampleBits>(centre.im.floor + so_far.im_z)},
                  so_far,
                  centre.re.floor,
                  centre.im.floor,
                  position,
                  is_held};
convert_proposals:
  for (int lane = 0; lane < kRoundTrials; ++lane) {
#pragma HLS UNROLL
    const int32_t z = narrow<kProposalBits>(trials.lane[lane].z);
    round.proposals[lane] = {from_integer<kSampleBits>(centre.re.floor + z),
                             from_integer<kSampleBits>(centre.im.floor + z)};
  }
  return round;
}

inline Complex picked_sample(const Judged& round) {
#pragma HLS INLINE
  Complex even = {only_if(round.so_far.has_re, round.accepted.re), kZero};
  Complex odd = {kZero, only_if(round.so_far.has_im, round.accepted.im)};
pick_proposals:
  for (int lane = 0; lane < kRoundTrials; ++lane) {
#pragma HLS UNROLL
    const Complex picked = {
        only_if((round.choice.re_lane >> lane & 1) != 0, round.proposals[lane].re),
        only_if((round.choice.im_lane >> lane & 1) != 0 && !round.so_far.has_im,
                round.proposals[lane].im)};
    if (lane % 2 == 0) even = even | picked;
    if (lane % 2 == 1) odd = odd | picked;
  }
  return even | odd;
}

inline Verdict verdict_of(const Judged& round) {
#pragma HLS INLINE
  // The two flags are found here, because the stage before is full.
  Choice choice = round.choice;
  choice.re_in_doubt = within<kRoundTrials>(choice.re_lane & round.re_doubts) != 0;
  choice.im_in_doubt = within<kRoundTrials>(choice.im_lane & round.im_doubts) != 0;
  const SoFar so_far = round.so_far;
  const Picked re_trial = pick(round.trials, choice.re_lane);
  const Picked im_trial = pick(round.trials, choice.im_lane);
  const int32_t re_z = so_far.has_re ? narrow<kProposalBits>(so_far.re_z) : re_trial.z;
  const int32_t im_z = so_far.has_im ? narrow<kProposalBits>(so_far.im_z) : im_trial.z;
  const bool in_doubt = !so_far.has_im && (choice.re_in_doubt || choice.im_in_doubt);
  const bool has_im_lane = within<kRoundTrials>(choice.im_lane) != 0;
  const uint16_t im_end = has_im_lane ? im_trial.end : round.trials.lane[kRoundTrials - 1].end;
  const uint16_t end = choice.re_in_doubt ? re_trial.end : im_end;
  Verdict verdict = {};
  verdict.z = picked_sample(round);
  verdict.re = round.re_floor + re_z;
  verdict.im = round.im_floor + im_z;
  verdict.re_z = exactly<int8_t>(re_z);
  verdict.im_z = exactly<int8_t>(im_z);
  verdict.position = so_far.has_im ? round.position : end;
  verdict.is_given = round.is_held;
  verdict.is_complete = round.is_held && !in_doubt && (so_far.has_im || has_im_lane);
  verdict.has_re =
      so_far.has_re || (within<kRoundTrials>(choice.re_lane) != 0 && !choice.re_in_doubt);
  verdict.in_doubt = round.is_held && in_doubt;
  return verdict;
}

struct QuickUnits {
  static Binary64 difference(Binary64 a, Binary64 b) {
#pragma HLS INLINE
    return quick::add(a, -b);
  }
  static Binary64 product(Binary64 a, Binary64 b) {
#pragma HLS INLINE
    return a * b;
  }
};

class TwigSampler {
 public:
  void start(uint16_t position) {
#pragma HLS INLINE
    position_ = position;
    halves_.fill({});
    rounds_.fill({});
    verdicts_.fill({});
    endings_.fill(false);
    turned_z1_.fill({});
    upcoming_.fill({});
    inquiries_.fill({});
    reductions_.fill({});
    answers_.fill({});
    supply_.start();
  }

  uint16_t position() const { return position_; }
  Balance sums() const { return scales_.sums(); }

  TwigOperands operands() const {
#pragma HLS INLINE
    const Verdict verdict = verdicts_.oldest();
    return {t0_,
            t1_,
            l10_,
            verdict.z,
            turned_z1_.oldest(),
            verdict.is_complete && wants_z1_,
            verdict.is_complete && !wants_z1_};
  }

  // Whether the twig's z leaves the lanes in the next cycle.
  bool is_ending() const { return endings_.oldest(); }

  // `fetched` is the next twig's cell of the key. It becomes the twig when this one ends or
  // `begins`.
  void run(const Lanes& lanes, Cell fetched, bool begins, Degree degree, uint32_t blocks,
           const uint64_t ring[kRingBanks][kRingRows]) {
#pragma HLS INLINE
    const Cell upcoming = upcoming_.oldest();
    upcoming_.push(fetched);
    const Halves halves = halves_.oldest();
    halves_.push(split(lanes));
    const Verdict verdict = verdicts_.oldest();
    const Answer answer = answers_.oldest();

    const Sums corrected = lanes.sums.direct.oldest();
    const bool arrives = halves.is_there || corrected.route.is_centre;
    const Complex centre = select(corrected.route.is_centre, corrected.sum.first,
                                  select(halves.is_there, halves.t1, centre_));
    const CentrePair fine = fine_centres(centre);
    const CentrePair fixed = coarsened(fine);
    const bool has_trials = has_trials_ || supply_.is_whole();
    const bool holds = (has_centre_ || arrives) && has_trials;
    const Verdict given = verdict_of(rounds_.oldest());
    rounds_.push(judge_round(holds, supply_.trials(), fixed, accepted_, position_));
    verdicts_.push(given);
    endings_.push(given.is_complete && !wants_z1_);
    has_centre_ = (has_centre_ || arrives) && !verdict.is_complete;
    has_trials_ = has_trials && !holds;
    centre_ = centre;

    // While a trial is in doubt, `position_` is that of its comparison byte.
    const Binary64 leaf = select(wants_z1_, leaves_.im, leaves_.re);
    const Doubt doubt = {select(accepted_.has_re, centre.im, centre.re), leaf,
                         accepted_.has_re ? fixed.im.floor : fixed.re.floor,
                         accepted_.has_re ? accepted_.im_z : accepted_.re_z};
    const bool restarts = begins || answer.is_given || (verdict.is_given && !verdict.in_doubt);
    const uint16_t position = answer.is_given ? answer.settled.position
                                              : (verdict.is_given ? verdict.position : position_);
    settle(doubt, supply_.run(restarts, position, width_of(leaf, degree), blocks, ring), degree);
    asks_ = verdict.in_doubt;
    position_ = wrapped<uint16_t>(position - (verdict.in_doubt ? 1 : 0));
    note(verdict, answer);
    scales_.run(verdict.is_complete, verdict.re_z, verdict.im_z, fine, leaf);
    FALCON_OBSERVE_PAIR(verdict.is_complete, 0, centre, leaf, verdict.re, verdict.im);

    if (halves.is_there) {
      t0_ = halves.t0;
      t1_ = halves.t1;
    }
    if (begins || (verdict.is_complete && !wants_z1_)) {
      l10_ = upcoming.first;
      leaves_ = upcoming.second;
    }
    wants_z1_ = wants_z1_ != verdict.is_complete;
    turn(verdict);
  }

 private:
  struct Halves {
    Complex t0;
    Complex t1;
    bool is_there;
  };

  struct Answer {
    Settled settled;
    bool is_given;
  };

  // The reference splits two points with 1 / sqrt(8).
  static Halves split(const Lanes& lanes) {
#pragma HLS INLINE
    const Products above = lanes.products.direct.oldest();
    const Sums corrected = lanes.sums.direct.oldest();
    const Cell t = select(corrected.route.starts_twig, corrected.sum, odd_half(above));
    const SumAndDifference<Complex> mixed = quick::add_and_subtract(t.first, t.second);
    const SumAndDifference<Binary64> turned =
        quick::add_and_subtract(mixed.difference.im, mixed.difference.re);
    return {half(mixed.sum), Complex{turned.sum, turned.difference} * kInverseSqrt8,
            corrected.route.starts_twig ||
                (above.route.is_busy && above.route.is_split && above.route.starts_twig)};
  }

  // And it turns z1 by an eighth as (re - im, re + im) / sqrt(2).
  void turn(const Verdict& verdict) {
#pragma HLS INLINE
    turned_z1_.push(complex_from(z1_re_ - z1_im_, z1_re_ + z1_im_) * kInverseSqrt2);
    if (verdict.is_complete) {
      z1_re_ = wrap_signed<kSampleBits>(verdict.re);
      z1_im_ = wrap_signed<kSampleBits>(verdict.im);
    }
  }

  void note(const Verdict& verdict, Answer answer) {
#pragma HLS INLINE
    if (verdict.is_given)
      accepted_ = {verdict.re_z, verdict.im_z, verdict.has_re && !verdict.is_complete, false};
    if (answer.is_given && answer.settled.accepted) {
      accepted_.has_im = accepted_.has_re;
      accepted_.has_re = true;
    }
  }

  void settle(Doubt doubt, StreamBytes comparison, Degree degree) {
#pragma HLS INLINE
    const Inquiry<kTreeReductionTurns> inquiry = inquiries_.oldest();
    answers_.push({compare_bytes(comparison, inquiry.threshold(), wrapped<uint16_t>(position_ + 1)),
                   inquiry.is_answered()});
    inquiries_.push(next_inquiry(inquiry, asks_, reductions_.oldest()));
    reductions_.push(reduce<QuickUnits>(doubt, degree));
  }

  TrialSupply supply_;
  Scales scales_;
  // Each line gives the logic before it its cycles. scripts/tables/tree_steps.py says what that
  // logic is, and checks the lines that nothing waits for against those that they run beside.
  DelayLine<Halves, kTwigSplitCycles> halves_;
  DelayLine<Judged, kRoundCycles> rounds_;
  DelayLine<Verdict, kVerdictCycles> verdicts_;
  DelayLine<bool, kVerdictCycles + kBackCycles - 1> endings_;  // a cycle ahead of the merged z
  DelayLine<Complex, kRotationCycles> turned_z1_;
  DelayLine<Cell, kTwigFetchCycles> upcoming_;
  DelayLine<Inquiry<kTreeReductionTurns>, kHornerCycles> inquiries_;
  DelayLine<Reduced, kTreeReductionTurns * kHornerCycles> reductions_;
  DelayLine<Answer, kAnswerCycles> answers_;
  Complex t0_ = kComplexZero;
  Complex t1_ = kComplexZero;
  Complex centre_ = kComplexZero;
  Complex l10_ = kComplexZero;
  Complex leaves_ = kComplexZero;
  SoFar accepted_ = {};
  int32_t z1_re_ = 0;
  int32_t z1_im_ = 0;
  uint16_t position_ = 0;
  bool wants_z1_ = true;
  bool has_centre_ = false;
  bool has_trials_ = false;
  bool asks_ = false;
};

}  // namespace tree
}  // namespace sign
}  // namespace falcon

#endif  // FALCON_SIGN_TREE_TWIG_HPP

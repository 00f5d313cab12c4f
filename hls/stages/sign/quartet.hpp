// The bottom of ffSampling: from a polynomial of two points to its four samples, and back.
//
// This is not the engine's work, and is shorter for it. At this size the reference's sign_tree
// splits and merges with 1/sqrt(8) and 1/sqrt(2), and its sign_dyn with a root of unity. The two
// round differently, so each signer brings its own `Formulas::centres`.
#ifndef FALCON_STAGES_SIGN_QUARTET_HPP
#define FALCON_STAGES_SIGN_QUARTET_HPP

#include <cstdint>

#include "common/binary64_convert.hpp"
#include "common/fft.hpp"
#include "common/observer.hpp"
#include "stages/sign/balance.hpp"
#include "stages/sign/memories.hpp"
#include "stages/sign/sampler.hpp"

namespace falcon {
namespace sign {

constexpr Binary64 kInverseSqrt8 = {0x3FD6A09E667F3BCDU};

constexpr Binary64 kInverseSqrt2 = {kInverseSqrt8.bits + Binary64::kHiddenBit};

// A quartet gives up after this many bytes. Fewer than four of their 160 trials are accepted with
// a probability below 2^-160, whatever the centres. The rest of the reserve covers two rounds.
constexpr uint32_t kQuartetBytes = kReserveBytes - 256;

inline Complex complex_from(int32_t re, int32_t im, int32_t power = 0) {
#pragma HLS INLINE
  return {from_integer<kSampleBits + 1>(re, power), from_integer<kSampleBits + 1>(im, power)};
}

inline Complex minus(Complex a, Complex b) {
#pragma HLS INLINE
  if (kSharedCentreUnits) return {shared_difference(a.re, b.re), shared_difference(a.im, b.im)};
  return a - b;
}

inline Complex times(Complex a, Binary64 b) {
#pragma HLS INLINE
  if (kSharedCentreUnits) return {shared_product(a.re, b), shared_product(a.im, b)};
  return a * b;
}

// For the upper pair of a twig, the odd and the even half of its polynomial. For the lower pair,
// the corrected even half, and the upper samples turned by an eighth for the merge.
struct Centres {
  Complex centres;
  Complex for_later;
};

struct Drawn {
  AcceptedPair upper;
  AcceptedPair lower;
};

struct Progress {
  uint16_t position;
  bool gave_up;
  Drawn drawn;
};

struct Quartet {
  SumAndDifference<Complex> z;  // its two points
  Progress progress;
};

// From t1 or t0 of a node at level 2 to its z1 or z0. A round judges `Lanes` trials.
template <typename Formulas, int Lanes = kTrialLanes, uint32_t RingRows>
Quartet draw_quartet(ComplexPair t, const Twig& twig, uint16_t position, Degree degree,
                     const uint64_t ring[kRingBanks][RingRows]) {
#pragma HLS INLINE
  Pair pair = {0, 0, false, false, position};
  Pair upper = pair;
  Complex turned = kComplexZero;
  bool is_upper = true;
  bool gave_up = false;
  bool done = false;
sampler_rounds:
  while (!done) {
#pragma HLS PIPELINE off
#pragma HLS LOOP_TRIPCOUNT min=2 max=4 avg=2
    gave_up = wrapped<uint16_t>(pair.position - position) > kQuartetBytes;
    const Binary64 inverse_sigma =
        select(is_upper, twig.upper_inverse_sigma, twig.lower_inverse_sigma);
    // These two overlap, so a repeated round loses nothing by finding the same centres again.
    const Centres found = Formulas::centres(is_upper, t, twig.l10, upper.re, upper.im);
    const TrialLanes<Lanes> trials = draw_trials<Lanes>(ring, pair.position, inverse_sigma, degree);
    pair = sample_round(pair, trials, found.centres, inverse_sigma, degree, ring);
    FALCON_OBSERVE_PAIR(pair.has_im, 0, found.centres, inverse_sigma, pair.re, pair.im);
    turned = found.for_later;
    done = gave_up || (pair.has_im && !is_upper);
    if (is_upper) upper = pair;
    const bool moves_on = is_upper && pair.has_im;
    t = {select(moves_on, found.centres, t.first), select(moves_on, found.for_later, t.second)};
    pair.has_re = pair.has_re && !moves_on;
    is_upper = is_upper && !moves_on;
  }
  const SumAndDifference<Complex> z = add_and_subtract(
      complex_from(narrow<kSampleBits>(pair.re), narrow<kSampleBits>(pair.im)), turned);
  return {z, {pair.position, gave_up, {upper.accepted, pair.accepted}}};
}

// What a walk over all quartets comes to.
struct Walked {
  bool is_sound;  // false for a key that cannot sign
  Balance sums;
};

// Adds a quartet to the sums. It touches no memory, so it hides behind the engine's next run.
inline Balance weigh_quartet(Balance sums, Drawn drawn, Twig twig) {
#pragma HLS INLINE off
weigh_samples:
  for (uint32_t i = 0; i < 4; ++i) {
#pragma HLS PIPELINE II=1
    const bool is_upper = i < 2;
    const AcceptedPair pair = is_upper ? drawn.upper : drawn.lower;
    const Accepted sample = i % 2 == 0 ? pair.re : pair.im;
    const Binary64 leaf = select(is_upper, twig.upper_inverse_sigma, twig.lower_inverse_sigma);
    sums = sums + balance_term(deviation_of(sample.z, sample.fraction), leaf_digits(leaf));
  }
  return sums;
}

}  // namespace sign
}  // namespace falcon

#endif  // FALCON_STAGES_SIGN_QUARTET_HPP

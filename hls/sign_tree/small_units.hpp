// The signers' shared stages, fitted to the memories and the step table of the `small` preset.
#ifndef FALCON_SIGN_TREE_SMALL_UNITS_HPP
#define FALCON_SIGN_TREE_SMALL_UNITS_HPP

#include <cstdint>

#include "generated/sign_steps.hpp"
#include "sign_tree/config.hpp"
#include "stages/sign/digest.hpp"
#include "stages/sign/engine.hpp"
#include "stages/sign/key_loader.hpp"
#include "stages/sign/quartet.hpp"

namespace falcon {
namespace sign {
namespace tree {

// `basis` has kMaxPoints places for each of its four polynomials, and `tree` as many for each
// level from 2 up, whose nodes lie side by side. Both are under ARRAY_PARTITION cyclic factor=2.
// They have one size, or Vitis HLS would build an engine for each.
constexpr uint32_t kKeyPoints = (kMaxLogN - 1) * kMaxPoints;

// Of t0 or z0, or of the `second`, t1 or z1.
constexpr uint32_t polynomial_address(uint32_t level, bool second) {
  return (second ? 3U : 2U) << (level - 1);
}

struct TwigsApart {
  static void store(TreeBeat place, Beat beat, Complex tree[kKeyPoints], Twig twigs[kMaxTwigs]) {
#pragma HLS INLINE
    if (!place.in_twig) {
      store_key_beat(tree, place.row, false, place.in_second_half, beat);
    } else if (!place.in_second_half) {
      twigs[place.twig].l10 = {{beat.low}, {beat.high}};
    } else {
      twigs[place.twig].lower_inverse_sigma = {beat.low};
      twigs[place.twig].upper_inverse_sigma = {beat.high};
    }
  }
};

// Returns whether all that it loaded is sound.
inline bool load_tree(const Beat* key, Degree degree, bool wanted, Complex tree[kKeyPoints],
                      Twig twigs[kMaxTwigs]) {
#pragma HLS INLINE off
  const uint32_t beats = wanted ? tree_beats(degree) : 0;
  const Beat* first = key + basis_beats(degree);
  return load_tree_beats<TwigsApart>(first, beats, TreeOrder(degree), degree, tree, twigs);
}

// A coefficient of the point. from_integer's two steps, behind import_pair's exchange, have mapped
// to more levels of logic than a cycle holds. Counting the zeros at once takes fewer.
struct Hashed {
  uint16_t value;
};

inline Binary64 from_coefficient(Hashed coefficient) {
#pragma HLS INLINE
  const uint32_t value = coefficient.value % 16384;
  const uint32_t zeros = within<4>(static_cast<uint32_t>(__builtin_clz(value << 18 | 1U << 17)));
  return {binary64::packed(value == 0 ? 0 : Binary64::kBias + 13 - zeros,
                           uint64_t{value << zeros} << 39)};
}

// Writes c to the top z0, where the opening run expects it.
inline void import_hashed(const uint16_t point[kMaxN], Degree degree,
                          Complex samples[2][kWorkRows]) {
#pragma HLS INLINE
import_point:
  for (uint32_t i = 0; i < degree.n() / 2; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=256 max=512
    import_pair(i, Hashed{point[2 * i]}, Hashed{point[2 * i + 1]}, degree, samples);
  }
}

static inline void digest(Hashing hashing, MessagePart part, const Beat* message,
                          const Beat* entropy, Item item, uint32_t attempt, Degree degree,
                          uint64_t nonce[kNonceWords], SpongeSlice parked[kTurnSteps],
                          uint16_t point[kMaxN], uint64_t generator[kBlockDwords],
                          Complex samples[2][kWorkRows]) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function limit=1 instances=shake256<kChunkBufferBeats,DigestSink,true,false>
  hash_job<kChunkBufferBeats>(hashing, part, message, entropy, item, attempt, degree, nonce, parked,
                              point, generator, 0);
  if (hashing == Hashing::kHash && !part.goes_on) import_hashed(point, degree, samples);
}

struct SigningSteps {
  static uint32_t ticks(uint32_t run) { return kRunTicks[run % 16]; }
  static uint64_t first_step(uint32_t run) { return kRunFirstStep[run % 16]; }
  static uint8_t later_steps(uint32_t run) { return kRunLaterSteps[run % 16]; }
  static uint64_t step(uint8_t index) { return kSteps[index]; }
};

inline void run_steps(uint32_t run, uint32_t twig, const Complex key[kKeyPoints],
                      Complex targets[2][kWorkRows], Complex samples[2][kWorkRows]) {
#pragma HLS INLINE off
  stream_steps<SigningSteps>(run, twig, key, targets, samples);
}

// One datapath for the centres of both pairs. For the upper pair, `t` is the polynomial, and for
// the lower pair its halves.
inline Centres find_centres(bool is_upper, ComplexPair t, Complex l10, int32_t upper_re,
                            int32_t upper_im) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function instances=shared_difference limit=1
#pragma HLS ALLOCATION function instances=shared_product limit=1
  const int32_t re = narrow<kSampleBits>(upper_re);
  const int32_t im = narrow<kSampleBits>(upper_im);
  const Complex gap = minus(t.first, select(is_upper, t.second, complex_from(re, im)));
  // A product with 1 - i is the reference's sum and difference, to the bit.
  const Complex w = select(is_upper, Complex{kOne, -kOne}, l10);
  const Complex product = minus(times(gap, w.re), times({gap.im, -gap.re}, w.im));
  const Complex turned =
      times(select(is_upper, product, complex_from(re - im, re + im, 1)), kInverseSqrt8);
  const Complex sum = minus(select(is_upper, t.first, product), -t.second);
  return {select(is_upper, turned, sum), select(is_upper, half(sum), turned)};
}

struct TreeFormulas {
  static Centres centres(bool is_upper, ComplexPair t, Complex l10, int32_t upper_re,
                         int32_t upper_im) {
#pragma HLS INLINE
    return find_centres(is_upper, t, l10, upper_re, upper_im);
  }
};

template <uint32_t RingRows>
Progress sample_quartet(bool second, const Twig& twig, uint16_t position, Degree degree,
                        const uint64_t ring[kRingBanks][RingRows],
                        const Complex targets[2][kWorkRows], Complex samples[2][kWorkRows]) {
#pragma HLS INLINE
  const uint32_t address = polynomial_address(2, second);
  ComplexPair t = {};
  read_pair(targets[0], targets[1], address, address + 1, t.first, t.second);
  const Quartet quartet = draw_quartet<TreeFormulas, kRoundTrials>(t, twig, position, degree, ring);
  write_pair(samples[0], samples[1], address, address + 1, quartet.z.sum, quartet.z.difference);
  return quartet.progress;
}

// Where the closing run leaves the lattice point: its two polynomials, one after the other.
struct LatticeInTargets {
  static uint32_t address(Degree degree) {
    return degree.is_1024 ? kLatticePointAddress[1] : kLatticePointAddress[0];
  }

  static void read(const Complex targets[2][kWorkRows], uint32_t address, ComplexPair& pair) {
#pragma HLS INLINE
    read_pair(targets[0], targets[1], address, address | 1, pair.first, pair.second);
  }
};

}  // namespace tree
}  // namespace sign
}  // namespace falcon

#endif  // FALCON_SIGN_TREE_SMALL_UNITS_HPP

// Key expansion in the `small` preset: one step after another, round one pipeline.
#ifndef FALCON_EXPAND_SK_SMALL_STEPS_HPP
#define FALCON_EXPAND_SK_SMALL_STEPS_HPP

#include <cstdint>

#include "common/binary64_convert.hpp"
#include "expand_sk/config.hpp"
#include "expand_sk/small_datapath.hpp"
#include "expand_sk/write_key.hpp"
#include "stages/key/integers.hpp"
#include "stages/key/leaf.hpp"

namespace falcon {
namespace expand {

using keys::kWidth;
using Integers = keys::IntegersFor<kNttLanes>;

inline Status decode_key(Degree degree, Integers& key) {
#pragma HLS INLINE
  return decode_private_key<kWidth>(key.encoded, degree, key.f, key.g, key.big_f);
}

inline Status recover_big_g(Degree degree, Integers& key) {
#pragma HLS INLINE off
  return key_quotients<kNttLanes, kWidth>(key.f, key.g, key.big_f, degree, key.residues, key.h,
                                          key.big_g);
}

// Coefficient j becomes the real part of point j, and coefficient j + n / 2 its imaginary part.
inline void load_polynomial(const int8_t coefficients[kMaxN], Polynomial place, Degree degree,
                            Work& work) {
#pragma HLS INLINE off
  const uint32_t words = degree.n() / 4;
  const uint32_t base = degree.is_1024 ? place % 4 * 256 : place % 4 * 128;
coefficient_pairs:
  for (uint32_t i = 0; i < degree.n() / 2; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=256 max=512
    const uint32_t index = 2 * (i % kMaxPoints);
    const int8_t first = coefficients[index];
    const int8_t second = coefficients[index | 1];
    const uint32_t word = base | (i & (words - 1));
    const bool swap = odd_parity(word);
    const Binary64 even = from_integer<8>(swap ? second : first);
    const Binary64 odd = from_integer<8>(swap ? first : second);
    if ((i & words) == 0) {
      work.even[word].re = even;
      work.odd[word].re = odd;
    } else {
      work.even[word].im = even;
      work.odd[word].im = odd;
    }
  }
}

// One adder finds each square root, bit by bit.
inline void normalise_leaves(Degree degree, Leaves& leaves) {
#pragma HLS INLINE off
  const Binary64 inverse_sigma = {degree.is_1024 ? keys::kInverseSigma1024
                                                 : keys::kInverseSigma512};
leaf_roots_in_turn:
  for (uint32_t i = 0; i < degree.n(); ++i) {
#pragma HLS LOOP_TRIPCOUNT min=512 max=1024
    const uint32_t node = i / 2 % kMaxPoints;
    const bool right = (i & 1) != 0;
    const uint64_t leaf = right ? leaves.right[node].bits : leaves.left[node].bits;
    const Binary64 normalised = keys::inverse_width<false>({leaf}, inverse_sigma);
    if (right) {
      leaves.right[node] = normalised;
    } else {
      leaves.left[node] = normalised;
    }
  }
}

inline void wipe_work(Work& work) {
#pragma HLS INLINE off
work_words:
  for (int i = 0; i < kWorkWords; ++i) {
#pragma HLS PIPELINE II=1
    work.even[i] = {};
    work.odd[i] = {};
  }
}

// `status` is that of decoding the key.
static inline Status expand_key(Status status, Degree degree, Integers& key, Beat* expanded_key,
                                Beat* public_key) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function instances=run_datapath limit=1
#pragma HLS ALLOCATION function instances=load_polynomial limit=1
#pragma HLS ALLOCATION function limit=1 instances=keys::finish_integers<kNttLanes>
#pragma HLS ALLOCATION function instances=wipe_work limit=1
  static Work work;
  static Tree tree;
  static Leaves leaves;
  if (status == kOk) {
    load_polynomial(key.f, kSmallF, degree, work);
    load_polynomial(key.g, kSmallG, degree, work);
    load_polynomial(key.big_f, kBigF, degree, work);

    // From here on, the calls of a pair share no memory and run at the same time.
    run_datapath(degree, kBeforeG, work, tree, leaves);
    status = recover_big_g(degree, key);
  }
  if (status != kOk) {
    keys::finish_integers(false, degree, key, public_key);
    wipe_work(work);
    wipe_tree(tree, leaves);
    return status;
  }
  load_polynomial(key.big_g, kBigG, degree, work);

  run_datapath(degree, kAfterG, work, tree, leaves);
  keys::finish_integers(true, degree, key, public_key);

  normalise_leaves(degree, leaves);
  write_basis(degree, work, expanded_key);

  write_tree(whole_tree(degree), tree, leaves, expanded_key);
  wipe_work(work);
  return kOk;
}

}  // namespace expand
}  // namespace falcon

#endif  // FALCON_EXPAND_SK_SMALL_STEPS_HPP

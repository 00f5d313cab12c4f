// The last steps of expand_sk: normalising the leaves, and writing the key in the reference's
// layout. That is g, -f, G, -F, then the tree in pre-order; each polynomial has its real parts
// before its imaginary parts.
#ifndef FALCON_EXPAND_SK_WRITE_KEY_HPP
#define FALCON_EXPAND_SK_WRITE_KEY_HPP

#include <cstdint>

#include "common/fft.hpp"
#include "common/interface.hpp"
#include "expand_sk/config.hpp"
#include "expand_sk/memories.hpp"
#include "stages/key/leaf.hpp"

namespace falcon {
namespace expand {

inline void normalise_leaf(uint32_t i, const Binary64& inverse_sigma, Leaves& leaves) {
#pragma HLS INLINE
  const uint32_t node = i / 2 % kMaxPoints;
  const bool right = (i & 1) != 0;
  const uint64_t leaf = right ? leaves.right[node].bits : leaves.left[node].bits;
  const Binary64 normalised = keys::inverse_width<kPipelinedRoots>({leaf}, inverse_sigma);
  if (right) {
    leaves.right[node] = normalised;
  } else {
    leaves.left[node] = normalised;
  }
}

inline void normalise_leaves(Degree degree, Leaves& leaves) {
#pragma HLS INLINE off
  const Binary64 inverse_sigma = {degree.is_1024 ? keys::kInverseSigma1024
                                                 : keys::kInverseSigma512};
  if (kPipelinedRoots) {
  leaf_roots:
    for (uint32_t i = 0; i < degree.n(); ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_FLATTEN off
#pragma HLS LOOP_TRIPCOUNT min=512 max=1024
#pragma HLS DEPENDENCE variable=leaves.left type=inter direction=RAW dependent=false
#pragma HLS DEPENDENCE variable=leaves.right type=inter direction=RAW dependent=false
      normalise_leaf(i, inverse_sigma, leaves);
    }
  } else {
  leaf_roots_in_turn:
    for (uint32_t i = 0; i < degree.n(); ++i) {
#pragma HLS LOOP_TRIPCOUNT min=512 max=1024
      normalise_leaf(i, inverse_sigma, leaves);
    }
  }
}

inline Beat beat_of(Binary64 low, Binary64 high) {
#pragma HLS INLINE
  return {low.bits, high.bits};
}

constexpr uint32_t basis_beats(Degree degree) { return 2 * degree.n(); }

inline void write_basis(Degree degree, const Work& work, Beat* expanded_key) {
#pragma HLS INLINE off
  const uint32_t points = degree.n() / 2;
basis_beats_out:
  for (uint32_t i = 0; i < basis_beats(degree); ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=1024 max=2048
    const bool second_column = (i & points) != 0;
    const bool imaginary = (i & points / 2) != 0;
    // In `work`, the columns are the other way round.
    const uint32_t polynomial = (i & 3 * points) ^ points;
    const uint32_t point = polynomial | (2 * i & (points - 1));
    ComplexPair pair = {};
    read_pair(work.even, work.odd, point, point | 1, pair.first, pair.second);
    expanded_key[i] =
        beat_of(negated_if(second_column, select(imaginary, pair.first.im, pair.first.re)),
                negated_if(second_column, select(imaginary, pair.second.im, pair.second.re)));
  }
}

// A place in the tree's pre-order. A node of p points takes p beats, and its leaves one more.
struct TreeWalk {
  uint32_t points;  // of this node; 0 at the leaves
  uint32_t start;   // of this node in its row
  uint32_t beat;

  void advance() {
    const uint32_t next_start = (start + 1) % kMaxN;
    const uint32_t next_beat = (beat + 1) % kMaxN;
    const bool at_leaves = points == 0;
    const bool done = next_beat >= points;
    // After the leaves comes the largest node that starts beside them.
    const uint32_t next_points = at_leaves ? next_start & ~start : points / 2;
    start = at_leaves ? next_start : start;
    points = (done ? next_points : points) % kMaxN;
    beat = done ? 0 : next_beat;
  }
};

// Wipes each word of the tree and the leaves when it has read it for the last time.
inline void write_tree(Degree degree, Tree& tree, Leaves& leaves, Beat* expanded_key) {
#pragma HLS INLINE off
  const uint32_t beats = degree.expanded_key_bytes() / kBeatBytes - basis_beats(degree);
  TreeWalk walk = {degree.n() / 2, 0, 0};
tree_beats_out:
  for (uint32_t i = 0; i < beats; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_FLATTEN off
#pragma HLS LOOP_TRIPCOUNT min=2560 max=5632
#pragma HLS DEPENDENCE variable=tree.even type=inter direction=RAW dependent=false
#pragma HLS DEPENDENCE variable=tree.odd type=inter direction=RAW dependent=false
#pragma HLS DEPENDENCE variable=leaves.left type=inter direction=RAW dependent=false
#pragma HLS DEPENDENCE variable=leaves.right type=inter direction=RAW dependent=false
    Beat beat = {};
    if (walk.points == 0) {
      const uint32_t node = walk.start % kMaxPoints;
      beat = beat_of(leaves.left[node], leaves.right[node]);
      leaves.left[node] = kZero;
      leaves.right[node] = kZero;
    } else {
      const uint32_t row = 31U - static_cast<uint32_t>(__builtin_clz(walk.points % kMaxN));
      const uint32_t word = tree_word(row, walk.start | (2 * walk.beat & (walk.points - 1)));
      const Complex even = tree.even[word];
      const Complex odd = tree.odd[word];
      // A node of one point has both its parts in one beat, and shares its word with a sibling.
      const bool single = walk.points == 1;
      const bool later = single ? (walk.start & 1) != 0 : (walk.beat & walk.points / 2) != 0;
      const Complex point = select(later, odd, even);
      beat = beat_of(select(single, point.re, select(later, even.im, even.re)),
                     select(single, point.im, select(later, odd.im, odd.re)));
      if (later) {
        tree.even[word] = {};
        tree.odd[word] = {};
      }
    }
    expanded_key[basis_beats(degree) + i] = beat;
    walk.advance();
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

// A refused job computes no tree, but one that a reset cut short may have left its own behind.
inline void wipe_tree(Tree& tree, Leaves& leaves) {
#pragma HLS INLINE off
tree_words:
  for (uint32_t i = 0; i < kTreeWords; ++i) {
#pragma HLS PIPELINE II=1
    tree.even[i] = {};
    tree.odd[i] = {};
    leaves.left[i % kMaxPoints] = kZero;
    leaves.right[i % kMaxPoints] = kZero;
  }
}

}  // namespace expand
}  // namespace falcon

#endif  // FALCON_EXPAND_SK_WRITE_KEY_HPP

// Writes the expanded key in the reference's layout.
// That is g, -f, G, -F, then the tree in pre-order; each polynomial has its real parts
// before its imaginary parts.
#ifndef FALCON_EXPAND_SK_WRITE_KEY_HPP
#define FALCON_EXPAND_SK_WRITE_KEY_HPP

#include <cstdint>

#include "common/fft.hpp"
#include "common/interface.hpp"
#include "expand_sk/memories.hpp"

namespace falcon {
namespace expand {

inline Beat beat_of(Binary64 low, Binary64 high) {
#pragma HLS INLINE
  return {low.bits, high.bits};
}

constexpr uint32_t basis_beats(Degree degree) { return 2 * degree.n(); }

template <typename Memory>
void write_basis(Degree degree, const Memory& basis, Beat* expanded_key) {
#pragma HLS INLINE off
  const uint32_t points = degree.n() / 2;
basis_beats_out:
  for (uint32_t i = 0; i < basis_beats(degree); ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=1024 max=2048
    const bool second_column = (i & points) != 0;
    const bool imaginary = (i & points / 2) != 0;
    // In `basis`, the columns are the other way round.
    const uint32_t polynomial = (i & 3 * points) ^ points;
    const uint32_t point = polynomial | (2 * i & (points - 1));
    const ComplexPair pair = basis.adjacent_points(point, degree);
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

enum Part : uint8_t { kRoot, kFirstSubtree, kSecondSubtree };

// Beats of the expanded key that follow each other, and where the first of them is in the tree.
struct TreeSpan {
  uint32_t first;
  uint32_t beats;
  TreeWalk walk;
};

constexpr TreeSpan whole_tree(Degree degree) {
  const uint32_t first = basis_beats(degree);
  return {first, degree.expanded_key_bytes() / kBeatBytes - first, {degree.n() / 2, 0, 0}};
}

constexpr TreeSpan span_of(Part part, Degree degree) {
  const TreeSpan whole = whole_tree(degree);
  const uint32_t root = degree.n() / 2;
  const uint32_t subtree = (whole.beats - root) / 2;
  const bool is_root = part == kRoot;
  const bool is_second = part == kSecondSubtree;
  return {whole.first + (is_root ? 0 : root) + (is_second ? subtree : 0),
          is_root ? root : subtree,
          {is_root ? root : root / 2, is_second ? root / 2 : 0, 0}};
}

// Wipes each word of the tree and the leaves when it has read it for the last time.
inline void write_tree(TreeSpan span, Tree& tree, Leaves& leaves, Beat* expanded_key) {
#pragma HLS INLINE off
  const uint32_t first = within<13>(span.first);
  const uint32_t beats = within<13>(span.beats);
  TreeWalk walk = {within<10>(span.walk.points), within<10>(span.walk.start), 0};
tree_beats_out:
  for (uint32_t i = 0; i < beats; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_FLATTEN off
#pragma HLS LOOP_TRIPCOUNT min=256 max=5632
#pragma HLS DEPENDENCE variable=tree.even type=inter direction=RAW dependent=false
#pragma HLS DEPENDENCE variable=tree.odd type=inter direction=RAW dependent=false
#ifdef FALCON_PRESET_SMALL
#pragma HLS DEPENDENCE variable=tree.top_even type=inter direction=RAW dependent=false
#pragma HLS DEPENDENCE variable=tree.top_odd type=inter direction=RAW dependent=false
#endif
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
      const Complex even = tree.read(false, word);
      const Complex odd = tree.read(true, word);
      // A node of one point has both its parts in one beat, and shares its word with a sibling.
      const bool single = walk.points == 1;
      const bool later = single ? (walk.start & 1) != 0 : (walk.beat & walk.points / 2) != 0;
      const Complex point = select(later, odd, even);
      beat = beat_of(select(single, point.re, select(later, even.im, even.re)),
                     select(single, point.im, select(later, odd.im, odd.re)));
      if (later) {
        tree.write(false, word, {});
        tree.write(true, word, {});
      }
    }
    expanded_key[first + i] = beat;
    walk.advance();
  }
}

// For a refused job, which may have begun a tree, or follow one that a reset cut short.
inline void wipe_tree(Tree& tree, Leaves& leaves) {
#pragma HLS INLINE off
tree_words:
  for (uint32_t i = 0; i < kTreeWords; ++i) {
#pragma HLS PIPELINE II=1
    tree.write(false, i, {});
    tree.write(true, i, {});
    leaves.left[i % kMaxPoints] = kZero;
    leaves.right[i % kMaxPoints] = kZero;
  }
}

}  // namespace expand
}  // namespace falcon

#endif  // FALCON_EXPAND_SK_WRITE_KEY_HPP

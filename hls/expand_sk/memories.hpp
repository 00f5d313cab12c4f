// The memories of expand_sk. All hold secrets, and all are zero between jobs.
#ifndef FALCON_EXPAND_SK_MEMORIES_HPP
#define FALCON_EXPAND_SK_MEMORIES_HPP

#include <cstdint>

#include "common/complex.hpp"
#include "common/params.hpp"
#include "generated/expand_passes.hpp"

namespace falcon {
namespace expand {

constexpr int kMaxPoints = kMaxN / 2;
constexpr int kTreeWords = kMaxLogN * kMaxPoints / 2;

// One row of 512 points for each level, in banks by the lowest bit of the index. Row h holds the
// l10 of all nodes of 2^h points, from left to right.
//
// In block RAM, 2,560 words are five blocks behind a multiplexer, and 2,048 need none. So the
// `small` preset, which has no URAM, keeps the top two rows apart.
struct Tree {
  static constexpr uint32_t kLowerWords = kSmallPreset ? 2048 : kTreeWords;
  static constexpr uint32_t kTopWords = kSmallPreset ? kTreeWords - kLowerWords : 1;

  Complex even[kLowerWords];
  Complex odd[kLowerWords];
  Complex top_even[kTopWords];
  Complex top_odd[kTopWords];

  static bool is_top(uint32_t word) { return kSmallPreset && (word & kLowerWords) != 0; }

  Complex read(bool is_odd, uint32_t word) const {
#pragma HLS INLINE
    Complex point = {};
    if (is_top(word) && is_odd) {
      point = top_odd[word % kTopWords];
    } else if (is_top(word)) {
      point = top_even[word % kTopWords];
    } else if (is_odd) {
      point = odd[word];
    } else {
      point = even[word];
    }
    return point;
  }

  void write(bool is_odd, uint32_t word, Complex point) {
#pragma HLS INLINE
    if (is_top(word) && is_odd) {
      top_odd[word % kTopWords] = point;
    } else if (is_top(word)) {
      top_even[word % kTopWords] = point;
    } else if (is_odd) {
      odd[word] = point;
    } else {
      even[word] = point;
    }
  }
};

// The children of the nodes of row 0.
struct Leaves {
  Binary64 left[kMaxPoints];
  Binary64 right[kMaxPoints];
};

// The word of either bank of `tree` that holds a point of a row.
inline uint32_t tree_word(uint32_t row, uint32_t point) {
  return (row & 15U) * (kMaxPoints / 2) | (point % kMaxPoints) >> 1;
}

}  // namespace expand
}  // namespace falcon

#endif  // FALCON_EXPAND_SK_MEMORIES_HPP

// The memories of expand_sk. All hold secrets, and all are zero between jobs.
#ifndef FALCON_EXPAND_SK_MEMORIES_HPP
#define FALCON_EXPAND_SK_MEMORIES_HPP

#include <cstdint>

#include "common/complex.hpp"
#include "common/params.hpp"

namespace falcon {
namespace expand {

constexpr int kMaxPoints = kMaxN / 2;
constexpr int kTreeWords = kMaxLogN * kMaxPoints / 2;

// The FFTs of g, f and F need no G, so they can run while it is being recovered.
enum Phase : uint8_t { kBeforeG, kAfterG };

enum Polynomial : uint8_t { kSmallF = 0, kSmallG = 1, kBigF = 2, kBigG = 3 };

// One row of 512 points for each level, in banks by the lowest bit of the index. Row h holds the
// l10 of all nodes of 2^h points, from left to right.
struct Tree {
  Complex even[kTreeWords];
  Complex odd[kTreeWords];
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

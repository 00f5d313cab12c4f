// The sizes and layouts of expand_sk's floating-point memories. All three hold secrets.
//
// work    Parity banks of complex points. First the basis f, g, F, G, packed, n / 2 points each;
//         from point 2048, two areas for the diagonals of one level of the tree and of the next.
// tree    One row of 512 points for each level, in banks by the point's lowest bit. Row h holds the
//         l10 of all nodes of 2^h points, from left to right.
// leaves  The left and the right leaf of each node of row 0.
#ifndef FALCON_EXPAND_SK_MEMORIES_HPP
#define FALCON_EXPAND_SK_MEMORIES_HPP

#include <cstdint>

#include "common/params.hpp"

namespace falcon {
namespace expand {

constexpr int kMaxPoints = kMaxN / 2;
constexpr int kWorkWords = 8 * kMaxPoints / 2;
constexpr int kTreeWords = kMaxLogN * kMaxPoints / 2;

enum Polynomial : uint8_t { kSmallF = 0, kSmallG = 1, kBigF = 2, kBigG = 3 };

// The word of either bank of `tree` that holds a point of a row.
inline uint32_t tree_word(uint32_t row, uint32_t point) {
  return (row & 15U) * (kMaxPoints / 2) | (point % kMaxPoints) >> 1;
}

}  // namespace expand
}  // namespace falcon

#endif  // FALCON_EXPAND_SK_MEMORIES_HPP

// The memories of the two-lane engine. Their word is a cell: two adjacent points, one for each
// lane. Cells lie as the points of stages/sign/memories.hpp do, a level lower.
#ifndef FALCON_SIGN_TREE_CELLS_HPP
#define FALCON_SIGN_TREE_CELLS_HPP

#include <cstdint>

#include "generated/tree_steps.hpp"
#include "stages/sign/engine.hpp"
#include "stages/sign/key_loader.hpp"

namespace falcon {
namespace sign {
namespace tree {

using Cell = ComplexPair;
constexpr uint32_t kCellRows = kWorkRows / 2;
using CellMemory = Cell[2][kCellRows];

// The levels of the tree as in stages/sign/memories.hpp, and then a cell for each twig: its l10,
// and its two leaves. Under ARRAY_PARTITION cyclic factor=2. The basis has the same size, or Vitis
// HLS would build an engine for each.
using KeyMemory = Complex[16 * kMaxPoints];

using falcon::select;

inline Cell select(bool first, Cell a, Cell b) {
#pragma HLS INLINE
  return {select(first, a.first, b.first), select(first, a.second, b.second)};
}

struct CellPair {
  Cell first;
  Cell second;
};

inline CellPair load_cells(const CellMemory memory, Access access) {
#pragma HLS INLINE
  const bool swap = odd_parity(access.first);
  const uint32_t first_row = access.uses_first ? access.first / 2 % kCellRows : 0;
  const uint32_t second_row = access.uses_second ? access.second / 2 % kCellRows : 0;
  const Cell even = memory[0][swap ? second_row : first_row];
  const Cell odd = memory[1][swap ? first_row : second_row];
  return {select(swap, odd, even), select(swap, even, odd)};
}

// An access by banks, worked out while its operands are still on their way.
struct Destination {
  uint16_t even_row;
  uint16_t odd_row;
  bool in_even;
  bool in_odd;
  bool swap;
};

constexpr Destination kNowhere = {};

inline Destination destination_of(Access access) {
#pragma HLS INLINE
  const bool swap = odd_parity(access.first);
  return {exactly<uint16_t>((swap ? access.second : access.first) / 2 % kCellRows),
          exactly<uint16_t>((swap ? access.first : access.second) / 2 % kCellRows),
          swap ? access.uses_second : access.uses_first,
          swap ? access.uses_first : access.uses_second, swap};
}

inline Destination select(bool first, Destination a, Destination b) {
#pragma HLS INLINE
  return {first ? a.even_row : b.even_row, first ? a.odd_row : b.odd_row,
          first ? a.in_even : b.in_even, first ? a.in_odd : b.in_odd, first ? a.swap : b.swap};
}

inline void store_cells(CellMemory memory, bool enabled, Destination to, CellPair cells) {
#pragma HLS INLINE
  if (enabled && to.in_even)
    memory[0][to.even_row % kCellRows] = select(to.swap, cells.second, cells.first);
  if (enabled && to.in_odd)
    memory[1][to.odd_row % kCellRows] = select(to.swap, cells.first, cells.second);
}

struct TwigsInCells {
  static void store(TreeBeat place, Beat beat, KeyMemory tree) {
#pragma HLS INLINE
    store_key_beat(tree, place.in_twig ? kTwigPoints / 2 | place.twig : place.row, place.in_twig,
                   place.in_second_half, beat);
  }
};

// The targets need only the basis's second column, b01 and b11. The first can wait for the closing.
enum Column : uint8_t { kFirstColumn, kSecondColumn };

inline void load_column(const Beat* key, Column column, Degree degree, bool wanted,
                        KeyMemory basis) {
#pragma HLS INLINE off
  const uint32_t beats = basis_beats(degree) / 4;
load_polynomials:
  for (uint32_t row = 0; row < (wanted ? 2U : 0U); ++row) {
#pragma HLS PIPELINE off
#pragma HLS LOOP_TRIPCOUNT min=0 max=2
    const uint32_t first = (row != 0 ? 2 * beats : 0) | (column == kSecondColumn ? beats : 0);
    const Beat* polynomial = key + first;
  load_column:
    for (uint32_t i = 0; i < beats; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=256 max=512
      const BasisBeat place = basis_beat(first | i, degree);
      store_key_beat(basis, place.row, false, place.is_imaginary, polynomial[i]);
    }
  }
}

// The walk starts in the root's second subtree, under t1. The root and its first subtree can wait.
enum Half : uint8_t { kUnderT0, kUnderT1 };

// Returns whether all that it loaded is sound.
inline bool load_half(const Beat* key, Half half, Degree degree, bool wanted, KeyMemory tree) {
#pragma HLS INLINE off
  const uint32_t under_t1 = (tree_beats(degree) - degree.n() / 2) / 2;
  const uint32_t before_t1 = tree_beats(degree) - under_t1;
  const uint32_t beats = wanted ? (half == kUnderT1 ? under_t1 : before_t1) : 0;
  const Beat* first = key + (basis_beats(degree) + (half == kUnderT1 ? before_t1 : 0));
  return load_tree_beats<TwigsInCells>(first, beats, TreeOrder(degree, half == kUnderT1), degree,
                                       tree);
}

}  // namespace tree
}  // namespace sign
}  // namespace falcon

#endif  // FALCON_SIGN_TREE_CELLS_HPP

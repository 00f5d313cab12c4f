// Clears the memories of the two-lane engine, each as soon as the last attempt has done with it.
#ifndef FALCON_SIGN_TREE_WIPING_HPP
#define FALCON_SIGN_TREE_WIPING_HPP

#include <cstdint>

#include "sign_tree/cells.hpp"
#include "sign_tree/trial_supply.hpp"

namespace falcon {
namespace sign {
namespace tree {

// Each wipe clears every row that a job of this degree writes, if `wanted`. Degree 512 uses the
// first half of each polynomial's and each level's places.
constexpr uint32_t used_row(uint32_t count, Degree degree) {
  return within<12>(degree.is_1024 ? count : count / 128 * 256 + count % 128);
}

inline void wipe_key_row(KeyMemory key, uint32_t row) {
#pragma HLS INLINE
  key[2 * row] = kComplexZero;
  key[2 * row + 1] = kComplexZero;
}

inline void wipe_tree(Degree degree, bool wanted, KeyMemory under_t0, KeyMemory under_t1) {
#pragma HLS INLINE off
  const uint32_t level_rows = degree.is_1024 ? 9 * 256 : 8 * 128;
  const uint32_t rows = wanted ? level_rows + degree.n() / 2 : 0;
wipe_tree:
  for (uint32_t i = 0; i < rows; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=0 max=2816
    const uint32_t row =
        i < level_rows ? used_row(i, degree) : kTwigPoints / 2 | (i - level_rows) % kMaxTwigs;
    wipe_key_row(under_t0, row);
    wipe_key_row(under_t1, row);
  }
}

// A column has n / 2 rows. Counting on from the second column's leads through the first's.
inline uint32_t column_row(Column column, uint32_t count, Degree degree) {
#pragma HLS INLINE
  const uint32_t row = used_row(count, degree);
  const bool is_second = (column == kSecondColumn) != (row / 512 % 2 != 0);
  return row / 256 % 2 * 512 + (is_second ? 256 : 0) + row % 256;
}

inline void wipe_first_column(Degree degree, bool wanted, KeyMemory basis) {
#pragma HLS INLINE off
  const uint32_t rows = wanted ? degree.n() / 2 : 0;
wipe_column:
  for (uint32_t i = 0; i < rows; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=0 max=512
    wipe_key_row(basis, column_row(kFirstColumn, i, degree));
  }
}

// All but the tree, and the first column only `with_first_column`.
inline void wipe_work(Degree degree, bool wanted, bool with_first_column, KeyMemory basis,
                      uint64_t generator[kBlockDwords], uint64_t ring[kRingBanks][kRingRows],
                      CellMemory targets, CellMemory samples) {
#pragma HLS INLINE off
  static_assert(kRingRows <= Degree{false}.n() / 2 && kCellRows == Degree{true}.n() / 2,
                "one column's rows reach all");
  const uint32_t rows = wanted ? (with_first_column ? degree.n() : degree.n() / 2) : 0;
wipe_work:
  for (uint32_t i = 0; i < rows; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=0 max=1024
    wipe_key_row(basis, column_row(kSecondColumn, i, degree));
    generator[i % kBlockDwords] = 0;
  wipe_banks:
    for (uint32_t bank = 0; bank < kRingBanks; ++bank) {
#pragma HLS UNROLL
      ring[bank][i % kRingRows] = 0;
      if (bank < 2) targets[bank][i % kCellRows] = {kComplexZero, kComplexZero};
      if (bank < 2) samples[bank][i % kCellRows] = {kComplexZero, kComplexZero};
    }
  }
}

}  // namespace tree
}  // namespace sign
}  // namespace falcon

#endif  // FALCON_SIGN_TREE_WIPING_HPP

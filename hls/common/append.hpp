// Appends a varying number of coefficients a cycle to a banked polynomial.
#ifndef FALCON_COMMON_APPEND_HPP
#define FALCON_COMMON_APPEND_HPP

#include <cstdint>

#include "common/params.hpp"

namespace falcon {

// Writes those of `values` that are `valid` to polynomial[length], polynomial[length + 1], ...,
// stopping at `limit`. The polynomial is under ARRAY_PARTITION cyclic factor=Banks, and each bank
// picks the one value that falls to it. Banks that lie `Columns` apart share that choice.
template <int Banks, int Count, int Columns = Banks>
void append_valid(const uint16_t values[Count], const bool valid[Count], uint32_t length,
                  uint32_t limit, uint16_t polynomial[]) {
#pragma HLS INLINE
  static_assert(Count <= Columns && Banks % Columns == 0, "a column takes one write a cycle");
  constexpr uint32_t kBanksInColumn = Banks / Columns;
append_columns:
  for (uint32_t column = 0; column < Columns; ++column) {
#pragma HLS UNROLL
    const uint32_t rank = (column - length) % Columns;
    const uint32_t row = length / Columns + (column < length % Columns ? 1 : 0);
    uint32_t seen = 0;
    uint16_t chosen = 0;
  append_candidates:
    for (int i = 0; i < Count; ++i) {
#pragma HLS UNROLL
      chosen = seen == rank ? values[i] : chosen;
      seen += valid[i] ? 1 : 0;
    }
  append_banks:
    for (uint32_t i = 0; i < kBanksInColumn; ++i) {
#pragma HLS UNROLL
      if (rank < seen && row < limit / Columns && row % kBanksInColumn == i) {
        polynomial[row / kBanksInColumn * Banks + (i * Columns + column)] = chosen;
      }
    }
  }
}

}  // namespace falcon

#endif  // FALCON_COMMON_APPEND_HPP

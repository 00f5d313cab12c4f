// Appends a varying number of coefficients a cycle to a banked polynomial.
#ifndef FALCON_COMMON_APPEND_HPP
#define FALCON_COMMON_APPEND_HPP

#include <cstdint>

#include "common/params.hpp"

namespace falcon {

// Writes those of `values` that are `valid` to polynomial[length], polynomial[length + 1], ...,
// stopping at `limit`. The polynomial is under ARRAY_PARTITION cyclic factor=Banks, and each bank
// picks the one value that falls to it.
template <int Banks, int Count>
void append_valid(const uint16_t values[Count], const bool valid[Count], uint32_t length,
                  uint32_t limit, uint16_t polynomial[]) {
#pragma HLS INLINE
  static_assert(Count <= Banks, "a bank takes one write a cycle");
append_banks:
  for (uint32_t bank = 0; bank < Banks; ++bank) {
#pragma HLS UNROLL
    const uint32_t rank = (bank - length) % Banks;
    const uint32_t row = length / Banks + (bank < length % Banks ? 1 : 0);
    uint32_t seen = 0;
    uint16_t chosen = 0;
  append_candidates:
    for (int i = 0; i < Count; ++i) {
#pragma HLS UNROLL
      chosen = seen == rank ? values[i] : chosen;
      seen += valid[i] ? 1 : 0;
    }
    if (rank < seen && row < limit / Banks) polynomial[row * Banks + bank] = chosen;
  }
}

}  // namespace falcon

#endif  // FALCON_COMMON_APPEND_HPP

// Small functions of an integer's bits.
#ifndef FALCON_COMMON_BITS_HPP
#define FALCON_COMMON_BITS_HPP

#include <cstdint>

#include "common/ranges.hpp"

namespace falcon {

// The exponent of a power of two below 2^16.
constexpr uint32_t exponent_of(uint32_t bit) {
  return ((bit & 0xAAAAU) != 0 ? 1U : 0U) | ((bit & 0xCCCCU) != 0 ? 2U : 0U) |
         ((bit & 0xF0F0U) != 0 ? 4U : 0U) | ((bit & 0xFF00U) != 0 ? 8U : 0U);
}

// For a count from 1 to 1023.
inline uint32_t trailing_zeros(uint32_t count) {
#pragma HLS INLINE
  return exponent_of(count & ~(count - 1) & 0x3FFU);
}

template <int Bits>
uint32_t reversed(uint32_t value) {
#pragma HLS INLINE
  uint32_t result = 0;
reversed_bits:
  for (int i = 0; i < Bits; ++i) {
#pragma HLS UNROLL
    result |= (value >> i & 1) << (Bits - 1 - i);
  }
  return result;
}

}  // namespace falcon

#endif  // FALCON_COMMON_BITS_HPP

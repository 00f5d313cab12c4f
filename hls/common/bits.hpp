// Hints on widths, and small functions of an integer's bits.
#ifndef FALCON_COMMON_BITS_HPP
#define FALCON_COMMON_BITS_HPP

#include <cstdint>

// States a range that the widths rely on. C simulation and the fuzzers stop where it fails.
#ifndef FALCON_ASSUME
#define FALCON_ASSUME(condition) static_cast<void>(0)
#endif

namespace falcon {

// These two tell the compilers how few bits a value has, with its sign or without one.
template <int Bits>
constexpr int32_t narrow(int32_t value) {
  return static_cast<int32_t>(static_cast<uint32_t>(value) << (32 - Bits)) >> (32 - Bits);
}

template <int Bits>
constexpr uint32_t within(uint32_t value) {
  return value & ((1U << Bits) - 1);
}

// The exponent of the lowest set bit, for a count from 1 to 1023.
inline uint32_t trailing_zeros(uint32_t count) {
#pragma HLS INLINE
  const uint32_t lowest = count & ~(count - 1) & 0x3FFU;
  return ((lowest & 0x2AAU) != 0 ? 1U : 0U) | ((lowest & 0x0CCU) != 0 ? 2U : 0U) |
         ((lowest & 0x0F0U) != 0 ? 4U : 0U) | ((lowest & 0x300U) != 0 ? 8U : 0U);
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

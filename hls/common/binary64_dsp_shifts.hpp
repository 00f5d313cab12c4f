// The adders' shifters, with every shift below 16 done as a product with a power of two. An adder
// then takes four DSPs, fewer LUTs and three more cycles, and gives the same bits.
#ifndef FALCON_COMMON_BINARY64_DSP_SHIFTS_HPP
#define FALCON_COMMON_BINARY64_DSP_SHIFTS_HPP

#include <cstdint>

#include "common/binary64.hpp"

namespace falcon {
namespace binary64 {

// The low 52 bits of `word` times `power`, in two parts that meet at bit 26. No bits overlap, so
// the second DSP's adder joins them, and `above` at bit 52.
struct ScaledHalves {
  uint64_t low;
  uint64_t high;
};

inline ScaledHalves times_power(uint64_t word, uint64_t power, uint64_t above) {
#pragma HLS INLINE
  const uint64_t low = low_bits(word, 26) * power;
  return {low_bits(low, 26), low_bits(word >> 26, 26) * power + (above << 26 | low >> 26)};
}

}  // namespace binary64

// See LogicShifts.
struct DspShifts {
  static binary64::Shifted right(uint64_t significand, uint32_t distance) {
#pragma HLS INLINE
    using namespace binary64;
    // A zero is a significand without its hidden bit.
    const uint64_t power = (significand >> 52 & 1) << 15 >> (distance & 15U);
    const ScaledHalves fine = times_power(significand, power, power);
    const uint64_t word = low_bits(fine.high, 42) << 13 | fine.low >> 13;
    return shift_by_digit<16>({word, low_bits(fine.low, 13) != 0}, distance);
  }

  static binary64::Justified left(uint64_t total) {
#pragma HLS INLINE
    using namespace binary64;
    const Justified coarse = justify_by_digit<16>({total << 8, 0});
    const uint64_t word = coarse.word >> 8;
    const uint32_t distance = justify<16>(word >> 40).distance;
    const uint64_t top = low_bits(word >> 52 << distance, 4);
    const ScaledHalves fine = times_power(word, uint64_t{1} << (distance & 15U), top);
    return {fine.high << 34 | fine.low << 8, coarse.distance | distance};
  }
};

}  // namespace falcon

#endif  // FALCON_COMMON_BINARY64_DSP_SHIFTS_HPP

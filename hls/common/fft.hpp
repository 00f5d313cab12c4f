// The butterflies of Falcon's FFT and their addresses. A polynomial of degree n is n / 2 complex
// points; before the transform, point j is coefficient j plus i times coefficient j + n / 2.
//
// Points that differ in one index bit differ in parity. So in two banks, chosen by the parity of
// the index, every butterfly finds one operand in each: FFT at any distance, split and merge alike.
#ifndef FALCON_COMMON_FFT_HPP
#define FALCON_COMMON_FFT_HPP

#include <cstdint>

#include "common/complex.hpp"
#include "generated/fft_roots.hpp"

namespace falcon {

// Split and merge of a polynomial of p points use root p + u for the points 2u and 2u + 1.
inline Complex fft_root(uint32_t index) {
#pragma HLS INLINE
  return {{kRootRe[index & 1023U]}, {kRootIm[index & 1023U]}};
}

struct ComplexPair {
  Complex first;
  Complex second;
};

inline ComplexPair swapped_if(bool swap, ComplexPair pair) {
#pragma HLS INLINE
  return {select(swap, pair.second, pair.first), select(swap, pair.first, pair.second)};
}

// The step of the FFT and of merge.
template <typename Shifts = LogicShifts>
ComplexPair forward_butterfly(ComplexPair in, Complex root) {
#pragma HLS INLINE
  const SumAndDifference<Complex> out =
      add_and_subtract<Shifts>(in.first, multiply<Shifts>(in.second, root));
  return {out.sum, out.difference};
}

// The step of the inverse FFT, which ends by scaling with 2^(1 - logn), and of split, which halves.
template <typename Shifts = LogicShifts>
ComplexPair inverse_butterfly(ComplexPair in, Complex root) {
#pragma HLS INLINE
  const SumAndDifference<Complex> mixed = add_and_subtract<Shifts>(in.first, in.second);
  return {mixed.sum, multiply<Shifts>(mixed.difference, conjugate(root))};
}

// Makes room in `count` for the bit in which a butterfly's two indices differ.
inline uint32_t with_zero_at(uint32_t bit, uint32_t count) {
  const uint32_t below = (1U << (bit & 15U)) - 1;
  return (count & ~below) << 1 | (count & below);
}

struct ButterflyAddress {
  uint32_t first;
  uint32_t second;
  uint32_t root;
};

// Butterfly `count` (of n / 4) of the in-place stage that pairs points 2^log_distance apart. The
// FFT takes log_distance from logn - 2 down to 0, the inverse upwards; logn = 1 has no stage.
inline ButterflyAddress butterfly_address(uint32_t logn, uint32_t log_distance, uint32_t count) {
  const uint32_t distance = 1U << (log_distance & 15U);
  const uint32_t first = with_zero_at(log_distance, count);
  return {first, first | distance, ((1U << (logn & 15U) >> 1) | count) >> (log_distance & 15U)};
}

inline bool odd_parity(uint32_t index) {
  const uint32_t byte = index ^ index >> 8;
  const uint32_t nibble = byte ^ byte >> 4;
  const uint32_t pair = nibble ^ nibble >> 2;
  return ((pair ^ pair >> 1) & 1) != 0;
}

// A memory of `2 * Rows` values is `Value even[Rows], odd[Rows]`. These move two values whose
// indices, below 2^16, differ in parity; a read may also name one index twice. `Value` needs
// `select`. For more lanes, make it a struct of several points.
template <typename Value>
void read_pair(const Value even[], const Value odd[], uint32_t first_index, uint32_t second_index,
               Value& first, Value& second) {
#pragma HLS INLINE
  const bool swap = odd_parity(first_index);
  const Value from_even = even[(swap ? second_index : first_index) >> 1];
  const Value from_odd = odd[(swap ? first_index : second_index) >> 1];
  first = select(swap, from_odd, from_even);
  second = select(odd_parity(second_index), from_odd, from_even);
}

template <typename Value>
void write_pair(Value even[], Value odd[], uint32_t first_index, uint32_t second_index, Value first,
                Value second) {
#pragma HLS INLINE
  const bool swap = odd_parity(first_index);
  even[(swap ? second_index : first_index) >> 1] = select(swap, second, first);
  odd[(swap ? first_index : second_index) >> 1] = select(swap, first, second);
}

}  // namespace falcon

#endif  // FALCON_COMMON_FFT_HPP

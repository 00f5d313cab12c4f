// Squared norms.
#ifndef FALCON_COMMON_SQUARES_HPP
#define FALCON_COMMON_SQUARES_HPP

#include <cstdint>

namespace falcon {

// Sums Count squares as a tree.
template <int Count>
uint32_t sum_of_squares(const uint16_t magnitudes[], int first) {
#pragma HLS INLINE
  return sum_of_squares<Count / 2>(magnitudes, first) +
         sum_of_squares<Count / 2>(magnitudes, first + Count / 2);
}

template <>
inline uint32_t sum_of_squares<1>(const uint16_t magnitudes[], int first) {
#pragma HLS INLINE
  return static_cast<uint32_t>(magnitudes[first]) * magnitudes[first];
}

}  // namespace falcon

#endif  // FALCON_COMMON_SQUARES_HPP

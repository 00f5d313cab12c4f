// Draws a candidate f, g from SHAKE256, and applies the two tests that need only integers.
#ifndef FALCON_KEYGEN_CANDIDATE_HPP
#define FALCON_KEYGEN_CANDIDATE_HPP

#include <cstdint>

#include "common/shake.hpp"
#include "generated/gaussian_table.hpp"
#include "keygen/step.hpp"

namespace falcon {
namespace keygen_core {

// A draw takes two words. A polynomial is 1,024 draws, so at degree 512 a coefficient sums two.
constexpr uint32_t kDrawsPerPolynomial = kMaxN;
constexpr uint32_t kStreamBlocks = 28;
constexpr uint32_t kStreamWords = kStreamBlocks * kRateWords;
constexpr uint32_t kStreamDraws = kStreamWords / 2;
static_assert(kStreamDraws % 2 == 0, "a refill must not fall between the draws of a coefficient");

constexpr uint32_t kGaussianEntries = sizeof(kKeyGaussian) / sizeof(kKeyGaussian[0]);
constexpr uint32_t kMaxSquaredNorm = 16822;  // 1.17^2 q, rounded down

// The first word gives the sign and decides on zero. The second gives the size.
inline int8_t gaussian(uint64_t first, uint64_t second) {
#pragma HLS INLINE
  constexpr uint64_t kUniformBits = ~uint64_t{0} >> 1;
  uint8_t size = 1;
gaussian_entries:
  for (uint32_t k = 1; k < kGaussianEntries; ++k) {
#pragma HLS UNROLL
    size += (second & kUniformBits) < kKeyGaussian[k] ? 1 : 0;
  }
  size = (first & kUniformBits) < kKeyGaussian[0] ? 0 : size;
  return static_cast<int8_t>(first > kUniformBits ? -size : size);
}

// The sponge's sink. A block leaves it while the next is made, unless the preset is `small`.
class DrawSink : public StreamSink {
 public:
  static constexpr bool kOverlaps = !kSmallPreset;
  using StreamSink::StreamSink;
};

// SHAKE256(seed), which runs on from one candidate to the next.
struct StreamPosition {
  bool started;
  uint8_t draws_left;
};

// Each polynomial's last coefficient is drawn again until the sum of all is odd, which makes its
// resultant odd. f and g also go to the store.
inline void draw_candidate(Degree degree, const Beat* seed, uint32_t seed_len,
                           StreamPosition& position, uint64_t stream[kStreamWords], int8_t f[kMaxN],
                           int8_t g[kMaxN], uint32_t store[kStoreWords]) {
#pragma HLS INLINE
  uint16_t drawn = 0;
  bool is_g = false;
  bool odd_sum = false;
  bool complete = false;
draw_runs:
  while (!complete) {
#pragma HLS LOOP_TRIPCOUNT min=10 max=14
    if (position.draws_left == 0) {
      const uint64_t no_nonce[kNonceWords] = {};
      shake256<kChunkBufferBeats, DrawSink>(position.started ? kShakeMore : kShakeData, no_nonce,
                                            seed, seed_len, kStreamBlocks, stream);
      position = {true, kStreamDraws};
    }
    const uint32_t wanted = kDrawsPerPolynomial - drawn;
    const auto count =
        static_cast<uint8_t>(wanted < position.draws_left ? wanted : position.draws_left);
    int8_t value = 0;
  draw_values:
    for (uint8_t i = 0; i < count; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=1 max=238
      const auto at = static_cast<uint8_t>(kStreamDraws - position.draws_left + i);
      const int8_t sample = gaussian(stream[2 * at], stream[2 * at + 1]);
      const uint32_t index = (degree.is_1024 ? drawn + i : (drawn + i) / 2) % kMaxN;
      value = static_cast<int8_t>(sample + (degree.is_1024 || i % 2 == 0 ? 0 : value));
      odd_sum = odd_sum != ((sample & 1) != 0);
      store[kBasisAddress + (is_g ? degree.n() : 0) + index] = value & kWordMask;
      if (is_g) {
        g[index] = value;
      } else {
        f[index] = value;
      }
    }
    position.draws_left -= count;
    drawn += count;
    if (drawn == kDrawsPerPolynomial && odd_sum) {
      complete = is_g;
      is_g = true;
      drawn = 0;
      odd_sum = false;
    } else if (drawn == kDrawsPerPolynomial) {
      drawn -= degree.is_1024 ? 1 : 2;
      odd_sum = (value & 1) != 0;
    }
  }
}

// Whether f and g fit the private key's fields, and (f, g) is short enough.
inline bool is_short(Degree degree, const int8_t f[kMaxN], const int8_t g[kMaxN]) {
#pragma HLS INLINE off
  const int32_t limit =
      degree.is_1024 ? 1 << (Degree{true}.fg_bits() - 1) : 1 << (Degree{false}.fg_bits() - 1);
  bool in_range = true;
  uint32_t squared_norm = 0;
measure_candidate:
  for (uint32_t i = 0; i < degree.n(); ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=512 max=1024
    const int8_t a = f[i];
    const int8_t b = g[i];
    in_range &= -limit < a && a < limit && -limit < b && b < limit;
    squared_norm += a * a + b * b;
  }
  return in_range && squared_norm <= kMaxSquaredNorm;
}

}  // namespace keygen_core
}  // namespace falcon

#endif  // FALCON_KEYGEN_CANDIDATE_HPP

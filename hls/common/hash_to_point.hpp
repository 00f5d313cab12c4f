// HashToPoint (specification, algorithm 3): from SHAKE256(nonce, message) to a polynomial mod q.
//
// This is the constant-time form, and it serves all three signature formats. It always looks at
// the same number of 16-bit samples, the reference's count, of which fewer than n are usable with
// a probability below 2^-256. Short of that, the variable-time form gives the same point.
#ifndef FALCON_COMMON_HASH_TO_POINT_HPP
#define FALCON_COMMON_HASH_TO_POINT_HPP

#include <cstdint>

#include "common/append.hpp"
#include "common/modq.hpp"
#include "common/params.hpp"
#include "common/sponge.hpp"

namespace falcon {

// n + 205 and n + 287, from the reference's hash_to_point_ct, rounded up to whole words.
constexpr uint32_t point_samples(Degree degree) { return degree.is_1024 ? 1312 : 720; }
// What to ask of shake256, and the room that its output needs.
constexpr uint32_t point_blocks(Degree degree) { return degree.is_1024 ? 20 : 11; }
constexpr uint32_t kPointStreamWords = point_blocks(Degree{true}) * kRateWords;
static_assert(point_samples(Degree{false}) * 2 <= point_blocks(Degree{false}) * kRateBytes, "");
static_assert(point_samples(Degree{true}) * 2 <= point_blocks(Degree{true}) * kRateBytes, "");

// `point` is under ARRAY_PARTITION cyclic factor=Banks, and min(Banks, 4) samples pass a cycle.
template <int Banks>
void hash_to_point(const uint64_t stream[], Degree degree, uint16_t point[kMaxN]) {
#pragma HLS INLINE
  constexpr int kSamples = Banks < 4 ? Banks : 4;
  uint16_t length = 0;
sample_point:
  for (uint32_t first = 0; first < point_samples(degree); first += kSamples) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=720/kSamples max=1312/kSamples
    const uint64_t word = swap_bytes(stream[first / 4]) << (16 * (first % 4 / kSamples * kSamples));
    uint16_t values[kSamples];
    bool valid[kSamples];
#pragma HLS ARRAY_PARTITION variable=values type=complete
#pragma HLS ARRAY_PARTITION variable=valid type=complete
    uint32_t accepted = 0;
  reduce_samples:
    for (int i = 0; i < kSamples; ++i) {
#pragma HLS UNROLL
      const uint32_t sample = field_of(word, i, 16);
      valid[i] = sample < 5 * kQ;
      values[i] = reduce_sample(sample).value;
      accepted += valid[i] ? 1 : 0;
    }
    append_valid<Banks, kSamples>(values, valid, length, degree.n(), point);
    length = (length + accepted) % 2048;
  }
}

}  // namespace falcon

#endif  // FALCON_COMMON_HASH_TO_POINT_HPP

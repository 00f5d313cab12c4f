// Turns SHAKE256's output into Gaussian draws, as it leaves the sponge.
#ifndef FALCON_KEYGEN_DRAWS_HPP
#define FALCON_KEYGEN_DRAWS_HPP

#include <cstdint>

#include "common/bits.hpp"
#include "common/fft.hpp"
#include "common/shake.hpp"
#include "generated/gaussian_table.hpp"

namespace falcon {
namespace keygen_core {

// A draw takes two words, and a candidate 2,048 draws and a few. They are kept in pairs, since a
// coefficient of degree 512 sums two.
constexpr uint32_t kStreamBlocks = 244;
constexpr uint32_t kDrawPairs = kStreamBlocks * kRateWords / 4;
static_assert(kStreamBlocks % 4 == 0, "a refill must not fall within a pair of draws");

constexpr uint32_t kGaussianEntries = sizeof(kKeyGaussian) / sizeof(kKeyGaussian[0]);
constexpr uint64_t kUniformBits = ~uint64_t{0} >> 1;

// A draw's first word gives its sign, and decides on zero.
struct DrawSign {
  bool is_negative;
  bool is_zero;
};

inline DrawSign draw_sign(uint64_t first) {
#pragma HLS INLINE
  return {first > kUniformBits, (first & kUniformBits) < kKeyGaussian[0]};
}

// Its second word gives the size.
inline uint8_t gaussian(DrawSign sign, uint64_t second) {
#pragma HLS INLINE
  uint8_t size = 1;
gaussian_entries:
  for (uint32_t k = 1; k < kGaussianEntries; ++k) {
#pragma HLS UNROLL
    size += (second & kUniformBits) < kKeyGaussian[k] ? 1 : 0;
  }
  size = sign.is_zero ? 0 : size;
  return wrapped<uint8_t>(sign.is_negative ? -size : size);
}

// A draw takes seven bits of its byte. The pair's top bit makes its parity even: a flipped bit
// would give a sound key that differs from the seed's own in one coefficient, and the two public
// keys together would reveal f.
constexpr int kDrawBits = 7;

inline uint16_t packed_pair(uint8_t first, uint8_t second) {
#pragma HLS INLINE
  const uint32_t draws = wrap<kDrawBits>(second) << 8 | wrap<kDrawBits>(first);
  return exactly<uint16_t>((odd_parity(draws) ? 0x8000U : 0U) | draws);
}

// A block leaves the sponge while the next is made, unless the preset is `small`.
class DrawSink {
 public:
  using Element = uint16_t;
  static constexpr bool kOverlaps = !kSmallPreset;

  explicit DrawSink(const SpongeJob& /*job*/) {}

  void take(WordPair words, bool has_first, bool has_second, uint16_t pairs[]) {
#pragma HLS INLINE
    const bool is_begun = words_ % 2 != 0;
    const bool starts_second = !kOverlaps && is_begun;
    const bool ends_second = !kOverlaps && !is_begun;
    const DrawSign sign = draw_sign(starts_second ? words.second : words.first);
    const uint8_t draw = gaussian({ends_second ? sign.is_negative : sign_.is_negative,
                                   ends_second ? sign.is_zero : sign_.is_zero},
                                  ends_second ? words.second : words.first);
    if (is_begun ? has_first : has_second) {
      pairs[within<11>(words_ / 4U)] = packed_pair(last_, draw);
      last_ = draw;
    }
    if (has_first) sign_ = sign;
    words_ += has_first ? (has_second ? 2 : 1) : 0;
  }

 private:
  uint16_t words_ = 0;
  DrawSign sign_ = {};
  uint8_t last_ = 0;
};

// Fills `pairs` from the stream of SHAKE256(seed).
static inline void refill(ShakeCommand command, const Beat* seed, uint32_t seed_len,
                          uint16_t pairs[kDrawPairs]) {
#pragma HLS INLINE off
  const uint64_t no_nonce[kNonceWords] = {};
  static SpongeSlice parked[kTurnSteps];
  shake256<kChunkBufferBeats, DrawSink>(command, no_nonce, seed, seed_len, kStreamBlocks, parked,
                                        pairs);
}

}  // namespace keygen_core
}  // namespace falcon

#endif  // FALCON_KEYGEN_DRAWS_HPP

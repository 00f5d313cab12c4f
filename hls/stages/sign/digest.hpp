// All of a signature's hashing: the generator's key from the seed, and the point from the message.
#ifndef FALCON_STAGES_SIGN_DIGEST_HPP
#define FALCON_STAGES_SIGN_DIGEST_HPP

#include <cstdint>

#include "common/binary64_convert.hpp"
#include "common/fft.hpp"
#include "common/hash_to_point.hpp"
#include "common/shake.hpp"
#include "stages/sign/config.hpp"
#include "stages/sign/generator.hpp"
#include "stages/sign/memories.hpp"

namespace falcon {
namespace sign {

constexpr uint32_t kGeneratorKeyWords = 7;
static_assert(kMaxAttempts * kGeneratorKeyWords <= point_blocks(Degree{false}) * kRateWords,
              "the point's stream overwrites every generator key");

inline void read_nonce(const Beat* entropy, uint64_t nonce[kNonceWords]) {
#pragma HLS INLINE
read_nonce:
  for (uint32_t i = 0; i < kNonceBeats; ++i) {
#pragma HLS PIPELINE II=2
    const Beat beat = entropy[i];
    nonce[2 * i] = beat.low;
    if (2 * i + 1 < kNonceWords) nonce[2 * i + 1] = beat.high;
  }
}

inline GeneratorKey read_generator_key(const uint64_t stream[], uint32_t first) {
#pragma HLS INLINE
  GeneratorKey key = {};
read_generator_key:
  for (uint32_t i = 0; i < kGeneratorKeyWords; ++i) {
#pragma HLS PIPELINE II=1
    const uint32_t low = static_cast<uint32_t>(key.counter);
    const uint32_t high = static_cast<uint32_t>(key.counter >> 32);
    key = {{key.b.w2, key.b.w3, key.c.w0, key.c.w1},
           {key.c.w2, key.c.w3, key.d.w0, key.d.w1},
           {key.d.w2, key.d.w3, low, high},
           stream[first + i]};
  }
  return key;
}

// Coefficients `first` and `first` + 1 of a polynomial are the same part of two adjacent points.
struct Parts {
  uint32_t point;
  bool imaginary;
};

inline Parts parts_of(uint32_t first, Degree degree) {
  const uint32_t points = degree.n() / 2;
  return {first & (points - 1), (first & points) != 0};
}

// A coefficient modulo q, or one of a private key.
inline Binary64 from_coefficient(uint16_t value) {
#pragma HLS INLINE
  return from_integer<15>(value % 16384);
}
inline Binary64 from_coefficient(int8_t value) {
#pragma HLS INLINE
  return from_integer<8>(value);
}

// Writes the point to the top z0, where the opening run expects it.
template <typename Integer, uint32_t Rows>
void import_point(const Integer point[], Degree degree, Complex samples[2][Rows]) {
#pragma HLS INLINE
import_point:
  for (uint32_t i = 0; i < degree.n() / 2; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=256 max=512
    const Parts parts = parts_of(2 * i, degree);
    const uint32_t address = degree.n() | parts.point;
    const bool swap = odd_parity(address);
    const Integer first = point[2 * i];
    const Integer second = point[2 * i + 1];
    const Binary64 for_even = from_coefficient(swap ? second : first);
    const Binary64 for_odd = from_coefficient(swap ? first : second);
    if (parts.imaginary) {
      samples[0][address / 2].im = for_even;
      samples[1][address / 2].im = for_odd;
    } else {
      samples[0][address / 2].re = for_even;
      samples[1][address / 2].re = for_odd;
    }
  }
}

// A retry hashes everything again, so that no sponge state outlives this call. With `scrubs` it
// only clears its memories, of whatever a job that was cut short left there.
template <uint32_t BufferBeats>
static GeneratorKey hash_job(bool scrubs, const Beat* message, const Beat* entropy, Item item,
                             uint32_t attempt, Degree degree, uint64_t nonce[kNonceWords],
                             uint16_t point[kMaxN]) {
#pragma HLS INLINE
  static uint64_t stream[kPointStreamWords];
#pragma HLS ARRAY_PARTITION variable=stream type=cyclic factor=2
  if (scrubs) {
    shake256<BufferBeats>(kShakeWipe, nonce, entropy, kMaxMessageBytes, 0, stream);
  scrub_stream:
    for (uint32_t i = 0; i < kPointStreamWords; ++i) {
#pragma HLS PIPELINE II=1
      stream[i] = 0;
    }
    return {};
  }
  const Beat* own_entropy = entropy + item.extra_offset / kBeatBytes;
  const uint32_t seed_len = item.extra_len - kSeedOffset;
  const uint32_t earlier = attempt % kMaxAttempts;
  read_nonce(own_entropy, nonce);
  // Two keys fit a block.
  shake256<BufferBeats>(kShakeData, nonce, own_entropy + kSeedOffset / kBeatBytes, seed_len,
                        earlier / 2 + 1, stream);
  const GeneratorKey key = read_generator_key(stream, earlier * kGeneratorKeyWords);
  shake256<BufferBeats>(kShakeNonceAndData, nonce, message + item.message_offset / kBeatBytes,
                        item.message_len, point_blocks(degree), stream);
  shake256<BufferBeats>(kShakeWipe, nonce, own_entropy, seed_len, 0, stream);
  hash_to_point<kPointBanks>(stream, degree, point);
  return key;
}

static inline GeneratorKey digest(bool scrubs, const Beat* message, const Beat* entropy, Item item,
                                  uint32_t attempt, Degree degree, uint64_t nonce[kNonceWords],
                                  uint16_t point[kMaxN], Complex samples[2][kWorkRows]) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function limit=1 instances=shake256<kChunkBufferBeats,StreamSink>
  const GeneratorKey key =
      hash_job<kChunkBufferBeats>(scrubs, message, entropy, item, attempt, degree, nonce, point);
  if (!scrubs) import_point(point, degree, samples);
  return key;
}

}  // namespace sign
}  // namespace falcon

#endif  // FALCON_STAGES_SIGN_DIGEST_HPP

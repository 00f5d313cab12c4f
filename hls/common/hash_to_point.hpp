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
#include "common/parts.hpp"
#include "common/shake.hpp"
#include "common/sponge.hpp"

namespace falcon {

// n + 205 and n + 287, from the reference's hash_to_point_ct, rounded up to whole words.
constexpr uint32_t point_samples(Degree degree) { return degree.is_1024 ? 1312 : 720; }
// What to ask of shake256, and the room that its output needs.
constexpr uint32_t point_blocks(Degree degree) { return degree.is_1024 ? 20 : 11; }
constexpr uint32_t kPointStreamWords = point_blocks(Degree{true}) * kRateWords;
static_assert(point_samples(Degree{false}) * 2 <= point_blocks(Degree{false}) * kRateBytes, "");
static_assert(point_samples(Degree{true}) * 2 <= point_blocks(Degree{true}) * kRateBytes, "");

// Appends the usable ones among the first `Count` samples of `word`, which is big-endian.
template <int Banks, int Count, int Columns = Banks>
class PointSampler {
 public:
  PointSampler() = default;
  explicit PointSampler(uint16_t length) : length_(length % 2048) {}

  uint16_t length() const { return length_; }

  // With `keeps_all`, the samples are stored as they are.
  void take(uint64_t word, bool exists, bool keeps_all, uint32_t limit, uint16_t point[]) {
#pragma HLS INLINE
    uint16_t values[Count];
    bool valid[Count];
#pragma HLS ARRAY_PARTITION variable=values type=complete
#pragma HLS ARRAY_PARTITION variable=valid type=complete
    uint32_t accepted = 0;
  reduce_samples:
    for (int i = 0; i < Count; ++i) {
#pragma HLS UNROLL
      const uint32_t sample = field_of(word, i, 16);
      valid[i] = exists && (keeps_all || sample < 5 * kQ);
      values[i] = exactly<uint16_t>(keeps_all ? sample : reduce_sample(sample).value);
      accepted += valid[i] ? 1 : 0;
    }
    append_valid<Banks, Count, Columns>(values, valid, length_, limit, point);
    length_ = (length_ + accepted) % 2048;
  }

 private:
  uint16_t length_ = 0;
};

// `point` is under ARRAY_PARTITION cyclic factor=Banks, and min(Banks, 4) samples pass a cycle.
template <int Banks, bool InParts = false>
void hash_to_point(const uint64_t stream[], Degree degree, uint16_t point[]) {
#pragma HLS INLINE
  constexpr int kSamples = Banks < 4 ? Banks : 4;
  PointSampler<Banks, kSamples> sampler;
sample_point:
  for (uint32_t first = 0; first < point_samples(degree);
       first = counted<InParts, 11>(first + kSamples)) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=720/kSamples max=1312/kSamples
    const uint64_t word = swap_bytes(stream[first / 4]) << (16 * (first % 4 / kSamples * kSamples));
    sampler.take(word, true, false, degree.n(), point);
  }
}

// The sponge's sink that samples the point as it is squeezed. It may write past coefficient n.
// With `Seeds`, the output of a string with no nonce or state is kept, as big-endian samples.
template <int Banks, bool Seeds = false>
class PointSink {
 public:
  using Element = uint16_t;
  static constexpr bool kOverlaps = true;

  explicit PointSink(const SpongeJob& job) : is_seed_(Seeds && !job.has_nonce && !job.has_state) {}

  void take(WordPair words, bool has_first, bool /*has_second*/, uint16_t point[]) {
#pragma HLS INLINE
    sampler_.take(swap_bytes(words.first), has_first, is_seed_, kMaxN, point);
  }

 private:
  PointSampler<Banks, 4> sampler_;
  bool is_seed_;
};

// The room that hash_message_to_point needs for a point.
constexpr uint32_t point_room(Degree degree) { return kSmallPreset ? degree.n() : kMaxN; }

constexpr ShakeCommand command_for(MessagePart part) {
  return part.resumes ? kShakeStateAndData : kShakeNonceAndData;
}
constexpr uint32_t blocks_for(MessagePart part, Degree degree) {
  return part.goes_on ? 0 : point_blocks(degree);
}

// The point of a message in host memory or, if the message goes on, only the state in `parked`.
// The `small` preset stores the stream and samples it then.
template <int Banks, bool InParts = true>
static void hash_part_to_point(MessagePart part, const uint64_t nonce[kNonceWords],
                               const Beat* message, uint32_t len, Degree degree,
                               SpongeSlice parked[kTurnSteps], uint16_t point[]) {
#pragma HLS INLINE
  if (kSmallPreset) {
    static uint64_t stream[kPointStreamWords];
#pragma HLS ARRAY_PARTITION variable=stream type=cyclic factor=2
    shake256<kChunkBufferBeats, StreamSink, InParts, InParts>(
        command_for(part), nonce, message, len, blocks_for(part, degree), parked, stream);
    if (!part.goes_on) hash_to_point<Banks, InParts>(stream, degree, point);
  } else {
    shake256<kChunkBufferBeats, PointSink<Banks>, InParts>(command_for(part), nonce, message, len,
                                                           blocks_for(part, degree), parked, point);
  }
}

template <int Banks>
static void hash_message_to_point(const uint64_t nonce[kNonceWords], const Beat* message,
                                  uint32_t len, Degree degree, uint16_t point[]) {
#pragma HLS INLINE
  static SpongeSlice parked[kTurnSteps];
  hash_part_to_point<Banks, false>(kWholeMessage, nonce, message, len, degree, parked, point);
}

}  // namespace falcon

#endif  // FALCON_COMMON_HASH_TO_POINT_HPP

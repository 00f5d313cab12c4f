// Hashes a message to its point, at once or in two shares.
//
// A single job has no other item to keep the sponge busy. So its hash opens while the signature is
// decoded, and is closed during the multiplication.
#ifndef FALCON_VERIFY_HASHING_HPP
#define FALCON_VERIFY_HASHING_HPP

#include <cstdint>

#include "common/hash_to_point.hpp"
#include "common/interface.hpp"
#include "common/params.hpp"
#include "common/parts.hpp"
#include "common/shake.hpp"
#include "common/sponge.hpp"
#include "stages/verify/config.hpp"

namespace falcon {
namespace verifier {

enum HashShare : uint8_t { kWholeHash, kOpeningShare, kClosingShare };

// With a short message, these take about as long as the decoder.
constexpr uint32_t opening_blocks(Degree degree) { return degree.is_1024 ? 9 : 3; }

constexpr uint32_t blocks_of(HashShare share, Degree degree) {
  if (share == kOpeningShare) return opening_blocks(degree);
  return share == kWholeHash ? point_blocks(degree) : point_blocks(degree) - opening_blocks(degree);
}

// A PointSink that goes on where the last one stopped, unless its job ends a string.
class ResumingPointSink {
 public:
  using Element = uint16_t;
  static constexpr bool kOverlaps = true;

  explicit ResumingPointSink(const SpongeJob& job) : sampler_(job.pad ? 0 : sampled()) {}

  void take(WordPair words, bool has_first, bool /*has_second*/, uint16_t point[]) {
#pragma HLS INLINE
    sampler_.take(swap_bytes(words.first), has_first, false, kMaxN, point);
    sampled() = sampler_.length();
  }

 private:
  static uint16_t& sampled() {
#pragma HLS INLINE
    static uint16_t length;
    return length;
  }

  PointSampler<kLanes, 4, 4> sampler_;
};

}  // namespace verifier

template <>
struct MayWipe<verifier::ResumingPointSink> {
  static constexpr bool kValue = false;
};

namespace verifier {

// A part that goes on is all absorbed by its opening share, which leaves the state in `parked`.
static inline void hash_share(HashShare share, MessagePart part, const uint64_t nonce[kNonceWords],
                              const Beat* message, uint32_t len, Degree degree,
                              SpongeSlice parked[kTurnSteps], uint16_t point[kMaxN]) {
#pragma HLS INLINE
  const uint32_t blocks = degree.is_1024 ? blocks_of(share, {true}) : blocks_of(share, {false});
  shake256<kChunkBufferBeats, ResumingPointSink, true>(
      share == kClosingShare ? kShakeMore : command_for(part), nonce, message, len,
      part.goes_on ? 0 : blocks, parked, point);
}

}  // namespace verifier
}  // namespace falcon

#endif  // FALCON_VERIFY_HASHING_HPP

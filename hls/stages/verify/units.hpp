// The parts of verification that talk to host memory, each a unit that runs beside the others.
// The key and the messages come over one bundle, and all else over the other.
#ifndef FALCON_STAGES_VERIFY_UNITS_HPP
#define FALCON_STAGES_VERIFY_UNITS_HPP

#include <cstdint>

#include "common/beats.hpp"
#include "common/hash_to_point.hpp"
#include "common/interface.hpp"
#include "common/key_codec.hpp"
#include "common/shake.hpp"
#include "stages/verify/config.hpp"
#include "stages/verify/signature_decoder.hpp"

namespace falcon {
namespace verifier {

// An item on its way through the stages. Once its status is an error, the stages leave it alone.
struct Job {
  Status status;
  uint32_t message_beat;
  uint32_t message_len;
  uint32_t squared_norm;  // of s2
};

// The status of a stage that holds no item, while the pipeline fills or drains.
constexpr Status kVacant = kBadItem;

inline Status check_item(const Item& item, uint32_t messages_len, uint32_t signatures_len) {
  if (!lies_within(item.message_offset, item.message_len, messages_len)) return kBadItem;
  if (!lies_within(item.extra_offset, item.extra_len, signatures_len)) return kBadItem;
  return item.message_len > kMaxMessageBytes ? kBadMessageLength : kOk;
}

// Copies the key, if `enabled`, and checks its header and length. Without `enabled`, gives kOk.
inline Status fetch_key(bool enabled, const Beat* public_key, uint32_t len,
                        Beat key[kPublicKeyBeats]) {
#pragma HLS INLINE off
  copy_beats(public_key, key, enabled ? beats_up_to(len, kPublicKeyBeats) : 0);
  const Status status = check_key_header(kPublicKeyHeader, static_cast<uint8_t>(key[0].low), len);
  return enabled ? status : kOk;
}

inline void save_nonce(const Beat encoded[kSignatureBufferBeats], uint64_t nonce[kNonceWords]) {
#pragma HLS INLINE
save_nonce:
  for (uint32_t i = 0; i < kNonceWords; ++i) {
#pragma HLS PIPELINE II=1
    const WordPair words = words_at(encoded, i);
    nonce[i] = (words.first >> 8) | (words.second << 56);
  }
}

// Saves the nonce of the signature that `encoded` holds, and then replaces that signature.
// Passes `status` on if it is an error, and otherwise checks the new header.
inline Status fetch_signature(Status status, const Beat* signatures, uint32_t offset, uint32_t len,
                              Degree degree, Beat encoded[kSignatureBufferBeats],
                              uint64_t nonce[kNonceWords]) {
#pragma HLS INLINE off
  save_nonce(encoded, nonce);
  copy_beats(signatures + (status == kOk ? offset / kBeatBytes : 0), encoded,
             status == kOk ? beats_up_to(len, kSignatureBeats) : 0);
  const Status header = check_signature_header(static_cast<uint8_t>(encoded[0].low), len, degree);
  return status == kOk ? header : status;
}

// Passes `status` on if it is an error.
inline DecodedSignature decode(Status status, const Beat encoded[kSignatureBufferBeats],
                               uint32_t len, Degree degree, uint16_t s2[kMaxN]) {
#pragma HLS INLINE off
  const DecodedSignature decoded =
      decode_signature<kLanes>(encoded, status == kOk ? len : 0, degree, s2);
  return {decoded.squared_norm, status == kOk ? decoded.status : status};
}

static inline void hash_message(bool enabled, const uint64_t nonce[kNonceWords],
                                const Beat* messages, uint32_t first_beat, uint32_t len,
                                Degree degree, uint16_t point[kMaxN]) {
#pragma HLS INLINE off
  static uint64_t stream[kPointStreamWords];
#pragma HLS ARRAY_PARTITION variable=stream type=cyclic factor=2
  if (!enabled) return;
  shake256(kShakeNonceAndData, nonce, messages + first_beat, len, point_blocks(degree), stream);
  hash_to_point<kLanes>(stream, degree, point);
}

inline void write_result(bool enabled, Beat* results, uint32_t index, Status status) {
#pragma HLS INLINE off
  if (enabled) results[index] = {result_word(status, 0), 0};
}

}  // namespace verifier
}  // namespace falcon

#endif  // FALCON_STAGES_VERIFY_UNITS_HPP

// What `verify` reads from host memory and writes to it: one unit for each bundle.
#ifndef FALCON_VERIFY_TRAFFIC_HPP
#define FALCON_VERIFY_TRAFFIC_HPP

#include <cstdint>

#include "common/beats.hpp"
#include "common/bits.hpp"
#include "common/interface.hpp"
#include "common/key_codec.hpp"
#include "common/parts.hpp"
#include "stages/verify/signature_decoder.hpp"
#include "stages/verify/units.hpp"
#include "verify/hashing.hpp"
#include "verify/unpacked_key.hpp"
#include "verify/wide_decoder.hpp"

namespace falcon {
namespace verifier {

// The status of a stage that holds no item, while the pipeline fills or drains.
constexpr Status kVacant = kBadItem;

struct KeyPlace {
  uint32_t offset;
  uint32_t len;
};

constexpr KeyPlace key_place_from(const Beat& beat) {
  return {wrapped<uint32_t>(beat.low), wrapped<uint32_t>(beat.low >> 32)};
}

struct Descriptor {
  Item item;
  KeyPlace key;
};

// An item on its way through the stages. Once its status is an error, the stages leave it alone.
struct Job {
  Status status;
  Degree degree;
  uint32_t message_beat;
  uint32_t message_len;
  uint16_t signature_len;
  uint32_t squared_norm;  // of s2
};

// Reads `beats` beats of descriptor `index`. The fields of the others are zero.
inline Descriptor read_descriptor(const Beat* items, uint32_t index, uint32_t beats) {
#pragma HLS INLINE off
  const uint32_t first = within<18>(beats == 2 ? 2 * index : index);
  Descriptor found = {};
  // With few lanes `exchange` hides a second wait for the memory, and a burst takes more registers.
  if (kLanes <= 4) {
    if (beats != 0) found.item = item_from(items[first]);
    if (beats == 2) found.key = key_place_from(items[first + 1]);
    return found;
  }
descriptor_beats:
  for (uint32_t i = 0; i < beats % 4; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=0 max=2
    const Beat beat = items[first + i];
    if (i == 0) found.item = item_from(beat);
    if (i != 0) found.key = key_place_from(beat);
  }
  return found;
}

// No key or signature is this long, and all longer ones are refused for the same reason.
constexpr uint16_t clamp_len(uint32_t len) {
  return exactly<uint16_t>(within<12>(len > 4095 ? 4095 : len));
}

inline Status check_item(const Item& item, uint32_t messages_len, uint32_t signatures_len) {
  if (!lies_within(item.message_offset, item.message_len, messages_len)) return kBadItem;
  if (!lies_within(item.extra_offset, item.extra_len, signatures_len)) return kBadItem;
  return item.message_len > kMaxMessageBytes ? kBadMessageLength : kOk;
}

// A unit, so that it runs beside the others and costs a whole message no cycle.
inline Status check_verified_part(MessagePart part, uint32_t message_len, bool has_nonce) {
#pragma HLS INLINE off
  return check_part(part, message_len, has_nonce ? kOk : kBadSignatureLength);
}

inline void save_nonce_of(bool in_pong, const Beat ping[kSignatureBufferBeats],
                          const Beat pong[kSignatureBufferBeats], uint64_t nonce[kNonceWords]) {
#pragma HLS INLINE off
  if (in_pong) {
    save_nonce<true>(pong, nonce);
  } else {
    save_nonce<true>(ping, nonce);
  }
}

// In the `small` preset, a hash is never cut into shares.
static inline void hash_part(Job job, MessagePart part, const uint64_t nonce[kNonceWords],
                             const Beat* messages, SpongeSlice parked[kTurnSteps],
                             uint16_t point[kMaxN]) {
#pragma HLS INLINE off
  if (job.status == kOk || job.status == kPartTaken) {
    hash_part_to_point<kLanes>(part, nonce, messages + within<28>(job.message_beat),
                               within<29>(job.message_len), job.degree, parked, point);
  }
}

// gmem0: one item's point, and the key of a later one. Returns the key's status.
static inline Status read_message_and_key(Job hashed, HashShare share, MessagePart part,
                                          const uint64_t nonce[kNonceWords], const Beat* messages,
                                          SpongeSlice parked[kTurnSteps], uint16_t point[kMaxN],
                                          bool wants_key, const Beat* keys, uint32_t key_beat,
                                          uint32_t key_len, UnpackedKey key) {
#pragma HLS INLINE off
  if (hashed.status == kOk || (hashed.status == kPartTaken && share == kOpeningShare)) {
    hash_share(share, part, nonce, messages + within<28>(hashed.message_beat),
               within<29>(hashed.message_len), hashed.degree, parked, point);
  }
  return wants_key ? unpack_key(keys + key_beat, key_len, key) : kOk;
}

struct Outcome {
  bool is_due;
  uint32_t index;
  Status status;
};

// The `small` preset writes results and states from one place, which saves a multiplexer on the
// bus.
inline void write_result_or_state(Outcome outcome, const SpongeSlice parked[kTurnSteps],
                                  Beat* results) {
#pragma HLS INLINE
  const bool is_state = outcome.status == kPartTaken;
  if (!is_state && !outcome.is_due) return;
  const uint32_t count = is_state ? kStateBeats : 1;
outcome_beats:
  for (uint32_t i = 0; i < count; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=1 max=17
    const Beat state = state_beat(parked, i);
    results[outcome.index + i] = {is_state ? state.low : result_word(outcome.status, 0),
                                  state.high};
  }
}

// gmem1: one item's result, and the signature of a later one. Passes that one's status on if it is
// an error, and otherwise checks the header.
inline Status write_result_and_read_signature(Outcome outcome, const SpongeSlice parked[kTurnSteps],
                                              Beat* results, Job job, const Beat* signatures,
                                              uint32_t first_beat,
                                              Beat encoded[kSignatureBufferBeats]) {
#pragma HLS INLINE off
  const bool is_due = job.status == kOk;
  copy_beats(signatures + (is_due ? first_beat : 0), encoded,
             within<8>(is_due ? beats_up_to(job.signature_len, kSignatureBeats) : 0));
  if (kSmallPreset) {
    write_result_or_state(outcome, parked, results);
  } else if (outcome.is_due) {
    results[outcome.index] = {result_word(outcome.status, 0), 0};
  }
  const auto header = wrapped<uint8_t>(encoded[0].low);
  return is_due ? check_signature_header(header, job.signature_len, job.degree) : job.status;
}

// Passes the job's status on if it is an error.
inline DecodedSignature decode(Job job, const Beat encoded[kSignatureBufferBeats],
                               uint16_t s2[kMaxN]) {
#pragma HLS INLINE off
  const bool is_due = job.status == kOk;
  if (!kSmallPreset) {
    if (!is_due) return {0, job.status};
    return decode_wide<kLanes>(encoded, job.signature_len, job.degree, s2);
  }
  const DecodedSignature decoded =
      decode_signature<kLanes>(encoded, is_due ? job.signature_len : 0, job.degree, s2);
  return {decoded.squared_norm, is_due ? decoded.status : job.status};
}

}  // namespace verifier
}  // namespace falcon

#endif  // FALCON_VERIFY_TRAFFIC_HPP

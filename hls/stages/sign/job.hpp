// What both signers do around an attempt: check a job, judge the result, and work through a batch.
#ifndef FALCON_STAGES_SIGN_JOB_HPP
#define FALCON_STAGES_SIGN_JOB_HPP

#include <cstdint>

#include "common/bits.hpp"
#include "common/interface.hpp"
#include "common/params.hpp"
#include "common/parts.hpp"
#include "stages/sign/balance.hpp"
#include "stages/sign/encoder.hpp"
#include "stages/sign/norm.hpp"

namespace falcon {
namespace sign {

inline Status check_request(uint32_t format, uint32_t capacity, uint32_t item_count) {
  if (format > kConstantTime) return kBadFormat;
  if (item_count > kMaxBatchItems) return kBatchTooLarge;
  const uint32_t slots = item_count == 0 ? 1 : item_count % (2 * kMaxBatchItems);
  return capacity < slots * kSignatureSlotBytes ? kOutputTooSmall : kOk;
}

inline Status check_tree_request(uint32_t key_len, uint32_t format, uint32_t capacity,
                                 uint32_t item_count) {
  if (key_len != Degree{false}.expanded_key_bytes() &&
      key_len != Degree{true}.expanded_key_bytes()) {
    return kBadKeyLength;
  }
  return check_request(format, capacity, item_count);
}

inline Status check_item(Item item, uint32_t message_len, uint32_t entropy_len) {
  if (!lies_within(item.message_offset, item.message_len, message_len) ||
      !lies_within(item.extra_offset, item.extra_len, entropy_len)) {
    return kBadItem;
  }
  if (item.message_len > kMaxMessageBytes) return kBadMessageLength;
  const bool has_seed =
      item.extra_len > kSeedOffset && item.extra_len <= kSeedOffset + kMaxSeedBytes;
  return has_seed ? kOk : kBadSeedLength;
}

// A first part needs the nonce, and no seed.
inline Status check_signed_part(uint32_t flags, uint32_t message_len, uint32_t entropy_len,
                                uint32_t item_count) {
  const Status nonce_status = entropy_len < kSeedOffset ? kBadNonceLength : kOk;
  return is_misused(flags, item_count) ? kBadPart
                                       : check_part(part_from(flags), message_len, nonce_status);
}

// What a job's place in its batch asks of it.
struct Job {
  Item item;
  MessagePart part;
  Status status;  // unless kOk, nothing is signed, and this is the result
  bool loads_key;
  bool wipes;
  bool scrubs;  // wipes what even a job that was cut short by a reset may have left
};

struct Outcome {
  Status status;
  uint16_t len;
  bool tries_again;
  Check check = Check::kPassed;  // with kCoreFault, the one that failed
};

inline uint32_t result_of(Outcome outcome) {
  return result_word(outcome.status, outcome.len | static_cast<uint32_t>(outcome.check));
}

// The padded format signs again when s2 does not fit. The others have room for any short vector.
inline Outcome outcome_of(Measures measures, uint32_t format, Degree degree) {
  const uint32_t compressed_len = kPrefixBytes + (measures.compressed_bits + 7U) / 8;
  const bool fits_padding =
      measures.is_encodable && compressed_len <= degree.padded_signature_bytes();
  if (!measures.is_short || (format == kPadded && !fits_padding)) return {kBadExpandedKey, 0, true};
  if (!measures.is_encodable) return {kSignatureUnencodable, 0, false};
  const uint32_t fixed_len =
      format == kPadded ? degree.padded_signature_bytes() : degree.ct_signature_bytes();
  return {kOk, exactly<uint16_t>(format == kCompressed ? compressed_len : fixed_len), false};
}

// The checks against faults come first, so they see attempts that are too long as well. A retry
// would let a lasting fault choose among the attempts.
inline Outcome checked_outcome(Measures measures, Balance sums, bool has_generator_key,
                               uint32_t format, Degree degree) {
#pragma HLS INLINE off
  const Check check =
      has_generator_key ? check_balance(sums, measures.norm, degree) : Check::kGeneratorKey;
  if (check != Check::kPassed) return {kCoreFault, 0, false, check};
  return outcome_of(measures, format, degree);
}

// All jobs of a start, and its result. `key` is whatever `Signer::sign` signs with, and `key_mark`
// what shows its degree. A part that goes on is "refused" with kPartTaken, and meets no secret.
template <typename Signer, typename... Key>
uint32_t run_jobs(Status refusal, MessagePart part, uint32_t key_mark, const Beat* message,
                  uint32_t message_len, const Beat* entropy, uint32_t entropy_len, uint32_t format,
                  Beat* signature, const Beat* items, uint32_t item_count, Beat* results,
                  Key... key) {
#pragma HLS INLINE
  static SpongeSlice parked[kTurnSteps];
  // Bad arguments make one refused job, which clears every memory at its full size.
  const bool refused = refusal != kOk;
  const bool goes_on = refusal == kPartTaken;
  const Degree degree = {refused || Signer::is_1024(key_mark)};
  const bool is_batch = item_count != 0 && !refused;
  FALCON_ASSUME(refused || (format <= kConstantTime && item_count <= kMaxBatchItems));
  const uint32_t jobs = is_batch ? item_count % (2 * kMaxBatchItems) : 1;
  const uint32_t last_job = within<16>(jobs - 1);
  bool has_key = false;
  // A bad key or a fault is the result of all later items too, and of the batch.
  Status common = refusal;
  uint32_t failed_check = 0;
  uint32_t result = 0;
sign_jobs:
  for (uint32_t i = 0; i < jobs; ++i) {
#pragma HLS PIPELINE off
#pragma HLS LOOP_TRIPCOUNT min=1 max=1
    Item item = {0, message_len, 0, entropy_len};
    if (is_batch) item = item_from(items[i]);
    const Status status = common != kOk ? common : check_item(item, message_len, entropy_len);
    const Job job = {item,
                     {part.resumes, goes_on},
                     status,
                     !has_key,
                     within<16>(i) == last_job && !goes_on,
                     refused && !goes_on};
    result = Signer::sign(job, key..., message, entropy, wrap<2>(format), degree, parked,
                          signature + i * kSlotBeats);
    has_key = has_key || status == kOk;
    const auto signed_status = exactly<Status>(wrap<8>(result));
    if (signed_status == kCoreFault) failed_check |= wrap<8>(result >> 8);
    if (signed_status == kCoreFault || signed_status == kBadExpandedKey) common = signed_status;
    result |= result_word(kOk, failed_check);
    if (is_batch) results[i] = {result, 0};
  }
  if (goes_on) write_state(parked, results);
  return is_batch ? result_word(common, failed_check) : result;
}

}  // namespace sign
}  // namespace falcon

#endif  // FALCON_STAGES_SIGN_JOB_HPP

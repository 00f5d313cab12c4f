// Falcon verification (specification, algorithm 16), as a pipeline over the items of a batch.
//
// Each round has two halves, and the units of one half run at the same time:
//
//   item   first half                    second half
//   r      read_descriptor               fetch the signature, and the key if it is a new one
//   r - 1  exchange: that key goes in    decode; transform that key
//   r - 2  exchange: s2 into the engine  hash the message; multiply s2 by the key
//   r - 3  exchange: the norm of s1      write the result
//
// A single job skips the halves that hold nothing, and opens its hash a round early.
// The `small` preset has no pong buffer: it fetches, and writes the result, after the second half.
// It also keeps its key encoded until the engine loads it.
// A part that goes on has the status kPartTaken, which every stage but the hash leaves alone.
#include "verify/verify.hpp"

#include <cstdint>

#include "common/interface.hpp"
#include "common/params.hpp"
#include "common/parts.hpp"
#include "stages/verify/arithmetic.hpp"
#include "stages/verify/config.hpp"
#include "verify/engine.hpp"
#include "verify/hashing.hpp"
#include "verify/traffic.hpp"
#include "verify/unpacked_key.hpp"

using namespace falcon;
using namespace falcon::verifier;

uint32_t verify(const Beat* public_key, uint32_t public_key_len, const Beat* message,
                uint32_t message_len, const Beat* signature, uint32_t signature_len,
                const Beat* items, uint32_t item_count, Beat* results, uint32_t part) {
#pragma HLS INTERFACE m_axi port=public_key bundle=gmem0 offset=slave depth=kCosimKeyBeats
#pragma HLS INTERFACE m_axi port=message bundle=gmem0 offset=slave depth=kCosimDataBeats
#pragma HLS INTERFACE m_axi port=signature bundle=gmem1 offset=slave depth=kCosimDataBeats
#pragma HLS INTERFACE m_axi port=items bundle=gmem1 offset=slave depth=kCosimItemBeats
#pragma HLS INTERFACE m_axi port=results bundle=gmem1 offset=slave depth=kCosimItemBeats
#pragma HLS INTERFACE s_axilite port=public_key bundle=control
#pragma HLS INTERFACE s_axilite port=public_key_len bundle=control
#pragma HLS INTERFACE s_axilite port=message bundle=control
#pragma HLS INTERFACE s_axilite port=message_len bundle=control
#pragma HLS INTERFACE s_axilite port=signature bundle=control
#pragma HLS INTERFACE s_axilite port=signature_len bundle=control
#pragma HLS INTERFACE s_axilite port=items bundle=control
#pragma HLS INTERFACE s_axilite port=item_count bundle=control
#pragma HLS INTERFACE s_axilite port=results bundle=control
#pragma HLS INTERFACE s_axilite port=part bundle=control
#pragma HLS INTERFACE s_axilite port=return bundle=control
#pragma HLS AGGREGATE variable=public_key
#pragma HLS AGGREGATE variable=message
#pragma HLS AGGREGATE variable=signature
#pragma HLS AGGREGATE variable=items
#pragma HLS AGGREGATE variable=results
#pragma HLS ALLOCATION function instances=read_message_and_key limit=1
#pragma HLS ALLOCATION function instances=write_result_and_read_signature limit=1
#pragma HLS ALLOCATION function instances=decode limit=1
#pragma HLS ALLOCATION function instances=run_engine limit=1
  static Beat encoded_key[kPublicKeyBeats];  // in the `small` preset
  static UnpackedKey key;                    // in the others
  static Beat signature_ping[kSignatureBufferBeats];
  static Beat signature_pong[kSignatureBufferBeats];
  static uint64_t nonce[kNonceWords];
  static SpongeSlice parked[kTurnSteps];
  static uint16_t s2[kMaxN];
  static uint16_t point[kMaxN];
  static NttMemory<kLanes> memory;
#pragma HLS ARRAY_PARTITION variable=s2 type=cyclic factor=kLanes
#pragma HLS ARRAY_PARTITION variable=point type=cyclic factor=kLanes
// These banks are shallow and many: each would take a block RAM of its own.
#pragma HLS BIND_STORAGE variable=s2 type=ram_s2p impl=lutram
#pragma HLS BIND_STORAGE variable=point type=ram_s2p impl=lutram
#ifndef FALCON_PRESET_SMALL
#pragma HLS BIND_STORAGE variable=nonce type=ram_s2p impl=bram
#pragma HLS ARRAY_PARTITION variable=key type=cyclic factor=kKeyBanks
#pragma HLS BIND_STORAGE variable=key type=ram_s2p impl=bram
#endif
#pragma HLS ARRAY_PARTITION variable=memory type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=memory type=complete dim=2

  const bool has_own_keys = (item_count & kKeyPerItem) != 0;
  const uint32_t listed = item_count & ~kKeyPerItem;
  const MessagePart piece = part_from(part);
  if (is_misused(part, item_count)) return result_word(kBadPart, 0);
  if (listed > kMaxBatchItems) return result_word(kBatchTooLarge, 0);
  const bool is_single = listed == 0;
  const bool has_nonce = signature_len > kNonceBytes;
  const uint32_t count = is_single ? 1 : listed % (2 * kMaxBatchItems);
  const bool shares_key = !has_own_keys || is_single;
  Job fetched = {kVacant, {false}, 0, 0, 0, 0};
  Job decoded = fetched;
  Job multiplied = fetched;
  uint32_t key_offset = 0;  // of the key that was fetched last
  uint32_t key_len = 0;
  bool has_new_key = false;
  Status key_status = kOk;
  Status verdict = kVacant;
rounds:
  for (uint32_t round = 0; round < count + 3 && (key_status == kOk || !shares_key);
       round = within<18>(round + 1)) {
#pragma HLS PIPELINE off
#pragma HLS LOOP_TRIPCOUNT min=4 max=4
    const bool is_odd = round % 2 != 0;
    const uint32_t descriptor_beats = round < listed ? (has_own_keys ? 2 : 1) : 0;
    const Task leaving = {multiplied.status == kOk, multiplied.degree};
    const Task entering = {decoded.status == kOk, decoded.degree};
    const Task transformed = {has_new_key && key_status == kOk, fetched.degree};

    Descriptor next = {};
    Status part_status = kOk;
    uint64_t s1_norm = 0;
    if (kSmallPreset) {
      next = read_descriptor(items, round, descriptor_beats);
      part_status = check_verified_part(piece, message_len, has_nonce);
      s1_norm = exchange(leaving, entering, point, s2, memory);
    } else if (round != 0 || !is_single) {
      next = read_descriptor(items, round, descriptor_beats);
      save_nonce_of(is_odd && !is_single, signature_ping, signature_pong, nonce);
      s1_norm = exchange_with_key(leaving, entering, transformed, point, s2, key, memory);
    }

    // With no descriptor, the whole buffers are the item.
    if (is_single) next.item = {0, message_len, 0, signature_len};
    if (shares_key) next.key = {0, public_key_len};
    const bool is_short = s1_norm + multiplied.squared_norm <= multiplied.degree.norm_bound();
    verdict = leaving.is_due && !is_short ? kSignatureMismatch : multiplied.status;
    if (!kSmallPreset && is_single && round == 3) break;
    const Outcome outcome = {!is_single && round >= 3, (round - 3) % kMaxBatchItems, verdict};
    const bool has_key =
        round < count && lies_within(next.key.offset, next.key.len, public_key_len);
    const bool wants_key = round == 0 || next.key.offset != key_offset || next.key.len != key_len;
    // The length gives the degree away before the header arrives, and the fetch compares the two.
    Job placed = {has_key ? check_item(next.item, message_len, signature_len) : kVacant,
                  {next.key.len == Degree{true}.public_key_bytes()},
                  next.item.message_offset / kBeatBytes,
                  next.item.message_len,
                  clamp_len(next.item.extra_len),
                  0};
    const bool fetches = has_key && wants_key && !piece.goes_on;
    const uint32_t key_beat = has_key ? next.key.offset / kBeatBytes : 0;
    const uint32_t fetched_len = clamp_len(next.key.len);
    const uint32_t signature_beat = next.item.extra_offset / kBeatBytes;
    const HashShare share = !is_single ? kWholeHash : (is_odd ? kOpeningShare : kClosingShare);
    Job hashed = decoded;
    if (share == kOpeningShare) hashed = fetched;
    Status of_fetched_key = kOk;
    Status signature_header = kOk;
    DecodedSignature body = {0, kOk};
    bool key_in_range = true;
    if (kSmallPreset) {
      hash_part(decoded, piece, nonce, message, parked, point);
      body = decode(fetched, signature_ping, s2);
      key_in_range = multiply_by_key(entering, transformed, encoded_key, memory);

      save_nonce<true>(signature_ping, nonce);
      of_fetched_key = fetch_key(fetches, public_key + key_beat, fetched_len, encoded_key);
      signature_header = write_result_and_read_signature(outcome, parked, results, placed,
                                                         signature, signature_beat, signature_ping);
    } else if (is_odd) {
      of_fetched_key = read_message_and_key(hashed, share, piece, nonce, message, parked, point,
                                            fetches, public_key, key_beat, fetched_len, key);
      signature_header = write_result_and_read_signature(outcome, parked, results, placed,
                                                         signature, signature_beat, signature_pong);
      body = decode(fetched, signature_ping, s2);
      run_engine(entering, transformed, memory);
    } else {
      part_status = check_verified_part(piece, message_len, has_nonce);  // for round 0
      of_fetched_key = read_message_and_key(hashed, share, piece, nonce, message, parked, point,
                                            fetches, public_key, key_beat, fetched_len, key);
      signature_header = write_result_and_read_signature(outcome, parked, results, placed,
                                                         signature, signature_beat, signature_ping);
      body = decode(fetched, signature_pong, s2);
      run_engine(entering, transformed, memory);
    }

    // A fault of the key outranks all others.
    if (!key_in_range) key_status = kBadKeyValue;
    multiplied = decoded;
    decoded = fetched;
    decoded.status = key_status == kOk ? body.status : key_status;
    decoded.squared_norm = body.squared_norm;
    fetched = placed;
    fetched.status = has_key && part_status != kOk ? part_status : signature_header;
    has_new_key = fetches;
    if (wants_key && round < count) key_status = has_key ? of_fetched_key : kBadItem;
    key_offset = next.key.offset;
    key_len = next.key.len;
  }
  const Status of_jobs = is_single ? verdict : kOk;
  const Status status = shares_key && key_status != kOk ? key_status : of_jobs;
  if (!kSmallPreset && verdict == kPartTaken) write_state(parked, results);
  return result_word(status, 0);
}

// Falcon verification (specification, algorithm 16), as a pipeline over the items of a batch.
//
// Each round has two halves, and the units of one half run at the same time:
//
//   item in round  first half                     second half
//   r              fetch_signature                decode
//   r - 1          exchange: s2 into the engine   hash_message, multiply_by_key
//   r - 2          exchange: the norm of s1       write_result
//
// Round 0 has no item for the engine yet, and fetches and transforms the key instead.
#include "verify/verify.hpp"

#include <cstdint>

#include "common/interface.hpp"
#include "common/params.hpp"
#include "stages/verify/arithmetic.hpp"
#include "stages/verify/config.hpp"
#include "stages/verify/units.hpp"

using namespace falcon;
using namespace falcon::verifier;

uint32_t verify(const Beat* public_key, uint32_t public_key_len, const Beat* message,
                uint32_t message_len, const Beat* signature, uint32_t signature_len,
                const Beat* items, uint32_t item_count, Beat* results) {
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
#pragma HLS INTERFACE s_axilite port=return bundle=control
#pragma HLS AGGREGATE variable=public_key
#pragma HLS AGGREGATE variable=message
#pragma HLS AGGREGATE variable=signature
#pragma HLS AGGREGATE variable=items
#pragma HLS AGGREGATE variable=results
  static Beat key[kPublicKeyBeats];
  static Beat encoded[kSignatureBufferBeats];
  static uint64_t nonce[kNonceWords];
  static uint16_t s2[kMaxN];
  static uint16_t point[kMaxN];
  static NttMemory<kLanes> memory;
#pragma HLS ARRAY_PARTITION variable=s2 type=cyclic factor=kLanes
#pragma HLS ARRAY_PARTITION variable=point type=cyclic factor=kLanes
// These sixteen banks are shallow, and block RAM is what the overlay runs out of first.
#pragma HLS BIND_STORAGE variable=s2 type=ram_s2p impl=lutram
#pragma HLS BIND_STORAGE variable=point type=ram_s2p impl=lutram
#pragma HLS ARRAY_PARTITION variable=memory type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=memory type=complete dim=2

  if (item_count > kMaxBatchItems) return result_word(kBatchTooLarge, 0);
  // The length gives the degree away before the header arrives, and fetch_key compares the two.
  const Degree degree = {public_key_len == Degree{true}.public_key_bytes()};
  const bool is_batch = item_count != 0;
  const uint32_t count = is_batch ? item_count : 1;
  Job decoded = {kVacant, 0, 0, 0};
  Job multiplied = decoded;
  Status key_status = kOk;
  Status verdict = kVacant;
rounds:
  for (uint32_t round = 0; round < count + 2 && key_status == kOk; ++round) {
#pragma HLS PIPELINE off
#pragma HLS LOOP_TRIPCOUNT min=3 max=3
    Item item = {0, message_len, 0, signature_len};
    if (round < item_count) item = item_from(items[round]);
    const Status placed = round < count ? check_item(item, message_len, signature_len) : kVacant;

    key_status = fetch_key(round == 0, public_key, public_key_len, key);
    const Status fetched = fetch_signature(placed, signature, item.extra_offset, item.extra_len,
                                           degree, encoded, nonce);
    const uint64_t s1_norm =
        exchange(decoded.status == kOk || multiplied.status == kOk, point, s2, degree, memory);
    const bool is_short = s1_norm + multiplied.squared_norm <= degree.norm_bound();
    verdict = multiplied.status == kOk && !is_short ? kSignatureMismatch : multiplied.status;

    const DecodedSignature next = decode(fetched, encoded, item.extra_len, degree, s2);
    hash_message(decoded.status == kOk, nonce, message, decoded.message_beat, decoded.message_len,
                 degree, point);
    const bool key_in_range = multiply_by_key(round == 0 && key_status == kOk,
                                              decoded.status == kOk, key, degree, memory);
    write_result(is_batch && round >= 2, results, round - 2, verdict);

    if (!key_in_range) key_status = kBadKeyValue;
    multiplied = decoded;
    decoded = {next.status, item.message_offset / kBeatBytes, item.message_len, next.squared_norm};
  }
  return result_word(is_batch || key_status != kOk ? key_status : verdict, 0);
}

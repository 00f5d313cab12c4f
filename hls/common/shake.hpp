// SHAKE256 of a byte string in host memory, of any length, in constant memory on the core.
#ifndef FALCON_COMMON_SHAKE_HPP
#define FALCON_COMMON_SHAKE_HPP

#include <cstdint>

#include "common/beats.hpp"
#include "common/interface.hpp"
#include "common/params.hpp"
#include "common/ranges.hpp"
#include "common/sponge.hpp"

namespace falcon {

constexpr uint32_t kNonceWords = kNonceBytes / 8;

enum ShakeCommand : uint8_t {
  kShakeData,          // start again, and absorb `data`
  kShakeNonceAndData,  // start again, and absorb `nonce`, then `data`
  kShakeMore,          // squeeze the blocks that follow those of the last call
  kShakeWipe,          // forget the state, and an absorbed string of up to `len` bytes
  kShakeStateAndData   // `InParts` only: go on from the state that starts `data`
};

// The string is cut into chunks of whole blocks, and one is fetched while another is absorbed.
// A chunk is the largest even number of blocks that leaves a beat of its buffer free.
constexpr uint32_t chunk_bytes(uint32_t buffer_beats) {
  return (buffer_beats - 1) / kRateWords * 2 * kRateBytes;
}
constexpr uint32_t kChunkBufferBeats = 512;
// A nonce fills three beats but for their first word, so that the data starts on a beat.
constexpr uint32_t kNonceBeats = beats_for(kNonceBytes);

template <bool InParts>
void store_nonce(bool wanted, const uint64_t nonce[kNonceWords], Beat chunk[]) {
#pragma HLS INLINE
  const uint32_t nonce_words = wanted ? kNonceWords : 0;
fetch_nonce:
  for (uint32_t i = 0; i < nonce_words; i = counted<InParts, 3>(i + 1)) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=0 max=5
    const uint64_t word = nonce[i];
    if (i % 2 == 0) {
      chunk[i / 2].high = word;
    } else {
      chunk[i / 2 + 1].low = word;
    }
  }
}

// Fills `chunk` with the nonce, if there is one, and then with up to a chunk and a beat of data.
template <uint32_t BufferBeats, bool InParts = false, bool NonceApart = false>
void fetch_chunk(const Beat* data, uint32_t first_beat, uint32_t end_beat, bool with_nonce,
                 const uint64_t nonce[kNonceWords], Beat chunk[BufferBeats]) {
#pragma HLS INLINE off
  if (!NonceApart) store_nonce<InParts>(with_nonce, nonce, chunk);
  const uint32_t first = counted<InParts, 25>(first_beat);
  const uint32_t start = with_nonce ? kNonceBeats : 0;
  const uint32_t room = chunk_bytes(BufferBeats) / kBeatBytes + 1 - start;
  const uint32_t left = counted<InParts, 25>(first < end_beat ? end_beat - first : 0);
  const uint32_t count = (left < room ? left : room) % BufferBeats;
fetch_data:
  for (uint32_t i = 0; i < count; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=0 max=511
    chunk[start + i] = data[first + i];
  }
}

template <uint32_t BufferBeats>
void wipe_shake(uint32_t len, Beat ping[BufferBeats], Beat pong[BufferBeats],
                SpongeSlice parked[kTurnSteps]) {
#pragma HLS INLINE off
  const uint32_t count = beats_up_to(len, BufferBeats - kTurnSteps) + kTurnSteps;
wipe_shake:
  for (uint32_t i = 0; i < count; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=9 max=512
    ping[i] = {0, 0};
    pong[i] = {0, 0};
    if (i < kTurnSteps) parked[i] = {0, 0, 0};
  }
}

// A sink for public strings sets this to false, and its sponge has no logic for kShakeWipe.
template <typename Sink>
struct MayWipe {
  static constexpr bool kValue = true;
};

// Runs `command`, and gives 17 * `blocks` little-endian words to the sink, which fills `output`.
// The cycles depend on `command`, `len` and `blocks` alone: one
// fetch, and 33 for each block absorbed or squeezed, or 24 if the sink overlaps.
//
// The state ends up in `parked`. `InParts`, asking for no blocks leaves the string open: it must
// then fill whole blocks. `NonceApart` stores the nonce before the fetch, so that `pong` has one
// source: 128 LUTs less, for two cycles.
//
// The buffers live in here, so a core has one call site, or all its calls under ALLOCATION.
// `static` gives each core its own in C simulation too.
template <uint32_t BufferBeats = kChunkBufferBeats, typename Sink = StreamSink,
          bool InParts = false, bool NonceApart = false>
static void shake256(ShakeCommand command, const uint64_t nonce[kNonceWords], const Beat* data,
                     uint32_t len, uint32_t blocks, SpongeSlice parked[kTurnSteps],
                     typename Sink::Element output[]) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function limit=1 instances=fetch_chunk<BufferBeats,InParts,NonceApart>
#pragma HLS ALLOCATION function limit=1 instances=run_sponge<Sink,InParts>
  constexpr uint32_t kChunkBytes = chunk_bytes(BufferBeats);
  constexpr uint32_t kChunkBeats = kChunkBytes / kBeatBytes;
  static Beat ping[BufferBeats];
  static Beat pong[BufferBeats];
  if (MayWipe<Sink>::kValue && command == kShakeWipe) {
    wipe_shake<BufferBeats>(len, ping, pong, parked);
    return;
  }
  FALCON_ASSUME(len <= kMaxMessageBytes);
  const bool with_nonce = command == kShakeNonceAndData;
  const bool absorbs = command != kShakeMore;
  const bool with_state = InParts && command == kShakeStateAndData;
  const bool goes_on = InParts && blocks == 0;
  const uint32_t end_beat = counted<InParts, 25>(absorbs ? beats_for(len) : 0);
  uint32_t left = absorbs ? len + (with_nonce ? kNonceBytes : 0) : 0;
  uint32_t next_beat = kChunkBeats - (with_nonce ? kNonceBeats : 0);
  if (NonceApart) store_nonce<InParts>(with_nonce, nonce, ping);
  fetch_chunk<BufferBeats, InParts, NonceApart>(data, 0, end_beat, with_nonce, nonce, ping);
  bool resume = !absorbs;
  bool in_ping = true;
  bool is_last = false;
shake_chunks:
  while (!is_last) {
#pragma HLS PIPELINE off
#pragma HLS LOOP_TRIPCOUNT min=1 max=1
    // An open string needs no empty chunk for its padding.
    is_last = counted<InParts, 29>(left) < (goes_on ? kChunkBytes + 1 : kChunkBytes);
    const SpongeJob job = {exactly<uint16_t>(is_last ? left : kChunkBytes),
                           exactly<uint16_t>(is_last ? blocks : 0),
                           with_nonce,
                           resume,
                           is_last && absorbs && !goes_on,
                           with_state};
    if (in_ping) {
      fetch_chunk<BufferBeats, InParts, NonceApart>(data, next_beat, end_beat, false, nonce, pong);
      run_sponge<Sink, InParts>(ping, job, parked, output);
    } else {
      fetch_chunk<BufferBeats, InParts, NonceApart>(data, next_beat, end_beat, false, nonce, ping);
      run_sponge<Sink, InParts>(pong, job, parked, output);
    }
    left -= kChunkBytes;
    next_beat += kChunkBeats;
    resume = true;
    in_ping = !in_ping;
  }
}

// shake256 of at most kMaxSeedBytes. One chunk holds them, so there is no second buffer to fill.
static inline void shake256_of_seed(ShakeCommand command, const uint64_t nonce[kNonceWords],
                                    const Beat* seed, uint32_t len, uint32_t blocks,
                                    uint64_t stream[]) {
#pragma HLS INLINE off
  constexpr uint32_t kBufferBeats = 128;
  static_assert(kNonceBytes + kMaxSeedBytes < chunk_bytes(kBufferBeats), "a seed is one chunk");
  static Beat chunk[kBufferBeats];
  static SpongeSlice parked[kTurnSteps];
  if (command == kShakeWipe) {
  wipe_seed:
    for (uint32_t i = 0; i < kBufferBeats; ++i) {
#pragma HLS PIPELINE II=1
      chunk[i] = {0, 0};
      if (i < kTurnSteps) parked[i] = {0, 0, 0};
    }
    return;
  }
  FALCON_ASSUME(len <= kMaxSeedBytes);
  const bool with_nonce = command == kShakeNonceAndData;
  const bool absorbs = command != kShakeMore;
  const uint32_t seed_bytes = absorbs ? within<11>(len) : 0;
  fetch_chunk<kBufferBeats>(seed, 0, beats_for(seed_bytes), with_nonce, nonce, chunk);
  const SpongeJob job = {exactly<uint16_t>(seed_bytes + (with_nonce ? kNonceBytes : 0)),
                         exactly<uint16_t>(blocks),
                         with_nonce,
                         !absorbs,
                         absorbs,
                         false};
  run_sponge<StreamSink>(chunk, job, parked, stream);
}

}  // namespace falcon

#endif  // FALCON_COMMON_SHAKE_HPP

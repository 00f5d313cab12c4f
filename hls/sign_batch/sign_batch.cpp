// Falcon signing with an expanded key, for many messages at once.
#include "sign_batch/sign_batch.hpp"

#include <cstdint>

#include "common/interface.hpp"
#include "common/params.hpp"
#include "sign_batch/service.hpp"
#include "sign_batch/tiles.hpp"

namespace falcon {
namespace sign {
namespace batch {
namespace {

void wipe_exchange_row(uint32_t row, GeneratorKeys generators, SampleBanks sampled[kTiles],
                       Ledger ledgers[kTiles]) {
#pragma HLS INLINE
  generators[row % (kKeyedTiles * kThreads * kBlockDwords)] = 0;
wipe_exchanges:
  for (int tile = 0; tile < kTiles; ++tile) {
#pragma HLS UNROLL
  wipe_sampled:
    for (int bank = 0; bank < 4; ++bank) {
#pragma HLS UNROLL
      sampled[tile][bank][row % kQuadRows] = 0;
    }
    ledgers[tile][row % kThreads] = {0, 0};
  }
}

void wipe_secrets(TileKey keys[kTiles], Pool pools[kTiles], Ring rings[kTiles],
                  GeneratorKeys ping_generators, GeneratorKeys pong_generators,
                  SampleBanks ping_sampled[kTiles], SampleBanks pong_sampled[kTiles],
                  Ledger ping_ledgers[kTiles], Ledger pong_ledgers[kTiles], ClosingMemory memory,
                  int16_t s2[kMaxN]) {
#pragma HLS INLINE off
  static_assert(kKeyRows == kPoolRows && kPoolRows >= kQuadRows, "one count serves all");
  constexpr uint32_t kClosingRows = kNttSlots * kMaxN / kClosingLanes / 2;
wipe_rows:
  for (uint32_t row = 0; row < kPoolRows; ++row) {
#pragma HLS PIPELINE II=1
  wipe_tiles:
    for (int tile = 0; tile < kTiles; ++tile) {
#pragma HLS UNROLL
      keys[tile][2 * row] = kComplexZero;
      keys[tile][2 * row + 1] = kComplexZero;
    wipe_banks:
      for (uint32_t bank = 0; bank < kPoolBanks; ++bank) {
#pragma HLS UNROLL
        pools[tile][bank][row] = kComplexZero;
        rings[tile][bank][row % kRingRows] = {0, 0, 0, 0};
      }
    }
    wipe_exchange_row(row, ping_generators, ping_sampled, ping_ledgers);
    wipe_exchange_row(row, pong_generators, pong_sampled, pong_ledgers);
    memory[row / kClosingRows % 2][row / kClosingRows / 2 % kQuadsInRow][row % kClosingRows] = 0;
    s2[row % kMaxN] = 0;
  }
}

// Waves take turns in the tiles and with the service. The first one finds the basis as integers.
Books sign_waves(Status refusal, Request request, const Beat* key, const Beat* message,
                 const Beat* entropy, Beat* signature, const Beat* items, Beat* results) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function instances=run_tiles limit=1
#pragma HLS ALLOCATION function instances=serve limit=1
  static TileKey keys[kTiles];
  static Pool pools[kTiles];
  static Ring rings[kTiles];
  static ClosingMemory memory;
  static int16_t s2[kMaxN];
  static PointBanks ping_points[kTiles];
  static GeneratorKeys ping_generators;
  static SampleBanks ping_sampled[kTiles];
  static Ledger ping_ledgers[kTiles];
  static PointBanks pong_points[kTiles];
  static GeneratorKeys pong_generators;
  static SampleBanks pong_sampled[kTiles];
  static Ledger pong_ledgers[kTiles];
#pragma HLS ARRAY_PARTITION variable=keys type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=keys type=cyclic factor=2 dim=2
#pragma HLS ARRAY_PARTITION variable=s2 type=cyclic factor=4
#pragma HLS ARRAY_PARTITION variable=pools type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=pools type=complete dim=2
#pragma HLS ARRAY_PARTITION variable=rings type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=rings type=complete dim=2
#pragma HLS ARRAY_PARTITION variable=memory type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=memory type=complete dim=2
#pragma HLS ARRAY_PARTITION variable=ping_points type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=ping_points type=complete dim=2
#pragma HLS ARRAY_PARTITION variable=pong_points type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=pong_points type=complete dim=2
#pragma HLS ARRAY_PARTITION variable=ping_sampled type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=ping_sampled type=complete dim=2
#pragma HLS ARRAY_PARTITION variable=pong_sampled type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=pong_sampled type=complete dim=2
#pragma HLS ARRAY_PARTITION variable=ping_ledgers type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=pong_ledgers type=complete dim=1
#ifndef FALCON_PRESET_SMALL
#pragma HLS BIND_STORAGE variable=keys type=ram_s2p impl=uram
#pragma HLS BIND_STORAGE variable=pools type=ram_s2p impl=uram
#endif
  const Degree degree = request.degree;
  Served next = {{0, 0, refusal, Check::kPassed, 0}, {}, false};
  if (refusal == kOk && !load_key(key, degree, keys)) next.books.common = kBadExpandedKey;
  next.has_slots = next.books.common == kOk;
  next.slots.of_tile[0] = next.has_slots ? 3 : 0;
  Wave waiting = {{}, false, false, true};
  bool is_waiting = false;
  bool is_first = true;
waves:
  while (is_first || next.books.opened < request.jobs || next.has_slots || is_waiting) {
#pragma HLS PIPELINE off
#pragma HLS LOOP_TRIPCOUNT min=3 max=3
    const uint8_t entry =
        is_first ? kRecoverySteps[degree.is_1024 ? 1 : 0] : kSigningSteps[degree.is_1024 ? 1 : 0];
    bool are_keyed = false;
    Served served = {};
    if (waiting.side) {
      are_keyed = run_tiles(entry, next.slots, degree, keys, pools, rings, pong_points,
                            pong_generators, pong_sampled, pong_ledgers);
      served = serve(waiting, next.books, request, message, entropy, signature, items, results,
                     memory, s2, ping_points, ping_generators, ping_sampled, ping_ledgers);
    } else {
      are_keyed = run_tiles(entry, next.slots, degree, keys, pools, rings, ping_points,
                            ping_generators, ping_sampled, ping_ledgers);
      served = serve(waiting, next.books, request, message, entropy, signature, items, results,
                     memory, s2, pong_points, pong_generators, pong_sampled, pong_ledgers);
    }
    waiting = {next.slots, !waiting.side, is_first && next.has_slots, are_keyed};
    if (is_first) waiting.slots.of_tile[0] = 0;
    is_waiting = next.has_slots && !is_first;
    next = served;
    is_first = false;
  }
  wipe_secrets(keys, pools, rings, ping_generators, pong_generators, ping_sampled, pong_sampled,
               ping_ledgers, pong_ledgers, memory, s2);
  // No slot is filled any more. The zeros pass through the tiles' registers.
  run_tiles(kEndStep, next.slots, degree, keys, pools, rings, ping_points, ping_generators,
            ping_sampled, ping_ledgers);
  if (next.books.reported != request.jobs) next.books.lose_track();
  return next.books;
}

}  // namespace
}  // namespace batch
}  // namespace sign
}  // namespace falcon

uint32_t sign_batch(const falcon::Beat* expanded_key, uint32_t expanded_key_len,
                    const falcon::Beat* message, uint32_t message_len, const falcon::Beat* entropy,
                    uint32_t entropy_len, uint32_t format, falcon::Beat* signature,
                    uint32_t signature_capacity, const falcon::Beat* items, uint32_t item_count,
                    falcon::Beat* results) {
  using namespace falcon;
#pragma HLS INTERFACE m_axi port=expanded_key bundle=gmem0 offset=slave depth=kCosimExpandedKeyBeats
#pragma HLS INTERFACE m_axi port=message bundle=gmem1 offset=slave depth=kCosimDataBeats
#pragma HLS INTERFACE m_axi port=entropy bundle=gmem1 offset=slave depth=kCosimDataBeats
#pragma HLS INTERFACE m_axi port=signature bundle=gmem1 offset=slave depth=kCosimDataBeats
#pragma HLS INTERFACE m_axi port=items bundle=gmem1 offset=slave depth=kCosimItemBeats
#pragma HLS INTERFACE m_axi port=results bundle=gmem1 offset=slave depth=kCosimItemBeats
#pragma HLS INTERFACE s_axilite port=expanded_key bundle=control
#pragma HLS INTERFACE s_axilite port=expanded_key_len bundle=control
#pragma HLS INTERFACE s_axilite port=message bundle=control
#pragma HLS INTERFACE s_axilite port=message_len bundle=control
#pragma HLS INTERFACE s_axilite port=entropy bundle=control
#pragma HLS INTERFACE s_axilite port=entropy_len bundle=control
#pragma HLS INTERFACE s_axilite port=format bundle=control
#pragma HLS INTERFACE s_axilite port=signature bundle=control
#pragma HLS INTERFACE s_axilite port=signature_capacity bundle=control
#pragma HLS INTERFACE s_axilite port=items bundle=control
#pragma HLS INTERFACE s_axilite port=item_count bundle=control
#pragma HLS INTERFACE s_axilite port=results bundle=control
#pragma HLS INTERFACE s_axilite port=return bundle=control
#pragma HLS AGGREGATE variable=expanded_key
#pragma HLS AGGREGATE variable=message
#pragma HLS AGGREGATE variable=entropy
#pragma HLS AGGREGATE variable=signature
#pragma HLS AGGREGATE variable=items
#pragma HLS AGGREGATE variable=results
  const Status refusal =
      sign::check_tree_request(expanded_key_len, format, signature_capacity, item_count);
  const bool is_batch = item_count != 0 && refusal == kOk;
  const sign::batch::Request request = {message_len,
                                        entropy_len,
                                        within<sign::batch::kCountBits>(is_batch ? item_count : 1),
                                        exactly<uint8_t>(wrap<2>(format)),
                                        {expanded_key_len == Degree{true}.expanded_key_bytes()},
                                        is_batch,
                                        refusal != kOk};
  const sign::batch::Books books = sign::batch::sign_waves(refusal, request, expanded_key, message,
                                                           entropy, signature, items, results);
  return is_batch || books.common == kCoreFault ? sign::result_of(books.refusal()) : books.result;
}

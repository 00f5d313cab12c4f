// How many signatures sign_batch keeps in flight, and the sizes that follow.
#ifndef FALCON_SIGN_BATCH_CONFIG_HPP
#define FALCON_SIGN_BATCH_CONFIG_HPP

#include <cstdint>

#include "common/params.hpp"
#include "common/ranges.hpp"
#include "stages/sign/generator.hpp"
#include "stages/sign/memories.hpp"

// Each tile signs about 30,000 times a second at degree 512.
#ifndef FALCON_TILES
#define FALCON_TILES (kSmallPreset ? 1 : 5)
#endif

namespace falcon {
namespace sign {
namespace batch {

constexpr int kTiles = FALCON_TILES;
static_assert(1 <= kTiles && kTiles <= 8, "sign_batch has 1 to 8 tiles");

// A thread makes one signature. At degree 1024 only the first half of a tile's have memory.
constexpr uint32_t kThreads = 16;
constexpr uint32_t threads_at(Degree degree) { return degree.is_1024 ? kThreads / 2 : kThreads; }

// The thread whose turn it is, where they take turns.
constexpr uint32_t thread_in_turn(uint32_t count, Degree degree) {
  return count & (threads_at(degree) - 1);
}
// So a thread's state has at least this long to get through the logic.
constexpr int kTurnCycles = kThreads / 2;

// The slots fill thread by thread, so that a short wave spreads over all tiles.
struct Slot {
  uint8_t tile;
  uint8_t thread;
};
constexpr uint32_t tile_of(Slot slot) { return kTiles == 1 ? 0 : within<3>(slot.tile); }
constexpr uint32_t number_of(Slot slot) { return slot.thread % kThreads * kTiles + tile_of(slot); }
constexpr uint32_t kSlots = kTiles * kThreads;

// For each tile, one bit for each thread.
struct SlotSet {
  uint16_t of_tile[kTiles];
};

// Each thread of a tile has n places. One is two points of the pool, or a coefficient of c.
constexpr uint32_t kTilePlaces = kThreads * kMaxN / 2;

constexpr uint32_t first_place(uint32_t thread, Degree degree) {
  return (degree.is_1024 ? thread * 1024 : thread * 512) % kTilePlaces;
}

// The service must keep up with the tiles.
constexpr int kClosingLanes = kTiles > 4 ? 16 : (kTiles > 2 ? 8 : 4);

}  // namespace batch
}  // namespace sign
}  // namespace falcon

#endif  // FALCON_SIGN_BATCH_CONFIG_HPP

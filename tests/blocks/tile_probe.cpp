// A testbench for one tile of sign_batch: from hashed points to samples, with no service around it.
#include <algorithm>
#include <cstdint>

#include "sign_batch/tiles.hpp"

using namespace falcon;
using namespace falcon::sign;
using namespace falcon::sign::batch;

static_assert(kTiles == 1, "build this with the small preset");

namespace {

struct Memories {
  TileKey keys[1];
  Pool pools[1];
  Ring rings[1];
  PointBanks points[1];
  GeneratorKeys generators;
  SampleBanks sampled[1];
  Ledger ledgers[1];
};

Memories tile;

}  // namespace

// Runs the threads of `slots` at degree 512. Each has a hashed point and its generator's key, and
// gets z0 and z1 modulo q. With `recovers`, threads 0 and 1 get a column of the basis instead.
extern "C" bool run_tile(const Beat* key, bool recovers, uint16_t slots,
                         const uint16_t points[kThreads][512],
                         const uint64_t generators[kThreads][kGeneratorKeyWords],
                         uint16_t samples[kThreads][2][512]) {
  const Degree degree = {false};
  if (!load_key(key, degree, tile.keys)) return false;
  std::fill_n(&tile.sampled[0][0][0], 4 * kQuadRows, 0);
  for (uint8_t thread = 0; thread < kThreads; ++thread) {
    for (uint32_t quad = 0; quad < 128; ++quad) {
      const uint16_t* c = &points[thread][4 * quad];
      write_quad(tile.points, {0, thread}, quad, degree, {c[0], c[1], c[2], c[3]});
    }
    for (uint32_t word = 0; word < kGeneratorKeyWords; ++word) {
      tile.generators[first_dword(0, thread) | dword_of_key_word(word)] = generators[thread][word];
    }
  }
  run_tiles(recovers ? kRecoverySteps[0] : kSigningSteps[0], {{slots}}, degree, tile.keys,
            tile.pools, tile.rings, tile.points, tile.generators, tile.sampled, tile.ledgers);
  for (uint32_t thread = 0; thread < kThreads; ++thread) {
    for (uint32_t word = 0; word < 512; ++word) {
      const uint32_t both = tile.sampled[0][word % 4][quad_row(thread, word / 4, degree)];
      samples[thread][word / 256][word % 256] = residue(both).value;
      samples[thread][word / 256][word % 256 + 256] = residue(both >> kResidueBits).value;
    }
  }
  return true;
}

// One signing attempt, from the integers to a lattice point, with the tree built on the way down.
#ifndef FALCON_SIGN_DYN_WALK_HPP
#define FALCON_SIGN_DYN_WALK_HPP

#include <cstdint>

#include "sign_dyn/engine.hpp"
#include "sign_dyn/integers.hpp"
#include "sign_dyn/twigs.hpp"
#include "stages/sign/generator.hpp"

namespace falcon {
namespace dyn {

using sign::kRingBanks;
using sign::refill;

constexpr uint32_t kRingRows = 8 * sign::kRowsInBuffer;

// Where an attempt leaves the lattice point: its two polynomials, from the start of the pool.
struct LatticeInPool {
  static uint32_t address(Degree /*unused*/) { return 0; }

  static void read(const Pool pool, uint32_t address, ComplexPair& pair) {
#pragma HLS INLINE
    pair = read_adjacent(pool, address_of(0, address));
  }
};

inline sign::Progress sample_quartet(uint32_t quartet, const Twig& twig, uint16_t position,
                                     Degree degree, const uint64_t ring[kRingBanks][kRingRows],
                                     Pool pool) {
#pragma HLS INLINE
  const ComplexPair t = read_adjacent(pool, address_of(kQuartetTarget[quartet], 0));
  const sign::Quartet drawn = sign::draw_quartet<RootFormulas>(t, twig, position, degree, ring);
  const Address at = address_of(kQuartetSample[quartet], 0);
  write_adjacent(pool, at, swapped_if(at.bank % 2 != 0, {drawn.z.sum, drawn.z.difference}), true,
                 true);
  return drawn.progress;
}

// A leg is one run of the engine, with the import before it and the sampling after it. Each run of
// the engine hides the generator, and the weighing of the quartet before it.
inline sign::Walked find_lattice_point(const Integers& key,
                                       const uint64_t generator[sign::kBlockDwords], Degree degree,
                                       Twig twigs[kBranchTwigs],
                                       uint64_t ring[kRingBanks][kRingRows], Pool pool) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function instances=run_steps limit=1
#pragma HLS ALLOCATION function limit=1 instances=refill<kRingRows>
  const uint8_t end = degree.is_1024 ? kLegs : kLegsOf512;
  uint16_t blocks = 0;
  uint16_t position = 0;
  bool sound = true;
  sign::Balance sums = {0, 0};
walk_legs:
  for (uint8_t leg = degree.is_1024 ? kLegsOf512 : 0; leg < end && sound; ++leg) {
#pragma HLS PIPELINE off
#pragma HLS LOOP_TRIPCOUNT min=13 max=27
    if (kLegSource[leg] != kNoSource) {
      import_integers(key, kLegSource[leg], kLegPlace[leg], degree, pool);
    }
    const uint8_t run = kFirstLegRun + leg;
    const uint8_t turns = kDynRefills[run];
    run_steps(run, pool);
    blocks = refill(generator, blocks, position, turns, ring);
    if (kLegSamples[leg] != 0) {
      run_steps(0, pool);
      blocks = refill(generator, blocks, position, kDynRefills[0], ring);
      sound = make_twigs(pool, degree, twigs);
    }
    const uint8_t quartets = kLegSamples[leg] != 0 && sound ? kBranchTwigs : 0;
  walk_twigs:
    for (uint8_t i = 0; i < quartets; ++i) {
#pragma HLS PIPELINE off
#pragma HLS LOOP_TRIPCOUNT min=0 max=32
      const uint8_t quartet = i % kBranchTwigs;
      const Twig twig = twigs[twig_of_quartet(quartet)];
      const uint8_t hidden_turns = kDynRefills[quartet + 1];
      if (sign::bytes_ahead(blocks, position) < sign::kReserveBytes) {
        blocks = refill(generator, blocks, position, sign::kReserveTurns, ring);
      }
      const sign::Progress progress = sample_quartet(quartet, twig, position, degree, ring, pool);
      position = progress.position;
      sound = sound && !progress.gave_up;
      run_steps(quartet + 1, pool);
      blocks = refill(generator, blocks, position, hidden_turns, ring);
      sums = sign::weigh_quartet(sums, progress.drawn, twig);
    }
  }
  return {sound, sums};
}

// Clears all that holds the key or the sampler's state, if `wanted`.
inline void wipe_secrets(bool wanted, Integers& key, Twig twigs[kBranchTwigs],
                         uint64_t generator[sign::kBlockDwords],
                         uint64_t ring[kRingBanks][kRingRows], Pool pool) {
#pragma HLS INLINE off
  const uint32_t rows = wanted ? kPoolRows : 0;
wipe_rows:
  for (uint32_t i = 0; i < rows; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=0 max=1024
    generator[i % sign::kBlockDwords] = 0;
    twigs[i % kBranchTwigs] = {sign::kComplexZero, kZero, kZero};
    if (i < kPrivateKeyBeats) key.encoded[i] = {0, 0};
  wipe_banks:
    for (uint32_t bank = 0; bank < kPoolBanks; ++bank) {
#pragma HLS UNROLL
      pool[bank][0][i] = 0;
      pool[bank][1][i] = 0;
      ring[bank][i % kRingRows] = 0;
    }
  wipe_integers:
    for (uint32_t bank = 0; bank < kWidth; ++bank) {
#pragma HLS UNROLL
      const uint32_t index = (i * kWidth + bank) % kMaxN;
      key.f[index] = 0;
      key.g[index] = 0;
      key.big_f[index] = 0;
      key.big_g[index] = 0;
      key.point[index] = 0;
    }
  }
  static_assert(kRingBanks == kPoolBanks && kPoolRows * kWidth >= kMaxN, "one loop reaches all");
}

}  // namespace dyn
}  // namespace falcon

#endif  // FALCON_SIGN_DYN_WALK_HPP

// The signer of the `small` preset: the one-lane engine and the quartets take turns.
#ifndef FALCON_SIGN_TREE_SMALL_WALK_HPP
#define FALCON_SIGN_TREE_SMALL_WALK_HPP

#include <cstdint>

#include "sign_tree/small_units.hpp"
#include "stages/sign/generator.hpp"
#include "stages/sign/job.hpp"

namespace falcon {
namespace sign {
namespace tree {

constexpr uint32_t kRingRows = 16 * kRowsInBuffer;

// The point comes in `samples`, and the lattice point leaves in `targets`. Each run of the engine
// hides the generator, and the first the tree's loading.
inline Walked find_lattice_point(const Beat* key, bool loads_tree,
                                 const uint64_t generator[kBlockDwords], Degree degree,
                                 const Complex basis[kKeyPoints], Complex tree[kKeyPoints],
                                 Twig twigs[kMaxTwigs], uint64_t ring[kRingBanks][kRingRows],
                                 Complex targets[2][kWorkRows], Complex samples[2][kWorkRows]) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function instances=run_steps limit=1
#pragma HLS ALLOCATION function limit=1 instances=refill<kRingRows>
  const uint32_t opening = degree.is_1024 ? kOpeningRun + 1 : kOpeningRun;
  run_steps(opening, 0, basis, targets, samples);
  uint16_t blocks = refill(generator, 0, 0, kRunRefills[opening], ring);
  if (!load_tree(key, degree, loads_tree, tree, twigs)) return {false, {0, 0}};

  uint16_t position = 0;
  bool gave_up = false;
  Balance sums = {0, 0};
walk_twigs:
  for (uint32_t left = degree.n() / 2; left != 0; --left) {
#pragma HLS PIPELINE off
#pragma HLS LOOP_TRIPCOUNT min=256 max=512
    const uint32_t index = (left - 1) % kMaxTwigs;
    const Twig twig = twigs[index];
    // Rare: the refills that the runs hide supply more than the sampler takes on average.
    if (bytes_ahead(blocks, position) < kReserveBytes) {
      blocks = refill(generator, blocks, position, kReserveTurns, ring);
    }
    const Progress progress =
        sample_quartet(index % 2 != 0, twig, position, degree, ring, targets, samples);
    position = progress.position;
    gave_up = gave_up || progress.gave_up;
    // Through the lowest node that has both this twig and the next below it.
    const uint32_t crossing = index != 0 ? trailing_zeros(index) : kEmptyRun;
    const uint8_t hidden_turns = kRunRefills[crossing];
    run_steps(crossing, index, tree, targets, samples);
    blocks = refill(generator, blocks, position, hidden_turns, ring);
    sums = weigh_quartet(sums, progress.drawn, twig);
  }
  run_steps(degree.is_1024 ? kClosingRun + 1 : kClosingRun, 0, basis, targets, samples);
  return {!gave_up, sums};
}

// Clears every row that a job of this degree writes, if `wanted`.
inline void wipe_secrets(Degree degree, bool wanted, Complex basis[kKeyPoints],
                         Complex tree[kKeyPoints], Twig twigs[kMaxTwigs],
                         uint64_t generator[kBlockDwords], uint64_t ring[kRingBanks][kRingRows],
                         Complex targets[2][kWorkRows], Complex samples[2][kWorkRows]) {
#pragma HLS INLINE off
  const uint32_t tree_rows = degree.is_1024 ? 9 * 256 : 8 * 128;
  const uint32_t rows = wanted ? tree_rows : 0;
wipe_rows:
  for (uint32_t i = 0; i < rows; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=0 max=2304
    // Degree 512 uses the first half of each polynomial's and each level's places.
    const uint32_t row = degree.is_1024 ? i : i / 128 * 256 + i % 128;
    tree[2 * row] = kComplexZero;
    tree[2 * row + 1] = kComplexZero;
    basis[2 * row] = kComplexZero;
    basis[2 * row + 1] = kComplexZero;
    generator[i % kBlockDwords] = 0;
    twigs[i % kMaxTwigs] = {kComplexZero, kZero, kZero};
    targets[0][i % kWorkRows] = kComplexZero;
    targets[1][i % kWorkRows] = kComplexZero;
    samples[0][i % kWorkRows] = kComplexZero;
    samples[1][i % kWorkRows] = kComplexZero;
  wipe_ring_banks:
    for (uint32_t bank = 0; bank < kRingBanks; ++bank) {
#pragma HLS UNROLL
      ring[bank][i % kRingRows] = 0;
    }
  }
}

static inline uint32_t sign_job(Job job, const Beat* key, const Beat* message, const Beat* entropy,
                                uint32_t format, Degree degree, SpongeSlice parked[kTurnSteps],
                                Beat* slot) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function instances=digest limit=1
  static Complex basis[kKeyPoints];
  static Complex tree[kKeyPoints];
  static Twig twigs[kMaxTwigs];
  static Complex targets[2][kWorkRows];
  static Complex samples[2][kWorkRows];
  static uint64_t ring[kRingBanks][kRingRows];
  static uint64_t generator[kBlockDwords];
  static uint64_t nonce[kNonceWords];
  static uint16_t point[kMaxN];
  static int16_t s2[kMaxN];
#pragma HLS ARRAY_PARTITION variable=basis type=cyclic factor=2
#pragma HLS ARRAY_PARTITION variable=tree type=cyclic factor=2
#pragma HLS ARRAY_PARTITION variable=targets type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=samples type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=ring type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=point type=cyclic factor=kPointBanks
#pragma HLS ARRAY_PARTITION variable=s2 type=cyclic factor=2
// The `small` overlay runs out of block RAM long before it runs out of LUTs.
#pragma HLS BIND_STORAGE variable=point type=ram_s2p impl=lutram
  Outcome outcome = {job.status, 0, job.status == kOk};
attempts:
  for (uint32_t attempt = 0; attempt < kMaxAttempts && outcome.tries_again; ++attempt) {
#pragma HLS PIPELINE off
#pragma HLS LOOP_TRIPCOUNT min=1 max=16 avg=1
    const bool loads_key = job.loads_key && attempt == 0;
    digest(Hashing::kHash, job.part, message, entropy, job.item, attempt, degree, nonce, parked,
           point, generator, samples);
    load_basis(key, degree, loads_key, basis);
    outcome = {kBadExpandedKey, 0, false};
    const Walked walked = find_lattice_point(key, loads_key, generator, degree, basis, tree, twigs,
                                             ring, targets, samples);
    if (!walked.is_sound) continue;

    const Measures measures = round_and_measure<LatticeInTargets>(targets, point, degree, s2);
    const bool has_generator_key = is_keyed(generator);
    outcome = checked_outcome(measures, walked.sums, has_generator_key, format, degree);
  }
  if (job.scrubs || job.part.goes_on) {
    digest(job.scrubs ? Hashing::kScrub : Hashing::kHash, job.part, message, entropy, job.item, 0,
           degree, nonce, parked, point, generator, samples);
  }
  write_signature(nonce, s2, degree, format == kConstantTime, outcome.len, slot);
  wipe_secrets(degree, job.wipes, basis, tree, twigs, generator, ring, targets, samples);
  return result_of(outcome);
}

}  // namespace tree
}  // namespace sign
}  // namespace falcon

#endif  // FALCON_SIGN_TREE_SMALL_WALK_HPP

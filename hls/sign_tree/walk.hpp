// One signing attempt, from the hashed point to a lattice point near it. ffSampling is one
// pipelined loop, in which a table of steps drives the lanes, and the twigs and the generator run
// beside them.
#ifndef FALCON_SIGN_TREE_WALK_HPP
#define FALCON_SIGN_TREE_WALK_HPP

#include <cstdint>

#include "sign_tree/twig.hpp"
#include "stages/sign/job.hpp"
#include "stages/sign/norm.hpp"

namespace falcon {
namespace sign {
namespace tree {

// Over twice what the walk takes at degree 1024.
constexpr uint32_t kWalkLimit = 1U << 17;

// Steps through the table. It reads two steps ahead, which keeps the ROM out of the recurrence.
class Sequencer {
 public:
  Sequencer(uint8_t entry, Degree degree) : index_(entry), twig_(degree.n() / 2) {}

  Instruction now() const {
    return {decode_step(current_.step), static_cast<Role>(within<3>(current_.role))};
  }
  uint32_t tick() const { return within<10>(tick_); }
  uint32_t twig() const { return within<10>(twig_); }
  bool is_last_tick() const { return tick() == now().step.last_tick; }

  void advance(bool twig_ends) {
#pragma HLS INLINE
    const Role role = now().role;
    const bool ends = role == kTwig ? twig_ends : role != kEnd && is_last_tick();
    current_ = {ends ? next_.step : current_.step, ends ? next_.role : current_.role};
    next_ = fetched_;
    fetched_ = {kTreeSteps[index_], kTreeRoles[index_]};
    index_ = ends ? index_ + 1 : (role == kTwig ? jump_ : index_);
    // Through the lowest node that has both this twig and the next below it.
    jump_ = twig() == 0 ? kWalkEnd : kTreeCrossings[trailing_zeros(twig())];
    twig_ -= ends && role >= kFirstTwig ? 1 : 0;
    tick_ = ends ? 0 : tick() + 1;
  }

 private:
  struct Word {
    uint64_t step;
    uint8_t role;
  };

  Word current_ = {kLeadInStep, kPlain};
  Word next_ = {};
  Word fetched_ = {};
  uint8_t index_;
  uint8_t jump_ = 0;
  uint16_t twig_;
  uint16_t tick_ = 0;
};

inline Cell read_key(const KeyMemory key, const Instruction& now, uint32_t tick, uint32_t twig) {
#pragma HLS INLINE
  Step in_points = now.step;
  in_points.count *= 2;
  const uint32_t node = now.step.operation == kCorrect ? twig : 0;
  const uint32_t cell = now.role >= kFirstTwig ? kTwigPoints / 2 | (twig - 1) % kMaxTwigs
                                               : key_address(in_points, 2 * tick, node) / 2;
  return {key[2 * cell], key[2 * cell + 1]};
}

// Runs the table from `entry` to an end. Returns false if that takes longer than any sound key can.
inline bool run_table(uint8_t entry, Degree degree, const KeyMemory key,
                      const uint64_t generator_key[kBlockCells],
                      uint64_t ring[kRingBanks][kRingRows], CellMemory targets,
                      CellMemory samples) {
#pragma HLS INLINE off
  Sequencer sequencer(entry, degree);
  Lanes lanes;
  TwigSampler twig;
  Generator generator;
  // The loop's exit test comes early in the pipeline.
  DelayLine<bool, kExitCycles> goes_on;
  lanes.products.start();
  lanes.sums.start();
  twig.start();
  generator.start();
  goes_on.fill(true);
  uint32_t cycle = 0;
walk_cycles:
  for (; goes_on.oldest(); ++cycle) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=32 max=45000
    const Instruction now = sequencer.now();
    const Cell from_key = read_key(key, now, sequencer.tick(), sequencer.twig());
    const TwigOperands operands = twig.operands();
    const bool is_ending = twig.is_ending();
    const uint16_t position = twig.position();
    twig.run(lanes, from_key, now.role == kFirstTwig && sequencer.is_last_tick(), degree,
             generator.blocks(), ring);
    generator.run(cycle, position, generator_key, ring);
    run_lanes(lanes, now, sequencer.tick(), from_key, operands, targets, samples);
    sequencer.advance(is_ending);
    goes_on.push(now.role != kEnd && (cycle & kWalkLimit) == 0);
  }
  return cycle < kWalkLimit;
}

// Clears every row that a job of this degree writes, if `wanted`.
inline void wipe_secrets(Degree degree, bool wanted, KeyMemory basis, KeyMemory tree,
                         uint64_t generator[kBlockCells], uint64_t ring[kRingBanks][kRingRows],
                         CellMemory targets, CellMemory samples) {
#pragma HLS INLINE off
  const uint32_t tree_rows = degree.is_1024 ? 9 * 256 + 512 : 8 * 128 + 256;
  const uint32_t rows = wanted ? tree_rows : 0;
wipe_rows:
  for (uint32_t i = 0; i < rows; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=0 max=2816
    // Degree 512 uses the first half of each polynomial's and each level's places.
    const uint32_t of_level = degree.is_1024 ? i : i / 128 * 256 + i % 128;
    const bool in_twigs = i >= tree_rows - degree.n() / 2;
    const uint32_t row =
        within<12>(in_twigs ? kTwigPoints / 2 | (i & (degree.n() / 2 - 1)) : of_level);
    tree[2 * row] = kComplexZero;
    tree[2 * row + 1] = kComplexZero;
    basis[2 * row] = kComplexZero;
    basis[2 * row + 1] = kComplexZero;
    generator[i % kBlockCells] = 0;
  wipe_banks:
    for (uint32_t bank = 0; bank < kRingBanks; ++bank) {
#pragma HLS UNROLL
      ring[bank][i % kRingRows] = 0;
      if (bank < 2) targets[bank][i % kCellRows] = {kComplexZero, kComplexZero};
      if (bank < 2) samples[bank][i % kCellRows] = {kComplexZero, kComplexZero};
    }
  }
}

static inline void digest(Hashing hashing, const Beat* message, const Beat* entropy, Item item,
                          uint32_t attempt, Degree degree, uint64_t nonce[kNonceWords],
                          uint16_t point[kMaxN], uint64_t generator[kBlockCells],
                          CellMemory samples) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function limit=1 instances=shake256<kChunkBufferBeats,DigestSink>
  hash_job<kChunkBufferBeats>(hashing, message, entropy, item, attempt, degree, nonce, point,
                              generator, 0);
  if (hashing == Hashing::kHash) import_point(point, degree, samples);
}

static inline uint32_t sign_job(Job job, const Beat* key, const Beat* message, const Beat* entropy,
                                uint32_t format, Degree degree, Beat* slot) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function instances=digest limit=1
#pragma HLS ALLOCATION function instances=run_table limit=1
  static KeyMemory basis;
  static KeyMemory tree;
  static CellMemory targets;
  static CellMemory samples;
  static uint64_t ring[kRingBanks][kRingRows];
  static uint64_t generator[kBlockCells];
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
#pragma HLS BIND_STORAGE variable=basis type=ram_s2p impl=uram
#pragma HLS BIND_STORAGE variable=tree type=ram_s2p impl=uram
  const uint32_t size = degree.is_1024 ? 1 : 0;
  Outcome outcome = {job.status, 0, job.status == kOk};
attempts:
  for (uint32_t attempt = 0; attempt < kMaxAttempts && outcome.tries_again; ++attempt) {
#pragma HLS PIPELINE off
#pragma HLS LOOP_TRIPCOUNT min=1 max=16 avg=1
    const bool loads_key = job.loads_key && attempt == 0;
    digest(Hashing::kHash, message, entropy, job.item, attempt, degree, nonce, point, generator,
           samples);
    load_basis(key, degree, loads_key, basis);
    run_table(kOpeningEntry[size], degree, basis, generator, ring, targets, samples);
    const bool is_sound = load_tree(key, degree, loads_key, tree);
    outcome = {kBadExpandedKey, 0, false};
    if (is_sound && run_table(kWalkEntry[size], degree, tree, generator, ring, targets, samples)) {
      run_table(kClosingEntry[size], degree, basis, generator, ring, targets, samples);
      outcome =
          outcome_of(round_and_measure<LatticeInCells>(targets, point, degree, s2), format, degree);
    }
  }
  if (job.scrubs)
    digest(Hashing::kScrub, message, entropy, job.item, 0, degree, nonce, point, generator,
           samples);
  write_signature(nonce, s2, degree, format == kConstantTime, outcome.len, slot);
  wipe_secrets(degree, job.wipes, basis, tree, generator, ring, targets, samples);
  // The zeros then pass through the registers of the lanes and the generator.
  if (job.wipes) run_table(kFlushingEntry, degree, tree, generator, ring, targets, samples);
  return result_word(outcome.status, outcome.len);
}

}  // namespace tree
}  // namespace sign
}  // namespace falcon

#endif  // FALCON_SIGN_TREE_WALK_HPP

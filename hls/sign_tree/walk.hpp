// One signing attempt, from the hashed point to a lattice point near it. ffSampling is one
// pipelined loop, in which a table of steps drives the lanes, and the twigs and the generator run
// beside them.
#ifndef FALCON_SIGN_TREE_WALK_HPP
#define FALCON_SIGN_TREE_WALK_HPP

#include <cstdint>

#include "sign_tree/integers.hpp"
#include "sign_tree/twig.hpp"
#include "sign_tree/wiping.hpp"
#include "stages/sign/job.hpp"
#include "stages/sign/step_queue.hpp"

namespace falcon {
namespace sign {
namespace tree {

// Over twice what the walk takes at degree 1024.
constexpr uint32_t kWalkLimit = 1U << 17;

// Steps through the table. It reads two steps ahead, which keeps the ROM out of the recurrence.
class Sequencer {
 public:
  Sequencer(uint8_t entry, uint16_t twigs) : index_(entry), twig_(twigs) {}

  Instruction now() const {
    return {decode_step(steps_.current), exactly<Role>(within<kRoleBits>(roles_.current))};
  }
  uint32_t tick() const { return wrap<10>(tick_); }
  uint32_t twig() const { return wrap<10>(twig_); }
  bool is_last_tick() const { return tick() == now().step.last_tick; }

  void advance(bool twig_ends, Degree degree) {
#pragma HLS INLINE
    const Role role = now().role;
    const bool ends = role == kTwig ? twig_ends : role != kEnd && is_last_tick();
    steps_.advance(ends, kTreeSteps[index_]);
    roles_.advance(ends, kTreeRoles[index_]);
    index_ = ends ? index_ + 1 : (role == kTwig ? jump_ : index_);
    // Through the lowest node that has both this twig and the next below it.
    jump_ =
        (twig() & (degree.n() / 4 - 1)) == 0 ? kWalkEnd : kTreeCrossings[trailing_zeros(twig())];
    twig_ = wrapped<uint16_t>(twig_ - (ends && fetches_twig(role) ? 1 : 0));
    tick_ = exactly<uint16_t>(ends ? 0 : tick() + 1);
  }

 private:
  StepQueue<uint64_t> steps_ = {kLeadInStep, 0, 0};
  StepQueue<uint8_t> roles_ = {kPlain, 0, 0};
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
  const uint32_t cell = fetches_twig(now.role) ? kTwigPoints / 2 | (twig - 1) % kMaxTwigs
                                               : key_address(in_points, 2 * tick, node) / 2;
  return {key[2 * cell], key[2 * cell + 1]};
}

// The generator keeps its lead from run to run, so the sampler never waits for it.
struct StreamPlace {
  uint16_t position;  // of the sampler
  uint16_t blocks;    // that the generator has made
};

struct Run {
  uint8_t entry;
  uint16_t twigs;  // that are still to be sampled
  StreamPlace stream;
};

struct RunEnd {
  StreamPlace stream;
  bool gave_up;
  Balance sums;  // of this run's samples
};

// Runs the table from an entry to an end. It gives up if that takes longer than any sound key can.
inline RunEnd run_table(Run run, Degree degree, const KeyMemory key,
                        const uint64_t generator_key[kBlockDwords],
                        uint64_t ring[kRingBanks][kRingRows], CellMemory targets,
                        CellMemory samples) {
#pragma HLS INLINE off
  Sequencer sequencer(run.entry, run.twigs);
  Lanes lanes;
  TwigSampler twig;
  Generator generator;
  // The loop's exit test comes early in the pipeline.
  DelayLine<bool, kExitCycles> goes_on;
  lanes.products.start();
  lanes.sums.start();
  twig.start(run.stream.position);
  generator.start(run.stream.blocks);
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
    sequencer.advance(is_ending, degree);
    goes_on.push(now.role != kEnd && (cycle & kWalkLimit) == 0);
  }
  return {{twig.position(), generator.blocks()}, cycle >= kWalkLimit, twig.sums()};
}

static inline void digest(Hashing hashing, MessagePart part, const Beat* message,
                          const Beat* entropy, Item item, uint32_t attempt, Degree degree,
                          uint64_t nonce[kNonceWords], SpongeSlice parked[kTurnSteps],
                          uint16_t point[kMaxN], uint64_t generator[kBlockDwords],
                          CellMemory samples) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function limit=1 instances=shake256<kChunkBufferBeats,DigestSink,true,false>
  hash_job<kChunkBufferBeats>(hashing, part, message, entropy, item, attempt, degree, nonce, parked,
                              point, generator, 0);
  if (hashing == Hashing::kHash && !part.goes_on) import_point(point, degree, samples);
}

// The two steps of write_signature, as units that each hide a part of the wiping.
inline uint32_t pack_pairs(const uint64_t nonce[kNonceWords], int16_t s2[kMaxN], Degree degree,
                           bool fixed_width, bool wanted, uint64_t packed[]) {
#pragma HLS INLINE off
  return pack_signature<0>(nonce, s2, degree, fixed_width, wanted, packed);
}

inline void send_signature(uint64_t packed[], uint32_t words, uint16_t len, Beat* slot) {
#pragma HLS INLINE off
  send_packed(packed, words, len, slot);
}

static inline uint32_t sign_job(Job job, const Beat* key, const Beat* message, const Beat* entropy,
                                uint32_t format, Degree degree, SpongeSlice parked[kTurnSteps],
                                Beat* slot) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function instances=digest limit=1
#pragma HLS ALLOCATION function instances=run_table limit=1
#pragma HLS ALLOCATION function instances=load_half limit=1
#pragma HLS ALLOCATION function instances=load_column limit=1
#pragma HLS ALLOCATION function instances=wipe_tree limit=1
#pragma HLS ALLOCATION function instances=send_signature limit=1
  static KeyMemory basis;
  static KeyMemory under_t0;
  static KeyMemory under_t1;
  static CellMemory targets;
  static CellMemory samples;
  static uint64_t ring[kRingBanks][kRingRows];
  static uint64_t generator[kBlockDwords];
  static uint64_t nonce[kNonceWords];
  static uint16_t point[kMaxN];
  static int16_t s2[kMaxN];
  static uint64_t packed[Packing<uint64_t>::kWords];
#pragma HLS ARRAY_PARTITION variable=basis type=cyclic factor=2
#pragma HLS ARRAY_PARTITION variable=under_t0 type=cyclic factor=2
#pragma HLS ARRAY_PARTITION variable=under_t1 type=cyclic factor=2
#pragma HLS ARRAY_PARTITION variable=targets type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=samples type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=ring type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=point type=cyclic factor=kPointBanks
#pragma HLS ARRAY_PARTITION variable=s2 type=cyclic factor=kQuad
#pragma HLS ARRAY_PARTITION variable=packed type=cyclic factor=2
#pragma HLS BIND_STORAGE variable=basis type=ram_s2p impl=uram
#pragma HLS BIND_STORAGE variable=under_t0 type=ram_s2p impl=uram
#pragma HLS BIND_STORAGE variable=under_t1 type=ram_s2p impl=uram
  const uint32_t size = degree.is_1024 ? 1 : 0;
  Outcome outcome = {job.status, 0, job.status == kOk};
  bool has_wiped_early = false;  // the tree and the first column
attempts:
  for (uint32_t attempt = 0; attempt < kMaxAttempts && outcome.tries_again; ++attempt) {
#pragma HLS PIPELINE off
#pragma HLS LOOP_TRIPCOUNT min=1 max=16 avg=1
    const bool loads_all = job.loads_key && attempt == 0;
    const bool loads_tree = loads_all || has_wiped_early;
    const auto twigs = exactly<uint16_t>(degree.n() / 2);
    outcome = {kBadExpandedKey, 0, false};
    has_wiped_early = false;

    // The calls of each group run at the same time.
    digest(Hashing::kHash, job.part, message, entropy, job.item, attempt, degree, nonce, parked,
           point, generator, samples);
    load_column(key, kSecondColumn, degree, loads_all, basis);

    const RunEnd opened =
        run_table({kOpeningEntry[size], 0, {}}, degree, basis, generator, ring, targets, samples);
    if (!load_half(key, kUnderT1, degree, loads_tree, under_t1)) continue;

    const RunEnd z1 = run_table({kZ1Entry[size], twigs, opened.stream}, degree, under_t1, generator,
                                ring, targets, samples);
    if (!load_half(key, kUnderT0, degree, loads_tree, under_t0) || z1.gave_up) continue;

    const Run to_z0 = {kZ0Entry[size], exactly<uint16_t>(twigs / 2), z1.stream};
    const RunEnd z0 = run_table(to_z0, degree, under_t0, generator, ring, targets, samples);
    load_column(key, kFirstColumn, degree, loads_tree, basis);
    if (z0.gave_up) continue;

    // The rare retry of a last job loads again what is wiped here.
    run_table({kClosingEntry[size], 0, {}}, degree, basis, generator, ring, targets, samples);
    wipe_tree(degree, job.wipes, under_t0, under_t1);

    has_wiped_early = job.wipes;
    const Measures measures = round_quads(targets, point, degree, s2);
    const bool has_generator_key = is_keyed(generator);
    wipe_first_column(degree, job.wipes, basis);

    outcome = checked_outcome(measures, z1.sums + z0.sums, has_generator_key, format, degree);
  }
  if (job.scrubs || job.part.goes_on) {
    digest(job.scrubs ? Hashing::kScrub : Hashing::kHash, job.part, message, entropy, job.item, 0,
           degree, nonce, parked, point, generator, samples);
  }
  const bool is_fixed_width = format == kConstantTime;
  const bool is_signed = outcome.len != 0;
  const bool wipes_tree = job.wipes && !has_wiped_early;
  const uint32_t words = pack_pairs(nonce, s2, degree, is_fixed_width, is_signed, packed);
  wipe_tree(degree, wipes_tree, under_t0, under_t1);
  wipe_work(degree, job.wipes, wipes_tree, basis, generator, ring, targets, samples);
  if (job.wipes) {
    // The zeros then pass through the registers of the lanes and the generator.
    send_signature(packed, words, outcome.len, slot);
    run_table({kFlushingEntry, 0, {}}, degree, basis, generator, ring, targets, samples);
  } else {
    send_signature(packed, words, outcome.len, slot);
  }
  return result_of(outcome);
}

}  // namespace tree
}  // namespace sign
}  // namespace falcon

#endif  // FALCON_SIGN_TREE_WALK_HPP

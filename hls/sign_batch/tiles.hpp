// The tiles: from the hashed points of a wave to their samples, by ffSampling.
//
// In a cycle a tile's lane takes a tick of whichever thread is ready, its sampler gives one thread
// its turn, and its generator moves on. What one of them hands to another goes through a delay line
// as long as its pipeline, so C++ and hardware agree on every cycle.
#ifndef FALCON_SIGN_BATCH_TILES_HPP
#define FALCON_SIGN_BATCH_TILES_HPP

#include <cstdint>

#include "common/delay_line.hpp"
#include "common/observer.hpp"
#include "sign_batch/lane.hpp"

namespace falcon {
namespace sign {
namespace batch {

// Over twice what a wave takes. A thread that is cut off leaves samples that fail the balance.
constexpr uint32_t kWaveLimit = 1U << 19;
// Long enough for every register of a tile to be overwritten.
constexpr uint32_t kShortestWave = 4 * kPeriodCycles;
constexpr int kQueueDistance = kTurnCycles - Enqueuer::kCycles;
static_assert(kWaveLimit / kPeriodCycles / kTurnCycles < 1 << kBufferCountBits, "");
static_assert((kReductionTurns + kHornerSteps + 1) * kTurnCycles % kThreads == 0,
              "the exact unit answers in the turn of the thread that asked");

struct Tile {
  DelayLine<Arrival, kCentreCycles - 2> arrivals;
  Generator generator;
  Enqueuer enqueuer;
  Issue issued;      // the dispatcher fills its cycle, so the lane begins in the next
  uint16_t running;  // threads
  Dispatcher dispatcher;
  DelayLine<bool, kSampleCycles - 1> completions;
  DelayLine<Recall, kStepCycles - 2> recalls;
};

// What a cycle offers a tile's sampler.
struct Turn {
  uint32_t tile;
  uint32_t thread;
  Degree degree;
  bool takes_part;
  bool is_heard;
};

struct Question {
  bool is_asked;
  Doubt doubt;
};

inline Question take_turn(Tile& tile, Turn turn, const Period& period, const Inquiry& inquiry,
                          TwigCentres centres, TwigLeaves leaves, Sampler samplers[kThreads],
                          TrialQueues queues, const Ring ring, TwigSamples samples[kThreads],
                          Ledger ledger) {
#pragma HLS INLINE
  const uint32_t thread = turn.thread;
  Sampler before = samplers[thread];
  before.hint_widths();
  const Gaussian gaussian(centres, leaves);
  Sampler sampler = before;
  const bool is_complete = sampler_turn(
      sampler, {thread, turn.degree, centres.are_of_z1 != before.has_z1, turn.is_heard}, gaussian,
      inquiry, tile.enqueuer, queues, ring);
  sampler.supply = tile.generator.serve(before.supply, before.position, turn.takes_part, period);
  samplers[thread] = sampler;
  tile.completions.push(is_complete);
  if (is_complete) {
    const Integers z = gaussian.sample(sampler);
    FALCON_OBSERVE_PAIR(true, thread * kTiles + turn.tile, gaussian.exact, gaussian.leaf, z.re,
                        z.im);
    if (before.has_z1) samples[thread].z0 = z;
    if (!before.has_z1) samples[thread].z1 = z;
    ledger[thread] = ledger[thread] + gaussian.balance(sampler);
  }
  return {before.mode == kAsking, gaussian.doubt(before)};
}

// Runs the program at `entry` in the threads of `slots`, until all have ended. With no slots it
// clears the threads' own memories. Returns false if a generator's key had a word of zeros.
inline bool run_tiles(uint8_t entry, SlotSet slots, Degree degree, const TileKey keys[kTiles],
                      Pool pools[kTiles], Ring rings[kTiles], const PointBanks points[kTiles],
                      const GeneratorKeys generators, SampleBanks sampled[kTiles],
                      Ledger ledgers[kTiles]) {
#pragma HLS INLINE off
  static Place places[kTiles][kThreads];
  static TwigCentres centres[kTiles][kThreads];
  static TwigLeaves leaves[kTiles][kThreads];
  static Sampler samplers[kTiles][kThreads];
  static TrialQueues queues[kTiles];
  static TwigSamples samples[kTiles][kThreads];
  Tile tiles[kTiles];
  uint16_t ticks[kTiles][kThreads];
#pragma HLS ARRAY_PARTITION variable=places type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=centres type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=leaves type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=samplers type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=queues type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=queues type=complete dim=2
#pragma HLS ARRAY_PARTITION variable=samples type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=tiles type=complete
#pragma HLS ARRAY_PARTITION variable=ticks type=complete dim=0
  bool has_slots = false;
fresh_tiles:
  for (int tile = 0; tile < kTiles; ++tile) {
#pragma HLS UNROLL
    tiles[tile] = {};
    tiles[tile].dispatcher.ready = slots.of_tile[tile];
    tiles[tile].running = slots.of_tile[tile];
    has_slots = has_slots || slots.of_tile[tile] != 0;
  fresh_ticks:
    for (uint32_t thread = 0; thread < kThreads; ++thread) {
#pragma HLS UNROLL
      ticks[tile][thread] = 0;
    }
  }
  const Place start = {entry, exactly<uint16_t>(has_slots ? degree.n() / 2 - 1 : 0)};
fresh_threads:
  for (uint32_t thread = 0; thread < kThreads; ++thread) {
#pragma HLS PIPELINE II=1
  fresh_memories:
    for (int tile = 0; tile < kTiles; ++tile) {
#pragma HLS UNROLL
      places[tile][thread] = start;
      centres[tile][thread] = {};
      leaves[tile][thread] = {};
      samplers[tile][thread] = {};
      samples[tile][thread] = {};
    fresh_queues:
      for (int lane = 0; lane < kQueued; ++lane) {
#pragma HLS UNROLL
        queues[tile][lane][thread] = {};
      }
    }
  }
  DelayLine<Inquiry, kTurnCycles> inquiries;
  DelayLine<Reduced, kReductionTurns * kTurnCycles> reductions;
  // The loop's exit test comes early in the pipeline, and the news that a thread has ended late.
  DelayLine<bool, 2 * kTurnCycles> goes_on;
  inquiries.fill({});
  reductions.fill({});
  goes_on.fill(true);
  bool are_keyed = true;
tile_cycles:
  for (uint32_t cycle = 0; goes_on.oldest(); cycle = within<20>(cycle + 1)) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_FLATTEN off
#pragma HLS LOOP_TRIPCOUNT min=528 max=200000
#pragma HLS DEPENDENCE variable=pools type=inter direction=RAW distance=kStepCycles dependent=true
#pragma HLS DEPENDENCE variable=places type=inter direction=RAW distance=kStepCycles dependent=true
#pragma HLS DEPENDENCE variable=samples type=inter direction=RAW distance=kSampleCycles dependent=true
#pragma HLS DEPENDENCE variable=samplers type=inter direction=RAW distance=kTurnCycles dependent=true
#pragma HLS DEPENDENCE variable=queues type=inter direction=RAW distance=kQueueDistance dependent=true
#pragma HLS DEPENDENCE variable=ledgers type=inter direction=RAW distance=kTurnCycles dependent=true
#pragma HLS DEPENDENCE variable=rings type=inter direction=RAW distance=kRingDistance dependent=true
    const uint32_t thread = thread_in_turn(cycle, degree);
    const uint32_t completed = thread_in_turn(cycle - (kSampleCycles - 1), degree);
    const Period period(cycle, degree);
    const uint64_t key_word = generators[first_dword(period.loading_tile(), period.ordering) |
                                         dword_of_key_word(period.key_word())];
    const Inquiry inquiry = inquiries.oldest();
    Question question = {};
    bool needs_key = false;
    bool any_running = false;
  each_tile:
    for (uint32_t index = 0; index < kTiles; ++index) {
#pragma HLS UNROLL
      Tile& tile = tiles[index];
      const Issue issue = tile.issued.hinted();
      tile.issued =
          dispatch(tile.dispatcher, ticks[index], favoured_at(cycle, degree), tile.recalls.oldest(),
                   thread_bit(tile.completions.oldest(), completed));
      const Ticked ticked =
          run_tick(issue, index == 0, degree, places[index], samples[index], leaves[index],
                   keys[index], pools[index], points[index], sampled[index]);
      tile.recalls.push(ticked.recall);
      tile.running &= ~thread_bit(ticked.ends, issue.thread);
      any_running = any_running || tile.running != 0;

      const Turn turn = {index, thread, degree, (slots.of_tile[index] >> thread & 1) != 0,
                         inquiry.is_free() && !question.is_asked};
      const Question own =
          take_turn(tile, turn, period, inquiry, centres[index][thread], leaves[index][thread],
                    samplers[index], queues[index], rings[index], samples[index], ledgers[index]);
      if (!question.is_asked) question = own;
      const Arrival arrival = tile.arrivals.oldest();
      if (arrival.exists) centres[index][arrival.thread % kThreads] = arrival.centres;
      tile.arrivals.push(ticked.arrival);

      tile.generator.advance(period, index, key_word, rings[index]);
      needs_key |= period.loads(index) && (slots.of_tile[index] >> period.ordering & 1) != 0;
    }
    inquiries.push(next_inquiry(inquiry, question.is_asked, reductions.oldest()));
    reductions.push(reduce<OwnUnits>(question.doubt, degree));
    are_keyed = are_keyed && (!needs_key || key_word != 0);
    goes_on.push((any_running || cycle < kShortestWave) && cycle < kWaveLimit);
  }
  return are_keyed;
}

}  // namespace batch
}  // namespace sign
}  // namespace falcon

#endif  // FALCON_SIGN_BATCH_TILES_HPP

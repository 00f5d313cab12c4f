// A tile's ChaCha20, which fills a ring of four buffers for each thread.
//
// It works on one column of a block's state in each cycle. Five rounds lie in a loop that holds the
// eight blocks of one buffer, and four laps finish them. The threads have such periods in turn: a
// buffer is ordered in the first, enters at the start of the next, and leaves as its successor
// enters.
#ifndef FALCON_SIGN_BATCH_STREAM_HPP
#define FALCON_SIGN_BATCH_STREAM_HPP

#include <cstdint>

#include "common/chacha20.hpp"
#include "common/delay_line.hpp"
#include "sign_batch/config.hpp"
#include "stages/sign/generator.hpp"

namespace falcon {
namespace sign {
namespace batch {

constexpr int kLapCycles = 32;
constexpr int kLapRounds = 5;
constexpr int kSkewCycles = 3;
constexpr uint32_t kPeriodCycles = kLapCycles * kChaChaRounds / kLapRounds;
// Where in a period the keys are loaded, tile by tile, and where the threads order and collect.
constexpr uint32_t kLoadingCycle = kPeriodCycles / 2;
constexpr uint32_t kOrderingCycle = kPeriodCycles - kLapCycles;
constexpr int kRingDistance = kOrderingCycle - kLapCycles;

// A trial in doubt takes the sampler back by up to four trials and a buffer's tail.
constexpr uint32_t kKeptBytes = 64;
constexpr uint32_t kRingBuffers = 4;
constexpr uint32_t kColumnsInBank = kLapCycles / kRingBanks;  // of one buffer
constexpr uint32_t kRingRows = kThreads * kRingBuffers * kColumnsInBank;
constexpr int kBufferCountBits = 10;

using Column = ChaChaRows<uint32_t>;

// Block k of a buffer lies in bank k % 4.
using Ring = Column[kRingBanks][kRingRows];

inline Column select(bool first, Column x, Column y) {
#pragma HLS INLINE
  return {first ? x.a : y.a, first ? x.b : y.b, first ? x.c : y.c, first ? x.d : y.d};
}

inline uint32_t word_of(ChaChaRow row, uint32_t index) {
#pragma HLS INLINE
  const bool is_odd = (index & 1) != 0;
  return (index & 2) != 0 ? (is_odd ? row.w3 : row.w2) : (is_odd ? row.w1 : row.w0);
}

// Turns row b or d of the blocks that stream past, and delays it by kSkewCycles.
class OuterRow {
 public:
  // Out comes word `column` + 1 of the row, or word `column` - 1.
  uint32_t turn(uint32_t word, uint32_t column, bool forwards) {
#pragma HLS INLINE
    const uint32_t next = column == 3 ? six_back_.oldest() : two_back_.oldest();
    const uint32_t previous = column == 0 ? word : four_back_.oldest();
    six_back_.push(four_back_.oldest());
    four_back_.push(two_back_.oldest());
    two_back_.push(word);
    return forwards ? next : previous;
  }

 private:
  DelayLine<uint32_t, 2> two_back_, four_back_, six_back_;
};

// The first `Count` rounds of a lap. Each ends by turning columns into diagonals, or back.
template <int Count>
class Rounds {
 public:
  Column pass(Column entering, uint32_t cycle) {
#pragma HLS INLINE
    const Column in = column_round(earlier_.pass(entering, cycle));
    const uint32_t entered = cycle - Count * kSkewCycles;
    const uint32_t column = entered % 4;
    const bool to_diagonals = (entered / kLapCycles + Count) % 2 != 0;
    const Column out = {a_.oldest(), b_.turn(in.b, column, to_diagonals),
                        column < 2 ? c_one_back_.oldest() : c_five_back_.oldest(),
                        d_.turn(in.d, column, !to_diagonals)};
    a_.push(in.a);
    c_five_back_.push(c_one_back_.oldest());
    c_one_back_.push(in.c);
    return out;
  }

 private:
  Rounds<Count - 1> earlier_;
  DelayLine<uint32_t, kSkewCycles> a_;
  OuterRow b_, d_;
  DelayLine<uint32_t, 1> c_one_back_;
  DelayLine<uint32_t, 4> c_five_back_;
};

template <>
class Rounds<0> {
 public:
  static Column pass(Column entering, uint32_t /*cycle*/) { return entering; }
};

// The key of the buffer that enters next. Its words move in from the end.
struct GeneratorKey {
  ChaChaRow b, c, d;
  uint64_t counter;

  void take(uint64_t word) {
#pragma HLS INLINE
    b = {b.w2, b.w3, c.w0, c.w1};
    c = {c.w2, c.w3, d.w0, d.w1};
    d = {d.w2, d.w3, wrapped<uint32_t>(counter), wrapped<uint32_t>(counter >> 32)};
    counter = word;
  }

  Column initial_column(uint32_t block, uint32_t column) const {
#pragma HLS INLINE
    const uint64_t number = counter + block;
    const ChaChaRow counted = {0, 0, wrapped<uint32_t>(number), wrapped<uint32_t>(number >> 32)};
    return {word_of(kChaChaConstants, column), word_of(b, column), word_of(c, column),
            word_of(d, column) ^ word_of(counted, column)};
  }
};

struct Order {
  bool is_wanted;  // otherwise the thread's ring is full, and the period is lost
  uint16_t buffer;
};

// A thread's side of its stream.
struct Supply {
  uint16_t buffers;  // that it may read
  bool has_ordered;

  uint32_t bytes_from(uint32_t position) const {
#pragma HLS INLINE
    return bytes_ahead(8 * within<kBufferCountBits>(buffers), position);
  }
};

// Where all tiles' generators stand in a cycle.
struct Period {
  uint32_t cycle;
  uint32_t ordering;  // the thread that may order a buffer
  uint32_t leaving;   // the one whose buffer leaves

  Period(uint32_t wave_cycle, Degree degree)
      : cycle(wave_cycle % kPeriodCycles),
        ordering(thread_in_turn(wave_cycle / kPeriodCycles, degree)),
        leaving(thread_in_turn(wave_cycle / kPeriodCycles - 2, degree)) {}

  uint32_t loading_tile() const { return cycle / kBlockDwords % 8; }
  uint32_t key_word() const { return cycle % kBlockDwords; }
  bool loads(uint32_t tile) const {
    return cycle >= kLoadingCycle && loading_tile() == tile && key_word() < kGeneratorKeyWords;
  }
};

class Generator {
 public:
  // In the turn of the thread that `supply` belongs to.
  Supply serve(Supply supply, uint32_t position, bool takes_part, const Period& period) {
#pragma HLS INLINE
    constexpr uint32_t kMostAhead = (kRingBuffers - 1) * kBufferBytes - kKeptBytes;
    const bool orders = period.cycle == (kOrderingCycle | period.ordering);
    const bool collects = period.cycle == (kOrderingCycle | period.leaving) && supply.has_ordered;
    const bool has_room = takes_part && supply.bytes_from(position) <= kMostAhead;
    if (orders) entering_ = {has_room, supply.buffers};
    return {exactly<uint16_t>(wrap<kBufferCountBits>(supply.buffers + (collects ? 1U : 0U))),
            orders ? has_room : supply.has_ordered && !collects};
  }

  // `key_word` is the one that `period` names.
  void advance(const Period& period, uint32_t tile, uint64_t key_word, Ring ring) {
#pragma HLS INLINE
    const bool exchanges = period.cycle < kLapCycles;
    const uint32_t block = period.cycle / 4 % 8;
    const uint32_t column = period.cycle % 4;
    const Column mixed = lap_.oldest();
    const Column initial = initials_.oldest();
    if (exchanges && leaving_.is_wanted) {
      const uint32_t buffer = period.leaving * kRingBuffers + leaving_.buffer % kRingBuffers;
      ring[block % kRingBanks][buffer * kColumnsInBank + 2 * column + block / kRingBanks] = {
          mixed.a + word_of(kChaChaConstants, column), mixed.b + initial.b, mixed.c + initial.c,
          mixed.d + initial.d};
    }
    const Column fresh =
        key_.initial_column(8 * within<kBufferCountBits>(entering_.buffer) + block, column);
    initials_.push(select(exchanges, fresh, initial));
    lap_.push(rounds_.pass(select(exchanges, fresh, mixed), period.cycle));
    if (period.cycle == kLapCycles) leaving_ = entering_;
    if (period.loads(tile)) key_.take(key_word);
  }

 private:
  GeneratorKey key_;
  Order entering_, leaving_;
  Rounds<kLapRounds> rounds_;
  DelayLine<Column, kLapCycles - kLapRounds * kSkewCycles> lap_;
  DelayLine<Column, kLapCycles> initials_;
};

// The one of a thread's words `first` to `first` + 3 that lies in `bank`.
inline uint32_t word_in_bank(const Ring ring, uint32_t thread, uint32_t bank, uint32_t first) {
#pragma HLS INLINE
  const uint32_t group = first / kRingBanks + (bank < first % kRingBanks ? 1 : 0);
  const uint32_t buffer = thread * kRingBuffers + group / kLapCycles % kRingBuffers;
  const Column column = ring[bank][buffer * kColumnsInBank + group % kColumnsInBank];
  return word_of({column.a, column.b, column.c, column.d}, group / kColumnsInBank);
}

inline StreamBytes bytes_at(const Ring ring, uint32_t thread, uint32_t position) {
#pragma HLS INLINE
  const uint32_t first = position / 4;
  return bytes_from({word_in_bank(ring, thread, 0, first), word_in_bank(ring, thread, 1, first),
                     word_in_bank(ring, thread, 2, first), word_in_bank(ring, thread, 3, first)},
                    position);
}

}  // namespace batch
}  // namespace sign
}  // namespace falcon

#endif  // FALCON_SIGN_BATCH_STREAM_HPP

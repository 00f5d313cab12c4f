// Chooses, in each cycle, the thread whose tick enters a tile's lane.
//
// A thread is ready while its step has ticks left. After the last one it waits for its results, and
// is then recalled. Brief steps go first, since their threads soon wait again and leave the lane to
// the others. Among the rest the precedence rotates, so that all threads end at about one time.
#ifndef FALCON_SIGN_BATCH_DISPATCHER_HPP
#define FALCON_SIGN_BATCH_DISPATCHER_HPP

#include <cstdint>

#include "common/bits.hpp"
#include "common/ranges.hpp"
#include "sign_batch/config.hpp"

namespace falcon {
namespace sign {
namespace batch {

constexpr uint32_t kBriefLogCount = 2;
constexpr uint32_t kPrecedenceCycles = 512;
constexpr int kTickBits = 9;

// A step's ticks do not depend on each other, and are counted down.
struct Issue {
  bool exists;
  bool is_last;
  uint32_t thread;
  uint32_t tick;

  // No compiler sees through a register how few bits these have.
  Issue hinted() const { return {exists, is_last, within<4>(thread), within<kTickBits>(tick)}; }
};

struct Recall {
  bool exists;
  uint8_t thread;
  uint8_t log_count;  // of the ticks of its next step
};

// Each has one bit for each thread.
struct Dispatcher {
  uint16_t ready;
  uint16_t brief;
};

constexpr uint32_t thread_bit(bool exists, uint32_t thread) {
  return exists ? 1U << thread % kThreads : 0;
}

constexpr uint32_t first_of(uint32_t threads) { return wrap<kThreads>(threads & (0 - threads)); }

// The threads that go before the others.
constexpr uint32_t favoured_at(uint32_t cycle, Degree degree) {
  return wrap<kThreads>(~0U << thread_in_turn(cycle / kPrecedenceCycles, degree));
}

// `ticks` has each thread's next tick. Those of `sampled` return from the sampler, to a step of one
// tick like the one that they left.
inline Issue dispatch(Dispatcher& dispatcher, uint16_t ticks[kThreads], uint32_t favoured,
                      Recall recall, uint32_t sampled) {
#pragma HLS INLINE
  const uint32_t ready = dispatcher.ready;
  const uint32_t brief = ready & dispatcher.brief;
  const uint32_t of_rest = (ready & favoured) != 0 ? first_of(ready & favoured) : first_of(ready);
  const uint32_t chosen = brief != 0 ? first_of(brief) : of_rest;
  const uint32_t thread = exponent_of(chosen);
  const uint32_t tick = within<kTickBits>(ticks[thread]);
  const uint32_t recalled = thread_bit(recall.exists, recall.thread);
  const uint32_t log_count = within<4>(recall.log_count);
  uint32_t at_last = 0;
count_ticks:
  for (uint32_t each = 0; each < kThreads; ++each) {
#pragma HLS UNROLL
    const uint32_t now = within<kTickBits>(ticks[each]);
    const bool counts = (chosen >> each & 1) != 0 && now != 0;
    const bool starts = (recalled >> each & 1) != 0;
    const uint32_t next = starts ? ~(~0U << log_count) : now - 1;
    if (starts || counts) ticks[each] = exactly<uint16_t>(wrap<kTickBits>(next));
    at_last |= (now == 0 ? 1U : 0U) << each;
  }
  dispatcher.ready = exactly<uint16_t>((ready & ~(chosen & at_last)) | (recalled | sampled));
  dispatcher.brief = exactly<uint16_t>((dispatcher.brief & ~recalled) |
                                       (log_count <= kBriefLogCount ? recalled : 0));
  return {ready != 0, tick == 0, thread, tick};
}

}  // namespace batch
}  // namespace sign
}  // namespace falcon

#endif  // FALCON_SIGN_BATCH_DISPATCHER_HPP

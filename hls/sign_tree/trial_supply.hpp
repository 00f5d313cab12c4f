// The trials of the next round, drawn from a generator that runs beside the walk.
#ifndef FALCON_SIGN_TREE_TRIAL_SUPPLY_HPP
#define FALCON_SIGN_TREE_TRIAL_SUPPLY_HPP

#include <cstdint>

#include "common/delay_line.hpp"
#include "generated/tree_steps.hpp"
#include "sign_tree/config.hpp"
#include "stages/sign/trials.hpp"

namespace falcon {
namespace sign {
namespace tree {

constexpr uint32_t kRingRows = 16 * kRowsInBuffer;
using RoundTrials = TrialLanes<kRoundTrials>;

// How far the generator is ahead of the sampler.
constexpr int32_t lead(uint32_t blocks, uint16_t position) {
  return wrap_signed<16>(static_cast<int32_t>(bytes_ahead(blocks, position)));
}
// Both tests are a few cycles old when they are used, so each has room for one step more.
constexpr int32_t kLeastLead = 2 * kRoundTrials * kTrialBytes + kTrialReach;
constexpr int32_t kMostLead = (kRingRows / kRowsInBuffer - 2) * kBufferBytes;

class Generator {
 public:
  // It goes on after the `blocks` that earlier runs have left in the ring.
  void start(uint16_t blocks) {
#pragma HLS INLINE
    stream_.leaving = exactly<int16_t>(blocks);
    blocks_ = blocks;
    makers_.fill({});
    has_room_.fill(true);
  }

  // The blocks that are in the ring.
  uint16_t blocks() const { return blocks_; }

  // With a full ring the leaving blocks are made again. `position` is the first byte still needed.
  void run(uint32_t cycle, uint16_t position, const uint64_t key[kBlockDwords],
           uint64_t ring[kRingBanks][kRingRows]) {
#pragma HLS INLINE
    const uint32_t lane = cycle % kMakers;
    BlockMaker maker = makers_.oldest();
    stream_.make(maker, lane, key, ring);
    makers_.push(maker);
    const bool has_room = has_room_.oldest();
    has_room_.push(lead(blocks_, position) <= kMostLead);
    blocks_ = stream_.leaving;
    stream_.count_blocks(lane);
    stream_.move_on(lane, has_room);
  }

 private:
  DelayLine<BlockMaker, kMakers> makers_;
  DelayLine<bool, kRoomTestCycles> has_room_;
  uint16_t blocks_ = 0;
  BlockStream stream_ = {0, 0, false};
};

class TrialSupply {
 public:
  void start() {
#pragma HLS INLINE
    has_bytes_.fill(false);
    arriving_.fill({});
  }

  RoundTrials trials() const { return trials_; }
  // For one cycle, when trials() has become whole.
  bool is_whole() const { return is_whole_; }

  // After `restarts`, draws the trials from `position` on, guessing that none compares a second
  // byte. Between rounds it returns the bytes at `position`.
  StreamBytes run(bool restarts, uint16_t position, Width width, uint32_t blocks,
                  const uint64_t ring[kRingBanks][kRingRows]) {
#pragma HLS INLINE
    const bool is_due = left_ != 0;
    const bool draws = is_due && has_bytes_.oldest();
    has_bytes_.push(lead(blocks, position) >= kLeastLead);
    const uint16_t start = is_due ? trial_start(next_) : next_;
    const StreamBytes bytes = bytes_at(ring, start);
    const Draw draw = draw_from(bytes, trial_start(next_));
    const int32_t cost = fixed_cost(draw.z0, draw.positive, width);

    const Arrival arrival = arriving_.oldest();
    arriving_.push({make_trial(draw, cost), width.scale, draws, draws && left_ == 1});
    if (arrival.is_drawn) {
    shift_trials:
      for (int lane = 1; lane < kRoundTrials; ++lane) {
#pragma HLS UNROLL
        trials_.lane[lane - 1] = trials_.lane[lane];
      }
      trials_.lane[kRoundTrials - 1] = arrival.trial;
      trials_.scale = arrival.scale;
    }
    is_whole_ = arrival.is_last;
    next_ = restarts || !is_due ? position : (draws ? draw.end : next_);
    left_ = exactly<uint8_t>(restarts ? kRoundTrials : within<4>(left_ - (draws ? 1U : 0U)));
    return bytes;
  }

 private:
  struct Arrival {
    Trial trial;
    uint32_t scale;
    bool is_drawn;
    bool is_last;
  };

  DelayLine<bool, kBytesTestCycles> has_bytes_;
  DelayLine<Arrival, kDrawCycles> arriving_;
  RoundTrials trials_ = {};
  uint16_t next_ = 0;
  uint8_t left_ = 0;
  bool is_whole_ = false;
};

}  // namespace tree
}  // namespace sign
}  // namespace falcon

#endif  // FALCON_SIGN_TREE_TRIAL_SUPPLY_HPP

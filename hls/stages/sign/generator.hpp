// The sampler's random bytes: the reference's ChaCha20 generator, running ahead into a ring.
//
// The reference fills a 512-byte buffer with eight blocks, interleaved word by word. The ring holds
// eight or sixteen such buffers. A position in the byte stream is kept modulo 2^16.
#ifndef FALCON_STAGES_SIGN_GENERATOR_HPP
#define FALCON_STAGES_SIGN_GENERATOR_HPP

#include <cstdint>

#include "common/bits.hpp"
#include "common/chacha20.hpp"
#include "common/delay_line.hpp"
#include "common/params.hpp"

namespace falcon {
namespace sign {

constexpr uint32_t kBufferBytes = 512;
// What a quartet finds unread, at the least, and the turns of `refill` that make as much.
constexpr uint32_t kReserveBytes = 4 * kBufferBytes;
constexpr uint8_t kReserveTurns = kReserveBytes / 128;

// The ring is `uint64_t [kRingBanks][RingRows]`. Four consecutive words of the stream come from
// four blocks, and so lie in four banks. A dword, of 64 bits, holds words 2v and 2v + 1 of its
// block.
constexpr uint32_t kRingBanks = 4;
constexpr uint32_t kRowsInBuffer = kBufferBytes / 8 / kRingBanks;

// The generator's key is 56 bytes of SHAKE256, kept in a RAM and never in registers. Its dwords 2
// to 7 are the last three rows of the ChaCha20 state, and dword 0 is the first block's number.
constexpr uint32_t kGeneratorKeyWords = 7;
constexpr uint32_t kBlockDwords = 8;
constexpr uint32_t kBlockSteps = kBlockDwords + kChaChaRounds;

constexpr uint32_t dword_of_key_word(uint32_t word) { return (word + 2) % kBlockDwords; }

// The key guard: a generator whose key is stuck at zero would still look random. This reads the
// generator's own port, after the sampler's last use of it.
inline bool is_keyed(const uint64_t key[kBlockDwords]) {
#pragma HLS INLINE off
  bool has_zero = false;
  // The last turn reads the dword that no key has, so that no register keeps one.
guard_key:
  for (uint32_t word = 0; word <= kGeneratorKeyWords; ++word) {
#pragma HLS PIPELINE II=1
    has_zero |= key[dword_of_key_word(word)] == 0 && word != kGeneratorKeyWords;
  }
  return !has_zero;
}

constexpr uint64_t dword_from(uint32_t low, uint32_t high) { return uint64_t{high} << 32 | low; }

// Makes one block after another, a step at a time. In steps 0 to 7 a finished block leaves, a dword
// in each, and the next one enters behind it. The others are the rounds.
struct BlockMaker {
  ChaChaState state;
  uint64_t counter;  // of the leaving block
};

// A round takes two cycles, so a generator that has every cycle makes two blocks in turn.
constexpr int kMakers = 2;

struct BlockStep {
  uint32_t step;
  int32_t leaving;  // the number of that block
  uint32_t stride;  // from it to the entering one
  bool is_blank;    // zeros enter, so that nothing of the key stays behind
};

// `key_dword` is dword `step` of the key. Returns that dword of the leaving block.
inline uint64_t advance(BlockMaker& maker, BlockStep at, uint64_t key_dword) {
#pragma HLS INLINE
  const ChaChaState in = maker.state;
  const uint32_t dword = at.step % kBlockDwords;
  const uint64_t constant = dword == 0 ? dword_from(kChaChaConstants.w0, kChaChaConstants.w1)
                                       : dword_from(kChaChaConstants.w2, kChaChaConstants.w3);
  const uint64_t plain = dword < 2 ? constant : key_dword;
  const bool is_last = dword == kBlockDwords - 1;
  const uint64_t left = plain ^ (is_last ? maker.counter : 0);
  const uint64_t enters = at.is_blank ? 0 : plain ^ (is_last ? maker.counter + at.stride : 0);
  const ChaChaState shifted = {
      {in.a.w2, in.a.w3, in.b.w0, in.b.w1},
      {in.b.w2, in.b.w3, in.c.w0, in.c.w1},
      {in.c.w2, in.c.w3, in.d.w0, in.d.w1},
      {in.d.w2, in.d.w3, wrapped<uint32_t>(enters), wrapped<uint32_t>(enters >> 32)}};
  const ChaChaState mixed = column_round(in);
  const ChaChaState turned = select(at.step % 2 == 0, to_diagonals(mixed), from_diagonals(mixed));
  maker.state = select(at.step < kBlockDwords, shifted, turned);
  if (at.step == 0) maker.counter = key_dword + static_cast<uint64_t>(int64_t{at.leaving});
  return dword_from(in.a.w0 + wrapped<uint32_t>(left), in.a.w1 + wrapped<uint32_t>(left >> 32));
}

// The stream wraps round after `Span` rows.
template <uint32_t Span>
void store_dword(uint64_t ring[kRingBanks][Span], uint32_t block, uint32_t step, uint64_t dword) {
#pragma HLS INLINE
  const uint32_t row = block / 8 * kRowsInBuffer + step % kBlockDwords * 2 + block / 4 % 2;
  ring[block % kRingBanks][row % Span] = dword;
}

// The bytes from `position` to the end of the last whole buffer among `blocks` blocks.
constexpr uint32_t bytes_ahead(uint32_t blocks, uint32_t position) {
  return (blocks / 8 * kBufferBytes - position) % 65536;
}

// The control of a generator that never stops. A turn makes two blocks, whose steps alternate.
struct BlockStream {
  int16_t leaving;  // the blocks before this one are in the ring
  uint8_t step;
  bool keeps;  // otherwise the ring is full, and the leaving blocks are made again

  // One step of the maker of block `lane`.
  template <uint32_t RingRows>
  void make(BlockMaker& maker, uint32_t lane, const uint64_t key[kBlockDwords],
            uint64_t ring[kRingBanks][RingRows]) const {
#pragma HLS INLINE
    const uint32_t now = within<5>(step);
    const int32_t block = narrow<16>(leaving | static_cast<int32_t>(lane));
    const uint64_t dword =
        advance(maker, {now, block, keeps ? kMakers : 0U, false}, key[now % kBlockDwords]);
    if (keeps && now < kBlockDwords) store_dword(ring, block, now, dword);
  }

  bool ends_turn(uint32_t lane) const {
    return lane == kMakers - 1 && within<5>(step) == kBlockSteps - 1;
  }

  // These two follow `make`, in this order. A test for room can count the new blocks in between.
  void count_blocks(uint32_t lane) {
#pragma HLS INLINE
    leaving = exactly<int16_t>(leaving + (ends_turn(lane) && keeps ? kMakers : 0));
  }

  void move_on(uint32_t lane, bool has_room) {
#pragma HLS INLINE
    const bool ends = ends_turn(lane);
    keeps = ends ? has_room : keeps;
    step = exactly<uint8_t>(ends ? 0 : within<5>(step) + lane);
  }
};

// Spends `turns` turns on two blocks each, and returns the new count of blocks. A turn takes the
// same time when the ring is full.
template <uint32_t RingRows>
uint16_t refill(const uint64_t key[kBlockDwords], uint16_t blocks, uint16_t position, uint8_t turns,
                uint64_t ring[kRingBanks][RingRows]) {
#pragma HLS INLINE off
  // Whole turns, the entry of the first blocks, and two steps that overwrite the counter.
  const uint32_t cycles = turns == 0 ? 0 : 2 * (turns * kBlockSteps + kBlockDwords + 2);
  DelayLine<BlockMaker, kMakers> makers;
  makers.fill({});
  int32_t first_leaving = blocks - 2;
  uint8_t step = 0;
  uint8_t turn = 0;
  bool keeps = false;
refill_steps:
  for (uint32_t cycle = 0; cycle < cycles; ++cycle) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=0 max=5060
    const uint32_t lane = cycle % kMakers;
    const bool is_last = turn == turns;
    const bool is_over = is_last && step >= kBlockDwords;
    const BlockStep at = {is_over ? 0U : step, narrow<17>(first_leaving | lane), 2, is_last};
    BlockMaker maker = makers.oldest();
    const uint64_t dword = advance(maker, at, key[is_over ? 1 : step % kBlockDwords]);
    makers.push(maker);
    if (keeps && step < kBlockDwords) store_dword(ring, at.leaving, step, dword);
    const bool ends_turn = lane == 1 && step == kBlockSteps - 1;
    if (ends_turn) {
      keeps = bytes_ahead(blocks, position) <= (RingRows / kRowsInBuffer - 1) * kBufferBytes;
      blocks += keeps ? 2 : 0;
      first_leaving = narrow<17>(first_leaving + 2);
      ++turn;
    }
    step = exactly<uint8_t>(ends_turn ? 0 : within<5>(step + lane));
  }
  return blocks;
}

// The one of the stream's words `first` to `first` + 3 that lies in `bank`.
template <uint32_t RingRows>
uint32_t word_in_bank(const uint64_t ring[kRingBanks][RingRows], uint32_t bank, uint32_t first) {
#pragma HLS INLINE
  const uint32_t group = bank < first % kRingBanks ? first / kRingBanks + 1 : first / kRingBanks;
  const uint64_t dword = ring[bank][(group / 4 * 2 + group % 2) % RingRows];
  return wrapped<uint32_t>((group & 2) != 0 ? dword >> 32 : dword);
}

// Twelve bytes of the stream, little-endian.
struct StreamBytes {
  uint64_t low;
  uint32_t high;
};

inline uint32_t funnel(uint32_t low, uint32_t high, uint32_t bytes) {
  const uint32_t by_two = (bytes & 2) != 0 ? low >> 16 | high << 16 : low;
  const uint32_t by_three = low >> 24 | high << 8;
  const uint32_t odd = (bytes & 2) != 0 ? by_three : low >> 8 | high << 24;
  return (bytes & 1) != 0 ? odd : by_two;
}

// `banks` has the four words from the one at `position` on, each in the place of its bank.
inline StreamBytes bytes_from(ChaChaRow banks, uint32_t position) {
#pragma HLS INLINE
  const uint32_t first = position / 4;
  const ChaChaRow by_one = select((first & 1) != 0, chacha::turned(banks), banks);
  const ChaChaRow words = select((first & 2) != 0, chacha::turned(chacha::turned(by_one)), by_one);
  const uint64_t middle = funnel(words.w1, words.w2, position);
  return {middle << 32 | funnel(words.w0, words.w1, position),
          funnel(words.w2, words.w3, position)};
}

template <uint32_t RingRows>
StreamBytes bytes_at(const uint64_t ring[kRingBanks][RingRows], uint32_t position) {
#pragma HLS INLINE
  const uint32_t first = position / 4;
  const ChaChaRow banks = {word_in_bank(ring, 0, first), word_in_bank(ring, 1, first),
                           word_in_bank(ring, 2, first), word_in_bank(ring, 3, first)};
  return bytes_from(banks, position);
}

}  // namespace sign
}  // namespace falcon

#endif  // FALCON_STAGES_SIGN_GENERATOR_HPP

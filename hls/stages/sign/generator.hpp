// The sampler's random bytes: the reference's ChaCha20 generator, running ahead into a ring.
//
// The reference fills a 512-byte buffer with eight blocks, interleaved word by word. The ring holds
// eight or sixteen such buffers. A position in the byte stream is kept modulo 2^16.
#ifndef FALCON_STAGES_SIGN_GENERATOR_HPP
#define FALCON_STAGES_SIGN_GENERATOR_HPP

#include <cstdint>

#include "common/chacha20.hpp"
#include "common/params.hpp"

namespace falcon {
namespace sign {

constexpr uint32_t kBufferBytes = 512;
// What a quartet finds unread, at the least, and the turns of `refill` that make as much.
constexpr uint32_t kReserveBytes = 4 * kBufferBytes;
constexpr uint8_t kReserveTurns = kReserveBytes / 128;

// The ring is `uint64_t [kRingBanks][RingRows]`. Four consecutive words of the stream come from
// four blocks, and so lie in four banks. A cell holds words 2v and 2v + 1 of its block.
constexpr uint32_t kRingBanks = 4;
constexpr uint32_t kRowsInBuffer = kBufferBytes / 8 / kRingBanks;

// 56 bytes of SHAKE256: the last three rows of the ChaCha20 state, and the first block's number.
struct GeneratorKey {
  ChaChaRow b, c, d;
  uint64_t counter;
};

inline ChaChaState block_input(const GeneratorKey& key, uint64_t counter) {
  return {kChaChaConstants,
          key.b,
          key.c,
          {key.d.w0, key.d.w1, key.d.w2 ^ static_cast<uint32_t>(counter),
           key.d.w3 ^ static_cast<uint32_t>(counter >> 32)}};
}

// Words 2v and 2v + 1.
inline uint64_t cell_of(const ChaChaState& state, uint32_t v) {
  const bool odd_row = (v & 2) != 0;
  const ChaChaRow row =
      select((v & 4) != 0, select(odd_row, state.d, state.c), select(odd_row, state.b, state.a));
  const bool back = (v & 1) != 0;
  return uint64_t{back ? row.w3 : row.w1} << 32 | (back ? row.w2 : row.w0);
}

inline uint64_t add_words(uint64_t x, uint64_t y) {
  return ((x >> 32) + (y >> 32)) << 32 | static_cast<uint32_t>(x + y);
}

// Computes blocks 2 * couple and 2 * couple + 1, and stores them if `keep`.
template <uint32_t RingRows>
void generate_couple(const GeneratorKey& key, uint32_t couple, bool keep,
                     uint64_t ring[kRingBanks][RingRows]) {
#pragma HLS INLINE
  const uint64_t even_counter = key.counter + 2 * uint64_t{couple};
  const uint64_t odd_counter = key.counter + (2 * uint64_t{couple} + 1);
  // A round takes two cycles, so the blocks take turns in it.
  ChaChaState newer = {};
  ChaChaState older = {};
chacha_rounds:
  for (uint32_t i = 0; i < 2 * kChaChaRounds; ++i) {
#pragma HLS PIPELINE II=1
    const ChaChaState turned = select((i & 2) != 0, to_diagonals(older), from_diagonals(older));
    const ChaChaState input = block_input(key, (i & 1) != 0 ? odd_counter : even_counter);
    older = newer;
    newer = column_round(select(i < 2, input, turned));
  }
chacha_output:
  for (uint32_t v = 0; v < 8; ++v) {
#pragma HLS PIPELINE II=1
    const uint64_t even =
        add_words(cell_of(from_diagonals(older), v), cell_of(block_input(key, even_counter), v));
    const uint64_t odd =
        add_words(cell_of(from_diagonals(newer), v), cell_of(block_input(key, odd_counter), v));
    const uint32_t row = (couple / 4 * 16 + v * 2 + couple / 2 % 2) % RingRows;
    if (keep && couple % 2 == 0) {
      ring[0][row] = even;
      ring[1][row] = odd;
    }
    if (keep && couple % 2 != 0) {
      ring[2][row] = even;
      ring[3][row] = odd;
    }
  }
}

// The bytes from `position` to the end of the last whole buffer among `couples` pairs of blocks.
constexpr uint32_t stock(uint32_t couples, uint32_t position) {
  return (couples / 4 * kBufferBytes - position) % 65536;
}

// Spends `turns` turns on two blocks each, and returns the new count of couples. A turn takes the
// same time when the ring is full.
template <uint32_t RingRows>
uint16_t refill(GeneratorKey key, uint16_t couples, uint16_t position, uint8_t turns,
                uint64_t ring[kRingBanks][RingRows]) {
#pragma HLS INLINE off
refill_turns:
  for (uint8_t turn = 0; turn < turns; ++turn) {
#pragma HLS PIPELINE off
#pragma HLS LOOP_TRIPCOUNT min=0 max=90
    const bool has_room = stock(couples, position) <= (RingRows / kRowsInBuffer - 1) * kBufferBytes;
    generate_couple(key, couples, has_room, ring);
    couples += has_room ? 1 : 0;
  }
  return couples;
}

// The one of the stream's words `first` to `first` + 3 that lies in `bank`.
template <uint32_t RingRows>
uint32_t word_in_bank(const uint64_t ring[kRingBanks][RingRows], uint32_t bank, uint32_t first) {
#pragma HLS INLINE
  const uint32_t group = bank < first % kRingBanks ? first / kRingBanks + 1 : first / kRingBanks;
  const uint64_t cell = ring[bank][(group / 4 * 2 + group % 2) % RingRows];
  return static_cast<uint32_t>((group & 2) != 0 ? cell >> 32 : cell);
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

template <uint32_t RingRows>
StreamBytes bytes_at(const uint64_t ring[kRingBanks][RingRows], uint32_t position) {
#pragma HLS INLINE
  const uint32_t first = position / 4;
  const ChaChaRow banks = {word_in_bank(ring, 0, first), word_in_bank(ring, 1, first),
                           word_in_bank(ring, 2, first), word_in_bank(ring, 3, first)};
  const ChaChaRow by_one = select((first & 1) != 0, chacha::turned(banks), banks);
  const ChaChaRow words = select((first & 2) != 0, chacha::turned(chacha::turned(by_one)), by_one);
  const uint64_t middle = funnel(words.w1, words.w2, position);
  return {middle << 32 | funnel(words.w0, words.w1, position),
          funnel(words.w2, words.w3, position)};
}

}  // namespace sign
}  // namespace falcon

#endif  // FALCON_STAGES_SIGN_GENERATOR_HPP

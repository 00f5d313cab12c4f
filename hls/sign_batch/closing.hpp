// From a thread's samples to (s1, s2) = (c, 0) - (z0, z1) B.
//
// The reference multiplies in binary64 and rounds. All of these are integers, and a short vector's
// lie within q / 2, so working modulo q gives the same signature, and takes none of the tiles'
// time.
#ifndef FALCON_SIGN_BATCH_CLOSING_HPP
#define FALCON_SIGN_BATCH_CLOSING_HPP

#include <cstdint>

#include "common/ntt.hpp"
#include "sign_batch/exchange.hpp"
#include "stages/sign/norm.hpp"

namespace falcon {
namespace sign {
namespace batch {

using ClosingMemory = NttMemory<kClosingLanes>;

// The basis is kept as NTT(b) / n. A product takes an even and an odd slot.
constexpr uint32_t kB10 = 0;
constexpr uint32_t kB00 = 1;
constexpr uint32_t kB11 = 2;
constexpr uint32_t kB01 = 3;
constexpr uint32_t kZ0 = 4;
constexpr uint32_t kZ1 = 5;

static const uint16_t kClosingProgram[18] = {
    // Samples:
    ntt_forward(kZ0, kZ0),
    ntt_forward(kZ1, kZ1),
    ntt_multiply(kNttScratchSlot, kZ0, kB00),
    ntt_multiply(kNttScratchSlot + 1, kZ1, kB10),
    ntt_multiply(kZ0, kZ0, kB01),
    ntt_multiply(kZ1, kZ1, kB11),
    ntt_add(kZ1, kZ0, kZ1),
    ntt_add(kZ0, kNttScratchSlot, kNttScratchSlot + 1),
    ntt_inverse(kZ0, kZ0),
    ntt_inverse(kZ1, kZ1),
    // The first column of the basis:
    ntt_forward(kZ0, kZ0),
    ntt_forward(kZ1, kZ1),
    ntt_scale(kB00, kZ0),
    ntt_scale(kB10, kZ1),
    // The second:
    ntt_forward(kZ0, kZ0),
    ntt_forward(kZ1, kZ1),
    ntt_scale(kB01, kZ0),
    ntt_scale(kB11, kZ1),
};

// A stretch of kClosingProgram.
struct Routine {
  uint8_t first;
  uint8_t end;
};
constexpr uint8_t kSampleSteps = 10;
constexpr uint8_t kColumnSteps = 4;

constexpr uint32_t kQuadsInRow = kClosingLanes / 4;

inline void load_samples(Slot slot, uint32_t quads, Degree degree,
                         const SampleBanks sampled[kTiles], ClosingMemory memory) {
#pragma HLS INLINE
  Residue low[kClosingLanes] = {};
  Residue high[kClosingLanes] = {};
#pragma HLS ARRAY_PARTITION variable=low type=complete
#pragma HLS ARRAY_PARTITION variable=high type=complete
  const uint32_t half = degree.n() / kClosingLanes / 2;
sample_quads:
  for (uint32_t quad = 0; quad < quads; ++quad) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=0 max=256
  shift_samples:
    for (int lane = 0; lane + 4 < kClosingLanes; ++lane) {
#pragma HLS UNROLL
      low[lane] = low[lane + 4];
      high[lane] = high[lane + 4];
    }
  sample_banks:
    for (int bank = 0; bank < 4; ++bank) {
#pragma HLS UNROLL
      const uint32_t word = sampled[tile_of(slot)][bank][quad_row(slot.thread, quad, degree)];
      low[kClosingLanes - 4 + bank] = residue(word);
      high[kClosingLanes - 4 + bank] = residue(word >> kResidueBits);
    }
    // A row is written again with each of its quads, and is whole the last time.
    const uint32_t polynomial = (quad & degree.n() / 8) != 0 ? kZ1 : kZ0;
    const uint32_t row = quad / kQuadsInRow & (half - 1);
    write_rows<kClosingLanes>(memory, place_of<kClosingLanes>(polynomial, row, degree),
                              place_of<kClosingLanes>(polynomial, row | half, degree), low, high,
                              true);
  }
}

// Does nothing for an empty routine.
inline void transform(Routine routine, Slot slot, Degree degree, const SampleBanks sampled[kTiles],
                      ClosingMemory memory) {
#pragma HLS INLINE off
  load_samples(slot, routine.first == routine.end ? 0 : degree.n() / 4, degree, sampled, memory);
closing_steps:
  for (uint32_t step = routine.first; step < routine.end; ++step) {
#pragma HLS PIPELINE off
#pragma HLS LOOP_TRIPCOUNT min=0 max=10
    ntt_execute<kClosingLanes, true>(kClosingProgram[step], degree, memory);
  }
}

// Coefficient `i` of the signature, from the lattice point's rows.
inline Tally close_coefficient(uint32_t i, uint16_t c, const Residue first[kClosingLanes],
                               const Residue second[kClosingLanes], int16_t s2[kMaxN]) {
#pragma HLS INLINE
  const uint32_t s1_size = size_of(residue(c) - first[i % kClosingLanes]);
  const uint32_t s2_size = size_of(second[i % kClosingLanes]);
  s2[i] = exactly<int16_t>(-centered(second[i % kClosingLanes]));
  return {s1_size * s1_size + s2_size * s2_size, exactly<uint16_t>(s2_size / 128), false,
          s2_size >= kCoefficientLimit};
}

// `s2` is under ARRAY_PARTITION cyclic factor=4.
inline Measures measure(Slot slot, Degree degree, const PointBanks points[kTiles],
                        ClosingMemory memory, int16_t s2[kMaxN]) {
#pragma HLS INLINE off
  Tally tally = {0, 0, false, false};
measure_quads:
  for (uint32_t quad = 0; quad < degree.n() / 4; ++quad) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=128 max=256
    Residue first[kClosingLanes];
    Residue second[kClosingLanes];
#pragma HLS ARRAY_PARTITION variable=first type=complete
#pragma HLS ARRAY_PARTITION variable=second type=complete
    read_rows<kClosingLanes>(memory, place_of<kClosingLanes>(kZ0, quad / kQuadsInRow, degree),
                             place_of<kClosingLanes>(kZ1, quad / kQuadsInRow, degree), first,
                             second);
    const Quad c = read_quad(points, slot, quad, degree);
    tally = tally + ((close_coefficient(4 * quad, c.v0, first, second, s2) +
                      close_coefficient(4 * quad + 1, c.v1, first, second, s2)) +
                     (close_coefficient(4 * quad + 2, c.v2, first, second, s2) +
                      close_coefficient(4 * quad + 3, c.v3, first, second, s2)));
  }
  return measures_of(tally, degree);
}

}  // namespace batch
}  // namespace sign
}  // namespace falcon

#endif  // FALCON_SIGN_BATCH_CLOSING_HPP

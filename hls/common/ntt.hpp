// The mod-q engine: `Lanes` butterflies that transform and multiply polynomials mod x^n + 1.
//
// The transforms have constant geometry. Every forward stage reads coefficients j and j + n/2 and
// writes 2j and 2j + 1, and every inverse stage does the opposite. So a lane is wired to fixed
// columns of the memory, with no crossbar, and all stages run in one pipeline that never drains.
#ifndef FALCON_COMMON_NTT_HPP
#define FALCON_COMMON_NTT_HPP

#include <cstdint>

#include "common/modq.hpp"
#include "common/ntt_memory.hpp"
#include "common/params.hpp"
#include "common/ranges.hpp"
#include "generated/ntt_tables.hpp"

// Cycles from reading a row to reading what was made of it. Short stages are padded to this.
#ifndef FALCON_NTT_DISTANCE
#define FALCON_NTT_DISTANCE 8
#endif

namespace falcon {

enum NttOperation : uint8_t {
  kNttForward,   // target = NTT(source)
  kNttInverse,   // target = n * NTT^-1(source)
  kNttMultiply,  // target = source * factor, by coefficient: one slot twice, or an even and an odd
  kNttScale      // target = source / n
};

// Slots 0 to 5 are the caller's. A transform's inner stages go to and fro between the other two.
constexpr uint32_t kNttScratchSlot = 6;

// An instruction is a plain number, so that a program is a table of literals.
constexpr uint16_t ntt_instruction(NttOperation operation, uint32_t target, uint32_t source,
                                   uint32_t factor) {
  return exactly<uint16_t>(operation | (target << 2) | (source << 5) | (factor << 8));
}
constexpr uint16_t ntt_forward(uint32_t target, uint32_t source) {
  return ntt_instruction(kNttForward, target, source, source);
}
constexpr uint16_t ntt_inverse(uint32_t target, uint32_t source) {
  return ntt_instruction(kNttInverse, target, source, source);
}
constexpr uint16_t ntt_multiply(uint32_t target, uint32_t source, uint32_t factor) {
  return ntt_instruction(kNttMultiply, target, source, factor);
}
constexpr uint16_t ntt_scale(uint32_t target, uint32_t source) {
  return ntt_instruction(kNttScale, target, source, source);
}

// Only an engine that `CanAdd` knows this one. Its operands are an even and an odd slot.
constexpr uint16_t kNttAddFlag = 1U << 11;
constexpr uint16_t ntt_add(uint32_t target, uint32_t source, uint32_t addend) {
  return ntt_multiply(target, source, addend) | kNttAddFlag;
}

// One cycle's work. `first` and `second` arrive as two rows of the memory and leave as two.
// `groups` is the number of roots that the stage uses. Returns whether a product was zero.
template <int Lanes>
bool ntt_butterflies(NttOperation operation, bool adds, Degree degree, uint32_t groups,
                     uint32_t step, Residue first[Lanes], Residue second[Lanes]) {
#pragma HLS INLINE
  const bool forward = operation == kNttForward;
  const bool inverse = operation == kNttInverse;
  Residue read[2 * Lanes];
  Residue interleaved[2 * Lanes];
#pragma HLS ARRAY_PARTITION variable=read type=complete
#pragma HLS ARRAY_PARTITION variable=interleaved type=complete
join_rows:
  for (int lane = 0; lane < Lanes; ++lane) {
#pragma HLS UNROLL
    read[lane] = first[lane];
    read[Lanes + lane] = second[lane];
  }
  bool has_zero = false;
butterflies:
  for (int lane = 0; lane < Lanes; ++lane) {
#pragma HLS UNROLL
    // The inverse of a stage's root i is minus its root groups - 1 - i, so one table serves both.
    const uint32_t j = step * Lanes + lane;
    const Residue root = residue(kNttRoots[(groups | ((inverse ? ~j : j) & (groups - 1))) % kMaxN]);
    const Residue factor = select(operation == kNttScale, inverse_of_degree(degree),
                                  select(adds, residue(1), read[lane]));
    const Residue even = read[2 * lane];
    const Residue odd = read[2 * lane + 1];
    const Residue product =
        select(inverse, odd - even, read[Lanes + lane]) * select(forward || inverse, root, factor);
    const Residue kept = select(inverse, even + odd, read[lane]);
    interleaved[2 * lane] = kept + product;
    interleaved[2 * lane + 1] = kept - product;
    first[lane] = select(inverse, kept, select(adds, interleaved[2 * lane], product));
    second[lane] = product;
    has_zero |= product.value == 0;
  }
split_rows:
  for (int lane = 0; lane < Lanes; ++lane) {
#pragma HLS UNROLL
    first[lane] = select(forward, interleaved[lane], first[lane]);
    second[lane] = select(forward, interleaved[Lanes + lane], second[lane]);
  }
  return has_zero;
}

// Runs one instruction, in logn * n / (2 Lanes) cycles for a transform and n / Lanes otherwise.
// After kNttMultiply or kNttScale, returns whether a coefficient of the result is zero.
template <int Lanes, bool CanAdd = false, typename Memory>
bool ntt_execute(uint16_t instruction, Degree degree, Memory memory) {
#pragma HLS INLINE
  static_assert(Lanes == 4 || Lanes == 8 || Lanes == 16 || Lanes == 32,
                "the lanes must be 4, 8, 16 or 32");
  // A stage first needs what its predecessor wrote half a stage earlier.
  constexpr int kHalfStage = 512 / Lanes / 4;
  constexpr int kDistance = kHalfStage < FALCON_NTT_DISTANCE ? FALCON_NTT_DISTANCE : kHalfStage;
  constexpr uint32_t kPadding = kDistance - kHalfStage;
  constexpr uint32_t kPadding1024 = kPadding < kHalfStage ? 0 : kPadding - kHalfStage;
  const auto operation = exactly<NttOperation>(instruction % 4);
  const uint32_t target = (instruction >> 2) % kNttSlots;
  const uint32_t source = (instruction >> 5) % kNttSlots;
  const uint32_t factor = (instruction >> 8) % kNttSlots;
  const bool forward = operation == kNttForward;
  const bool inverse = operation == kNttInverse;
  const bool transforms = forward || inverse;
  const bool adds = CanAdd && (instruction & kNttAddFlag) != 0;
  const uint32_t half = degree.n() / Lanes / 2;
  const uint32_t last_stage = transforms ? degree.logn() - 1 : 0;
  const uint32_t padding = degree.is_1024 ? kPadding1024 : kPadding;
  const uint32_t last_step = transforms ? half + padding - 1 : 2 * half - 1;
  const uint32_t transform_cycles =
      degree.is_1024 ? 10 * 512 / Lanes + 9 * kPadding1024 : 9 * 256 / Lanes + 8 * kPadding;
  const uint32_t cycles = transforms ? transform_cycles : 2 * half;
  uint8_t stage = 0;
  uint8_t step = 0;
  auto groups = exactly<uint16_t>(inverse ? degree.n() / 2 : 1);
  bool has_zero = false;
ntt_cycles:
  for (uint32_t cycle = 0; cycle < cycles; ++cycle) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=512/Lanes max=5120/Lanes
#pragma HLS LOOP_FLATTEN off
#pragma HLS DEPENDENCE variable=memory type=inter direction=RAW distance=kDistance dependent=true
    const uint32_t from = stage == 0 ? source : kNttScratchSlot + stage % 2;
    const uint32_t to = stage == last_stage ? target : kNttScratchSlot + (stage + 1) % 2;
    const uint32_t apart = transforms ? step | half : step;
    Residue first[Lanes];
    Residue second[Lanes];
#pragma HLS ARRAY_PARTITION variable=first type=complete
#pragma HLS ARRAY_PARTITION variable=second type=complete
    if (kPadding == 0 || !transforms || step < half) {
      read_rows<Lanes>(
          memory, place_of<Lanes>(from, inverse ? 2 * step : step, degree),
          place_of<Lanes>(transforms ? from : factor, inverse ? 2 * step + 1 : apart, degree),
          first, second);
      has_zero |= ntt_butterflies<Lanes>(operation, adds, degree, groups, step, first, second);
      write_rows<Lanes>(memory, place_of<Lanes>(to, forward ? 2 * step : step, degree),
                        place_of<Lanes>(to, forward ? 2 * step + 1 : apart, degree), first, second,
                        transforms);
    }
    const bool ends_stage = step == last_step;
    step = ends_stage ? 0 : step + 1;
    stage += ends_stage ? 1 : 0;
    if (ends_stage) groups = inverse ? groups / 2 : groups * 2;
  }
  return has_zero;
}

}  // namespace falcon

#endif  // FALCON_COMMON_NTT_HPP

// The mod-q engine's work outside the `small` preset. The key enters it beside s2, and s2 comes
// divided by n, so a new key costs one transform and nothing else.
#ifndef FALCON_VERIFY_ENGINE_HPP
#define FALCON_VERIFY_ENGINE_HPP

#include <cstdint>

#include "common/modq.hpp"
#include "common/ntt.hpp"
#include "common/ntt_memory.hpp"
#include "common/params.hpp"
#include "common/squares.hpp"
#include "stages/verify/arithmetic.hpp"
#include "stages/verify/config.hpp"
#include "verify/unpacked_key.hpp"

namespace falcon {
namespace verifier {

constexpr uint32_t kNextKeySlot = kInputSlot + 1;  // h

constexpr uint32_t kStepsWithKey = kSignatureSteps + 1;
static const uint16_t kUnscaledProgram[kStepsWithKey] = {
    // For each signature:
    ntt_forward(kProductSlot, kInputSlot),
    ntt_multiply(kProductSlot, kProductSlot, kKeySlot),
    ntt_inverse(kProductSlot, kProductSlot),
    // For each key:
    ntt_forward(kKeySlot, kNextKeySlot),
};

// Multiplies s2 by the key that the engine has, and then transforms the next key in its place.
inline void run_engine(Task signature, Task next_key, NttMemory<kLanes> memory) {
#pragma HLS INLINE off
  const uint8_t end = next_key.is_due ? kStepsWithKey : kSignatureSteps;
engine_steps:
  for (uint8_t step = signature.is_due ? 0 : kSignatureSteps; step < end; ++step) {
#pragma HLS PIPELINE off
#pragma HLS LOOP_TRIPCOUNT min=0 max=4
    const Degree degree = {step < kSignatureSteps ? signature.degree.is_1024
                                                  : next_key.degree.is_1024};
    ntt_execute<kLanes>(kUnscaledProgram[step % kStepsWithKey], degree, memory);
  }
}

constexpr uint32_t rows_of(Task task) { return task.is_due ? task.degree.n() / kLanes : 0; }

// As `exchange`, and the next key goes in too. What is not due is written all the same, to a slot
// that nothing reads.
inline uint64_t exchange_with_key(Task leaving, Task entering, Task next_key,
                                  const uint16_t point[kMaxN], const uint16_t s2[kMaxN],
                                  const UnpackedKey key, NttMemory<kLanes> memory) {
#pragma HLS INLINE off
  const uint32_t all_rows = rows_of(leaving) | rows_of(entering) | rows_of(next_key);
  const auto rows = exactly<uint16_t>(all_rows / (kMaxN / kLanes) != 0 ? kMaxN / kLanes : all_rows);
  uint64_t squared_norm = 0;
exchange_rows:
  for (uint16_t row = 0; row < rows; ++row) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=0 max=kMaxN/kLanes
#pragma HLS LOOP_FLATTEN off
#pragma HLS DEPENDENCE variable=memory type=inter direction=RAW dependent=false
    Residue product[kLanes];
    Residue of_s2[kLanes];
    Residue of_key[kLanes];
    uint16_t magnitudes[kLanes];
#pragma HLS ARRAY_PARTITION variable=product type=complete
#pragma HLS ARRAY_PARTITION variable=of_s2 type=complete
#pragma HLS ARRAY_PARTITION variable=of_key type=complete
#pragma HLS ARRAY_PARTITION variable=magnitudes type=complete
    // Where the degrees differ, both rows may lie in one bank. The key's then go in swapped pairs.
    const RowPlace s2_place = place_of<kLanes>(kInputSlot, row, entering.degree);
    const bool collides =
        place_of<kLanes>(kNextKeySlot, row, next_key.degree).bank == s2_place.bank;
    const uint32_t key_row = row ^ (collides ? 1U : 0U);
    read_row<kLanes>(memory, place_of<kLanes>(kProductSlot, row, leaving.degree), product);
  exchange_quads:
    for (uint32_t word = 0; word < kLanes / 4; ++word) {
#pragma HLS UNROLL
      const uint64_t quad = key[key_row * (kLanes / 4) + word];
    exchange_lanes:
      for (uint32_t i = 0; i < 4; ++i) {
#pragma HLS UNROLL
        const uint32_t lane = 4 * word + i;
        magnitudes[lane] = size_of(residue(point[row * kLanes + lane]) - product[lane]);
        of_s2[lane] = residue(s2[row * kLanes + lane]);
        of_key[lane] = coefficient_of(quad, i);
      }
    }
    write_rows<kLanes>(memory, s2_place, place_of<kLanes>(kNextKeySlot, key_row, next_key.degree),
                       of_s2, of_key, true);
    const uint32_t squares = row < rows_of(leaving) ? sum_of_squares<kLanes>(magnitudes, 0) : 0;
    // 1024 squares of 13 bits have 36.
    squared_norm = (squared_norm + squares) % (uint64_t{1} << 36);
  }
  return squared_norm;
}

}  // namespace verifier
}  // namespace falcon

#endif  // FALCON_VERIFY_ENGINE_HPP

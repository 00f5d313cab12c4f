// The polynomial side of verification: s1 = c - s2 h mod q, and its squared norm.
#ifndef FALCON_STAGES_VERIFY_ARITHMETIC_HPP
#define FALCON_STAGES_VERIFY_ARITHMETIC_HPP

#include <cstdint>

#include "common/key_codec.hpp"
#include "common/modq.hpp"
#include "common/ntt.hpp"
#include "common/params.hpp"
#include "common/squares.hpp"
#include "stages/verify/config.hpp"

namespace falcon {
namespace verifier {

constexpr uint32_t kKeySlot = 1;    // NTT(h) / n
constexpr uint32_t kInputSlot = 2;  // s2, or h
constexpr uint32_t kProductSlot = 4;

constexpr uint32_t kSignatureSteps = 3;
constexpr uint32_t kAllSteps = 5;
static const uint16_t kProgram[kAllSteps] = {
    // For each signature:
    ntt_forward(kProductSlot, kInputSlot),
    ntt_multiply(kProductSlot, kProductSlot, kKeySlot),
    ntt_inverse(kProductSlot, kProductSlot),
    // For each key:
    ntt_forward(kKeySlot, kInputSlot),
    ntt_scale(kKeySlot, kKeySlot),
};

// Work that is done or skipped, and its degree.
struct Task {
  bool is_due;
  Degree degree;
};

// Returns whether every coefficient is below q.
inline bool load_public_key(const Beat key[kPublicKeyBeats], uint16_t quads, Degree degree,
                            NttMemory<kLanes> memory) {
#pragma HLS INLINE
  constexpr uint32_t kQuadsInRow = kLanes / 4;
  Residue row[kLanes] = {};
#pragma HLS ARRAY_PARTITION variable=row type=complete
  bool in_range = true;
public_key_quads:
  for (uint16_t quad = 0; quad < quads; ++quad) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=0 max=256
  shift_key_row:
    for (int lane = 0; lane + 4 < kLanes; ++lane) {
#pragma HLS UNROLL
      row[lane] = row[lane + 4];
    }
    in_range &= decode_public_quad(key, quad, &row[kLanes - 4]);
    // A row is written again with each of its quads, and is whole the last time.
    write_row<kLanes>(memory, place_of<kLanes>(kInputSlot, quad / kQuadsInRow, degree), row);
  }
  return in_range;
}

// Multiplies s2 by the key that the engine has, and then gives the engine `key` in its place.
// Returns false if that has a coefficient out of range.
inline bool multiply_by_key(Task signature, Task next_key, const Beat key[kPublicKeyBeats],
                            NttMemory<kLanes> memory) {
#pragma HLS INLINE off
  const uint8_t end = next_key.is_due ? kAllSteps : kSignatureSteps;
  bool in_range = true;
program_steps:
  for (uint8_t step = signature.is_due ? 0 : kSignatureSteps; step < end; ++step) {
#pragma HLS PIPELINE off
#pragma HLS LOOP_TRIPCOUNT min=0 max=5
    const Degree degree = {step < kSignatureSteps ? signature.degree.is_1024
                                                  : next_key.degree.is_1024};
    const auto quads = exactly<uint16_t>(step == kSignatureSteps ? degree.n() / 4 : 0);
    in_range &= load_public_key(key, quads, degree, memory);
    ntt_execute<kLanes>(kProgram[step], degree, memory);
  }
  return in_range;
}

// One pass that takes a finished product out of the engine and puts the next s2 in. Returns the
// squared norm of point - product.
inline uint64_t exchange(Task leaving, Task entering, const uint16_t point[], const uint16_t s2[],
                         NttMemory<kLanes> memory) {
#pragma HLS INLINE off
  const uint32_t rows_out = leaving.is_due ? leaving.degree.n() / kLanes : 0;
  const uint32_t rows_in = entering.is_due ? entering.degree.n() / kLanes : 0;
  const auto rows = exactly<uint16_t>(rows_out < rows_in ? rows_in : rows_out);
  uint64_t squared_norm = 0;
exchange_rows:
  for (uint16_t row = 0; row < rows; ++row) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=0 max=kMaxN/kLanes
#pragma HLS LOOP_FLATTEN off
#pragma HLS DEPENDENCE variable=memory type=inter direction=RAW dependent=false
    Residue product[kLanes];
    Residue next[kLanes];
    uint16_t magnitudes[kLanes];
#pragma HLS ARRAY_PARTITION variable=product type=complete
#pragma HLS ARRAY_PARTITION variable=next type=complete
#pragma HLS ARRAY_PARTITION variable=magnitudes type=complete
    read_row<kLanes>(memory, place_of<kLanes>(kProductSlot, row, leaving.degree), product);
  exchange_lanes:
    for (int lane = 0; lane < kLanes; ++lane) {
#pragma HLS UNROLL
      const Residue s1 = residue(point[row * kLanes + lane]) - product[lane];
      magnitudes[lane] = size_of(s1);
      next[lane] = residue(s2[row * kLanes + lane]);
    }
    if (row < rows_in)
      write_row<kLanes>(memory, place_of<kLanes>(kInputSlot, row, entering.degree), next);
    const uint32_t squares = row < rows_out ? sum_of_squares<kLanes>(magnitudes, 0) : 0;
    // 1024 squares of 13 bits have 36.
    squared_norm = (squared_norm + squares) % (uint64_t{1} << 36);
  }
  return squared_norm;
}

}  // namespace verifier
}  // namespace falcon

#endif  // FALCON_STAGES_VERIFY_ARITHMETIC_HPP

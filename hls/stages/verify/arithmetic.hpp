// The polynomial side of verification: s1 = c - s2 h mod q, and its squared norm.
#ifndef FALCON_STAGES_VERIFY_ARITHMETIC_HPP
#define FALCON_STAGES_VERIFY_ARITHMETIC_HPP

#include <cstdint>

#include "common/key_codec.hpp"
#include "common/modq.hpp"
#include "common/ntt.hpp"
#include "common/params.hpp"
#include "stages/verify/config.hpp"

namespace falcon {
namespace verifier {

constexpr uint32_t kKeySlot = 1;  // h, then NTT(h) / n
constexpr uint32_t kInputSlot = 2;
constexpr uint32_t kProductSlot = 4;

constexpr uint32_t kKeySteps = 2;
constexpr uint32_t kAllSteps = 5;
static const uint16_t kProgram[kAllSteps] = {
    // Once for the key:
    ntt_forward(kKeySlot, kKeySlot),
    ntt_scale(kKeySlot, kKeySlot),
    // For each signature:
    ntt_forward(kProductSlot, kInputSlot),
    ntt_multiply(kProductSlot, kProductSlot, kKeySlot),
    ntt_inverse(kProductSlot, kProductSlot),
};

// Returns whether every coefficient is below q.
inline bool load_public_key(const Beat key[kPublicKeyBeats], uint32_t quads, Degree degree,
                            NttMemory<kLanes> memory) {
#pragma HLS INLINE
  constexpr uint32_t kQuadsInRow = kLanes / 4;
  Residue row[kLanes] = {};
#pragma HLS ARRAY_PARTITION variable=row type=complete
  bool in_range = true;
public_key_quads:
  for (uint32_t quad = 0; quad < quads; ++quad) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=0 max=256
  shift_key_row:
    for (int lane = 0; lane + 4 < kLanes; ++lane) {
#pragma HLS UNROLL
      row[lane] = row[lane + 4];
    }
    in_range &= decode_public_quad(key, quad, &row[kLanes - 4]);
    // A row is written again with each of its quads, and is whole the last time.
    write_row<kLanes>(memory, place_of<kLanes>(kKeySlot, quad / kQuadsInRow, degree), row);
  }
  return in_range;
}

// Transforms the key if `for_key`, and multiplies s2 by it if `for_signature`.
// Returns false if the key has a coefficient out of range.
inline bool multiply_by_key(bool for_key, bool for_signature, const Beat key[kPublicKeyBeats],
                            Degree degree, NttMemory<kLanes> memory) {
#pragma HLS INLINE off
  const bool in_range = load_public_key(key, for_key ? degree.n() / 4 : 0, degree, memory);
  const uint32_t end = for_signature ? kAllSteps : kKeySteps;
program_steps:
  for (uint32_t step = for_key ? 0 : kKeySteps; step < end; ++step) {
#pragma HLS PIPELINE off
#pragma HLS LOOP_TRIPCOUNT min=0 max=3
    ntt_execute<kLanes>(kProgram[step], degree, memory);
  }
  return in_range;
}

// Sums Count squares as a tree.
template <int Count>
uint32_t sum_of_squares(const uint16_t magnitudes[], int first) {
#pragma HLS INLINE
  return sum_of_squares<Count / 2>(magnitudes, first) +
         sum_of_squares<Count / 2>(magnitudes, first + Count / 2);
}

template <>
inline uint32_t sum_of_squares<1>(const uint16_t magnitudes[], int first) {
#pragma HLS INLINE
  return static_cast<uint32_t>(magnitudes[first]) * magnitudes[first];
}

// One pass that takes a finished product out of the engine and puts the next s2 in. Returns the
// squared norm of point - product. Does nothing unless `enabled`.
inline uint64_t exchange(bool enabled, const uint16_t point[kMaxN], const uint16_t s2[kMaxN],
                         Degree degree, NttMemory<kLanes> memory) {
#pragma HLS INLINE off
  const uint32_t rows = enabled ? degree.n() / kLanes : 0;
  uint64_t squared_norm = 0;
exchange_rows:
  for (uint32_t row = 0; row < rows; ++row) {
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
    read_row<kLanes>(memory, place_of<kLanes>(kProductSlot, row, degree), product);
  exchange_lanes:
    for (int lane = 0; lane < kLanes; ++lane) {
#pragma HLS UNROLL
      const Residue s1 = residue(point[row * kLanes + lane]) - product[lane];
      magnitudes[lane] = size_of(s1);
      next[lane] = residue(s2[row * kLanes + lane]);
    }
    write_row<kLanes>(memory, place_of<kLanes>(kInputSlot, row, degree), next);
    // 1024 squares of 13 bits have 36.
    squared_norm = (squared_norm + sum_of_squares<kLanes>(magnitudes, 0)) % (uint64_t{1} << 36);
  }
  return squared_norm;
}

}  // namespace verifier
}  // namespace falcon

#endif  // FALCON_STAGES_VERIFY_ARITHMETIC_HPP

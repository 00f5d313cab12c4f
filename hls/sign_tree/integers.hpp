// The two ends of an attempt: from the hashed point to cells, and from cells to (s1, s2). Both
// move four coefficients a cycle, which are one part of two adjacent cells, one in each bank.
#ifndef FALCON_SIGN_TREE_INTEGERS_HPP
#define FALCON_SIGN_TREE_INTEGERS_HPP

#include <cstdint>

#include "sign_tree/cells.hpp"
#include "stages/sign/digest.hpp"
#include "stages/sign/norm.hpp"

namespace falcon {
namespace sign {
namespace tree {

constexpr uint32_t kQuad = 4;
static_assert(kPointBanks == kQuad, "a quad of the point is read at once");

struct QuadPlace {
  uint32_t row;
  bool swap;  // the odd bank has the first two
  bool imaginary;
};

// Of coefficients 4 `quad` to 4 `quad` + 3 of the polynomial that starts at cell `base`.
inline QuadPlace quad_place(uint32_t base, uint32_t quad, Degree degree) {
#pragma HLS INLINE
  const Parts parts = parts_of(kQuad * quad, degree);
  const uint32_t cell = base | parts.point / 2;
  return {cell / 2 % kCellRows, odd_parity(cell), parts.imaginary};
}

// Exchanging the integers is cheaper than exchanging the cells.
template <typename Integer>
Integer in_bank_order(const Integer quad[kQuad], uint32_t lane, bool swap) {
#pragma HLS INLINE
  const Integer own = quad[lane];
  const Integer other = quad[lane ^ 2];
  return swap ? other : own;
}

inline void read_quad(const uint16_t point[kMaxN], uint32_t quad, bool wanted,
                      uint16_t values[kQuad]) {
#pragma HLS INLINE
read_lanes:
  for (uint32_t lane = 0; lane < kQuad; ++lane) {
#pragma HLS UNROLL
    values[lane] = wanted ? point[kQuad * quad + lane] : 0;
  }
}

// Writes c to the top z0, where the opening run expects it.
inline void import_point(const uint16_t point[kMaxN], Degree degree, CellMemory samples) {
#pragma HLS INLINE
import_point:
  for (uint32_t quad = 0; quad < degree.n() / kQuad; ++quad) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=128 max=256
    const QuadPlace at = quad_place(degree.n() / 2, quad, degree);
    uint16_t c[kQuad];
#pragma HLS ARRAY_PARTITION variable=c type=complete
    read_quad(point, quad, true, c);
  import_banks:
    for (uint32_t bank = 0; bank < 2; ++bank) {
#pragma HLS UNROLL
      const Binary64 first = from_coefficient(in_bank_order(c, 2 * bank, at.swap));
      const Binary64 second = from_coefficient(in_bank_order(c, 2 * bank + 1, at.swap));
      if (at.imaginary) {
        samples[bank][at.row].first.im = first;
        samples[bank][at.row].second.im = second;
      } else {
        samples[bank][at.row].first.re = first;
        samples[bank][at.row].second.re = second;
      }
    }
  }
}

// As round_and_measure, for the lattice point that the closing run leaves in `targets`. `s2` is
// under ARRAY_PARTITION cyclic factor=kQuad.
inline Measures round_quads(const CellMemory targets, const uint16_t point[kMaxN], Degree degree,
                            int16_t s2[kMaxN]) {
#pragma HLS INLINE off
  const uint32_t quads = degree.n() / kQuad;
  const uint32_t base = degree.is_1024 ? kLatticeCell[1] : kLatticeCell[0];
  Tally tally = {0, 0, false, false};
measure_quads:
  for (uint32_t i = 0; i < 2 * quads; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=256 max=512
    const bool in_s2 = (i & quads) != 0;
    const uint32_t quad = i & (quads - 1);
    const QuadPlace at = quad_place(in_s2 ? base + quads : base, quad, degree);
    uint16_t c[kQuad];
    int16_t values[kQuad];
    Tally shares[kQuad];
#pragma HLS ARRAY_PARTITION variable=c type=complete
#pragma HLS ARRAY_PARTITION variable=values type=complete
#pragma HLS ARRAY_PARTITION variable=shares type=complete
    read_quad(point, quad, !in_s2, c);
    const CellPair cells = {targets[0][at.row], targets[1][at.row]};
  round_lanes:
    for (uint32_t lane = 0; lane < kQuad; ++lane) {
#pragma HLS UNROLL
      const Cell cell = select(lane < 2, cells.first, cells.second);
      const Complex lattice = select(lane % 2 == 0, cell.first, cell.second);
      const Coefficient coefficient = short_coefficient(
          in_bank_order(c, lane, at.swap), select(at.imaginary, lattice.im, lattice.re));
      values[lane] = wrapped<int16_t>(coefficient.value);
      shares[lane] = tally_of(coefficient, in_s2);
    }
    tally = tally + (shares[0] + shares[1] + shares[2] + shares[3]);
  store_lanes:
    for (uint32_t lane = 0; lane < kQuad; ++lane) {
#pragma HLS UNROLL
      if (in_s2) s2[kQuad * quad + lane] = in_bank_order(values, lane, at.swap);
    }
  }
  return measures_of(tally, degree);
}

}  // namespace tree
}  // namespace sign
}  // namespace falcon

#endif  // FALCON_SIGN_TREE_INTEGERS_HPP

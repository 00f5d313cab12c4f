// ffLDL of one subtree, a point in every cycle. It splits two points of a parent's diagonal and
// decomposes the result at once. Siblings do not depend on each other, so it goes level by level.
#ifndef FALCON_EXPAND_SK_LDL_HPP
#define FALCON_EXPAND_SK_LDL_HPP

#include <cstdint>

#include "common/binary64_divide.hpp"
#include "expand_sk/basis.hpp"
#include "expand_sk/write_key.hpp"
#include "stages/key/leaf.hpp"

namespace falcon {
namespace expand {

// The diagonals d00 and d11 of one level and of the next, in banks by the parity of their index.
struct Diagonals {
  Complex even[2 * kMaxPoints];
  Complex odd[2 * kMaxPoints];
};

struct Hermitian {
  Complex g00;
  Complex g01;
  Complex g11;
};

struct Decomposed {
  Complex l10;
  Complex d11;
};

inline Decomposed decompose(const Hermitian& g) {
#pragma HLS INLINE
  const Complex inverse = conjugate(g.g00) * reciprocal(norm<DspShifts>(g.g00));
  const Complex mu = multiply<DspShifts>(g.g01, inverse);
  const Complex taken = multiply<DspShifts>(mu, conjugate(g.g01));
  return {conjugate(mu),
          {add<DspShifts>(g.g11.re, -taken.re), add<DspShifts>(g.g11.im, -taken.im)}};
}

inline Complex point_of(Cell cell, uint32_t point) {
#pragma HLS INLINE
  return select(point % 2 != 0, cell.second, cell.first);
}

// Where a tick is. A level of the subtree takes one slice of n/4 ticks. The root takes two, and so
// does the last level, which visits each node once for each leaf.
struct LdlPlace {
  bool is_root;
  bool has_leaves;
  uint32_t level;
  uint32_t height;  // its nodes have 2^height points
  uint32_t point;
};

inline LdlPlace ldl_place(uint32_t tick, Part part, Degree degree) {
#pragma HLS INLINE
  const uint32_t slice = within<4>(degree.is_1024 ? tick / 256 : tick / 128);
  const bool is_root = slice < 2;
  const bool has_leaves = slice >= degree.logn();
  const uint32_t level = is_root ? 0 : (has_leaves ? degree.logn() - 1 : slice - 1);
  const uint32_t in_root = tick & (degree.n() / 2 - 1);
  const uint32_t twice = (degree.is_1024 ? tick : tick - 128) & (degree.n() / 2 - 1);
  const uint32_t own = (has_leaves ? twice / 2 : in_root) & (degree.n() / 4 - 1);
  return {is_root, has_leaves, level, within<4>(degree.logn() - 1 - level),
          is_root ? in_root : own | (part == kSecondSubtree ? degree.n() / 4 : 0)};
}

// The root's d00 is g00 itself, so the first subtree needs neither the root nor G. The root goes
// with the second.
inline void decompose_subtree(Part part, Degree degree, const Gram& gram, Diagonals& diagonals,
                              Tree& tree, Leaves& leaves) {
#pragma HLS INLINE off
  const Binary64 inverse_sigma = {degree.is_1024 ? keys::kInverseSigma1024
                                                 : keys::kInverseSigma512};
  const uint16_t end = degree.is_1024 ? 12 * 256 : 11 * 128;
  const auto start = exactly<uint16_t>(part == kFirstSubtree ? degree.n() / 2 : 0);
ldl_ticks:
  for (uint16_t tick = start; tick < end; ++tick) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_FLATTEN off
#pragma HLS LOOP_TRIPCOUNT min=1152 max=3072
#pragma HLS DEPENDENCE variable=diagonals.even type=inter direction=RAW distance=64 dependent=true
#pragma HLS DEPENDENCE variable=diagonals.odd type=inter direction=RAW distance=64 dependent=true
    const LdlPlace at = ldl_place(tick, part, degree);
    const uint32_t source = at.level % 2 * kMaxN | 2 * at.point;
    const uint32_t cell = (at.is_root ? at.point / 2 : at.point) % kPolynomialCells;
    const Cell g00 = gram.g00[cell].complex();
    ComplexPair d = {};
    read_pair(diagonals.even, diagonals.odd, source, source | 1, d.first, d.second);
    const ComplexPair parent = select(part == kFirstSubtree && at.level == 1, g00, d);
    const ComplexPair halves = inverse_butterfly<DspShifts>(
        parent, fft_root(2U << at.height | (at.point & ((1U << at.height) - 1))));
    const Hermitian g = {
        select(at.is_root, point_of(g00, at.point), half(halves.first)),
        select(at.is_root, point_of(gram.g01[cell], at.point), half(halves.second)),
        select(at.is_root, point_of(gram.g11[cell].complex(), at.point), half(halves.first))};
    const Decomposed out = decompose(g);

    const uint32_t target = (at.level + 1) % 2 * kMaxN | with_zero_at(at.height, at.point) % kMaxN;
    write_pair(diagonals.even, diagonals.odd, target, (target | 1U << at.height) % (2 * kMaxN),
               g.g00, out.d11);
    if (at.point % 2 != 0) {
      tree.odd[tree_word(at.height, at.point)] = out.l10;
    } else {
      tree.even[tree_word(at.height, at.point)] = out.l10;
    }
    const bool is_right = tick % 2 != 0;
    const Binary64 leaf =
        keys::inverse_width<true>(select(is_right, out.d11.re, g.g00.re), inverse_sigma);
    if (at.has_leaves && is_right) leaves.right[at.point % kMaxPoints] = leaf;
    if (at.has_leaves && !is_right) leaves.left[at.point % kMaxPoints] = leaf;
  }
}

}  // namespace expand
}  // namespace falcon

#endif  // FALCON_EXPAND_SK_LDL_HPP

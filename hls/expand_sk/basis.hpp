// From f, g, F and G to their FFTs and the Gram matrix, on two butterfly lanes.
//
// A cell is two adjacent points, one for each lane. The FFT has constant geometry, and goes to and
// fro between two places. Every pass takes n/8 cycles: scripts/tables/expand.py lists them.
#ifndef FALCON_EXPAND_SK_BASIS_HPP
#define FALCON_EXPAND_SK_BASIS_HPP

#include <cstdint>

#include "common/binary64_convert.hpp"
#include "common/binary64_dsp_shifts.hpp"
#include "common/bits.hpp"
#include "common/fft.hpp"
#include "expand_sk/integers.hpp"
#include "expand_sk/memories.hpp"
#include "generated/expand_passes.hpp"

namespace falcon {
namespace expand {

using Cell = ComplexPair;
constexpr uint32_t kPolynomialCells = kMaxPoints / 2;

using falcon::select;

inline Cell select(bool first, Cell a, Cell b) {
#pragma HLS INLINE
  return {select(first, a.first, b.first), select(first, a.second, b.second)};
}

// Twice four polynomials, packed, in banks by the parity of the cell's index.
struct Basis {
  Cell even[4 * kPolynomialCells];
  Cell odd[4 * kPolynomialCells];

  // Nine stages end in the second place.
  Cell adjacent_points(uint32_t point, Degree degree) const {
#pragma HLS INLINE
    const uint32_t cell = within<10>(point / 2) | (degree.is_1024 ? 4 * kPolynomialCells : 0);
    return select(odd_parity(cell), odd[cell / 2], even[cell / 2]);
  }
};

// Two adjacent points of a self-adjoint polynomial, whose imaginary parts are +0.
struct RealCell {
  Binary64 first;
  Binary64 second;

  Cell complex() const {
#pragma HLS INLINE
    return {{first, kZero}, {second, kZero}};
  }
};

struct Gram {
  RealCell g00[kPolynomialCells];
  Cell g01[kPolynomialCells];
  RealCell g11[kPolynomialCells];
};

// Two adjacent points before the FFT. Coefficient j is the real part of point j, and coefficient
// j + n / 2 its imaginary part.
inline Cell integer_cell(const Quarters quarters, uint32_t polynomial, uint32_t half,
                         uint32_t cell) {
#pragma HLS INLINE
  const uint32_t word = polynomial * kQuarterWords | cell / 4 % kQuarterWords;
  const auto re = wrapped<uint16_t>(quarters[half][word] >> 16 * (cell % 4));
  const auto im = wrapped<uint16_t>(quarters[half + 2][word] >> 16 * (cell % 4));
  return {{from_integer<8>(wrapped<int8_t>(re)), from_integer<8>(wrapped<int8_t>(im))},
          {from_integer<8>(wrapped<int8_t>(re >> 8)), from_integer<8>(wrapped<int8_t>(im >> 8))}};
}

inline ComplexPair lane(const BasisPass& pass, uint32_t point, Complex first, Complex second,
                        Complex so_far) {
#pragma HLS INLINE
  const bool is_fft = pass.roots != 0;
  const Complex root = fft_root(pass.roots | (point & (pass.roots / 2 - 1)));
  // x + -0 is x, to the bit, for every x.
  const Complex addend = select(is_fft, first, select(pass.adds, so_far, {-kZero, -kZero}));
  return forward_butterfly<DspShifts>({addend, second}, select(is_fft, root, conjugate(first)));
}

// An entry of the Gram matrix is a sum of two terms, of which the first waits in `terms`.
inline void transform_basis(BasisRun which, Degree degree, const Quarters quarters, Basis& basis,
                            Cell terms[kPolynomialCells], Gram& gram) {
#pragma HLS INLINE off
  const uint32_t run = (degree.is_1024 ? 4 : 0) | which % 4;
  const uint32_t shift = degree.is_1024 ? 7 : 6;
  const auto end = exactly<uint16_t>(kBasisRunEnd[run] << shift);
basis_ticks:
  for (auto i = exactly<uint16_t>(kBasisRunStart[run] << shift); i < end; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_FLATTEN off
#pragma HLS LOOP_TRIPCOUNT min=512 max=2816
#pragma HLS DEPENDENCE variable=basis.even type=inter direction=RAW distance=32 dependent=true
#pragma HLS DEPENDENCE variable=basis.odd type=inter direction=RAW distance=32 dependent=true
#pragma HLS DEPENDENCE variable=terms type=inter direction=RAW distance=32 dependent=true
    const BasisPass pass = basis_pass(kBasisPasses[within<7>(i >> shift)]);
    const uint32_t tick = i & (degree.n() / 8 - 1);
    const uint32_t entry = pass.out / 2 % 4;
    const uint32_t gram_cell = ((pass.out % 2) << shift | tick) % kPolynomialCells;
    const bool swap = odd_parity(pass.first << shift | tick);
    const Cell even = basis.even[((swap ? pass.second : pass.first) << shift | tick) / 2];
    const Cell odd = basis.odd[((swap ? pass.first : pass.second) << shift | tick) / 2];
    const uint32_t polynomial = pass.first / 2 % 4;
    const Cell first =
        select(pass.converts, integer_cell(quarters, polynomial, 0, tick), select(swap, odd, even));
    const Cell second = select(pass.converts, integer_cell(quarters, polynomial, 1, tick),
                               select(odd_parity(pass.second << shift | tick), odd, even));
    Cell so_far = {};
    if (pass.adds) so_far = terms[gram_cell];
    const ComplexPair low = lane(pass, 2 * tick, first.first, second.first, so_far.first);
    const ComplexPair high = lane(pass, 2 * tick + 1, first.second, second.second, so_far.second);
    if (pass.roots != 0) {
      const uint32_t out = pass.out << shift | 2 * tick;
      basis.even[out / 2] = select(odd_parity(out), high, low);
      basis.odd[out / 2] = select(odd_parity(out), low, high);
    } else if (!pass.adds) {
      terms[gram_cell] = {low.first, high.first};
    } else if (entry == 0) {
      gram.g00[gram_cell] = {low.first.re, high.first.re};
    } else if (entry == 1) {
      gram.g01[gram_cell] = {low.first, high.first};
    } else {
      gram.g11[gram_cell] = {low.first.re, high.first.re};
    }
  }
}

}  // namespace expand
}  // namespace falcon

#endif  // FALCON_EXPAND_SK_BASIS_HPP

// The `small` preset's one pipeline for the FFTs, the Gram matrix and ffLDL, one step a cycle.
//
//   first, second -> split -> divide -> multiply -> add and subtract -> first, second
//
// ffLDL uses all of it: it splits two points of a parent's diagonal and decomposes the result at
// once. The other passes enter at the multiplier. Siblings do not depend on each other, so a pass
// covers a whole level of the tree, and a table of passes stands in for the recursion.
#ifndef FALCON_EXPAND_SK_SMALL_DATAPATH_HPP
#define FALCON_EXPAND_SK_SMALL_DATAPATH_HPP

#include <cstdint>

#include "common/binary64_divide.hpp"
#include "common/fft.hpp"
#include "expand_sk/memories.hpp"
#include "generated/expand_passes.hpp"

namespace falcon {
namespace expand {

// The FFTs of g, f and F need no G, so they can run while it is being recovered.
enum Phase : uint8_t { kBeforeG, kAfterG };

constexpr int kWorkWords = 8 * kMaxPoints / 2;

// Points, in banks by the parity of their index. First the four polynomials, packed, of n / 2
// points each; from point 2048, two areas for the diagonals of one level and of the next.
struct Work {
  Complex even[kWorkWords];
  Complex odd[kWorkWords];

  ComplexPair adjacent_points(uint32_t point, Degree /*degree*/) const {
#pragma HLS INLINE
    ComplexPair pair = {};
    read_pair(even, odd, point, point | 1, pair.first, pair.second);
    return pair;
  }
};

// Step i reads point `source` + i, with a zero inserted into i at `source_bit`, and the point whose
// index differs from that by `source_partner`. It writes two points in the same way.
// A kind's `stored` is a sum for each step, in the even bank of the tree's last two levels until
// ffLDL overwrites them. In ffLDL, `target_bit` is the height of the level, and so its row of the
// tree.
struct Pass {
  uint32_t kind;
  uint32_t length;
  uint32_t source;
  uint32_t source_bit;
  uint32_t source_partner;
  uint32_t target;
  uint32_t target_bit;
  uint32_t target_partner;
  uint32_t roots;  // the first of the roots / 2 roots that the pass goes round
};

inline Pass pass_at(uint32_t i) {
  return {kExpandPassKind[i] & 7U,
          kExpandPassLength[i] & 1023U,
          kExpandPassSource[i] & 4095U,
          kExpandPassSourceBit[i] & 15U,
          kExpandPassSourcePartner[i] & 4095U,
          kExpandPassTarget[i] & 4095U,
          kExpandPassTargetBit[i] & 15U,
          kExpandPassTargetPartner[i] & 4095U,
          kExpandPassRoots[i] & 1023U};
}

struct StepResult {
  ComplexPair out;  // the first and the second result or, if `swapped`, the second and the first
  Complex stored;
  Complex d00;
  Complex d11;
};

inline StepResult compute_step(uint32_t kind, ComplexPair in, Complex stored, Complex root,
                               bool swapped) {
#pragma HLS INLINE
  const bool ldl = is_ldl(kind);
  const bool splits = kind == kSplitLdl;
  // x + -0 is x, to the bit, for every x, so an operand needs no way round an adder.
  const Complex nothing = {-kZero, -kZero};
  const ComplexPair halves =
      inverse_butterfly({select(splits, in.first, nothing), in.second}, root);

  // Under ffLDL's names: the other passes borrow these three paths for their own operands.
  Complex g00 = halves.first;
  Complex g01 = select(kind == kFft, conjugate(root), in.first);
  Complex g11 = select(kind == kFft, in.first, select(kind == kProduct, nothing, stored));
  if (splits) {
    g00 = half(halves.first);
    g01 = half(halves.second);
    g11 = g00;
  }
  Complex quotient = g00;
  if (ldl) {
    quotient = g01 * (conjugate(g00) * reciprocal(norm(g00)));
  }
  // Negating the product swaps the sum and the difference, and saves a multiplexer for each.
  const Complex product = quotient * conjugate(g01);
  const SumAndDifference<Complex> both = add_and_subtract(g11, select(swapped, -product, product));
  return {{select(ldl && !swapped, g00, both.sum), select(ldl && swapped, g00, both.difference)},
          select(ldl, conjugate(quotient), select(swapped, both.difference, both.sum)),
          g00,
          select(swapped, both.sum, both.difference)};
}

inline void run_pass(const Pass& pass, Work& work, Tree& tree, Leaves& leaves) {
#pragma HLS INLINE
datapath_steps:
  for (uint32_t i = 0; i < pass.length; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_FLATTEN off
#pragma HLS LOOP_TRIPCOUNT min=128 max=768
// No step reads a point that another step of the same pass writes.
#pragma HLS DEPENDENCE variable=work.even type=inter direction=RAW dependent=false
#pragma HLS DEPENDENCE variable=work.odd type=inter direction=RAW dependent=false
#pragma HLS DEPENDENCE variable=tree.even type=inter direction=RAW dependent=false
    const uint32_t step = i & 1023U;
    const uint32_t source = pass.source | with_zero_at(pass.source_bit, step);
    const uint32_t target = pass.target | with_zero_at(pass.target_bit, step);
    const bool ldl = is_ldl(pass.kind);
    const uint32_t sum_word = tree_word(step % 2, step);

    ComplexPair in = {};
    read_pair(work.even, work.odd, source, source ^ pass.source_partner, in.first, in.second);
    Complex stored = {};
    if (pass.kind == kAddProduct || pass.kind == kRootLdl) stored = tree.even[sum_word];
    const Complex root = fft_root(pass.roots | (step >> pass.source_bit & (pass.roots / 2 - 1)));

    const bool swapped = odd_parity(target);
    const StepResult result = compute_step(pass.kind, in, stored, root, swapped);

    const uint32_t partner = target ^ pass.target_partner;
    work.even[(swapped ? partner : target) >> 1] = result.out.first;
    work.odd[(swapped ? target : partner) >> 1] = result.out.second;
    const uint32_t word = ldl ? tree_word(pass.target_bit, step) : sum_word;
    if (pass.kind != kFft) {
      tree.write(ldl && step % 2 != 0, word, result.stored);
      // The last pass overwrites all others, and its diagonals are the leaves.
      leaves.left[step % kMaxPoints] = result.d00.re;
      leaves.right[step % kMaxPoints] = result.d11.re;
    }
  }
}

inline void run_datapath(Degree degree, Phase phase, Work& work, Tree& tree, Leaves& leaves) {
#pragma HLS INLINE off
  const uint32_t start = degree.is_1024 ? kExpandPassesStart[1] : kExpandPassesStart[0];
  const uint32_t end = degree.is_1024 ? kExpandPassesStart[2] : kExpandPassesStart[1];
  const uint32_t first_with_g = start + degree.logn() - 1;
  const uint32_t stop = phase == kBeforeG ? first_with_g : end;
datapath_passes:
  for (uint32_t i = phase == kBeforeG ? start : first_with_g; i < stop; ++i) {
#pragma HLS LOOP_TRIPCOUNT min=8 max=25
    run_pass(pass_at(i & 127U), work, tree, leaves);
  }
}

}  // namespace expand
}  // namespace falcon

#endif  // FALCON_EXPAND_SK_SMALL_DATAPATH_HPP

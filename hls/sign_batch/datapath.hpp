// A tile's lane: c + (a - b) w and c - (a - b) w, as in the signers' engine, but with integers as
// operands and a real factor at its end. With those two it also does level 1 of the tree, and
// divides by q as it multiplies.
#ifndef FALCON_SIGN_BATCH_DATAPATH_HPP
#define FALCON_SIGN_BATCH_DATAPATH_HPP

#include <cstdint>

#include "common/binary64_quick.hpp"
#include "sign_batch/exchange.hpp"
#include "sign_batch/pool.hpp"
#include "sign_batch/program.hpp"
#include "stages/sign/engine.hpp"
#include "stages/sign/quartet.hpp"

namespace falcon {
namespace sign {
namespace batch {

// The samples of a thread's twig.
struct TwigSamples {
  Integers z0;
  Integers z1;
};

inline Integers select(bool first, Integers a, Integers b) {
#pragma HLS INLINE
  return {first ? a.re : b.re, first ? a.im : b.im};
}

// b and c, in the steps that do not take them from the pool.
inline ComplexPair integer_operands(uint32_t role, Quad point, TwigSamples drawn) {
#pragma HLS INLINE
  const Integers z1 = drawn.z1;
  // The reference turns z1 by an eighth as (re - im, re + im) / sqrt(2).
  const Integers of_twig = select(role == kMergeTwig, {z1.re - z1.im, z1.re + z1.im}, z1);
  const Integers b =
      select(role == kFromPoint, {point.v1, point.v3}, select(role == kFromKey, {1, 0}, of_twig));
  const Integers c = select(role == kFromPoint, {point.v0, point.v2}, drawn.z0);
  return {complex_from(b.re, b.im), complex_from(c.re, c.im)};
}

inline Operands<Address> operands_of(const Instruction& now, uint32_t tick) {
#pragma HLS INLINE
  const uint32_t b = now.operand | (splits(now.role) ? 2 * tick : tick);
  const uint32_t c = now.addend | tick;
  return {{splits(now.role) || corrects(now.role), splits(now.role) ? b | 1 : c | now.count},
          {!takes_integers(now.role), b},
          {corrects(now.role) || now.role == kMerge, c}};
}

// `twig` picks the node of a level.
inline uint32_t place_in_key(const Instruction& now, uint32_t tick, uint32_t twig) {
#pragma HLS INLINE
  return now.factor / kMaxPoints * kMaxPoints + ((twig & ~(now.count - 1)) | tick) % kMaxPoints;
}

// Where a is absent the lane forms 0 - b, and w is negated to make up for that.
inline Complex factor_of(const Instruction& now, uint32_t tick, Complex from_key) {
#pragma HLS INLINE
  const Complex root = fft_root(now.factor | (tick & (now.factor / 2 - 1)));
  // A product with 1 - i is the reference's sum and difference, to the bit.
  const Complex of_twig =
      select(splits(now.role), Complex{kOne, -kOne}, Complex{-kInverseSqrt2, kZero});
  const Complex rotation = select(now.role == kSplitTwig || now.role == kMergeTwig, of_twig,
                                  select(splits(now.role), half(conjugate(root)), -root));
  return select(splits(now.role) || merges(now.role), rotation,
                select(corrects(now.role), from_key, -from_key));
}

// The results for the pool's even and odd side. With `swap`, the first belongs on the odd one.
inline ComplexPair results_of(uint32_t role, Operands<Complex> in, Complex w, bool swap) {
#pragma HLS INLINE
  // In the small preset, the plain adder's alignment misses the clock here.
  const SumAndDifference<Complex> mixed =
      kSmallPreset ? quick::add_and_subtract(in.a, in.b) : add_and_subtract(in.a, in.b);
  // Negating w exchanges c + p and c - p, and so steers them to their sides without a multiplexer.
  const bool negates = swap && !divides(role);
  const Complex product =
      mixed.difference * Complex{negated_if(negates, w.re), negated_if(negates, w.im)};
  const SumAndDifference<Complex> out = add_and_subtract(in.c, product);
  // A split's first result and a correction's second take no product.
  const Complex plain = select(splits(role), half(mixed.sum), in.b);
  const bool is_even = swap ? corrects(role) : splits(role);
  const bool is_odd = swap ? splits(role) : corrects(role);
  const Binary64 scale = select(divides(role), negated_if(role == kOverMinusQ, kInverseQ),
                                select(role == kSplitTwig, kInverseSqrt8, kOne));
  const Complex scaled = select(is_even, plain, out.sum) * scale;
  return {scaled, select(divides(role), scaled, select(is_odd, plain, out.difference))};
}

struct Computed {
  Complex operand;  // b, as the pool has it
  Complex centres;  // the even side's result
};

inline Computed compute_tick(const Instruction& now, uint32_t tick, uint32_t base, Complex from_key,
                             ComplexPair integers, Pool pool) {
#pragma HLS INLINE
  const Operands<Complex> stored = read_operands(pool, base, operands_of(now, tick));
  const Operands<Complex> in = {
      stored.a, select(takes_integers(now.role), integers.first, stored.b),
      select(takes_integers(now.role) && merges(now.role), integers.second, stored.c)};
  const uint32_t out = now.out | (merges(now.role) ? 2 * tick : tick);
  const ComplexPair results =
      results_of(now.role, in, factor_of(now, tick, from_key), odd_parity(out));
  write_results(pool, base, {writes(now.role), out},
                {writes_two(now.role), out | (merges(now.role) ? 1 : now.count)}, results);
  return {in.b, results.first};
}

}  // namespace batch
}  // namespace sign
}  // namespace falcon

#endif  // FALCON_SIGN_BATCH_DATAPATH_HPP

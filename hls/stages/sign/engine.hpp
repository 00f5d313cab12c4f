// One pipelined complex datapath for all arithmetic on whole polynomials, driven by a step table.
//
// Each tick computes p = (a - b) w, and then c + p and c - p. The operations, which
// generated/step_format.hpp lists, differ only in their operands.
//
// An absent operand is +0. That can flip the sign of a zero result, but every value reaches the
// sampler through a split, which leaves no minus zero here or in the reference.
#ifndef FALCON_STAGES_SIGN_ENGINE_HPP
#define FALCON_STAGES_SIGN_ENGINE_HPP

#include <cstdint>

#include "common/fft.hpp"
#include "generated/sign_steps.hpp"
#include "generated/step_format.hpp"
#include "stages/sign/memories.hpp"
#include "stages/sign/step_queue.hpp"

namespace falcon {
namespace sign {

constexpr Binary64 kInverseQ = {0x3F1554E39097A782U};

// Two points whose addresses differ in one bit, and which of them take part.
struct Access {
  uint32_t first;
  uint32_t second;
  bool uses_first;
  bool uses_second;
};

inline Access access_at(uint32_t base, uint32_t count, uint32_t tick, bool adjacent,
                        bool uses_first, bool uses_second) {
  const uint32_t first = (base | (adjacent ? 2 * tick : tick)) % (2 * kWorkRows);
  return {first, first ^ (adjacent ? 1 : count), uses_first, uses_second};
}

template <uint32_t Rows>
ComplexPair load(const Complex work[2][Rows], Access access) {
#pragma HLS INLINE
  const bool swap = odd_parity(access.first);
  const uint32_t first_row = access.uses_first ? access.first / 2 : 0;
  const uint32_t second_row = access.uses_second ? access.second / 2 : 0;
  return swapped_if(
      swap, {work[0][swap ? second_row : first_row], work[1][swap ? first_row : second_row]});
}

// `banked` holds the even bank's value first.
template <uint32_t Rows>
void store(Complex work[2][Rows], Access access, bool enabled, ComplexPair banked) {
#pragma HLS INLINE
  const bool swap = odd_parity(access.first);
  if (enabled && (swap ? access.uses_second : access.uses_first)) {
    work[0][(swap ? access.second : access.first) / 2] = banked.first;
  }
  if (enabled && (swap ? access.uses_first : access.uses_second)) {
    work[1][(swap ? access.first : access.second) / 2] = banked.second;
  }
}

// `twig` picks the node of a level.
inline uint32_t key_address(const Step& step, uint32_t tick, uint32_t twig) {
#pragma HLS INLINE
  const uint32_t place = (twig & ~(step.count - 1)) | (tick & (step.count - 1));
  return step.factor / kMaxPoints * kMaxPoints + place % kMaxPoints;
}

// The w of a tick. Where the datapath forms 0 - z, it is negated to make up for that.
inline Complex multiplier(const Step& step, uint32_t tick, Complex from_key) {
#pragma HLS INLINE
  const bool splits = step.operation == kSplit;
  const bool rotates = splits || step.operation == kMerge;
  const bool divides = is_division(step.operation);
  const Complex root = fft_root(step.factor | (tick & (step.factor / 2 - 1)));
  const Complex constant = {negated_if(step.operation == kDivideByMinusQ, kInverseQ), kZero};
  const Complex factor = select(step.operation == kCorrect, from_key, -from_key);
  return select(rotates, select(splits, half(conjugate(root)), -root),
                select(divides, constant, factor));
}

struct Accesses {
  Access targets;
  Access samples;
  Access out;
};

inline Accesses accesses_of(const Step& step, uint32_t tick, bool reads, bool writes) {
#pragma HLS INLINE
  const bool splits = step.operation == kSplit;
  const bool merges = step.operation == kMerge;
  const bool corrects = step.operation == kCorrect;
  const bool divides = is_division(step.operation);
  const bool adds_target = splits || corrects || step.operation == kMultiplyAdd;
  return {access_at(step.target, step.count, tick, splits, reads && adds_target,
                    reads && (splits || corrects || divides)),
          access_at(step.sample, step.count, tick, false, reads && merges,
                    reads && !splits && !divides),
          access_at(step.out, step.count, tick, merges, writes, writes && (splits || merges))};
}

// Each pair has the even bank's value first.
struct Results {
  ComplexPair for_targets;
  ComplexPair for_samples;
};

// With `swap`, the first result belongs in the odd bank.
inline Results compute(uint32_t operation, ComplexPair t, ComplexPair z, Complex w, bool swap) {
#pragma HLS INLINE
  const bool splits = operation == kSplit;
  const SumAndDifference<Complex> mixed =
      add_and_subtract(t.second, select(splits, t.first, z.second));
  // Negating w exchanges c + p and c - p, and so steers them to their banks without a multiplexer.
  const Complex product =
      mixed.difference * Complex{negated_if(swap, w.re), negated_if(swap, w.im)};
  const Complex addend =
      select(operation == kMerge, z.first, select(splits, kComplexZero, t.first));
  const SumAndDifference<Complex> out = add_and_subtract(addend, product);
  const Complex even_half = half(mixed.sum);
  return {{select(splits && !swap, even_half, out.sum),
           select(splits && swap, even_half, out.difference)},
          {out.sum, out.difference}};
}

template <uint32_t Rows>
void execute(const Step& step, uint32_t tick, uint32_t twig, const Complex key[],
             Complex targets[2][Rows], Complex samples[2][Rows]) {
#pragma HLS INLINE
  const bool busy = tick < step.count;
  const bool merges = step.operation == kMerge;
  const Accesses at = accesses_of(step, tick, busy, busy);
  const Results results =
      compute(step.operation, load(targets, at.targets), load(samples, at.samples),
              multiplier(step, tick, key[key_address(step, tick, twig)]), odd_parity(at.out.first));
  store(targets, at.out, !merges, results.for_targets);
  store(samples, at.out, merges, results.for_samples);
}

// Streams the steps of one run through the pipeline without draining it. `key` is the tree, in
// which `twig` picks the node of each level, or the basis with `twig` 0.
template <typename Table, uint32_t Rows>
void stream_steps(uint32_t run, uint32_t twig, const Complex key[], Complex targets[2][Rows],
                  Complex samples[2][Rows]) {
#pragma HLS INLINE
  const uint32_t ticks = Table::ticks(run);
  StepQueue<uint64_t> steps = {Table::first_step(run), 0, 0};
  uint8_t next_index = Table::later_steps(run);
  uint16_t tick = 0;
engine_ticks:
  for (uint32_t elapsed = 0; elapsed < ticks; ++elapsed) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_FLATTEN off
#pragma HLS LOOP_TRIPCOUNT min=2 max=7200
#pragma HLS DEPENDENCE variable=targets type=inter direction=RAW distance=kStepDistance dependent=true
#pragma HLS DEPENDENCE variable=samples type=inter direction=RAW distance=kStepDistance dependent=true
    const Step step = decode_step(steps.current);
    execute(step, tick % 1024, twig, key, targets, samples);
    const bool ends = tick % 1024 == step.last_tick;
    steps.advance(ends, Table::step(next_index));
    next_index += ends ? 1 : 0;
    tick = ends ? 0 : (tick + 1) % 1024;
  }
}

}  // namespace sign
}  // namespace falcon

#endif  // FALCON_STAGES_SIGN_ENGINE_HPP

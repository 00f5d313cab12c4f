// Runs the steps that test a candidate's orthogonalised norm and solve f G - g F = q.
#ifndef FALCON_KEYGEN_SOLVER_HPP
#define FALCON_KEYGEN_SOLVER_HPP

#include <cstdint>

#include "keygen/bezout.hpp"
#include "keygen/convolver.hpp"
#include "keygen/spectra.hpp"

namespace falcon {
namespace keygen_core {

// Returns false to reject the candidate.
inline bool run_task(Task task, Degree degree, Store store, LeftOperand left, RightOperands right,
                     Spectra spectra, GcdMemory gcd_first, GcdMemory gcd_second,
                     GcdMemory gcd_modulus) {
#pragma HLS INLINE off
  uint16_t index = kFirstStep[(degree.is_1024 ? kTasks : 0) + task];
  uint16_t round = degree.is_1024 ? 0 : kFirstRound512;
  OperandWords words{};
  bool good = true;
  bool accepted = false;
run_steps:
  while (good && !accepted) {
#pragma HLS LOOP_TRIPCOUNT min=11 max=7000
    const Step step = step_at(index, round);
    ++index;
    if (step.op == kFetchLeft || step.op == kFetchRight) {
      fetch(step, store, left, right);
      words.left = step.op == kFetchLeft ? exactly<uint8_t>(step.words) : words.left;
      words.right = step.op == kFetchRight ? exactly<uint8_t>(step.words) : words.right;
    } else if (step.op == kConvolve) {
      good = convolve(step, words, left, right, store);
    } else if (step.op == kBezout) {
      good = bezout(step, store, gcd_first, gcd_second, gcd_modulus);
    } else if (step.op == kToFloat) {
      to_float(step, store, spectra);
    } else if (step.op == kToFactor || step.op == kToInteger) {
      good = to_integers(step, spectra, left, store);
      words.left = 1;
    } else if (step.op == kInvert) {
      invert(step, spectra);
    } else if (step.op == kCheckNorm) {
      good = norm_is_small(step, spectra);
    } else if (step.op == kRepeat) {
      index = kRoundLast[round] != 0 ? index : exactly<uint16_t>(step.target);
      ++round;
    } else if (step.op == kAccept) {
      accepted = true;
    } else {
      transform(step, spectra);
    }
  }
  return good;
}

}  // namespace keygen_core
}  // namespace falcon

#endif  // FALCON_KEYGEN_SOLVER_HPP

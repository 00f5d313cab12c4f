// The steps that scripts/tables/keygen.py writes.
#ifndef FALCON_KEYGEN_STEP_HPP
#define FALCON_KEYGEN_STEP_HPP

#include <cstdint>

#include "common/params.hpp"
#include "generated/keygen_program.hpp"
#include "keygen/store.hpp"

namespace falcon {
namespace keygen_core {

// Op                       what it does
// kFetchLeft, kFetchRight  store[source] to an operand, from coefficient `second` on
// kConvolve                left * right to store[target]; rejects a top word past `limit`
// kBezout                  F and G from the integers f and g at store[source], in `second` rounds
// kToFloat                 the top ten words of store[source] to spectra[target]
// kToFactor, kToInteger    spectra[source], rounded, to the left operand or to store[target];
//                          rejects a word past `limit`
// kCheckNorm               rejects an orthogonalised norm, from spectra[source], that is too long
// kRepeat                  ends a round, and goes back to step `target` unless it was the last
// the others               spectra[source] and spectra[second] to spectra[target]
//
// Flag         meaning
// kPair        two neighbouring spectra at once; kToFloat takes the other from store[second], and
//              kConvolve puts the product with the second right operand `second` words further on
// kPerRound    the length and the scale are those of the current round
// kAlternate   every second coefficient is written, or read from number `second` on
// kSecondSlot  fetches to the second of the two right operands
// kAccumulate  adds a product to what is in the store, or subtracts a rounded spectrum from it
// kMinusQ      subtracts q from the result
struct Step {
  Op op;
  uint32_t flags;
  uint32_t logn;
  uint32_t source;
  uint32_t second;
  uint32_t target;
  uint32_t words;
  int32_t limit;
  uint32_t bit_shift;  // the product is multiplied by 2^bit_shift
  int32_t exponent;    // floats are multiplied by 2^exponent before they are rounded

  constexpr bool has(Flag flag) const { return (flags & flag) != 0; }
  constexpr uint32_t n() const { return (1U << (logn & 15U)) & 2047U; }
  constexpr uint32_t points() const { return n() / 2; }
  // One bank takes the polynomials of a pair in turn, and two take them at once.
  constexpr bool takes_turns() const { return kBanks == 1 && has(kPair); }
  constexpr bool takes_both() const { return kBanks == 2 && has(kPair); }
  constexpr uint32_t word_offset(uint32_t word) const { return (word << (logn & 15U)) & 2047U; }
};

// A round of reduction subtracts k f 2^(31 word_shift + bit_shift) from an F of `words` words.
inline Step step_at(uint32_t index, uint32_t round) {
#pragma HLS INLINE
  Step step{};
  step.op = static_cast<Op>(kStepOp[index]);
  step.flags = kStepFlags[index];
  step.logn = kStepLogn[index] & 15U;
  step.source = kStepSource[index];
  step.second = kStepSecond[index];
  step.target = kStepTarget[index];
  step.words = kStepWords[index];
  step.limit = static_cast<int32_t>(kStepLimit[index]);
  // The inverse FFT leaves its division by n / 2 to the step that reads the result.
  step.exponent = 1 - static_cast<int32_t>(step.logn);
  if (step.has(kPerRound)) {
    const uint32_t untouched = step.op == kConvolve ? kRoundWordShift[round] : 0;
    step.target += step.word_offset(untouched);
    step.words = (kRoundWords[round] - untouched) & 511U;
    step.bit_shift = kRoundBitShift[round] & 31U;
    step.exponent += kRoundExponent[round];
  }
  return step;
}

}  // namespace keygen_core
}  // namespace falcon

#endif  // FALCON_KEYGEN_STEP_HPP

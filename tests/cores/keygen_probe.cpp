// The integer blocks of keygen, one at a time, on memories that the test fills.
#include "keygen/candidate.hpp"
#include "keygen/solver.hpp"

using namespace falcon::keygen_core;

// Adds a * b * 2^bit_shift to c. Returns whether every top word is within `limit`.
extern "C" bool multiply_add(uint32_t* store, uint32_t logn, uint32_t a, uint32_t a_words,
                             uint32_t b, uint32_t b_words, uint32_t c, uint32_t c_words,
                             uint32_t bit_shift, int32_t limit) {
  static LeftOperand left;
  static RightOperands right;
  fetch({kFetchLeft, 0, logn, a, 0, 0, a_words, 0, 0, 0}, store, left, right);
  fetch({kFetchRight, 0, logn, b, 0, 0, b_words, 0, 0, 0}, store, left, right);
  return convolve({kConvolve, kAccumulate, logn, 0, 0, c, c_words, limit, bit_shift, 0},
                  {static_cast<uint8_t>(a_words), static_cast<uint8_t>(b_words)}, left, right,
                  store);
}

// The program's own deepest step for integers of `words` words, reading them at `source`.
extern "C" bool solve_deepest(uint32_t* store, uint32_t source, uint32_t words) {
  static GcdMemory first;
  static GcdMemory second;
  static GcdMemory modulus;
  uint32_t index = 0;
  while (kStepOp[index] != kBezout || kStepWords[index] != words) ++index;
  Step step = step_at(index, 0);
  step.source = source;
  return bezout(step, store, first, second, modulus);
}

extern "C" const uint32_t big_g_address = kBigGAddress;

extern "C" bool candidate_is_short(bool is_1024, const int8_t* f, const int8_t* g) {
  const falcon::Degree degree = {is_1024};
  Candidate candidate = {};
  for (uint32_t i = 0; i < 2 * degree.n(); ++i) candidate.measure((i % 2 ? f : g)[i / 2], degree);
  return candidate.is_short();
}

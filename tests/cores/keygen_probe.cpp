// The integer blocks of keygen, one at a time, on memories that the test fills.
#include "keygen/candidate.hpp"
#include "keygen/solver.hpp"

using namespace falcon::keygen_core;

// Copies the test's flat store into the banks, and back when it ends.
struct Banked {
  explicit Banked(uint32_t* words) : flat(words) {
    for (uint32_t at = 0; at < kStoreWords; ++at) word_at(store, at) = flat[at];
  }
  ~Banked() {
    for (uint32_t at = 0; at < kStoreWords; ++at) flat[at] = word_at(store, at);
  }

  uint32_t* flat;
  Store store;
};

// Adds a * b * 2^bit_shift to c and, with a `distance`, does the same for the b and the c that lie
// so much further. Returns whether every top word is within `limit`.
extern "C" bool multiply_add(uint32_t* words, uint32_t logn, uint32_t a, uint32_t a_words,
                             uint32_t b, uint32_t b_words, uint32_t c, uint32_t c_words,
                             uint32_t bit_shift, int32_t limit, uint32_t distance) {
  static LeftOperand left;
  static RightOperands right;
  Banked banked(words);
  fetch({kFetchLeft, 0, logn, a, 0, 0, a_words, 0, 0, 0}, banked.store, left, right);
  fetch({kFetchRight, 0, logn, b, 0, 0, b_words, 0, 0, 0}, banked.store, left, right);
  if (distance != 0) {
    fetch({kFetchRight, kSecondSlot, logn, b + distance, 0, 0, b_words, 0, 0, 0}, banked.store,
          left, right);
  }
  const uint32_t flags = kAccumulate | (distance != 0 ? kPair : 0);
  return convolve({kConvolve, flags, logn, 0, distance, c, c_words, limit, bit_shift, 0},
                  {static_cast<uint8_t>(a_words), static_cast<uint8_t>(b_words)}, left, right,
                  banked.store);
}

// The program's own deepest step for integers of `words` words, reading them at `source`.
extern "C" bool solve_deepest(uint32_t* flat, uint32_t source, uint32_t words) {
  static GcdMemory first;
  static GcdMemory second;
  static GcdMemory modulus;
  uint32_t index = 0;
  while (kStepOp[index] != kBezout || kStepWords[index] != words) ++index;
  Step step = step_at(index, 0);
  step.source = source;
  Banked banked(flat);
  return bezout(step, banked.store, first, second, modulus);
}

extern "C" const uint32_t store_words = kStoreWords;
extern "C" const uint32_t big_g_address = kBigGAddress;

extern "C" bool candidate_is_short(bool is_1024, const int8_t* f, const int8_t* g) {
  const falcon::Degree degree = {is_1024};
  Candidate candidate = {};
  for (uint32_t i = 0; i < 2 * degree.n(); ++i) candidate.measure((i % 2 ? f : g)[i / 2], degree);
  return candidate.is_short();
}

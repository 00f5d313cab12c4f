// Products of polynomials with big coefficients modulo x^n + 1: the field norms, the lifts, the
// reductions and the final check. Each word of a result is a dot product, taken kLanes at a time.
#ifndef FALCON_KEYGEN_CONVOLVER_HPP
#define FALCON_KEYGEN_CONVOLVER_HPP

#include <cstdint>

#include "keygen/config.hpp"
#include "keygen/step.hpp"

namespace falcon {
namespace keygen_core {

// Operands are signed digits, so that negating one needs no carry. Coefficient i lies in lane
// i % kLanes, and each word starts a new row.
using LeftOperand = int32_t[kOperandRows][kLanes];
using RightOperands = int32_t[2 * kOperandRows][kLanes];

constexpr uint32_t operand_row(uint32_t logn, uint32_t word, uint32_t block) {
  return (word << (logn > kLogLanes ? (logn - kLogLanes) & 15U : 0) | block) % kOperandRows;
}

// Coefficient i of the operand is the source's coefficient second + i, second + 2i or second - i.
// Since x^n = -1, an index counts modulo 2n, and the upper half is the lower one negated.
inline void fetch(const Step step, const uint32_t store[kStoreWords], LeftOperand left,
                  RightOperands right) {
#pragma HLS INLINE off
  const uint32_t logn = step.has(kAlternate) ? step.logn - 1 : step.logn;
  const uint32_t n = step.has(kAlternate) ? step.n() / 2 : step.n();
  const uint32_t slot = step.has(kSecondSlot) ? kOperandRows : 0;
  const auto count = static_cast<uint16_t>(step.words << (logn & 15U));
fetch_digits:
  for (uint16_t at = 0; at < count; ++at) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=100 max=1024
    const uint32_t i = at & (n - 1);
    const uint32_t word = at >> (logn & 15U);
    const uint32_t forwards = step.has(kAlternate) ? 2 * i : i;
    const uint32_t from = step.second + (step.has(kBackwards) ? 0 - i : forwards);
    const uint32_t address = step.source + step.word_offset(word) + (from & (step.n() - 1));
    const int32_t plain = digit(store[address], word + 1 == step.words);
    const int32_t value = (from & step.n()) != 0 ? -plain : plain;
    const uint32_t row = operand_row(logn, word, i / kLanes);
    if (step.op == kFetchLeft) {
      left[row][i % kLanes] = value;
    } else {
      right[slot + row][i % kLanes] = value;
    }
  }
}

// A sum of word products, as low + high * 2^31, because it outgrows 64 bits.
struct WideSum {
  int64_t low;
  int64_t high;
};

// The products of `Count` lanes from `first` on, summed as a tree. Lane j takes the digit that
// is j places below `turn` in the window, counting modulo `lanes`, and the others rest.
template <uint32_t Count>
inline WideSum sum_products(const int32_t factors[kLanes], const int32_t window[kLanes],
                            uint32_t first, uint32_t turn, uint32_t last_lane) {
#pragma HLS INLINE
  const WideSum lower = sum_products<Count / 2>(factors, window, first, turn, last_lane);
  if (first == 0 && last_lane < Count / 2) return lower;
  const WideSum upper =
      sum_products<Count / 2>(factors, window, first + Count / 2, turn, last_lane);
  return {lower.low + upper.low, lower.high + upper.high};
}

template <>
inline WideSum sum_products<1>(const int32_t factors[kLanes], const int32_t window[kLanes],
                               uint32_t first, uint32_t turn, uint32_t last_lane) {
#pragma HLS INLINE
  const int64_t product = int64_t{factors[first]} * window[(turn - first) & last_lane];
  return {product & kWordMask, product >> kWordBits};
}

// One cycle's work: the words of two operands that meet in coefficient `i`, for one block of lanes.
struct Term {
  uint16_t i;
  uint16_t block;
  uint8_t left_word;
  uint8_t right_word;
};

// The sum of left[j] * right[i - j] over the j of a block, negated where i - j wraps round.
inline WideSum dot_product(const Step step, const Term term, const LeftOperand left,
                           const RightOperands right) {
#pragma HLS INLINE
  const uint32_t last = step.n() - 1;
  const uint32_t own_block = term.i / kLanes;
  const uint32_t own_lane = term.i % kLanes;
  const uint32_t apart = own_block - term.block;
  const uint32_t slot = step.has(kSecondSlot) ? kOperandRows : 0;
  const uint32_t left_row = operand_row(step.logn, term.left_word, term.block);
  const uint32_t upper_row = operand_row(step.logn, term.right_word, apart & (last / kLanes));
  const uint32_t lower_row = operand_row(step.logn, term.right_word, (apart - 1) & (last / kLanes));
  // The lanes from this one on hold a j above i.
  const int32_t first_wrapped = term.i + 1 - term.block * int32_t{kLanes};
  int32_t factors[kLanes];
  int32_t window[kLanes];
#pragma HLS ARRAY_PARTITION variable=factors type=complete
#pragma HLS ARRAY_PARTITION variable=window type=complete
read_factors:
  for (int32_t lane = 0; lane < int32_t{kLanes}; ++lane) {
#pragma HLS UNROLL
    const int32_t wraps = lane >= first_wrapped ? -1 : 0;
    factors[lane] = (left[left_row][lane] ^ wraps) - wraps;
  }
read_window:
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
#pragma HLS UNROLL
    window[lane] = right[slot | (lane > own_lane ? lower_row : upper_row)][lane];
  }
  return sum_products<kLanes>(factors, window, 0, own_lane, last % kLanes);
}

struct OperandWords {
  uint8_t left;
  uint8_t right;
};

// Walks the terms of a product: by coefficient, by word of the result, by pair of operand words,
// by block. It stands for four nested loops, so that short ones do not drain the pipeline.
class TermWalk {
 public:
  TermWalk(const Step step, OperandWords words)
      : last_i_(static_cast<uint16_t>(step.n() - 1)),
        last_word_(static_cast<uint16_t>(step.words - 1)),
        last_left_(static_cast<uint8_t>(words.left - 1)),
        last_right_(static_cast<uint8_t>(words.right - 1)) {}

  Term term() const { return term_; }
  uint32_t word() const { return word_; }
  bool done() const { return done_; }
  // Past the operands' last words, a result word only takes the carry.
  bool only_carry() const { return only_carry_; }
  bool ends_word() const { return only_carry_ || (ends_block() && ends_diagonal()); }
  bool in_top_word() const { return word_ == last_word_; }

  void advance() {
#pragma HLS INLINE
    if (ends_word()) {
      next_word();
    } else if (ends_block()) {
      term_.block = 0;
      ++term_.left_word;
      --term_.right_word;
    } else {
      ++term_.block;
    }
  }

 private:
  bool ends_block() const { return term_.block == last_i_ / kLanes; }
  bool ends_diagonal() const { return term_.right_word == 0 || term_.left_word == last_left_; }

  void next_word() {
#pragma HLS INLINE
    if (in_top_word()) {
      done_ = term_.i == last_i_;
      ++term_.i;
      word_ = 0;
      first_left_ = 0;
      first_right_ = 0;
      only_carry_ = false;
    } else {
      ++word_;
      if (first_right_ != last_right_) {
        ++first_right_;
      } else if (first_left_ != last_left_) {
        ++first_left_;
      } else {
        only_carry_ = true;
      }
    }
    term_.block = 0;
    term_.left_word = first_left_;
    term_.right_word = first_right_;
  }

  uint16_t last_i_;
  uint16_t last_word_;
  uint8_t last_left_;
  uint8_t last_right_;
  Term term_{};
  uint16_t word_ = 0;
  uint8_t first_left_ = 0;
  uint8_t first_right_ = 0;
  bool only_carry_ = false;
  bool done_ = false;
};

// Writes or adds left * right * 2^bit_shift to the store, modulo 2^(31 words).
// Returns whether every top word is within the step's limit.
inline bool convolve(const Step step, OperandWords words, const LeftOperand left,
                     const RightOperands right, uint32_t store[kStoreWords]) {
#pragma HLS INLINE off
  constexpr int kSumBits = 44;  // up to 1,024 halves of products
  TermWalk walk(step, words);
  WideSum sum{};
  int64_t product_carry = 0;
  uint32_t shifted_out = 0;
  uint32_t store_carry = 0;
  bool fits = true;
convolve_terms:
  while (!walk.done()) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_FLATTEN off
#pragma HLS LOOP_TRIPCOUNT min=200 max=65536
#pragma HLS DEPENDENCE variable=store type=inter direction=RAW dependent=false
    const Term term = walk.term();
    const WideSum part = walk.only_carry() ? WideSum{} : dot_product(step, term, left, right);
    const int64_t low = narrowed<kSumBits>(sum.low + part.low);
    const int64_t high = narrowed<kSumBits>(sum.high + part.high);
    sum.low = walk.ends_word() ? 0 : low;
    sum.high = walk.ends_word() ? 0 : high;
    if (walk.ends_word()) {
      const bool top = walk.in_top_word();
      const bool takes_q = step.has(kMinusQ) && term.i == 0;
      const int64_t column = narrowed<kSumBits>(low - (takes_q ? kQ : 0) + product_carry);
      const uint64_t shifted = static_cast<uint64_t>(column & kWordMask) << (step.bit_shift & 31U);
      const uint32_t offset = step.word_offset(walk.word()) + term.i;
      const uint32_t address = step.target + (step.has(kAlternate) ? 2 * offset : offset);
      const uint32_t before = step.has(kAccumulate) ? store[address] & kWordMask : 0;
      const uint32_t addend = (static_cast<uint32_t>(shifted) | shifted_out) & kWordMask;
      const uint32_t after = before + addend + store_carry;
      store[address] = after & kWordMask;
      product_carry = top ? 0 : narrowed<kSumBits>(high + (column >> kWordBits));
      shifted_out = top ? 0 : static_cast<uint32_t>(shifted >> kWordBits);
      store_carry = top ? 0 : after >> kWordBits;
      const int32_t top_digit = digit(after, true);
      fits &= !top || (-step.limit <= top_digit && top_digit <= step.limit);
    }
    walk.advance();
  }
  return fits;
}

}  // namespace keygen_core
}  // namespace falcon

#endif  // FALCON_KEYGEN_CONVOLVER_HPP

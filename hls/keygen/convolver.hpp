// Products of polynomials with big coefficients modulo x^n + 1: the field norms, the lifts and the
// reductions. Each word of a result is a dot product, taken kLanes at a time. A pair of products
// shares its left operand, which alone is turned and negated, so the second costs little but DSPs.
#ifndef FALCON_KEYGEN_CONVOLVER_HPP
#define FALCON_KEYGEN_CONVOLVER_HPP

#include <cstdint>

#include "common/bits.hpp"
#include "keygen/config.hpp"
#include "keygen/step.hpp"

namespace falcon {
namespace keygen_core {

// Operands are signed digits, so that negating one needs no carry. They lie as in the store, in
// rows of kLanes digits. So a row is a block of one word or, below kLanes coefficients, several
// words.
using LeftOperand = int32_t[kOperandRows][kLanes];
constexpr uint32_t kRightRows = 2 * kOperandRows / kBanks;
using RightOperands = int32_t[kBanks][kRightRows][kLanes];

constexpr uint32_t operand_row(uint32_t digit_index) { return digit_index / kLanes % kOperandRows; }

// Each of the two right operands has a bank, or half of the only one.
constexpr uint32_t right_row(bool is_second, uint32_t digit_index) {
  return (kBanks == 1 && is_second ? kOperandRows : 0) | operand_row(digit_index);
}

// Coefficient i of the operand is the source's coefficient second + i or second + 2i.
// Since x^n = -1, an index counts modulo 2n, and the upper half is the lower one negated.
inline void fetch(const Step step, const Store store, LeftOperand left, RightOperands right) {
#pragma HLS INLINE off
  const uint32_t logn = step.has(kAlternate) ? step.logn - 1 : step.logn;
  const uint32_t n = step.has(kAlternate) ? step.n() / 2 : step.n();
  const bool is_second = step.has(kSecondSlot);
  const auto count = exactly<uint16_t>(step.words << (logn & 15U));
fetch_digits:
  for (uint16_t at = 0; at < count; ++at) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=100 max=1024
    const uint32_t i = at & (n - 1);
    const uint32_t word = at >> (logn & 15U);
    const uint32_t forwards = step.has(kAlternate) ? 2 * i : i;
    const uint32_t from = step.second + forwards;
    const uint32_t address = step.source + step.word_offset(word) + (from & (step.n() - 1));
    const int32_t plain = digit(word_at(store, address), word + 1 == step.words);
    const int32_t value = (from & step.n()) != 0 ? -plain : plain;
    if (step.op == kFetchLeft) {
      left[operand_row(at)][at % kLanes] = value;
    } else {
      right[is_second ? kBanks - 1 : 0][right_row(is_second, at)][at % kLanes] = value;
    }
  }
}

// A sum of word products, as low + high * 2^31, because it outgrows 64 bits.
struct WideSum {
  int64_t low;
  int64_t high;
};

// A digit is two halves, the upper one signed. These are the sums of their products, by weight.
struct HalfSums {
  int64_t low;
  int64_t middle;
  int64_t high;
};

constexpr int kHalfBits = 16;
constexpr int64_t lower_half(int32_t value) { return value & ((1 << kHalfBits) - 1); }
constexpr int64_t upper_half(int32_t value) { return value >> kHalfBits; }

// So many lanes are summed in a chain, by the DSPs' own adders. A longer one deepens the pipeline.
constexpr uint32_t kChainLanes = 4;

// The products of `Count` lanes from `first` on, summed as a tree of chains.
template <uint32_t Count>
inline HalfSums sum_halves(const int32_t factors[kLanes], const int32_t partners[kLanes],
                           uint32_t first) {
#pragma HLS INLINE
  const HalfSums lower = sum_halves<Count / 2>(factors, partners, first);
  const HalfSums upper = sum_halves<Count / 2>(factors, partners, first + Count / 2);
  return {lower.low + upper.low, lower.middle + upper.middle, lower.high + upper.high};
}

template <>
inline HalfSums sum_halves<kChainLanes>(const int32_t factors[kLanes],
                                        const int32_t partners[kLanes], uint32_t first) {
#pragma HLS INLINE
  HalfSums sums{};
  int64_t other_middle = 0;
chain_lanes:
  for (uint32_t lane = 0; lane < kChainLanes; ++lane) {
#pragma HLS UNROLL
    const int32_t a = factors[first + lane];
    const int32_t b = partners[first + lane];
    sums.low += lower_half(a) * lower_half(b);
    sums.middle += lower_half(a) * upper_half(b);
    other_middle += upper_half(a) * lower_half(b);
    sums.high += upper_half(a) * upper_half(b);
  }
  sums.middle += other_middle;
  return sums;
}

inline WideSum sum_products(const int32_t factors[kLanes], const int32_t partners[kLanes]) {
#pragma HLS INLINE
  constexpr int kBelowWord = kWordBits - kHalfBits;
  const HalfSums sums = sum_halves<kLanes>(factors, partners, 0);
  return {sums.low + ((sums.middle & ((1 << kBelowWord) - 1)) << kHalfBits),
          2 * sums.high + (sums.middle >> kBelowWord)};
}

struct OperandWords {
  uint8_t left;
  uint8_t right;
};

// One cycle's work: what one row of the left operand adds to a word of coefficient `i`. Where a
// pair takes turns, the second product's coefficients count on from n.
struct Term {
  uint16_t i;
  uint16_t word;
  uint8_t row;
};

// In units of digits: the word and the coefficient of the right operand that meet a row's first
// lane. Digit (a, j) of the row meets digit (word - a, place - j).
struct Meeting {
  int32_t word;
  int32_t place;
  uint32_t last;  // n - 1

  // The lane of the one operand that meets `lane` of the other, either way round.
  constexpr uint32_t partner(uint32_t lane) const {
    return (((word - (lane & ~last)) & ~last) | ((place - (lane & last)) & last)) % kLanes;
  }
};

// The row's digits, each in the lane of its partner, and negated where place - j wraps round.
inline void read_factors(const Step step, OperandWords words, const Meeting met, uint8_t row,
                         const LeftOperand left, int32_t factors[kLanes]) {
#pragma HLS INLINE
  // Lanes from `left_end` on are past the left operand. The others need a word of the right one.
  const auto left_end =
      static_cast<int32_t>(within<12>(words.left << (step.logn & 15U)) - row * kLanes);
  const auto right_start =
      static_cast<int32_t>(met.word - within<12>(words.right << (step.logn & 15U)));
  // A partner's two low bits depend on the lane's alone, so two small multiplexers make the turn.
  constexpr uint32_t kGroup = 4;
  int32_t groups[kLanes / kGroup][kGroup];
  int32_t columns[kGroup][kLanes / kGroup];
#pragma HLS ARRAY_PARTITION variable=groups type=complete dim=0
#pragma HLS ARRAY_PARTITION variable=columns type=complete dim=0
sign_factors:
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
#pragma HLS UNROLL
    const auto a = static_cast<int32_t>(lane & ~met.last);
    const auto j = static_cast<int32_t>(lane & met.last);
    const bool meets = static_cast<int32_t>(lane) < narrow<13>(left_end) &&
                       narrow<14>(right_start) < a && a <= narrow<13>(met.word);
    const int32_t wraps = meets && j > narrow<11>(met.place) ? -1 : 0;
    groups[lane / kGroup][lane % kGroup] = ((meets ? left[row][lane] : 0) ^ wraps) - wraps;
  }
turn_in_groups:
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
#pragma HLS UNROLL
    columns[lane % kGroup][lane / kGroup] =
        groups[lane / kGroup][met.partner(lane % kGroup) % kGroup];
  }
turn_groups:
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
#pragma HLS UNROLL
    factors[lane] = columns[lane % kGroup][met.partner(lane) / kGroup];
  }
}

// The term of each bank's product. The partners lie in two rows, and in every lane once.
inline void dot_products(const Step step, OperandWords words, const Term term,
                         const LeftOperand left, const RightOperands right, WideSum sums[kBanks]) {
#pragma HLS INLINE
  const uint32_t last = step.n() - 1;
  const bool is_second = (term.i & step.n()) != 0;
  const bool shares_rows = last < kLanes;
  const uint32_t own = term.row * kLanes;
  const Meeting met = {
      static_cast<int32_t>(within<12>(term.word << (step.logn & 15U)) - (own & ~last)),
      static_cast<int32_t>((term.i & last) - (own & last)), last};
  const uint32_t upper = met.word | (met.place & last);
  const uint32_t lower = shares_rows ? upper - kLanes : met.word | ((met.place - kLanes) & last);
  const uint32_t turn = upper | (shares_rows ? last : 0);
  int32_t factors[kLanes];
#pragma HLS ARRAY_PARTITION variable=factors type=complete
  read_factors(step, words, met, term.row, left, factors);
multiply_banks:
  for (uint32_t bank = 0; bank < kBanks; ++bank) {
#pragma HLS UNROLL
    int32_t partners[kLanes];
#pragma HLS ARRAY_PARTITION variable=partners type=complete
  read_partners:
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
#pragma HLS UNROLL
      partners[lane] =
          right[bank][right_row(is_second, lane > turn % kLanes ? lower : upper)][lane];
    }
    sums[bank] = sum_products(factors, partners);
  }
}

// Walks the terms of a product: by coefficient, by word of the result, and by the rows that meet
// the right operand in that word. It stands for three nested loops, so that short ones do not drain
// the pipeline. A word that no row reaches takes one, which adds nothing.
class TermWalk {
 public:
  TermWalk(const Step step, OperandWords words)
      : n_(exactly<uint16_t>(step.n())),
        last_i_(exactly<uint16_t>((step.takes_turns() ? 2 * step.n() : step.n()) - 1)),
        last_word_(exactly<uint16_t>(step.words - 1)),
        last_left_(exactly<uint8_t>(words.left - 1)),
        last_right_(exactly<uint8_t>(words.right - 1)),
        last_pair_(exactly<uint16_t>(words.left + words.right - 2)),
        end_(exactly<uint16_t>(step.n() - 1)) {}

  Term term() const { return term_; }
  bool done() const { return done_; }
  bool ends_word() const { return term_.row == operand_row(end_); }
  bool in_top_word() const { return term_.word == last_word_; }

  void advance() {
#pragma HLS INLINE
    if (!ends_word()) {
      ++term_.row;
      return;
    }
    if (in_top_word()) {
      done_ = term_.i == last_i_;
      ++term_.i;
      term_.word = 0;
      start_ = 0;
      end_ = n_ - 1;
    } else {
      start_ += term_.word >= last_right_ && term_.word < last_pair_ ? n_ : 0;
      end_ += term_.word < last_left_ ? n_ : 0;
      ++term_.word;
    }
    term_.row = exactly<uint8_t>(operand_row(start_));
  }

 private:
  uint16_t n_;
  uint16_t last_i_;
  uint16_t last_word_;
  uint8_t last_left_;
  uint8_t last_right_;
  uint16_t last_pair_;
  // The digits of the left operand that take part in this word.
  uint16_t start_ = 0;
  uint16_t end_;
  Term term_{};
  bool done_ = false;
};

// Turns the terms of a coefficient into its words, lowest first.
class Accumulator {
 public:
  // Returns the whole sum so far, and starts a new one after a word's last term.
  WideSum add(WideSum term, bool ends_word) {
#pragma HLS INLINE
    const WideSum sum = {narrow64<kSumBits>(sum_.low + term.low),
                         narrow64<kSumBits>(sum_.high + term.high)};
    sum_.low = ends_word ? 0 : sum.low;
    sum_.high = ends_word ? 0 : sum.high;
    return sum;
  }

  // The next word of `before` + the product * 2^bit_shift.
  uint32_t word(WideSum sum, uint32_t before, uint32_t bit_shift, bool is_top) {
#pragma HLS INLINE
    const int64_t column = narrow64<kSumBits>(sum.low + product_carry_);
    const uint64_t shifted = static_cast<uint64_t>(column & kWordMask) << (bit_shift & 31U);
    const uint32_t addend = (wrapped<uint32_t>(shifted) | shifted_out_) & kWordMask;
    const uint32_t after = (before & kWordMask) + addend + store_carry_;
    product_carry_ = is_top ? 0 : narrow64<kSumBits>(sum.high + (column >> kWordBits));
    shifted_out_ = is_top ? 0 : exactly<uint32_t>(shifted >> kWordBits);
    store_carry_ = is_top ? 0 : after >> kWordBits;
    return after & kWordMask;
  }

 private:
  static constexpr int kSumBits = 44;  // up to 1,024 halves of products

  WideSum sum_{};
  int64_t product_carry_ = 0;
  uint32_t shifted_out_ = 0;
  uint32_t store_carry_ = 0;
};

inline PairAddress result_address(const Step step, const Term term) {
#pragma HLS INLINE
  const uint32_t offset = step.word_offset(term.word) + (term.i & (step.n() - 1));
  const uint32_t first = step.target + (step.has(kAlternate) ? 2 * offset : offset);
  const bool is_second = kBanks == 1 && (term.i & step.n()) != 0;
  return {is_second ? first + step.second : first, first + step.second, step.takes_both()};
}

// Writes or adds left * right * 2^bit_shift to the store, modulo 2^(31 words).
// Returns whether every top word is within the step's limit.
inline bool convolve(const Step step, OperandWords words, const LeftOperand left,
                     const RightOperands right, Store store) {
#pragma HLS INLINE off
  TermWalk walk(step, words);
  Accumulator accumulators[kBanks];
#pragma HLS ARRAY_PARTITION variable=accumulators type=complete
  bool fits = true;
convolve_terms:
  while (!walk.done()) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_FLATTEN off
#pragma HLS LOOP_TRIPCOUNT min=200 max=65536
#pragma HLS DEPENDENCE variable=store type=inter direction=RAW dependent=false
    WideSum sums[kBanks];
#pragma HLS ARRAY_PARTITION variable=sums type=complete
    dot_products(step, words, walk.term(), left, right, sums);
  accumulate_banks:
    for (uint32_t bank = 0; bank < kBanks; ++bank) {
#pragma HLS UNROLL
      sums[bank] = accumulators[bank].add(sums[bank], walk.ends_word());
    }
    if (walk.ends_word()) {
      const bool top = walk.in_top_word();
      const PairAddress address = result_address(step, walk.term());
      uint32_t results[kBanks] = {};
#pragma HLS ARRAY_PARTITION variable=results type=complete
      if (step.has(kAccumulate)) read_words(store, address, results);
    carry_banks:
      for (uint32_t bank = 0; bank < kBanks; ++bank) {
#pragma HLS UNROLL
        results[bank] = accumulators[bank].word(sums[bank], results[bank], step.bit_shift, top);
        const bool is_kept = bank == 0 || address.both;
        fits &= !top || !is_kept || is_within(digit(results[bank], true), step.limit);
      }
      write_words(store, address, results);
    }
    walk.advance();
  }
  return fits;
}

}  // namespace keygen_core
}  // namespace falcon

#endif  // FALCON_KEYGEN_CONVOLVER_HPP

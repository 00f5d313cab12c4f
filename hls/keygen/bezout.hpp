// The deepest level of NTRUSolve, where f and g are odd integers: F = q v and G = q u, for the only
// 0 < u < g and 0 < v < f with u f - v g = 1. It uses Bernstein and Yang's division steps, which
// look at low bits alone, 31 of them a round.
#ifndef FALCON_KEYGEN_BEZOUT_HPP
#define FALCON_KEYGEN_BEZOUT_HPP

#include <cstdint>

#include "common/bits.hpp"
#include "keygen/config.hpp"
#include "keygen/step.hpp"

namespace falcon {
namespace keygen_core {

// Three pairs (first, second) go through the same linear maps. The remainders start as (f, g) and
// end as (+-gcd, 0). The others track each remainder's multiple of f, modulo g, and of g, modulo f.
enum GcdPair : uint8_t { kRemainders = 0, kMultiplesOfF = 1, kMultiplesOfG = 2 };

// Word w of pair p is at index p * kGcdPairWords + w, under ARRAY_PARTITION complete dim=1.
constexpr uint32_t kGcdUnitWords = kGcdWords / kGcdUnits;
using GcdMemory = uint32_t[kGcdUnits][kGcdUnitWords];

template <typename Word>
Word& gcd_word(Word memory[kGcdUnits][kGcdUnitWords], uint32_t pair, uint32_t word) {
#pragma HLS INLINE
  const uint32_t own = word % kGcdPairWords;
  return kGcdUnits == 1 ? memory[0][pair * kGcdPairWords | own] : memory[pair][own];
}

// The multiples stray to some hundred times their modulus, on either side. A finishing round
// divides by 2^31 modulo it, and the excess with it. After three, a value is out of range only if
// some 80 bits of it take one pattern. The multiples start at 2^93 to make up for them.
constexpr uint32_t kFinishingRounds = 3;

// first * a + second * b.
struct Combination {
  int64_t a;
  int64_t b;

  int64_t of(int32_t first, int32_t second) const {
    FALCON_ASSUME((a < 0 ? -a : a) + (b < 0 ? -b : b) <= int64_t{1} << kWordBits);
    return narrow64<33>(a) * first + narrow64<33>(b) * second;
  }
};

// The next pair, times 2^31.
struct Transition {
  Combination first;
  Combination second;
};

constexpr Transition kNoSteps = {{1, 0}, {0, 1}};

// value, value + other or value - other, on one carry chain.
constexpr int64_t stepped(int64_t value, int64_t other, bool changes, bool subtracts) {
  const int64_t with_carry = 2 * value | 1;
  const int64_t addend = (changes ? other : 0) ^ (subtracts ? -1 : 0);
  return (with_carry + (2 * addend | (subtracts ? 1 : 0))) >> 1;
}

// Works out a round's transition from the low words of the remainders, a step at a time.
struct Divider {
  Transition map;
  uint32_t first;
  uint32_t second;
  int16_t delta;  // counts halves, and starts at one half, which ends a fifth sooner than a whole

  void step() {
#pragma HLS INLINE
    const bool odd = (second & 1U) != 0;
    const bool swap = odd && delta > 0;
    const Transition old = map;
    const uint32_t old_second = second;
    map.first.a = narrow64<33>(2 * (swap ? old.second.a : old.first.a));
    map.first.b = narrow64<33>(2 * (swap ? old.second.b : old.first.b));
    map.second.a = narrow64<33>(stepped(old.second.a, old.first.a, odd, swap));
    map.second.b = narrow64<33>(stepped(old.second.b, old.first.b, odd, swap));
    second = wrapped<uint32_t>(stepped(second, first, odd, swap)) >> 1;
    first = swap ? old_second : first;
    delta = exactly<int16_t>(swap ? 2 - delta : 2 + delta);
  }

  // The next round's steps run beside this round's mapping, once that has given the low words.
  void follow(bool is_own_pair, uint32_t word, int64_t first_sum, int64_t second_sum) {
#pragma HLS INLINE
    const bool starts = is_own_pair && word == 1;
    const bool steps = is_own_pair && 1 < word && word <= 1 + kWordBits;
    if (steps) {
      step();
    } else if (starts) {
      first = wrapped<uint32_t>(first_sum) & kWordMask;
      second = wrapped<uint32_t>(second_sum) & kWordMask;
    }
  }
};

// -1 / odd modulo 2^31. Each step of Newton's doubles the three bits that `odd` itself gets right.
inline uint32_t negated_inverse(uint32_t odd) {
#pragma HLS INLINE
  uint32_t inverse = odd;
newton_step:
  for (uint8_t step = 0; step < 4; ++step) {
    inverse *= 2 - odd * inverse;
  }
  return (0 - inverse) & kWordMask;
}

// Maps one pair, and divides by 2^31 after adding the multiple of the modulus that clears the low
// word. For the remainders that multiple is zero.
struct PairMapper {
  Transition map;
  uint32_t first_multiple;
  uint32_t second_multiple;
  int64_t first_carry;
  int64_t second_carry;
};

struct GcdRound {
  Transition map;
  uint32_t f_inverse;
  uint32_t g_inverse;
  uint32_t words;  // the integers have one more
  bool finishes;   // it only divides the first multiples
  bool sets_sign;  // and gives them that of the last remainder
  bool negative;
};

inline PairMapper start_mapping(const GcdRound& round, uint32_t pair, GcdMemory first,
                                GcdMemory second) {
#pragma HLS INLINE
  const bool negates = round.sets_sign && round.negative == (pair == kMultiplesOfF);
  const Transition map = {{round.finishes ? (negates ? -1 : 1) : round.map.first.a,
                           round.finishes ? 0 : round.map.first.b},
                          round.map.second};
  const int32_t a = digit(gcd_word(first, pair, 0), false);
  const int32_t b = digit(gcd_word(second, pair, 0), false);
  const uint32_t inverse =
      pair == kRemainders ? 0 : (pair == kMultiplesOfF ? round.g_inverse : round.f_inverse);
  return {map, wrapped<uint32_t>(map.first.of(a, b)) * inverse & kWordMask,
          wrapped<uint32_t>(map.second.of(a, b)) * inverse & kWordMask, 0, 0};
}

// Maps kGcdUnits pairs, from `first_pair` on.
inline void map_pairs(const GcdRound& round, uint32_t first_pair, GcdMemory first, GcdMemory second,
                      GcdMemory modulus, Divider& divider) {
#pragma HLS INLINE
  PairMapper mappers[kGcdUnits];
#pragma HLS ARRAY_PARTITION variable=mappers type=complete
start_units:
  for (uint32_t unit = 0; unit < kGcdUnits; ++unit) {
#pragma HLS UNROLL
    mappers[unit] = start_mapping(round, first_pair + unit, first, second);
  }
  const uint32_t words = round.words;
map_words:
  for (uint8_t word = 0; word < exactly<uint8_t>(words + 2); ++word) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_FLATTEN off
#pragma HLS LOOP_TRIPCOUNT min=108 max=211
#pragma HLS DEPENDENCE variable=first type=inter direction=RAW dependent=false
#pragma HLS DEPENDENCE variable=second type=inter direction=RAW dependent=false
  map_units:
    for (uint32_t unit = 0; unit < kGcdUnits; ++unit) {
#pragma HLS UNROLL
      const uint32_t pair = first_pair + unit;
      PairMapper& own = mappers[unit];
      const int32_t a = word > words ? 0 : digit(gcd_word(first, pair, word), word == words);
      const int32_t b = word > words ? 0 : digit(gcd_word(second, pair, word), word == words);
      const int64_t m = word > words ? 0 : gcd_word(modulus, pair, word) & kWordMask;
      const int64_t first_sum = own.map.first.of(a, b) + own.first_multiple * m + own.first_carry;
      const int64_t second_sum =
          own.map.second.of(a, b) + own.second_multiple * m + own.second_carry;
      own.first_carry = first_sum >> kWordBits;
      own.second_carry = second_sum >> kWordBits;
      if (unit == 0) divider.follow(pair == kRemainders, word, first_sum, second_sum);
      const bool is_dropped = round.finishes && pair == kRemainders;
      if (word != 0 && !is_dropped) {
        gcd_word(first, pair, word - 1) = wrapped<uint32_t>(first_sum) & kWordMask;
        gcd_word(second, pair, word - 1) = wrapped<uint32_t>(second_sum) & kWordMask;
      }
    }
  }
}

inline void load_pairs(const Step step, const Store store, GcdMemory first, GcdMemory second,
                       GcdMemory modulus) {
#pragma HLS INLINE
load_gcd_words:
  for (uint16_t at = 0; at < kGcdWords; ++at) {
#pragma HLS PIPELINE II=2
    const uint32_t pair = at / kGcdPairWords;
    const uint32_t word = at % kGcdPairWords;
    const uint32_t f = word < step.words ? word_at(store, step.source + word) : 0;
    const uint32_t g = word < step.words ? word_at(store, step.source + step.words + word) : 0;
    const uint32_t unit = word == kFinishingRounds ? 1 : 0;
    const uint32_t first_multiple = pair == kMultiplesOfF ? unit : 0;
    gcd_word(first, pair, word) = pair == kRemainders ? f : first_multiple;
    gcd_word(second, pair, word) = pair == kRemainders ? g : unit - first_multiple;
    gcd_word(modulus, pair, word) = pair == kMultiplesOfF ? g : f;
  }
}

// Writes q u and q v, and returns whether the last remainder is 1 in size.
inline bool store_solution(const Step step, bool negative, GcdMemory first, Store store) {
#pragma HLS INLINE
  bool coprime = true;
  uint32_t carry = 0;
store_gcd_words:
  for (uint16_t at = 0; at < kGcdWords; ++at) {
#pragma HLS PIPELINE II=1
    const uint32_t pair = at / kGcdPairWords;
    const uint32_t word = at % kGcdPairWords;
    const uint32_t value = gcd_word(first, pair, word) & kWordMask;
    const uint64_t product = uint64_t{value} * kQ + (word == 0 ? 0 : carry);
    carry = exactly<uint32_t>(product >> kWordBits);
    if (word < step.words && pair == kRemainders) {
      const uint32_t word_of_one = word == 0 ? 1 : 0;
      coprime = coprime && value == (negative ? kWordMask : word_of_one);
    } else if (word < step.words) {
      word_at(store, (pair == kMultiplesOfF ? kBigGAddress : kBigFAddress) + word) =
          wrapped<uint32_t>(product) & kWordMask;
    }
  }
  return coprime;
}

// Returns whether f and g are coprime.
inline bool bezout(const Step step, Store store, GcdMemory first, GcdMemory second,
                   GcdMemory modulus) {
#pragma HLS INLINE off
  load_pairs(step, store, first, second, modulus);
  const uint32_t f_inverse = negated_inverse(first[0][0]);
  const uint32_t g_inverse = negated_inverse(second[0][0]);
  // An extra round comes first. It changes nothing, and gives the next its transition.
  constexpr int64_t kUnit = int64_t{1} << kWordBits;
  const auto rounds = exactly<uint16_t>(1 + step.second);
  Divider divider = {{{kUnit, 0}, {0, kUnit}}, 0, 0, 1};
  bool negative = false;
  FALCON_ASSUME(step.words >= kWordBits);
gcd_rounds:
  for (uint16_t round = 0; round < rounds + kFinishingRounds; ++round) {
#pragma HLS LOOP_TRIPCOUNT min=249 max=486
    negative = word_is_negative(first[0][step.words]);
    const GcdRound work = {divider.map,     f_inverse,       g_inverse, step.words,
                           round >= rounds, round == rounds, negative};
    divider.map = kNoSteps;
  gcd_pairs:
    for (uint8_t turn = 0; turn < kGcdPairs / kGcdUnits; ++turn) {
      map_pairs(work, kGcdUnits == 1 ? within<2>(turn) : 0, first, second, modulus, divider);
    }
  }
  return store_solution(step, negative, first, store);
}

}  // namespace keygen_core
}  // namespace falcon

#endif  // FALCON_KEYGEN_BEZOUT_HPP

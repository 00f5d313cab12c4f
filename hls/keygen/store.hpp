// The memory of the solver's big integers.
//
// An integer is 31-bit words in two's complement, lowest first. Word w of coefficient i of a
// polynomial is at its address + w * n + i, so dropping top words moves nothing. The polynomials of
// a pair lie an odd distance apart, so in two banks their words never meet in one.
#ifndef FALCON_KEYGEN_STORE_HPP
#define FALCON_KEYGEN_STORE_HPP

#include <cstdint>

#include "generated/keygen_program.hpp"
#include "keygen/config.hpp"

namespace falcon {
namespace keygen_core {

constexpr uint32_t kWordBits = 31;
constexpr uint32_t kWordMask = (1U << kWordBits) - 1;

constexpr bool word_is_negative(uint32_t word) { return (word >> (kWordBits - 1) & 1U) != 0; }

// What a word adds to its integer, in units of its place. Only the top one has a sign.
constexpr int32_t digit(uint32_t word, bool is_top) {
  return static_cast<int32_t>((word & kWordMask) |
                              (is_top && word_is_negative(word) ? ~kWordMask : 0));
}

constexpr bool is_within(int32_t value, int32_t limit) { return -limit <= value && value <= limit; }

// Under ARRAY_PARTITION complete dim=1.
constexpr uint32_t kStoreRows = (kStoreWords + kBanks - 1) / kBanks;
using Store = uint32_t[kBanks][kStoreRows];

template <typename Word>
Word& word_at(Word store[kBanks][kStoreRows], uint32_t address) {
#pragma HLS INLINE
  return store[address % kBanks][address / kBanks];
}

// A word of a polynomial and, if `both`, that of its partner, which takes two banks.
struct PairAddress {
  uint32_t first;
  uint32_t second;
  bool both;

  constexpr bool holds_first(uint32_t bank) const { return first % kBanks == bank; }
  constexpr bool reaches(uint32_t bank) const { return both || holds_first(bank); }
  constexpr uint32_t row(uint32_t bank) const {
    return (holds_first(bank) ? first : second) / kBanks;
  }
};

inline void read_words(const Store store, PairAddress address, uint32_t words[kBanks]) {
#pragma HLS INLINE
  const uint32_t even = address.reaches(0) ? store[0][address.row(0)] : 0;
  const uint32_t odd = kBanks == 2 && address.reaches(1) ? store[kBanks - 1][address.row(1)] : 0;
  words[kBanks - 1] = address.holds_first(0) ? odd : even;
  words[0] = address.holds_first(0) ? even : odd;
}

inline void write_words(Store store, PairAddress address, const uint32_t words[kBanks]) {
#pragma HLS INLINE
write_banks:
  for (uint32_t bank = 0; bank < kBanks; ++bank) {
#pragma HLS UNROLL
    const uint32_t word = address.holds_first(bank) ? words[0] : words[kBanks - 1];
    if (address.reaches(bank)) store[bank][address.row(bank)] = word;
  }
}

}  // namespace keygen_core
}  // namespace falcon

#endif  // FALCON_KEYGEN_STORE_HPP

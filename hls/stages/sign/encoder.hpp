// Writes a signature: header, nonce, and s2 in one of the three formats.
#ifndef FALCON_STAGES_SIGN_ENCODER_HPP
#define FALCON_STAGES_SIGN_ENCODER_HPP

#include <cstdint>

#include "common/beats.hpp"
#include "common/interface.hpp"
#include "common/params.hpp"
#include "common/shake.hpp"

namespace falcon {
namespace sign {

constexpr uint32_t kPrefixBytes = 1 + kNonceBytes;
constexpr uint32_t kSlotBeats = kSignatureSlotBytes / kBeatBytes;
constexpr uint32_t kPackedBytes = 2048;

// The encoder takes one coefficient a cycle into words of 32 bits, or two into words of 64.
template <typename Word>
struct Packing {
  static constexpr uint32_t kBits = 8 * sizeof(Word);
  static constexpr uint32_t kLanes = kBits / 32;
  static constexpr uint32_t kWords = kPackedBytes / sizeof(Word);
};

// Up to three quarters of a word, from its top bit down.
template <typename Word>
struct Symbol {
  Word bits;
  uint32_t length;
};

template <typename Word>
Symbol<Word> select(bool first, Symbol<Word> a, Symbol<Word> b) {
  return {first ? a.bits : b.bits, first ? a.length : b.length};
}

// The sign, seven low bits, and the others in unary; or twelve bits of two's complement.
inline Symbol<uint32_t> coefficient_symbol(int32_t value, bool fixed_width) {
  const uint32_t size = static_cast<uint32_t>(value < 0 ? -value : value) % 2048;
  const uint32_t sign = value < 0 ? 1U << 23 : 0;
  const Symbol<uint32_t> compressed = {(sign | size % 128 << 16 | 0x8000U >> size / 128) << 8,
                                       9 + size / 128};
  return select(fixed_width, {static_cast<uint32_t>(value) << 20, 12}, compressed);
}

template <typename Word>
Symbol<Word> symbol_of(const int16_t values[], bool fixed_width);

template <>
inline Symbol<uint32_t> symbol_of(const int16_t values[], bool fixed_width) {
#pragma HLS INLINE
  return coefficient_symbol(values[0], fixed_width);
}

template <>
inline Symbol<uint64_t> symbol_of(const int16_t values[], bool fixed_width) {
#pragma HLS INLINE
  const Symbol<uint32_t> first = coefficient_symbol(values[0], fixed_width);
  const Symbol<uint32_t> second = coefficient_symbol(values[1], fixed_width);
  return {uint64_t{first.bits} << 32 | uint64_t{second.bits} << 23 >> within<4>(first.length - 9),
          first.length + second.length};
}

// A symbol that starts at `offset` in one word, and may end in the next.
template <typename Word>
struct Placed {
  Word head;
  Word tail;
};

inline Placed<uint32_t> placed_at(uint32_t bits, uint32_t offset) {
  const uint64_t both = uint64_t{bits} << 32 >> offset;
  return {exactly<uint32_t>(both >> 32), wrapped<uint32_t>(both)};
}

inline Placed<uint64_t> placed_at(uint64_t bits, uint32_t offset) {
  // Three quarters of a word have room to move by up to 15.
  const uint64_t moved = bits >> offset % 16;
  const uint32_t coarse = offset & 48;
  return {moved >> coarse, coarse == 0 ? 0 : moved << ((0 - coarse) & 48)};
}

// Packs the signature into big-endian words, and returns how many. It clears s2 as it goes, which
// after a failure holds a rejected attempt. Unless `wanted`, it clears `packed` too.
template <uint8_t HeaderBits, typename Word>
uint32_t pack_signature(const uint64_t nonce[kNonceWords], int16_t s2[], Degree degree,
                        bool fixed_width, bool wanted, Word packed[]) {
#pragma HLS INLINE
  constexpr uint32_t kBits = Packing<Word>::kBits;
  constexpr uint32_t kLanes = Packing<Word>::kLanes;
  constexpr uint32_t kNonceSymbols = kNonceBytes / kLanes;
  const uint32_t header = (fixed_width ? kConstantTimeHeader : kCompressedHeader) | degree.logn();
  const uint32_t symbols = kNonceSymbols + degree.n() / kLanes;
  Word word = Word{header | HeaderBits} << (kBits - 8);
  uint16_t length = 8;
pack_symbols:
  for (uint32_t i = 0; i <= symbols; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_FLATTEN off
#pragma HLS LOOP_TRIPCOUNT min=552/kLanes+1 max=1064/kLanes+1
#pragma HLS DEPENDENCE variable=s2 type=inter direction=RAW dependent=false
    const bool in_nonce = i < kNonceSymbols;
    const bool in_s2 = !in_nonce && i != symbols;
    const uint64_t nonce_word = nonce[in_nonce ? kLanes * i / 8 % 8 : 0];
    Word nonce_bits = 0;
    int16_t values[kLanes] = {};
#pragma HLS ARRAY_PARTITION variable=values type=complete
  take_lanes:
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
#pragma HLS UNROLL
      const auto byte = wrapped<uint8_t>(nonce_word >> (8 * ((kLanes * i | lane) % 8)));
      nonce_bits |= Word{byte} << (kBits - 8 - 8 * lane);
      if (in_s2) {
        const uint32_t index = (kLanes * (i - kNonceSymbols) | lane) % kMaxN;
        values[lane] = s2[index];
        s2[index] = 0;
      }
    }
    // The last turn adds nothing, and stores what the one before left over.
    const Symbol<Word> symbol = select(in_s2, symbol_of<Word>(values, fixed_width),
                                       {in_nonce ? nonce_bits : 0, in_nonce ? 8 * kLanes : 0});
    const Placed<Word> placed = placed_at(symbol.bits, length % kBits);
    const Word filled = word | placed.head;
    packed[(wanted ? length / kBits : i) % Packing<Word>::kWords] = wanted ? filled : 0;
    word = length % kBits + symbol.length >= kBits ? placed.tail : filled;
    length += symbol.length;
  }
  return length / kBits + 1;
}

// Half a beat, in the order of its bits. The host may yet withhold the signature, so no copy stays.
template <typename Word>
uint64_t take_half_beat(Word packed[], uint32_t half, uint32_t words) {
#pragma HLS INLINE
  constexpr uint32_t kCount = 64 / Packing<Word>::kBits;
  uint64_t bits = 0;
take_words:
  for (uint32_t i = 0; i < kCount; ++i) {
#pragma HLS UNROLL
    const uint32_t index = kCount * half + i;
    const uint64_t word = index < words ? packed[index] : 0;
    packed[index] = 0;
    bits |= word << (Packing<Word>::kBits * (kCount - 1 - i));
  }
  return bits;
}

// Writes `len` bytes, none after a failure, and zeros up to the end of the beat. `packed` has a
// bank for each word of a beat.
template <typename Word>
void send_packed(Word packed[], uint32_t words, uint16_t len, Beat* slot) {
#pragma HLS INLINE
  const uint32_t beats = beats_up_to(len, kSlotBeats);
write_signature:
  for (uint32_t i = 0; i < beats; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_FLATTEN off
#pragma HLS LOOP_TRIPCOUNT min=0 max=99
#pragma HLS DEPENDENCE variable=packed type=inter direction=RAW dependent=false
    const uint64_t low = take_half_beat(packed, 2 * i, words);
    const uint64_t high = take_half_beat(packed, 2 * i + 1, words);
    slot[i] = {swap_bytes(low), swap_bytes(high)};
  }
}

// Both steps. `HeaderBits` are set in the standard header. With a `Word` of 64 bits, `s2` has at
// least two cyclic banks.
template <uint8_t HeaderBits = 0, typename Word = uint32_t>
static void write_signature(const uint64_t nonce[kNonceWords], int16_t s2[], Degree degree,
                            bool fixed_width, uint16_t len, Beat* slot) {
#pragma HLS INLINE off
  constexpr uint32_t kBanks = kBeatBytes / sizeof(Word);
  static_assert(Packing<Word>::kWords % kBanks == 0, "the buffer is whole beats");
  static Word packed[Packing<Word>::kWords];
#pragma HLS ARRAY_PARTITION variable=packed type=cyclic factor=kBanks
  const uint32_t words =
      pack_signature<HeaderBits>(nonce, s2, degree, fixed_width, len != 0, packed);
  send_packed(packed, words, len, slot);
}

}  // namespace sign
}  // namespace falcon

#endif  // FALCON_STAGES_SIGN_ENCODER_HPP

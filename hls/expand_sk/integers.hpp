// The integer side of the default preset: decoding the key, recovering G, and the public key.
#ifndef FALCON_EXPAND_SK_INTEGERS_HPP
#define FALCON_EXPAND_SK_INTEGERS_HPP

#include <cstdint>

#include "common/key_codec.hpp"
#include "common/key_quotients.hpp"
#include "common/residue_octets.hpp"
#include "expand_sk/config.hpp"
#include "expand_sk/memories.hpp"

namespace falcon {
namespace expand {

using Residues = NttMemory<kNttLanes>;

// Where kQuotientProgram leaves its results.
constexpr uint32_t kPublicKeySlot = 1;
constexpr uint32_t kBigGSlot = 2;
static_assert(kSmallF == 0 && kSmallG == 1 && kBigF == 2, "the key's order, and the program's");

// The first step's butterflies each take a coefficient from all four quarters of a polynomial, so
// every quarter is a bank. A word has eight coefficients, the first in its low byte.
constexpr uint32_t kQuarterWords = kMaxN / 4 / kOctet;
using Quarters = uint64_t[4][4 * kQuarterWords];

struct Integers {
  Beat encoded[kPrivateKeyBeats];  // the private key, and later the public key
  Quarters quarters;               // under ARRAY_PARTITION complete dim=1
  Residues residues;
};

inline void store_octet(uint32_t polynomial, uint32_t index, Degree degree, uint64_t octet,
                        Quarters quarters) {
#pragma HLS INLINE
  const uint32_t quarter = (degree.is_1024 ? index / kQuarterWords : index / (kQuarterWords / 2));
  const uint32_t word = index & (degree.n() / 4 / kOctet - 1);
  quarters[quarter % 4][polynomial % 4 * kQuarterWords | word] = octet;
}

// f, g and F go to the FFT and to the mod-q engine at once. Returns kOk or kBadKeyValue.
inline Status decode_key(Degree degree, Integers& key) {
#pragma HLS INLINE
  const uint32_t octets = degree.n() / kOctet;
  uint16_t byte = 1;  // eight fields fill whole bytes
  bool in_range = true;
key_octets:
  for (uint32_t i = 0; i < 3 * octets; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=192 max=384
    const uint32_t polynomial = within<2>(degree.is_1024 ? i / 128 : i / 64);
    const uint32_t index = i & (octets - 1);
    const bool is_big = polynomial == kBigF;
    const uint64_t window = bits_at(key.encoded, 8 * within<12>(byte));
    byte += is_big ? kBigFBits : degree.fg_bits();
    uint64_t octet = 0;
    Residue residues[kOctet];
#pragma HLS ARRAY_PARTITION variable=residues type=complete
  key_octet_members:
    for (int member = 0; member < kOctet; ++member) {
#pragma HLS UNROLL
      const int32_t small = degree.is_1024 ? sign_extend(field_of(window, member, 5), 5)
                                           : sign_extend(field_of(window, member, 6), 6);
      const int32_t value =
          narrow<8>(is_big ? sign_extend(field_of(window, member, kBigFBits), kBigFBits) : small);
      // The most negative value of each width is forbidden.
      in_range &= value != (is_big ? -128 : (degree.is_1024 ? -16 : -32));
      octet |= uint64_t{wrapped<uint8_t>(value)} << 8 * member;
      residues[member] = residue_of_signed(value);
    }
    store_octet(polynomial, index, degree, octet, key.quarters);
    write_octet<kNttLanes>(key.residues, {polynomial, index, degree}, residues);
  }
  return in_range ? kOk : kBadKeyValue;
}

// kQuotientProgram runs in two calls of about equal length, each beside other work.
constexpr uint32_t kMiddleStep = 12;
static_assert(kMiddleStep <= kReciprocalStep, "the second call finds whether f has an inverse");

// Returns false if these steps find that f has no inverse.
inline bool run_quotient_steps(uint32_t first, uint32_t end, Degree degree, Residues residues) {
#pragma HLS INLINE off
  bool is_invertible = true;
quotient_steps:
  for (uint32_t step = first; step < end; ++step) {
#pragma HLS PIPELINE off
#pragma HLS LOOP_TRIPCOUNT min=12 max=14
    const bool has_zero =
        ntt_execute<kNttLanes>(kQuotientProgram[within<5>(step)], degree, residues);
    if (step == kReciprocalStep) is_invertible = !has_zero;
  }
  return is_invertible;
}

// Returns whether every coefficient of G is within 127 of zero.
inline bool collect_big_g(Degree degree, Integers& key) {
#pragma HLS INLINE off
  bool is_short = true;
big_g_octets:
  for (uint32_t i = 0; i < degree.n() / kOctet; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=64 max=128
    Residue residues[kOctet];
#pragma HLS ARRAY_PARTITION variable=residues type=complete
    read_octet<kNttLanes>(key.residues, {kBigGSlot, i, degree}, residues);
    uint64_t octet = 0;
  big_g_octet_members:
    for (int member = 0; member < kOctet; ++member) {
#pragma HLS UNROLL
      const int32_t value = centered(residues[member]);
      is_short &= value >= -127 && value <= 127;
      octet |= uint64_t{wrapped<uint8_t>(value)} << 8 * member;
    }
    store_octet(kBigG, i, degree, octet, key.quarters);
  }
  return is_short;
}

inline void write_public_key(Degree degree, Integers& key, Beat* public_key) {
#pragma HLS INLINE
  KeyWriter writer(exactly<uint8_t>(kPublicKeyHeader | degree.logn()));
public_key_fields:
  for (uint32_t i = 0; i < degree.n(); ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=512 max=1024
    Residue row[kNttLanes];
#pragma HLS ARRAY_PARTITION variable=row type=complete
    read_row<kNttLanes>(key.residues, place_of<kNttLanes>(kPublicKeySlot, i / kNttLanes, degree),
                        row);
    writer.put(row[i % kNttLanes].value, kResidueBits, key.encoded);
  }
  writer.finish(key.encoded);
  copy_beats(key.encoded, public_key, beats_for(degree.public_key_bytes()));
}

// Writes the public key if `publish`, and then wipes every integer memory.
inline void finish_integers(bool publish, Degree degree, Integers& key, Beat* public_key) {
#pragma HLS INLINE off
  if (publish) write_public_key(degree, key, public_key);
  wipe_ntt_memory<kNttLanes>(key.residues);
  static_assert(4 * kQuarterWords <= kPrivateKeyBeats, "one loop wipes both");
integer_words:
  for (uint32_t i = 0; i < kPrivateKeyBeats; ++i) {
#pragma HLS PIPELINE II=1
    key.encoded[i] = {0, 0};
  integer_quarters:
    for (int quarter = 0; quarter < 4; ++quarter) {
#pragma HLS UNROLL
      key.quarters[quarter][i % (4 * kQuarterWords)] = 0;
    }
  }
}

}  // namespace expand
}  // namespace falcon

#endif  // FALCON_EXPAND_SK_INTEGERS_HPP

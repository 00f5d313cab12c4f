// Unpacks a public key as its beats arrive, so that the engine can take a whole row a cycle.
#ifndef FALCON_VERIFY_UNPACKED_KEY_HPP
#define FALCON_VERIFY_UNPACKED_KEY_HPP

#include <cstdint>

#include "common/beats.hpp"
#include "common/interface.hpp"
#include "common/key_codec.hpp"
#include "common/modq.hpp"
#include "common/params.hpp"
#include "common/ranges.hpp"
#include "stages/verify/config.hpp"

namespace falcon {
namespace verifier {

// Four coefficients to a word, the first on top, as they are encoded. Declare it `static`, under
// ARRAY_PARTITION cyclic factor=kKeyBanks.
using UnpackedKey = uint64_t[kMaxN / 4];

constexpr uint32_t kQuadBytes = 4 * kResidueBits / 8;
// Seven beats hold four groups of four words.
constexpr uint32_t kGroupQuads = 4;
constexpr uint32_t kPeriodBeats = 7;
constexpr int kKeyBanks = kLanes < 16 ? kGroupQuads : kLanes / 4;

constexpr Residue coefficient_of(uint64_t quad, uint32_t index) {
  return residue(field_of(quad << 8, index, kResidueBits));
}

// q is 3 * 2^12 + 1, so this needs no subtraction.
constexpr bool is_reduced(Residue a) {
  static_assert(kQ == 0x3001, "");
  return a.value / 0x1000 != 3 || a.value % 0x1000 == 0;
}

constexpr bool are_reduced(uint64_t quad) {
  return is_reduced(coefficient_of(quad, 0)) && is_reduced(coefficient_of(quad, 1)) &&
         is_reduced(coefficient_of(quad, 2)) && is_reduced(coefficient_of(quad, 3));
}

// The last three beats, and the group that ends in the newest.
class KeyWindow {
 public:
  void take(const Beat& beat) {
#pragma HLS INLINE
  shift_key_words:
    for (uint32_t i = 0; i + 2 < kWords; ++i) {
#pragma HLS UNROLL
      words_[i] = words_[i + 2];
    }
    words_[kWords - 2] = swap_bytes(beat.low);
    words_[kWords - 1] = swap_bytes(beat.high);
  }

  // The first group of a period starts a byte into the middle beat, and each other four earlier.
  uint64_t quad(uint32_t group, uint32_t index) const {
#pragma HLS INLINE
    const uint32_t first = kBeatBytes + 1 + index * kQuadBytes;
    const uint64_t early = group % 2 == 0 ? quad_at(first) : quad_at(first - 4);
    const uint64_t late = group % 2 == 0 ? quad_at(first - 8) : quad_at(first - 12);
    return group / 2 % 2 == 0 ? early : late;
  }

 private:
  static constexpr uint32_t kWords = 6;

  uint64_t quad_at(uint32_t byte) const {
#pragma HLS INLINE
    const uint32_t skip = 8 * (byte % 8);
    const uint64_t next = words_[(byte / 8 + 1) % kWords];
    return ((words_[byte / 8] << skip) | (next >> 1 >> (63 - skip))) >> 8;
  }

  uint64_t words_[kWords] = {};
};

// Fetches a key, and checks its header, its length and its coefficients.
inline Status unpack_key(const Beat* public_key, uint32_t len, UnpackedKey key) {
#pragma HLS INLINE off
  const uint32_t count = within<7>(beats_up_to(len, kPublicKeyBeats));
  KeyWindow window;
  uint32_t phase = kPeriodBeats;  // of the first beat, which ends no group
  uint32_t group = 0;
  uint8_t header = 0;
  bool in_range = true;
key_beats:
  for (uint32_t i = 0; i < count; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=57 max=113
    const Beat beat = public_key[i];
    header = phase == kPeriodBeats ? wrapped<uint8_t>(beat.low) : header;
    window.take(beat);
    const bool ends_group = phase % 2 == 0;
    bool group_in_range = true;
  group_quads:
    for (uint32_t bank = 0; bank < kKeyBanks; ++bank) {
#pragma HLS UNROLL
      constexpr uint32_t kGroupsInRow = kKeyBanks / kGroupQuads;
      const uint64_t quad = window.quad(group, bank % kGroupQuads);
      if (ends_group && group % kGroupsInRow == bank / kGroupQuads) {
        key[group / kGroupsInRow * kKeyBanks + bank] = quad;
      }
      group_in_range &= are_reduced(quad);
    }
    in_range &= group_in_range || !ends_group;
    group = wrap<6>(group + (ends_group ? 1 : 0));
    phase = within<3>(phase >= kPeriodBeats - 1 ? 0 : phase + 1);
  }
  const Status status = check_key_header(kPublicKeyHeader, header, len);
  return status == kOk && !in_range ? kBadKeyValue : status;
}

}  // namespace verifier
}  // namespace falcon

#endif  // FALCON_VERIFY_UNPACKED_KEY_HPP

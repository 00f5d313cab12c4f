// sign_online's inputs: the token's state, the hashed message, and the target made of the two.
#ifndef FALCON_SIGN_ONLINE_TARGET_HPP
#define FALCON_SIGN_ONLINE_TARGET_HPP

#include <cstdint>

#include "common/hash_to_point.hpp"
#include "common/shake.hpp"
#include "sign_online/rounding_check.hpp"
#include "stages/sign/digest.hpp"
#include "stages/sign/key_loader.hpp"
#include "stages/token/engines.hpp"
#include "stages/token/state.hpp"

namespace falcon {
namespace token {

struct StoredBeat {
  bool in_range;  // every coefficient is below q
  int64_t share;  // in its polynomial's fingerprint
};

inline StoredBeat store_residues(OctetPlace place, Beat beat, Residues residues) {
#pragma HLS INLINE
  Residue values[kResiduesInBeat];
  int32_t coefficients[kResiduesInBeat];
#pragma HLS ARRAY_PARTITION variable=values type=complete
#pragma HLS ARRAY_PARTITION variable=coefficients type=complete
  bool in_range = true;
beat_residues:
  for (uint32_t i = 0; i < kResiduesInBeat; ++i) {
#pragma HLS UNROLL
    const auto word = wrapped<uint16_t>((i < 4 ? beat.low : beat.high) >> (16 * (i % 4)));
    values[i] = residue(word);
    coefficients[i] = narrow<14>(centered(values[i]));
    in_range &= word < kQ;
  }
  write_octet<kLanes>(residues, place, values);
  return {in_range, fingerprint_share<kResiduesInBeat>(coefficients, place.index * kOctet)};
}

struct LoadedState {
  bool is_sound;  // the header is right, and every coefficient below q
  StateFingerprints fingerprints;
};

// One burst.
inline LoadedState load_state(const Beat* state, Residues residues, Complex factors[2 * kPoints]) {
#pragma HLS INLINE off
  bool sound = true;
  int64_t sum = 0;
  StateFingerprints fingerprints = {};
load_state:
  for (uint32_t i = 0; i < kStateBeats; ++i) {
#pragma HLS PIPELINE II=1
    const Beat beat = state[i];
    bool fits = true;
    if (i < kFirstResidueBeat) {
      fits = beat.low == kHeaderLow && beat.high == kHeaderHigh;
    } else if (i < kFirstSpectrumBeat) {
      const OctetPlace place = place_of_beat(i - kFirstResidueBeat);
      const StoredBeat stored = store_residues(place, beat, residues);
      fits = stored.in_range;
      sum = narrow64<42>((place.index == 0 ? 0 : sum) + stored.share);
      const int32_t so_far = folded(sum);
      if (place.slot == kSmallF) fingerprints.f = so_far;
      if (place.slot == kBigF) fingerprints.big_f = so_far;
      if (place.slot == kMask) fingerprints.u1 = so_far;
    } else {
      constexpr uint32_t kPairs = kPoints / 2;
      const uint32_t index = (i - kFirstSpectrumBeat) % (2 * kSpectrumBeats);
      const uint32_t part = index / kPairs;
      sign::store_key_beat(factors, part / 2 * kPairs + index % kPairs, false, part % 2 != 0, beat);
    }
    sound &= fits;
  }
  return {sound, fingerprints};
}

// `point` is under ARRAY_PARTITION cyclic factor=kLanes.
static inline void hash_message(const Beat* nonce_bytes, const Beat* message, uint32_t message_len,
                                uint64_t nonce[kNonceWords], uint16_t point[]) {
#pragma HLS INLINE off
  sign::read_nonce(nonce_bytes, nonce);
  hash_message_to_point<kLanes>(nonce, message, message_len, kOnlineDegree, point);
}

// Hands the point plus the syndrome to the floating-point engine.
inline void import_target(const uint16_t point[], const Residues residues, Spectra& spectra) {
#pragma HLS INLINE off
target_pairs:
  for (uint32_t i = 0; i < kN / 2; ++i) {
#pragma HLS PIPELINE II=1
    Residue syndrome[kLanes];
#pragma HLS ARRAY_PARTITION variable=syndrome type=complete
    read_row<kLanes>(residues, row_of(kSyndrome, 2 * i / kLanes), syndrome);
    const Residue first = residue(point[2 * i]) + syndrome[2 * i % kLanes];
    const Residue second = residue(point[2 * i + 1]) + syndrome[(2 * i + 1) % kLanes];
    sign::import_pair(i, first.value, second.value, kOnlineDegree, spectra.samples);
  }
}

}  // namespace token
}  // namespace falcon

#endif  // FALCON_SIGN_ONLINE_TARGET_HPP

// presign's work modulo q: the key's quotients, and the syndrome u0 + h u1 (ComputeTarget).
#ifndef FALCON_PRESIGN_SYNDROME_HPP
#define FALCON_PRESIGN_SYNDROME_HPP

#include <cstdint>

#include "common/key_quotients.hpp"
#include "presign/mask.hpp"
#include "stages/key/integers.hpp"
#include "stages/token/engines.hpp"

namespace falcon {
namespace token {

using Integers = keys::IntegersFor<kLanes>;

static_assert(kSmallF == 0 && kMask == 1 && kBigF == 2, "where load_key_rows puts f, g and F");

constexpr uint32_t kQuotientSlot = 1;  // where key_quotients leaves h

static const uint16_t kSyndromeProgram[] = {
    ntt_forward(kSyndrome, kMask), ntt_multiply(kSyndrome, kSyndrome, kPublicKey),
    ntt_inverse(kSyndrome, kSyndrome),    // h u1
    ntt_inverse(kPublicKey, kPublicKey),  // h
};
constexpr uint32_t kSyndromeSteps = sizeof(kSyndromeProgram) / sizeof(kSyndromeProgram[0]);

inline bool execute_ntt(uint16_t instruction, Residues residues) {
#pragma HLS INLINE off
  return ntt_execute<kLanes>(instruction, kOnlineDegree, residues);
}

struct SharedNttEngine {
  static bool execute(uint16_t instruction, Degree /*degree*/, Residues residues) {
#pragma HLS INLINE
    return execute_ntt(instruction, residues);
  }
};

// Either puts u1 in its slot, or adds u0 to the syndrome's. `mask` is under ARRAY_PARTITION cyclic
// factor=kLanes.
inline void place_mask(Slot slot, const uint16_t mask[kMaskCoefficients], Residues residues) {
#pragma HLS INLINE off
  const bool adds = slot == kSyndrome;
place_mask_rows:
  for (uint32_t row = 0; row < kRows; ++row) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_FLATTEN off
#pragma HLS DEPENDENCE variable=residues type=inter direction=RAW dependent=false
    Residue values[kLanes];
#pragma HLS ARRAY_PARTITION variable=values type=complete
    read_row<kLanes>(residues, row_of(slot, row), values);
  place_mask_lanes:
    for (int lane = 0; lane < kLanes; ++lane) {
#pragma HLS UNROLL
      const Residue part = residue(mask[(adds ? row : kRows | row) * kLanes + lane]);
      values[lane] = part + select(adds, values[lane], residue(0));
    }
    write_row<kLanes>(residues, row_of(slot, row), values);
  }
}

// Fills every slot of the state, and key.h. Returns the status of key_quotients.
inline Status compute_residues(const uint16_t mask[kMaskCoefficients], Integers& key) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function instances=execute_ntt limit=1
#pragma HLS ALLOCATION function instances=place_mask limit=1
  const Status status = key_quotients<kLanes, keys::kWidth, SharedNttEngine>(
      key.f, key.g, key.big_f, kOnlineDegree, key.residues, key.h, key.big_g);
  execute_ntt(ntt_forward(kPublicKey, kQuotientSlot), key.residues);
  execute_ntt(ntt_scale(kPublicKey, kPublicKey), key.residues);
  load_key_rows<kLanes, keys::kWidth>(key.f, key.g, key.big_f, kOnlineDegree, key.residues);
  place_mask(kMask, mask, key.residues);
syndrome_steps:
  for (uint32_t step = 0; step < kSyndromeSteps; ++step) {
#pragma HLS PIPELINE off
    execute_ntt(kSyndromeProgram[step], key.residues);
  }
  place_mask(kSyndrome, mask, key.residues);
  return status;
}

}  // namespace token
}  // namespace falcon

#endif  // FALCON_PRESIGN_SYNDROME_HPP

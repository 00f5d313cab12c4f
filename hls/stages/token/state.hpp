// The secret state of a token, as presign writes it and sign_online reads it:
//
//   header | f, u1, F, the syndrome and h, modulo q | FFT(-F / q), FFT(f / q)
//
// Users keep states in files, so a change of this layout needs a new header.
#ifndef FALCON_STAGES_TOKEN_STATE_HPP
#define FALCON_STAGES_TOKEN_STATE_HPP

#include <cstdint>

#include "common/interface.hpp"
#include "common/online_params.hpp"

namespace falcon {
namespace token {

constexpr uint32_t kN = kOnlineDegree.n();
constexpr uint32_t kPoints = kN / 2;

// "FALCON-SECRET-v1"
constexpr uint64_t kHeaderLow = 0x532D4E4F434C4146;
constexpr uint64_t kHeaderHigh = 0x31762D5445524345;

// Each polynomial's place in the state, which is also its slot in the mod-q engine's memory.
enum Slot : uint8_t { kSmallF, kMask, kBigF, kSyndrome, kPublicKey };

// A coefficient is a 16-bit word.
constexpr uint32_t kResiduesInBeat = 8;
constexpr uint32_t kPolynomialBeats = kN / kResiduesInBeat;
constexpr uint32_t kResidueBeats = (kPublicKey + 1) * kPolynomialBeats;

// A spectrum has its real parts and then its imaginary parts, two to a beat.
constexpr uint32_t kSpectrumBeats = kPoints;

constexpr uint32_t kFirstResidueBeat = 1;
constexpr uint32_t kFirstSpectrumBeat = kFirstResidueBeat + kResidueBeats;
constexpr uint32_t kStateBeats = kFirstSpectrumBeat + 2 * kSpectrumBeats;
static_assert(kStateBeats * kBeatBytes == kTokenStateBytes, "");

}  // namespace token
}  // namespace falcon

#endif  // FALCON_STAGES_TOKEN_STATE_HPP

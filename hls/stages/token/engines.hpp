// The signers' floating-point engine and the mod-q engine, as presign and sign_online use them.
#ifndef FALCON_STAGES_TOKEN_ENGINES_HPP
#define FALCON_STAGES_TOKEN_ENGINES_HPP

#include <cstdint>

#include "common/ntt.hpp"
#include "common/residue_octets.hpp"
#include "generated/online_steps.hpp"
#include "stages/sign/digest.hpp"
#include "stages/sign/engine.hpp"
#include "stages/token/config.hpp"
#include "stages/token/state.hpp"

namespace falcon {
namespace token {

constexpr uint32_t kRows = kN / kLanes;

using Residues = NttMemory<kLanes>;

constexpr RowPlace row_of(uint32_t slot, uint32_t row) {
  return place_of<kLanes>(slot, row, kOnlineDegree);
}

// Of beat `index` of the state's residues.
constexpr OctetPlace place_of_beat(uint32_t index) {
  static_assert(kResiduesInBeat == kOctet, "");
  return {index / kPolynomialBeats, index % kPolynomialBeats, kOnlineDegree};
}

constexpr uint32_t kSpectraRows = kN;

// `factors` holds two spectra, in sign_online under ARRAY_PARTITION cyclic factor=2. The others are
// the engine's working memories (stages/sign/memories.hpp).
struct Spectra {
  Complex factors[2 * kPoints];
  Complex targets[2][kSpectraRows];
  Complex samples[2][kSpectraRows];
};

struct OnlineSteps {
  static uint32_t ticks(uint32_t run) { return kOnlineRunTicks[run % 4]; }
  static uint64_t first_step(uint32_t run) { return step(kOnlineRunStart[run % 4]); }
  static uint8_t later_steps(uint32_t run) { return kOnlineRunStart[run % 4] + 1; }
  static uint64_t step(uint8_t index) { return kOnlineSteps[index % 64]; }
};

// The run multiplies by the first or the `second` of the factors.
inline void run_engine(Run run, bool second, Spectra& spectra) {
#pragma HLS INLINE off
  sign::stream_steps<OnlineSteps>(run, second ? kPoints : 0, spectra.factors, spectra.targets,
                                  spectra.samples);
}

// Points 2 * pair and 2 * pair + 1 of the last run's result.
inline ComplexPair result_pair(const Spectra& spectra, uint32_t pair) {
#pragma HLS INLINE
  const uint32_t address = kPolynomialAddress | 2 * pair % kPoints;
  ComplexPair points = {};
  read_pair(spectra.targets[0], spectra.targets[1], address, address | 1, points.first,
            points.second);
  return points;
}

inline void wipe_spectra(Spectra& spectra) {
#pragma HLS INLINE off
wipe_spectra:
  for (uint32_t row = 0; row < kSpectraRows; ++row) {
#pragma HLS PIPELINE II=1
    spectra.factors[row] = sign::kComplexZero;
    spectra.targets[0][row] = sign::kComplexZero;
    spectra.targets[1][row] = sign::kComplexZero;
    spectra.samples[0][row] = sign::kComplexZero;
    spectra.samples[1][row] = sign::kComplexZero;
  }
}

}  // namespace token
}  // namespace falcon

#endif  // FALCON_STAGES_TOKEN_ENGINES_HPP

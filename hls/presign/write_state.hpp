// Writes a token's state to host memory, transforming f and F on the way.
#ifndef FALCON_PRESIGN_WRITE_STATE_HPP
#define FALCON_PRESIGN_WRITE_STATE_HPP

#include <cstdint>

#include "stages/token/engines.hpp"
#include "stages/token/state.hpp"

namespace falcon {
namespace token {

inline uint64_t pack_words(const Residue octet[kOctet], int first) {
#pragma HLS INLINE
  return uint64_t{octet[first].value} | uint64_t{octet[first + 1].value} << 16 |
         uint64_t{octet[first + 2].value} << 32 | uint64_t{octet[first + 3].value} << 48;
}

inline void write_header_and_residues(const Residues residues, Beat* state) {
#pragma HLS INLINE off
  state[0] = {kHeaderLow, kHeaderHigh};
write_residues:
  for (uint32_t i = 0; i < kResidueBeats; ++i) {
#pragma HLS PIPELINE II=1
    Residue octet[kOctet];
#pragma HLS ARRAY_PARTITION variable=octet type=complete
    read_octet<kLanes>(residues, place_of_beat(i), octet);
    state[kFirstResidueBeat + i] = {pack_words(octet, 0), pack_words(octet, 4)};
  }
}

// The spectra of the constants -1/q and 1/q, which the engine multiplies FFT(F) and FFT(f) by.
inline void fill_scales(Complex factors[2 * kPoints]) {
#pragma HLS INLINE off
fill_scales:
  for (uint32_t i = 0; i < 2 * kPoints; ++i) {
#pragma HLS PIPELINE II=1
    factors[i] = {negated_if(i < kPoints, sign::kInverseQ), kZero};
  }
}

// Writes FFT(-F / q), or FFT(f / q) as the `second`. Together they are the first row of the
// basis's inverse, which is all that a target (c, 0) meets.
inline void write_spectrum(bool second, const int8_t coefficients[kMaxN], Spectra& spectra,
                           Beat* state) {
#pragma HLS INLINE off
  sign::import_point(coefficients, kOnlineDegree, spectra.samples);
  run_engine(kFftProduct, second, spectra);
  const uint32_t start = kFirstSpectrumBeat + (second ? kSpectrumBeats : 0);
write_spectrum:
  for (uint32_t i = 0; i < kSpectrumBeats; ++i) {
#pragma HLS PIPELINE II=1
    const ComplexPair pair = result_pair(spectra, i);
    const bool imaginary = i >= kSpectrumBeats / 2;
    state[start + i] = {select(imaginary, pair.first.im, pair.first.re).bits,
                        select(imaginary, pair.second.im, pair.second.re).bits};
  }
}

}  // namespace token
}  // namespace falcon

#endif  // FALCON_PRESIGN_WRITE_STATE_HPP

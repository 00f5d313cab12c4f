// Babai's rounding, and the masked short vector that it gives.
//
// With the basis [g, -f; G, -F], the target (c, 0) has the coordinates (-cF / q, cf / q), which the
// floating-point engine finds. Rounded, they are z0 and z1, and the rest is exact modulo q:
// s1 = z0 f + z1 F - u1.
#ifndef FALCON_SIGN_ONLINE_BABAI_HPP
#define FALCON_SIGN_ONLINE_BABAI_HPP

#include <cstdint>

#include "common/binary64_convert.hpp"
#include "common/key_quotients.hpp"
#include "sign_online/rounding_check.hpp"
#include "stages/token/engines.hpp"

namespace falcon {
namespace token {

constexpr uint32_t kCoordinate = kPublicKey + 1;  // the slot of z0, and later of z1

static const uint16_t kOnlineProgram[] = {
    // 0: kTransformState
    ntt_forward(kSmallF, kSmallF), ntt_forward(kMask, kMask), ntt_forward(kBigF, kBigF),
    ntt_forward(kPublicKey, kPublicKey),
    // 4: kFirstProduct
    ntt_forward(kCoordinate, kCoordinate), ntt_multiply(kSmallF, kCoordinate, kSmallF),
    // 6: kSecondProduct
    ntt_forward(kCoordinate, kCoordinate), ntt_multiply(kBigF, kCoordinate, kBigF),
    // 8: kBackToCoefficients, once the mask's slot holds the transform of s1
    ntt_scale(kMask, kMask), ntt_multiply(kPublicKey, kMask, kPublicKey),
    ntt_inverse(kMask, kMask),            // s1
    ntt_inverse(kPublicKey, kPublicKey),  // s1 h
};

// Each part of the program starts at its value.
enum Part : uint8_t {
  kTransformState = 0,
  kFirstProduct = 4,
  kSecondProduct = 6,
  kBackToCoefficients = 8,
  kProgramEnd = sizeof(kOnlineProgram) / sizeof(kOnlineProgram[0])
};

inline void run_program(Part first, Part end, Residues residues) {
#pragma HLS INLINE off
online_steps:
  for (uint32_t step = first; step < end; ++step) {
#pragma HLS PIPELINE off
#pragma HLS LOOP_TRIPCOUNT min=2 max=4
    ntt_execute<kLanes>(kOnlineProgram[step], kOnlineDegree, residues);
  }
}

// A coordinate is `nearest` + `dropped` / q.
struct Rounded {
  Residue nearest;
  int32_t dropped;
};

// A coordinate is at most 512 * 127 in size, and so has 16 bits. Sixteen more after the point tell
// the multiples of 1 / q apart.
inline Rounded rounded(Binary64 coordinate) {
#pragma HLS INLINE
  static_assert(reduce_sample(0xFFFF).value == 0xFFFF % kQ, "it holds past 5q, up to 6q");
  const bool negative = coordinate.negative();
  const auto size = wrapped<uint32_t>(binary64::cut(scaled(coordinate, 16)).whole);
  const Residue reduced = reduce_sample(wrapped<uint16_t>((size >> 16) + (size >> 15 & 1)));
  // The cut took half a unit on average. With that half put back, the complement is the negation.
  const int32_t fraction = wrapped<int16_t>(negative ? ~size : size);
  constexpr int32_t kHalves = kQ / 2 + (1 << 15);
  return {select(negative, residue(0) - reduced, reduced),
          narrow<14>((fraction * static_cast<int32_t>(kQ) + kHalves) >> 16)};
}

// Moves the floating-point engine's result to the mod-q engine, and returns the fingerprint of what
// rounding drops. A point holds a coefficient of each half of the polynomial.
inline int32_t round_coordinate(const Spectra& spectra, Residues residues) {
#pragma HLS INLINE off
  int64_t fingerprint = 0;
  Residue lower[kLanes] = {};
  Residue upper[kLanes] = {};
#pragma HLS ARRAY_PARTITION variable=lower type=complete
#pragma HLS ARRAY_PARTITION variable=upper type=complete
round_pairs:
  for (uint32_t i = 0; i < kPoints / 2; ++i) {
#pragma HLS PIPELINE II=1
  shift_rounded:
    for (int lane = 0; lane + 2 < kLanes; ++lane) {
#pragma HLS UNROLL
      lower[lane] = lower[lane + 2];
      upper[lane] = upper[lane + 2];
    }
    const ComplexPair pair = result_pair(spectra, i);
    const Rounded first_re = rounded(pair.first.re);
    const Rounded second_re = rounded(pair.second.re);
    const Rounded first_im = rounded(pair.first.im);
    const Rounded second_im = rounded(pair.second.im);
    lower[kLanes - 2] = first_re.nearest;
    lower[kLanes - 1] = second_re.nearest;
    upper[kLanes - 2] = first_im.nearest;
    upper[kLanes - 1] = second_im.nearest;
    const int32_t dropped[2] = {first_re.dropped + kFingerprintImaginary * first_im.dropped,
                                second_re.dropped + kFingerprintImaginary * second_im.dropped};
    fingerprint = narrow64<42>(fingerprint + fingerprint_share<2>(dropped, 2 * i));
    // A row is written again with each of its pairs, and is whole the last time.
    const uint32_t row = 2 * i / kLanes;
    write_rows<kLanes>(residues, row_of(kCoordinate, row), row_of(kCoordinate, row | kRows / 2),
                       lower, upper, true);
  }
  return folded(fingerprint);
}

// Replaces u1 with z0 f + z1 F - u1, all of them transformed.
inline void subtract_mask(Residues residues) {
#pragma HLS INLINE off
subtract_mask_rows:
  for (uint32_t row = 0; row < kRows; ++row) {
#pragma HLS PIPELINE II=2
#pragma HLS LOOP_FLATTEN off
#pragma HLS DEPENDENCE variable=residues type=inter direction=RAW dependent=false
    Residue first[kLanes];
    Residue second[kLanes];
    Residue masked[kLanes];
#pragma HLS ARRAY_PARTITION variable=first type=complete
#pragma HLS ARRAY_PARTITION variable=second type=complete
#pragma HLS ARRAY_PARTITION variable=masked type=complete
    read_rows<kLanes>(residues, row_of(kSmallF, row), row_of(kMask, row), first, masked);
    read_row<kLanes>(residues, row_of(kBigF, row), second);
  subtract_mask_lanes:
    for (int lane = 0; lane < kLanes; ++lane) {
#pragma HLS UNROLL
      masked[lane] = first[lane] - masked[lane] + second[lane];
    }
    write_row<kLanes>(residues, row_of(kMask, row), masked);
  }
}

// From the target in `spectra` to s1 in the mask's slot, and s1 h in the public key's.
inline Remainders find_short_vector(Spectra& spectra, Residues residues) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function instances=run_engine limit=1
#pragma HLS ALLOCATION function instances=run_program limit=1
#pragma HLS ALLOCATION function instances=round_coordinate limit=1
  // Each run of the floating-point engine hides the call after it.
  run_engine(kFftProductInverse, false, spectra);
  run_program(kTransformState, kFirstProduct, residues);
  const int32_t r0 = round_coordinate(spectra, residues);

  run_engine(kProductInverse, true, spectra);
  run_program(kFirstProduct, kSecondProduct, residues);
  const int32_t r1 = round_coordinate(spectra, residues);

  run_program(kSecondProduct, kBackToCoefficients, residues);
  subtract_mask(residues);
  run_program(kBackToCoefficients, kProgramEnd, residues);
  return {r0, r1};
}

inline void wipe_residues(Residues residues) {
#pragma HLS INLINE off
  wipe_ntt_memory<kLanes>(residues);
}

}  // namespace token
}  // namespace falcon

#endif  // FALCON_SIGN_ONLINE_BABAI_HPP

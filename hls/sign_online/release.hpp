// Decides whether a signature may leave the core, by the verifier's test and the rounding's.
#ifndef FALCON_SIGN_ONLINE_RELEASE_HPP
#define FALCON_SIGN_ONLINE_RELEASE_HPP

#include <cstdint>

#include "common/online_params.hpp"
#include "common/squares.hpp"
#include "sign_online/rounding_check.hpp"
#include "stages/sign/encoder.hpp"
#include "stages/sign/norm.hpp"
#include "stages/token/engines.hpp"

namespace falcon {
namespace token {

// No sound state comes near this. Most damage makes s0 uniform, with a squared norm of about
// n q^2 / 12, which is six times as much.
constexpr uint64_t kDamagedNorm = uint64_t{1} << 30;

struct Release {
  Status status;
  uint16_t detail;  // the length of the online part, the check that failed, or 0
};

// Takes s1 out of the mod-q engine, and measures it together with s0 = point - s1 h. `point` and
// `s1` are under ARRAY_PARTITION cyclic factor=kLanes.
inline Release judge_signature(const uint16_t point[], const Residues residues,
                               StateFingerprints state, Remainders dropped, int16_t s1[kN]) {
#pragma HLS INLINE off
  uint64_t squared_norm = 0;
  uint16_t unary_bits = 0;
  uint16_t size_bits = 0;
  int64_t fingerprint = 0;
judge_rows:
  for (uint32_t row = 0; row < kRows; ++row) {
#pragma HLS PIPELINE II=1
    Residue masked[kLanes];
    Residue product[kLanes];
    uint16_t sizes[2 * kLanes];
    int32_t coefficients[kLanes];
#pragma HLS ARRAY_PARTITION variable=coefficients type=complete
#pragma HLS ARRAY_PARTITION variable=masked type=complete
#pragma HLS ARRAY_PARTITION variable=product type=complete
#pragma HLS ARRAY_PARTITION variable=sizes type=complete
    read_rows<kLanes>(residues, row_of(kMask, row), row_of(kPublicKey, row), masked, product);
    uint16_t row_unary_bits = 0;
    uint16_t row_size_bits = 0;
  judge_lanes:
    for (int lane = 0; lane < kLanes; ++lane) {
#pragma HLS UNROLL
      coefficients[lane] = narrow<14>(centered(masked[lane]));
      s1[row * kLanes + lane] = exactly<int16_t>(coefficients[lane]);
      sizes[lane] = size_of(masked[lane]);
      sizes[kLanes + lane] = size_of(residue(point[row * kLanes + lane]) - product[lane]);
      row_unary_bits += sizes[lane] / 128;
      row_size_bits |= sizes[lane];
    }
    // 1024 squares of 13 bits have 36.
    squared_norm = (squared_norm + sum_of_squares<2 * kLanes>(sizes, 0)) % (uint64_t{1} << 36);
    fingerprint = narrow64<42>(fingerprint + fingerprint_share<kLanes>(coefficients, row * kLanes));
    unary_bits += row_unary_bits;
    size_bits |= row_size_bits;
  }
  if (squared_norm >= kDamagedNorm) return {kBadTokenState, 0};
  if (squared_norm > kOnlineNormBound) return {kSignatureNotShort, 0};
  if (size_bits >= sign::kCoefficientLimit) return {kSignatureUnencodable, 0};
  // Last, since only a short s1 is the same over the integers as modulo q.
  if (!is_exactly_rounded(state, dropped, folded(fingerprint))) {
    return {kCoreFault, static_cast<uint16_t>(Check::kResult)};
  }
  return {kOk, exactly<uint16_t>(sign::kPrefixBytes + (9 * kN + unary_bits + 7) / 8)};
}

}  // namespace token
}  // namespace falcon

#endif  // FALCON_SIGN_ONLINE_RELEASE_HPP

// Refuses a mask that no working sampler draws. One that is too narrow or lopsided would give
// signatures that verify, and hide the key badly.
#ifndef FALCON_PRESIGN_MASK_GUARD_HPP
#define FALCON_PRESIGN_MASK_GUARD_HPP

#include <cstdint>

#include "common/modq.hpp"
#include "presign/mask.hpp"

namespace falcon {
namespace token {

// The squared norm's mean is 47,334,400, and the sum's deviation 6,880. A sound mask breaks one of
// these with a probability below 2^-60.
static_assert(kMaskCoefficients == 1024 && kMaskSigma == 215, "the limits are for these");
constexpr int64_t kMaskNormFloor = 30000000;
constexpr int64_t kMaskNormCeiling = 70000000;
constexpr int32_t kMaskSumLimit = 65536;

// `mask` is under ARRAY_PARTITION cyclic, by an even factor.
inline bool is_plausible_mask(const uint16_t mask[kMaskCoefficients]) {
#pragma HLS INLINE off
  int64_t squared_norm = 0;
  int32_t sum = 0;
mask_pairs:
  for (uint32_t i = 0; i < kMaskCoefficients / 2; ++i) {
#pragma HLS PIPELINE II=1
    const int32_t even = narrow<14>(centered(residue(mask[2 * i])));
    const int32_t odd = narrow<14>(centered(residue(mask[2 * i + 1])));
    squared_norm = narrow64<38>(squared_norm + (even * even + odd * odd));
    sum = narrow<24>(sum + (even + odd));
  }
  return squared_norm >= kMaskNormFloor && squared_norm <= kMaskNormCeiling &&
         sum >= -kMaskSumLimit && sum <= kMaskSumLimit;
}

}  // namespace token
}  // namespace falcon

#endif  // FALCON_PRESIGN_MASK_GUARD_HPP

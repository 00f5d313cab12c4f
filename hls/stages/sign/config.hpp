// The signers' lane counts and limits.
#ifndef FALCON_STAGES_SIGN_CONFIG_HPP
#define FALCON_STAGES_SIGN_CONFIG_HPP

#include <cstdint>

#include "common/params.hpp"

namespace falcon {
namespace sign {

// Trials that a quartet judges at once, unless its core chooses. A pair of samples takes 3.5 trials
// on average.
constexpr int kTrialLanes = kSmallPreset ? 4 : 8;
// Whether the centres take turns on one adder and one multiplier, or have six of each.
constexpr bool kSharedCentreUnits = kSmallPreset;
// Banks of the hashed point, and hash samples reduced each cycle: 2 or 4.
constexpr int kPointBanks = kSmallPreset ? 2 : 4;

// An attempt with a sound key fails about once in a thousand at worst (padded, degree 1024).
constexpr uint32_t kMaxAttempts = 16;

}  // namespace sign
}  // namespace falcon

#endif  // FALCON_STAGES_SIGN_CONFIG_HPP

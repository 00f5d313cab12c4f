// The verifiers' build parameters.
#ifndef FALCON_STAGES_VERIFY_CONFIG_HPP
#define FALCON_STAGES_VERIFY_CONFIG_HPP

#include <cstdint>

#include "common/params.hpp"

#ifndef FALCON_LANES
#define FALCON_LANES (kSmallPreset ? 4 : 16)
#endif

namespace falcon {
namespace verifier {

constexpr bool is_lane_count(int n) { return n == 4 || n == 8 || n == 16 || n == 32; }
static_assert(is_lane_count(FALCON_LANES), "the build parameter `lanes` must be 4, 8, 16 or 32");

// Butterflies in the mod-q engine, and coefficients a cycle in the norm, at 3 DSPs each. A wrong
// count goes no further, where it would bury the message above under others.
constexpr int kLanes = is_lane_count(FALCON_LANES) ? FALCON_LANES : 4;

}  // namespace verifier
}  // namespace falcon

#endif  // FALCON_STAGES_VERIFY_CONFIG_HPP

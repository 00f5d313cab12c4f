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

// Butterflies in the mod-q engine, and coefficients a cycle in the norm: 4, 8 or 16, at 3 DSPs
// each.
constexpr int kLanes = FALCON_LANES;

}  // namespace verifier
}  // namespace falcon

#endif  // FALCON_STAGES_VERIFY_CONFIG_HPP

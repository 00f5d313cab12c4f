// The verifiers' build parameters.
#ifndef FALCON_STAGES_VERIFY_CONFIG_HPP
#define FALCON_STAGES_VERIFY_CONFIG_HPP

#include <cstdint>

#include "common/params.hpp"

namespace falcon {
namespace verifier {

// Butterflies in the mod-q engine, and coefficients a cycle in the norm: 4 or 8, at 3 DSPs each.
constexpr int kLanes = kSmallPreset ? 4 : 8;

}  // namespace verifier
}  // namespace falcon

#endif  // FALCON_STAGES_VERIFY_CONFIG_HPP

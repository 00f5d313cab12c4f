// The build parameters of presign and sign_online.
#ifndef FALCON_STAGES_TOKEN_CONFIG_HPP
#define FALCON_STAGES_TOKEN_CONFIG_HPP

#include "common/params.hpp"

#ifndef FALCON_LANES
#define FALCON_LANES (kSmallPreset ? 4 : 8)
#endif

namespace falcon {
namespace token {

// Butterflies in the mod-q engine, and coefficients a cycle in the passes over its memory: 4, 8 or
// 16.
constexpr int kLanes = FALCON_LANES;

}  // namespace token
}  // namespace falcon

#endif  // FALCON_STAGES_TOKEN_CONFIG_HPP

// The build parameters of expand_sk.
#ifndef FALCON_EXPAND_SK_CONFIG_HPP
#define FALCON_EXPAND_SK_CONFIG_HPP

#include "common/params.hpp"

#ifndef FALCON_LANES
#define FALCON_LANES (kSmallPreset ? 4 : 16)
#endif

namespace falcon {
namespace expand {

// Butterflies of the mod-q engine that recovers G: 4, 8 or 16.
constexpr int kNttLanes = FALCON_LANES;

}  // namespace expand
}  // namespace falcon

#endif  // FALCON_EXPAND_SK_CONFIG_HPP

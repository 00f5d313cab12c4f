// What the presets change in expand_sk.
#ifndef FALCON_EXPAND_SK_CONFIG_HPP
#define FALCON_EXPAND_SK_CONFIG_HPP

#include "common/params.hpp"

namespace falcon {
namespace expand {

// Butterflies of the mod-q engine that recovers G, and the coefficients that move at once.
constexpr int kNttLanes = kSmallPreset ? 4 : 16;
constexpr int kWidth = kSmallPreset ? 2 : 8;

}  // namespace expand
}  // namespace falcon

#endif  // FALCON_EXPAND_SK_CONFIG_HPP

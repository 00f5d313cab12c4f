// What the presets change in expand_sk.
#ifndef FALCON_EXPAND_SK_CONFIG_HPP
#define FALCON_EXPAND_SK_CONFIG_HPP

#include "common/params.hpp"

namespace falcon {
namespace expand {

// Whether the leaves get a square root a cycle, or one adder that finds each bit by bit.
constexpr bool kPipelinedRoots = !kSmallPreset;

}  // namespace expand
}  // namespace falcon

#endif  // FALCON_EXPAND_SK_CONFIG_HPP

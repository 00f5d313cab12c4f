// sign_tree's build parameter.
#ifndef FALCON_SIGN_TREE_CONFIG_HPP
#define FALCON_SIGN_TREE_CONFIG_HPP

#include "common/params.hpp"

#ifndef FALCON_TRIALS
#define FALCON_TRIALS (kSmallPreset ? 4 : 6)
#endif

namespace falcon {
namespace sign {
namespace tree {

// The sampler's lanes: the trials that a round judges at once. A pair of samples takes 3.5 trials
// on average, and more than six once in twenty times.
constexpr int kRoundTrials = FALCON_TRIALS;
static_assert(2 <= kRoundTrials && kRoundTrials <= 8, "trials is from 2 to 8");

}  // namespace tree
}  // namespace sign
}  // namespace falcon

#endif  // FALCON_SIGN_TREE_CONFIG_HPP

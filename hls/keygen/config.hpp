// What the keygen core's area and speed depend on, and the sizes of its memories.
#ifndef FALCON_KEYGEN_CONFIG_HPP
#define FALCON_KEYGEN_CONFIG_HPP

#include <cstdint>

#include "common/params.hpp"

#ifndef FALCON_SUM_INTERVAL
#define FALCON_SUM_INTERVAL 2
#endif

namespace falcon {
namespace keygen_core {

// Word products a cycle in the convolver, at four DSPs each.
constexpr uint32_t kLogLanes = kSmallPreset ? 2 : 4;
constexpr uint32_t kLanes = 1U << kLogLanes;

// An operand takes a row for every kLanes coefficients of every word. The tallest are the 209-word
// solution at the deepest level and, with four lanes, a polynomial of degree 1024.
constexpr uint32_t kOperandRows = 256;
static_assert(kOperandRows * kLanes >= kMaxN, "an operand of the largest degree must fit");

// Four polynomials of degree 1024, or eight of any deeper level.
constexpr uint32_t kSpectrumPoints = 2 * kMaxN;
// With two banks a butterfly starts in every cycle, and with one in every other.
constexpr uint32_t kSpectrumBanks = kSmallPreset ? 1 : 2;

// The extended GCD keeps three pairs of integers, each of at most 210 words.
constexpr uint32_t kGcdPairs = 3;
constexpr uint32_t kGcdPairWords = 256;
constexpr uint32_t kGcdWords = kGcdPairs * kGcdPairWords;
// How many of them are mapped at once: one or all.
constexpr uint32_t kGcdUnits = kSmallPreset ? 1 : kGcdPairs;

// Butterflies a cycle modulo q. The public key is a hundredth of the work.
constexpr int kNttLanes = 4;

// Cycles that a running binary64 sum gets for each addition.
constexpr int kSumInterval = FALCON_SUM_INTERVAL;

}  // namespace keygen_core
}  // namespace falcon

#endif  // FALCON_KEYGEN_CONFIG_HPP

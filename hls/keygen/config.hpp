// What the keygen core's area and speed depend on, and the sizes of its memories.
#ifndef FALCON_KEYGEN_CONFIG_HPP
#define FALCON_KEYGEN_CONFIG_HPP

#include <cstdint>

#include "common/params.hpp"

#ifndef FALCON_LANES
#define FALCON_LANES (kSmallPreset ? 4 : 16)
#endif

// A plain number, since a pragma depends on it.
#ifndef FALCON_BANKS
#ifdef FALCON_PRESET_SMALL
#define FALCON_BANKS 1
#else
#define FALCON_BANKS 2
#endif
#endif

#ifndef FALCON_GCD_UNITS
#define FALCON_GCD_UNITS (kSmallPreset ? 1 : 3)
#endif

#ifndef FALCON_NTT_LANES
#define FALCON_NTT_LANES 4
#endif

#ifndef FALCON_SUM_INTERVAL
#define FALCON_SUM_INTERVAL 2
#endif

namespace falcon {
namespace keygen_core {

// Word products a cycle for each bank in the convolver, at four DSPs each.
constexpr uint32_t kLanes = FALCON_LANES;
static_assert(kLanes == 4 || kLanes == 8 || kLanes == 16 || kLanes == 32,
              "lanes must be 4, 8, 16 or 32");

// Of the store and of the spectra. With two, a pair of polynomials such as F and G is multiplied
// and converted at once, and a butterfly starts in every cycle rather than every other.
constexpr uint32_t kBanks = FALCON_BANKS;
static_assert(kBanks == 1 || kBanks == 2, "banks must be 1 or 2");

// An operand takes a row for every kLanes coefficients of every word. The tallest are the 209-word
// solution at the deepest level and, with four lanes, a polynomial of degree 1024.
constexpr uint32_t kOperandRows = 256;
static_assert(kOperandRows * kLanes >= kMaxN, "an operand of the largest degree must fit");

// Four polynomials of degree 1024, or eight of any deeper level.
constexpr uint32_t kSpectrumPoints = 2 * kMaxN;

// The extended GCD keeps three pairs of integers, each of at most 210 words.
constexpr uint32_t kGcdPairs = 3;
constexpr uint32_t kGcdPairWords = 256;
constexpr uint32_t kGcdWords = kGcdPairs * kGcdPairWords;
// How many of them are mapped at once.
constexpr uint32_t kGcdUnits = FALCON_GCD_UNITS;
static_assert(kGcdUnits == 1 || kGcdUnits == kGcdPairs, "gcd_units must be 1 or 3");

// Butterflies a cycle modulo q. That work runs beside the solver's.
constexpr int kNttLanes = FALCON_NTT_LANES;
static_assert(kNttLanes == 4 || kNttLanes == 8 || kNttLanes == 16, "ntt_lanes must be 4, 8 or 16");

// Cycles that a running binary64 sum gets for each addition.
constexpr int kSumInterval = FALCON_SUM_INTERVAL;

}  // namespace keygen_core
}  // namespace falcon

#endif  // FALCON_KEYGEN_CONFIG_HPP

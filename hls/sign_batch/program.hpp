// Where a thread is in its program. scripts/tables/batch_steps.py writes the programs.
#ifndef FALCON_SIGN_BATCH_PROGRAM_HPP
#define FALCON_SIGN_BATCH_PROGRAM_HPP

#include <cstdint>

#include "common/bits.hpp"
#include "generated/batch_steps.hpp"
#include "stages/sign/memories.hpp"

namespace falcon {
namespace sign {
namespace batch {

struct Place {
  uint8_t step;
  uint16_t twig;
};

inline Instruction fetch(Place place) {
#pragma HLS INLINE
  return decode_instruction(kBatchSteps[place.step]);
}

// The thread then waits for the sampler.
constexpr bool makes_centres(uint32_t role) { return role == kSplitTwig || role == kCorrectTwig; }

inline Place next_place(Place place, uint32_t role) {
#pragma HLS INLINE
  const uint32_t twig = place.twig % kMaxTwigs;
  const bool climbs = role == kMergeTwig;
  // Through the lowest node that has both this twig and the next below it.
  const uint32_t crossing = twig == 0 ? kEndStep : kCrossingSteps[trailing_zeros(twig)];
  return {wrapped<uint8_t>(climbs ? crossing : place.step + 1U),
          exactly<uint16_t>((twig - (climbs ? 1 : 0)) % kMaxTwigs)};
}

}  // namespace batch
}  // namespace sign
}  // namespace falcon

#endif  // FALCON_SIGN_BATCH_PROGRAM_HPP

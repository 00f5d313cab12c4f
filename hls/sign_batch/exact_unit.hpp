// The slow path of all tiles. It holds one trial in doubt for each thread number, and takes one
// step of its exponential in each turn.
#ifndef FALCON_SIGN_BATCH_EXACT_UNIT_HPP
#define FALCON_SIGN_BATCH_EXACT_UNIT_HPP

#include <cstdint>

#include "common/delay_line.hpp"
#include "generated/batch_steps.hpp"
#include "sign_batch/config.hpp"
#include "stages/sign/exact_trial.hpp"

namespace falcon {
namespace sign {
namespace batch {

struct OwnUnits {
  static Binary64 difference(Binary64 a, Binary64 b) {
#pragma HLS INLINE
    return a - b;
  }
  static Binary64 product(Binary64 a, Binary64 b) {
#pragma HLS INLINE
    return a * b;
  }
};

struct Inquiry {
  uint8_t age;  // turns since it was taken on, or 0 for none
  Reduced reduced;
  uint64_t value;

  bool is_free() const { return age == 0; }
  bool is_answered() const { return age == kReductionTurns + kHornerSteps + 1; }
  uint64_t threshold() const { return threshold_of(value, reduced); }
};

// `arriving` is the reduction of what was asked kReductionTurns turns ago.
inline Inquiry next_inquiry(Inquiry inquiry, bool is_asked, Reduced arriving) {
#pragma HLS INLINE
  const uint32_t age = within<6>(inquiry.age);
  const bool arrives = age == kReductionTurns;
  const uint64_t value =
      horner_step(within<4>(age - kReductionTurns), inquiry.value, inquiry.reduced);
  const bool ages = inquiry.is_free() ? is_asked : !inquiry.is_answered();
  return {
      static_cast<uint8_t>(ages ? age + 1 : 0),
      {arrives ? arriving.x : inquiry.reduced.x, arrives ? arriving.ratio : inquiry.reduced.ratio,
       arrives ? arriving.halvings : inquiry.reduced.halvings},
      arrives ? kExponential[0] : value};
}

}  // namespace batch
}  // namespace sign
}  // namespace falcon

#endif  // FALCON_SIGN_BATCH_EXACT_UNIT_HPP

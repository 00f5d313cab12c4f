#include <cstdint>

#include "stages/sign/balance.hpp"

using namespace falcon;

extern "C" void add_samples(uint32_t count, const int32_t* offsets, const uint32_t* fractions,
                            const uint64_t* inverse_sigmas, sign::Balance* sums) {
  for (uint32_t i = 0; i < count; ++i) {
    *sums = *sums + sign::balance_term(sign::deviation_of(offsets[i], fractions[i]),
                                       sign::leaf_digits({inverse_sigmas[i]}));
  }
}

extern "C" uint32_t verdict(const sign::Balance* sums, uint64_t norm, bool is_1024) {
  return static_cast<uint32_t>(sign::check_balance(*sums, norm, {is_1024}));
}

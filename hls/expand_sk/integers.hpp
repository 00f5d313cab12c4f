// The integer side of expand_sk: checking the key, and recovering G.
#ifndef FALCON_EXPAND_SK_INTEGERS_HPP
#define FALCON_EXPAND_SK_INTEGERS_HPP

#include <cstdint>

#include "common/key_codec.hpp"
#include "common/key_quotients.hpp"
#include "expand_sk/config.hpp"
#include "stages/key/integers.hpp"

namespace falcon {
namespace expand {

using Integers = keys::IntegersFor<kNttLanes>;

inline Status check_sizes(uint8_t header, uint32_t private_key_len, uint32_t expanded_key_capacity,
                          uint32_t public_key_capacity) {
  const Degree degree = degree_of_header(header);
  const Status status = check_key_header(kPrivateKeyHeader, header, private_key_len);
  const bool fits = expanded_key_capacity >= degree.expanded_key_bytes() &&
                    public_key_capacity >= degree.public_key_bytes();
  return status == kOk && !fits ? kOutputTooSmall : status;
}

inline Status recover_big_g(Degree degree, Integers& key) {
#pragma HLS INLINE off
  return key_quotients<kNttLanes, kWidth>(key.f, key.g, key.big_f, degree, key.residues, key.h,
                                          key.big_g);
}

}  // namespace expand
}  // namespace falcon

#endif  // FALCON_EXPAND_SK_INTEGERS_HPP

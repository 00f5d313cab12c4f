// The parameters and the byte format of online/offline Falcon-512 (docs/online-offline-format.md).
//
// A signature is four fields with nothing between them:
//
//   prefix | ephemeral public key | certificate | online part
//
// The certificate is a standard signature on the first two, in the padded format. The online part
// is laid out like a compressed signature, under a header and a norm bound of its own.
#ifndef FALCON_COMMON_ONLINE_PARAMS_HPP
#define FALCON_COMMON_ONLINE_PARAMS_HPP

#include <cstdint>

#include "common/interface.hpp"
#include "common/params.hpp"
#include "generated/online_format.hpp"

namespace falcon {

constexpr Degree kOnlineDegree = {false};

// Under the bound, the longest s1 has 303 coefficients of size 512 and 209 of size 384.
static_assert((kOnlineNormBound - 512 * 384 * 384) / (512 * 512 - 384 * 384) == 303, "");
static_assert(kMaxOnlinePartBytes == 1 + kNonceBytes + (303 * 13 + 209 * 12 + 7) / 8, "");

}  // namespace falcon

#endif  // FALCON_COMMON_ONLINE_PARAMS_HPP

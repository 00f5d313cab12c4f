// The online part's verification, from the C reference's decoders and a schoolbook product.
#ifndef FALCON_TESTS_FUZZ_ONLINE_HPP
#define FALCON_TESTS_FUZZ_ONLINE_HPP

#include <cstdint>

#include "common/online_params.hpp"
#include "harness.hpp"

extern "C" void falcon_inner_hash_to_point_vartime(void* hash, uint16_t* point, unsigned logn);

namespace fuzz {

using falcon::kOnlineN;
constexpr unsigned kOnlineLogN = 9;
constexpr size_t kStatePublicKeyOffset = 4112;  // docs/cores/online.md

// Without the sanitizers, which would spend most of a run in here.
__attribute__((no_sanitize("address", "undefined", "coverage"))) inline int64_t squared_norm(
    const uint16_t point[], const int16_t s1[], const uint16_t h[]) {
  constexpr int64_t kQ = falcon::kQ;
  int64_t norm = 0;
  for (int i = 0; i < kOnlineN; ++i) {
    int64_t s0 = point[i];
    for (int j = 0; j <= i; ++j) s0 -= int64_t{s1[j]} * h[i - j];
    for (int j = i + 1; j < kOnlineN; ++j) s0 += int64_t{s1[j]} * h[kOnlineN + i - j];
    s0 = (s0 % kQ + kQ + kQ / 2) % kQ - kQ / 2;
    norm += s0 * s0 + int64_t{s1[i]} * s1[i];
  }
  return norm;
}

inline bool online_part_holds(const uint16_t h[], const Bytes& message, const Bytes& part) {
  constexpr size_t kBody = 1 + falcon::kNonceBytes;
  if (part.size() <= kBody || part[0] != falcon::kOnlineHeader) return false;
  int16_t s1[kOnlineN];
  const size_t len = part.size() - kBody;
  if (falcon_inner_comp_decode(s1, kOnlineLogN, &part[kBody], len) != len) return false;
  uint16_t point[kOnlineN];
  Shake hash;
  hash.absorb(slice(part, 1, falcon::kNonceBytes)).absorb(message);
  falcon_inner_hash_to_point_vartime(hash.squeezing(), point, kOnlineLogN);
  return squared_norm(point, s1, h) <= falcon::kOnlineNormBound;
}

}  // namespace fuzz

#endif  // FALCON_TESTS_FUZZ_ONLINE_HPP

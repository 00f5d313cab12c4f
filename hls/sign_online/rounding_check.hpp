// Checks that Babai's rounding was exact. A coordinate that is off by a little still gives a valid
// signature, but adds a multiple of the private basis to it, which the mask is too narrow to hide.
//
// The coordinates are z + r / q, where z is kept and r is what rounding drops. Unrounded, they give
// the target's second half, which is 0. So, over the integers,
//
//   q (s1 + u1) + r0 f + r1 F = 0.
//
// That is tested at one root of x^n + 1 modulo the prime 2^16 + 1. A polynomial's value there is
// its fingerprint.
#ifndef FALCON_SIGN_ONLINE_ROUNDING_CHECK_HPP
#define FALCON_SIGN_ONLINE_ROUNDING_CHECK_HPP

#include <cstdint>

#include "common/params.hpp"
#include "common/ranges.hpp"
#include "generated/fingerprint_table.hpp"

namespace falcon {
namespace token {

// Any 18-bit number that is congruent to `value`, which has up to 48.
inline int32_t folded(int64_t value) {
#pragma HLS INLINE
  static_assert(kFingerprintPrime == 0x10001, "2^16 is -1");
  const int64_t cut = narrow64<48>(value);
  return narrow<18>(exactly<int32_t>((cut & 0xFFFF) - (cut >> 16 & 0xFFFF) + (cut >> 32)));
}

// The share in a fingerprint of `Count` adjacent coefficients, of up to 24 bits, from an even
// `first` on.
template <int Count>
int64_t fingerprint_share(const int32_t coefficients[Count], uint32_t first) {
#pragma HLS INLINE
#pragma HLS BIND_STORAGE variable=kFingerprintEvenPowers type=rom_1p impl=lutram
  int64_t sum = coefficients[0];
fingerprint_members:
  for (int i = 1; i < Count; ++i) {
#pragma HLS UNROLL
    sum += int64_t{coefficients[i]} * kFingerprintPowers[i];
  }
  return int64_t{folded(sum)} * kFingerprintEvenPowers[first / 2 % 256];
}

// Of the state as it came over the bus.
struct StateFingerprints {
  int32_t f;
  int32_t big_f;
  int32_t u1;
};

struct Remainders {
  int32_t r0;
  int32_t r1;
};

inline bool is_exactly_rounded(StateFingerprints state, Remainders dropped, int32_t s1) {
#pragma HLS INLINE
  const int32_t rest = folded(int64_t{narrow<18>(dropped.r0)} * narrow<18>(state.f) +
                              int64_t{narrow<18>(dropped.r1)} * narrow<18>(state.big_f) +
                              int64_t{narrow<18>(s1) + narrow<18>(state.u1)} * kQ);
  return rest == 0 || rest == kFingerprintPrime || rest == -kFingerprintPrime;
}

}  // namespace token
}  // namespace falcon

#endif  // FALCON_SIGN_ONLINE_ROUNDING_CHECK_HPP

// Gathers draws into a candidate f, g, and applies the two tests that need only integers.
#ifndef FALCON_KEYGEN_CANDIDATE_HPP
#define FALCON_KEYGEN_CANDIDATE_HPP

#include <cstdint>

#include "keygen/draws.hpp"
#include "keygen/step.hpp"

namespace falcon {
namespace keygen_core {

constexpr uint32_t kMaxSquaredNorm = 16822;  // 1.17^2 q, rounded down

struct Candidate {
  uint32_t squared_norm;
  uint16_t drawn;  // coefficients of f, and then of g
  bool odd_sum;
  bool is_out_of_range;  // of the private key's fields
  bool is_damaged;       // a pair of draws has lost its parity

  bool is_complete(Degree degree) const { return drawn == 2 * degree.n(); }
  bool is_short() const { return !is_out_of_range && squared_norm <= kMaxSquaredNorm; }

  void measure(int8_t value, Degree degree) {
#pragma HLS INLINE
    const int32_t limit =
        degree.is_1024 ? 1 << (Degree{true}.fg_bits() - 1) : 1 << (Degree{false}.fg_bits() - 1);
    is_out_of_range = is_out_of_range || value <= -limit || limit <= value;
    squared_norm = within<22>(squared_norm + value * value);
    odd_sum = odd_sum != ((value & 1) != 0);
  }
};

constexpr uint32_t coefficients_in_refill(Degree degree) {
  return degree.is_1024 ? 2 * kDrawPairs : kDrawPairs;
}

// Takes coefficients from number `at` of `pairs` on, up to the end of these or of a polynomial.
// Returns how many. A polynomial's last one is drawn again until the sum of all is odd, which makes
// its resultant odd. f and g also go to the store.
inline uint16_t gather(Candidate& candidate, uint16_t at, Degree degree,
                       const uint16_t pairs[kDrawPairs], int8_t f[kMaxN], int8_t g[kMaxN],
                       Store store) {
#pragma HLS INLINE
  const uint32_t first = candidate.drawn & (degree.n() - 1);
  const bool is_g = (candidate.drawn & degree.n()) != 0;
  const auto wanted = exactly<uint16_t>(degree.n() - first);
  const auto left = exactly<uint16_t>(coefficients_in_refill(degree) - at);
  const uint16_t count = wanted < left ? wanted : left;
  bool keeps = true;
gather_coefficients:
  for (uint16_t i = 0; i < count; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=1 max=1024
    const uint32_t from = within<12>(at + i);
    const uint16_t pair = pairs[degree.is_1024 ? from / 2 : from];
    const int32_t sum = (degree.is_1024 && from % 2 != 0 ? 0 : pair) +
                        (degree.is_1024 && from % 2 == 0 ? 0 : pair >> 8);
    const auto value = exactly<int8_t>(wrap_signed<kDrawBits>(sum));
    candidate.is_damaged = candidate.is_damaged || odd_parity(pair);
    const uint32_t index = (first + i) % kMaxN;
    word_at(store, kBasisAddress + (is_g ? degree.n() + kPairGap : 0) + index) = value & kWordMask;
    if (is_g) {
      g[index] = value;
    } else {
      f[index] = value;
    }
    const bool is_last = index == degree.n() - 1;
    keeps = !is_last || candidate.odd_sum != ((value & 1) != 0);
    candidate.measure(keeps ? value : 0, degree);
    candidate.odd_sum = candidate.odd_sum && !(is_last && keeps);
  }
  candidate.drawn += count - (keeps ? 0 : 1);
  return count;
}

}  // namespace keygen_core
}  // namespace falcon

#endif  // FALCON_KEYGEN_CANDIDATE_HPP

// Rounds the lattice point to (s1, s2), and measures what decides whether it can be a signature.
#ifndef FALCON_STAGES_SIGN_NORM_HPP
#define FALCON_STAGES_SIGN_NORM_HPP

#include <cstdint>

#include "common/binary64_convert.hpp"
#include "common/fft.hpp"
#include "stages/sign/digest.hpp"
#include "stages/sign/trials.hpp"

namespace falcon {
namespace sign {

// No format holds a coefficient of this size.
constexpr uint32_t kCoefficientLimit = 2048;

// Far above the norm bounds. No attempt with this norm balances.
constexpr uint32_t kUnknownNorm = 1U << 27;

struct Measures {
  bool is_short;
  bool is_encodable;
  uint16_t compressed_bits;
  uint32_t norm = 0;  // squared; kUnknownNorm or more if it is not below that
};

struct Coefficient {
  int32_t value;
  uint32_t size;
  bool is_huge;  // only from a corrupt key; the other fields then mean nothing
};

inline Coefficient short_coefficient(uint32_t hashed, Binary64 lattice) {
#pragma HLS INLINE
  const int32_t rounded = wrap_signed<17>(wrapped<int32_t>(round_to_nearest(lattice)));
  const int32_t value = static_cast<int32_t>(hashed % 16384) - rounded;
  return {value, static_cast<uint32_t>(value < 0 ? -value : value) % 65536,
          lattice.exponent() >= Binary64::kBias + 15};
}

// What some coefficients add to the measures.
struct Tally {
  uint64_t norm;
  uint16_t unary_bits;  // only a vector far over the norm bound makes this wrap
  bool any_huge;
  bool any_unencodable;
};

inline Tally tally_of(Coefficient a, bool in_s2) {
#pragma HLS INLINE
  return {uint64_t{a.size} * a.size, exactly<uint16_t>(in_s2 ? a.size / 128 : 0), a.is_huge,
          in_s2 && a.size >= kCoefficientLimit};
}

inline Tally operator+(Tally a, Tally b) {
#pragma HLS INLINE
  return {binary64::low_bits(a.norm + b.norm, 44), wrapped<uint16_t>(a.unary_bits + b.unary_bits),
          a.any_huge || b.any_huge, a.any_unencodable || b.any_unencodable};
}

inline Measures measures_of(Tally all, Degree degree) {
#pragma HLS INLINE
  const bool is_unknown = all.any_huge || all.norm >= kUnknownNorm;
  const auto norm = exactly<uint32_t>(all.norm % kUnknownNorm | (is_unknown ? kUnknownNorm : 0));
  return {norm <= degree.norm_bound(), !all.any_unencodable,
          wrapped<uint16_t>(9 * degree.n() + all.unary_bits), norm};
}

// `s2` is under ARRAY_PARTITION cyclic factor=2.
template <typename Lattice, typename Memory>
Measures round_and_measure(Memory targets, const uint16_t point[kMaxN], Degree degree,
                           int16_t s2[kMaxN]) {
#pragma HLS INLINE off
  const uint32_t points = degree.n() / 2;
  const uint32_t base = Lattice::address(degree);
  Tally tally = {0, 0, false, false};
measure_coefficients:
  for (uint32_t i = 0; i < degree.n(); ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=512 max=1024
    const bool in_s2 = (i & points) != 0;
    const uint32_t first = 2 * (i & (points - 1));
    const Parts parts = parts_of(first, degree);
    const uint32_t address = ((in_s2 ? base + points : base) | parts.point) % (2 * kWorkRows);
    ComplexPair pair = {};
    Lattice::read(targets, address, pair);
    const Coefficient a = short_coefficient(in_s2 ? 0 : point[first],
                                            select(parts.imaginary, pair.first.im, pair.first.re));
    const Coefficient b = short_coefficient(
        in_s2 ? 0 : point[first + 1], select(parts.imaginary, pair.second.im, pair.second.re));
    tally = tally + (tally_of(a, in_s2) + tally_of(b, in_s2));
    if (in_s2) {
      s2[first] = wrapped<int16_t>(a.value);
      s2[first + 1] = wrapped<int16_t>(b.value);
    }
  }
  return measures_of(tally, degree);
}

}  // namespace sign
}  // namespace falcon

#endif  // FALCON_STAGES_SIGN_NORM_HPP

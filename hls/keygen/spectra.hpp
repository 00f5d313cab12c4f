// The binary64 side of key generation. Every value is rounded where the reference rounds it, since
// that decides which candidates fail.
#ifndef FALCON_KEYGEN_SPECTRA_HPP
#define FALCON_KEYGEN_SPECTRA_HPP

#include <cstdint>

#include "common/binary64_convert.hpp"
#include "common/binary64_divide.hpp"
#include "common/fft.hpp"
#include "keygen/convolver.hpp"

namespace falcon {
namespace keygen_core {

constexpr Binary64 kFloatQ = {0x40C8008000000000U};        // 12289
constexpr Binary64 kFactorLimit = {0x41DFFFFFFFC00000U};   // 2^31 - 1
constexpr Binary64 kIntegerLimit = {0x43C0000000000000U};  // 2^61, the most that two words hold
constexpr Binary64 kNormLimit = {0x40D06D9A5FD8ADACU};     // 1.17^2 q = 16822.4121

// Converts an integer's magnitude a word at a time, lowest first, rounding after each.
struct Conversion {
  Binary64 magnitude;
  uint32_t carry;

  Binary64 take(uint32_t word, uint32_t place, bool negative) {
#pragma HLS INLINE
    const uint32_t carry_in = place == 0 ? 1 : carry;
    const uint32_t negated = (~word & kWordMask) + carry_in;
    const uint32_t size = (negative ? negated : word) & kWordMask;
    const Binary64 term = from_integer<32>(size, static_cast<int32_t>(place * kWordBits));
    carry = negated >> kWordBits;
    magnitude = add_same_sign(select(place == 0, kZero, magnitude), term);
    return negated_if(negative, magnitude);
  }
};

inline void to_float(const Step step, const uint32_t store[kStoreWords],
                     Complex spectra[kSpectrumPoints]) {
#pragma HLS INLINE off
  const uint32_t words = step.words < kFloatWords ? step.words : kFloatWords;
  const uint32_t lowest = step.source + step.word_offset(step.words - words);
  const uint32_t top = step.source + step.word_offset(step.words - 1);
  Conversion re{};
  Conversion im{};
  uint8_t place = 0;
  uint16_t point = 0;
convert_words:
  while (point < step.points()) {
#pragma HLS PIPELINE II=kSumInterval
#pragma HLS LOOP_TRIPCOUNT min=10 max=640
    const uint32_t address = lowest + step.word_offset(place) + point;
    const bool re_negative = word_is_negative(store[top + point]);
    const bool im_negative = word_is_negative(store[top + point + step.points()]);
    const Complex value = {re.take(store[address], place & 15U, re_negative),
                           im.take(store[address + step.points()], place & 15U, im_negative)};
    spectra[step.target + point] = value;
    if (++place == words) {
      place = 0;
      ++point;
    }
  }
}

// A coefficient of the polynomial that an inverse FFT has left at `first_point`.
inline Binary64 coefficient(const Step step, const Complex spectra[kSpectrumPoints],
                            uint32_t first_point, uint32_t i) {
#pragma HLS INLINE
  const Complex point = spectra[first_point + (i & (step.points() - 1))];
  return scaled(select((i & step.points()) == 0, point.re, point.im), step.exponent);
}

// Rounds to the left operand or to the store. Returns whether every coefficient fits.
inline bool to_integers(const Step step, const Complex spectra[kSpectrumPoints], LeftOperand left,
                        uint32_t store[kStoreWords]) {
#pragma HLS INLINE off
  const bool is_factor = step.op == kToFactor;
  const Binary64 limit = select(is_factor, kFactorLimit, kIntegerLimit);
  const auto count = static_cast<uint16_t>(is_factor ? step.n() : step.word_offset(step.words));
  bool fits = true;
round_coefficients:
  for (uint16_t at = 0; at < count; ++at) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=2 max=1024
    const Binary64 value = coefficient(step, spectra, step.source, at);
    const bool small = (value.bits & ~Binary64::kSignBit) < limit.bits;
    const int64_t rounded = round_to_nearest(select(small, value, kZero));
    fits = fits && small;
    if (is_factor) {
      left[at / kLanes % kOperandRows][at % kLanes] = static_cast<int32_t>(rounded);
    } else {
      const int64_t word = at < step.n() ? rounded : rounded >> kWordBits;
      store[step.target + at] = static_cast<uint32_t>(word) & kWordMask;
    }
  }
  return fits;
}

// Sums the squares of a pair of polynomials, taking from each in turn.
inline bool norm_is_small(const Step step, const Complex spectra[kSpectrumPoints]) {
#pragma HLS INLINE off
  Binary64 sum = kZero;
sum_squares:
  for (uint32_t at = 0; at < 2 * step.n(); ++at) {
#pragma HLS PIPELINE II=kSumInterval
#pragma HLS LOOP_TRIPCOUNT min=1024 max=2048
    const uint32_t first_point = step.source + (at % 2 == 0 ? 0 : step.points());
    sum = add_same_sign(sum, square(coefficient(step, spectra, first_point, at / 2U)));
  }
  return sum < kNormLimit;
}

// The reciprocals of the real parts.
inline void invert(const Step step, Complex spectra[kSpectrumPoints]) {
#pragma HLS INLINE off
invert_points:
  for (uint32_t point = 0; point < step.points(); ++point) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_FLATTEN off
#pragma HLS LOOP_TRIPCOUNT min=1 max=512
#pragma HLS DEPENDENCE variable=spectra type=inter direction=RAW dependent=false
    const uint32_t at = step.source + point;
    spectra[at] = {reciprocal(spectra[at].re), kZero};
  }
}

// One datapath for both butterflies and the pointwise operations, whose result is `first`: a sum
// and difference, a product, and another sum and difference, each of which can be passed by.
inline ComplexPair combine(Op op, Complex a, Complex b, Complex root) {
#pragma HLS INLINE
  const bool adds = op == kAdd || op == kSubtract;
  ComplexPair out = {a, b};
  if (adds || op == kInverseFft) {
    const SumAndDifference<Complex> mixed = add_and_subtract(a, b);
    out = {select(op == kSubtract, mixed.difference, mixed.sum), mixed.difference};
  }
  if (!adds) {
    const bool butterfly = op == kFft || op == kInverseFft;
    const Complex factor = select(op == kQTimesAdjoint, Complex{kFloatQ, kZero}, a);
    const bool adjoint = op == kMultiplyAdjoint || op == kQTimesAdjoint;
    out.second = conjugated_if(adjoint, out.second) *
                 select(butterfly, conjugated_if(op == kInverseFft, root), factor);
    out.first = select(butterfly, out.first, out.second);
  }
  if (op == kFft) {
    const SumAndDifference<Complex> mixed = add_and_subtract(a, out.second);
    out = {mixed.sum, mixed.difference};
  }
  return out;
}

// A transform in place, or one pointwise operation.
inline void transform(const Step step, Complex spectra[kSpectrumPoints]) {
#pragma HLS INLINE off
  const bool butterflies = step.op == kFft || step.op == kInverseFft;
  const uint32_t points = step.has(kPair) ? step.n() : step.points();
  const auto count = static_cast<uint16_t>(butterflies ? points / 2 : points);
  const auto passes = static_cast<uint8_t>(butterflies ? step.logn - 1 : 1);
transform_passes:
  for (uint8_t pass = 0; pass < passes; ++pass) {
#pragma HLS LOOP_TRIPCOUNT min=0 max=9
    const uint32_t log_distance = step.op == kFft ? passes - 1U - pass : pass;
  transform_points:
    for (uint16_t at = 0; at < count; ++at) {
#pragma HLS PIPELINE II=2
#pragma HLS LOOP_FLATTEN off
#pragma HLS LOOP_TRIPCOUNT min=1 max=1024
#pragma HLS DEPENDENCE variable=spectra type=inter direction=RAW dependent=false
      // The second polynomial of a pair continues the points of the first, but not its roots.
      const ButterflyAddress pair = butterfly_address(step.logn, log_distance, at);
      const uint32_t root =
          butterfly_address(step.logn, log_distance, at & (step.points() / 2 - 1)).root;
      const uint32_t first = butterflies ? pair.first : at;
      const uint32_t second = butterflies ? pair.second : at;
      const ComplexPair out = combine(step.op, spectra[step.source + first],
                                      spectra[step.second + second], fft_root(root));
      spectra[step.target + first] = out.first;
      if (butterflies) {
        spectra[step.target + second] = out.second;
      }
    }
  }
}

}  // namespace keygen_core
}  // namespace falcon

#endif  // FALCON_KEYGEN_SPECTRA_HPP

// The binary64 side of key generation. Every value is rounded where the reference rounds it, since
// that decides which candidates fail.
#ifndef FALCON_KEYGEN_SPECTRA_HPP
#define FALCON_KEYGEN_SPECTRA_HPP

#include <cstdint>

#include "common/binary64_convert.hpp"
#include "common/binary64_divide.hpp"
#include "common/binary64_quick.hpp"
#include "common/bits.hpp"
#include "common/delay_line.hpp"
#include "common/fft.hpp"
#include "keygen/convolver.hpp"

namespace falcon {
namespace keygen_core {

constexpr Binary64 kFloatQ = {0x40C8008000000000U};        // 12289
constexpr Binary64 kFactorLimit = {0x41DFFFFFFFC00000U};   // 2^31 - 1
constexpr Binary64 kIntegerLimit = {0x43C0000000000000U};  // 2^61, the most that two words hold
constexpr Binary64 kNormLimit = {0x40D06D9A5FD8ADACU};     // 1.17^2 q = 16822.4121

// With two banks, a point lies in that of its index's parity.
using Spectra = Complex[kBanks][kSpectrumPoints / kBanks];

inline uint32_t bank_of(uint32_t point) {
#pragma HLS INLINE
  return kBanks == 2 && odd_parity(point % kSpectrumPoints) ? 1 : 0;
}
constexpr uint32_t row_of(uint32_t point) { return point % kSpectrumPoints / kBanks; }

inline Complex point_at(const Spectra spectra, uint32_t point) {
#pragma HLS INLINE
  return spectra[bank_of(point)][row_of(point)];
}

// Converts an integer's magnitude a word at a time, lowest first, rounding after each.
struct Conversion {
  Binary64 magnitude;
  bool carry;
  bool negative;

  void take(uint32_t word, uint32_t place) {
#pragma HLS INLINE
    const uint32_t negated = (~word & kWordMask) + (place == 0 || carry ? 1 : 0);
    const uint32_t size = (negative ? negated : word) & kWordMask;
    const Binary64 term = from_integer<32>(size, static_cast<int32_t>(place * kWordBits));
    carry = (negated >> kWordBits) != 0;
    magnitude = quick::add_same_sign(select(place == 0, kZero, magnitude), term);
  }
};

// Writes the real or the imaginary part of a point and, if `both`, of one in the other bank.
inline void store_parts(Spectra spectra, uint32_t first, uint32_t second, bool both, bool is_real,
                        const Binary64 values[kBanks]) {
#pragma HLS INLINE
store_banks:
  for (uint32_t bank = 0; bank < kBanks; ++bank) {
#pragma HLS UNROLL
    const bool holds_first = bank_of(first) == bank;
    const uint32_t row = row_of(holds_first ? first : second);
    const Binary64 value = select(holds_first, values[0], values[kBanks - 1]);
    if ((both || holds_first) && is_real) spectra[bank][row].re = value;
    if ((both || holds_first) && !is_real) spectra[bank][row].im = value;
  }
}

// Four coefficients take turns, which hides the adder; where there are only two, each goes twice.
// Each reads its top word first, for the sign.
inline void to_float(const Step step, const Store store, Spectra spectra) {
#pragma HLS INLINE off
  constexpr uint32_t kTurns = 4;
  const uint32_t words = within<4>(step.words < kFloatWords ? step.words : kFloatWords);
  const uint32_t lowest = step.word_offset(step.words - words);
  const uint32_t coefficients = step.takes_turns() ? 2 * step.n() : step.n();
  const uint32_t count = coefficients < kTurns ? kTurns : coefficients;
  FALCON_ASSUME(words == 1 || !step.has(kAlternate));
  const uint32_t reads = words == 1 ? 1 : words + 1;
  const auto ticks = exactly<uint16_t>(count * reads);
  DelayLine<Conversion, kTurns> conversions[kBanks];
#pragma HLS ARRAY_PARTITION variable=conversions type=complete
start_conversions:
  for (uint32_t bank = 0; bank < kBanks; ++bank) {
#pragma HLS UNROLL
    conversions[bank].fill({});
  }
  uint8_t read = 0;
  uint16_t group = 0;
convert_words:
  for (uint16_t tick = 0; tick < ticks; ++tick) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=44 max=1536
    const uint32_t turn = within<11>(group * kTurns | tick % kTurns);
    const uint32_t i = turn & (step.n() - 1);
    const bool is_second = step.takes_turns() && (turn & step.n()) != 0;
    const uint32_t from = step.has(kAlternate) ? within<12>(step.second + 2 * i) : i;
    const uint32_t place = within<4>(read == 0 ? words - 1 : read - 1);
    const uint32_t offset = lowest + step.word_offset(place) + (from & (2 * step.n() - 1));
    const bool wraps = (from & 2 * step.n()) != 0;
    uint32_t word[kBanks];
    Binary64 values[kBanks];
#pragma HLS ARRAY_PARTITION variable=word type=complete
#pragma HLS ARRAY_PARTITION variable=values type=complete
    const uint32_t first = (is_second ? step.second : step.source) + offset;
    read_words(store, {first, step.second + offset, step.takes_both()}, word);
  convert_banks:
    for (uint32_t bank = 0; bank < kBanks; ++bank) {
#pragma HLS UNROLL
      Conversion conversion = conversions[bank].oldest();
      conversion.negative = read == 0 ? word_is_negative(word[bank]) : conversion.negative;
      conversion.take(word[bank], place);
      conversions[bank].push(conversion);
      values[bank] = negated_if(conversion.negative != wraps, conversion.magnitude);
    }
    const uint32_t point =
        step.target + ((is_second ? step.points() : 0) | (i & (step.points() - 1)));
    store_parts(spectra, point, point | step.points(), step.takes_both(), (i & step.points()) == 0,
                values);
    const bool ends_read = tick % kTurns == kTurns - 1;
    const bool ends_group = ends_read && read == reads - 1;
    read = exactly<uint8_t>(ends_group ? 0 : within<4>(read + (ends_read ? 1U : 0U)));
    group += ends_group ? 1 : 0;
  }
}

// A coefficient of the polynomial that an inverse FFT has left at `first_point`.
inline Binary64 coefficient(const Step step, const Spectra spectra, uint32_t first_point,
                            uint32_t i) {
#pragma HLS INLINE
  const Complex point = point_at(spectra, first_point + (i & (step.points() - 1)));
  return scaled(select((i & step.points()) == 0, point.re, point.im), step.exponent);
}

// Rounds to the left operand or to the store. Returns whether every coefficient fits.
inline bool to_integers(const Step step, const Spectra spectra, LeftOperand left, Store store) {
#pragma HLS INLINE off
  const bool is_factor = step.op == kToFactor;
  const Binary64 limit = select(is_factor, kFactorLimit, kIntegerLimit);
  const auto count = exactly<uint16_t>(is_factor ? step.n() : step.word_offset(step.words));
  bool fits = true;
round_coefficients:
  for (uint16_t at = 0; at < count; ++at) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_FLATTEN off
#pragma HLS LOOP_TRIPCOUNT min=2 max=1024
#pragma HLS DEPENDENCE variable=store type=inter direction=RAW dependent=false
    const Binary64 value = coefficient(step, spectra, step.source, at);
    const bool small = (value.bits & ~Binary64::kSignBit) < limit.bits;
    const int64_t rounded = round_to_nearest(select(small, value, kZero));
    fits = fits && small;
    if (is_factor) {
      left[at / kLanes % kOperandRows][at % kLanes] = exactly<int32_t>(rounded);
    } else {
      const int64_t word = at < step.n() ? rounded : rounded >> kWordBits;
      const uint32_t address = step.target + (step.has(kAlternate) ? 2 * at : at);
      const uint32_t minuend = step.has(kAccumulate) ? word_at(store, address) : 0;
      const uint32_t less_q = wrapped<uint32_t>(word) - (step.has(kMinusQ) && at == 0 ? kQ : 0);
      const uint32_t result = (step.has(kAccumulate) ? minuend - less_q : less_q) & kWordMask;
      word_at(store, address) = result;
      fits = fits && is_within(digit(result, true), step.limit);
    }
  }
  return fits;
}

// Sums the squares of a pair of polynomials, taking from each in turn. Without kPair it sums one
// spectrum, 1 / (f f* + g g*), which by Parseval's identity is that norm over q^2.
inline bool norm_is_small(const Step step, const Spectra spectra) {
#pragma HLS INLINE off
  const bool is_exact = step.has(kPair);
  Binary64 sum = kZero;
sum_squares:
  for (uint32_t at = 0; at < (is_exact ? 2 * step.n() : step.points()); ++at) {
#pragma HLS PIPELINE II=kSumInterval
#pragma HLS LOOP_TRIPCOUNT min=256 max=2048
    const uint32_t first_point = step.source + (is_exact && at % 2 != 0 ? step.points() : 0);
    const Binary64 value = coefficient(step, spectra, first_point, is_exact ? at / 2U : at);
    sum = quick::add_same_sign(sum, select(is_exact, square(value), value));
  }
  return sum < select(is_exact, kNormLimit, Binary64{kEstimateLimit});
}

// The reciprocals of the real parts.
inline void invert(const Step step, Spectra spectra) {
#pragma HLS INLINE off
  // A value waits for the next turn: URAM and the reciprocal's table do not fit one cycle.
  Binary64 waiting = kZero;
invert_points:
  for (uint32_t point = 0; point <= step.points(); ++point) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_FLATTEN off
#pragma HLS LOOP_TRIPCOUNT min=2 max=513
#pragma HLS DEPENDENCE variable=spectra type=inter direction=RAW dependent=false
    const uint32_t at = step.source + point;
    const Binary64 value = waiting;
    waiting = point_at(spectra, at).re;
    if (point != 0) spectra[bank_of(at - 1)][row_of(at - 1)] = {reciprocal(value), kZero};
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

// Writes the first point and, if `both`, the second, whose index then differs in one bit.
inline void store_points(Spectra spectra, uint32_t first, uint32_t second, bool both,
                         ComplexPair points) {
#pragma HLS INLINE
  const bool swap = bank_of(first) == 1;
  const ComplexPair banked = swapped_if(swap, points);
  if (both || !swap) spectra[0][row_of(swap ? second : first)] = banked.first;
  if (both || swap) spectra[kBanks - 1][row_of(swap ? first : second)] = banked.second;
}

// A transform in place, or one pointwise operation.
inline void transform(const Step step, Spectra spectra) {
#pragma HLS INLINE off
  const bool butterflies = step.op == kFft || step.op == kInverseFft;
  const uint32_t points = step.has(kPair) ? step.n() : step.points();
  const auto count = exactly<uint16_t>(butterflies ? points / 2 : points);
  const auto passes = exactly<uint8_t>(butterflies ? step.logn - 1 : 1);
transform_passes:
  for (uint8_t pass = 0; pass < passes; ++pass) {
#pragma HLS LOOP_TRIPCOUNT min=0 max=9
    const uint32_t log_distance = step.op == kFft ? passes - 1U - pass : pass;
  transform_points:
    for (uint16_t at = 0; at < count; ++at) {
#pragma HLS PIPELINE II=2/kBanks
#pragma HLS LOOP_FLATTEN off
#pragma HLS LOOP_TRIPCOUNT min=1 max=1024
#pragma HLS DEPENDENCE variable=spectra type=inter direction=RAW dependent=false
      // The second polynomial of a pair continues the points of the first, but not its roots.
      const ButterflyAddress pair = butterfly_address(step.logn, log_distance, at);
      const uint32_t root =
          butterfly_address(step.logn, log_distance, at & (step.points() / 2 - 1)).root;
      const uint32_t first = butterflies ? pair.first : at;
      const uint32_t second = butterflies ? pair.second : at;
      const ComplexPair out = combine(step.op, point_at(spectra, step.source + first),
                                      point_at(spectra, step.second + second), fft_root(root));
      store_points(spectra, step.target + first, step.target + second, butterflies, out);
    }
  }
}

}  // namespace keygen_core
}  // namespace falcon

#endif  // FALCON_KEYGEN_SPECTRA_HPP

// Applies one binary64 operation, ours or the reference's, to whole arrays of operands.
#include <cstddef>
#include <cstdint>

#include "common/binary64.hpp"
#include "common/binary64_convert.hpp"
#include "common/binary64_divide.hpp"
#include "common/binary64_dsp_shifts.hpp"
#include "common/binary64_quick.hpp"
#include "stages/sign/trials.hpp"

using falcon::Binary64;
using falcon::DspShifts;

namespace {

uint64_t word(Binary64 value) { return value.bits; }
uint64_t word(int64_t value) { return static_cast<uint64_t>(value); }
uint64_t word(bool value) { return value ? 1 : 0; }
int64_t integer(Binary64 operand) { return static_cast<int64_t>(operand.bits); }
int32_t power(Binary64 operand) { return static_cast<int32_t>(operand.bits); }

bool right_shifts_agree(Binary64 a, uint32_t distance) {
  const auto dsp = DspShifts::right(a.significand(), distance);
  const auto logic = falcon::LogicShifts::right(a.significand(), distance);
  return dsp.word == logic.word && dsp.sticky == logic.sticky;
}

bool left_shifts_agree(uint64_t total) {
  const auto dsp = DspShifts::left(total);
  const auto logic = falcon::LogicShifts::left(total);
  return dsp.word == logic.word && dsp.distance == logic.distance;
}

}  // namespace

// A call through ctypes for each operand would take minutes.
extern "C" void apply(uint64_t (*function)(uint64_t, uint64_t), const uint64_t* x,
                      const uint64_t* y, uint64_t* out, size_t n) {
  for (size_t i = 0; i < n; ++i) {
    out[i] = function(x[i], y[i]);
  }
}

// The proofs read `single_...` as LLVM IR. The tests call `probe_...`.
#define OPERATION(name, formula)                                                                \
  extern "C" uint64_t single_##name(uint64_t x, uint64_t y) {                                   \
    const Binary64 a = {x};                                                                     \
    const Binary64 b = {y};                                                                     \
    static_cast<void>(b);                                                                       \
    return word(formula);                                                                       \
  }                                                                                             \
  extern "C" void probe_##name(const uint64_t* x, const uint64_t* y, uint64_t* out, size_t n) { \
    apply(single_##name, x, y, out, n);                                                         \
  }

OPERATION(add, a + b)
OPERATION(subtract, a - b)
OPERATION(add_same_sign, add_same_sign(a, b))
OPERATION(pair_sum, add_and_subtract(a, b).sum)
OPERATION(pair_difference, add_and_subtract(a, b).difference)
OPERATION(quick_add, falcon::quick::add(a, b))
OPERATION(quick_add_same_sign, falcon::quick::add_same_sign(a, b))
OPERATION(quick_pair_sum, falcon::quick::add_and_subtract(a, b).sum)
OPERATION(quick_pair_difference, falcon::quick::add_and_subtract(a, b).difference)
OPERATION(dsp_add, falcon::add<DspShifts>(a, b))
OPERATION(dsp_add_same_sign, falcon::add_same_sign<DspShifts>(a, b))
OPERATION(dsp_pair_sum, falcon::add_and_subtract<DspShifts>(a, b).sum)
OPERATION(dsp_pair_difference, falcon::add_and_subtract<DspShifts>(a, b).difference)
OPERATION(dsp_right_shift, right_shifts_agree(a, power(b)))
OPERATION(dsp_left_shift, left_shifts_agree(a.bits))
OPERATION(multiply, (a * b))
OPERATION(square, square(a))
OPERATION(divide, a / b)
OPERATION(reciprocal, reciprocal(a))
OPERATION(estimate_reciprocal, Binary64{falcon::binary64::estimate_reciprocal(a.fraction())})
OPERATION(square_root, square_root(a))
OPERATION(half, half(a))
OPERATION(twice, twice(a))
OPERATION(scaled, scaled(a, power(b)))
OPERATION(less, a < b)
OPERATION(round_to_nearest, round_to_nearest(a))
OPERATION(centre_floor, int64_t{falcon::sign::fix_centre(a).floor})
OPERATION(fixed_centre,
          int64_t{falcon::sign::fix_centre(a).floor} * 65536 + falcon::sign::fix_centre(a).fraction)
OPERATION(round_toward_zero, round_toward_zero(a))
OPERATION(from_8_bits, falcon::from_integer<8>(integer(a), power(b)))
OPERATION(from_16_bits, falcon::from_integer<16>(integer(a), power(b)))
OPERATION(from_32_bits, falcon::from_integer<32>(integer(a), power(b)))
OPERATION(from_54_bits, falcon::from_integer<54>(integer(a), power(b)))
OPERATION(from_55_bits, falcon::from_integer<55>(integer(a), power(b)))
OPERATION(from_64_bits, falcon::from_integer<64>(integer(a), power(b)))

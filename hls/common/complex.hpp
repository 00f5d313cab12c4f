// Complex numbers over binary64. Each formula rounds in the reference's order.
#ifndef FALCON_COMMON_COMPLEX_HPP
#define FALCON_COMMON_COMPLEX_HPP

#include "common/binary64.hpp"

namespace falcon {

struct Complex {
  Binary64 re;
  Binary64 im;
};

inline Complex select(bool first, Complex a, Complex b) {
#pragma HLS INLINE
  return {select(first, a.re, b.re), select(first, a.im, b.im)};
}

inline Complex operator-(Complex a) {
#pragma HLS INLINE
  return {-a.re, -a.im};
}
inline Complex conjugate(Complex a) {
#pragma HLS INLINE
  return {a.re, -a.im};
}
inline Complex conjugated_if(bool negate, Complex a) {
#pragma HLS INLINE
  return {a.re, negated_if(negate, a.im)};
}
inline Complex half(Complex a) {
#pragma HLS INLINE
  return {half(a.re), half(a.im)};
}

inline Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
inline Complex operator-(Complex a, Complex b) {
#pragma HLS INLINE
  return {a.re - b.re, a.im - b.im};
}

template <typename Shifts = LogicShifts>
SumAndDifference<Complex> add_and_subtract(Complex a, Complex b) {
#pragma HLS INLINE
  const SumAndDifference<Binary64> re = add_and_subtract<Shifts>(a.re, b.re);
  const SumAndDifference<Binary64> im = add_and_subtract<Shifts>(a.im, b.im);
  return {{re.sum, im.sum}, {re.difference, im.difference}};
}

inline Complex operator*(Complex a, Binary64 b) {
#pragma HLS INLINE
  return {a.re * b, a.im * b};
}

// Commutative to the bit.
template <typename Shifts>
Complex multiply(Complex a, Complex b) {
#pragma HLS INLINE
  return {add<Shifts>(a.re * b.re, -(a.im * b.im)), add<Shifts>(a.re * b.im, a.im * b.re)};
}

inline Complex operator*(Complex a, Complex b) {
#pragma HLS INLINE
  return multiply<LogicShifts>(a, b);
}

// |a|^2. The reference divides by b as a * (conjugate(b) * reciprocal(norm(b))).
template <typename Shifts = LogicShifts>
Binary64 norm(Complex a) {
#pragma HLS INLINE
  return add_same_sign<Shifts>(square(a.re), square(a.im));
}

}  // namespace falcon

#endif  // FALCON_COMMON_COMPLEX_HPP

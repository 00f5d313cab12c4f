// The ChaCha20 block function (RFC 8439, section 2.3), as one round that serves all twenty.
#ifndef FALCON_COMMON_CHACHA20_HPP
#define FALCON_COMMON_CHACHA20_HPP

#include <cstdint>

namespace falcon {

constexpr uint32_t kChaChaRounds = 20;

struct ChaChaRow {
  uint32_t w0, w1, w2, w3;
};

// The four rows of a block's state: whole, or one word of each.
template <class Row>
struct ChaChaRows {
  Row a, b, c, d;
};
using ChaChaState = ChaChaRows<ChaChaRow>;

// "expand 32-byte k"
constexpr ChaChaRow kChaChaConstants = {0x61707865U, 0x3320646EU, 0x79622D32U, 0x6B206574U};

inline ChaChaRow operator+(ChaChaRow x, ChaChaRow y) {
#pragma HLS INLINE
  return {x.w0 + y.w0, x.w1 + y.w1, x.w2 + y.w2, x.w3 + y.w3};
}

inline ChaChaRow select(bool first, ChaChaRow x, ChaChaRow y) {
#pragma HLS INLINE
  return {first ? x.w0 : y.w0, first ? x.w1 : y.w1, first ? x.w2 : y.w2, first ? x.w3 : y.w3};
}

inline ChaChaState select(bool first, const ChaChaState& x, const ChaChaState& y) {
#pragma HLS INLINE
  return {select(first, x.a, y.a), select(first, x.b, y.b), select(first, x.c, y.c),
          select(first, x.d, y.d)};
}

namespace chacha {

constexpr uint32_t rotated(uint32_t word, int bits) { return word << bits | word >> (32 - bits); }

constexpr uint32_t mixed(uint32_t x, uint32_t y, int bits) { return rotated(x ^ y, bits); }

inline ChaChaRow mixed(ChaChaRow x, ChaChaRow y, int bits) {
#pragma HLS INLINE
  return {mixed(x.w0, y.w0, bits), mixed(x.w1, y.w1, bits), mixed(x.w2, y.w2, bits),
          mixed(x.w3, y.w3, bits)};
}

inline ChaChaRow turned(ChaChaRow x) { return {x.w1, x.w2, x.w3, x.w0}; }

template <class Row>
ChaChaRows<Row> half_round(const ChaChaRows<Row>& in, int d_bits, int b_bits) {
#pragma HLS INLINE
  const Row a = in.a + in.b;
  const Row d = mixed(in.d, a, d_bits);
  const Row c = in.c + d;
  return {a, mixed(in.b, c, b_bits), c, d};
}

}  // namespace chacha

template <class Row>
ChaChaRows<Row> column_round(const ChaChaRows<Row>& in) {
#pragma HLS INLINE
  return chacha::half_round(chacha::half_round(in, 16, 12), 8, 7);
}

// Turns the rows so that the diagonals stand in the columns.
inline ChaChaState to_diagonals(const ChaChaState& in) {
#pragma HLS INLINE
  using chacha::turned;
  return {in.a, turned(in.b), turned(turned(in.c)), turned(turned(turned(in.d)))};
}

inline ChaChaState from_diagonals(const ChaChaState& in) {
#pragma HLS INLINE
  using chacha::turned;
  return {in.a, turned(turned(turned(in.b))), turned(turned(in.c)), turned(in.d)};
}

}  // namespace falcon

#endif  // FALCON_COMMON_CHACHA20_HPP

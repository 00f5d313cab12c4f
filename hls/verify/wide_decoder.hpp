// Decodes s2 at four bytes a cycle, or four fields of a constant-time signature, and divides it by
// n on the way. Its verdicts are those of stages/verify/signature_decoder.hpp.
//
// All that one byte tells the next is a `start`: how many of the next one's bits still belong to a
// sign and seven low bits, from 0 to 8. Where two bytes lead is worked out for all nine starts
// before the true one is known, so only two multiplexers lie between one cycle and the next.
#ifndef FALCON_VERIFY_WIDE_DECODER_HPP
#define FALCON_VERIFY_WIDE_DECODER_HPP

#include <cstdint>

#include "common/append.hpp"
#include "common/beats.hpp"
#include "common/interface.hpp"
#include "common/modq.hpp"
#include "common/params.hpp"
#include "common/ranges.hpp"
#include "stages/verify/signature_decoder.hpp"

namespace falcon {
namespace verifier {

constexpr uint32_t kWidePieces = 4;
constexpr uint32_t kHeadBits = 8;  // the sign and the low bits

// The start of the byte that follows `bits`.
template <int Bits>
uint32_t start_after(uint32_t bits, uint32_t start) {
#pragma HLS INLINE
  // Where a search for the next one leads, from each position.
  uint8_t from[Bits + kHeadBits + 1];
#pragma HLS ARRAY_PARTITION variable=from type=complete
positions_beyond:
  for (uint32_t i = 0; i <= kHeadBits; ++i) {
#pragma HLS UNROLL
    from[Bits + i] = exactly<uint8_t>(i);
  }
positions_within:
  for (int i = Bits - 1; i >= 0; --i) {
#pragma HLS UNROLL
    const uint8_t after_one = from[i + 1 + kHeadBits];
    const uint8_t after_zero = from[i + 1];
    from[i] = (bits >> (Bits - 1 - i)) % 2 != 0 ? after_one : after_zero;
  }
  const uint8_t from_inside = from[start % 8];
  const uint8_t from_end = from[8];
  return within<4>(start / 8 % 2 != 0 ? from_end : from_inside);
}

class WideReader {
 public:
  // Reads the top four bytes of `window`.
  void take(uint64_t window, Piece pieces[kWidePieces]) {
#pragma HLS INLINE
    const uint32_t second = start_after<8>(field_of(window, 0, 8), start_);
    const uint32_t third = start_after<16>(field_of(window, 0, 16), start_);
    const uint32_t fourth = start_after<8>(field_of(window, 2, 8), third);
    const uint32_t next = start_after<16>(field_of(window, 1, 16), third);
    pieces[0] = piece_of(window, 0, start_, second);
    pieces[1] = piece_of(window, 1, second, third);
    pieces[2] = piece_of(window, 2, third, fourth);
    pieces[3] = piece_of(window, 3, fourth, next);
    start_ = next;
  }

 private:
  Piece piece_of(uint64_t window, uint32_t index, uint32_t start, uint32_t next_start) {
#pragma HLS INLINE
    const uint32_t byte = field_of(window, index, 8);
    const bool ends = next_start != 0;
    head_ = start != 0 ? wrap<kHeadBits>((previous_ << 8 | byte) >> ((8 - start) % 8)) : head_;
    run_origin_ = start != 0 ? wrap<5>(8 * index + start) : run_origin_;
    previous_ = byte;
    // A run grows by eight at most in a byte, so it is seen to be too long before it wraps.
    const uint32_t high = wrap<5>(8 * index + (ends ? (next_start - 1) % 8 : 8) - run_origin_);
    const bool is_minus_zero = ends && head_ == 0x80 && high == 0;
    const auto magnitude = exactly<uint16_t>((high % 16 << 7) | (head_ & 0x7F));
    const bool is_illegal = is_minus_zero || high / (kMaxHighPart + 1) != 0;
    const bool has_one_left = next_start % 8 != 0 && (byte & (0xFFU >> (next_start % 8))) != 0;
    return {magnitude, (head_ & 0x80) != 0, ends, is_illegal, byte != 0, has_one_left, true};
  }

  uint32_t start_ = kHeadBits;
  uint32_t previous_ = 0;
  uint32_t head_ = 0;
  uint32_t run_origin_ = 0;  // the position of the run's first zero, modulo 32
};

// A coefficient over n, modulo q. Since 1/n is -(q - 1)/n, that takes one small product.
inline Residue over_degree(uint32_t magnitude, bool is_negative, Degree degree) {
#pragma HLS INLINE
  constexpr int32_t kStep512 = (kQ - 1) / 512;
  constexpr int32_t kStep1024 = (kQ - 1) / 1024;
  const auto whole = static_cast<int32_t>(degree.is_1024 ? magnitude / 1024 : magnitude / 512);
  const auto rest = static_cast<int32_t>(degree.is_1024 ? magnitude % 1024 : magnitude % 512);
  const int32_t up = degree.is_1024 ? kStep1024 : kStep512;
  const int32_t down = degree.is_1024 ? -kStep1024 : -kStep512;
  return residue_of_signed(narrow<15>(rest * narrow<6>(is_negative ? up : down) +
                                      narrow<3>(is_negative ? -whole : whole)));
}

// Stores the coefficients, and judges what comes after the last one.
template <int Banks>
class WideCollector {
 public:
  void take(const Piece pieces[kWidePieces], Degree degree, uint16_t scaled_s2[]) {
#pragma HLS INLINE
    uint16_t values[kWidePieces];
    bool valid[kWidePieces];
#pragma HLS ARRAY_PARTITION variable=values type=complete
#pragma HLS ARRAY_PARTITION variable=valid type=complete
    const bool was_complete = (count_ & ~(degree.n() - 1)) != 0;
    const bool is_near_end = count_ / kWidePieces == (degree.n() - 1) / kWidePieces;
    uint32_t ended = 0;
    uint32_t squares = 0;
    Flaws found = {};
  collect_wide_pieces:
    for (uint32_t i = 0; i < kWidePieces; ++i) {
#pragma HLS UNROLL
      const Piece& piece = pieces[i];
      const uint32_t magnitude = within<11>(piece.magnitude);
      const uint32_t place = within<3>(count_ % kWidePieces + ended);
      const bool is_complete = was_complete || (is_near_end && place / kWidePieces != 0);
      found.note(piece, is_complete, is_near_end && place == kWidePieces - 1);
      valid[i] = piece.exists && piece.ends_coefficient;
      values[i] = over_degree(magnitude, piece.is_negative, degree).value;
      squares += magnitude * (valid[i] ? magnitude : 0);
      ended += valid[i] ? 1 : 0;
    }
    append_valid<Banks, kWidePieces, kWidePieces>(values, valid, count_, kMaxN, scaled_s2);
    count_ = within<11>(count_ + ended);
    squared_norm_ += squares;
    flaws_ = {flaws_.has_bad_value || found.has_bad_value,
              flaws_.has_more_bytes || found.has_more_bytes,
              flaws_.has_more_ones || found.has_more_ones};
  }

  DecodedSignature result(Degree degree, bool may_be_padded) const {
    return flaws_.verdict(squared_norm_, count_ < degree.n(), may_be_padded);
  }

 private:
  uint32_t squared_norm_ = 0;
  uint32_t count_ = 0;
  Flaws flaws_ = {};
};

// For a signature that has passed check_signature_header. `scaled_s2` receives s2 / n, has room for
// kMaxN residues, and is under ARRAY_PARTITION cyclic factor=Banks.
template <int Banks>
DecodedSignature decode_wide(const Beat signature[kSignatureBufferBeats], uint32_t len,
                             Degree degree, uint16_t scaled_s2[kMaxN]) {
#pragma HLS INLINE
  static_assert(kBodyOffset % 2 == 1, "every window starts on an odd byte");
  const bool is_constant_time = (signature[0].low & 0xF0) == kConstantTimeHeader;
  const uint32_t stride = kWidePieces * (is_constant_time ? kConstantTimeBits : 8) / 16;
  const uint32_t end = within<11>(len);
  WideReader reader;
  WideCollector<Banks> collector;
signature_words:
  for (uint32_t pair = kBodyOffset / 2; pair < end / 2; pair = within<10>(pair + stride)) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=128 max=386
    const uint32_t offset = 2 * pair + 1;
    const uint64_t window = bits_at(signature, 8 * offset);
    const uint32_t left = within<11>(end - offset);
    Piece pieces[kWidePieces];
#pragma HLS ARRAY_PARTITION variable=pieces type=complete
    reader.take(window, pieces);
  choose_pieces:
    for (uint32_t i = 0; i < kWidePieces; ++i) {
#pragma HLS UNROLL
      if (is_constant_time) pieces[i] = constant_time_piece(field_of(window, i, kConstantTimeBits));
      pieces[i].exists = left / kWidePieces != 0 || i < left % kWidePieces;
    }
    collector.take(pieces, degree, scaled_s2);
  }
  return collector.result(degree, len == degree.padded_signature_bytes());
}

}  // namespace verifier
}  // namespace falcon

#endif  // FALCON_VERIFY_WIDE_DECODER_HPP

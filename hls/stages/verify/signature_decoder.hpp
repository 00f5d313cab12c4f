// Decodes a signature's polynomial s2 (specification, sections 3.11.2 and 3.11.3).
//
// A compressed coefficient is a sign, seven low bits, the high part as a run of zeros, and a one.
// At nine bits or more, at most one coefficient ends in any byte. So the decoder takes a fixed two
// bytes a cycle, and no address waits for the data.
#ifndef FALCON_STAGES_VERIFY_SIGNATURE_DECODER_HPP
#define FALCON_STAGES_VERIFY_SIGNATURE_DECODER_HPP

#include <cstdint>

#include "common/append.hpp"
#include "common/beats.hpp"
#include "common/interface.hpp"
#include "common/modq.hpp"
#include "common/params.hpp"

namespace falcon {
namespace verifier {

// No longer signature is short enough to be valid: the norm bound allows at most 1,454 bytes.
constexpr uint32_t kSignatureBeats = beats_for(kSignatureSlotBytes);
constexpr uint32_t kSignatureBufferBeats = kSignatureBeats + 1;  // bits_at reads ahead
constexpr uint32_t kBodyOffset = 1 + kNonceBytes;
constexpr uint32_t kConstantTimeBits = 12;
constexpr uint32_t kMaxHighPart = 15;

// All that can be said from the first byte and the length. `header` is ignored if `len` is 0.
constexpr Status check_signature_header(uint8_t header, uint32_t len, Degree degree) {
  const bool is_constant_time = (header & 0xF0) == kConstantTimeHeader;
  if (len == 0) return kBadSignatureLength;
  if (!is_constant_time && (header & 0xF0) != kCompressedHeader) return kBadSignatureHeader;
  if ((header & 0x0FU) != degree.logn()) return kBadSignatureDegree;
  if (is_constant_time) return len == degree.ct_signature_bytes() ? kOk : kBadSignatureLength;
  return len > kBodyOffset && len <= kSignatureSlotBytes ? kOk : kBadSignatureLength;
}

// What one byte of a compressed body, or one field of a constant-time one, contributes.
struct Piece {
  uint16_t magnitude;
  bool is_negative;
  bool ends_coefficient;
  bool is_illegal;    // minus zero, or beyond 2047
  bool has_one;       // a bit is set
  bool has_one_left;  // a bit is set after the coefficient's end
  bool exists;        // it lies inside the signature
};

// Every bit from the highest one down.
constexpr uint32_t smear_byte(uint32_t x) {
  return ((x | (x >> 1)) | ((x >> 2) | (x >> 3))) | (((x >> 4) | (x >> 5)) | ((x >> 6) | (x >> 7)));
}

// The number of ones in a byte of the form 0..01..1.
constexpr uint32_t run_length(uint32_t run) {
  const uint32_t top = run & ~(run >> 1);
  return ((top & 0x55) != 0 ? 1 : 0) | ((top & 0x66) != 0 ? 2 : 0) | ((top & 0x78) != 0 ? 4 : 0) |
         ((top & 0x80) != 0 ? 8 : 0);
}

class CompressedReader {
 public:
  Piece take(uint8_t byte) {
#pragma HLS INLINE
    const uint32_t from_end = smear_byte(byte & unary_bits_);
    const bool ends = (byte & unary_bits_) != 0;
    // The sign and low bits start in the byte where the last coefficient ended, and end in this.
    const bool starts = (unary_bits_ & 0x80) == 0;
    const uint32_t both_bytes = (static_cast<uint32_t>(previous_) << 8) | byte;
    head_ = starts ? wrapped<uint8_t>(both_bytes >> (run_length(unary_bits_) % 8)) : head_;
    const uint32_t zeros = run_length(unary_bits_) - run_length(from_end);
    high_ = ((starts ? 0 : high_) + zeros) % 32;
    unary_bits_ = exactly<uint8_t>(ends ? from_end >> 1 : 0xFF);
    previous_ = byte;
    const bool is_minus_zero = ends && head_ == 0x80 && high_ == 0;
    const auto magnitude = exactly<uint16_t>((high_ % 16 << 7) | (head_ & 0x7F));
    const bool is_illegal = is_minus_zero || high_ > kMaxHighPart;
    const bool has_one_left = (byte & (from_end >> 1)) != 0;
    return {magnitude, (head_ & 0x80) != 0, ends, is_illegal, byte != 0, has_one_left, true};
  }

 private:
  uint8_t unary_bits_ = 0;  // which bits of the next byte come after the sign and the low bits
  uint8_t previous_ = 0;
  uint8_t head_ = 0;
  uint8_t high_ = 0;
};

inline Piece constant_time_piece(uint32_t field) {
  const int32_t value = sign_extend(field, kConstantTimeBits);
  const auto magnitude = exactly<uint16_t>((value < 0 ? -value : value) & 2047);
  return {magnitude, value < 0, true, value == -2048, field != 0, false, true};
}

struct DecodedSignature {
  uint32_t squared_norm;  // 1024 * 2047^2 fits
  Status status;
};

// What is wrong with a body, but for ending early.
struct Flaws {
  bool has_bad_value;
  bool has_more_bytes;
  bool has_more_ones;

  // `is_complete`: all n coefficients ended before this piece. `is_at_last`: all but one did.
  void note(const Piece& piece, bool is_complete, bool is_at_last) {
#pragma HLS INLINE
    if (piece.exists) {
      has_bad_value |= !is_complete && piece.is_illegal;
      has_more_bytes |= is_complete;
      has_more_ones |= is_complete ? piece.has_one : is_at_last && piece.has_one_left;
    }
  }

  DecodedSignature verdict(uint32_t squared_norm, bool ends_early, bool may_be_padded) const {
    if (has_bad_value) return {0, kBadSignatureValue};
    if (ends_early || (has_more_bytes && !may_be_padded)) return {0, kBadSignatureLength};
    return {squared_norm, has_more_ones ? kBadSignaturePadding : kOk};
  }
};

// Stores the coefficients, and judges what comes after the last one.
template <int Banks>
class Collector {
 public:
  void take(const Piece pieces[2], Degree degree, uint16_t s2[]) {
#pragma HLS INLINE
    uint16_t values[2];
    bool valid[2];
#pragma HLS ARRAY_PARTITION variable=values type=complete
#pragma HLS ARRAY_PARTITION variable=valid type=complete
    uint32_t squares = 0;
    bool is_complete = count_ >= degree.n();
    bool is_at_last = count_ == degree.n() - 1;
    const bool is_before_last = count_ == degree.n() - 2;
  collect_pieces:
    for (int i = 0; i < 2; ++i) {
#pragma HLS UNROLL
      const Piece& piece = pieces[i];
      const int32_t magnitude = piece.magnitude % 2048;
      valid[i] = piece.exists && piece.ends_coefficient;
      values[i] = residue_of_signed(piece.is_negative ? -magnitude : magnitude).value;
      squares += valid[i] ? magnitude * magnitude : 0;
      flaws_.note(piece, is_complete, is_at_last);
      is_complete |= is_at_last && valid[i];
      is_at_last = valid[i] ? is_before_last : is_at_last;
    }
    append_valid<Banks, 2>(values, valid, count_, degree.n(), s2);
    count_ = (count_ + ((valid[0] ? 1 : 0) + (valid[1] ? 1 : 0))) % 2048;
    squared_norm_ += squares;
  }

  DecodedSignature result(Degree degree, bool may_be_padded) const {
    return flaws_.verdict(squared_norm_, count_ < degree.n(), may_be_padded);
  }

 private:
  uint32_t squared_norm_ = 0;
  uint16_t count_ = 0;
  Flaws flaws_ = {};
};

// For a signature that has passed check_signature_header, or for `len` 0, which takes no time.
// `s2` receives residues, and is under ARRAY_PARTITION cyclic factor=Banks.
template <int Banks>
DecodedSignature decode_signature(const Beat signature[kSignatureBufferBeats], uint32_t len,
                                  Degree degree, uint16_t s2[], bool has_padded_format = true) {
#pragma HLS INLINE
  const bool is_constant_time = (signature[0].low & 0xF0) == kConstantTimeHeader;
  const uint32_t stride = is_constant_time ? 3 : 2;
  const uint32_t end = len % 2048;
  CompressedReader reader;
  Collector<Banks> collector;
  // Pieces are collected an iteration after they are read, which halves the longest path.
  Piece pieces[2] = {};
#pragma HLS ARRAY_PARTITION variable=pieces type=complete
signature_bytes:
  for (uint32_t offset = kBodyOffset; offset < end + stride; offset += stride) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=257 max=773
    collector.take(pieces, degree, s2);
    const uint64_t window = bits_at(signature, 8 * offset);
  read_pieces:
    for (uint32_t i = 0; i < 2; ++i) {
#pragma HLS UNROLL
      pieces[i] = reader.take(exactly<uint8_t>(field_of(window, i, 8)));
      if (is_constant_time) pieces[i] = constant_time_piece(field_of(window, i, kConstantTimeBits));
      pieces[i].exists = offset + i < end;
    }
  }
  return collector.result(degree, len == degree.padded_signature_bytes() && has_padded_format);
}

}  // namespace verifier
}  // namespace falcon

#endif  // FALCON_STAGES_VERIFY_SIGNATURE_DECODER_HPP

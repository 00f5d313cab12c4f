// Each decoder against the reference's: the same verdict, and the same coefficients.
// $FUZZ_TARGET names the decoder, so that the three share one build.
#include <string>

#include "common/key_codec.hpp"
#include "harness.hpp"
#include "stages/verify/signature_decoder.hpp"
#include "verify/unpacked_key.hpp"
#include "verify/wide_decoder.hpp"

using namespace falcon;
using namespace fuzz;

namespace {

bool has_key_shape(const Bytes& key, uint8_t kind, size_t size_512, size_t size_1024) {
  const bool ours = check_key_header(kind, key.empty() ? 0 : key[0], key.size()) == kOk;
  REQUIRE(ours == ((key.size() == size_512 && key[0] == kind + 9) ||
                   (key.size() == size_1024 && key[0] == kind + 10)));
  return ours;
}

void check_public_key(const Bytes& key) {
  if (!has_key_shape(key, kPublicKeyHeader, 897, 1793)) return;
  const Degree degree = degree_of_header(key[0]);
  Buffer buffer(key, kPublicKeyBeats * kBeatBytes);
  uint16_t expected[kMaxN];
  const bool valid =
      falcon_inner_modq_decode(expected, degree.logn(), &key[1], key.size() - 1) != 0;
  bool in_range = true;
  for (uint32_t quad = 0; quad < degree.n() / 4; ++quad) {
    Residue h[4];
    in_range &= decode_public_quad(buffer.beats(), quad, h);
    for (uint32_t i = 0; i < 4 && valid; ++i) REQUIRE(h[i].value == expected[4 * quad + i]);
  }
  REQUIRE(in_range == valid);
  verifier::UnpackedKey unpacked;
  Buffer as_sent(key);
  REQUIRE(verifier::unpack_key(as_sent.beats(), key.size(), unpacked) ==
          (valid ? kOk : kBadKeyValue));
  if (!valid) return;
  for (uint32_t i = 0; i < degree.n(); ++i) {
    REQUIRE(verifier::coefficient_of(unpacked[i / 4], i % 4).value == expected[i]);
  }
  Buffer again(key.size());
  encode_public_key(expected, degree, again.beats());
  REQUIRE(again.bytes(0, key.size()) == key);
}

void check_private_key(const Bytes& key) {
  if (!has_key_shape(key, kPrivateKeyHeader, 1281, 2305)) return;
  const Degree degree = degree_of_header(key[0]);
  int8_t expected[3][kMaxN] = {};
  int8_t ours[3][kMaxN] = {};
  bool valid = true;
  size_t offset = 1;
  for (int i = 0; i < 3 && valid; ++i) {
    const size_t used =
        falcon_inner_trim_i8_decode(expected[i], degree.logn(), i == 2 ? 8 : degree.fg_bits(),
                                    &key[offset], key.size() - offset);
    valid = used != 0;
    offset += used;
  }
  Buffer buffer(key, kPrivateKeyBeats * kBeatBytes);
  const Status status = decode_private_key<4>(buffer.beats(), degree, ours[0], ours[1], ours[2]);
  REQUIRE((status == kOk) == valid);
  REQUIRE(!valid || std::memcmp(ours, expected, sizeof ours) == 0);
}

bool reference_decodes(const Bytes& signature, Degree degree, int16_t s2[kMaxN]) {
  if (signature.size() <= verifier::kBodyOffset) return false;
  const uint8_t* body = &signature[verifier::kBodyOffset];
  const size_t len = signature.size() - verifier::kBodyOffset;
  if (signature[0] == kConstantTimeHeader + degree.logn()) {
    return falcon_inner_trim_i16_decode(s2, degree.logn(), 12, body, len) == len;
  }
  if (signature[0] != kCompressedHeader + degree.logn()) return false;
  const size_t used = falcon_inner_comp_decode(s2, degree.logn(), body, len);
  const bool is_padded = signature.size() == degree.padded_signature_bytes() &&
                         std::all_of(body + used, body + len, [](uint8_t x) { return x == 0; });
  return used != 0 && (used == len || is_padded);
}

void check_signature(const Bytes& signature) {
  const uint8_t header = signature.empty() ? 0 : signature[0];
  const Degree degree = degree_of_header(header);
  int16_t expected[kMaxN];
  const bool valid = reference_decodes(signature, degree, expected);
  uint64_t squared_norm = 0;
  for (uint32_t i = 0; i < degree.n() && valid; ++i) squared_norm += expected[i] * expected[i];
  if (verifier::check_signature_header(header, signature.size(), degree) != kOk) {
    // One that is refused unread for its length could not have been short.
    REQUIRE(!valid || squared_norm > degree.norm_bound());
    return;
  }
  Buffer buffer(signature, verifier::kSignatureBufferBeats * kBeatBytes);
  std::vector<uint16_t> s2(degree.n());
  const verifier::DecodedSignature decoded =
      verifier::decode_signature<8>(buffer.beats(), signature.size(), degree, s2.data());
  std::vector<uint16_t> scaled(kMaxN);
  const verifier::DecodedSignature wide =
      verifier::decode_wide<8>(buffer.beats(), signature.size(), degree, scaled.data());
  REQUIRE((decoded.status == kOk) == valid && wide.status == decoded.status);
  if (!valid) return;
  REQUIRE(decoded.squared_norm == squared_norm && wide.squared_norm == squared_norm);
  for (uint32_t i = 0; i < degree.n(); ++i) {
    REQUIRE(s2[i] == (expected[i] + kQ) % kQ);
    REQUIRE(scaled[i] < kQ && scaled[i] * degree.n() % kQ == s2[i]);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* const chosen = std::getenv("FUZZ_TARGET");
  static const std::string target = chosen == nullptr ? "" : chosen;
  const Bytes input(data, data + size);
  if (target == "public_key") {
    check_public_key(input);
  } else if (target == "private_key") {
    check_private_key(input);
  } else {
    REQUIRE(target == "signature");
    check_signature(input);
  }
  return 0;
}

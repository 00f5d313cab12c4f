// Falcon's parameters (round-3 specification, table 3.3) and the sizes that follow from them.
#ifndef FALCON_COMMON_PARAMS_HPP
#define FALCON_COMMON_PARAMS_HPP

#include <cstdint>

namespace falcon {

// The `small` preset trades lanes for area. Each core's config.hpp says what that means there.
#ifdef FALCON_PRESET_SMALL
constexpr bool kSmallPreset = true;
#else
constexpr bool kSmallPreset = false;
#endif

constexpr uint32_t kQ = 12289;
constexpr int kMaxLogN = 10;
constexpr int kMaxN = 1 << kMaxLogN;

// The degree is one bit, so that everything derived from it is a choice between two constants.
struct Degree {
  bool is_1024;

  constexpr uint32_t logn() const { return is_1024 ? 10 : 9; }
  constexpr uint32_t n() const { return is_1024 ? 1024 : 512; }
  constexpr uint32_t fg_bits() const { return is_1024 ? 5 : 6; }
  constexpr uint32_t norm_bound() const { return is_1024 ? 70265242 : 34034726; }
  constexpr uint32_t public_key_bytes() const { return is_1024 ? 1793 : 897; }
  constexpr uint32_t private_key_bytes() const { return is_1024 ? 2305 : 1281; }
  constexpr uint32_t expanded_key_bytes() const { return is_1024 ? 122880 : 57344; }
  constexpr uint32_t padded_signature_bytes() const { return is_1024 ? 1280 : 666; }
  constexpr uint32_t ct_signature_bytes() const { return is_1024 ? 1577 : 809; }
};

// The high nibble of an encoding's first byte. The low nibble is logn.
constexpr uint8_t kPublicKeyHeader = 0x00;
constexpr uint8_t kPrivateKeyHeader = 0x50;
constexpr uint8_t kCompressedHeader = 0x30;
constexpr uint8_t kConstantTimeHeader = 0x50;

}  // namespace falcon

#endif  // FALCON_COMMON_PARAMS_HPP

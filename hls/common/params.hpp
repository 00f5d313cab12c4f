// Falcon's parameters (round-3 specification, table 3.3) and the sizes that follow from them.
#ifndef FALCON_COMMON_PARAMS_HPP
#define FALCON_COMMON_PARAMS_HPP

#include <cstdint>

#include "generated/interface.hpp"

namespace falcon {

// The `small` preset trades lanes for area. Each build parameter says what that means for it.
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
  constexpr uint32_t public_key_bytes() const {
    return is_1024 ? kPublicKeyBytes1024 : kPublicKeyBytes512;
  }
  constexpr uint32_t private_key_bytes() const {
    return is_1024 ? kPrivateKeyBytes1024 : kPrivateKeyBytes512;
  }
  constexpr uint32_t expanded_key_bytes() const {
    return is_1024 ? kExpandedKeyBytes1024 : kExpandedKeyBytes512;
  }
  constexpr uint32_t padded_signature_bytes() const {
    return is_1024 ? kPaddedSignatureBytes1024 : kPaddedSignatureBytes512;
  }
  constexpr uint32_t ct_signature_bytes() const {
    return is_1024 ? kCtSignatureBytes1024 : kCtSignatureBytes512;
  }
};

}  // namespace falcon

#endif  // FALCON_COMMON_PARAMS_HPP

#ifndef FALCON_EXPAND_SK_EXPAND_SK_HPP
#define FALCON_EXPAND_SK_EXPAND_SK_HPP

#include <cstdint>

#include "common/interface.hpp"

// Turns an encoded private key into the FFT basis, the LDL tree and the encoded public key.
// The result's detail is the degree.
uint32_t expand_sk(const falcon::Beat* private_key, uint32_t private_key_len,
                   falcon::Beat* expanded_key, uint32_t expanded_key_capacity,
                   falcon::Beat* public_key, uint32_t public_key_capacity);

#endif  // FALCON_EXPAND_SK_EXPAND_SK_HPP

#ifndef FALCON_PRESIGN_PRESIGN_HPP
#define FALCON_PRESIGN_PRESIGN_HPP

#include <cstdint>

#include "common/interface.hpp"

// Turns an ephemeral Falcon-512 private key and a seed into the secret state of one token
// (stages/token/state.hpp), and gives the encoded public key that its certificate must name.
// The result's detail is the state's length.
uint32_t presign(const falcon::Beat* private_key, uint32_t private_key_len,
                 const falcon::Beat* seed, uint32_t seed_len, falcon::Beat* state,
                 uint32_t state_capacity, falcon::Beat* public_key, uint32_t public_key_capacity);

#endif  // FALCON_PRESIGN_PRESIGN_HPP

#ifndef FALCON_KEYGEN_KEYGEN_HPP
#define FALCON_KEYGEN_KEYGEN_HPP

#include <cstdint>

#include "common/interface.hpp"

// Makes the key pair that SHAKE256(seed) leads to. `degree` is 512 or 1024.
// The result's detail is the number of candidates drawn, the accepted one included.
uint32_t keygen(uint32_t degree, const falcon::Beat* seed, uint32_t seed_len,
                falcon::Beat* public_key, uint32_t public_key_capacity, falcon::Beat* private_key,
                uint32_t private_key_capacity);

#endif  // FALCON_KEYGEN_KEYGEN_HPP

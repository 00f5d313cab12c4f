#ifndef FALCON_SIGN_BATCH_SIGN_BATCH_HPP
#define FALCON_SIGN_BATCH_SIGN_BATCH_HPP

#include <cstdint>

#include "common/interface.hpp"

// Takes the arguments of sign_tree, and gives its results. The jobs of a batch are in flight
// together, so their signatures and results are not written in order.
uint32_t sign_batch(const falcon::Beat* expanded_key, uint32_t expanded_key_len,
                    const falcon::Beat* message, uint32_t message_len, const falcon::Beat* entropy,
                    uint32_t entropy_len, uint32_t format, falcon::Beat* signature,
                    uint32_t signature_capacity, const falcon::Beat* items, uint32_t item_count,
                    falcon::Beat* results);

#endif  // FALCON_SIGN_BATCH_SIGN_BATCH_HPP

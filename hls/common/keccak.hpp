// One round of Keccak-f[1600] (FIPS 202, section 3), as combinational logic.
#ifndef FALCON_COMMON_KECCAK_HPP
#define FALCON_COMMON_KECCAK_HPP

#include <cstdint>

#include "generated/keccak_tables.hpp"

namespace falcon {

constexpr int kKeccakLanes = 25;
constexpr uint32_t kKeccakRounds = 24;

constexpr uint64_t rotate_left(uint64_t x, uint32_t count) {
  return (x << count) | (x >> ((64 - count) % 64));
}

// Lane (x, y) is state[x + 5y].
inline void keccak_round(uint64_t state[kKeccakLanes], uint32_t round) {
#pragma HLS INLINE
  uint64_t parity[5];
  uint64_t moved[kKeccakLanes];
#pragma HLS ARRAY_PARTITION variable=parity type=complete
#pragma HLS ARRAY_PARTITION variable=moved type=complete
column_parities:
  for (int x = 0; x < 5; ++x) {
#pragma HLS UNROLL
    parity[x] = (state[x] ^ state[x + 5]) ^ (state[x + 10] ^ state[x + 15]) ^ state[x + 20];
  }
theta_rho_pi_columns:
  for (int x = 0; x < 5; ++x) {
#pragma HLS UNROLL
    const uint64_t theta = parity[(x + 4) % 5] ^ rotate_left(parity[(x + 1) % 5], 1);
  theta_rho_pi_rows:
    for (int y = 0; y < 5; ++y) {
#pragma HLS UNROLL
      moved[y + 5 * ((2 * x + 3 * y) % 5)] =
          rotate_left(state[x + 5 * y] ^ theta, kKeccakRotations[x + 5 * y]);
    }
  }
chi_rows:
  for (int row = 0; row < kKeccakLanes; row += 5) {
#pragma HLS UNROLL
  chi_columns:
    for (int x = 0; x < 5; ++x) {
#pragma HLS UNROLL
      state[row + x] = moved[row + x] ^ (~moved[row + (x + 1) % 5] & moved[row + (x + 2) % 5]);
    }
  }
  state[0] ^= kKeccakRoundConstants[round];
}

}  // namespace falcon

#endif  // FALCON_COMMON_KECCAK_HPP

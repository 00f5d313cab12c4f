// The memories through which the tiles get their work and hand in their samples. There are two of
// each: the tiles use one set while the service empties and fills the other.
#ifndef FALCON_SIGN_BATCH_EXCHANGE_HPP
#define FALCON_SIGN_BATCH_EXCHANGE_HPP

#include <cstdint>

#include "common/bits.hpp"
#include "common/modq.hpp"
#include "sign_batch/config.hpp"
#include "stages/sign/balance.hpp"

namespace falcon {
namespace sign {
namespace batch {

constexpr uint32_t kQuadRows = kTilePlaces / 4;

// The hashed point c. The first stage of the FFT wants one coefficient from each quarter, and the
// service four in a row. So coefficient i of quarter k lies in bank (i + k) % 4.
using PointBanks = uint16_t[4][kQuadRows];
// Coefficients j and j + n/2 of z0, modulo q, are word j. Those of z1 follow. Word w lies in bank
// w % 4.
using SampleBanks = uint32_t[4][kQuadRows];

// What the balance check needs of a thread's samples.
using Ledger = Balance[kThreads];

// The generators' keys. A tile needs one only now and then, so all share a memory.
constexpr uint32_t kKeyedTiles = kTiles > 4 ? 8 : 4;
using GeneratorKeys = uint64_t[kKeyedTiles * kThreads * kBlockDwords];

constexpr uint32_t first_dword(uint32_t tile, uint32_t thread) {
  return (tile % kKeyedTiles * kThreads + thread % kThreads) * kBlockDwords;
}

struct Quad {
  uint16_t v0;
  uint16_t v1;
  uint16_t v2;
  uint16_t v3;
};

inline Quad select(bool first, Quad a, Quad b) {
#pragma HLS INLINE
  return {first ? a.v0 : b.v0, first ? a.v1 : b.v1, first ? a.v2 : b.v2, first ? a.v3 : b.v3};
}

// Value `by` comes first.
inline Quad rotated(Quad in, uint32_t by) {
#pragma HLS INLINE
  const Quad once = select((by & 1) != 0, {in.v1, in.v2, in.v3, in.v0}, in);
  return select((by & 2) != 0, {once.v2, once.v3, once.v0, once.v1}, once);
}

constexpr uint32_t quarter_of(uint32_t quad, Degree degree) {
  return (degree.is_1024 ? quad / 64 : quad / 32) % 4;
}

constexpr uint32_t quad_row(uint32_t thread, uint32_t quad, Degree degree) {
  return (first_place(thread, degree) / 4 | quad) % kQuadRows;
}

inline uint16_t quarter_in_bank(const PointBanks point, uint32_t bank, uint32_t thread, uint32_t i,
                                Degree degree) {
#pragma HLS INLINE
  const uint32_t quarter = (bank - i) % 4;
  const uint32_t quad = (degree.is_1024 ? quarter * 64 : quarter * 32) | i / 4;
  return exactly<uint16_t>(within<kResidueBits>(point[bank][quad_row(thread, quad, degree)]));
}

// Coefficient `i` of each quarter.
inline Quad read_quarters(const PointBanks point, uint32_t thread, uint32_t i, Degree degree) {
#pragma HLS INLINE
  return rotated(
      {quarter_in_bank(point, 0, thread, i, degree), quarter_in_bank(point, 1, thread, i, degree),
       quarter_in_bank(point, 2, thread, i, degree), quarter_in_bank(point, 3, thread, i, degree)},
      i);
}

// Coefficients 4 `quad` to 4 `quad` + 3.
inline Quad read_quad(const PointBanks points[kTiles], Slot slot, uint32_t quad, Degree degree) {
#pragma HLS INLINE
  const uint32_t tile = tile_of(slot);
  const uint32_t row = quad_row(slot.thread, quad, degree);
  return rotated(
      {points[tile][0][row], points[tile][1][row], points[tile][2][row], points[tile][3][row]},
      quarter_of(quad, degree));
}

inline void write_quad(PointBanks points[kTiles], Slot slot, uint32_t quad, Degree degree,
                       Quad values) {
#pragma HLS INLINE
  const uint32_t tile = tile_of(slot);
  const uint32_t row = quad_row(slot.thread, quad, degree);
  const Quad banked = rotated(values, 0 - quarter_of(quad, degree));
  points[tile][0][row] = banked.v0;
  points[tile][1][row] = banked.v1;
  points[tile][2][row] = banked.v2;
  points[tile][3][row] = banked.v3;
}

// The integer parts of one complex sample.
struct Integers {
  int32_t re;
  int32_t im;
};

inline uint32_t reduced_sample(int32_t value) {
#pragma HLS INLINE
  constexpr int32_t kAboveAnySample = 128 * kQ;
  return reduce_product(within<22>(value + kAboveAnySample)).value;
}

inline void write_sample(SampleBanks sampled, uint32_t thread, bool in_z1, uint32_t j,
                         Degree degree, Integers z) {
#pragma HLS INLINE
  const uint32_t word = (in_z1 ? degree.n() / 2 : 0) | j;
  sampled[word % 4][quad_row(thread, word / 4, degree)] =
      reduced_sample(z.im) << kResidueBits | reduced_sample(z.re);
}

}  // namespace batch
}  // namespace sign
}  // namespace falcon

#endif  // FALCON_SIGN_BATCH_EXCHANGE_HPP

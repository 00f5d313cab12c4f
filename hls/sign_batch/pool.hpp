// A tile's working memory: 2n points for each thread, laid out by scripts/tables/batch_steps.py.
//
// A point's bank is the parity of its address, and that of the address's even bits. So points whose
// addresses differ in one bit lie on different sides, the even and the odd, and the correction's
// t0, t1 and z1 lie in three banks.
#ifndef FALCON_SIGN_BATCH_POOL_HPP
#define FALCON_SIGN_BATCH_POOL_HPP

#include <cstdint>

#include "common/fft.hpp"
#include "sign_batch/config.hpp"

namespace falcon {
namespace sign {
namespace batch {

constexpr uint32_t kPoolBanks = 4;
constexpr uint32_t kPoolRows = kTilePlaces / 2;
using Pool = Complex[kPoolBanks][kPoolRows];

// A point of a thread, if it is used.
struct Address {
  bool is_used;
  uint32_t point;

  uint32_t bank() const {
#pragma HLS INLINE
    return (odd_parity(point) ? 1U : 0U) | (odd_parity(point & 0x555U) ? 2U : 0U);
  }
  bool lies_in(uint32_t other) const {
#pragma HLS INLINE
    return is_used && bank() == other;
  }
};

// Of c + (a - b) w.
template <typename Each>
struct Operands {
  Each a;
  Each b;
  Each c;
};

// A bank that holds no operand reads b's row, in which no write is under way.
inline Complex read_bank(const Pool pool, uint32_t bank, uint32_t base, Operands<Address> at) {
#pragma HLS INLINE
  const uint32_t point =
      at.a.lies_in(bank) ? at.a.point : (at.c.lies_in(bank) ? at.c.point : at.b.point);
  return pool[bank][base | point / kPoolBanks];
}

inline Complex operand_at(Address at, ComplexPair low_banks, ComplexPair high_banks) {
#pragma HLS INLINE
  const bool is_odd = (at.bank() & 1) != 0;
  const Complex stored =
      select((at.bank() & 2) != 0, select(is_odd, high_banks.second, high_banks.first),
             select(is_odd, low_banks.second, low_banks.first));
  return select(at.is_used, stored, kComplexZero);
}

// `base` is the thread's first row. An operand that is not used is +0.
inline Operands<Complex> read_operands(const Pool pool, uint32_t base, Operands<Address> at) {
#pragma HLS INLINE
  const ComplexPair low = {read_bank(pool, 0, base, at), read_bank(pool, 1, base, at)};
  const ComplexPair high = {read_bank(pool, 2, base, at), read_bank(pool, 3, base, at)};
  return {operand_at(at.a, low, high), operand_at(at.b, low, high), operand_at(at.c, low, high)};
}

// `sides` holds the even side's value first.
inline void write_results(Pool pool, uint32_t base, Address first, Address second,
                          ComplexPair sides) {
#pragma HLS INLINE
write_banks:
  for (uint32_t bank = 0; bank < kPoolBanks; ++bank) {
#pragma HLS UNROLL
    const bool is_odd = bank % 2 != 0;
    const uint32_t point = odd_parity(first.point) == is_odd ? first.point : second.point;
    if (first.lies_in(bank) || second.lies_in(bank)) {
      pool[bank][base | point / kPoolBanks] = select(is_odd, sides.second, sides.first);
    }
  }
}

}  // namespace batch
}  // namespace sign
}  // namespace falcon

#endif  // FALCON_SIGN_BATCH_POOL_HPP

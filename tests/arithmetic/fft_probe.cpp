// Whole transforms made of the shared butterflies, addresses and banks, on the reference's layout.
#include <cstdint>

#include "common/fft.hpp"

using namespace falcon;

extern "C" void probe_roots(uint64_t* table) {
  for (uint32_t i = 0; i < 1024; ++i) {
    *table++ = fft_root(i).re.bits;
    *table++ = fft_root(i).im.bits;
  }
}

extern "C" void probe_transform(uint64_t* polynomial, uint32_t logn, int inverse) {
  static Complex banks[2][256];
  const auto point = [](uint32_t i) -> Complex& { return banks[odd_parity(i) ? 1 : 0][i / 2]; };
  const uint32_t points = 1U << (logn - 1);
  for (uint32_t i = 0; i < points; ++i) {
    point(i) = {{polynomial[i]}, {polynomial[points + i]}};
  }
  for (uint32_t stage = 0; stage + 1 < logn; ++stage) {
    for (uint32_t count = 0; count < points / 2; ++count) {
      const ButterflyAddress at =
          butterfly_address(logn, inverse != 0 ? stage : logn - 2 - stage, count);
      ComplexPair pair = {};
      read_pair(banks[0], banks[1], at.first, at.second, pair.first, pair.second);
      const Complex root = fft_root(at.root);
      pair = inverse != 0 ? inverse_butterfly(pair, root) : forward_butterfly(pair, root);
      write_pair(banks[0], banks[1], at.first, at.second, pair.first, pair.second);
    }
  }
  const int32_t power = inverse != 0 ? 1 - static_cast<int32_t>(logn) : 0;
  for (uint32_t i = 0; i < points; ++i) {
    polynomial[i] = scaled(point(i).re, power).bits;
    polynomial[points + i] = scaled(point(i).im, power).bits;
  }
}

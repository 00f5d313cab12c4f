// What an engineer writes every day with pointers, initialisers and narrow counters.
#include <cstdint>

static uint64_t weigh(const uint64_t* values, int first, int end) {
#pragma HLS INLINE off
  uint64_t sum = 0;
  for (int i = -2; i < 5; ++i) {
#pragma HLS UNROLL
    if (first <= i && i < end) sum = 7 * sum + values[i];
  }
  return sum;
}

union Word {
  struct {
    uint8_t kind;
    uint32_t payload;
  } fields;
  uint32_t halves[2];
};

uint64_t behind_a_pointer(uint32_t n, const uint64_t* source, uint64_t* sink) {
#pragma HLS INLINE off
  static uint32_t rows[4][8];
  static const uint8_t kPrimes[8] = {2, 3, 5, 7, 11, 13, 17, 19};
  for (uint32_t i = 0; i < 32; ++i) rows[i / 8][i % 8] = source[i];
  uint32_t* middle = &rows[2][2 + n % 4];
  middle[-2] = n;
  const uint8_t* end = kPrimes + 8;
  return middle[-1] + uint64_t{rows[2][n % 4]} * end[-1 - static_cast<int>(n % 8)];
}

uint64_t over_all_rows(uint32_t n, const uint64_t* source, uint64_t* sink) {
#pragma HLS INLINE off
  static uint16_t rows[3][5];
  uint16_t* flat = &rows[0][0];
  for (uint32_t i = 0; i < 15; ++i) flat[i] = source[i];
  return rows[0][2] + (uint64_t{rows[2][n % 4]} << 16);
}

uint64_t without_braces(uint32_t n, const uint64_t* source, uint64_t* sink) {
#pragma HLS INLINE off
  uint64_t x = source[n];
  for (int i = 0; i < 3; ++i)
#pragma HLS UNROLL
    if (x % 2 == 0)
      x += 5;
    else
      x *= 3;
  return x;
}

uint64_t partly_initialised(uint32_t n, const uint64_t* source, uint64_t* sink) {
#pragma HLS INLINE off
  const uint64_t values[6] = {source[0], n};
  return values[0] + values[1] + values[5] + "xyzw"[n % 4] + "0189"[n / 4 % 4];
}

uint64_t parts_of_registers(uint32_t n, const uint64_t* source, uint64_t* sink) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function instances=weigh limit=1
  const uint64_t few[3] = {n, 3, source[1]};
  const uint64_t more[5] = {source[2], 10, n, 1000, 77};
  return weigh(few + 2, -2, 1) + 1000 * weigh(more, 0, 5);
}

uint64_t round_a_ring(uint32_t n, const uint64_t* source, uint64_t* sink) {
#pragma HLS INLINE off
  uint8_t at = 240;
  for (uint32_t i = 0; i < n; ++i) sink[i] = source[at++];
  uint32_t count = 0;
  for (uint8_t i = 253; i != n % 128; ++i) sink[200 + count++] = i;
  return count;
}

uint64_t bytes_of_words(uint32_t n, const uint64_t* source, uint64_t* sink) {
#pragma HLS INLINE off
  uint64_t word = source[0];
  const uint64_t other = source[1];
  __builtin_memcpy(reinterpret_cast<uint8_t*>(&word) + 3, &other, 2);
  Word both;
  both.halves[0] = word;
  return word + both.halves[0];
}

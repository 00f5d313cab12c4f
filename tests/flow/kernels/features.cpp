// One kernel for each feature of the flow. Each must give the same words natively and as RTL.
#include <cstdint>

struct Pair {
  uint16_t tag;
  bool flag;
  int64_t value;
};

static const int16_t kSigned[5] = {-300, 7, -1, 0, 299};
static const uint8_t kBytes[2][100] = {{3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 92}, {27, 18, 28}};
static const Pair kPairs[3] = {{1, true, -5}, {2, false, 1LL << 40}, {3, true, 0}};

inline uint64_t mix(uint64_t hash, uint64_t word) { return (hash << 7 | hash >> 57) ^ word; }

uint64_t streaming(uint32_t n, const uint64_t* source, uint64_t* sink) {
#pragma HLS INLINE off
  uint64_t sum = 0;
stream_words:
  for (uint32_t i = 0; i < n; ++i) {
#pragma HLS PIPELINE II=1
    const uint64_t word = source[i + 3];
    sum += word;
    sink[n % 4 + i] = word * word + sum;
  }
  return sum;
}

uint64_t single_transfers(uint32_t n, const uint64_t* source, uint64_t* sink) {
#pragma HLS INLINE off
  uint64_t at = n;
  for (uint32_t i = 0; i < n % 8; ++i) {
    at = source[at % 512];
    if (at % 4 != 0) sink[2 * i] = at;
  }
  return at;
}

uint64_t exits(uint32_t n, const uint64_t* source, uint64_t* sink) {
#pragma HLS INLINE off
  uint64_t hash = source[0];
  int64_t steps = -3;
  for (uint32_t row = 0; row < n % 16; ++row) {
    uint32_t column = 0;
    do {
      hash = mix(hash, column) + row;
      if (hash % 8 == 1) continue;
      if (hash % 16 == 2) break;
      if (hash % 128 == 4) return hash;
      ++steps;
    } while (++column < row);
    sink[row] = hash;
  }
  switch (hash % 8) {
    case 0:
      steps *= -9;
      [[clang::fallthrough]];
    case 1:
    case 5:
      return steps / 4;
    default:
      return steps % 8 + __builtin_clz(static_cast<uint32_t>(hash) | 1);
  }
}

uint64_t early_exit_from_pipeline(uint32_t n, const uint64_t* source, uint64_t* sink) {
#pragma HLS INLINE off
  uint64_t hash = source[0];
  uint32_t i = 0;
  for (; i < n; ++i) {
#pragma HLS PIPELINE II=3
    hash = mix(hash, i);
    if (hash % 32 == 3) {
      hash = hash * hash;
      break;
    }
  }
  sink[0] = i;
  return hash;
}

uint64_t tables(uint32_t n, const uint64_t* source, uint64_t* sink) {
#pragma HLS INLINE off
  for (uint32_t i = 0; i < n; ++i) {
#pragma HLS PIPELINE II=1
    const uint64_t word = source[i];
    const Pair pair = kPairs[word % 2 + (word >> 9) % 2];
    sink[i] = kSigned[word % 4 + 1] * kBytes[word >> 63][i % 64 + 8] + (pair.flag ? pair.value : 7);
  }
  return kSigned[0];
}

uint64_t register_arrays(uint32_t n, const uint64_t* source, uint64_t* sink) {
#pragma HLS INLINE off
  uint32_t counts[3][5] = {};
#pragma HLS ARRAY_PARTITION variable=counts type=complete dim=0
  for (uint32_t i = 0; i < n; ++i) {
#pragma HLS PIPELINE II=1
    const uint64_t word = source[i];
    counts[word % 2 + i % 2][(word >> 8) % 4 + 1] += i;
  }
  uint64_t hash = 0;
  for (const auto& row : counts) {
#pragma HLS UNROLL
    for (const uint32_t count : row) {
#pragma HLS UNROLL
      hash = mix(hash, count);
    }
  }
  sink[0] = hash;
  return counts[n % 2][n % 4];
}

uint64_t banked_memories(uint32_t n, const uint64_t* source, uint64_t* sink) {
#pragma HLS INLINE off
  static Pair pairs[128];
#pragma HLS ARRAY_PARTITION variable=pairs type=cyclic factor=4
  static uint32_t grid[64][3];
#pragma HLS ARRAY_PARTITION variable=grid type=block factor=2 dim=1
#pragma HLS BIND_STORAGE variable=grid type=ram_1wnr impl=lutram
  for (uint32_t i = 0; i < n; ++i) {
#pragma HLS PIPELINE II=1
    const uint64_t word = source[i];
    if (word % 2 == 0) {
      pairs[i % 128] = {static_cast<uint16_t>(word >> 3), true, static_cast<int64_t>(word)};
    } else {
      pairs[(word >> 5) % 128].tag = i;
    }
    grid[i % 64][word % 2 + i % 2] = word >> 20;
  }
  for (uint32_t i = 0; i < 32; ++i) {
#pragma HLS PIPELINE II=1
    uint64_t hash = grid[i][0] + grid[i + 1][2] + grid[63 - i][1];
    for (uint32_t lane = 0; lane < 4; ++lane) {
      const Pair& pair = pairs[4 * i + lane];
      hash = mix(hash, pair.flag ? pair.value : pair.tag);
    }
    sink[i] = hash;
  }
  return 0;
}

// Each iteration may read what the one before wrote.
uint64_t histogram(uint32_t n, const uint64_t* source, uint64_t* sink) {
#pragma HLS INLINE off
  static uint32_t bins[4];
  for (uint32_t i = 0; i < n; ++i) {
#pragma HLS PIPELINE II=2
    bins[source[i] % 4] += i;
  }
  for (uint32_t i = 0; i < 4; ++i) sink[i] = bins[i];
  return 0;
}

uint64_t feedback_through_delay_line(uint32_t n, const uint64_t* source, uint64_t* sink) {
#pragma HLS INLINE off
  uint64_t line[5] = {9, 9, 9, 9, 9};
#pragma HLS ARRAY_PARTITION variable=line type=complete
  for (uint32_t i = 0; i < n; ++i) {
#pragma HLS PIPELINE II=1
    const uint64_t next = line[4] * line[4] + source[i];
    sink[i] = next ^ line[1];
    for (int k = 4; k > 0; --k) line[k] = line[k - 1];
    line[0] = next;
  }
  return line[2];
}

// The claim holds for n % 16 from 8 up.
uint64_t feedback_through_memory(uint32_t n, const uint64_t* source, uint64_t* sink) {
#pragma HLS INLINE off
  static uint64_t history[256];
  for (uint32_t i = 0; i < 100; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS DEPENDENCE variable=history type=inter direction=RAW distance=8 dependent=true
    const uint64_t next = history[i] * history[i] + source[i];
    history[i + n % 16] = next;
    sink[i] = next;
  }
  return 0;
}

uint64_t registered_uram(uint32_t n, const uint64_t* source, uint64_t* sink) {
#pragma HLS INLINE off
  static uint64_t deep[4096];
#pragma HLS BIND_STORAGE variable=deep type=ram_s2p impl=uram latency=2
fill_deep:
  for (uint32_t i = 0; i < n; ++i) {
#pragma HLS PIPELINE II=1
    deep[7 * i] = source[i];
  }
read_deep:
  for (uint32_t i = 0; i < n; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS DEPENDENCE variable=deep type=inter dependent=false
    sink[i] = deep[7 * i] + i;
    deep[7 * i] = i;
  }
  return deep[deep[7] % 4096] ^ deep[n];
}

inline uint64_t scramble(uint64_t words[], uint32_t count, Pair& tally) {
#pragma HLS INLINE off
  for (uint32_t i = 0; i < count; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS DEPENDENCE variable=words type=inter dependent=false
    words[i] = mix(words[i], i + tally.tag);
  }
  tally.value -= count;
  return words[0];
}

uint64_t shared_engine(uint32_t n, const uint64_t* source, uint64_t* sink) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function instances=scramble limit=1
  static uint64_t small[8];
  static uint64_t rows[2][128];
  Pair first = {static_cast<uint16_t>(source[0]), false, 5};
  Pair second = {3, true, 0};
  const uint64_t before = scramble(small, 8, first);
  for (uint32_t i = 0; i < n % 4; ++i) sink[i] = scramble(rows[i % 2], 100 + i, second);
  const uint64_t after = n % 2 == 0 ? scramble(small + 3, 2, second) : 1;
  return mix(before, after) + mix(first.value, second.value);
}

uint64_t overlapping_calls(uint32_t n, const uint64_t* source, uint64_t* sink) {
#pragma HLS INLINE off
  static uint64_t left[512];
  static uint64_t right[512];
  Pair first = {1, false, 0};
  Pair second = {2, false, 0};
  const uint64_t a = scramble(left, n, first);
  const uint64_t b = scramble(right, n / 2, second);
  sink[0] = source[0] + first.value + second.value;
  return a + b;
}

inline uint64_t fold(const uint64_t words[], uint32_t count) {
#pragma HLS INLINE off
  uint64_t hash = 0;
  for (uint32_t i = 0; i < count; ++i) {
#pragma HLS PIPELINE II=1
    hash = mix(hash, words[i]);
  }
  return hash;
}

uint64_t ping_pong(uint32_t n, const uint64_t* source, uint64_t* sink) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function instances=scramble limit=1
#pragma HLS ALLOCATION function instances=fold limit=1
  static uint64_t ping[512];
  static uint64_t pong[512];
  Pair tally = {static_cast<uint16_t>(source[0]), false, 0};
  for (uint32_t turn = 0; turn < 4; ++turn) {
    uint64_t hash = 0;
    if (turn % 2 == 0) {
      scramble(ping, n, tally);
      hash = fold(pong, n);
    } else {
      scramble(pong, n, tally);
      hash = fold(ping, n);
    }
    sink[turn] = hash;
  }
  return tally.value;
}

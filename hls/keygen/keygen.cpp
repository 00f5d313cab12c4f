// Key generation (specification, algorithm 4): draws candidates until one leads to a key pair.
#include "keygen/keygen.hpp"

#include <cstdint>

#include "common/key_codec.hpp"
#include "common/key_quotients.hpp"
#include "keygen/candidate.hpp"
#include "keygen/solver.hpp"

namespace falcon {
namespace keygen_core {
namespace {

Status check_arguments(uint32_t n, uint32_t seed_len, uint32_t public_key_capacity,
                       uint32_t private_key_capacity) {
  const Degree degree = {n == kMaxN};
  if (n != degree.n()) return kBadDegree;
  if (seed_len == 0 || seed_len > kMaxSeedBytes) return kBadSeedLength;
  const bool has_room = public_key_capacity >= degree.public_key_bytes() &&
                        private_key_capacity >= degree.private_key_bytes();
  return has_room ? kOk : kOutputTooSmall;
}

void take_big_f(Degree degree, const uint32_t store[kStoreWords], int8_t big_f[kMaxN]) {
#pragma HLS INLINE
take_big_f:
  for (uint32_t i = 0; i < degree.n(); ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=512 max=1024
    big_f[i] = static_cast<int8_t>(store[kBigFAddress + i]);
  }
}

// Returns the number of candidates drawn. It owns the memories, and wipes them before it returns.
// A refused job wipes them too, which is how a host clears what an interrupted job has left.
uint32_t generate(bool refused, Degree degree, const Beat* seed, uint32_t seed_len,
                  Beat* public_key, Beat* private_key) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function limit=1 instances=shake256<kChunkBufferBeats,DrawSink>
#pragma HLS ALLOCATION function instances=run_task limit=1
  static uint64_t stream[kStreamWords];
  static int8_t f[kMaxN];
  static int8_t g[kMaxN];
  static int8_t big_f[kMaxN];
  static int8_t unused_quotient[kMaxN];
  static uint16_t h[kMaxN];
  static NttMemory<kNttLanes> residues;
  static uint32_t store[kStoreWords];
  static LeftOperand left;
  static RightOperands right;
  static Spectra spectra;
  static GcdMemory gcd_first;
  static GcdMemory gcd_second;
  static GcdMemory gcd_modulus;
  static Beat encoding[kPrivateKeyBeats];
#pragma HLS ARRAY_PARTITION variable=stream type=cyclic factor=2
#pragma HLS ARRAY_PARTITION variable=residues type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=residues type=complete dim=2
#pragma HLS ARRAY_PARTITION variable=left type=complete dim=2
#pragma HLS ARRAY_PARTITION variable=right type=complete dim=2
#pragma HLS ARRAY_PARTITION variable=spectra type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=gcd_first type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=gcd_second type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=gcd_modulus type=complete dim=1
#ifndef FALCON_PRESET_SMALL
#pragma HLS BIND_STORAGE variable=spectra type=ram_1wnr impl=uram
#endif

  StreamPosition position{};
  uint32_t candidates = 0;
  bool found = false;
try_candidates:
  while (!refused && !found) {
#pragma HLS LOOP_TRIPCOUNT min=1 max=200 avg=15
    draw_candidate(degree, seed, seed_len, position, stream, f, g, store);
    ++candidates;
    // F is still all zeros, so the quotients can only fail for want of an inverse of f.
    found =
        is_short(degree, f, g) &&
        run_task(kTestNorm, degree, store, left, right, spectra, gcd_first, gcd_second,
                 gcd_modulus) &&
        key_quotients<kNttLanes, 1>(f, g, big_f, degree, residues, h, unused_quotient) == kOk &&
        run_task(kSolve, degree, store, left, right, spectra, gcd_first, gcd_second, gcd_modulus);
  }

  if (found) {
    take_big_f(degree, store, big_f);
    encode_public_key(h, degree, encoding);
    copy_beats(encoding, public_key, beats_for(degree.public_key_bytes()));
    encode_private_key(f, g, big_f, degree, encoding);
    copy_beats(encoding, private_key, beats_for(degree.private_key_bytes()));
  }

  const uint64_t no_nonce[kNonceWords] = {};
  shake256<kChunkBufferBeats, DrawSink>(kShakeWipe, no_nonce, seed, kChunkBufferBeats * kBeatBytes,
                                        0, stream);
  wipe_ntt_memory<kNttLanes>(residues);
wipe_memories:
  for (uint16_t i = 0; i < kStoreWords; ++i) {
#pragma HLS PIPELINE II=1
    store[i] = 0;
    spectra[i % kSpectrumBanks][row_of(i)] = {kZero, kZero};
    left[i / kLanes % kOperandRows][i % kLanes] = 0;
    right[i / kLanes % (2 * kOperandRows)][i % kLanes] = 0;
    f[i % kMaxN] = g[i % kMaxN] = big_f[i % kMaxN] = unused_quotient[i % kMaxN] = 0;
    h[i % kMaxN] = 0;
    if (i < kGcdWords) {
      gcd_word(gcd_first, i / kGcdPairWords, i) = 0;
      gcd_word(gcd_second, i / kGcdPairWords, i) = 0;
      gcd_word(gcd_modulus, i / kGcdPairWords, i) = 0;
    }
    if (i < kStreamWords) stream[i] = 0;
    if (i < kPrivateKeyBeats) encoding[i] = {0, 0};
  }
  static_assert(kStoreWords >= 2 * kOperandRows * kLanes, "the store must be the longest memory");
  return candidates;
}

}  // namespace
}  // namespace keygen_core
}  // namespace falcon

uint32_t keygen(uint32_t degree, const falcon::Beat* seed, uint32_t seed_len,
                falcon::Beat* public_key, uint32_t public_key_capacity, falcon::Beat* private_key,
                uint32_t private_key_capacity) {
  using namespace falcon;
#pragma HLS INTERFACE m_axi port=seed bundle=gmem0 offset=slave depth=kCosimDataBeats
#pragma HLS INTERFACE m_axi port=public_key bundle=gmem1 offset=slave depth=kCosimKeyBeats
#pragma HLS INTERFACE m_axi port=private_key bundle=gmem1 offset=slave depth=kCosimKeyBeats
#pragma HLS AGGREGATE variable=seed
#pragma HLS AGGREGATE variable=public_key
#pragma HLS AGGREGATE variable=private_key
#pragma HLS INTERFACE s_axilite port=degree bundle=control
#pragma HLS INTERFACE s_axilite port=seed bundle=control
#pragma HLS INTERFACE s_axilite port=seed_len bundle=control
#pragma HLS INTERFACE s_axilite port=public_key bundle=control
#pragma HLS INTERFACE s_axilite port=public_key_capacity bundle=control
#pragma HLS INTERFACE s_axilite port=private_key bundle=control
#pragma HLS INTERFACE s_axilite port=private_key_capacity bundle=control
#pragma HLS INTERFACE s_axilite port=return bundle=control
  const Status status =
      keygen_core::check_arguments(degree, seed_len, public_key_capacity, private_key_capacity);
  const uint32_t candidates = keygen_core::generate(status != kOk, Degree{degree == kMaxN}, seed,
                                                    seed_len, public_key, private_key);
  return result_word(status, candidates);
}

// Key generation (specification, algorithm 4): draws candidates until one leads to a key pair.
#include "keygen/keygen.hpp"

#include <cstdint>

#include "keygen/candidate.hpp"
#include "keygen/key_pair.hpp"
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

enum Outcome : uint8_t { kSearching, kFound, kDamaged };

struct Search {
  Candidate candidate;
  uint32_t candidates;
  bool has_draws;
  Outcome outcome;
};

// Goes through one refill's draws, and stops early at a key pair, which it leaves in `encodings`.
// A `derive` and the task that follows it overlap.
Search search(Search state, Degree degree, const uint16_t pairs[kDrawPairs], Key& key,
              NttMemory<kNttLanes> residues, Beat encodings[kEncodingBeats], Store store,
              LeftOperand left, RightOperands right, Spectra spectra, GcdMemory gcd_first,
              GcdMemory gcd_second, GcdMemory gcd_modulus) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function instances=run_task limit=1
#pragma HLS ALLOCATION function instances=derive limit=1
  auto at = exactly<uint16_t>(state.has_draws ? 0 : coefficients_in_refill(degree));
try_candidates:
  while (at != coefficients_in_refill(degree) && state.outcome == kSearching) {
#pragma HLS LOOP_TRIPCOUNT min=2 max=8
    at += gather(state.candidate, at, degree, pairs, key.f, key.g, store);
    if (state.candidate.is_damaged) state.outcome = kDamaged;
    if (state.candidate.is_damaged || !state.candidate.is_complete(degree)) continue;
    ++state.candidates;
    const bool is_short = state.candidate.is_short();
    state.candidate = {};
    if (!is_short || !run_task(kEstimateNorm, degree, store, left, right, spectra, gcd_first,
                               gcd_second, gcd_modulus)) {
      continue;
    }

    // There is no F yet, and a reset can leave an earlier one: the test of G means nothing here.
    const Derived quotient = derive(kDivide, degree, key, residues, encodings);
    const bool is_small = run_task(kTestNorm, degree, store, left, right, spectra, gcd_first,
                                   gcd_second, gcd_modulus);
    if (quotient.status == kKeyNotInvertible || !is_small ||
        !run_task(kSolve, degree, store, left, right, spectra, gcd_first, gcd_second,
                  gcd_modulus)) {
      continue;
    }
    take_big_f(degree, store, key.big_f);

    // The pair is encoded before and after a second division. A fault in f, g or F before the first
    // encoding leaves no short G, and one in h, or any later one, makes the encodings differ.
    const Derived first = derive(kEncodeAndDivide, degree, key, residues, encodings);
    const bool is_solved = run_task(kCheckEquation, degree, store, left, right, spectra, gcd_first,
                                    gcd_second, gcd_modulus);
    const Derived second = derive(kEncode, degree, key, residues, encodings);
    const bool is_still_small = run_task(kConfirmNorm, degree, store, left, right, spectra,
                                         gcd_first, gcd_second, gcd_modulus);
    const bool is_sound = first.status == kOk && first.digest == second.digest && is_still_small;
    if (is_solved) state.outcome = is_sound ? kFound : kDamaged;
  }
  state.has_draws = true;
  return state;
}

void wipe_solver(Store store, LeftOperand left, RightOperands right, Spectra spectra,
                 GcdMemory gcd_first, GcdMemory gcd_second, GcdMemory gcd_modulus,
                 uint16_t ping[kDrawPairs], uint16_t pong[kDrawPairs]) {
#pragma HLS INLINE off
  static_assert(kStoreRows >= kSpectrumPoints, "the store must be the longest memory");
wipe_memories:
  for (uint16_t i = 0; i < kStoreRows; ++i) {
#pragma HLS PIPELINE II=1
  wipe_banks:
    for (uint32_t bank = 0; bank < kBanks; ++bank) {
#pragma HLS UNROLL
      store[bank][i] = 0;
      spectra[bank][i % (kSpectrumPoints / kBanks)] = {kZero, kZero};
    }
  wipe_lanes:
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
#pragma HLS UNROLL
      left[i % kOperandRows][lane] = 0;
      right[0][i % kRightRows][lane] = 0;
      if (kBanks == 2) right[kBanks - 1][i % kRightRows][lane] = 0;
    }
    if (i < kGcdWords) {
      gcd_word(gcd_first, i / kGcdPairWords, i) = 0;
      gcd_word(gcd_second, i / kGcdPairWords, i) = 0;
      gcd_word(gcd_modulus, i / kGcdPairWords, i) = 0;
    }
    if (i < kDrawPairs) ping[i] = pong[i] = 0;
  }
}

// Returns the result word. It owns the memories, and wipes them before it returns.
// A refused job wipes them too, which is how a host clears what an interrupted job has left.
uint32_t generate(Status refusal, Degree degree, const Beat* seed, uint32_t seed_len,
                  Beat* public_key, Beat* private_key) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function instances=refill limit=1
#pragma HLS ALLOCATION function instances=search limit=1
  static uint16_t ping[kDrawPairs];
  static uint16_t pong[kDrawPairs];
  static Key key;
  static NttMemory<kNttLanes> residues;
  static Beat encodings[kEncodingBeats];
  static Store store;
  static LeftOperand left;
  static RightOperands right;
  static Spectra spectra;
  static GcdMemory gcd_first;
  static GcdMemory gcd_second;
  static GcdMemory gcd_modulus;
#pragma HLS ARRAY_PARTITION variable=residues type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=residues type=complete dim=2
#pragma HLS ARRAY_PARTITION variable=store type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=left type=complete dim=2
#pragma HLS ARRAY_PARTITION variable=right type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=right type=complete dim=3
#pragma HLS ARRAY_PARTITION variable=spectra type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=gcd_first type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=gcd_second type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=gcd_modulus type=complete dim=1
#if FALCON_BANKS == 2
#pragma HLS BIND_STORAGE variable=spectra type=ram_1wnr impl=uram
#endif

  Search state = {};
  bool in_ping = false;
refills:
  while (refusal == kOk && state.outcome == kSearching) {
#pragma HLS PIPELINE off
#pragma HLS LOOP_TRIPCOUNT min=2 max=200 avg=15
    // One buffer is filled while the other is searched.
    const ShakeCommand command = state.has_draws ? kShakeMore : kShakeData;
    if (in_ping) {
      refill(command, seed, seed_len, pong);
      state = search(state, degree, ping, key, residues, encodings, store, left, right, spectra,
                     gcd_first, gcd_second, gcd_modulus);
    } else {
      refill(command, seed, seed_len, ping);
      state = search(state, degree, pong, key, residues, encodings, store, left, right, spectra,
                     gcd_first, gcd_second, gcd_modulus);
    }
    in_ping = !in_ping;
  }

  // These two overlap.
  finish_key(state.outcome == kFound, degree, key, residues, encodings, public_key, private_key);
  wipe_solver(store, left, right, spectra, gcd_first, gcd_second, gcd_modulus, ping, pong);
  refill(kShakeWipe, seed, kChunkBufferBeats * kBeatBytes, ping);
  return state.outcome == kDamaged ? result_word(kCoreFault, static_cast<uint32_t>(Check::kResult))
                                   : result_word(refusal, state.candidates);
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
  return keygen_core::generate(status, Degree{degree == kMaxN}, seed, seed_len, public_key,
                               private_key);
}

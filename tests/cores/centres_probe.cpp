// Records the centre and width of every sample of a signer, and of the reference.
#include <cstdint>
#include <unordered_set>
#include <vector>

#include "stages/sign/sampler.hpp"

namespace {

using Sampler = int (*)(void*, uint64_t, uint64_t);
Sampler real_sampler;
std::vector<uint64_t> calls_seen;
std::unordered_set<uint64_t> fixed;

template <typename... Rest>
falcon::sign::Pair recorded_round(falcon::sign::Pair pair, const falcon::sign::Trials& trials,
                                  falcon::Complex centres, falcon::Binary64 inverse_sigma,
                                  Rest... rest) {
  const falcon::sign::Pair next =
      falcon::sign::sample_round(pair, trials, centres, inverse_sigma, rest...);
  if (next.has_im) {
    calls_seen.insert(calls_seen.end(),
                      {centres.re.bits, inverse_sigma.bits, centres.im.bits, inverse_sigma.bits});
  }
  return next;
}

// The signers that work in one loop fix something in every cycle, and their centres among it.
falcon::sign::Centre recorded_centre(falcon::Binary64 centre) {
  if (!centre.is_zero()) fixed.insert(centre.bits);
  return falcon::sign::fix_centre(centre);
}

}  // namespace

#define fix_centre recorded_centre
#define sample_round recorded_round
#if SIGNS_DYN
#include "sign_dyn/sign_dyn.cpp"
#elif SIGNS_BATCH
#include "sign_batch/sign_batch.cpp"
#define sign_tree sign_batch
#else
#include "sign_tree/sign_tree.cpp"
#endif

extern "C" {

// A copy of the reference that is linked behind this probe calls this in place of its own.
__attribute__((visibility("default"))) int falcon_inner_sampler(void* context, uint64_t centre,
                                                                uint64_t inverse_sigma) {
  calls_seen.insert(calls_seen.end(), {centre, inverse_sigma});
  return real_sampler(context, centre, inverse_sigma);
}

void forward_to(Sampler sampler) { real_sampler = sampler; }

uint32_t sign_empty_message(const falcon::Beat* key, uint32_t key_len, const falcon::Beat* entropy,
                            uint32_t entropy_len) {
  fixed.clear();
  falcon::Beat slot[falcon::sign::kSlotBeats];
#if SIGNS_DYN
  falcon::Beat public_key[falcon::kPublicKeyBeats];
  return sign_dyn(key, key_len, slot, 0, entropy, entropy_len, 0, slot, sizeof slot, public_key,
                  sizeof public_key, slot, 0, slot);
#else
  return sign_tree(key, key_len, slot, 0, entropy, entropy_len, 0, slot, sizeof slot, slot, 0,
                   slot);
#endif
}

bool was_fixed(uint64_t centre) { return fixed.count(centre) != 0; }

uint32_t take_calls(uint64_t* out, uint32_t room) {
  const uint32_t count = calls_seen.size();
  for (uint32_t i = 0; i < count && i < room; ++i) out[i] = calls_seen[i];
  calls_seen.clear();
  return count;
}
}

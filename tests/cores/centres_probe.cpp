// Records every centre that sign_tree samples around, and every one that the reference does.
#include <cstdint>
#include <vector>

#include "sign_tree/sampler.hpp"

namespace {

using Sampler = int (*)(void*, uint64_t, uint64_t);
Sampler real_sampler;
std::vector<uint64_t> centres_seen;

template <typename... Rest>
falcon::sign::Pair recorded_round(falcon::sign::Pair pair, const falcon::sign::Trials& trials,
                                  falcon::Complex centres, Rest... rest) {
  const falcon::sign::Pair next = falcon::sign::sample_round(pair, trials, centres, rest...);
  if (next.has_im) centres_seen.insert(centres_seen.end(), {centres.re.bits, centres.im.bits});
  return next;
}

}  // namespace

#define sample_round recorded_round
#include "sign_tree/sign_tree.cpp"

extern "C" {

// A copy of the reference that is linked behind this probe calls this in place of its own.
__attribute__((visibility("default"))) int falcon_inner_sampler(void* context, uint64_t centre,
                                                                uint64_t inverse_sigma) {
  centres_seen.push_back(centre);
  return real_sampler(context, centre, inverse_sigma);
}

void forward_to(Sampler sampler) { real_sampler = sampler; }

uint32_t sign_empty_message(const falcon::Beat* key, uint32_t key_len, const falcon::Beat* entropy,
                            uint32_t entropy_len) {
  falcon::Beat slot[falcon::sign::kSlotBeats];
  return sign_tree(key, key_len, slot, 0, entropy, entropy_len, 0, slot, sizeof slot, slot, 0,
                   slot);
}

uint32_t take_centres(uint64_t* out, uint32_t room) {
  const uint32_t count = centres_seen.size();
  for (uint32_t i = 0; i < count && i < room; ++i) out[i] = centres_seen[i];
  centres_seen.clear();
  return count;
}
}

// The keygen core against falcon_keygen_make.
#include "keygen/keygen.hpp"

#include "harness.hpp"

using namespace falcon;
using namespace fuzz;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Input input(data, size);
  const uint32_t n = input.number(4);
  Buffer public_key(input.number(2));
  Buffer private_key(input.number(2));
  const Bytes seed = input.rest();
  const Status status =
      status_of(keygen(n, Buffer(seed).beats(), seed.size(), public_key.beats(), public_key.size(),
                       private_key.beats(), private_key.size()));

  const Degree degree = {n == 1024};
  Bytes expected_public(degree.public_key_bytes());
  Bytes expected_private(degree.private_key_bytes());
  const bool bad_degree = n != degree.n();
  const bool bad_seed = seed.empty() || seed.size() > kMaxSeedBytes;
  const bool no_room =
      public_key.size() < expected_public.size() || private_key.size() < expected_private.size();
  if (bad_degree || bad_seed || no_room) {
    REQUIRE((bad_degree && status == kBadDegree) || (bad_seed && status == kBadSeedLength) ||
            (no_room && status == kOutputTooSmall));
    return 0;
  }
  REQUIRE(status == kOk);
  REQUIRE(falcon_keygen_make(Shake().absorb(seed).squeezing(), degree.logn(),
                             expected_private.data(), expected_private.size(),
                             expected_public.data(), expected_public.size(), scratch(),
                             kScratchBytes) == 0);
  REQUIRE(public_key.bytes(0, expected_public.size()) == expected_public);
  REQUIRE(private_key.bytes(0, expected_private.size()) == expected_private);
  return 0;
}

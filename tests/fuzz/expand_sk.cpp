// The expand_sk core against falcon_expand_privkey and falcon_make_public.
#include "expand_sk/expand_sk.hpp"

#include "harness.hpp"

using namespace falcon;
using namespace fuzz;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Input input(data, size);
  Buffer expanded(size_t{input.number(2)} * 2);
  Buffer public_key(input.number(2));
  const Bytes key = input.rest();
  const Status status =
      status_of(expand_sk(Buffer(key).beats(), key.size(), expanded.beats(), expanded.size(),
                          public_key.beats(), public_key.size()));

  Bytes expected(kExpandedHeaderBytes + Degree{true}.expanded_key_bytes());
  if (!names_a_degree(key) || falcon_expand_privkey(expected.data(), expected.size(), key.data(),
                                                    key.size(), scratch(), kScratchBytes) != 0) {
    REQUIRE(status != kOk);
    return 0;
  }
  const Degree degree = {key[0] % 16 == 10};
  if (expanded.size() < degree.expanded_key_bytes() ||
      public_key.size() < degree.public_key_bytes()) {
    REQUIRE(status == kOutputTooSmall);
    return 0;
  }
  REQUIRE(status == kOk);
  REQUIRE(expanded.bytes(0, degree.expanded_key_bytes()) ==
          slice(expected, kExpandedHeaderBytes, degree.expanded_key_bytes()));
  Bytes expected_public(degree.public_key_bytes());
  REQUIRE(falcon_make_public(expected_public.data(), expected_public.size(), key.data(), key.size(),
                             scratch(), kScratchBytes) == 0);
  REQUIRE(public_key.bytes(0, expected_public.size()) == expected_public);
  return 0;
}

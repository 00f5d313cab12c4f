// The sign_tree core against the reference, on single jobs and on batches.
#include "sign_tree/sign_tree.hpp"

#include "tree_signers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  return fuzz::try_tree_signer(sign_tree, data, size);
}

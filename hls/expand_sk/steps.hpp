// Key expansion, arranged so that the bus is busy from the moment that the basis is ready.
#ifndef FALCON_EXPAND_SK_STEPS_HPP
#define FALCON_EXPAND_SK_STEPS_HPP

#include <cstdint>

#include "expand_sk/integers.hpp"
#include "expand_sk/ldl.hpp"

namespace falcon {
namespace expand {

inline void wipe_work(Basis& basis, Gram gram, Diagonals& diagonals) {
#pragma HLS INLINE off
work_words:
  for (uint32_t i = 0; i < 4 * kPolynomialCells; ++i) {
#pragma HLS PIPELINE II=1
    basis.even[i] = {};
    basis.odd[i] = {};
    diagonals.even[i] = {};
    diagonals.odd[i] = {};
    gram[0][i % kPolynomialCells] = {};
    gram[1][i % kPolynomialCells] = {};
    gram[2][i % kPolynomialCells] = {};
  }
}

// `status` is that of decoding the key.
static inline Status expand_key(Status status, Degree degree, Integers& key, Beat* expanded_key,
                                Beat* public_key) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function instances=load_polynomial limit=1
#pragma HLS ALLOCATION function instances=transform_basis limit=1
#pragma HLS ALLOCATION function instances=decompose_subtree limit=1
#pragma HLS ALLOCATION function instances=write_tree limit=1
#pragma HLS ALLOCATION function instances=wipe_work limit=1
#pragma HLS ALLOCATION function instances=wipe_tree limit=1
#pragma HLS ALLOCATION function limit=1 instances=keys::finish_integers<kWidth,kNttLanes>
  static Basis basis;
  static Gram gram;
  static Diagonals diagonals;
  static Tree first_tree;
  static Tree second_tree;
  static Leaves first_leaves;
  static Leaves second_leaves;
#pragma HLS ARRAY_PARTITION variable=gram type=complete dim=1
#pragma HLS BIND_STORAGE variable=basis.even type=ram_s2p impl=uram
#pragma HLS BIND_STORAGE variable=basis.odd type=ram_s2p impl=uram
#pragma HLS BIND_STORAGE variable=first_tree.even type=ram_s2p impl=uram
#pragma HLS BIND_STORAGE variable=first_tree.odd type=ram_s2p impl=uram
#pragma HLS BIND_STORAGE variable=second_tree.even type=ram_s2p impl=uram
#pragma HLS BIND_STORAGE variable=second_tree.odd type=ram_s2p impl=uram
  if (status == kOk) {
    load_polynomial(key.f, kSmallF, degree, basis);
    load_polynomial(key.g, kSmallG, degree, basis);
    load_polynomial(key.big_f, kBigF, degree, basis);

    // From here on, the calls of a group share no memory and run at the same time.
    transform_basis(kBeforeG, degree, basis, gram);
    status = recover_big_g(degree, key);
  }
  if (status != kOk) {
    keys::finish_integers<kWidth>(false, degree, key, public_key);
    wipe_work(basis, gram, diagonals);
    wipe_tree(first_tree, first_leaves);

    wipe_tree(second_tree, second_leaves);
    return status;
  }
  load_polynomial(key.big_g, kBigG, degree, basis);

  transform_basis(kAfterG, degree, basis, gram);

  decompose_subtree(kFirstSubtree, degree, gram, diagonals, first_tree, first_leaves);
  write_basis(degree, basis, expanded_key);
  keys::finish_integers<kWidth>(true, degree, key, public_key);

  decompose_subtree(kSecondSubtree, degree, gram, diagonals, second_tree, second_leaves);
  write_tree(kFirstSubtree, degree, first_tree, first_leaves, expanded_key);

  write_tree(kSecondSubtree, degree, second_tree, second_leaves, expanded_key);
  wipe_work(basis, gram, diagonals);
  return kOk;
}

}  // namespace expand
}  // namespace falcon

#endif  // FALCON_EXPAND_SK_STEPS_HPP

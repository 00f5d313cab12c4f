// Key expansion, arranged so that ffLDL and the bus start before G is transformed.
#ifndef FALCON_EXPAND_SK_STEPS_HPP
#define FALCON_EXPAND_SK_STEPS_HPP

#include <cstdint>

#include "expand_sk/integers.hpp"
#include "expand_sk/ldl.hpp"

namespace falcon {
namespace expand {

inline void wipe_work(Basis& basis, Cell terms[kPolynomialCells], Gram& gram,
                      Diagonals& diagonals) {
#pragma HLS INLINE off
work_words:
  for (uint32_t i = 0; i < 4 * kPolynomialCells; ++i) {
#pragma HLS PIPELINE II=1
    basis.even[i] = {};
    basis.odd[i] = {};
    diagonals.even[i] = {};
    diagonals.odd[i] = {};
    terms[i % kPolynomialCells] = {};
    gram.g00[i % kPolynomialCells] = {};
    gram.g01[i % kPolynomialCells] = {};
    gram.g11[i % kPolynomialCells] = {};
  }
}

// `status` is that of decoding the key.
static inline Status expand_key(Status status, Degree degree, Integers& key, Beat* expanded_key,
                                Beat* public_key) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function instances=run_quotient_steps limit=1
#pragma HLS ALLOCATION function instances=transform_basis limit=1
#pragma HLS ALLOCATION function instances=decompose_subtree limit=1
#pragma HLS ALLOCATION function instances=write_tree limit=1
#pragma HLS ALLOCATION function instances=wipe_work limit=1
#pragma HLS ALLOCATION function instances=finish_integers limit=1
  static Basis basis;
  static Cell terms[kPolynomialCells];
  static Gram gram;
  static Gram no_gram;  // never touched: a call that is given `gram` could not run beside ffLDL
  static Diagonals diagonals;
  static Tree tree;
  static Leaves leaves;
#pragma HLS BIND_STORAGE variable=basis.even type=ram_s2p impl=uram
#pragma HLS BIND_STORAGE variable=basis.odd type=ram_s2p impl=uram
#pragma HLS BIND_STORAGE variable=tree.even type=ram_s2p impl=uram
#pragma HLS BIND_STORAGE variable=tree.odd type=ram_s2p impl=uram
  if (status == kOk) {
    // The calls of a group share no memory and run at the same time.
    transform_basis(kFirstRow, degree, key.quarters, basis, terms, gram);
    run_quotient_steps(0, kMiddleStep, degree, key.residues);

    decompose_subtree(kFirstSubtree, degree, gram, diagonals, tree, leaves);
    transform_basis(kOnlyBigF, degree, key.quarters, basis, terms, no_gram);
    const bool is_invertible =
        run_quotient_steps(kMiddleStep, kQuotientSteps, degree, key.residues);

    if (!collect_big_g(degree, key)) status = kKeyInconsistent;
    if (!is_invertible) status = kKeyNotInvertible;
  }
  if (status != kOk) {
    finish_integers(false, degree, key, public_key);
    wipe_work(basis, terms, gram, diagonals);
    wipe_tree(tree, leaves);
    return status;
  }
  transform_basis(kWithBigG, degree, key.quarters, basis, terms, gram);
  write_tree(span_of(kFirstSubtree, degree), tree, leaves, expanded_key);

  decompose_subtree(kSecondSubtree, degree, gram, diagonals, tree, leaves);
  write_basis(degree, basis, expanded_key);
  finish_integers(true, degree, key, public_key);

  write_tree(span_of(kSecondSubtree, degree), tree, leaves, expanded_key);
  wipe_work(basis, terms, gram, diagonals);

  write_tree(span_of(kRoot, degree), tree, leaves, expanded_key);
  return kOk;
}

}  // namespace expand
}  // namespace falcon

#endif  // FALCON_EXPAND_SK_STEPS_HPP

#include "expand_sk/expand_sk.hpp"

#include <cstdint>

#include "expand_sk/datapath.hpp"
#include "expand_sk/integers.hpp"
#include "expand_sk/write_key.hpp"

using namespace falcon;
using namespace falcon::expand;
using namespace falcon::keys;

uint32_t expand_sk(const Beat* private_key, uint32_t private_key_len, Beat* expanded_key,
                   uint32_t expanded_key_capacity, Beat* public_key, uint32_t public_key_capacity) {
#pragma HLS INTERFACE m_axi port=private_key bundle=gmem0 offset=slave depth=kCosimKeyBeats
#pragma HLS INTERFACE m_axi port=public_key bundle=gmem0 offset=slave depth=kCosimKeyBeats
#pragma HLS INTERFACE m_axi port=expanded_key bundle=gmem1 offset=slave depth=kCosimExpandedKeyBeats
#pragma HLS INTERFACE s_axilite port=private_key bundle=control
#pragma HLS INTERFACE s_axilite port=private_key_len bundle=control
#pragma HLS INTERFACE s_axilite port=expanded_key bundle=control
#pragma HLS INTERFACE s_axilite port=expanded_key_capacity bundle=control
#pragma HLS INTERFACE s_axilite port=public_key bundle=control
#pragma HLS INTERFACE s_axilite port=public_key_capacity bundle=control
#pragma HLS INTERFACE s_axilite port=return bundle=control
#pragma HLS AGGREGATE variable=private_key
#pragma HLS AGGREGATE variable=public_key
#pragma HLS AGGREGATE variable=expanded_key
#pragma HLS ALLOCATION function instances=run_datapath limit=1
#pragma HLS ALLOCATION function instances=load_polynomial limit=1
#pragma HLS ALLOCATION function instances=finish_integers limit=1
#pragma HLS ALLOCATION function instances=wipe_work limit=1
  static Integers key;
  static Work work;
  static Tree tree;
  static Leaves leaves;
#pragma HLS ARRAY_PARTITION variable=key.f type=cyclic factor=kWidth
#pragma HLS ARRAY_PARTITION variable=key.g type=cyclic factor=kWidth
#pragma HLS ARRAY_PARTITION variable=key.big_f type=cyclic factor=kWidth
#pragma HLS ARRAY_PARTITION variable=key.big_g type=cyclic factor=kWidth
#pragma HLS ARRAY_PARTITION variable=key.h type=cyclic factor=kWidth
#pragma HLS ARRAY_PARTITION variable=key.residues type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=key.residues type=complete dim=2

  const uint8_t header = read_private_key(private_key, private_key_len, key.encoded);
  const Degree degree = degree_of_header(header);
  Status status = check_sizes(header, private_key_len, expanded_key_capacity, public_key_capacity);
  if (status == kOk) {
    status = decode_private_key<kWidth>(key.encoded, degree, key.f, key.g, key.big_f);
  }
  if (status == kOk) {
    load_polynomial(key.f, kSmallF, degree, work);
    load_polynomial(key.g, kSmallG, degree, work);
    load_polynomial(key.big_f, kBigF, degree, work);

    // From here on, the calls of a pair share no memory and run at the same time.
    run_datapath(degree, kBeforeG, work, tree, leaves);
    status = recover_big_g(degree, key);
  }
  if (status != kOk) {
    finish_integers(false, degree, key, public_key);
    wipe_work(work);
    wipe_tree(tree, leaves);
    return result_word(status, 0);
  }
  load_polynomial(key.big_g, kBigG, degree, work);

  run_datapath(degree, kAfterG, work, tree, leaves);
  finish_integers(true, degree, key, public_key);

  normalise_leaves(degree, leaves);
  write_basis(degree, work, expanded_key);

  write_tree(degree, tree, leaves, expanded_key);
  wipe_work(work);
  return result_word(kOk, degree.n());
}

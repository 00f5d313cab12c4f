#include "expand_sk/expand_sk.hpp"

#include <cstdint>

#include "expand_sk/datapath.hpp"
#include "expand_sk/integers.hpp"
#include "expand_sk/write_key.hpp"

using namespace falcon;
using namespace falcon::expand;

uint32_t expand_sk(const Beat* private_key, uint32_t private_key_len, Beat* expanded_key,
                   uint32_t expanded_key_capacity, Beat* public_key, uint32_t public_key_capacity) {
  // clang-format off
#pragma HLS INTERFACE m_axi port=private_key bundle=gmem0 offset=slave depth=kCosimKeyBeats
#pragma HLS INTERFACE m_axi port=public_key bundle=gmem0 offset=slave depth=kCosimKeyBeats
#pragma HLS INTERFACE m_axi port=expanded_key bundle=gmem1 offset=slave depth=kCosimExpandedKeyBeats max_write_burst_length=64
#pragma HLS INTERFACE s_axilite port=private_key bundle=control
#pragma HLS INTERFACE s_axilite port=private_key_len bundle=control
#pragma HLS INTERFACE s_axilite port=expanded_key bundle=control
#pragma HLS INTERFACE s_axilite port=expanded_key_capacity bundle=control
#pragma HLS INTERFACE s_axilite port=public_key bundle=control
#pragma HLS INTERFACE s_axilite port=public_key_capacity bundle=control
#pragma HLS INTERFACE s_axilite port=return bundle=control
#pragma HLS AGGREGATE variable=private_key compact=bit
#pragma HLS AGGREGATE variable=public_key compact=bit
#pragma HLS AGGREGATE variable=expanded_key compact=bit
#pragma HLS ALLOCATION function instances=run_datapath limit=1
#pragma HLS ALLOCATION function instances=load_polynomial limit=1
#pragma HLS ALLOCATION function instances=finish_integers limit=1
#pragma HLS ALLOCATION function instances=wipe_work limit=1
  // clang-format on
  static Beat encoded[kPrivateKeyBeats];
  static int8_t f[kMaxN], g[kMaxN], big_f[kMaxN], big_g[kMaxN];
  static uint16_t h[kMaxN];
  static NttMemory<kNttLanes> residues;
  static Complex work_even[kWorkWords], work_odd[kWorkWords];
  static Complex tree_even[kTreeWords], tree_odd[kTreeWords];
  static Binary64 left_leaves[kMaxPoints], right_leaves[kMaxPoints];
#pragma HLS ARRAY_PARTITION variable=f type=cyclic factor=kWidth
#pragma HLS ARRAY_PARTITION variable=g type=cyclic factor=kWidth
#pragma HLS ARRAY_PARTITION variable=big_f type=cyclic factor=kWidth
#pragma HLS ARRAY_PARTITION variable=big_g type=cyclic factor=kWidth
#pragma HLS ARRAY_PARTITION variable=h type=cyclic factor=kWidth
#pragma HLS ARRAY_PARTITION variable=residues type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=residues type=complete dim=2

  const uint8_t header = read_private_key(private_key, private_key_len, encoded);
  const Degree degree = degree_of_header(header);
  Status status = check_sizes(header, private_key_len, expanded_key_capacity, public_key_capacity);
  if (status == kOk) {
    status = decode_private_key<kWidth>(encoded, degree, f, g, big_f);
  }
  // Calls that stand together share no memory, and run at the same time.
  if (status == kOk) {
    load_polynomial(g, kSmallG, degree, work_even, work_odd);

    load_polynomial(f, kSmallF, degree, work_even, work_odd);

    load_polynomial(big_f, kBigF, degree, work_even, work_odd);

    run_datapath(degree, kBeforeG, work_even, work_odd, tree_even, tree_odd, left_leaves,
                 right_leaves);
    status = recover_big_g(f, g, big_f, degree, residues, h, big_g);
  }
  if (status != kOk) {
    finish_integers(false, degree, encoded, f, g, big_f, big_g, residues, h, public_key);
    wipe_work(work_even, work_odd);
    return result_word(status, 0);
  }
  load_polynomial(big_g, kBigG, degree, work_even, work_odd);

  run_datapath(degree, kAfterG, work_even, work_odd, tree_even, tree_odd, left_leaves,
               right_leaves);
  finish_integers(true, degree, encoded, f, g, big_f, big_g, residues, h, public_key);

  normalise_leaves(degree, left_leaves, right_leaves);
  write_basis(degree, work_even, work_odd, expanded_key);

  write_tree(degree, tree_even, tree_odd, left_leaves, right_leaves, expanded_key);
  wipe_work(work_even, work_odd);
  return result_word(kOk, degree.n());
}

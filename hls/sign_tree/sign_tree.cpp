// Falcon signing with an expanded key (specification, algorithm 10).
#include "sign_tree/sign_tree.hpp"

#include <cstdint>

#include "common/interface.hpp"
#include "common/params.hpp"
#include "sign_tree/walk.hpp"
#include "stages/sign/config.hpp"
#include "stages/sign/digest.hpp"
#include "stages/sign/encoder.hpp"
#include "stages/sign/job.hpp"
#include "stages/sign/key_loader.hpp"
#include "stages/sign/norm.hpp"

namespace falcon {
namespace sign {
namespace {

uint32_t sign_job(Job job, const Beat* key, const Beat* message, const Beat* entropy,
                  uint32_t format, Degree degree, Beat* slot) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function instances=digest limit=1
  static Complex basis[kKeyPoints];
  static Complex tree[kKeyPoints];
  static Twig twigs[kMaxTwigs];
  static Complex targets[2][kWorkRows];
  static Complex samples[2][kWorkRows];
  static uint64_t ring[kRingBanks][kRingRows];
  static uint64_t generator[kBlockCells];
  static uint64_t nonce[kNonceWords];
  static uint16_t point[kMaxN];
  static int16_t s2[kMaxN];
#pragma HLS ARRAY_PARTITION variable=basis type=cyclic factor=2
#pragma HLS ARRAY_PARTITION variable=tree type=cyclic factor=2
#pragma HLS ARRAY_PARTITION variable=targets type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=samples type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=ring type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=point type=cyclic factor=kPointBanks
#pragma HLS ARRAY_PARTITION variable=s2 type=cyclic factor=2
  Outcome outcome = {job.status, 0, job.status == kOk};
attempts:
  for (uint32_t attempt = 0; attempt < kMaxAttempts && outcome.tries_again; ++attempt) {
#pragma HLS PIPELINE off
#pragma HLS LOOP_TRIPCOUNT min=1 max=16 avg=1
    const bool loads_key = job.loads_key && attempt == 0;
    digest(Hashing::kHash, message, entropy, job.item, attempt, degree, nonce, point, generator,
           samples);
    load_basis(key, degree, loads_key, basis);
    outcome = {kBadExpandedKey, 0, false};
    if (find_lattice_point(key, loads_key, generator, degree, basis, tree, twigs, ring, targets,
                           samples)) {
      outcome = outcome_of(round_and_measure<LatticeInTargets>(targets, point, degree, s2), format,
                           degree);
    }
  }
  if (job.scrubs) {
    digest(Hashing::kScrub, message, entropy, job.item, 0, degree, nonce, point, generator,
           samples);
  }
  write_signature(nonce, s2, degree, format == kConstantTime, outcome.len, slot);
  wipe_secrets(degree, job.wipes, basis, tree, twigs, generator, ring, targets, samples);
  return result_word(outcome.status, outcome.len);
}

struct TreeSigner {
  static bool is_1024(uint32_t key_len) { return key_len == Degree{true}.expanded_key_bytes(); }

  static uint32_t sign(Job job, const Beat* key, const Beat* message, const Beat* entropy,
                       uint32_t format, Degree degree, Beat* slot) {
#pragma HLS INLINE
    return sign_job(job, key, message, entropy, format, degree, slot);
  }
};

}  // namespace
}  // namespace sign
}  // namespace falcon

uint32_t sign_tree(const falcon::Beat* expanded_key, uint32_t expanded_key_len,
                   const falcon::Beat* message, uint32_t message_len, const falcon::Beat* entropy,
                   uint32_t entropy_len, uint32_t format, falcon::Beat* signature,
                   uint32_t signature_capacity, const falcon::Beat* items, uint32_t item_count,
                   falcon::Beat* results) {
  using namespace falcon;
#pragma HLS INTERFACE m_axi port=expanded_key bundle=gmem0 offset=slave depth=kCosimExpandedKeyBeats
#pragma HLS INTERFACE m_axi port=message bundle=gmem1 offset=slave depth=kCosimDataBeats
#pragma HLS INTERFACE m_axi port=entropy bundle=gmem1 offset=slave depth=kCosimDataBeats
#pragma HLS INTERFACE m_axi port=signature bundle=gmem1 offset=slave depth=kCosimDataBeats
#pragma HLS INTERFACE m_axi port=items bundle=gmem1 offset=slave depth=kCosimItemBeats
#pragma HLS INTERFACE m_axi port=results bundle=gmem1 offset=slave depth=kCosimItemBeats
#pragma HLS INTERFACE s_axilite port=expanded_key bundle=control
#pragma HLS INTERFACE s_axilite port=expanded_key_len bundle=control
#pragma HLS INTERFACE s_axilite port=message bundle=control
#pragma HLS INTERFACE s_axilite port=message_len bundle=control
#pragma HLS INTERFACE s_axilite port=entropy bundle=control
#pragma HLS INTERFACE s_axilite port=entropy_len bundle=control
#pragma HLS INTERFACE s_axilite port=format bundle=control
#pragma HLS INTERFACE s_axilite port=signature bundle=control
#pragma HLS INTERFACE s_axilite port=signature_capacity bundle=control
#pragma HLS INTERFACE s_axilite port=items bundle=control
#pragma HLS INTERFACE s_axilite port=item_count bundle=control
#pragma HLS INTERFACE s_axilite port=results bundle=control
#pragma HLS INTERFACE s_axilite port=return bundle=control
#pragma HLS AGGREGATE variable=expanded_key
#pragma HLS AGGREGATE variable=message
#pragma HLS AGGREGATE variable=entropy
#pragma HLS AGGREGATE variable=signature
#pragma HLS AGGREGATE variable=items
#pragma HLS AGGREGATE variable=results
  const Status refusal =
      sign::check_tree_request(expanded_key_len, format, signature_capacity, item_count);
  return sign::run_jobs<sign::TreeSigner>(refusal, expanded_key_len, message, message_len, entropy,
                                          entropy_len, format, signature, items, item_count,
                                          results, expanded_key);
}

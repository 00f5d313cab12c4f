// Falcon signing straight from the private key, in little memory.
#include "sign_dyn/sign_dyn.hpp"

#include <cstdint>

#include "common/interface.hpp"
#include "common/params.hpp"
#include "sign_dyn/integers.hpp"
#include "sign_dyn/walk.hpp"
#include "stages/sign/digest.hpp"
#include "stages/sign/encoder.hpp"
#include "stages/sign/job.hpp"
#include "stages/sign/norm.hpp"

namespace falcon {
namespace dyn {
namespace {

constexpr uint32_t kHashBufferBeats = 64;

Status check_key_sizes(uint8_t header, uint32_t key_len, uint32_t public_key_capacity) {
  const Status status = check_key_header(kPrivateKeyHeader, header, key_len);
  const bool fits = public_key_capacity >= degree_of_header(header).public_key_bytes();
  return status == kOk && !fits ? kOutputTooSmall : status;
}

// A unit, so that it runs while the key is read.
Status check_part_beside_key(uint32_t flags, uint32_t message_len, uint32_t entropy_len,
                             uint32_t item_count) {
#pragma HLS INLINE off
  return sign::check_signed_part(flags, message_len, entropy_len, item_count);
}

void digest(sign::Hashing hashing, MessagePart part, const Beat* message, const Beat* entropy,
            Item item, uint32_t attempt, Degree degree, uint64_t nonce[kNonceWords],
            SpongeSlice parked[kTurnSteps], uint16_t point[kMaxN],
            uint64_t generator[sign::kBlockDwords]) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function limit=1 instances=shake256<kHashBufferBeats,sign::DigestSink,true,false>
  sign::hash_job<kHashBufferBeats>(hashing, part, message, entropy, item, attempt, degree, nonce,
                                   parked, point, generator, 0);
}

uint32_t sign_job(sign::Job job, const Beat* message, const Beat* entropy, uint32_t format,
                  Degree degree, Integers& key, Pool pool, SpongeSlice parked[kTurnSteps],
                  Beat* slot) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function instances=digest limit=1
  static Twig twigs[kBranchTwigs];
  static uint64_t ring[kRingBanks][kRingRows];
  static uint64_t generator[sign::kBlockDwords];
  static uint64_t nonce[kNonceWords];
  static int16_t s2[kMaxN];
#pragma HLS ARRAY_PARTITION variable=ring type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=s2 type=cyclic factor=2
#ifdef FALCON_PRESET_SMALL
#pragma HLS BIND_STORAGE variable=s2 type=ram_s2p impl=lutram
#endif
  sign::Outcome outcome = {job.status, 0, job.status == kOk};
attempts:
  for (uint32_t attempt = 0; attempt < sign::kMaxAttempts && outcome.tries_again; ++attempt) {
#pragma HLS PIPELINE off
#pragma HLS LOOP_TRIPCOUNT min=1 max=16 avg=1
    digest(sign::Hashing::kHash, job.part, message, entropy, job.item, attempt, degree, nonce,
           parked, key.point, generator);
    outcome = {kBadExpandedKey, 0, false};
    const sign::Walked walked = find_lattice_point(key, generator, degree, twigs, ring, pool);
    if (!walked.is_sound) continue;

    const sign::Measures measures =
        sign::round_and_measure<LatticeInPool>(pool, key.point, degree, s2);
    const bool has_generator_key = sign::is_keyed(generator);
    outcome = sign::checked_outcome(measures, walked.sums, has_generator_key, format, degree);
  }
  if (job.scrubs || job.part.goes_on) {
    digest(job.scrubs ? sign::Hashing::kScrub : sign::Hashing::kHash, job.part, message, entropy,
           job.item, 0, degree, nonce, parked, key.point, generator);
  }
  sign::write_signature(nonce, s2, degree, format == kConstantTime, outcome.len, slot);
  wipe_secrets(job.wipes, key, twigs, generator, ring, pool);
  return sign::result_of(outcome);
}

struct DynSigner {
  static bool is_1024(uint32_t header) {
    return degree_of_header(exactly<uint8_t>(header)).is_1024;
  }

  static uint32_t sign(sign::Job job, Integers& key, Pool pool, const Beat* message,
                       const Beat* entropy, uint32_t format, Degree degree,
                       SpongeSlice parked[kTurnSteps], Beat* slot) {
#pragma HLS INLINE
    return sign_job(job, message, entropy, format, degree, key, pool, parked, slot);
  }
};

}  // namespace
}  // namespace dyn
}  // namespace falcon

uint32_t sign_dyn(const falcon::Beat* private_key, uint32_t private_key_len,
                  const falcon::Beat* message, uint32_t message_len, const falcon::Beat* entropy,
                  uint32_t entropy_len, uint32_t format, falcon::Beat* signature,
                  uint32_t signature_capacity, falcon::Beat* public_key,
                  uint32_t public_key_capacity, const falcon::Beat* items, uint32_t item_count,
                  falcon::Beat* results, uint32_t part) {
  using namespace falcon;
#pragma HLS INTERFACE m_axi port=private_key bundle=gmem0 offset=slave depth=kCosimKeyBeats
#pragma HLS INTERFACE m_axi port=public_key bundle=gmem0 offset=slave depth=kCosimKeyBeats
#pragma HLS INTERFACE m_axi port=message bundle=gmem1 offset=slave depth=kCosimDataBeats
#pragma HLS INTERFACE m_axi port=entropy bundle=gmem1 offset=slave depth=kCosimDataBeats
#pragma HLS INTERFACE m_axi port=signature bundle=gmem1 offset=slave depth=kCosimDataBeats
#pragma HLS INTERFACE m_axi port=items bundle=gmem1 offset=slave depth=kCosimItemBeats
#pragma HLS INTERFACE m_axi port=results bundle=gmem1 offset=slave depth=kCosimItemBeats
#pragma HLS INTERFACE s_axilite port=private_key bundle=control
#pragma HLS INTERFACE s_axilite port=private_key_len bundle=control
#pragma HLS INTERFACE s_axilite port=message bundle=control
#pragma HLS INTERFACE s_axilite port=message_len bundle=control
#pragma HLS INTERFACE s_axilite port=entropy bundle=control
#pragma HLS INTERFACE s_axilite port=entropy_len bundle=control
#pragma HLS INTERFACE s_axilite port=format bundle=control
#pragma HLS INTERFACE s_axilite port=signature bundle=control
#pragma HLS INTERFACE s_axilite port=signature_capacity bundle=control
#pragma HLS INTERFACE s_axilite port=public_key bundle=control
#pragma HLS INTERFACE s_axilite port=public_key_capacity bundle=control
#pragma HLS INTERFACE s_axilite port=items bundle=control
#pragma HLS INTERFACE s_axilite port=item_count bundle=control
#pragma HLS INTERFACE s_axilite port=results bundle=control
#pragma HLS INTERFACE s_axilite port=part bundle=control
#pragma HLS INTERFACE s_axilite port=return bundle=control
#pragma HLS AGGREGATE variable=private_key
#pragma HLS AGGREGATE variable=message
#pragma HLS AGGREGATE variable=entropy
#pragma HLS AGGREGATE variable=signature
#pragma HLS AGGREGATE variable=public_key
#pragma HLS AGGREGATE variable=items
#pragma HLS AGGREGATE variable=results
  static dyn::Integers key;
  static dyn::Pool pool;
#pragma HLS ARRAY_PARTITION variable=key.f type=cyclic factor=dyn::kWidth
#pragma HLS ARRAY_PARTITION variable=key.g type=cyclic factor=dyn::kWidth
#pragma HLS ARRAY_PARTITION variable=key.big_f type=cyclic factor=dyn::kWidth
#pragma HLS ARRAY_PARTITION variable=key.big_g type=cyclic factor=dyn::kWidth
#pragma HLS ARRAY_PARTITION variable=key.point type=cyclic factor=sign::kPointBanks
#pragma HLS ARRAY_PARTITION variable=pool type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=pool type=complete dim=2
  const MessagePart piece = part_from(part);
  Status refusal = dyn::check_part_beside_key(part, message_len, entropy_len, item_count);
  const uint8_t header =
      keys::read_private_key(private_key, piece.goes_on ? 0 : private_key_len, key.encoded);
  if (refusal == kOk) refusal = dyn::check_key_sizes(header, private_key_len, public_key_capacity);
  if (refusal == kOk) refusal = sign::check_request(format, signature_capacity, item_count);
  const Status common =
      refusal == kOk ? dyn::complete_key(degree_of_header(header), key, pool, public_key) : refusal;
  return sign::run_jobs<dyn::DynSigner, dyn::Integers&, dyn::Pool&>(
      common, piece, header, message, message_len, entropy, entropy_len, format, signature, items,
      item_count, results, key, pool);
}

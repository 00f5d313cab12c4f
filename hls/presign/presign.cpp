// The offline step of online/offline Falcon (Albrecht et al., figure 7: PreSign).
#include "presign/presign.hpp"

#include <cstdint>

#include "common/key_codec.hpp"
#include "presign/mask.hpp"
#include "presign/mask_guard.hpp"
#include "presign/syndrome.hpp"
#include "presign/write_state.hpp"
#include "stages/key/integers.hpp"

namespace falcon {
namespace token {
namespace {

Status check_presign(uint8_t header, uint32_t private_key_len, uint32_t seed_len,
                     uint32_t state_capacity, uint32_t public_key_capacity) {
  const Status status = check_key_header(kPrivateKeyHeader, header, private_key_len);
  if (status != kOk) return status;
  if (degree_of_header(header).is_1024) return kOnlineNeeds512;
  if (state_capacity < kTokenStateBytes || public_key_capacity < kOnlineDegree.public_key_bytes()) {
    return kOutputTooSmall;
  }
  return seed_len == 0 || seed_len > kMaxSeedBytes ? kBadSeedLength : kOk;
}

// `status` is that of the checks so far.
Status decode_key(Status status, Integers& key) {
#pragma HLS INLINE off
  if (status != kOk) return status;
  return decode_private_key<keys::kWidth>(key.encoded, kOnlineDegree, key.f, key.g, key.big_f);
}

}  // namespace
}  // namespace token
}  // namespace falcon

uint32_t presign(const falcon::Beat* private_key, uint32_t private_key_len,
                 const falcon::Beat* seed, uint32_t seed_len, falcon::Beat* state,
                 uint32_t state_capacity, falcon::Beat* public_key, uint32_t public_key_capacity) {
  using namespace falcon;
  using namespace falcon::token;
  using keys::kWidth;
#pragma HLS INTERFACE m_axi port=private_key bundle=gmem0 offset=slave depth=kCosimKeyBeats
#pragma HLS INTERFACE m_axi port=public_key bundle=gmem0 offset=slave depth=kCosimKeyBeats
#pragma HLS INTERFACE m_axi port=seed bundle=gmem1 offset=slave depth=kCosimDataBeats
#pragma HLS INTERFACE m_axi port=state bundle=gmem1 offset=slave depth=kCosimDataBeats
#pragma HLS INTERFACE s_axilite port=private_key bundle=control
#pragma HLS INTERFACE s_axilite port=private_key_len bundle=control
#pragma HLS INTERFACE s_axilite port=seed bundle=control
#pragma HLS INTERFACE s_axilite port=seed_len bundle=control
#pragma HLS INTERFACE s_axilite port=state bundle=control
#pragma HLS INTERFACE s_axilite port=state_capacity bundle=control
#pragma HLS INTERFACE s_axilite port=public_key bundle=control
#pragma HLS INTERFACE s_axilite port=public_key_capacity bundle=control
#pragma HLS INTERFACE s_axilite port=return bundle=control
#pragma HLS AGGREGATE variable=private_key
#pragma HLS AGGREGATE variable=public_key
#pragma HLS AGGREGATE variable=seed
#pragma HLS AGGREGATE variable=state
#pragma HLS ALLOCATION function instances=write_spectrum limit=1
  static Integers key;
  static uint16_t mask[kMaskCoefficients];
  static Spectra spectra;
#pragma HLS ARRAY_PARTITION variable=key.f type=cyclic factor=kWidth
#pragma HLS ARRAY_PARTITION variable=key.g type=cyclic factor=kWidth
#pragma HLS ARRAY_PARTITION variable=key.big_f type=cyclic factor=kWidth
#pragma HLS ARRAY_PARTITION variable=key.big_g type=cyclic factor=kWidth
#pragma HLS ARRAY_PARTITION variable=key.h type=cyclic factor=kWidth
#pragma HLS ARRAY_PARTITION variable=key.residues type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=key.residues type=complete dim=2
#pragma HLS ARRAY_PARTITION variable=mask type=cyclic factor=kLanes
#pragma HLS BIND_STORAGE variable=mask type=ram_s2p impl=lutram
#pragma HLS ARRAY_PARTITION variable=spectra.targets type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=spectra.samples type=complete dim=1

  const uint8_t header = keys::read_private_key(private_key, private_key_len, key.encoded);
  Status status =
      check_presign(header, private_key_len, seed_len, state_capacity, public_key_capacity);
  // These two run at the same time.
  draw_mask(status == kOk, seed, seed_len, mask);
  status = decode_key(status, key);
  if (status == kOk) status = compute_residues(mask, key);
  if (status == kOk) {
    // And these.
    fill_scales(spectra.factors);
    if (!is_plausible_mask(mask)) status = kCoreFault;
  }
  if (status == kOk) {
    write_header_and_residues(key.residues, state);
    write_spectrum(false, key.big_f, spectra, state);
    write_spectrum(true, key.f, spectra, state);
  }
  // These three share no memory and run at the same time.
  keys::finish_integers(status == kOk, kOnlineDegree, key, public_key);
  wipe_spectra(spectra);
  wipe_mask(mask);
  if (status == kCoreFault) return result_word(status, static_cast<uint32_t>(Check::kResult));
  return result_word(status, status == kOk ? kTokenStateBytes : 0);
}

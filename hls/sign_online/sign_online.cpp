// The online step of online/offline Falcon (Albrecht et al., figure 7: Sign and SampPre).
#include "sign_online/sign_online.hpp"

#include <cstdint>

#include "common/online_params.hpp"
#include "sign_online/babai.hpp"
#include "sign_online/release.hpp"
#include "sign_online/target.hpp"
#include "stages/sign/encoder.hpp"

namespace falcon {
namespace token {
namespace {

Status check_sign_online(uint32_t state_len, uint32_t message_len, uint32_t nonce_len,
                         uint32_t signature_capacity) {
  if (state_len != kTokenStateBytes) return kBadTokenState;
  if (message_len > kMaxMessageBytes) return kBadMessageLength;
  if (nonce_len != kNonceBytes) return kBadNonceLength;
  return signature_capacity < kOnlinePartSlotBytes ? kOutputTooSmall : kOk;
}

}  // namespace
}  // namespace token
}  // namespace falcon

uint32_t sign_online(const falcon::Beat* state, uint32_t state_len, const falcon::Beat* message,
                     uint32_t message_len, const falcon::Beat* nonce, uint32_t nonce_len,
                     falcon::Beat* signature, uint32_t signature_capacity) {
  using namespace falcon;
  using namespace falcon::token;
#pragma HLS INTERFACE m_axi port=state bundle=gmem0 offset=slave depth=kCosimDataBeats
#pragma HLS INTERFACE m_axi port=message bundle=gmem1 offset=slave depth=kCosimDataBeats
#pragma HLS INTERFACE m_axi port=nonce bundle=gmem1 offset=slave depth=kCosimDataBeats
#pragma HLS INTERFACE m_axi port=signature bundle=gmem1 offset=slave depth=kCosimDataBeats
#pragma HLS INTERFACE s_axilite port=state bundle=control
#pragma HLS INTERFACE s_axilite port=state_len bundle=control
#pragma HLS INTERFACE s_axilite port=message bundle=control
#pragma HLS INTERFACE s_axilite port=message_len bundle=control
#pragma HLS INTERFACE s_axilite port=nonce bundle=control
#pragma HLS INTERFACE s_axilite port=nonce_len bundle=control
#pragma HLS INTERFACE s_axilite port=signature bundle=control
#pragma HLS INTERFACE s_axilite port=signature_capacity bundle=control
#pragma HLS INTERFACE s_axilite port=return bundle=control
#pragma HLS AGGREGATE variable=state
#pragma HLS AGGREGATE variable=message
#pragma HLS AGGREGATE variable=nonce
#pragma HLS AGGREGATE variable=signature
  static Spectra spectra;
  static Residues residues;
  static uint64_t nonce_words[kNonceWords];
  static uint16_t point[point_room(kOnlineDegree)];
  static int16_t s1[kN];
#pragma HLS ARRAY_PARTITION variable=spectra.factors type=cyclic factor=2
#pragma HLS ARRAY_PARTITION variable=spectra.targets type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=spectra.samples type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=residues type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=residues type=complete dim=2
#pragma HLS ARRAY_PARTITION variable=point type=cyclic factor=kLanes
#pragma HLS ARRAY_PARTITION variable=s1 type=cyclic factor=kLanes
#pragma HLS BIND_STORAGE variable=point type=ram_s2p impl=lutram
#pragma HLS BIND_STORAGE variable=s1 type=ram_s2p impl=lutram

  Release release = {check_sign_online(state_len, message_len, nonce_len, signature_capacity), 0};
  LoadedState loaded = {};
  if (release.status == kOk) {
    // These two share no memory and run at the same time, and so do the last three.
    loaded = load_state(state, residues, spectra.factors);
    hash_message(nonce, message, message_len, nonce_words, point);
    if (!loaded.is_sound) release.status = kBadTokenState;
  }
  if (release.status == kOk) {
    import_target(point, residues, spectra);
    const Remainders dropped = find_short_vector(spectra, residues);
    release = judge_signature(point, residues, loaded.fingerprints, dropped, s1);
  }
  // The whole slot is written, so that every signature takes the same time.
  const uint16_t written = release.status == kOk ? kOnlinePartSlotBytes : 0;
  sign::write_signature<kOnlineHeader>(nonce_words, s1, kOnlineDegree, false, written, signature);
  wipe_spectra(spectra);
  wipe_residues(residues);
  return result_word(release.status, release.detail);
}

#include "expand_sk/expand_sk.hpp"

#include <cstdint>

#ifdef FALCON_PRESET_SMALL
#include "expand_sk/small_steps.hpp"
#else
#include "expand_sk/steps.hpp"
#endif
#include "stages/key/integers.hpp"

using namespace falcon;
using namespace falcon::expand;

namespace {

Status check_sizes(uint8_t header, uint32_t private_key_len, uint32_t expanded_key_capacity,
                   uint32_t public_key_capacity) {
  const Degree degree = degree_of_header(header);
  const Status status = check_key_header(kPrivateKeyHeader, header, private_key_len);
  const bool fits = expanded_key_capacity >= degree.expanded_key_bytes() &&
                    public_key_capacity >= degree.public_key_bytes();
  return status == kOk && !fits ? kOutputTooSmall : status;
}

}  // namespace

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
  static Integers key;
#ifdef FALCON_PRESET_SMALL
#pragma HLS ARRAY_PARTITION variable=key.f type=cyclic factor=kWidth
#pragma HLS ARRAY_PARTITION variable=key.g type=cyclic factor=kWidth
#pragma HLS ARRAY_PARTITION variable=key.big_f type=cyclic factor=kWidth
#pragma HLS ARRAY_PARTITION variable=key.big_g type=cyclic factor=kWidth
#pragma HLS ARRAY_PARTITION variable=key.h type=cyclic factor=kWidth
#else
#pragma HLS ARRAY_PARTITION variable=key.quarters type=complete dim=1
#endif
#pragma HLS ARRAY_PARTITION variable=key.residues type=complete dim=1
#pragma HLS ARRAY_PARTITION variable=key.residues type=complete dim=2

  const uint8_t header = keys::read_private_key(private_key, private_key_len, key.encoded);
  const Degree degree = degree_of_header(header);
  Status status = check_sizes(header, private_key_len, expanded_key_capacity, public_key_capacity);
  if (status == kOk) status = decode_key(degree, key);
  status = expand_key(status, degree, key, expanded_key, public_key);
  return result_word(status, status == kOk ? degree.n() : 0);
}

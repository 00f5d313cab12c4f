#include <cstdint>

#include "common/key_codec.hpp"
#include "common/key_quotients.hpp"
#include "common/modq.hpp"

using namespace falcon;

// The number of pairs of residues whose sum, difference or product is wrong.
extern "C" uint32_t wrong_pairs() {
  uint32_t wrong = 0;
  for (uint32_t a = 0; a < kQ; ++a) {
    for (uint32_t b = 0; b < kQ; ++b) {
      wrong += static_cast<uint32_t>((residue(a) + residue(b)).value != (a + b) % kQ) |
               static_cast<uint32_t>((residue(a) - residue(b)).value != (a + kQ - b) % kQ) |
               static_cast<uint32_t>((residue(a) * residue(b)).value != a * b % kQ);
    }
  }
  return wrong;
}

extern "C" int32_t from_sample(uint32_t value) { return reduce_sample(value).value; }
extern "C" int32_t from_signed(int32_t value) { return residue_of_signed(value).value; }
extern "C" int32_t to_signed(uint32_t value) { return centered(residue(value)); }

namespace {

template <int Lanes, int Width>
Status complete(const Beat* private_key, Beat* public_key, Beat* encoded_again, int8_t* big_g) {
  static NttMemory<Lanes> memory;
  int8_t f[kMaxN];
  int8_t g[kMaxN];
  int8_t big_f[kMaxN];
  uint16_t h[kMaxN];
  const Degree degree = degree_of_header(static_cast<uint8_t>(private_key[0].low));
  const Status decoded = decode_private_key<Width>(private_key, degree, f, g, big_f);
  if (decoded != kOk) return decoded;
  const Status divided = key_quotients<Lanes, Width>(f, g, big_f, degree, memory, h, big_g);
  encode_public_key(h, degree, public_key);
  encode_private_key(f, g, big_f, degree, encoded_again);
  return divided;
}

}  // namespace

// Decodes a private key, derives h and G, and encodes both keys.
extern "C" uint32_t complete_key(uint32_t shape, const Beat* private_key, Beat* public_key,
                                 Beat* encoded_again, int8_t* big_g) {
  if (shape == 0) return complete<4, 1>(private_key, public_key, encoded_again, big_g);
  if (shape == 1) return complete<8, 4>(private_key, public_key, encoded_again, big_g);
  return complete<8, 8>(private_key, public_key, encoded_again, big_g);
}

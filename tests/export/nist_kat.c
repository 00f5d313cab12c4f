/* Prints the first N known answers as NIST's .rsp file, and tries each function on each of them.
 * It knows nothing but NIST's API. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api.h"
#include "randombytes.h"

#define REQUIRE(condition) \
  if (!(condition)) exit((fprintf(stderr, "failed: %s\n", #condition), 1))

static uint8_t twice(uint8_t x) { return (uint8_t)(x << 1 ^ (x >> 7) * 0x1B); }

/* AES's S-box: the inverse in GF(256), by the powers of 3, and then the affine map. */
static uint8_t substitute(uint8_t x) {
  static uint8_t box[256];
  if (!box[0]) {
    uint8_t powers[255] = {1};
    for (int i = 1; i < 255; ++i) powers[i] = powers[i - 1] ^ twice(powers[i - 1]);
    for (int i = 0; i < 255; ++i) {
      const unsigned inverse = powers[(255 - i) % 255];
      const unsigned sum = inverse ^ inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4;
      box[powers[i]] = (uint8_t)(sum ^ sum >> 8 ^ 0x63);
    }
    box[0] = 0x63;
  }
  return box[x];
}

static void aes256(const uint8_t key[32], const uint8_t input[16], uint8_t state[16]) {
  uint8_t schedule[240];
  memcpy(schedule, key, 32);
  for (int i = 32; i < 240; ++i) {
    const int word = i / 4;
    uint8_t byte = word % 8 == 0 ? schedule[4 * word - 4 + (i + 1) % 4] : schedule[i - 4];
    if (word % 4 == 0) byte = substitute(byte);
    if (i % 32 == 0) byte ^= (uint8_t)(1 << (i / 32 - 1));
    schedule[i] = schedule[i - 32] ^ byte;
  }
  for (int i = 0; i < 16; ++i) state[i] = input[i] ^ schedule[i];
  for (int round = 1; round <= 14; ++round) {
    uint8_t rows[16];
    for (int i = 0; i < 16; ++i) rows[i] = substitute(state[5 * i % 16]);
    for (int i = 0; i < 16; ++i) {
      const uint8_t* c = rows + i / 4 * 4;
      const uint8_t mix = c[0] ^ c[1] ^ c[2] ^ c[3] ^ twice(rows[i] ^ c[(i + 1) % 4]);
      state[i] = rows[i] ^ (round < 14 ? mix : 0) ^ schedule[16 * round + i];
    }
  }
}

/* NIST's CTR DRBG: the key, then the counter. */
static uint8_t drbg[48];

static void stream(uint8_t* output, size_t size) {
  for (size_t done = 0; done < size; done += 16) {
    uint8_t block[16];
    for (int i = 47; i >= 32 && ++drbg[i] == 0;) --i;
    aes256(drbg, drbg + 32, block);
    memcpy(output + done, block, size - done < 16 ? size - done : 16);
  }
}

static void update(const uint8_t* data) {
  uint8_t next[48];
  stream(next, sizeof next);
  for (int i = 0; i < 48; ++i) drbg[i] = next[i] ^ (data ? data[i] : 0);
}

static void reseed(const uint8_t seed[48]) {
  memset(drbg, 0, sizeof drbg);
  update(seed);
}

int randombytes(uint8_t* output, size_t size) {
  stream(output, size);
  update(NULL);
  return 0;
}

static void show(const char* name, const uint8_t* data, size_t size) {
  printf("%s = ", name);
  for (size_t i = 0; i < size; ++i) printf("%02X", data[i]);
  putchar('\n');
}

static void answer(int count, const uint8_t* seed, const uint8_t* m, size_t mlen) {
  static uint8_t pk[CRYPTO_PUBLICKEYBYTES], sk[CRYPTO_SECRETKEYBYTES], sig[CRYPTO_BYTES];
  static uint8_t sm[3300 + CRYPTO_BYTES];
  size_t smlen = 0, length = 0;
  reseed(seed);
  REQUIRE(crypto_sign_keypair(pk, sk) == 0);
  memcpy(sm, m, mlen);
  REQUIRE(crypto_sign(sm, &smlen, sm, mlen, sk) == 0);
  printf("count = %d\n", count);
  show("seed", seed, 48);
  printf("mlen = %zu\n", mlen);
  show("msg", m, mlen);
  show("pk", pk, sizeof pk);
  show("sk", sk, sizeof sk);
  printf("smlen = %zu\n", smlen);
  show("sm", sm, smlen);
  putchar('\n');

  for (size_t cut = 0; cut < 50; ++cut) REQUIRE(crypto_sign_open(sm, &length, sm, cut, pk) == -1);
  REQUIRE(crypto_sign_open(sm, &length, sm, smlen - 1, pk) == -1);
  const size_t places[] = {0, 1, 2, 42, 42 + mlen, smlen - 1};
  for (size_t i = 0; i < sizeof places / sizeof *places; ++i) {
    sm[places[i]] ^= 0x10;
    REQUIRE(crypto_sign_open(sm, &length, sm, smlen, pk) == -1);
    sm[places[i]] ^= 0x10;
  }
  REQUIRE(crypto_sign_open(sm, &length, sm, smlen, pk) == 0);
  REQUIRE(length == mlen && memcmp(sm, m, mlen) == 0);
  REQUIRE(crypto_sign_signature(sig, &length, m, mlen, sk) == 0);
  REQUIRE(crypto_sign_verify(sig, length, m, mlen, pk) == 0);
  REQUIRE(crypto_sign_verify(sig, length, m, mlen - 1, pk) == -1);
  sk[0] ^= 1;
  REQUIRE(crypto_sign_signature(sig, &length, m, mlen, sk) == -1);
}

int main(int argc, char** argv) {
  static uint8_t seeds[100][48], messages[100][3300];
  REQUIRE(argc == 2 && atoi(argv[1]) <= 100);
  for (int i = 0; i < 48; ++i) seeds[0][i] = (uint8_t)i;
  reseed(seeds[0]);
  for (size_t i = 0; i < 100; ++i) {
    randombytes(seeds[i], 48);
    randombytes(messages[i], 33 * (i + 1));
  }
  printf("# %s\n\n", CRYPTO_ALGNAME);
  for (int i = 0; i < atoi(argv[1]); ++i) answer(i, seeds[i], messages[i], 33 * (size_t)(i + 1));
  return 0;
}

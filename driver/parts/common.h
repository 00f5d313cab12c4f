/* What the driver's parts and the batch calls share. None of it is for programs. */
#ifndef FALCON_HLS_PARTS_COMMON_H
#define FALCON_HLS_PARTS_COMMON_H

#include <string.h>

#include "../falcon_hls.h"
#include "../falcon_hls_known_answers.h"

#define SCALAR(offset, value) {(offset), 0, (value), NULL, NULL}
#define INPUT(offset, data, size) {(offset), 1, (size), (data), NULL}, SCALAR(offset##_LEN, size)
#define OUTPUT(offset, data, size) \
  {(offset), 1, (size), NULL, (data)}, SCALAR(offset##_CAPACITY, size)
/* An input that is filled in once the job is staged. Its length's register follows its own. */
#define UNFILLED 2
#define POINTER_STRIDE (FALCON_HLS_VERIFY_MESSAGE_LEN - FALCON_HLS_VERIFY_MESSAGE)
#define ROOM(offset, size) \
  {(offset), UNFILLED, (size), NULL, NULL}, SCALAR((offset) + POINTER_STRIDE, size)
/* A buffer that already lies in the workspace. */
#define ADDRESS(offset, address) \
  SCALAR(offset, (uint32_t)(address)), SCALAR((offset) + 4, (uint32_t)((address) >> 32))
#define BUFFER(offset, address, size) ADDRESS(offset, address), SCALAR(offset##_LEN, size)
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define BY_DEGREE(degree, name) \
  ((degree) == 512 ? FALCON_HLS_##name##_BYTES_512 : FALCON_HLS_##name##_BYTES_1024)

static inline size_t at_most(size_t value, size_t limit) { return value < limit ? value : limit; }

static inline size_t padded(size_t size) {
  return (size + FALCON_HLS_BEAT_BYTES - 1) / FALCON_HLS_BEAT_BYTES * FALCON_HLS_BEAT_BYTES;
}

static inline uint32_t word_at(const uint8_t* bytes) {
  return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

/* Half a beat of a descriptor: two little-endian words. */
static inline void describe(uint8_t* half, size_t place, size_t size) {
  const uint64_t words = (uint64_t)size << 32 | place;
  for (int i = 0; i < 8; ++i) half[i] = (uint8_t)(words >> 8 * i);
}

/* A verifier's verdict against the signature, and not against the key. */
static inline int is_invalid(int result) {
  return result > 0 && result <= FALCON_HLS_BAD_SIGNATURE_PADDING;
}

static inline int first_failure(int earlier, int later) {
  return earlier != FALCON_HLS_OK ? earlier : later;
}

static inline int are_equal(const uint8_t* first, const uint8_t* second, size_t size) {
  int differs = 0;
  for (size_t i = 0; i < size; ++i) differs |= first[i] ^ second[i];
  return !differs;
}

/* The empty statement may read the zeros, so the compiler has to write them. */
static inline void wipe(void* data, size_t size) {
  memset(data, 0, size);
  __asm__ volatile("" : : "r"(data) : "memory");
}

/* What becomes of the randomness that a caller gives. */
enum randomness { HEDGED, AS_GIVEN };

enum family { TREE_FAMILY, DYN_FAMILY, ONLINE_FAMILY, TOKEN_FAMILY };

#define HEDGED_SEED_BYTES 48U

typedef struct {
  uint64_t lanes[25];
  size_t position; /* in the block, in bytes */
} shake256;

/* The randomness of one call. Begin it, add `entropy_len` bytes in all, and seal it. Then it gives
 * a nonce and a seed for each item. It is secret: wipe it. */
typedef struct {
  shake256 sponge;
  uint8_t secret[32];
} hedge;

void falcon_hls_hedge_begin(hedge* state, falcon_hls_device* device, enum family family,
                            enum falcon_hls_format format, const void* key, size_t key_len,
                            size_t entropy_len);
void falcon_hls_hedge_add(hedge* state, const void* entropy, size_t size);
void falcon_hls_hedge_seal(hedge* state);
void falcon_hls_hedge_item(hedge* state, size_t index, const void* message, size_t message_len,
                           uint8_t* nonce, uint8_t* seed);

/* The workspace is the device's own until each hold has been released. */
int falcon_hls_hold_workspace(falcon_hls_device* device);
void falcon_hls_release_workspace(falcon_hls_device* device);

/* A guarded job is refused while its core is latched, and latches it if the core finds a fault. */
enum latching { UNGUARDED, GUARDED };

int falcon_hls_run_job(falcon_hls_device* device, enum falcon_hls_core core, enum latching latching,
                       const falcon_hls_argument* arguments, size_t argument_count);

/* Before a job of `count` signatures, and with nothing in the workspace: runs the self-test if it
 * is due. `signer` is NULL unless the key is a caller's expanded one. */
int falcon_hls_admit(falcon_hls_device* device, enum falcon_hls_core core,
                     const falcon_hls_signer* signer, size_t count);
size_t falcon_hls_most_signatures(enum falcon_hls_core core);

/* After that job and its check, likewise: latches if `result` is a fault, and returns it. */
int falcon_hls_settle(falcon_hls_device* device, enum falcon_hls_core core,
                      const falcon_hls_signer* signer, int result);

/* Whether the workspace may be written for a job of this core. */
static inline int check_device(const falcon_hls_device* device, enum falcon_hls_core core) {
  if (!device->platform.control[core]) return FALCON_HLS_NO_CORE;
  if (device->stuck) return FALCON_HLS_STUCK;
  return device->job.is_running ? FALCON_HLS_BUSY : FALCON_HLS_OK;
}

static inline int can_check(const falcon_hls_device* device, enum falcon_hls_core verifier,
                            const void* public_key) {
  return device->platform.control[verifier] && public_key;
}

/* Whether a signature may be made: it will be checked, or the caller has said that it need not. */
static inline int require_check(const falcon_hls_device* device, enum falcon_hls_core verifier,
                                const void* public_key) {
  if (device->allow_unchecked_signatures) return FALCON_HLS_OK;
  if (!device->platform.control[verifier]) return FALCON_HLS_NO_VERIFIER;
  return public_key ? FALCON_HLS_OK : FALCON_HLS_NO_PUBLIC_KEY;
}

/* A signature on such a message would be a token's certificate, for a key of its sender's. */
static inline int is_certified_key(const void* message, size_t message_len) {
  if (message_len != FALCON_HLS_ONLINE_CERTIFIED_BYTES) return 0;
  return are_equal((const uint8_t*)message, (const uint8_t*)FALCON_HLS_ONLINE_PREFIX,
                   sizeof FALCON_HLS_ONLINE_PREFIX - 1);
}

#endif /* FALCON_HLS_PARTS_COMMON_H */

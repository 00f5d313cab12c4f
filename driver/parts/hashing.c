/* A message's way through a core's hash, in parts. The state stays with the caller in between. */
#include "common.h"

/* What a part's job needs of the workspace beside its message: the nonce, and the new state. */
#define PART_OVERHEAD (FALCON_HLS_SEED_OFFSET + FALCON_HLS_HASH_STATE_BYTES)

/* The message of a last job: the state, if there is one, and less than a block. */
typedef struct {
  uint32_t part;
  size_t len;
  uint8_t bytes[FALCON_HLS_HASH_STATE_BYTES + FALCON_HLS_HASH_BLOCK_BYTES];
} last_part;

/* Of the string that is hashed, the bytes that come before those held and are in no state. */
static size_t nonce_bytes(const falcon_hls_hashing* hashing) {
  return hashing->has_state ? 0 : FALCON_HLS_NONCE_BYTES;
}

static size_t state_bytes(const falcon_hls_hashing* hashing) {
  return hashing->has_state ? sizeof hashing->state : 0;
}

/* One job, on the state, `held` of the bytes held, and then `data`. */
static int run_part(falcon_hls_device* device, enum falcon_hls_core core,
                    falcon_hls_hashing* hashing, size_t held, const uint8_t* data, size_t size) {
  /* A verifier reads the nonce after a signature's header. The signers share these registers. */
  const int verifies = core == FALCON_HLS_VERIFY;
  const uint32_t message = verifies ? FALCON_HLS_VERIFY_MESSAGE : FALCON_HLS_SIGN_DYN_MESSAGE;
  const uint32_t source = verifies ? FALCON_HLS_VERIFY_SIGNATURE : FALCON_HLS_SIGN_DYN_ENTROPY;
  const uint32_t part = part_register(core);
  const size_t state_len = state_bytes(hashing);
  const falcon_hls_argument arguments[] = {
      ROOM(message, state_len + held + size),
      ROOM(source, FALCON_HLS_SEED_OFFSET),
      {part - POINTER_STRIDE, 1, sizeof hashing->state, NULL, hashing->state}, /* `results` */
      SCALAR(part, FALCON_HLS_PART_GOES_ON | (state_len ? FALCON_HLS_PART_RESUMES : 0)),
  };
  int result = stage(device, core, arguments, COUNT(arguments));
  if (result != FALCON_HLS_OK) return result;
  uint8_t* place = staged(device, arguments, message);
  memcpy(place, hashing->state, state_len);
  memcpy(place + state_len, hashing->held, held);
  if (size) memcpy(place + state_len + held, data, size);
  memcpy(staged(device, arguments, source) + verifies, hashing->nonce, sizeof hashing->nonce);
  result = wait_for(device, launch(device, UNGUARDED, arguments, COUNT(arguments)));
  if (result != FALCON_HLS_PART_TAKEN) return result < 0 ? result : FALCON_HLS_FAULT;

  hashing->has_state = 1;
  hashing->held_len -= held;
  for (size_t i = 0; i < hashing->held_len; ++i) hashing->held[i] = hashing->held[held + i];
  return FALCON_HLS_OK;
}

/* Hashes as many whole blocks as one job holds. `*taken` is the bytes of `data` among them. */
static int hash_blocks(falcon_hls_device* device, enum falcon_hls_core core,
                       falcon_hls_hashing* hashing, const uint8_t* data, size_t size,
                       size_t* taken) {
  const size_t workspace = at_most(device->platform.workspace_size, FALCON_HLS_MAX_MESSAGE_BYTES);
  const size_t fixed = PART_OVERHEAD + sizeof hashing->state + FALCON_HLS_BEAT_BYTES;
  if (workspace < fixed + sizeof hashing->held) return FALCON_HLS_BAD_WORKSPACE;
  size_t len = hashing->held_len + at_most(size, workspace - fixed - hashing->held_len);
  len -= (nonce_bytes(hashing) + len) % FALCON_HLS_HASH_BLOCK_BYTES;
  const size_t held = at_most(hashing->held_len, len);
  *taken = len - held;
  return run_part(device, core, hashing, held, data, *taken);
}

static int hash_more(falcon_hls_device* device, enum falcon_hls_core core,
                     falcon_hls_hashing* hashing, const void* data, size_t size) {
  if (!size) return FALCON_HLS_OK;
  if (!data) return FALCON_HLS_NULL_BUFFER;
  const uint8_t* next = (const uint8_t*)data;
  while (size > sizeof hashing->held - hashing->held_len) {
    size_t taken = 0;
    const int result = hash_blocks(device, core, hashing, next, size, &taken);
    if (result != FALCON_HLS_OK) return result;
    next += taken;
    size -= taken;
  }
  memcpy(hashing->held + hashing->held_len, next, size);
  hashing->held_len += size;
  return FALCON_HLS_OK;
}

/* Hashes every whole block, so that the last part is the same wherever the message was cut. */
static int hash_to_last_part(falcon_hls_device* device, enum falcon_hls_core core,
                             falcon_hls_hashing* hashing, last_part* last) {
  if (nonce_bytes(hashing) + hashing->held_len >= FALCON_HLS_HASH_BLOCK_BYTES) {
    size_t taken = 0;
    const int result = hash_blocks(device, core, hashing, NULL, 0, &taken);
    if (result != FALCON_HLS_OK) return result;
  }
  const size_t state_len = state_bytes(hashing);
  last->part = state_len ? FALCON_HLS_PART_RESUMES : 0;
  last->len = state_len + hashing->held_len;
  memcpy(last->bytes, hashing->state, state_len);
  memcpy(last->bytes + state_len, hashing->held, hashing->held_len);
  return FALCON_HLS_OK;
}

/* A C99 driver for the Falcon cores and their monitors, for bare metal and Linux. It allocates
 * nothing and calls no operating system. One thread at a time may use a device.
 * docs/c-driver.md has examples. */
#ifndef FALCON_HLS_H
#define FALCON_HLS_H

#include <stddef.h>
#include <stdint.h>

#include "falcon_hls_registers.h"
#include "falcon_hls_verdict.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Every function returns FALCON_HLS_OK, a core's status, or one of these. */
enum falcon_hls_error {
  FALCON_HLS_NO_CORE = -1,           /* the platform gives no address for it */
  FALCON_HLS_WRONG_HARDWARE = -2,    /* no monitor, or another core's, is at that address */
  FALCON_HLS_STALE_HARDWARE = -3,    /* the bitstream has another interface version */
  FALCON_HLS_BAD_WORKSPACE = -4,     /* missing, misaligned, or too small for the job */
  FALCON_HLS_TIMEOUT = -5,           /* the core has been stopped, and takes the next job */
  FALCON_HLS_BUS_ERROR = -6,         /* likewise */
  FALCON_HLS_STUCK = -7,             /* the core cannot be stopped: never free the workspace */
  FALCON_HLS_FAULT = -8,             /* a fresh result, or a part's job, failed its check */
  FALCON_HLS_NULL_BUFFER = -9,       /* a null pointer with a length */
  FALCON_HLS_MISALIGNED = -10,       /* a bus address is no multiple of 16 */
  FALCON_HLS_BAD_ADDRESS = -11,      /* an image overlaps the workspace, or wraps around */
  FALCON_HLS_BUSY = -12,             /* falcon_hls_poll has not yet ended a started job */
  FALCON_HLS_NO_JOB = -13,           /* there is nothing to poll or to cancel */
  FALCON_HLS_NO_VERIFIER = -14,      /* add that core, or set allow_unchecked_signatures */
  FALCON_HLS_NO_PUBLIC_KEY = -15,    /* give it, or set allow_unchecked_signatures */
  FALCON_HLS_DEAD_SOURCE = -16,      /* a seed for a key or a token is plainly not random */
  FALCON_HLS_RESERVED_MESSAGE = -17, /* its signature would be a token's certificate */
  FALCON_HLS_IN_USE = -18,           /* another process has kept its lock past the time limit */
  FALCON_HLS_NO_LOCK = -19,          /* the platform cannot lock at all */
  FALCON_HLS_ENDED = -20,            /* a message in parts has been finished, or never begun */
  FALCON_HLS_KEY_CHANGED = -21,      /* the key's bytes are not those that signing began with */
  FALCON_HLS_LATCHED = -22,          /* the signer has had a fault: see falcon_hls_clear_fault */
  FALCON_HLS_KEY_REFUSED = -23,      /* it was in use during a fault: expand or load it again */
  FALCON_HLS_SELF_TEST_FAILED = -24  /* the signer is latched */
};

/* All the workspace that falcon_hls_verify_at needs, for any key, image and signature. */
#define FALCON_HLS_VERIFY_AT_WORKSPACE_BYTES 4096U

/* For a platform's `lock`, beside the cores' numbers. */
#define FALCON_HLS_WORKSPACE_LOCK FALCON_HLS_ALL_CORE_COUNT

#define FALCON_HLS_STAMP_BYTES 32U
#define FALCON_HLS_KEY_DIGEST_BYTES 32U

/* A device refuses the expanded keys of so many of its latest faults. */
#define FALCON_HLS_REFUSED_KEYS 8U

typedef struct falcon_hls_platform {
  /* Where the processor sees each core and its monitor. 0 for a core that is absent. */
  uintptr_t control[FALCON_HLS_ALL_CORE_COUNT];
  uintptr_t monitor[FALCON_HLS_ALL_CORE_COUNT];

  /* Contiguous normal memory through which all data passes. It holds zeros between jobs. A job
   * needs FALCON_HLS_WORKSPACE_BYTES and room for its message. */
  void* workspace;
  uint64_t workspace_address; /* where the cores see it: a multiple of 16 */
  size_t workspace_size;

  /* Cache maintenance for a part of the workspace. NULL if it is not cached. */
  void (*flush)(void* context, void* data, size_t size);
  void (*invalidate)(void* context, void* data, size_t size);

  /* Register access. NULL for plain loads and stores. */
  uint32_t (*read)(void* context, uintptr_t address);
  void (*write)(void* context, uintptr_t address, uint32_t value);
  void* context;

  /* Keep other users off a core, or off the workspace, which is always locked first. `lock` waits,
   * and returns FALCON_HLS_OK or an error. NULL where the device has them to itself. */
  int (*lock)(const struct falcon_hls_platform* platform, int what);
  void (*unlock)(const struct falcon_hls_platform* platform, int what);

  /* Writes up to FALCON_HLS_STAMP_BYTES that differ after each restart, such as a count of boots or
   * the time, so that entropy that repeats makes no token twice. NULL if there is nothing. */
  void (*stamp)(void* context, uint8_t* stamp);
} falcon_hls_platform;

/* One argument of a core's top function: a scalar, or a buffer of `value` bytes. */
typedef struct {
  uint32_t offset;
  int is_buffer;
  size_t value;
  const void* input;
  void* output;
} falcon_hls_argument;

/* The driver's own record of a job that has been started. */
typedef struct {
  int is_running;
  enum falcon_hls_core core;
  const falcon_hls_argument* arguments;
  size_t argument_count; /* 0 if there is no output to fetch */
  size_t workspace_used;
  int is_guarded; /* it heeds and sets its core's latch */
} falcon_hls_job;

typedef struct {
  falcon_hls_platform platform;
  uint64_t cycle_limit; /* a longer job is stopped; the caller may change this */
  uint64_t last_cycles; /* of the core that the last call is named for */
  uint32_t last_detail; /* the 24 bits above the status */

  /* Set this after falcon_hls_open to sign where the verifier or the public key is missing. A
   * faulty signature can then get out, and give away the private key. */
  int allow_unchecked_signatures;

  /* The driver's own. */
  int stuck;
  falcon_hls_job job;
  uint64_t hedged_calls;
  unsigned workspace_holds;
  volatile uint32_t last_return;
  uint32_t allowances[FALCON_HLS_ALL_CORE_COUNT]; /* until each signer's next self-test */
  uint32_t refusals;
  uint8_t refused_keys[FALCON_HLS_REFUSED_KEYS][FALCON_HLS_KEY_DIGEST_BYTES];
} falcon_hls_device;

/* Checks that each core is where the platform says, and of this interface version. */
int falcon_hls_open(falcon_hls_device* device, const falcon_hls_platform* platform);

/* In the operations, `*x_len` is the room in `x` on entry and its length on success. On
 * failure no output is written. */

/* FALCON_HLS_DEAD_SOURCE if two draws of a random source are equal, or if either has fewer than 12
 * different byte values. Draw at least 32 bytes. */
int falcon_hls_check_draws(const void* first, const void* second, size_t size);

/* The seed decides the key: give 48 secret, random bytes. One with fewer than 12 different byte
 * values is refused. The new pair signs and verifies first, where the cores for that are there. */
int falcon_hls_keygen(falcon_hls_device* device, uint32_t degree, const void* seed, size_t seed_len,
                      void* public_key, size_t* public_key_len, void* private_key,
                      size_t* private_key_len);

/* The core runs twice, and a difference is FALCON_HLS_FAULT. */
int falcon_hls_expand(falcon_hls_device* device, const void* private_key, size_t private_key_len,
                      void* expanded_key, size_t* expanded_key_len, void* public_key,
                      size_t* public_key_len);

/* With one run, for a key that only signs now: neither output is stored or published. */
int falcon_hls_expand_once(falcon_hls_device* device, const void* private_key,
                           size_t private_key_len, void* expanded_key, size_t* expanded_key_len,
                           void* public_key, size_t* public_key_len);

typedef struct {
  const void* expanded_key;
  size_t expanded_key_len;
  const void* public_key; /* the verify core checks each signature against it */
  size_t public_key_len;
} falcon_hls_signer;

/* `nonce` (FALCON_HLS_NONCE_BYTES) and `seed` are random bytes. They are hedged: the signature's
 * nonce and the sampler's seed are a hash of them, the key and the message, so a source that
 * repeats does not give the key away. It runs on sign_tree or, without that, on sign_batch. */
int falcon_hls_sign(falcon_hls_device* device, const falcon_hls_signer* signer, const void* message,
                    size_t message_len, const void* nonce, const void* seed, size_t seed_len,
                    enum falcon_hls_format format, void* signature, size_t* signature_len);

/* The same, straight from an encoded private key. The verify core checks
 * each signature against the public key which sign_dyn derives. */
int falcon_hls_sign_dyn(falcon_hls_device* device, const void* private_key, size_t private_key_len,
                        const void* message, size_t message_len, const void* nonce,
                        const void* seed, size_t seed_len, enum falcon_hls_format format,
                        void* signature, size_t* signature_len);

/* After FALCON_HLS_CORE_FAULT, FALCON_HLS_FAULT or FALCON_HLS_SELF_TEST_FAILED from a signer, no
 * process signs on that core. This runs the whole self-test on each such core, and frees those that
 * pass. */
int falcon_hls_clear_fault(falcon_hls_device* device);

/* FALCON_HLS_LATCHED if a signer waits for that. A wrong public key latches none. */
int falcon_hls_check_latches(falcon_hls_device* device);

/* Says that a key has been read again from sound storage, which ends FALCON_HLS_KEY_REFUSED.
 * Expanding it again does so too. */
void falcon_hls_key_loaded(falcon_hls_device* device, const void* expanded_key,
                           size_t expanded_key_len);

/* FALCON_HLS_OK means valid. */
int falcon_hls_verify(falcon_hls_device* device, const void* public_key, size_t public_key_len,
                      const void* message, size_t message_len, const void* signature,
                      size_t signature_len);

/* Verifies a message where it lies, and copies none of it. `message_address` is where the core sees
 * it, a multiple of 16; the core reads on to the next such multiple. The caller flushes the message
 * from the cache first, and lets nothing change it between this call and its use. */
int falcon_hls_verify_at(falcon_hls_device* device, const void* public_key, size_t public_key_len,
                         uint64_t message_address, size_t message_len, const void* signature,
                         size_t signature_len);

/* For secure boot, those two with a verdict of two words: see falcon_hls_verdict.h. Each runs two
 * whole jobs. The result only says why a verdict is not "valid". */
int falcon_hls_verify_twice(falcon_hls_device* device, const void* public_key,
                            size_t public_key_len, const void* message, size_t message_len,
                            const void* signature, size_t signature_len,
                            falcon_hls_verdict* verdict);
int falcon_hls_verify_twice_at(falcon_hls_device* device, const void* public_key,
                               size_t public_key_len, uint64_t message_address, size_t message_len,
                               const void* signature, size_t signature_len,
                               falcon_hls_verdict* verdict);

/* Only starts falcon_hls_verify_at. FALCON_HLS_OK is no verdict here: falcon_hls_poll gives it. */
int falcon_hls_start_verify_at(falcon_hls_device* device, const void* public_key,
                               size_t public_key_len, uint64_t message_address, size_t message_len,
                               const void* signature, size_t signature_len);

/* Messages of any length, in parts: begin, update any number of times, and finish. The cores hash,
 * and keep nothing in between, so other calls may come between these. Any failure ends the message,
 * and the later calls return that failure. The structs' members are the driver's own. */
#define FALCON_HLS_HELD_BYTES 1024U

typedef struct {
  uint8_t nonce[FALCON_HLS_NONCE_BYTES];
  int has_state;
  uint8_t state[FALCON_HLS_HASH_STATE_BYTES];
  size_t held_len;
  uint8_t held[FALCON_HLS_HELD_BYTES]; /* what no job has hashed yet */
} falcon_hls_hashing;

/* It holds a secret until it is finished or abandoned. A copy, by assignment or by a fork, is safe:
 * copies give one signature for one message, and unrelated ones for different messages. */
typedef struct {
  int is_open;
  int failure;
  enum falcon_hls_core core;
  falcon_hls_signer keys;
  uint8_t key_digest[FALCON_HLS_KEY_DIGEST_BYTES];
  enum falcon_hls_format format;
  size_t given_seed_len; /* 0 unless `secret` is a known answer's seed */
  uint8_t secret[FALCON_HLS_MAX_SEED_BYTES];
  int is_checked;
  falcon_hls_hashing hashing;
  falcon_hls_hashing checking; /* the verify core's */
} falcon_hls_signing;

/* As falcon_hls_sign, on sign_tree, and as falcon_hls_sign_dyn. The keys' bytes must last until the
 * end. */
int falcon_hls_sign_begin(falcon_hls_device* device, falcon_hls_signing* signing,
                          const falcon_hls_signer* signer, const void* nonce, const void* seed,
                          size_t seed_len, enum falcon_hls_format format);
int falcon_hls_sign_dyn_begin(falcon_hls_device* device, falcon_hls_signing* signing,
                              const void* private_key, size_t private_key_len, const void* nonce,
                              const void* seed, size_t seed_len, enum falcon_hls_format format);
int falcon_hls_sign_update(falcon_hls_device* device, falcon_hls_signing* signing, const void* data,
                           size_t size);
int falcon_hls_sign_finish(falcon_hls_device* device, falcon_hls_signing* signing, void* signature,
                           size_t* signature_len);
/* Wipes one that will not be finished. */
void falcon_hls_sign_abandon(falcon_hls_signing* signing);

typedef struct {
  int is_open;
  int failure;
  size_t public_key_len;
  size_t signature_len;
  uint8_t public_key[FALCON_HLS_PUBLIC_KEY_BYTES_1024];
  uint8_t signature[FALCON_HLS_SIGNATURE_SLOT_BYTES];
  falcon_hls_hashing hashing;
} falcon_hls_verifying;

/* The key and the signature are copied. Only falcon_hls_verify_finish gives a verdict: there,
 * FALCON_HLS_OK means valid. FALCON_HLS_VERIFY_AT_WORKSPACE_BYTES are enough for all three. */
int falcon_hls_verify_begin(falcon_hls_device* device, falcon_hls_verifying* verifying,
                            const void* public_key, size_t public_key_len, const void* signature,
                            size_t signature_len);
int falcon_hls_verify_update(falcon_hls_device* device, falcon_hls_verifying* verifying,
                             const void* data, size_t size);
int falcon_hls_verify_finish(falcon_hls_device* device, falcon_hls_verifying* verifying);

/* The same with a verdict of two words. Every part is hashed twice, into separate states. */
typedef struct {
  falcon_hls_verifying first;
  falcon_hls_verifying second;
} falcon_hls_verifying_twice;

int falcon_hls_verify_twice_begin(falcon_hls_device* device, falcon_hls_verifying_twice* both,
                                  const void* public_key, size_t public_key_len,
                                  const void* signature, size_t signature_len);
int falcon_hls_verify_twice_update(falcon_hls_device* device, falcon_hls_verifying_twice* both,
                                   const void* data, size_t size);
int falcon_hls_verify_twice_finish(falcon_hls_device* device, falcon_hls_verifying_twice* both,
                                   falcon_hls_verdict* verdict);

/* The batch calls are in falcon_hls_batch.c. They cut a batch into as many jobs as the workspace
 * demands, and give every item a `result` of its own. They return FALCON_HLS_OK if every item has
 * that result, and otherwise the first result that differs. */
typedef struct {
  const void* message;
  size_t message_len;
  const void* signature;
  size_t signature_len;
  const void* public_key; /* read only if the batch has no key of its own */
  size_t public_key_len;
  int result;
} falcon_hls_verify_item;

/* With `public_key` NULL, each item is checked against its own key. */
int falcon_hls_verify_many(falcon_hls_device* device, const void* public_key, size_t public_key_len,
                           falcon_hls_verify_item* items, size_t count);

typedef struct {
  const void* message;
  size_t message_len;
  const void* nonce;
  const void* seed;
  size_t seed_len;
  void* signature;
  size_t signature_len; /* the room on entry, and the length on success */
  int result;
} falcon_hls_sign_item;

/* Hedges and checks as falcon_hls_sign does. It runs on sign_batch or, without
 * that, on sign_tree. A fault withholds every item, and is every item's result. */
int falcon_hls_sign_many(falcon_hls_device* device, const falcon_hls_signer* signer,
                         enum falcon_hls_format format, falcon_hls_sign_item* items, size_t count);

/* Online/offline Falcon-512: experimental, without a formal proof, and not standard Falcon. A
 * token signs once, and the driver wipes the one that it is given. A caller who copies or stores
 * tokens must destroy each copy before the signature is released. */
typedef struct {
  uint8_t certified_key[FALCON_HLS_ONLINE_PART_OFFSET]; /* prefix, ephemeral key, certificate */
  uint8_t state[FALCON_HLS_TOKEN_STATE_BYTES];          /* secret */
} falcon_hls_token;

/* Secret, random bytes. The first two must pass falcon_hls_check_draws, and all are hedged. */
typedef struct {
  uint8_t key_seed[48];
  uint8_t mask_seed[48];
  uint8_t certificate_nonce[FALCON_HLS_NONCE_BYTES];
  uint8_t certificate_seed[48];
} falcon_hls_token_entropy;

/* The offline step, on keygen, presign and sign_tree. On failure the token holds zeros. */
int falcon_hls_presign(falcon_hls_device* device, const falcon_hls_signer* long_term,
                       const falcon_hls_token_entropy* entropy, falcon_hls_token* token);

/* The online step. `signature` needs room for FALCON_HLS_ONLINE_MAX_SIGNATURE_BYTES. The token is
 * wiped once the core has signed with it. It is kept if the core refuses the job, and after
 * FALCON_HLS_SIGNATURE_NOT_SHORT or FALCON_HLS_SIGNATURE_UNENCODABLE call again. The nonce is
 * hedged. verify_online checks the signature against the long-term `public_key`. */
int falcon_hls_sign_online(falcon_hls_device* device, falcon_hls_token* token,
                           const void* public_key, size_t public_key_len, const void* message,
                           size_t message_len, const void* nonce, void* signature,
                           size_t* signature_len);

/* Checks the certificate and the online part. FALCON_HLS_OK means valid. */
int falcon_hls_verify_online(falcon_hls_device* device, const void* public_key,
                             size_t public_key_len, const void* message, size_t message_len,
                             const void* signature, size_t signature_len);

/* Runs any job as it is given: nothing is hedged, checked or latched. Other arguments are 0. */
int falcon_hls_run(falcon_hls_device* device, enum falcon_hls_core core,
                   const falcon_hls_argument* arguments, size_t argument_count);

/* Starts a job and returns at once. The inputs have been copied by then; if there is an output, it
 * and `arguments` must last until the job ends. The core stays locked until then. A device has one
 * job at a time. To run cores side by side, open a device for each, with a workspace of its own. */
int falcon_hls_start(falcon_hls_device* device, enum falcon_hls_core core,
                     const falcon_hls_argument* arguments, size_t argument_count);

/* FALCON_HLS_BUSY while the job runs. Then, once, its result, with the outputs written. */
int falcon_hls_poll(falcon_hls_device* device);

/* Stops the job, and wipes the core and the workspace. No output is written. */
int falcon_hls_cancel(falcon_hls_device* device);

/* The name of any result of these functions. */
const char* falcon_hls_result_name(int result);

#ifdef __cplusplus
}
#endif

#endif /* FALCON_HLS_H */

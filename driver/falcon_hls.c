/* The driver as one unit, so that a program compiles this file alone. Each part uses only those
 * above it. */
/* clang-format off */
#include "parts/shake256.c"
#include "parts/randomness.c"
#include "parts/port.c"
#include "parts/jobs.c"
#include "parts/trial.c"
#include "parts/self_test.c"
#include "parts/latch.c"
#include "parts/pair_test.c"
#include "parts/keys.c"
#include "parts/verifying.c"
#include "parts/signing.c"
#include "parts/hashing.c"
#include "parts/verifying_in_parts.c"
#include "parts/signing_in_parts.c"
#include "parts/online.c"
#include "parts/results.c"
/* clang-format on */

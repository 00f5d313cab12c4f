/* The names of the results. */
#include "common.h"

const char* falcon_hls_result_name(int result) {
  static const char* const statuses[] = FALCON_HLS_STATUS_NAMES;
  static const char* const errors[] = {
      "NO_CORE",          "WRONG_HARDWARE", "STALE_HARDWARE", "BAD_WORKSPACE",
      "TIMEOUT",          "BUS_ERROR",      "STUCK",          "FAULT",
      "NULL_BUFFER",      "MISALIGNED",     "BAD_ADDRESS",    "BUSY",
      "NO_JOB",           "NO_VERIFIER",    "NO_PUBLIC_KEY",  "DEAD_SOURCE",
      "RESERVED_MESSAGE", "IN_USE",         "NO_LOCK",        "ENDED",
      "KEY_CHANGED",      "LATCHED",        "KEY_REFUSED",    "SELF_TEST_FAILED"};
  if (result >= 0 && (size_t)result < COUNT(statuses)) return statuses[result];
  if (result < 0 && result >= -(int)COUNT(errors)) return errors[-result - 1];
  return "UNKNOWN";
}

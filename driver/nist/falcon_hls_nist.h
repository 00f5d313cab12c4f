/* How NIST's API gets its device. device.c does this on Linux; on bare metal, the program does. */
#ifndef FALCON_HLS_NIST_H
#define FALCON_HLS_NIST_H

#include "falcon_hls.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An open device for a message of this length, or NULL. A message that does not fit its workspace
 * goes in parts. No other call gets a device until this one is released. */
falcon_hls_device* falcon_hls_nist_acquire(size_t message_len);

/* `result` is the driver's, of which NIST's API can only say -1. */
void falcon_hls_nist_release(falcon_hls_device* device, int result);

/* falcon_hls_clear_fault on that device. Returns 0, or -1. */
int falcon_hls_nist_clear_fault(void);

#ifdef __cplusplus
}
#endif

#endif /* FALCON_HLS_NIST_H */

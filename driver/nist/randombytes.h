/* The source of all keys, nonces and seeds, under PQClean's name. The library's own asks the
 * operating system; a program that defines one replaces it. */
#ifndef FALCON_HLS_NIST_RANDOMBYTES_H
#define FALCON_HLS_NIST_RANDOMBYTES_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define randombytes PQCLEAN_randombytes
/* Returns 0 on success. */
int randombytes(uint8_t* output, size_t size);

#ifdef __cplusplus
}
#endif

#endif /* FALCON_HLS_NIST_RANDOMBYTES_H */

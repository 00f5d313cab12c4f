#include "randombytes.h"

#include <errno.h>
#include <sys/random.h>

int randombytes(uint8_t* output, size_t size) {
  while (size) {
    const ssize_t drawn = getrandom(output, size, 0);
    if (drawn < 0 && errno == EINTR) continue;
    if (drawn < 0) return -1;
    output += drawn;
    size -= (size_t)drawn;
  }
  return 0;
}

/* For a program that is linked with --wrap=falcon_hls_open: every register access goes to the
 * simulator, through the socket that is its standard input. */
#include <stdlib.h>
#include <unistd.h>

#include "falcon_hls.h"

/* The first byte of a mapped page is its region's number, which is also the simulator's port. */
static uint32_t access_register(uintptr_t address, uint32_t is_write, uint32_t value) {
  const uintptr_t offset = address % (uintptr_t)sysconf(_SC_PAGESIZE);
  const uint32_t request[] = {is_write, *(uint8_t*)(address - offset), (uint32_t)offset, value};
  if (write(0, request, sizeof request) != sizeof request) exit(0);
  if (read(0, &value, sizeof value) != sizeof value) exit(0);
  return value;
}

static uint32_t read_register(void* context, uintptr_t address) {
  (void)context;
  return access_register(address, 0, 0);
}

static void write_register(void* context, uintptr_t address, uint32_t value) {
  (void)context;
  access_register(address, 1, value);
}

int __real_falcon_hls_open(falcon_hls_device* opened, const falcon_hls_platform* platform);

int __wrap_falcon_hls_open(falcon_hls_device* opened, const falcon_hls_platform* platform) {
  falcon_hls_platform simulated = *platform;
  simulated.read = read_register;
  simulated.write = write_register;
  return __real_falcon_hls_open(opened, &simulated);
}

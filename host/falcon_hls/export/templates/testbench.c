/* Runs each job of vectors.h on the Verilog, through the C driver, and compares the status and the
 * outputs. Then it has the monitor stop a job, and latch a bus error. */
#include <stdio.h>
#include <string.h>

#include "core.h"
#include "falcon_hls.h"
#include "system.h"
#include "vectors.h"

#define MEMORY_BYTES (1U << 18)

static falcon_hls_device device;

/* Returns 1 if the job does not end as expected. */
static int fails(const char* title, const test_job* job, int expected) {
  static uint8_t outputs[MEMORY_BYTES];
  falcon_hls_argument arguments[CORE_ARGUMENT_COUNT];
  size_t used = 0;
  memset(outputs, 0xEE, sizeof outputs);
  for (size_t i = 0; i < job->count; ++i) {
    const test_argument* given = &job->arguments[i];
    const falcon_hls_argument argument = {given->offset, given->kind != CORE_SCALAR, given->value,
                                          given->kind == CORE_INPUT ? given->bytes : NULL,
                                          given->kind == CORE_OUTPUT ? outputs + used : NULL};
    arguments[i] = argument;
    if (argument.output) used += argument.value;
  }
  const int result = falcon_hls_run(&device, CORE, arguments, job->count);
  int differs = 0;
  for (size_t i = 0; result == FALCON_HLS_OK && i < job->count; ++i) {
    const test_argument* given = &job->arguments[i];
    if (arguments[i].output && given->size)
      differs |= memcmp(arguments[i].output, given->bytes, given->size);
  }
  const int failed = result != expected || differs;
  printf("%s  %s: %s%s", failed ? "FAIL" : "ok  ", title, falcon_hls_result_name(result),
         differs ? ", but an output differs" : "");
  if (result != expected) printf(", not %s", falcon_hls_result_name(expected));
  if (result >= 0) printf(", %llu cycles", (unsigned long long)device.last_cycles);
  putchar('\n');
  return failed;
}

int main(void) {
  falcon_hls_platform platform;
  if (open_system(&platform, MEMORY_BYTES) != 0) return 1;
  const int opened = falcon_hls_open(&device, &platform);
  if (opened != FALCON_HLS_OK) {
    printf("FAIL  opening: %s\n", falcon_hls_result_name(opened));
    return 1;
  }
  int failures = 0;
  for (size_t i = 0; i < sizeof JOBS / sizeof *JOBS; ++i) {
    failures += fails(JOBS[i].title, &JOBS[i], JOBS[i].status);
  }

  const uint64_t cycle_limit = device.cycle_limit;
  device.cycle_limit = 50;
  failures += fails("a job past its cycle limit", &JOBS[0], FALCON_HLS_TIMEOUT);
  device.cycle_limit = cycle_limit;
  device.platform.workspace_address = 0;
  failures += fails("buffers where there is no memory", &JOBS[0], FALCON_HLS_BUS_ERROR);
  device.platform.workspace_address = platform.workspace_address;
  failures += fails("the job after those", &JOBS[0], JOBS[0].status);

  puts(failures ? "FAIL" : "PASS");
  return failures != 0;
}

/* Runs one job of the core on files.
 *
 *   run_job NAME=VALUE...        exits with 0 on OK, 1 on another status of the core, 2 on an error
 *
 * A scalar's value is a number, an input's a file, and an output's FILE:BYTES, a new file that gets
 * the whole buffer. Each buffer's length is filled in. */
#define _POSIX_C_SOURCE 200809L
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "core.h"
#include "falcon_hls.h"
#include "files.h"
#include "system.h"

#define MOST_ARGUMENTS (2 * CORE_ARGUMENT_COUNT)

static size_t number(const char* text) {
  char* end = NULL;
  const unsigned long long value = strtoull(text, &end, 10);
  if (*text < '0' || *text > '9' || *end || value > UINT32_MAX)
    give_up(text, "not a 32-bit number");
  return (size_t)value;
}

static const core_argument* named(const char* name) {
  for (size_t i = 0; i < CORE_ARGUMENT_COUNT; ++i) {
    if (strcmp(CORE_ARGUMENTS[i].name, name) == 0) return &CORE_ARGUMENTS[i];
  }
  give_up(name, "no such argument; README.md lists them");
  return NULL;
}

/* Cuts `text` at `mark`, which strchr or strrchr has found, and returns what follows. */
static char* cut(char* text, char* mark, const char* form) {
  if (!mark) give_up(text, form);
  *mark = '\0';
  return mark + 1;
}

/* Outputs may be secret, so only the owner can read them. */
static void write_new_file(const char* path, const void* data, size_t size) {
  const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
  FILE* file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
  if (!file || fwrite(data, 1, size, file) != size || fclose(file)) give_up(path, strerror(errno));
}

int main(int argc, char** argv) {
  static falcon_hls_argument arguments[MOST_ARGUMENTS];
  const char* paths[MOST_ARGUMENTS] = {NULL};
  size_t count = 0;
  size_t workspace_size = FALCON_HLS_BEAT_BYTES;
  if (argc < 2 || argc - 1 > CORE_ARGUMENT_COUNT) give_up("usage", "run_job NAME=VALUE...");
  for (int i = 1; i < argc; ++i) {
    char* value = cut(argv[i], strchr(argv[i], '='), "expected NAME=VALUE");
    const core_argument* described = named(argv[i]);
    falcon_hls_argument* argument = &arguments[count];
    paths[count++] = value;
    argument->offset = described->offset;
    argument->is_buffer = described->kind != CORE_SCALAR;
    if (described->kind == CORE_SCALAR) {
      argument->value = number(value);
      continue;
    }
    if (described->kind == CORE_INPUT) {
      argument->input = read_file(value, &argument->value);
    } else {
      argument->value = number(cut(value, strrchr(value, ':'), "expected FILE:BYTES"));
      if (access(value, F_OK) == 0) give_up(value, "it exists already");
      argument->output = allocate(value, argument->value);
    }
    workspace_size += argument->value + FALCON_HLS_BEAT_BYTES;
    if (described->length_offset) {
      arguments[count].offset = described->length_offset;
      arguments[count++].value = argument->value;
    }
  }

  falcon_hls_platform platform;
  falcon_hls_device device;
  if (open_system(&platform, workspace_size) != 0) return EXIT_ERROR;
  int result = falcon_hls_open(&device, &platform);
  if (result == FALCON_HLS_OK) result = falcon_hls_run(&device, CORE, arguments, count);
  if (result < 0) give_up("the job failed", falcon_hls_result_name(result));
  for (size_t i = 0; result == FALCON_HLS_OK && i < count; ++i) {
    if (arguments[i].output) write_new_file(paths[i], arguments[i].output, arguments[i].value);
  }
  printf("%s, detail %" PRIu32 ", %" PRIu64 " cycles\n", falcon_hls_result_name(result),
         device.last_detail, device.last_cycles);
  return result != FALCON_HLS_OK;
}

/* Writes the files that `make example` runs on into the working directory. */
#include <stdio.h>

#include "sample.h"

int main(void) {
  for (size_t i = 0; i < sizeof SAMPLES / sizeof *SAMPLES; ++i) {
    const sample* each = &SAMPLES[i];
    FILE* file = fopen(each->name, "wb");
    for (size_t at = 0; file && at < each->size; ++at)
      fputc(each->pattern[at % each->period], file);
    if (!file || ferror(file) || fclose(file)) {
      perror(each->name);
      return 1;
    }
  }
  return 0;
}

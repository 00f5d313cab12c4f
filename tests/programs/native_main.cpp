// Runs one kernel on the inputs that come on stdin, and writes each result and sink to stdout.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

extern "C" uint64_t top(uint32_t which, uint32_t n, const uint64_t* source, uint64_t* sink);

// The kernels call this in every basic block, so one that does not end is found without a clock.
extern "C" void __sanitizer_cov_trace_pc() {  // NOLINT
  static int blocks = 0;
  if (++blocks > 200000) std::_Exit(3);
}

int main(int /*argc*/, char** argv) {
  uint64_t n = 0;
  uint64_t source[WORDS];
  while (std::fread(&n, sizeof n, 1, stdin) == 1 && std::fread(source, sizeof source, 1, stdin)) {
    uint64_t sink[WORDS] = {};
    const uint64_t result = top(std::atoi(argv[1]), n, source, sink);
    std::fwrite(&result, sizeof result, 1, stdout);
    std::fwrite(sink, sizeof sink, 1, stdout);
  }
  return 0;
}

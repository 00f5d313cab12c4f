// The testbench of `expand_sk`, for a C++ compiler and for Vitis HLS's csim and cosim.
#include <cstdint>

#include "common/testbench.hpp"
#include "expand_sk/expand_sk.hpp"

static uint32_t call_core(falcon::testbench::Case& job) {
  return expand_sk(job.buffer("private_key"), job.scalar("private_key_len"),
                   job.buffer("expanded_key"), job.scalar("expanded_key_capacity"),
                   job.buffer("public_key"), job.scalar("public_key_capacity"));
}

int main(int argc, char** argv) { return falcon::testbench::run(argc, argv, call_core); }

// The testbench of `keygen`, for a C++ compiler and for Vitis HLS's csim and cosim.
#include <cstdint>

#include "common/testbench.hpp"
#include "keygen/keygen.hpp"

static uint32_t call_core(falcon::testbench::Case& job) {
  return keygen(job.scalar("degree"), job.buffer("seed"), job.scalar("seed_len"),
                job.buffer("public_key"), job.scalar("public_key_capacity"),
                job.buffer("private_key"), job.scalar("private_key_capacity"));
}

int main(int argc, char** argv) { return falcon::testbench::run(argc, argv, call_core); }

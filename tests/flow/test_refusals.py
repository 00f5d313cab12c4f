"""What the flow cannot build, it refuses with the file, the line and the cause."""

import pytest

from hlsflow import FlowError, compile_top
from kernel_bench import SIGNATURE, compile_text

PIPELINE = "#pragma HLS PIPELINE II=1"
LOOP = "for (uint32_t i = 0; i < n; ++i) {"

# The line that must be named ends in //.
CASES = {
    "floating-point types": ["n = n * 0.5; //"],
    "recursion is not supported": ["if (n) return kernel(n - 1, source, sink); //"],
    "the heap": ["n = *new uint32_t(n); //"],
    "constant power of two": ["n = n / 3; //"],
    "turned into integers": ["n = (uint64_t)source; //"],
    "changes round a loop": [LOOP, "n -= *source++; //", "}"],
    "DATAFLOW is not supported": ["#pragma HLS DATAFLOW //"],
    "does not support 'factor=2'": [LOOP, "#pragma HLS UNROLL factor=2 //", "}"],
    "no small constant bound": [LOOP + " //", "#pragma HLS UNROLL", "n ^= i;", "}"],
    "never ends": ["for (;;) { //", "sink[0] = n;", "}"],
    "has a variable index": ["uint32_t a[4] = {n, 1, 2, 3};", "n = a[n % 4]; //"],
    "needs a loop to fill it": ["uint32_t a[400] = {}; //", "n = a[n];"],
    "must start as zeros": ["static uint32_t a[4] = {1, 2, 3, 4};", "a[n % 4] = n; //"],
    "is no burst": [LOOP, PIPELINE, "sink[2 * i] = i; //", "}"],
    "one read port": [
        "static uint32_t a[99];",
        LOOP,
        PIPELINE,
        "const uint32_t first = a[i];",
        "sink[i] = first + a[i + 1]; //",
        "}",
    ],
    "does not come round in time(?s:.*) mul ": [
        "uint64_t x = source[0];",
        LOOP + " //",
        PIPELINE,
        "x = x * x + 1;",
        "}",
        "n = x >> 32;",
    ],
    "does not come round in time(?s:.*) store ": [
        "static uint32_t a[99];",
        LOOP + " //",
        PIPELINE,
        "a[i + 1] = a[i] + 1;",
        "}",
        "n = a[n];",
    ],
    "exit test is not ready": [
        "static uint32_t a[99];",
        "for (n = 0; a[n] == 0; ++n) { //",
        PIPELINE,
        "}",
    ],
    "latency must be 1 or 2": [
        "static uint32_t a[64];",
        "#pragma HLS BIND_STORAGE variable=a type=ram_s2p impl=uram latency=3 //",
    ],
    "cannot be a ROM": [
        "static const uint32_t a[3] = {1, 2, 3};",
        "#pragma HLS BIND_STORAGE variable=a type=rom_1p impl=uram //",
    ],
    "changes round a loop: index": [
        "static uint32_t a[4], b[4]; uint32_t* p = a;",
        "for (uint32_t i = 0; i < 4; ++i) if (i == n) p = b;",
        "if (n > 9) p = a;",
        "n = *p; //",
    ],
    "may wrap is no burst": [
        "uint8_t at = 200; for (uint32_t i = 0; i < n; ++i) {",
        "#pragma HLS PIPELINE",
        "sink[at++] = i; //",
        "}",
    ],
    "runs across the rows": [
        "static uint32_t a[4][4];",
        "#pragma HLS ARRAY_PARTITION variable=a dim=1",
        "(&a[0][0])[n % 16] = 1; //",
    ],
    "between two arrays": [
        "static struct { int a[4], b[4]; } s;",
        "n = (s.a + 4)[(int)n]; //",
    ],
    "beyond the element": [
        "uint32_t a[4] = {n, 1, 2, 3};",
        "#pragma HLS ARRAY_PARTITION variable=a",
        "auto before = [](uint32_t* p) {",
        "#pragma HLS INLINE off",
        "return p[-1]; //",
        "}; n = before(&a[1 + n % 2]);",
    ],
    "one element at a time": ["n = *(const uint64_t*)((const char*)source + 4); //"],
    "before the first use": [
        "static uint32_t a[64];",
        "a[n] = n;",
        "#pragma HLS ARRAY_PARTITION variable=a type=cyclic factor=2 //",
    ],
}


@pytest.mark.parametrize("cause", CASES)
def test_refusal_names_line_and_cause(tmp_path, cause):
    lines = ["#include <cstdint>", f"uint64_t kernel{SIGNATURE} {{", *CASES[cause], "return n; }"]
    (number,) = [number for number, line in enumerate(lines, 1) if line.endswith("//")]
    with pytest.raises(FlowError, match=rf"kernel.cpp:{number}: .*{cause}"):
        compile_text("\n".join(lines), tmp_path)


def test_a_global_that_needs_start_up_code_is_refused(tmp_path):
    text = "#include <cstdint>\nint three() { return 3; }\nconst int kThree = three();\n"
    with pytest.raises(FlowError, match=r"kernel.cpp:3: .*make it constexpr"):
        compile_text(text + f"uint64_t kernel{SIGNATURE} {{ return kThree; }}", tmp_path)


def test_a_syntax_error_is_passed_on(tmp_path):
    with pytest.raises(FlowError, match=r"kernel.cpp:2:\d+: error"):
        compile_text("#include <cstdint>\nint broken = ;\n", tmp_path)


def test_a_missing_compiler_is_named(tmp_path):
    with pytest.raises(FlowError, match="no-such-clang not found"):
        compile_top(tmp_path / "kernel.cpp", "top", clang=["no-such-clang"])

"""The kernels stay in the C++ that Vitis HLS synthesises, and each rule notices a planted fault."""

import re
import subprocess

import pytest

from falcon_hls.amd import subset, vectors, vitis
from falcon_hls.amd.syntax import Kernel
from falcon_hls.build import compiler, programs, sources
from falcon_hls.build.selection import build_of
from falcon_hls.spec.cores import CORES, has_masters
from falcon_hls.spec.errors import SetupError

CLANG = [programs.CLANG.path()]
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"]

KERNEL = """
#include <cstdint>
constexpr int kSize = 8;
constexpr int log2_of(int x) { return x == 1 ? 0 : 1 + log2_of(x / 2); }
template <int N> uint32_t total(const uint32_t* from) {
#pragma HLS INLINE
  constexpr int kBits = log2_of(N);
  uint32_t sum = __builtin_clz(kBits);
words:
  for (int i = 0; i < N; ++i) {
#pragma HLS PIPELINE II = N/4
    sum += from[i];
  }
  return sum;
}
//ABOVE
uint32_t top(const uint32_t* data, uint32_t* more, uint32_t n) {
#pragma HLS INTERFACE m_axi port=data bundle=gmem0 offset=slave depth=kSize
#pragma HLS INTERFACE m_axi port=more bundle=gmem0 offset=slave depth=2
#pragma HLS INTERFACE s_axilite port=data bundle=control
#pragma HLS INTERFACE s_axilite port=more bundle=control
#pragma HLS INTERFACE s_axilite port=n bundle=control
#pragma HLS INTERFACE s_axilite port=return bundle=control
#pragma HLS AGGREGATE variable=data
#pragma HLS AGGREGATE variable=more
  //INSIDE
  return total<kSize>(data) + total<2 * kSize>(data) + n;
}
"""


def plant(above="", inside=""):
    return KERNEL.replace("//ABOVE", above).replace("//INSIDE", inside)


def pragma(text):
    return f"\n#pragma HLS {text}\n"


def in_loop(text):
    return KERNEL.replace("sum += from", pragma(text) + "sum += from")


def read(tmp_path, text):
    (tmp_path / "kernel.cpp").write_text(text)
    return Kernel(tmp_path / "kernel.cpp", "top", [], CLANG)


PLANTED = [
    ("recursion", plant(inside="n = log2_of(n);")),
    ("recursion", plant("void a(); void b() { a(); } void a() { b(); }", "a();")),
    ("recursion", plant("struct S { S(int x) { if (x) S(x - 1); } };", "S s(n);")),
    ("recursion", plant("struct S { int f(int x) { return x ? f(x - 1) : 0; } };", "S().f(n);")),
    ("heap", plant(inside="delete new int;")),
    ("call of malloc", plant("#include <cstdlib>", "malloc(4);")),
    ("call of __builtin_clzll", plant(inside="n = __builtin_clzll(n);")),
    ("floating-point", plant(inside="n = n * 0.5;")),
    ("floating-point", plant("using Real = float; struct S { Real x[2]; };")),
    ("128-bit", plant(inside="unsigned __int128 wide = n;")),
    ("standard library", plant("#include <initializer_list>", "std::initializer_list<int> x;")),
    ("pointer cast", plant(inside="n = *(const uint8_t*)data;")),
    ("pointer cast", plant(inside="const void* raw = data;")),
    ("pointer cast", plant(inside="n = (uint16_t&)n;")),
    ("pointer to a pointer", plant(inside="uint32_t** indirect = &more;")),
    ("array of pointers", plant(inside="uint32_t* several[1] = {more};")),
    ("chosen at run time", plant(inside="n = (n ? data : more)[0];")),
    ("function pointer", plant("int one() { return 1; }", "auto f = one; n = f();")),
    ("as a member", plant("struct S { int& x; };")),
    ("virtual", plant("struct S { virtual void f() {} };")),
    ("union", plant("union U { int a; char b; };")),
    ("lambda", plant(inside="n = [] { return 1; }();")),
    ("exception", plant(inside="if (n) throw 1;")),
    ("goto", plant(inside="goto end; end:;")),
    ("without a label", plant(inside="for (int i = 0; i < 4; ++i) {}")),
    ("LOOP_TRIPCOUNT", plant(inside="a: for (uint32_t i = 0; i < n; ++i) {}")),
    ("LOOP_TRIPCOUNT", plant(inside="a: for (uint32_t i = n; i < 9; ++i) {}")),
    ("LOOP_TRIPCOUNT", plant(inside="a: for (uint32_t i = 0; i < 9; ++i) { i += n; }")),
    ("LOOP_TRIPCOUNT", plant(inside="a: while (n) { --n; }")),
    ("min above max", plant(inside="a: while (n) {" + pragma("LOOP_TRIPCOUNT min=3 max=2") + "}")),
    ("LOOP_FLATTEN", in_loop("DEPENDENCE variable=from inter false")),
    ("direction=RAW", in_loop("DEPENDENCE variable=from inter false")),
    ("no INLINE", KERNEL.replace("#pragma HLS INLINE", "")),
    ("outside the subset", plant(inside=pragma("RESOURCE core=RAM_2P"))),
    ("option rewinds", KERNEL.replace("N/4", "1 rewinds")),
    ("option impl=flash", plant(inside=pragma("BIND_STORAGE variable=n impl=flash"))),
    ("option off=1", plant(inside=pragma("INLINE off=1"))),
    ("UNROLL outside a loop", plant(inside=pragma("UNROLL"))),
    ("INTERFACE outside", in_loop("INTERFACE m_axi")),
    ("data lacks m_axi with a depth", KERNEL.replace(" depth=kSize", "")),
    ("more lacks m_axi", KERNEL.replace("offset=slave depth=2", "depth=2")),
    ("n lacks s_axilite", KERNEL.replace("port=n bundle=control", "port=n")),
    ("lacks AGGREGATE", KERNEL.replace("#pragma HLS AGGREGATE variable=more", "")),
    ("rest of its bundle", KERNEL.replace("depth=2", "depth=2 max_read_burst_length=4")),
    ("option compact=bit", KERNEL.replace("variable=more", "variable=more compact=bit")),
    ("length=64 costs", KERNEL.replace("offset=slave", "offset=slave max_read_burst_length=64")),
    ("outstanding=32 costs", KERNEL.replace("=slave", "=slave num_write_outstanding=32")),
    ("no alignas", plant("struct Pair { int a, b; };").replace("uint32_t* more", "Pair* more")),
    ("arithmetic", plant("struct Binary64 {}; void f(Binary64) {}", "f({});")),
]  # fmt: skip


@pytest.mark.parametrize(("message", "text"), PLANTED, ids=[message for message, _ in PLANTED])
def test_a_planted_fault_is_found(tmp_path, message, text):
    faults = subset.faults(read(tmp_path, text))
    assert any(message in fault.message and "kernel.cpp:" in fault.where for fault in faults), (
        faults
    )


@pytest.mark.parametrize(
    "text",
    [
        plant(inside="uint32_t sized_at_run_time[n];"),
        plant(inside=pragma("ARRAY_PARTITION variable=absent type=complete")),
        plant(inside=pragma("ALLOCATION function instances=total limit=1")),
        plant(above=pragma("INLINE")),
        KERNEL.replace("depth=2", "depth=n"),
    ],
    ids=["array size", "unknown variable", "bare template", "outside a function", "no constant"],
)
def test_what_the_tool_cannot_resolve_is_refused(tmp_path, text):
    with pytest.raises(SetupError, match=r"kernel\.cpp:\d+"):
        read(tmp_path, text)


def test_the_kernel_without_a_fault_passes(tmp_path):
    kernel = read(tmp_path, KERNEL)
    assert subset.faults(kernel) == []
    assert sorted(loop.requested_ii for loop in kernel.loops) == [2, 4]
    line = KERNEL.splitlines().index("  for (int i = 0; i < N; ++i) {") + 1
    assert kernel.where(kernel.loops[0].node).endswith(f"kernel.cpp:{line}")


@pytest.mark.parametrize("core", CORES)
class TestCore:
    def test_is_in_the_subset(self, core, preset):
        kernel = vitis.read_kernel(core, build_of(core, preset))
        assert subset.faults(kernel) == []
        assert vitis.requested_intervals(kernel)

    def test_is_the_same_code_in_every_flow(self, core):
        for path in sources.with_includes([sources.core_source(core)]):
            if path.name in ("ranges.hpp", "observer.hpp"):
                continue  # for C simulation alone
            text = path.read_text()
            assert set(re.findall(r"#include <(.*)>", text)) <= {"cstdint"}, path
            conditions = re.findall(r"^\s*#\s*(?:if|elif)\w*\s+(.*)", text, re.MULTILINE)
            parameters = "|".join(sources.parameters_of(core)).upper()
            allowed = rf"FALCON_(\w+_HPP|PRESET_SMALL|ASSUME|{parameters})( == \d+)?"
            assert all(re.fullmatch(allowed, condition) for condition in conditions), path

    def test_has_depths_between_its_vectors_and_the_testbenchs_buffers(self, core, preset):
        ports = subset.ports(vitis.read_kernel(core, build_of(core, preset)), "m_axi")
        for case in vectors.CASES[core]() if has_masters(core) else ():
            sizes = {name: len(data) for name, data in case.inputs.items()} | case.capacities
            for name, size in sizes.items():
                assert size <= 16 * ports[name].values["depth"] <= 122880, (case.name, name)

    @pytest.mark.parametrize("cxx", [compiler.cxx(), CLANG], ids=["c++", "clang"])
    def test_compiles_without_a_warning(self, core, cxx):
        command = [*cxx, *WARNINGS, *compiler.FLAGS, sources.core_source(core)]
        for preset in sources.PRESETS:
            defines = [f"-D{name}" for name in sources.preset_defines(preset)]
            done = subprocess.run([*command, *defines], capture_output=True, text=True)
            assert (done.returncode, done.stderr) == (0, "")

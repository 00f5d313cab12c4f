"""Puts small C++ kernels behind one top function, and runs them natively and as RTL."""

import ctypes
import re
from pathlib import Path

import numpy as np

import native
from falcon_hls.build import sources
from falcon_hls.build.verilog import find_clang
from hlsflow import compile_top
from hlsflow.simulate import Simulator

WORDS = 600  # of each buffer: more than 4 KiB
KERNELS = Path(__file__).parent / "flow" / "kernels"
SIGNATURE = "(uint32_t n, const uint64_t* source, uint64_t* sink)"

TOP = """
extern "C" uint64_t top(uint32_t which, uint32_t n, const uint64_t* source, uint64_t* sink) {{
#pragma HLS INTERFACE m_axi port=source bundle=gmem0 offset=slave depth=600
#pragma HLS INTERFACE m_axi port=sink bundle=gmem1 offset=slave depth=600 max_write_burst_length=8
#pragma HLS INTERFACE s_axilite port=which bundle=control
#pragma HLS INTERFACE s_axilite port=n bundle=control
#pragma HLS INTERFACE s_axilite port=source bundle=control
#pragma HLS INTERFACE s_axilite port=sink bundle=control
#pragma HLS INTERFACE s_axilite port=return bundle=control
  switch (which) {{
{cases}
  }}
  return 0;
}}
"""


def kernel_names(text):
    return re.findall(r"uint64_t (\w+)\(uint32_t n, const uint64_t\* source,", text)


def with_top(text):
    names = kernel_names(text)
    cases = (f"    case {i}: return {name}(n, source, sink);" for i, name in enumerate(names))
    return text + TOP.format(cases="\n".join(cases))


def compile_text(text, folder, clock_mhz=250):
    source = folder / "kernel.cpp"
    source.write_text(with_top(text))
    return compile_top(source, "top", clock_mhz=clock_mhz, clang=find_clang())


class Bench:
    def __init__(self, text, folder, clock_mhz=250):
        self.names = kernel_names(text)
        self.design = compile_text(text, folder, clock_mhz)
        self.verilog = folder / "top.v"
        self.verilog.write_text(self.design.verilog)
        cache = sources.build_root() / "simulators"
        self.simulator = Simulator.build(self.verilog, self.design.report, cache)
        self.native = native.load(with_top(text), flags=("-O1", "-w")).top
        self.native.restype = ctypes.c_uint64
        self.native.argtypes = [ctypes.c_uint32] * 2 + [ctypes.c_void_p] * 2

    def on_rtl(self, name, n, source):
        sink = np.zeros(WORDS, np.uint64)
        arguments = {"which": self.names.index(name), "n": n, "source": source, "sink": sink}
        return self.simulator.call(arguments, max_cycles=200_000), sink

    def check(self, name, n, source):
        """Returns the cycles."""
        expected = np.zeros(WORDS, np.uint64)
        value = self.native(self.names.index(name), n, source.ctypes.data, expected.ctypes.data)
        result, sink = self.on_rtl(name, n, source)
        assert result.value == value, f"{name}({n})"
        assert sink.tolist() == expected.tolist(), f"{name}({n})"
        return result.cycles

    def unit(self, label):
        return next(unit for unit in self.design.report["units"] if unit["label"] == label)


def random_words(seed):
    """A third are edge values: short, all ones, or a single bit."""
    generator = np.random.default_rng(seed)
    words = generator.integers(0, 1 << 64, WORDS, np.uint64)
    shifts = generator.integers(0, 64, WORDS, np.uint64)
    kinds = generator.integers(0, 12, WORDS)
    edges = [words >> shifts, ~(words >> shifts), np.uint64(1) << shifts, ~np.uint64(0) << shifts]
    return np.select([kinds == kind for kind in range(4)], edges, words)

"""Names, comments and files move neither the hardware's hash nor its figures."""

import re

import pytest

from falcon_hls.build.verilog import find_clang
from hlsflow import compile_top
from hlsflow.synth import canonical, hardware_hash, synthesise

HEADER = """#include <cstdint>
static const uint8_t weights[4] = {3, 1, 4, 9};
inline uint8_t gather(uint8_t cells[64], uint8_t seed) {
#pragma HLS INLINE off
  uint8_t total = seed;
sweep:
  for (unsigned step = 0; step < 64; step++) {
#pragma HLS PIPELINE II=1
#pragma HLS DEPENDENCE variable=cells type=inter dependent=false
    total += cells[step];
    cells[step] = total ^ weights[step & 3];
  }
  return total;
}
"""
SOURCE = """#include "parts.hpp"
uint8_t top(uint8_t first) {
#pragma HLS INTERFACE s_axilite port=first
#pragma HLS INTERFACE s_axilite port=return
  static uint8_t store[64];
  return gather(store, first);
}
"""
# Among the new names: one given twice, a keyword of Verilog, and the flow's own for an operation.
RENAMED = {"weights": "zeta", "gather": "top_top", "cells": "wire", "seed": "add", "total": "a_b"}
RENAMED |= {"sweep": "top", "step": "i", "first": "z", "store": "add", "parts": "deep/other"}


def verilog_of(folder, edit=str):
    header = folder / edit("parts.hpp").strip()
    header.parent.mkdir(exist_ok=True)
    header.write_text(edit(HEADER))
    (folder / "top.cpp").write_text(edit(SOURCE))
    return compile_top(folder / "top.cpp", "top", clang=find_clang()).verilog


def renamed(text):
    return "\n\n" + re.sub(r"\w+", lambda word: RENAMED.get(word[0], word[0]), text)


def test_names_lines_and_files_leave_no_trace(tmp_path):
    before, after = verilog_of(tmp_path), verilog_of(tmp_path, renamed)
    assert "gather_unit" in before and "other.hpp" in after
    assert hardware_hash(before) == hardware_hash(after)
    assert not re.search("|".join([*RENAMED, "//", "hpp"]), canonical(before).verilog)


def test_what_yosys_ignores_leaves_no_trace(tmp_path):
    verilog = verilog_of(tmp_path)
    for word in ("max_fanout", "$fatal"):
        assert word in verilog and word not in canonical(verilog).verilog


@pytest.mark.parametrize(
    ("old", "new"), [("4, 9", "4, 8"), ("+=", "-="), ("II=1", "II=2"), ("= total ^", "= seed ^")]
)
def test_a_change_of_hardware_moves_the_hash(tmp_path, old, new):
    changed = verilog_of(tmp_path, lambda text: text.replace(old, new))
    assert hardware_hash(changed) != hardware_hash(verilog_of(tmp_path))


def test_a_rename_costs_no_synthesis_and_shows_in_the_result(tmp_path):
    source, cache = tmp_path / "top.v", tmp_path / "cache"
    results = []
    for edit in (str, renamed):
        source.write_text(verilog_of(tmp_path, edit))
        results.append(synthesise(source, "top", cache))
    before, after = results
    assert len(list(cache.glob("*/netlist.json.gz"))) == 1
    assert before["instances"]["sweep_unit"] == after["instances"]["top_unit_2"]
    assert any(path["end"].startswith("sweep_unit.") for path in before["paths"])
    assert not re.search(r"\bm\d+_\d", str(results))

"""C simulation checks the ranges that the hardware's widths rely on."""

import subprocess

from falcon_hls.build import compiler

PROGRAM = """#include "common/bits.hpp"
int main(int count, char**) { FALCON_ASSUME(count < 2); }
"""


def test_a_value_out_of_range_stops_the_program_and_names_the_range(tmp_path):
    source = tmp_path / "ranges.cpp"
    source.write_text(PROGRAM)
    program = compiler.program("ranges", [source], ["-O2"])
    subprocess.run([program], check=True)
    stopped = subprocess.run([program, "more"], capture_output=True, text=True, check=False)
    assert stopped.returncode < 0
    assert "ranges.cpp" in stopped.stderr
    assert "count < 2" in stopped.stderr

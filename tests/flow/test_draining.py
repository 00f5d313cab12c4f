"""After a job, no register of a unit depends on what the job was given."""

import pytest

from falcon_hls.build import sources
from hlsflow.simulate import Simulator
from kernel_bench import SIGNATURE, Bench, random_words

# A shared callee, a loop variable that starts from an argument, a RAM, a ROM, a DSP and a delay.
TEXT = f"""#include <cstdint>
static const uint16_t kTable[128] = {{{", ".join(str(37 * i * i % 65521) for i in range(128))}}};
static uint64_t mixed(uint64_t word) {{
#pragma HLS INLINE off
  return word * 0x9E3779B97F4A7C15U ^ word >> 29;
}}
uint64_t digest{SIGNATURE} {{
#pragma HLS INLINE off
#pragma HLS ALLOCATION function instances=mixed limit=1
  static uint64_t kept[128];
  uint64_t sum = mixed(mixed(source[0]));
keep:
  for (uint32_t i = 0; i < n; ++i) {{
#pragma HLS PIPELINE II=1
    const uint64_t word = source[i];
    sum += word;
    kept[i % 128] = (word * word * word ^ word) + (word & 0xFFFF) * kTable[word % 128] + sum;
  }}
give:
  for (uint32_t i = 0; i < n; ++i) {{
#pragma HLS PIPELINE II=1
    sink[i] = kept[i % 128];
  }}
wipe:
  for (uint32_t i = 0; i < 128; ++i) {{
#pragma HLS PIPELINE II=1
    kept[i] = 0;
  }}
  return 0;
}}
"""


def probed(folder):
    made = Bench(TEXT, folder)
    cache = sources.build_root() / "simulators"
    made.simulator = Simulator.build(made.verilog, made.design.report, cache, probes=True)
    return made


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return probed(tmp_path_factory.mktemp("draining"))


def registers_after(bench, seed, idle_cycles):
    bench.check("digest", 100, random_words(seed))
    bench.simulator.run(idle_cycles)
    return {name: bytes(view.data) for name, view in bench.simulator.registers().items()}


def test_two_jobs_leave_the_same_registers(bench):
    assert registers_after(bench, 1, 256) == registers_after(bench, 2, 256)


def test_they_differ_when_the_draining_is_cut_short(monkeypatch, tmp_path):
    monkeypatch.setattr("hlsflow.emit.draining.draining_cycles", lambda top: 1)
    bench = probed(tmp_path)
    assert registers_after(bench, 1, 256) != registers_after(bench, 2, 256)


def test_a_start_may_come_at_any_moment_of_the_draining(bench):
    for idle_cycles in range(80):
        registers_after(bench, idle_cycles, idle_cycles)

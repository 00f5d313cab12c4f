"""The Verilator harness, on a hand-written design whose cycles can be counted on paper."""

import os
import signal
import threading
from pathlib import Path

import pytest

from falcon_hls.build.sources import build_root
from hlsflow.simulate import Access, BuildError, SimulationError, Simulator

COPIER = Path(__file__).with_name("copier.v")
CACHE = build_root() / "simulators"
REPORT = {
    "top": "copier",
    "registers": [
        {"name": "ap_return", "offset": 0x10, "bits": 32},
        {"name": "source", "offset": 0x18, "bits": 64, "bundle": "gmem"},
        {"name": "target", "offset": 0x24, "bits": 64, "bundle": "gmem"},
        {"name": "beats", "offset": 0x30, "bits": 32},
    ],
    "bundles": [{"name": "gmem", "data_bits": 128}],
    "units": [{}, {}, {}],
}
DATA = bytes(range(64))
# Ask 1, wait 29, load 4, announce 1, store 4, wait 30 for the response, done 1.
COPY_CYCLES = 70


@pytest.fixture
def sim():
    return Simulator.build(COPIER, REPORT, CACHE)


def copy(sim, source=DATA, target=None, beats=4, **options):
    target = bytearray(len(source)) if target is None else target
    return sim.call({"source": source, "target": target, "beats": beats}, **options), target


def test_a_call_moves_data_and_counts_cycles(sim):
    for _ in range(2):
        assert copy(sim) == ((4, COPY_CYCLES), DATA)


def test_stalls_cost_cycles_and_no_data(sim):
    sim.stall(70, seed=1)
    result, target = copy(sim)
    assert target == DATA
    assert result.cycles > COPY_CYCLES


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ({"source": DATA[:48]}, "a read of 64 bytes at 0x100000fc0 is outside the job's buffers"),
        ({"target": bytearray(48)}, "a write of 64 bytes .* is outside"),
        ({"target": bytes(64)}, "is to an input buffer"),
        ({"source": bytes(80), "beats": 5}, "crosses a 4 KiB boundary"),
        ({"beats": 255}, "255 beats are too many"),
        ({"beats": 0, "max_cycles": 50_000}, "not done after 50000 cycles"),
    ],
)
def test_a_failure_is_named_and_the_next_job_works(sim, job, message):
    with pytest.raises(SimulationError, match=message):
        copy(sim, **job)
    assert copy(sim) == ((4, COPY_CYCLES), DATA)


def test_a_failing_buffer_gives_no_data(sim, monkeypatch):
    real_map = sim.map
    monkeypatch.setattr(
        sim, "map", lambda at, data: real_map(at, data, Access.FAILING if data is DATA else 0)
    )
    assert copy(sim, target=bytearray(b"x" * 64))[1] == bytes(64)


def test_the_profile_and_the_burst_log(sim):
    sim.record(profile=True, bursts=True)
    for _ in range(2):
        copy(sim)
    profile = sim.profile()
    assert profile.cycles == {frozenset({0}): 33, frozenset({0, 1}): 33, frozenset({0, 2}): 4}
    assert profile.starts == [1, 1, 1]
    assert sim.bursts() == [(0, "gmem", False, 0x100000FC0, 4), (34, "gmem", True, 0x200000FC0, 4)]


def test_rams_can_be_read_and_changed_in_mid_job(sim, monkeypatch):
    held = sim.rams()["held"]
    assert (held.depth, held.bits) == (256, 128)
    real_run = sim.run

    def run_with_a_fault(cycles):
        real_run(32)
        held.flip(1, 9)
        return real_run(cycles)

    monkeypatch.setattr(sim, "run", run_with_a_fault)
    expected = bytearray(DATA)
    expected[17] ^= 2
    assert copy(sim)[1] == expected == held.data[:64]


def test_ctrl_c_interrupts_a_run(sim):
    threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        copy(sim, beats=0, max_cycles=10**10)


def test_a_rom_image_is_found_beside_its_verilog(tmp_path):
    load = 'reg [127:0] words [0:255];\n  initial $readmemh("./image.dat", words);'
    (tmp_path / "copier.v").write_text(
        COPIER.read_text().replace("reg [127:0] words [0:255];", load)
    )
    (tmp_path / "image.dat").write_text("2A\n" * 256)
    assert Simulator.build(tmp_path, REPORT, CACHE).rams()["held"].data[16] == 0x2A


def test_bad_verilog_is_reported(tmp_path):
    with pytest.raises(BuildError, match="no Verilog in"):
        Simulator.build(tmp_path, REPORT, tmp_path)
    (tmp_path / "copier.v").write_text("module copier(; endmodule")
    with pytest.raises(BuildError, match="syntax error"):
        Simulator.build(tmp_path, REPORT, tmp_path / "cache")


@pytest.mark.slow
def test_a_waveform_holds_every_cycle(tmp_path):
    sim = Simulator.build(COPIER, REPORT, CACHE, trace=True)
    for name in ("first.vcd", "second.vcd"):
        sim.trace_to(tmp_path / name)
        copy(sim)
        sim.trace_to(None)
        waveform = (tmp_path / name).read_text()
        assert "m_axi_gmem_WLAST" in waveform
        assert waveform.count("\n#") > 2 * COPY_CYCLES

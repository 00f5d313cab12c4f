"""A signer's cycles are a linear function of counted events, and depend on no other secret.

The events are the same under any schedule. So the open flow's Verilog counts them, and any flow's
can give the cycles.
"""

import json
import os
import random
import re

import numpy as np
import pytest

import hlsflow
from cores.signers import DYN, TREE
from crafting import NONCE, RESTARTS
from falcon_hls import Falcon, reference
from falcon_hls.build import sources, verilog
from rtl import sampler_events

pytestmark = pytest.mark.parametrize("signer", [TREE, DYN], ids=lambda signer: signer.method)


@pytest.fixture(scope="module")
def profiled(preset):
    with Falcon("rtl", preset=preset, verify_signatures=False) as device:
        yield device


@pytest.fixture
def timed(profiled, rtl):
    return rtl if os.environ.get("FALCON_HLS_VERILOG") else profiled


def events_and_cycles(signer, device, timed, degree, key_seed, message, nonce, seed):
    """1, restarts, extra rounds, exact trials and top-ups; then the cycles."""
    key = signer.key_of(*reference.keygen(degree, key_seed))
    if signer is TREE and device.preset == "default":
        trials = sampler_events.trials_of(key.tobytes(), message, nonce, seed)
        attempts = sum(trial.accepted for trial in trials) // (2 * degree)
        doubts = sum(trial.in_doubt for trial in trials)
        timed.sign(key, message, nonce, seed, "padded")
        return 1, attempts - 1, sampler_events.extra_rounds(trials, 6), doubts, 0, timed.last_cycles
    device.sign(key, message, nonce, seed, "padded", signer.method)
    units = device.backend.design(signer.core).report["units"]
    counts = device.backend.simulator(signer.core).profile().starts
    starts = {u["label"]: n for u, n in zip(units, counts, strict=True) if u["kind"] == "function"}
    attempts = starts["digest"]
    extra_rounds = starts["draw_trials"] - attempts * degree
    # Each run of the engine has a refill beside it, but for sign_tree's closing run.
    top_ups = starts["refill"] - starts["run_steps"] + (attempts if signer is TREE else 0)
    if timed is not device:
        timed.sign(key, message, nonce, seed, "padded", signer.method)
    return 1, attempts - 1, extra_rounds, starts["settle_trial"], top_ups, timed.last_cycles


def assert_linear(signer, device, timed, degree, count):
    device.backend.simulator(signer.core).record(profile=True)
    rng = random.Random(degree)
    # Every message and seed here, those that restart too, is two beats long.
    jobs = [[rng.randbytes(size) for size in (16, 19, 40, 19)] for _ in range(count)]
    restarts = [case for case in RESTARTS if case.degree == degree]
    jobs += [[case.key_seed, case.text, NONCE, case.text] for case in restarts]
    table = np.array([events_and_cycles(signer, device, timed, degree, *job) for job in jobs])
    events, cycles = table[:, :-1], table[:, -1]
    costs = np.linalg.lstsq(events, cycles, rcond=None)[0].round().astype(int)
    print("base, restart, round, exact trial, top-up:", costs, "of", events.sum(axis=0))
    assert len(set(cycles)) > events.shape[1]
    assert events[:, 1].sum() >= len(restarts)
    np.testing.assert_array_equal(events @ costs, cycles)
    return events


def test_rtl_cycles_follow_from_counted_events(signer, profiled, timed):
    assert_linear(signer, profiled, timed, 512, 20)


@pytest.mark.slow
def test_rtl_cycles_follow_from_counted_events_over_many_keys(signer, profiled, timed, degree):
    assert_linear(signer, profiled, timed, degree, int(os.environ.get("COUNT") or 1000))


def compile_without_hidden_refills(signer, preset, folder):
    """The core with a table that hides no refill, so that top-ups supply all its random bytes."""
    name = f"generated/{'sign' if signer is TREE else 'dyn'}_steps.hpp"
    table, count = re.subn(
        r"(Refills\[\d+\] = )\{[^}]*\}", r"\1{0}", (sources.HLS / name).read_text()
    )
    assert count == 1
    (folder / "generated").mkdir()
    (folder / name).write_text(table)
    design = hlsflow.compile_top(
        sources.core_source(signer.core),
        signer.core,
        include_dirs=[folder, sources.HLS],
        defines=sources.preset_defines(preset),
        clock_mhz=verilog.DEFAULT_CLOCK_MHZ,
        clang=verilog.find_clang(),
    )
    (folder / f"{signer.core}.v").write_text(design.verilog)
    (folder / f"{signer.core}.json").write_text(json.dumps(design.report))


@pytest.mark.slow
def test_a_top_up_has_a_fixed_cost_and_changes_no_signature(signer, preset, tmp_path):
    """The real sign_dyn needs few, and no input is known for which sign_tree needs one."""
    if signer is TREE and preset == "default":
        pytest.skip("its generator runs all the time")
    compile_without_hidden_refills(signer, preset, tmp_path)
    options = {"preset": preset, "verilog": tmp_path, "verify_signatures": False}
    with Falcon("rtl", check=True, **options) as starved:
        top_ups = assert_linear(signer, starved, starved, 512, 20)[:, -1]
    assert top_ups.min() > 0
    assert len(set(top_ups)) > 1

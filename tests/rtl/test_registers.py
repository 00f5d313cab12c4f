"""Two jobs that differ only in their secrets leave the same state, but for what the docs list."""

import re

import pytest

import falcon_hls
from falcon_hls.checks.jobs import Inputs, Item, job, keys_of
from rtl.jobs import NONCE

pytestmark = pytest.mark.slow  # a simulator that shows every register takes minutes to build

# The units that last handled the signature, its norm and its length. docs/security.md says so.
SIGNATURE = {"measure_coefficients", "round_and_measure", "pack_symbols", "write_signature"}
LENGTH = {"attempts", "sign_job", "sign_jobs", "sign_tree"}
MAY_DIFFER = {"sign_tree": SIGNATURE | LENGTH}


def registers(simulator, path):
    """The first sample of a waveform has every signal."""
    simulator.trace_to(path)
    simulator.run(1)
    simulator.trace_to(None)
    head, _, body = path.read_text().partition("$enddefinitions")
    values = {}
    for vector, bit, code in re.findall(r"^(?:b(\w+) |([01]))(\S+)$", body, re.MULTILINE):
        values.setdefault(code, vector or bit)
    scopes, found = [], {}
    for kind, *words in map(str.split, filter(str.strip, head.splitlines())):
        if kind == "$scope":
            scopes.append(words[1])
        elif kind == "$upscope":
            scopes.pop()
        elif kind == "$var" and scopes[-1].endswith(tuple(f"_unit{n}" for n in ("", "_2", "_3"))):
            found[scopes[-1], words[3]] = values.get(words[2])
    return found


def state_after(device, core, secret, path):
    """The same nonce and message each time."""
    keys = keys_of(512, bytes([secret]) * 48)
    made = job(core, Inputs(keys, [Item(b"message", NONCE, bytes([secret]) * 48)]))
    made.judge(made.run(device))
    simulator = device.backend.simulator(core)
    simulator.run(64)
    assert not any(any(queue.data) for queue in simulator.queues().values())
    return registers(simulator, path)


@pytest.mark.parametrize("core", MAY_DIFFER)
def test_no_key_stays_in_a_register(core, preset, tmp_path):
    with falcon_hls.Falcon("rtl", preset=preset, trace=True, verify_signatures=False) as device:
        first, second = (state_after(device, core, n, tmp_path / "state.vcd") for n in (1, 2))
    assert any(unit.startswith("sponge") for unit, _ in first)
    # A unit's inputs are other units' registers, or a memory's output.
    held = {key for key in first if first[key] != second[key] and not re.search(r"_in\d+$", key[1])}
    units = {re.sub(r"_unit.*", "", unit) for unit, _ in held}
    assert units, "the signature must be seen to differ"
    assert (
        sorted(key for key in held if re.sub(r"_unit.*", "", key[0]) not in MAY_DIFFER[core]) == []
    )

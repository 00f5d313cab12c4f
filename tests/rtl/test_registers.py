"""Two jobs that differ only in their secrets leave every register the same."""

import struct

import pytest

import falcon_hls
from falcon_hls.checks.jobs import Inputs, Item, job, keys_of
from falcon_hls.spec.cores import CORES, PUBLIC_CORES
from rtl.jobs import NONCE

pytestmark = pytest.mark.slow  # it builds simulators of its own

DRAIN_CYCLES = 256
# keygen's result counts its candidates, which is public. Both of these give a key at the first.
SEEDS = [struct.pack("<3I", 0, number, 0) for number in (43, 106)]


def registers(simulator):
    return {name: bytes(view.data) for name, view in simulator.registers().items()}


def states_after(device, core, secret):
    """As the job ends, and when the core has drained. Nonce and message are always the same."""
    seed = SEEDS[secret]
    made = job(core, Inputs(keys_of(512, seed), [Item(b"message", NONCE, seed)], format="ct"))
    made.judge(made.run(device))
    simulator = device.backend.simulator(core)
    at_once = registers(simulator)
    simulator.run(DRAIN_CYCLES)
    assert not any(any(queue.data) for queue in simulator.queues().values())
    return at_once, registers(simulator)


def differing(first, second):
    return sorted(name for name in first if first[name] != second[name])


@pytest.mark.parametrize("build", ["default", "small"])
@pytest.mark.parametrize("core", [core for core in CORES if core not in PUBLIC_CORES])
def test_no_secret_stays_in_a_register(core, build):
    with falcon_hls.Falcon("rtl", preset=build, probes=True, verify_signatures=False) as device:
        first, second = (states_after(device, core, secret) for secret in (0, 1))
    at_once, drained = map(differing, first, second)
    assert at_once, "the probes must see the secrets"
    assert drained == []

"""Two jobs that differ only in their secrets leave every register the same."""

import struct
from dataclasses import replace

import pytest

import falcon_hls
from falcon_hls.checks.jobs import Inputs, Item, job, keys_of
from falcon_hls.spec.cores import CORES, PUBLIC_CORES
from rtl.jobs import NONCE

pytestmark = pytest.mark.slow  # it builds simulators of its own

BUSY_CYCLE = 3000
DRAIN_CYCLES = 256
# keygen's result counts its candidates, which is public. Both of these give a key at the first.
SEEDS = [struct.pack("<3I", 0, number, 0) for number in (43, 106)]


def registers(simulator):
    return {name: bytes(view.data) for name, view in simulator.registers().items()}


def with_one_nonce(online_jobs):
    """The first nonce under which the signatures, which are compressed, are equally long."""
    with falcon_hls.Falcon("csim") as csim:
        for number in range(1000):
            given = [each.arguments | {"nonce": b"%040d" % number} for each in online_jobs]
            results = [csim.driver.run("sign_online", **arguments) for arguments in given]
            if len({(result.status, result.detail) for result in results}) == 1:
                return [
                    replace(each, arguments=arguments, outputs=result.outputs, detail=result.detail)
                    for each, arguments, result in zip(online_jobs, given, results, strict=True)
                ]
    raise AssertionError("no nonce gives signatures of one length")


def twin_jobs(core):
    """They have one nonce, one message and one length of signature."""
    given = [Inputs(keys_of(512, seed), [Item(b"message", NONCE, seed)], "ct") for seed in SEEDS]
    made = [job(core, inputs) for inputs in given]
    return with_one_nonce(made) if core == "sign_online" else made


def states_of(device, made):
    """In the job, and when the core has drained."""
    simulator = device.backend.simulator(made.core)
    run, busy = simulator.run, []

    def run_and_look(max_cycles):
        if busy:
            return run(max_cycles)
        is_done = run(BUSY_CYCLE)
        busy.append(registers(simulator))
        return is_done

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(simulator, "run", run_and_look)
        made.judge(made.run(device))
    simulator.run(DRAIN_CYCLES)
    assert not any(any(queue.data) for queue in simulator.queues().values())
    return busy[0], registers(simulator)


def differing(first, second):
    return sorted(name for name in first if first[name] != second[name])


@pytest.mark.parametrize("build", ["default", "small"])
@pytest.mark.parametrize("core", [core for core in CORES if core not in PUBLIC_CORES])
def test_no_secret_stays_in_a_register(core, build):
    with falcon_hls.Falcon("rtl", preset=build, probes=True, verify_signatures=False) as device:
        first, second = (states_of(device, made) for made in twin_jobs(core))
    busy, drained = map(differing, first, second)
    assert busy, "the probes must see the secrets"
    assert drained == []

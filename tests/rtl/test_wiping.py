"""When a job ends, however it ends, the core's memories hold no secret."""

import re
from dataclasses import replace

import numpy as np
import pytest

from falcon_hls import reference
from falcon_hls.spec.errors import CoreTimeoutError
from falcon_hls.spec.interface import (
    HASH_STATE_BYTES,
    MAX_SEED_BYTES,
    PART_GOES_ON,
    PART_RESUMES,
    SEED_OFFSET,
    Status,
)
from private_keys import key_with_negated_big_f
from rtl import jobs

SIGNERS = ("sign_tree", "sign_dyn", "sign_batch")
SECRET_CORES = ("keygen", "expand_sk", *SIGNERS, "presign", "sign_online")
# Memories that end up with the nonce and the hashed message, which are public.
PUBLIC = {
    "sign_tree": {"nonce", "point", "stream"},
    "sign_batch": {"nonce", "point", "stream", "ping_points", "pong_points", "tickets"},
    "sign_dyn": {"nonce", "stream"},
    "sign_online": {"nonce_words", "point", "stream", "ping", "pong", "parked"},
}
HASHED = re.compile("nonce|stream|point")
# The run that flushes a signer's registers leaves the stream of an all-zero key in these.
FLUSHED = re.compile("ring")


def own_rams(simulator):
    return {
        name: ram for name, ram in simulator.rams().items() if not re.search("m_axi|gmem", name)
    }


def clear(simulator):
    for ram in own_rams(simulator).values():
        ram.data[:] = bytes(len(ram.data))


def holders(simulator, core, flushed):
    """The arrays that hold anything, other than the public ones and the bus FIFOs."""
    rams = simulator.rams()
    if "memories" not in simulator.report:
        names = {name: name for name in rams if "m_axi" not in name}
        public = {name for name in names if any(word in name for word in PUBLIC.get(core, ()))}
    else:
        names = {
            m["name"]: m["variable"] for m in simulator.report["memories"] if m["kind"] == "ram"
        }
        public = PUBLIC.get(core, set())
    return {
        variable
        for name, variable in names.items()
        if any(rams[name].data) and bytes(rams[name].data) != flushed.get(name)
    } - public


def run(device, core, job, **changes):
    """The end of a long message may stay in the hash's buffers, so there is no message."""
    no_message = {"message": b""} if core in SIGNERS else {}
    assert device.driver.run(core, **job.arguments | no_message | changes).status == job.status


@pytest.fixture(params=SECRET_CORES)
def core(request, rtl):
    clear(rtl.backend.simulator(request.param))  # of what fault tests have planted
    return request.param


@pytest.fixture
def flushed(rtl, core):
    """What an empty job leaves in a core that holds nothing."""
    rtl.driver.run(core)
    rams = own_rams(rtl.backend.simulator(core))
    return {name: bytes(ram.data) for name, ram in rams.items() if FLUSHED.search(name)}


@pytest.mark.parametrize("n", [512, pytest.param(1024, marks=pytest.mark.slow)])
def test_after_a_job(rtl, core, flushed, n):
    run(rtl, core, jobs.good_job(core, n))
    assert holders(rtl.backend.simulator(core), core, flushed) == set()


@pytest.mark.parametrize("core", SIGNERS, indirect=True)
def test_after_signing_with_the_longest_seed(rtl, core, flushed):
    run(rtl, core, jobs.good_job(core), entropy=b"\xa5" * (SEED_OFFSET + MAX_SEED_BYTES))
    assert holders(rtl.backend.simulator(core), core, flushed) == set()


@pytest.mark.parametrize("core", SIGNERS, indirect=True)
def test_what_the_hash_leaves_depends_on_neither_key_nor_seed(rtl, core):
    left = set()
    for variant in range(2):
        entropy = jobs.NONCE.ljust(SEED_OFFSET + MAX_SEED_BYTES, bytes([1 + variant]))
        run(rtl, core, jobs.good_job(core, variant=variant), entropy=entropy)
        rams = rtl.backend.simulator(core).rams()
        left.add(tuple(bytes(ram.data) for name, ram in rams.items() if HASHED.match(name)))
    (streams,) = left
    assert any(map(any, streams))


def test_after_a_refusal(rtl, core, flushed):
    run(rtl, core, jobs.refused_job(core))
    assert holders(rtl.backend.simulator(core), core, flushed) == set()


@pytest.mark.parametrize("core", SIGNERS, indirect=True)
def test_after_a_fault(rtl, core, flushed):
    key = key_with_negated_big_f(512)
    damaged = (
        {"private_key": key} if core == "sign_dyn" else {"expanded_key": reference.expand(key)}
    )
    run(rtl, core, replace(jobs.good_job(core), status=Status.CORE_FAULT), **damaged)
    assert holders(rtl.backend.simulator(core), core, flushed) == set()


def bits_in_use(rtl, monkeypatch, core):
    """For each RAM, every bit that is seen set while a job of the larger degree runs."""
    simulator = rtl.backend.simulator(core)
    views = {name: np.frombuffer(ram.data, np.uint8) for name, ram in own_rams(simulator).items()}
    used = {name: np.zeros_like(view) for name, view in views.items()}
    real_run = simulator.run

    def run_and_look(max_cycles):
        for name, view in views.items():
            used[name] |= view
        return real_run(min(max_cycles, 100))

    with monkeypatch.context() as patch:
        patch.setattr(simulator, "run", run_and_look)
        run(rtl, core, jobs.good_job(core, 1024))
    return used


def test_after_an_abandoned_job(rtl, monkeypatch, core, flushed):
    bus = rtl.backend.bus(core)
    real_recover, used = bus.recover, bits_in_use(rtl, monkeypatch, core)
    assert any(each.any() for each in used.values())

    def recover_from_the_worst():
        assert holders(bus.simulator, core, flushed), "the probe must see a running job's secrets"
        for name, ram in own_rams(bus.simulator).items():
            ram.data[:] = used[name].tobytes()
        real_recover()

    monkeypatch.setattr(bus, "recover", recover_from_the_worst)
    monkeypatch.setattr(rtl.driver, "cycle_limit", 5000)
    with pytest.raises(CoreTimeoutError):
        jobs.run(rtl, core, jobs.good_job(core, 1024))
    assert holders(bus.simulator, core, flushed) == set()


def test_a_job_succeeds_on_what_a_reset_has_left(rtl, monkeypatch, core):
    """As after a reset by pin, which no empty job follows."""
    monkeypatch.setattr(rtl.driver, "cycle_limit", 5_000_000)
    used = bits_in_use(rtl, monkeypatch, core)
    for name, ram in own_rams(rtl.backend.simulator(core)).items():
        ram.data[:] = used[name].tobytes()
    run(rtl, core, jobs.good_job(core))


@pytest.mark.parametrize("core", [*SECRET_CORES, "verify", "verify_online"])
def test_the_bus_fifos_are_cleared_where_secrets_pass(rtl, core):
    rtl.driver.run(core, **jobs.good_job(core).arguments)
    simulator = rtl.backend.simulator(core)
    simulator.run(192)
    kept = any(any(queue.data) for queue in simulator.queues().values())
    assert kept == (core not in SECRET_CORES)


@pytest.mark.parametrize("core", ["sign_tree", "sign_dyn"], indirect=True)
def test_a_part_that_goes_on_reads_no_secret_and_the_last_leaves_none(rtl, core, flushed):
    simulator, job = rtl.backend.simulator(core), jobs.good_job(core)
    first = {"message": bytes(96), "part": PART_GOES_ON, "results": HASH_STATE_BYTES}
    left = set()
    for variant in range(2):
        secrets = jobs.good_job(core, variant=variant).arguments
        secrets |= {"entropy": jobs.NONCE.ljust(SEED_OFFSET + 48, bytes([1 + variant]))}
        state = rtl.driver.run(core, **secrets | first).outputs["results"]
        left.add(tuple(bytes(ram.data) for ram in own_rams(simulator).values()))
        assert holders(simulator, core, flushed) == {"ping", "parked"}  # the nonce, and its state
    assert len(left) == 1
    run(rtl, core, job, message=state, part=PART_RESUMES)
    assert holders(simulator, core, flushed) <= {"ping"}
    rtl.driver.run(core)
    assert holders(simulator, core, flushed) == set()

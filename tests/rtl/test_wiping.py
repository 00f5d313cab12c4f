"""When a job ends, however it ends, the core's memories hold no secret."""

import re

import pytest

from falcon_hls.spec.errors import CoreTimeoutError
from falcon_hls.spec.interface import MAX_SEED_BYTES, SEED_OFFSET
from rtl import jobs

SIGNERS = ("sign_tree", "sign_dyn", "sign_batch")
SECRET_CORES = ("keygen", "expand_sk", *SIGNERS, "presign", "sign_online")
# Memories that end up with the nonce, the hashed message and the signature, all of them public.
PUBLIC = {
    "sign_tree": {"nonce", "point", "stream", "packed"},
    "sign_batch": {"nonce", "point", "stream", "packed", "ping_points", "pong_points", "tickets"},
    "sign_dyn": {"nonce", "stream", "packed"},
    "sign_online": {"nonce_words", "point", "stream", "packed", "ping", "pong", "parked"},
}
HASHED = re.compile("stream|point")


def holders(simulator, core):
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
    return {variable for name, variable in names.items() if any(rams[name].data)} - public


def run(device, core, job, **changes):
    """The end of a long message may stay in the hash's buffers, so there is no message."""
    no_message = {"message": b""} if core in SIGNERS else {}
    assert device.driver.run(core, **job.arguments | no_message | changes).status == job.status


@pytest.fixture(params=SECRET_CORES)
def core(request, rtl):
    rtl.driver.run(request.param)  # the empty job clears what fault tests have planted
    return request.param


@pytest.mark.parametrize("n", [512, pytest.param(1024, marks=pytest.mark.slow)])
def test_after_a_job(rtl, core, n):
    run(rtl, core, jobs.good_job(core, n))
    assert holders(rtl.backend.simulator(core), core) == set()


@pytest.mark.parametrize("core", SIGNERS, indirect=True)
def test_after_signing_with_the_longest_seed(rtl, core):
    run(rtl, core, jobs.good_job(core), entropy=b"\xa5" * (SEED_OFFSET + MAX_SEED_BYTES))
    assert holders(rtl.backend.simulator(core), core) == set()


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


def test_after_a_refusal(rtl, core):
    run(rtl, core, jobs.refused_job(core))
    assert holders(rtl.backend.simulator(core), core) == set()


def test_after_an_abandoned_job(rtl, monkeypatch, core):
    bus = rtl.backend.bus(core)
    real_recover = bus.recover

    def recover_from_the_worst():
        assert holders(bus.simulator, core), "the probe must see a running job's secrets"
        for name, ram in bus.simulator.rams().items():
            if "m_axi" not in name and "gmem" not in name:
                for word in range(ram.depth):
                    ram.data[word * ram.word_bytes] |= 1
        real_recover()

    monkeypatch.setattr(bus, "recover", recover_from_the_worst)
    monkeypatch.setattr(rtl.driver, "cycle_limit", 5000)
    with pytest.raises(CoreTimeoutError):
        jobs.run(rtl, core, jobs.good_job(core, 1024))
    assert holders(bus.simulator, core) == set()

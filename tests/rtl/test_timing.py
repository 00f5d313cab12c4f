"""What an observer of the cycles and of the bus learns about a key. Any flow's Verilog will do."""

import math
import os
import random
import statistics

import pytest

from cores.signers import BATCH, DYN, SLOTS, TREE
from rtl import jobs

THRESHOLD = 4.5
KEY_COUNT = 100


def welch(first, second):
    spread = sum(statistics.variance(sample) / len(sample) for sample in (first, second))
    return (statistics.fmean(first) - statistics.fmean(second)) / math.sqrt(spread)


def fixed_against_random(device, signer, count, before_signing=lambda key: None):
    """Welch's t of the jobs that make `count` signatures, half of them with one fixed key."""
    rng = random.Random(1)
    items = SLOTS[device.preset] if signer is BATCH else 1
    fixed, *others = (signer.key(512, rng.randbytes(16)) for _ in range(min(count, KEY_COUNT)))
    cycles = [], []
    for index in range(math.ceil(count / items)):
        key = rng.choice(others) if index % 2 else fixed
        before_signing(key)
        columns = ([rng.randbytes(size) for _ in range(items)] for size in (50, 40, 48))
        device.sign_many(key, *columns, "ct", signer.method)
        cycles[index % 2].append(device.last_cycles)
    print(f"{signer.core}, {count} signatures: t = {welch(*cycles):.2f}")
    return welch(*cycles)


def test_welch_is_the_textbook_statistic():
    assert welch([1, 2, 3, 4], [3, 5, 7]) == pytest.approx(-2.5 / math.sqrt(5 / 12 + 4 / 3))


@pytest.mark.parametrize("core", ["expand_sk", "sign_tree", "sign_batch", "sign_dyn", "presign"])
def test_no_bus_address_depends_on_the_key(rtl, core):
    simulator = rtl.backend.simulator(core)
    simulator.record(bursts=True)
    signs = core.startswith("sign_")
    seen = set()
    for variant in range(2):
        # A constant-time signature has a fixed length. The others' lengths are public.
        public = {"message": b"one message", "format": 2} if signs else {}
        rtl.driver.run(core, **jobs.good_job(core, variant=variant).arguments | public)
        by_bundle = sorted(simulator.bursts(), key=lambda burst: burst.bundle)
        seen.add(tuple(burst[1:] if signs else burst for burst in by_bundle))
    simulator.record()
    (bursts,) = seen
    assert len(bursts) > 10


@pytest.mark.slow
@pytest.mark.parametrize("signer", [TREE, BATCH, DYN], ids=lambda signer: signer.method)
def test_signing_time_does_not_tell_a_fixed_key_from_random_ones(rtl, signer):
    count = int(os.environ.get("COUNT") or 10_000)
    assert abs(fixed_against_random(rtl, signer, count)) < THRESHOLD


@pytest.mark.slow
def test_a_planted_leak_is_caught(rtl):
    simulator = rtl.backend.simulator("sign_tree")

    def slow_the_bus_by_one_key_bit(key):
        simulator.stall(20 * (key.tobytes()[0] & 1))

    try:
        assert abs(fixed_against_random(rtl, TREE, 300, slow_the_bus_by_one_key_bit)) > THRESHOLD
    finally:
        simulator.stall(0)

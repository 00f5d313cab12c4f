"""sign_batch: each signature is the reference's, whatever else is in flight."""

import random

import pytest

import cycle_bounds
from cores.signers import BATCH, SLOTS, keygen
from crafting import NONCE, RARE_CASES
from falcon_hls import kat
from falcon_hls.spec.interface import FORMATS, Status


def random_items(count, seed):
    rng = random.Random(seed)
    lengths = (
        (rng.choice([0, 50, rng.randrange(600)]), 40, rng.randint(1, 99)) for _ in range(count)
    )
    return [tuple(map(rng.randbytes, each)) for each in lengths]


def sign_and_compare(device, key, items, format="compressed"):
    signatures = device.sign_many(key, *zip(*items, strict=True), format, "batch")
    assert signatures == [BATCH.expected(key, *item, format) for item in items]
    return signatures


def slow_on_rtl(cases, quick=0):
    """A wave takes seconds to simulate, however few its items."""
    marks = [() if index < quick else pytest.mark.slow for index in range(len(cases))]
    on_rtl = [
        pytest.param("rtl", case, marks=mark) for case, mark in zip(cases, marks, strict=True)
    ]
    return [*(("csim", case) for case in cases), *on_rtl]


@pytest.mark.parametrize(("backend", "format"), slow_on_rtl(FORMATS, 1), indirect=["backend"])
def test_one_more_than_the_core_holds(device, degree, format):
    count = SLOTS[device.preset] * 512 // degree + 1
    sign_and_compare(device, BATCH.key(degree), random_items(count, format), format)


@pytest.mark.parametrize(("backend", "count"), slow_on_rtl([1, 2, 150]), indirect=["backend"])
def test_other_counts(device, count):
    sign_and_compare(device, BATCH.key(512), random_items(count, count))


@pytest.mark.parametrize(
    ("backend", "case"), slow_on_rtl(RARE_CASES), indirect=["backend"], ids=str
)
def test_a_rare_path_among_others(device, case):
    items = random_items(2 * SLOTS[device.preset] + 3, 0)
    items[5] = items[-1] = case.text, NONCE, case.text
    sign_and_compare(device, BATCH.key(case.degree, case.key_seed), items, case.format)


@pytest.mark.parametrize(("backend", "number"), slow_on_rtl([0, 82]), indirect=["backend"])
def test_a_known_answer_among_others(device, degree, number):
    record = kat.records(degree)[number]
    items = random_items(9, number)
    items[4] = record.message, record.nonce, record.sign_seed
    key = BATCH.key_of(record.public_key, record.private_key)
    assert sign_and_compare(device, key, items)[4] == record.signature


@pytest.mark.parametrize(
    ("backend", "kind"), slow_on_rtl(["leaf", "basis"], 1), indirect=["backend"]
)
def test_a_corrupt_key_is_refused(device, kind):
    key = BATCH.key(512).tobytes()
    corrupt = key[:-8] + bytes(8) if kind == "leaf" else bytes(4 * 512 * 8) + key[4 * 512 * 8 :]
    result = BATCH.run(device, corrupt)
    assert result.status is (Status.BAD_EXPANDED_KEY if kind == "leaf" else Status.CORE_FAULT)
    assert NONCE not in result.outputs["signature"]


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["rtl"], indirect=True)
def test_a_thousand_signatures(device, degree):
    rng = random.Random(degree)
    items = [tuple(map(rng.randbytes, (50, 40, 48))) for _ in range(1024)]
    sign_and_compare(device, BATCH.key_of(*keygen(degree, b"many")), items)
    if device.preset == "default":
        each = device.last_cycles / 1024
        cycle_bounds.check(
            each, "sign_batch", "default", degree, "batch_cycles", cycle_bounds.SPREAD
        )

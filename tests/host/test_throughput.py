"""Batches with a key for each item, several instances of a core, and jobs side by side."""

import asyncio
import threading

import pytest

import cycle_bounds
from falcon_hls import Falcon, kat, reference
from falcon_hls.bench import stand_in
from falcon_hls.hardware import batch, job
from falcon_hls.spec.errors import CoreTimeoutError, FaultError
from falcon_hls.spec.interface import Status


def columns(records):
    return [[getattr(r, name) for r in records] for name in ("public_key", "message", "signature")]


def test_a_key_for_each_item(device):
    records = [kat.records(degree)[index] for index in range(4) for degree in (512, 1024)]
    keys, messages, signatures = columns(records)
    keys[2], keys[3], keys[5] = keys[0], keys[3][:-1], keys[5][:1] + b"\xff" * (len(keys[5]) - 1)
    keys[6] = keys[7]
    expected = [Status.OK] * 8
    expected[2:4] = Status.SIGNATURE_MISMATCH, Status.BAD_KEY_LENGTH
    expected[5:7] = Status.BAD_KEY_VALUE, Status.BAD_SIGNATURE_DEGREE
    assert [each.status for each in device.verdicts(keys, messages, signatures)] == expected


@pytest.fixture(scope="module")
def fifty_bytes():
    """A key, and a message and its signature."""
    public_key, private_key = reference.keygen(512, b"throughput")
    return (
        public_key,
        bytes(50),
        reference.sign(reference.expand(private_key), bytes(50), bytes(40), b"s"),
    )


def check_cycles(cycles, figure):
    cycle_bounds.check(cycles, "verify", "default", 512, figure, cycle_bounds.SPREAD)


def test_rtl_cycles_of_a_batch(fifty_bytes):
    key, message, signature = fifty_bytes
    with Falcon("rtl", cores="verify") as device:
        assert all(device.verify_many(key, [message] * 100, [signature] * 100))
        check_cycles(device.last_cycles / 100, "batch_cycles")
        assert all(device.verify_many([key] * 100, [message] * 100, [signature] * 100))
        check_cycles(device.last_cycles / 100, "batch_keys_cycles")


def test_two_instances_verify_a_million_a_second_on_rtl(fifty_bytes):
    key, message, signature = fifty_bytes
    messages = [message] * 399 + [b"another"]
    with Falcon("rtl", cores="verify:2") as device:
        assert device.verify_many(key, messages, [signature] * 400) == [True] * 399 + [False]
        check_cycles(device.last_cycles / 400, "batch_pair_cycles")


@pytest.fixture
def expanded(csim, record):
    return csim.expand(record.private_key)


def test_parts_of_a_batch_keep_their_order(csim, expanded, record, monkeypatch):
    monkeypatch.setattr(batch, "ITEMS_PER_START", 7)
    messages = [bytes([index]) * index for index in range(30)]
    nonces, seeds = [bytes(40)] * 30, [b"seed"] * 30
    signatures = csim.sign_many(expanded, messages, nonces, seeds, method="batch")
    assert signatures == csim.sign_many(expanded, messages, nonces, seeds, method="tree")
    assert all(csim.verify_many(record.public_key, messages, signatures))


@pytest.mark.parametrize("lengths", [[0, 0], [0, 1], [17, 32, 20], [50] * 5, [3, 700, 0, 16]])
@pytest.mark.parametrize("kind", [list, tuple, iter])
def test_even_and_uneven_items_reach_the_core_whole(csim, expanded, lengths, kind):
    messages = [bytes([index + 1]) * length for index, length in enumerate(lengths)]
    signatures = csim.sign_many(expanded, kind(messages))
    for message, signature in zip(messages, signatures, strict=True):
        assert reference.verify(expanded.public_key, message, signature)
    signatures[0] += bytes(5000)
    verdicts = csim.verify_many(expanded.public_key, kind(messages), kind(signatures))
    assert verdicts == [False] + [True] * (len(lengths) - 1)


def test_one_long_item_costs_the_others_no_room():
    values = batch.arguments([b"m"] * 999 + [bytes(100_000)], "signature", [b"s"] * 1000)
    assert (len(values["message"]), len(values["signature"])) == (999 * 16 + 100_000, 16_000)


def test_a_start_of_sign_batch_takes_more_items_than_others():
    def starts(count, core):
        return [part.stop - part.start for part in batch.parts([bytes(50)] * count, 1, core)]

    assert starts(65_536, "sign_batch") == [16_384] * 4
    assert starts(16_386, "sign_batch") == [8193] * 2
    assert starts(8192, "verify") == [4096] * 2


def test_the_host_takes_65536_items_through_both_cores(expanded, started):
    messages = [stand_in.MESSAGE] * 65_536
    with Falcon(stand_in.StandIn("sign_batch verify"), self_test=False) as device:
        signatures = device.sign_many(expanded, messages, method="batch")
    (signature,) = set(signatures)
    assert len(signatures) == len(messages) and started.count("verify") >= 16
    assert reference.verify(expanded.public_key, stand_in.MESSAGE, signature)


def test_a_faulty_signature_of_a_batch_is_withheld(csim, expanded, corrupt_output):
    corrupt_output(csim, "signature", 100)
    with pytest.raises(FaultError, match="whole call is withheld"):
        csim.sign_many(expanded, [b"a", b"b", b"c"], method="batch")


def test_verifying_waits_for_no_key_generation(csim, record, monkeypatch):
    has_started, may_go_on, start = threading.Event(), threading.Event(), job.Job.start

    def held(self):
        if self.core == "keygen":
            has_started.set()
            assert may_go_on.wait(60)
        start(self)

    def verify():
        assert has_started.wait(60)
        verdict = csim.verify(record.public_key, record.message, record.signature)
        may_go_on.set()
        return verdict

    async def both():
        return await asyncio.gather(
            asyncio.to_thread(csim.keygen, 512, b"s"), asyncio.to_thread(verify)
        )

    monkeypatch.setattr(job.Job, "start", held)
    keys, verdict = asyncio.run(both())
    assert verdict
    assert tuple(keys) == tuple(reference.keygen(512, b"s"))


def test_a_timeout_on_one_core_leaves_another_whole_on_rtl(record, monkeypatch):
    verdicts = []
    with Falcon("rtl", cores="expand_sk verify") as device:
        assert device.verify(record.public_key, record.message, record.signature)
        monkeypatch.setattr(device.driver, "cycle_limit", 3000)
        items = record.public_key, record.message, record.signature
        other = threading.Thread(
            target=lambda: verdicts.extend(device.verify(*items) for _ in range(50))
        )
        other.start()
        with pytest.raises(CoreTimeoutError):
            device.expand(record.private_key)
        other.join()
    assert verdicts == [True] * 50

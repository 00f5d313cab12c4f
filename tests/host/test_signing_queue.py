import asyncio
import itertools
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from falcon_hls import BusyError, FaultError, FormatError, SetupError, SigningQueue, kat, reference
from falcon_hls.hardware import job
from falcon_hls.ops import signing

NEVER = 3600
PATIENCE = 120


class Batches(list):
    """The messages of each batch. While `may_go_on` is clear, a batch is held at its start."""

    def __init__(self):
        self.has_started, self.may_go_on = threading.Event(), threading.Event()
        self.may_go_on.set()

    def hold(self, queue, key):
        self.may_go_on.clear()
        future = queue.submit(key, b"held")
        assert self.has_started.wait(PATIENCE)
        return future


@pytest.fixture
def batches(monkeypatch):
    seen, sign_many = Batches(), signing.sign_many

    def noted(device, key, contents, *rest):
        seen.append(contents)
        seen.has_started.set()
        assert seen.may_go_on.wait(PATIENCE)
        return sign_many(device, key, contents, *rest)

    monkeypatch.setattr(signing, "sign_many", noted)
    return seen


@pytest.fixture
def key(csim, record):
    return csim.expand(record.private_key)


def test_threads_and_tasks_get_their_own_signatures_from_one_batch(csim, key, batches):
    messages = [b"%d" % number for number in range(8)]

    async def serve():
        async with SigningQueue(csim, gather_seconds=NEVER, batch_size=8) as queue:
            with ThreadPoolExecutor(4) as pool:
                futures = list(pool.map(queue.submit, [key] * 4, messages[:4]))
            tasks = (queue.sign(key, message) for message in messages[4:])
            return await asyncio.gather(*map(asyncio.wrap_future, futures), *tasks)

    for message, signature in zip(messages, asyncio.run(serve()), strict=True):
        assert reference.verify(key.public_key, message, signature)
    assert list(map(sorted, batches)) == [messages]


def test_a_lone_request_is_signed_as_it_was_handed_in(csim, record):
    message = bytearray(b"first")
    with SigningQueue(csim, method="dyn", format="padded", gather_seconds=0.05) as queue:
        future = queue.submit(bytearray(record.private_key), message)
        message[:] = b"later"
        signature = future.result(PATIENCE)
    assert len(signature) == 666
    assert reference.verify(record.public_key, b"first", signature)


def test_keys_take_turns(csim, key, batches):
    other = kat.records(512)[1].private_key
    with SigningQueue(csim, gather_seconds=0, batch_size=2) as queue:
        batches.hold(queue, key)
        for own_key, message in [(key, b"a")] * 5 + [(other, b"b")] * 3:
            queue.submit(own_key, message)
        batches.may_go_on.set()
    assert list(map(b"".join, batches)) == [b"held", b"bb", b"aa", b"b", b"aa", b"a"]


def test_a_full_queue_pushes_back_and_closing_loses_nothing(csim, key, batches):
    with ThreadPoolExecutor(1) as pool, SigningQueue(csim, gather_seconds=0, capacity=2) as queue:
        futures = [batches.hold(queue, key), queue.submit(key, b"a"), queue.submit(key, b"b")]
        for timeout in 0, 0.01:
            with pytest.raises(BusyError, match="full"):
                queue.submit(key, b"shed", timeout)
        blocked = pool.submit(queue.submit, key, b"c")
        while len(queue._waiting) < 3:
            assert not blocked.done()
        assert not threading.Event().wait(0.05) and not blocked.done()
        queue.close(wait=False)
        with pytest.raises(SetupError, match="closed"):
            queue.submit(key, b"late")
        batches.may_go_on.set()
    signatures = [future.result(0) for future in (*futures, blocked.result(0))]
    assert batches == [[b"held"], [b"a", b"b", b"c"]]
    assert all(csim.verify_many(key.public_key, [b"held", b"a", b"b", b"c"], signatures))


def test_a_failure_concerns_its_own_requests(csim, key):
    with SigningQueue(csim, gather_seconds=NEVER) as queue:
        bad_key, cancelled, good = (queue.submit(k, b"") for k in (b"bad", key, key))
        assert cancelled.cancel()
        with pytest.raises(TypeError, match="must be bytes"):
            queue.submit(key, "text")
    assert type(bad_key.exception(0)) is FormatError
    assert reference.verify(key.public_key, b"", good.result(0))


def test_a_fault_fails_its_batch_and_all_until_it_is_cleared(csim, key, record, monkeypatch):
    fetch, starts = job.fetch, itertools.count()

    def faulty_in_the_second_batch(name, *place):
        data = bytearray(fetch(name, *place))
        if name == "signature" and next(starts) == 1:
            data[100] ^= 1
        return bytes(data)

    other = csim.expand(kat.records(512)[1].private_key)
    csim.self_test = False
    monkeypatch.setattr(job, "fetch", faulty_in_the_second_batch)
    with SigningQueue(csim, method="tree", gather_seconds=NEVER, batch_size=2) as queue:

        def outcomes(own_key):
            futures = [queue.submit(own_key, message) for message in (b"a", b"b")]
            return [type(future.exception(PATIENCE) or future.result()) for future in futures]

        assert outcomes(key) == [bytes] * 2
        assert outcomes(key) == outcomes(other) == [FaultError] * 2
        csim.clear_fault()
        assert outcomes(key) == [FaultError] * 2
        assert outcomes(other) == outcomes(csim.expand(record.private_key)) == [bytes] * 2


def test_no_caller_can_stop_the_others(csim, key, caplog):
    with SigningQueue(csim, method="tree", gather_seconds=NEVER) as queue:
        exiting, answered, good = (queue.submit(key, b"") for _ in range(3))
        exiting.add_done_callback(lambda _: sys.exit())
        answered.set_result(b"from a cache")
    assert reference.verify(key.public_key, b"", good.result(0))
    assert "SystemExit" in caplog.text


def test_each_caller_gets_an_error_of_its_own(csim):
    with SigningQueue(csim, gather_seconds=NEVER) as queue:
        first, second = (queue.submit(b"bad", b"") for _ in range(2))
    assert first.exception(0) is not second.exception(0)
    assert str(first.exception(0)) == str(second.exception(0)) != ""


def test_tasks_wait_their_turn_in_a_full_queue_and_may_be_cancelled(csim, key, batches):
    async def serve():
        async with SigningQueue(csim, method="tree", gather_seconds=0, capacity=1) as queue:
            batches.hold(queue, key)
            tasks = [asyncio.create_task(queue.sign(key, each)) for each in (b"a", b"b", b"c")]
            await asyncio.sleep(0)  # the loop runs, although the queue is full
            with pytest.raises(BusyError):
                queue.submit(key, b"shed", timeout=0)
            tasks[1].cancel()
            await asyncio.wait(tasks[1:2])
            batches.may_go_on.set()
            return await tasks[0], await tasks[2]

    assert all(csim.verify_many(key.public_key, [b"a", b"c"], asyncio.run(serve())))
    assert batches == [[b"held"], [b"a", b"c"]]


def test_a_closed_device_fails_the_requests_and_hangs_none(csim, key):
    with SigningQueue(csim, gather_seconds=NEVER) as queue:
        future = queue.submit(key, b"")
        csim.close()
    assert isinstance(future.exception(0), SetupError)


def test_a_queue_that_cannot_work_is_refused_at_once(csim, only_cores):
    for option in {"capacity": 0}, {"batch_size": 1.5}, {"gather_seconds": float("nan")}:
        with pytest.raises(FormatError, match=next(iter(option))):
            SigningQueue(csim, **option)
    for present, missing in ("verify", "sign_batch"), ("sign_batch", "verify"):
        only_cores(present)
        with pytest.raises(SetupError, match=f"without the core {missing}"):
            SigningQueue(csim)


def test_the_end_of_the_program_loses_no_request():
    program = """
from falcon_hls import Falcon, SigningQueue, kat
queue = SigningQueue(Falcon("csim"), format="padded", gather_seconds=3600)
future = queue.submit(kat.records(512)[0].private_key, b"")
future.add_done_callback(lambda done: print(len(done.result())))
"""
    assert subprocess.check_output([sys.executable, "-c", program], timeout=PATIENCE) == b"666\n"

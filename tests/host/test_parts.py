"""`signer` and `verifier`, and `sign` and `verify` on messages of any size."""

import concurrent.futures
import contextlib
import copy
import gc
import hashlib
import io
import itertools
import mmap
import os
import random
import threading

import pytest

import cuts
from falcon_hls import (
    CoreError,
    Falcon,
    FaultError,
    FormatError,
    MismatchError,
    SetupError,
    Status,
    reference,
)
from falcon_hls.backends.csim import CsimBus
from falcon_hls.formats import messages
from falcon_hls.hardware import job
from falcon_hls.hardware.latch import SigningJob
from falcon_hls.ops import hedging, parts
from falcon_hls.spec.cores import ARGUMENTS
from host.test_signals import Watched, at_step, interrupt

MESSAGE = random.Random(31).randbytes(5000)
NONCE = slice(1, 41)
methods = pytest.mark.parametrize("method", ["tree", "dyn"])


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    """MESSAGE is then a long one, of five parts."""
    monkeypatch.setattr(parts, "SHORTEST_PART", 1)
    monkeypatch.setattr(messages, "PIECE_BYTES", 1000)
    monkeypatch.setattr(messages, "_CHUNK_BYTES", 500)
    monkeypatch.setattr(messages, "LONGEST_COPIED", 1000)
    monkeypatch.setattr(messages, "LONGEST_WHOLE", 2000)


@pytest.fixture
def key(record):
    return cuts.device_key(record, "tree")


@pytest.fixture
def known(record):
    return record.nonce, record.sign_seed


@pytest.fixture
def signature(record, known):
    return reference.sign(record.private_key, MESSAGE, *known)


class Pipe(io.BytesIO):
    def seekable(self):
        return False


@methods
def test_any_cut_gives_the_references_signature(backend, preset, record, method):
    with Falcon(backend, preset=preset) as device:
        is_fast = backend == "csim"
        cuts.check_cuts(device, record, method, 50 if is_fast else 2, each_edge=is_fast)


@pytest.mark.slow
@methods
def test_many_cuts(backend, preset, record_1024, method):
    with Falcon(backend, preset=preset) as device:
        cuts.check_cuts(device, record_1024, method, 200 if backend == "csim" else 20)


@pytest.mark.parametrize("kind", [bytes, bytearray, io.BytesIO, Pipe])
@pytest.mark.parametrize("check", [False, True])
def test_a_long_message_goes_in_parts(csim, key, known, signature, started, kind, check):
    with Falcon(csim.backend, check=check, self_test=False) as device:
        assert device.sign(key, kind(MESSAGE), *known) == signature
        assert started == ["sign_tree", "verify"] * (len(started) // 2)
        assert len(started) >= 12
        assert device.verify(key.public_key, kind(MESSAGE), signature)
        assert not device.verify(key.public_key, kind(b"\0" + MESSAGE[1:]), signature)


def test_a_message_in_one_part_is_one_job(csim, key, known, started, monkeypatch):
    monkeypatch.setattr(parts, "SHORTEST_PART", 1 << 16)
    signature = csim.sign(key, io.BytesIO(MESSAGE[:2000]))
    assert cuts.fed(csim.verifier(key.public_key, signature), MESSAGE[:2000], [5]).finish()
    cuts.fed(csim.signer(key, *known), MESSAGE, [1000]).finish()
    assert started == ["sign_tree", "verify", "verify", "sign_tree", "verify"]


def test_a_long_file_counts_from_its_position_and_keeps_it(csim, key, signature):
    file = io.BytesIO(b"head" + MESSAGE)
    file.seek(4)
    assert csim.verify(key.public_key, file, csim.sign(key, file))
    assert csim.verify(key.public_key, file, signature)
    assert file.tell() == 4


def test_the_next_part_is_read_while_the_cores_work_unless_it_may_block(csim, key):
    def jobs_during_reads(kind):
        seen = []

        class Noting(kind):
            def read(self, size):
                seen.append(len(csim.driver._unfinished))
                return super().read(size)

        csim.sign(key, Noting(MESSAGE))
        return seen

    assert jobs_during_reads(io.BytesIO)[-4:] == [2] * 4
    assert not any(jobs_during_reads(Pipe))


# Hedging


@pytest.mark.parametrize("size", [0, 95, 96, 97, 232, 3000])
@pytest.mark.parametrize("method", ["tree", "dyn", "batch"])
def test_copies_give_one_signature_for_one_message(csim, record, size, method, monkeypatch):
    first = csim.signer(cuts.device_key(record, method), method=method)
    twins = [first.copy(), copy.copy(first), copy.deepcopy(first)]
    signatures = {
        cuts.fed(twin, MESSAGE[:size], places).finish()
        for twin, places in zip(twins, [[], [1, 96], range(0, size, 50)], strict=True)
    }
    monkeypatch.setattr(parts, "SHORTEST_PART", 1 << 16)
    assert signatures == {cuts.fed(first, MESSAGE[:size], [7]).finish()}
    assert reference.verify(record.public_key, MESSAGE[:size], signatures.pop())


def test_copies_draw_unrelated_seeds_for_different_messages(csim, key, monkeypatch):
    entropies, start = [], SigningJob.start

    def noting(job):
        entropies.append(job._values["entropy"])
        start(job)

    monkeypatch.setattr(SigningJob, "start", noting)
    first = csim.signer(key)
    texts = [b"", b"\0", MESSAGE, MESSAGE[:-1], b"\0" + MESSAGE[1:], MESSAGE + bytes(136)]
    for text in texts:
        assert reference.verify(key.public_key, text, cuts.fed(first.copy(), text, []).finish())
    assert len({entropy[:40] for entropy in entropies}) == 1
    assert len({entropy[48:] for entropy in entropies}) == len(texts)


def test_a_fork_is_a_copy(csim, key):
    signer = cuts.fed(csim.signer(key), MESSAGE[:300], [])
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            os.write(writing, cuts.fed(signer, MESSAGE[300:], [1000]).finish())
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        assert pipe.read() == cuts.fed(signer, MESSAGE[300:], []).finish()
    os.waitpid(child, 0)


def test_with_a_stuck_source_equal_nonces_mean_equal_signatures(record, key, monkeypatch):
    """Also between builds of a core, whose states must therefore be the same."""
    monkeypatch.setattr(os, "urandom", bytes)
    monkeypatch.setattr(hedging, "_calls", itertools.repeat(0))

    def signed(preset="default", key=key, **options):
        with Falcon("csim", preset=preset, verify_signatures=False) as device:
            return cuts.fed(device.signer(key, **options), MESSAGE[:1000], [500]).finish()

    assert signed() == signed("small")
    others = (
        signed(format="ct"),
        signed(key=record.private_key, method="dyn"),
        signed(method="batch"),
    )
    assert len({each[NONCE] for each in (signed(), *others)}) == 4


def test_the_derivation_is_the_documented_one():
    def shake(*fields, size):
        return hashlib.shake_256(b"".join(fields)).digest(size)

    def number(value, size=4):
        return value.to_bytes(size, "little")

    fields = b"\1\2", number(5, 8), number(3), b"key", number(7), b"entropy"
    secret = shake(b"falcon-hls parts 1", *fields, size=32)
    nonce, seed = shake(secret, number(0), size=40), shake(secret, number(1), b"statetail", size=48)
    hedge = hedging.PartsHedge(b"key", 1, 2, counter=5, entropy=b"entropy")
    assert hedge.entropy(b"state", b"tail") == nonce + bytes(8) + seed


@methods
def test_the_beginning_fixes_the_key_and_the_end_wipes_it(csim, record, known, method):
    given = bytearray(record.private_key) if method == "dyn" else cuts.device_key(record, method)
    signer = csim.signer(given, *known, method=method)
    twin, held = signer.copy(), signer._key._key
    held = held if method == "dyn" else held.view()
    given.clear() if method == "dyn" else given.wipe()
    for each in signer, twin:
        assert any(held)
        assert reference.verify(record.public_key, MESSAGE, cuts.fed(each, MESSAGE, []).finish())
    gc.collect()
    assert not any(held)


def test_one_that_has_finished_takes_no_more(csim, key, signature):
    for taker in csim.signer(key), csim.verifier(key.public_key, signature):
        with pytest.raises(TypeError, match="must be bytes"):
            taker.update("text")
        taker.finish()
        for call in taker.finish, taker.copy, lambda taker=taker: taker.update(b""):
            with pytest.raises(FormatError, match="has finished"):
                call()


# Faults and bad input


@pytest.mark.parametrize("position", [5, 100])
@methods
def test_a_faulty_signature_is_withheld(csim, record, corrupt_output, position, method):
    """At 5 is the nonce, which the verifier's last job does not look at."""
    corrupt_output(csim, "signature", position)
    with pytest.raises(FaultError, match="withheld"):
        csim.sign(record.private_key, MESSAGE, method=method)


@pytest.mark.parametrize("core", ["sign_tree", "verify"])
def test_the_verifier_has_a_state_of_its_own(csim, key, core):
    signer = cuts.fed(csim.signer(key), MESSAGE, [])
    state = signer._message.states[core]
    signer._message.states[core] = bytes([state[0] ^ 1]) + state[1:]
    with pytest.raises(FaultError, match="withheld"):
        signer.finish()


def test_check_catches_a_wrong_state(csim, key, signature, corrupt_output):
    with Falcon(csim.backend, check=True, verify_signatures=False) as device:
        corrupt_output(device, "results", 0)
        with pytest.raises(MismatchError, match="the signature differs"):
            device.sign(key, MESSAGE)
        with pytest.raises(MismatchError, match="verify rejects"):
            device.verify(key.public_key, MESSAGE, signature)


@pytest.mark.parametrize("length", [0, 1, 40, 41, 300])
def test_a_malformed_signature_has_the_verdict_of_a_whole_message(csim, key, signature, length):
    verifier = cuts.fed(csim.verifier(key.public_key, signature[:length]), MESSAGE, [])
    (expected,) = csim.verdicts(key.public_key, [MESSAGE], [signature[:length]])
    assert verifier.verdict() == expected
    assert expected.status is Status.BAD_SIGNATURE_LENGTH


def test_what_cannot_work_is_refused_at_the_beginning(csim, record, key, only_cores):
    for begin, cause in [
        (lambda: csim.signer(record.public_key), "looks like a Falcon-512 public key"),
        (lambda: csim.signer(record.public_key, method="dyn"), "looks like a Falcon-512 public"),
        (lambda: csim.signer(key, record.nonce), "a nonce and a seed together"),
        (lambda: csim.signer(key, b"short", b"seed"), "a nonce has 40 bytes"),
        (lambda: csim.signer(key, format="short"), "unknown format"),
        (lambda: csim.verifier(record.private_key, b""), "looks like a Falcon-512 private key"),
    ]:
        with pytest.raises(FormatError, match=cause):
            begin()
    only_cores("sign_tree")
    for begin in lambda: csim.signer(key), lambda: csim.verifier(key.public_key, b""):
        with pytest.raises(SetupError, match="without the core verify"):
            begin()


@pytest.mark.parametrize("kind", [io.BytesIO, Pipe])
@pytest.mark.parametrize("error", [OSError, KeyboardInterrupt])
@pytest.mark.parametrize("good", [0, 3000])
def test_a_failed_read_gives_no_signature(device, key, known, signature, kind, error, good):
    class Failing(kind):
        def read(self, size):
            if self.tell() >= good:
                raise error
            return super().read(size)

    signer = device.signer(key, *known)
    before = signer.copy()
    for call in (
        signer.update,
        lambda file: device.sign(key, file),
        lambda file: device.verify(key.public_key, file, signature),
    ):
        with pytest.raises(error):
            call(Failing(MESSAGE))
    with pytest.raises(FormatError, match="lacks some of the message"):
        signer.finish()
    assert cuts.fed(before, MESSAGE, []).finish() == signature


def test_a_file_that_shrinks_or_does_not_block_is_refused(csim, key):
    class Shrinking(io.BytesIO):
        def read(self, size):
            if self.tell() == 3000:
                self.truncate(3500)
            return super().read(size)

    class Impatient(Pipe):
        def read(self, size):
            return None if self.tell() > 3000 else super().read(size)

    for kind, cause in (Shrinking, "became shorter"), (Impatient, "does not block"):
        with pytest.raises(FormatError, match=cause):
            csim.sign(key, kind(MESSAGE))


def test_a_mapping_can_be_closed_after_an_error(csim, key, monkeypatch):
    monkeypatch.setattr(job.Job, "start", lambda _: interrupt())
    with pytest.raises(KeyboardInterrupt), mmap.mmap(-1, 5000) as mapped:
        csim.sign(key, mapped)


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("stride", [23, pytest.param(1, marks=pytest.mark.slow)])
def test_ctrl_c_at_each_step(preset, record, key, known, stride):
    watched, message = Watched(preset, record), MESSAGE[:2500]
    expected = reference.sign(record.private_key, message, *known)
    for step in itertools.count(0, stride):
        signed = []
        with contextlib.suppress(KeyboardInterrupt), at_step(step, interrupt) as reached:
            signed.append(watched.device.sign(key, io.BytesIO(message), *known))
        assert watched.is_wiped(), step
        assert signed in ([], [expected]), step
        if not reached:
            break
    assert (signed, step > 500) == ([expected], True)


# Sharing the cores


def test_streams_of_several_threads_interleave(csim, key, record):
    barrier = threading.Barrier(3, timeout=60)

    def stream(number):
        message, known = MESSAGE[number:], (bytes([number] * 40), b"seed")
        signer = csim.signer(key, *known)
        for start in range(0, 5000, 2500):
            barrier.wait()
            signer.update(message[start : start + 2500])
            assert all(isinstance(each, bytes) for each in csim.sign_many(key, [b"a", b"b"]))
        return signer.finish() == reference.sign(record.private_key, message, *known)

    with concurrent.futures.ThreadPoolExecutor(3) as pool:
        assert all(pool.map(stream, range(3)))


def test_a_reset_loses_no_stream(preset, key, known, signature):
    with Falcon("rtl", preset=preset) as device:
        takers = device.signer(key, *known), device.verifier(key.public_key, signature)
        for taker in takers:
            taker.update(MESSAGE[:2000])
        device.driver.cycle_limit = 10
        for call in (
            lambda: device.sign(key, b""),
            lambda: device.verify(key.public_key, b"", signature),
        ):
            with pytest.raises(CoreError):
                call()
        device.driver.cycle_limit = None
        assert [cuts.fed(taker, MESSAGE[2000:], []).finish() for taker in takers] == [
            signature,
            True,
        ]


def test_part_is_zero_whenever_a_core_is_let_go(csim, key, monkeypatch):
    """A program from before this register never writes it."""
    offsets = {core: ARGUMENTS[core][-1].offset for core in ("sign_tree", "verify")}
    found = []
    monkeypatch.setattr(CsimBus, "unlock", lambda bus: found.append(bus.read(offsets[bus._core])))
    csim.sign(key, MESSAGE)
    assert len(found) >= 12
    assert not any(found)


# Cores that take no parts


@pytest.mark.parametrize(
    ("cores", "method", "cause"),
    [("sign_batch verify", "batch", "the method batch"), ("sign_tree verify_lite", "tree", "lite")],
)
def test_without_parts_a_signer_gathers(key, known, signature, oversized, cores, method, cause):
    with Falcon("csim", cores=cores) as device:
        assert (
            cuts.fed(device.signer(key, *known, method=method), MESSAGE, [9]).finish() == signature
        )
        assert device.sign(key, Pipe(MESSAGE), *known, method=method) == signature
        for call in (
            device.signer(key, method=method).update,
            lambda data: device.sign(key, data, method=method),
        ):
            with pytest.raises(FormatError, match=f"the limit is 268,435,456 for .*{cause}"):
                call(oversized)


@pytest.mark.parametrize("check", [False, True])
def test_verify_lite_reads_a_file_of_any_size_in_one_job(key, signature, monkeypatch, check):
    with Falcon("csim", cores="verify_lite", check=check) as device:
        assert cuts.fed(device.verifier(key.public_key, signature), MESSAGE, [9]).finish()
        monkeypatch.setattr(messages, "MAX_MESSAGE_BYTES", 3000)
        for kind in io.BytesIO, Pipe:
            assert device.verify(key.public_key, kind(MESSAGE), signature)
            assert not device.verify(key.public_key, kind(MESSAGE[:-1]), signature)
        with pytest.raises(FormatError, match="add the core verify"):
            device.verifier(key.public_key, signature).update(MESSAGE)

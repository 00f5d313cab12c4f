"""After a signer's fault the whole call is withheld, and nobody signs until `clear_fault`."""

import functools
import io
import os
from pathlib import Path

import pytest

from falcon_hls import (
    BusyError,
    CoreTimeoutError,
    ExpandedKey,
    Falcon,
    FaultError,
    FormatError,
    MismatchError,
    SigningQueue,
    kat,
    reference,
)
from falcon_hls.backends.base import Instances, UnsharedBus
from falcon_hls.cli import console
from falcon_hls.cli import messages as cli_messages
from falcon_hls.formats import arguments
from flaws import ALWAYS, caught, damaged, flipped, inject

LATCHED = "has had a fault, .* until dev.clear_fault"
either_flaw = pytest.mark.parametrize(
    "flaw", [caught, flipped("signature")], ids=["caught", "invalid"]
)


@pytest.fixture
def key(record):
    return ExpandedKey(reference.expand(record.private_key), record.public_key)


def mend(device, core):
    """Without the self-test's time."""
    device.driver.visit(core, lambda bus: bus.set_fault(False))


@either_flaw
@pytest.mark.parametrize("method", ["tree", "dyn"])
def test_a_fault_latches_for_every_device_until_it_is_cleared(csim, record, method, flaw):
    other = Falcon(csim.backend, self_test=False)
    inject(csim, f"sign_{method}", flaw)
    with pytest.raises(FaultError, match="whole call is withheld"):
        csim.sign(record.private_key, b"", method=method)
    for device in csim, other:
        with pytest.raises(FaultError, match=LATCHED):
            device.sign(record.private_key, b"", method=method)
        with pytest.raises(FaultError, match=LATCHED):
            device.signer(record.private_key, method=method)
    assert csim.verify(record.public_key, record.message, record.signature)
    assert csim.sign(record.private_key, b"", method="dyn" if method == "tree" else "tree")
    assert (other.clear_fault(), other.clear_fault()) == ([f"sign_{method}"], [])
    assert csim.sign(record.private_key, b"", method=method)


@either_flaw
@pytest.mark.parametrize("method", ["tree", "batch"])
def test_a_late_fault_withholds_the_whole_call_and_latches_every_instance(key, method, flaw):
    core = f"sign_{method}"
    with Falcon("csim", cores=f"{core}:2 verify", self_test=False) as device:
        inject(device, f"{core}_1", flaw)
        with pytest.raises(FaultError, match="whole call is withheld"):
            device.sign_many(key, [b"a", b"b", b"c", b"d"], method=method)
        assert device.driver.visit(core, lambda bus: bus.has_fault()) == [True, True]


@either_flaw
def test_a_signer_in_parts_latches_and_its_copies_are_refused(csim, key, flaw):
    signer = csim.signer(key, bytes(40), b"seed")
    signer.update(b"message")
    during, after = signer.copy(), signer.copy()
    inject(csim, "sign_tree", flaw)
    with pytest.raises(FaultError, match="whole call is withheld"):
        signer.finish()
    with pytest.raises(FaultError):
        during.finish()
    mend(csim, "sign_tree")
    for attempt in after.finish, lambda: csim.sign(key, b""):
        with pytest.raises(FaultError, match="expand the private key again"):
            attempt()


def test_a_damaged_key_is_refused_until_it_is_expanded_or_loaded_again(csim, key, record):
    stored, bad = key.dumps(), damaged(key)
    with pytest.raises(FaultError, match="by its check BALANCE"):
        csim.sign(bad, b"")
    csim.clear_fault()
    for method in "tree", "batch":
        with pytest.raises(FaultError, match="may be damaged"):
            csim.sign(bad, b"", method=method)
    for sound in key, ExpandedKey.loads(stored), csim.expand(record.private_key):
        assert csim.sign(sound, b"")


def test_a_queue_withholds_the_batch_and_all_later_ones(csim, key, record):
    inject(csim, "sign_batch", flipped("signature"))
    with SigningQueue(csim, gather_seconds=3600) as queue:
        futures = [queue.submit(each, b"") for each in (key, key, record.private_key)]
    assert [type(future.exception(0)) for future in futures] == [FaultError] * 3


def test_a_difference_from_the_reference_latches(csim, key):
    csim.check, csim.verify_signatures = True, False
    inject(csim, "sign_tree", flipped("signature"))
    with pytest.raises(MismatchError, match="at byte 100"):
        csim.sign(key, b"")
    assert csim.backend.bus("sign_tree").has_fault()


def test_a_verifier_that_rejects_everything_latches(csim, key):
    inject(csim, "verify", lambda *_: 1, ALWAYS)
    with pytest.raises(FaultError, match="whole call is withheld"):
        csim.sign(key, b"")


def test_a_fault_that_another_thread_sees_meanwhile_withholds_a_call(csim, key):
    def meanwhile(core, words, result):
        csim.faults.counts["sign_tree"] += 1
        return result

    inject(csim, "verify", meanwhile)
    with pytest.raises(FaultError, match=LATCHED):
        csim.sign(key, b"")


def test_a_fault_is_reported_as_one_if_the_core_then_hangs(csim, key):
    def then_hangs(core, words, result):
        inject(csim, "sign_tree", hang)
        return flipped("signature")(core, words, result)

    def hang(*_):
        raise CoreTimeoutError

    inject(csim, "sign_tree", then_hangs)
    with pytest.raises(FaultError, match="whole call is withheld"):
        csim.sign(key, b"")


@pytest.mark.parametrize("obstacle", [BusyError, CoreTimeoutError])
def test_a_device_that_cannot_get_the_core_still_latches(csim, record, monkeypatch, obstacle):
    def refuse(*_):
        raise obstacle

    inject(csim, "sign_tree", flipped("signature"))
    with monkeypatch.context() as patch, pytest.raises(FaultError):
        patch.setattr(csim.driver, "visit", refuse)
        csim.sign(record.private_key, b"")
    assert csim.backend.bus("sign_tree").has_fault() == (obstacle is BusyError)
    with pytest.raises(FaultError, match=LATCHED):
        csim.sign(record.private_key, b"")
    assert csim.clear_fault() == ["sign_tree"]
    assert csim.sign(record.private_key, b"")


def test_a_users_own_backend_inherits_the_latch(csim, record):
    class OwnBus(UnsharedBus):
        def __init__(self, inner):
            for name in "read", "write", "admit", "wait", "cycles", "recover":
                setattr(self, name, getattr(inner, name))

    class OwnBackend(Instances):
        allocate = csim.backend.allocate
        bus = staticmethod(functools.cache(lambda core: OwnBus(csim.backend.bus(core))))

    device = Falcon(OwnBackend(["sign_dyn", "verify"]))
    assert device.sign(record.private_key, b"", method="dyn")
    inject(csim, "sign_dyn", caught)
    for complaint in "whole call is withheld", LATCHED:
        with pytest.raises(FaultError, match=complaint):
            device.signer(record.private_key, method="dyn").finish()


def test_no_mistake_of_a_caller_or_a_stranger_latches(csim, key, record):
    assert not csim.verify(record.public_key, b"forged", record.signature)
    for other in kat.records(512)[1].public_key, b"\x09" + bytes(896):
        with pytest.raises(FaultError, match="public key is another key's"):
            csim.sign_many(ExpandedKey(key.tobytes(), other), [b"a", b"b"])
    for bad in record.private_key[:-1], ExpandedKey(bytes(57344), record.public_key):
        with pytest.raises(FormatError):
            csim.sign(bad, b"")
    assert csim.clear_fault() == []


def test_a_file_that_changes_under_the_signer_latches_nothing(csim, key):
    file = io.BytesIO(bytes(arguments.LONGEST_COPIED + 1))

    def change(core, words, result):
        file.getbuffer()[0] = 1
        return result

    inject(csim, "sign_tree", change)
    refused, signed = csim.sign_many(key, [file, b""])
    assert (str(refused), type(signed)) == ("the message changed while it was signed", bytes)


# Tokens


def test_a_faulty_certificate_latches_before_the_next_key_is_made(csim, certifying, started):
    inject(csim, "sign_tree", flipped("signature"))
    with pytest.raises(FaultError, match="whole call is withheld"):
        csim.presign(certifying[1])
    started.clear()
    with pytest.raises(FaultError, match=LATCHED):
        csim.presign(certifying[1])
    assert started == []


def test_a_faulty_certificate_latches_where_only_verify_online_can_see_it(certifying):
    with Falcon("csim", cores="keygen sign_dyn presign verify_online", self_test=False) as device:
        inject(device, "sign_dyn", flipped("signature"))
        with pytest.raises(FaultError, match="whole call is withheld"):
            device.presign(certifying[1], b"token", method="dyn")
        assert device.backend.bus("sign_dyn").has_fault()


@either_flaw
def test_a_latched_online_signer_spends_no_token(csim, certifying, flaw):
    first, second = (csim.presign(certifying[1], seed) for seed in (b"first", b"second"))
    inject(csim, "sign_online", flaw)
    with pytest.raises(FaultError, match="The token is spent"):
        csim.sign_online(first, b"")
    with pytest.raises(FaultError, match=LATCHED):
        csim.sign_online(second, b"")
    assert csim.clear_fault() == ["sign_online"]
    assert csim.verify_online(certifying[0], b"", csim.sign_online(second, b""))


def test_a_flawed_certificate_is_not_the_online_signers_fault(csim, certifying):
    token = csim.presign(certifying[1], b"token")
    token._unspent[0][1000] ^= 1
    with pytest.raises(FaultError, match="certificate is invalid"):
        csim.sign_online(token, b"")
    assert csim.clear_fault() == []


# The command line


@pytest.fixture
def one_board(csim, monkeypatch):
    """Every command finds the same cores."""
    monkeypatch.setattr(csim.backend, "close", lambda: None)
    monkeypatch.setattr(console, "Falcon", lambda *_, check, preset, **rest: Falcon(csim.backend))
    return csim


def test_the_command_writes_nothing_until_the_fault_is_cleared(falcon_hls, one_board, monkeypatch):
    monkeypatch.setattr(cli_messages, "_FILES_PER_BATCH", 1)
    for name in "abc":
        Path(name).write_text(name)
    assert falcon_hls("clear-fault")[:2] == (0, "no fault is latched\n")
    mend_core = inject(one_board, "sign_tree", caught, range(4, 1000))
    for line in "sign --key key.sk a b c", "sign --key key.sk a", "clear-fault":
        status, out, err = falcon_hls(line)
        assert (status, out, err.count("\n")) == (3, "", 1)
        assert not list(Path().glob("?.sig"))
    mend_core()
    assert "falcon-hls clear-fault" in falcon_hls("keygen --out new").err
    assert "sign_tree has passed" in falcon_hls("clear-fault").out
    assert falcon_hls("sign --key key.sk a b c").status == 0


# Verilog


def test_on_rtl_the_latch_outlasts_a_stop_a_reset_and_a_fork(preset, key):
    with Falcon("rtl", preset=preset, verify_signatures=False) as device:
        with pytest.raises(FaultError, match="by its check BALANCE"):
            device.sign(damaged(key), b"")
        bus = device.backend.bus("sign_tree")
        bus.recover()
        assert bus.has_fault()
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(type(bus), "stopping", True)
            bus._await_stop()
        if not (child := os.fork()):
            os._exit(device.backend.bus("sign_tree").has_fault())
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 1
        with pytest.raises(FaultError, match=LATCHED):
            device.sign(key, b"")

"""The method `dyn`, in the API and on the command line."""

from pathlib import Path

import pytest

import crafting
from falcon_hls import (
    ExpandedKey,
    Falcon,
    FaultError,
    FormatError,
    MismatchError,
    SetupError,
    reference,
)


def test_each_method_equals_its_own_counterpart_where_they_differ(csim):
    case = crafting.METHODS_DIFFER[0]
    private_key = reference.keygen(case.degree, case.key_seed)[1]
    job = private_key, case.text, crafting.NONCE, case.text
    assert csim.sign(*job, method="dyn") == reference.sign(*job, method="dyn")
    assert csim.sign(*job) == reference.sign(*job) != reference.sign(*job, method="dyn")
    csim.check = True
    assert csim.sign(*job, method="dyn") != csim.sign(*job, method="tree")


def test_a_batch_runs_on_sign_dyn_and_verify_alone(csim, record_1024, started):
    key, messages = record_1024.private_key, [b"", b"a", b"b" * 17]
    signed = csim.sign_many(
        key, messages, [bytes(40), b"short", bytes(40)], [b"s"] * 3, method="dyn"
    )
    assert started == ["sign_dyn", "verify"]
    assert isinstance(signed[1], FormatError)
    assert csim.verify_many(record_1024.public_key, messages[::2], signed[::2]) == [True, True]


def test_last_cycles_are_sign_dyns_on_rtl(record, preset):
    job = record.private_key, record.message, record.nonce, record.sign_seed
    with Falcon("rtl", preset=preset, verify_signatures=False) as device:
        device.sign(*job, method="dyn")
        alone = device.last_cycles
        device.verify_signatures = True
        assert device.sign(*job, method="dyn") == record.signature
        assert device.last_cycles == alone > 0


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        (lambda record: ExpandedKey(bytes(57344), record.public_key), "this is an expanded key"),
        (lambda record: ExpandedKey(bytes(57344), record.public_key).dumps(), "is an expanded key"),
        (lambda record: bytes(57344), "bare bytes of a Falcon-512 expanded key"),
        (lambda record: record.public_key, "looks like a Falcon-512 public key"),
        (lambda record: record.private_key[:-9], "truncated"),
        (lambda record: b"", "it is empty"),
        (lambda record: b"\x59" + bytes(1280), "f has no inverse"),
    ],
)
@pytest.mark.parametrize("count", [1, 2])
def test_a_bad_key_names_its_cause(csim, record, key, cause, count):
    with pytest.raises(FormatError, match=cause):
        csim.sign_many(key(record), [b""] * count, method="dyn")


def test_an_unknown_method(csim, record):
    with pytest.raises(FormatError, match="unknown method 'auto': choose tree, dyn"):
        csim.sign(record.private_key, b"", method="auto")


def test_dyn_is_never_chosen_by_itself(falcon_hls, csim, record, only_cores, started):
    only_cores("sign_dyn", "verify")
    with pytest.raises(SetupError, match='method="dyn"'):
        csim.sign(record.private_key, b"")
    status, _, err = falcon_hls("sign --key key.sk message")
    assert (status, "--method dyn" in err, started) == (2, True, [])
    assert falcon_hls("sign --key key.sk --method dyn --check --out new message").status == 0
    assert reference.verify(record.public_key, record.message, Path("new").read_bytes())


def test_tree_never_stands_in_for_dyn(csim, record, only_cores):
    only_cores("expand_sk", "sign_tree", "verify")
    with pytest.raises(SetupError, match="sign_dyn"):
        csim.sign(record.private_key, b"", method="dyn")


@pytest.mark.parametrize("output", ["signature", "public_key"])
def test_a_fault_is_withheld_and_check_names_it(csim, record, corrupt_output, output):
    corrupt_output(csim, output, 100)
    with pytest.raises(FaultError, match="withheld"):
        csim.sign(record.private_key, b"", method="dyn")
    csim.backend.bus("sign_dyn").set_fault(False)
    csim.check = True
    with pytest.raises(MismatchError, match=f"the {output.replace('_', ' ')} .* at byte 100 "):
        csim.sign(record.private_key, b"", method="dyn")


def test_the_command_refuses_an_expanded_key(falcon_hls):
    assert falcon_hls("expand --key key.sk --out key.xk").status == 0
    status, _, err = falcon_hls("sign --key key.xk --method dyn message")
    assert (status, "key.xk: the method dyn signs from the private key" in err) == (2, True)

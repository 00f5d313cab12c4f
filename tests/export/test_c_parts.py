"""The C driver's messages in parts, on C simulation and on the Verilated cores."""

import ctypes
import itertools
import random
from ctypes import byref

import pytest
from hypothesis import given as for_all
from hypothesis import settings, strategies

from falcon_hls import kat, reference
from falcon_hls.amd.vectors import hash_state
from falcon_hls.ops.hedging import Family, PartsHedge
from falcon_hls.spec import instances, online
from falcon_hls.spec.cores import ARGUMENTS
from falcon_hls.spec.interface import (
    FORMATS,
    HASH_BLOCK_BYTES,
    NONCE_BYTES,
    SEED_OFFSET,
    SIGNATURE_SLOT_BYTES,
)
from rtl import c_driver, soc
from rtl.c_driver import Driver, Signer, condensed, given

RECORD = kat.records(512)[0]
KEYS = {"tree": reference.expand(RECORD.private_key), "dyn": RECORD.private_key}
NONCE, SEED = RECORD.nonce, RECORD.sign_seed
TEXT = random.Random(1).randbytes(300_000)  # more than the workspace
VALID = 0x5AC33C96, 0xC6693A5C
CONTEXT_BYTES = 1 << 14  # more than any of the driver's structs
HELD_BYTES = 1024
CUTS = (0, 1, 15, 16, 17, 95, 96, 97, 135, 136, 137, 231, 232, 233, *range(1023, 1026), 1048, 1049)


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    return c_driver.on_csim(tmp_path_factory.mktemp("csim"), ("sign_tree", "sign_dyn", "verify"))


@pytest.fixture
def driver(tmp_path):
    opened = c_driver.on_csim(tmp_path, ("sign_tree", "sign_dyn", "verify"))
    opened.hedges = True
    return opened


@pytest.fixture(params=KEYS)
def method(request):
    return request.param


def pieces(message, cuts):
    return [message[a:b] for a, b in itertools.pairwise([0, *sorted(cuts), len(message)])]


def begin(driver, method="tree", format=0, key=None, public_key=RECORD.public_key, result="OK"):
    context, key = ctypes.create_string_buffer(CONTEXT_BYTES), key or KEYS[method]
    keys = given(key) if method == "dyn" else [byref(Signer(*given(key), *given(public_key)))]
    call = "sign_dyn_begin" if method == "dyn" else "sign_begin"
    assert driver.draw(call, context, *keys, NONCE, *given(SEED), format) == result
    return context


def update(driver, context, *parts, call="sign_update"):
    for part in parts:
        assert driver.call(call, context, *given(part)) == "OK"
    return context


def finish(driver, context, room=SIGNATURE_SLOT_BYTES):
    return driver.call("sign_finish", context, rooms=(room,))


def verify(driver, signature, *parts, call="verify", verdict=()):
    context = ctypes.create_string_buffer(CONTEXT_BYTES)
    driver.call(f"{call}_begin", context, *given(RECORD.public_key), *given(signature))
    for part in parts:
        driver.call(f"{call}_update", context, *given(part))
    return driver.call(f"{call}_finish", context, *verdict)


def assert_as_the_reference(driver, method, message, cuts, format="compressed"):
    parts = pieces(message, cuts)
    expected = reference.sign(RECORD.private_key, message, NONCE, SEED, format, method)
    context = update(driver, begin(driver, method, FORMATS.index(format)), *parts)
    assert finish(driver, context) == ("OK", expected), (len(message), cuts)
    assert verify(driver, expected, *parts) == "OK"
    assert verify(driver, expected, *parts, b"\0") == "SIGNATURE_MISMATCH"
    assert not any(driver.cache)


def test_the_signature_is_the_references_wherever_the_message_ends_or_is_cut(simulated, method):
    for cut, format in zip(CUTS, itertools.cycle(FORMATS)):
        assert_as_the_reference(simulated, method, TEXT[:cut], [], format)
        assert_as_the_reference(simulated, method, TEXT[: 2 * HELD_BYTES + cut], [cut], format)
    assert_as_the_reference(simulated, method, TEXT, [1])
    assert_as_the_reference(simulated, method, TEXT[:1500], range(1500))


@settings(max_examples=25, deadline=None, derandomize=True)
@for_all(
    strategies.sampled_from(list(KEYS)),
    strategies.lists(strategies.integers(0, 300) | strategies.integers(0, 20_000), max_size=8),
)
def test_the_signature_is_the_references_at_random_cuts(simulated, method, sizes):
    cuts = list(itertools.accumulate(sizes))
    assert_as_the_reference(simulated, method, TEXT[: sum(sizes)], cuts)


def test_on_rtl_and_the_next_user_finds_no_part_set(preset, method):
    cores = f"sign_{method}", "verify"
    driver = Driver(c_driver.load(), soc.Soc(cores, preset))
    assert driver.open() == "OK"
    context = update(driver, begin(driver, method), TEXT[:2000])
    for core in cores:
        assert driver.system.read(instances.address(core) + ARGUMENTS[core][-1].offset) == 0
    driver.system.fail_ddr()
    assert driver.call("sign_update", context, *given(TEXT[:2000])) == "BUS_ERROR"
    assert finish(driver, context) == "BUS_ERROR"
    driver = Driver(c_driver.load(), soc.Soc(cores, preset))
    assert driver.open() == "OK"
    assert_as_the_reference(driver, method, TEXT[:3000], [1, 136, 1500])


@pytest.mark.parametrize("size", [0, 95, 96, 97, 5000])
def test_it_is_hedged_as_in_python(driver, method, size):
    key = condensed(KEYS[method]) if method == "tree" else KEYS[method]
    hedge = PartsHedge(key, Family[method.upper()], 1, counter=0, entropy=NONCE + SEED)
    string = hedge.nonce() + TEXT[:size]
    whole = len(string) - len(string) % HASH_BLOCK_BYTES
    state = hash_state(string[:whole]) if whole else b""
    seed = hedge.entropy(state, string[max(whole, NONCE_BYTES) :])[SEED_OFFSET:]
    expected = reference.sign(KEYS["dyn"], TEXT[:size], hedge.nonce(), seed, "padded", method)
    assert finish(driver, update(driver, begin(driver, method, 1), TEXT[:size])) == ("OK", expected)


@pytest.mark.parametrize("size", [50, 500, 5000])
def test_copies_give_one_signature_for_one_message(driver, method, size):
    first = update(driver, begin(driver, method), TEXT[:7])
    second, third = (type(first).from_buffer_copy(first) for _ in range(2))
    one = finish(driver, update(driver, first, TEXT[7:size]))
    assert finish(driver, update(driver, second, *pieces(TEXT[7:size], range(0, 40, 9)))) == one
    result, other = finish(driver, update(driver, third, TEXT[7:size], b"!"))
    assert (one[0], result) == ("OK", "OK")
    assert reference.verify(RECORD.public_key, TEXT[:size] + b"!", other)
    assert finish(driver, update(driver, begin(driver, method), TEXT[:size])) != one


def test_a_signer_that_has_ended_is_wiped_and_takes_no_more(driver):
    finished, abandoned = (update(driver, begin(driver), TEXT[:2000]) for _ in range(2))
    assert finish(driver, finished)[0] == "OK"
    driver.library.falcon_hls_sign_abandon(abandoned)
    for context in finished, abandoned:
        assert not any(context.raw)
        assert driver.call("sign_update", context, *given(b"more")) == "ENDED"
        assert finish(driver, context) == "ENDED"


def test_a_failure_is_also_the_result_of_every_later_call(driver):
    context = begin(driver)
    assert driver.call("sign_update", context, None, ctypes.c_size_t(1)) == "NULL_BUFFER"
    assert finish(driver, context) == "NULL_BUFFER"
    assert not any(context.raw[8:])
    assert finish(driver, begin(driver), room=100) == "OUTPUT_TOO_SMALL"
    for changes in (
        {"format": 3, "result": "BAD_FORMAT"},
        {"key": KEYS["dyn"], "result": "BAD_KEY_LENGTH"},
        {"public_key": None, "result": "NO_PUBLIC_KEY"},
    ):
        assert finish(driver, begin(driver, **changes)) == changes["result"]
    assert verify(driver, RECORD.signature[:40], RECORD.message) == "BAD_SIGNATURE_LENGTH"
    assert verify(driver, bytes(2000), RECORD.message) == "BAD_SIGNATURE_LENGTH"
    assert verify(driver, b"\0" + RECORD.signature[1:], TEXT[:2000]) == "BAD_SIGNATURE_HEADER"


def test_a_key_that_changes_after_the_beginning_does_not_sign(driver, method):
    key = bytes(bytearray(KEYS[method]))
    context = update(driver, begin(driver, method, key=key), TEXT[:2000])
    address = ctypes.cast(key, ctypes.c_void_p).value
    ctypes.memset(address + len(key) - 2, key[-2] ^ 1, 1)
    assert finish(driver, context) == "KEY_CHANGED"


def test_the_verifier_has_a_state_of_its_own(driver, method):
    """So a fault in either's state withholds the signature."""
    driver.hedges = False
    state = hash_state(NONCE + TEXT[: 15 * HASH_BLOCK_BYTES - NONCE_BYTES])
    for find in bytes.index, bytes.rindex:
        context = update(driver, begin(driver, method), TEXT[:2000])
        assert context.raw.count(state) == 2
        context[find(context.raw, state)] = state[0] ^ 1
        assert finish(driver, context) == "FAULT"
        assert (driver.call("clear_fault"), driver.open()) == ("OK", "OK")


def test_a_signature_with_another_nonce_is_withheld(preset):
    driver = Driver(c_driver.load(), soc.Soc(("sign_dyn", "verify"), preset))
    assert driver.open() == "OK"
    context, copy = update(driver, begin(driver, "dyn"), TEXT[:2000]), driver.copy

    def spoilt(source, target, address, size):
        copy(source, target, address, size)
        if target is driver.cache and (start := target.find(b"\x39" + NONCE)) >= 0:
            target[start + 1] ^= 1

    driver.copy = spoilt
    assert finish(driver, context) == "FAULT"


def test_no_certificate_is_signed_in_parts(driver, method):
    message = online.PREFIX + kat.records(512)[1].public_key
    context = update(driver, begin(driver, method), *pieces(message, [3, 500]))
    assert finish(driver, context) == "RESERVED_MESSAGE"
    assert finish(driver, update(driver, begin(driver, method), message, b"!"))[0] == "OK"


def test_unchecked_signatures_have_to_be_asked_for(tmp_path):
    driver = c_driver.on_csim(tmp_path, ("sign_tree",))
    begin(driver, result="NO_VERIFIER")
    begin(driver, "dyn", result="NO_CORE")
    driver.device.allow_unchecked_signatures = 1
    expected = reference.sign(KEYS["tree"], TEXT[:2000], NONCE, SEED)
    assert finish(driver, update(driver, begin(driver), TEXT[:2000])) == ("OK", expected)


@pytest.mark.parametrize(("workspace", "result"), [(4096, "OK"), (1600, "BAD_WORKSPACE")])
def test_a_verdict_of_two_words_from_a_small_workspace(tmp_path, workspace, result):
    driver = c_driver.on_csim(tmp_path, ("verify",), workspace)
    signature = reference.sign(KEYS["tree"], TEXT[:10_000], NONCE, SEED, "ct")

    def judged(*parts):
        verdict = (ctypes.c_uint32 * 2)(*VALID)
        found = verify(driver, signature, *parts, call="verify_twice", verdict=[verdict])
        return found, [word == valid for word, valid in zip(verdict, VALID, strict=True)]

    assert judged(*pieces(TEXT[:10_000], [1, 9000])) == (result, [result == "OK"] * 2)
    assert judged(TEXT[:9999])[1] == [False, False]


def test_a_fault_in_one_state_leaves_the_other_word(driver):
    """The fault turns one hash of a forgery into that of the signed message."""
    signed, forged = TEXT[:2000], TEXT[1:2001]
    signature = reference.sign(KEYS["tree"], signed, NONCE, SEED)
    for find, words in (bytes.index, [True, False]), (bytes.rindex, [False, True]):
        both, verdict = ctypes.create_string_buffer(CONTEXT_BYTES), (ctypes.c_uint32 * 2)()
        driver.call("verify_twice_begin", both, *given(RECORD.public_key), *given(signature))
        update(driver, both, forged, call="verify_twice_update")
        start, state = find(both.raw, hash_state(NONCE + forged)), hash_state(NONCE + signed)
        both[start : start + len(state)] = state
        assert driver.call("verify_twice_finish", both, verdict) == "SIGNATURE_MISMATCH"
        assert [word == valid for word, valid in zip(verdict, VALID, strict=True)] == words

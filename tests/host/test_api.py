import concurrent.futures

import pytest

from falcon_hls import (
    ExpandedKey,
    Falcon,
    FaultError,
    FormatError,
    MismatchError,
    SetupError,
    reference,
)
from falcon_hls.backends.csim import CsimBuffer, CsimBus
from falcon_hls.hardware import batch
from falcon_hls.spec.errors import BusError


@pytest.fixture
def key(record):
    return ExpandedKey(reference.expand(record.private_key), record.public_key)


def test_defaults_are_fresh_randomness(csim):
    public_key, private_key = csim.keygen()
    assert csim.keygen(512)[0] != public_key
    first, second = (csim.sign(private_key, b"") for _ in range(2))
    assert first[1:41] != second[1:41]
    assert csim.verify(public_key, b"", first) is True
    assert csim.last_cycles is None


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda dev, key: dev.keygen(256), "unsupported degree 256"),
        (lambda dev, key: dev.keygen(512, b""), "1 to 1,024 bytes, not 0"),
        (lambda dev, key: dev.keygen(512, bytes(1025)), "not 1,025"),
        (lambda dev, key: dev.sign(key, b"", nonce=bytes(39)), "40 bytes, not 39"),
        (lambda dev, key: dev.sign(key, b"", seed=b""), "a seed has"),
        (lambda dev, key: dev.sign(key, b"", nonce=bytes(40)), "together"),
        (lambda dev, key: dev.sign(key, b"", seed=b"seed"), "together"),
        (lambda dev, key: dev.sign_many(key, [b""], seeds=[b"seed"]), "together"),
        (lambda dev, key: dev.sign(key, b"", format="short"), "unknown format"),
        (lambda dev, key: dev.sign(key.public_key, b""), "looks like a Falcon-512 public key"),
        (lambda dev, key: dev.sign(key.tobytes(), b""), "bare bytes of a Falcon-512 expanded"),
        (lambda dev, key: dev.expand(b""), "it is empty"),
        (lambda dev, key: dev.expand(b"\x59" + bytes(1200)), "truncated: 1,201 bytes"),
        (lambda dev, key: dev.expand(b"\x59" + bytes(9999)), "trailing bytes: 10,000 bytes"),
        (lambda dev, key: dev.expand(b"\x58" + bytes(640)), "names degree 256"),
        (lambda dev, key: dev.expand(b"\x59" + bytes(1280)), "f has no inverse"),
        (lambda dev, key: dev.verify(b"\x09" + b"\xff" * 896, b"", b""), "out of range"),
        (lambda dev, key: dev.sign(ExpandedKey(bytes(57344), key.public_key), b""), "corrupt"),
    ],
)
def test_bad_input_names_its_cause(csim, key, call, cause):
    with pytest.raises(FormatError, match=cause):
        call(csim, key)
    assert csim.verify(key.public_key, b"next", csim.sign(key, b"next"))


def test_text_is_not_taken_for_bytes(csim, key):
    with pytest.raises(TypeError, match="message must be bytes, not str"):
        csim.sign(key, "text")
    with pytest.raises(TypeError, match="takes lists"):
        csim.sign_many(key, b"one message")


def test_a_message_past_the_limit_is_refused_online(csim, certifying, oversized):
    token = csim.presign(certifying[1])
    with pytest.raises(FormatError, match="the limit is 268,435,456"):
        csim.sign_online(token, oversized)
    with pytest.raises(FormatError, match="the limit is"):
        csim.verify_online(certifying[0], oversized, b"")


@pytest.mark.parametrize("per_start", [2, 4096])
def test_one_bad_item_fails_alone(device, key, oversized, monkeypatch, per_start):
    monkeypatch.setattr(batch, "ITEMS_PER_START", per_start)
    messages = [b"", b"a", oversized, b"b" * 17, b"c"]
    nonces = [bytes(40), b"short", bytes(40), bytes([1] * 40), bytes([2] * 40)]
    signed = device.sign_many(key, messages, nonces, [b"seed"] * 5)
    assert [type(item) for item in signed] == [bytes, FormatError, FormatError, bytes, bytes]
    for index in 0, 3, 4:
        assert signed[index] == reference.sign(
            key.tobytes(), messages[index], nonces[index], b"seed"
        )
    signatures = [signed[0], signed[0] * 99, signed[0], signed[3], signed[4]]
    verdicts = device.verify_many(key.public_key, messages, signatures)
    assert verdicts == [True, False, False, True, True]
    assert device.sign_many(key, []) == device.verify_many(key.public_key, [], []) == []


def test_a_faulty_signature_is_withheld(csim, key, corrupt_output):
    corrupt_output(csim, "signature", 100)
    with pytest.raises(FaultError, match="withheld"):
        csim.sign(key, b"a")


@pytest.mark.parametrize("method", ["tree", "dyn", "batch"])
def test_no_signature_is_unchecked_unless_asked_for(csim, record, only_cores, started, method):
    only_cores("expand_sk", f"sign_{method}", "verify_online")
    for wanted in csim.verify_signatures, None:
        csim.verify_signatures = wanted
        with pytest.raises(SetupError, match=r"core verify .* or pass verify_signatures=False"):
            csim.sign(record.private_key, b"", method=method)
    assert started == []
    csim.verify_signatures = False
    assert reference.verify(
        record.public_key, b"", csim.sign(record.private_key, b"", method=method)
    )


def test_known_and_hedged_items_mix_in_a_batch(csim, key, record):
    nonces, seeds = [record.nonce, None, record.nonce], [record.sign_seed, None, None]
    known, hedged, half = csim.sign_many(key, [record.message] * 3, nonces, seeds)
    assert known == record.signature != hedged
    assert reference.verify(key.public_key, record.message, hedged)
    assert isinstance(half, FormatError)


def test_last_cycles_are_the_signers_on_rtl(record, key, preset):
    job = record.message, record.nonce, record.sign_seed
    with Falcon("rtl", preset=preset, verify_signatures=False) as device:
        device.sign(key, *job)
        alone = device.last_cycles
        device.verify_signatures = True
        device.sign(record.private_key, *job)
        assert device.last_cycles == alone > 0


@pytest.mark.parametrize(
    ("output", "call"),
    [
        ("private_key", lambda dev, record: dev.keygen(512, record.key_seed)),
        ("expanded_key", lambda dev, record: dev.expand(record.private_key)),
        ("public_key", lambda dev, record: dev.expand(record.private_key)),
        ("signature", lambda dev, record: dev.sign(record.private_key, b"")),
    ],
)
def test_check_names_the_first_wrong_byte(record, corrupt_output, preset, output, call):
    with Falcon("csim", preset=preset, check=True) as device:
        call(device, record)
        corrupt_output(device, output, 123)
        with pytest.raises(MismatchError, match=f"the {output.replace('_', ' ')} .* at byte 123 "):
            call(device, record)


def test_check_catches_a_wrong_verdict(record, corrupt_output, preset):
    with Falcon("csim", preset=preset, check=True) as device:
        corrupt_output(device, "results", 0)
        with pytest.raises(MismatchError, match="verify accepts"):
            device.verify_many(record.public_key, [b"", b""], [record.signature] * 2)


def test_threads_and_devices_get_their_own_results(csim, key, preset):
    """Two devices share a library's static memories."""
    with Falcon("csim", preset=preset) as other:

        def job(number):
            inputs = bytes(number), bytes([number] * 40), b"seed"
            ours = (csim, other)[number % 2].sign(key, *inputs)
            return ours == reference.sign(key.tobytes(), *inputs)

        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            assert all(pool.map(job, range(60)))


def test_buffers_are_wiped_even_after_ctrl_c(csim, record, key, monkeypatch):
    buffers, allocate = [], csim.backend.allocate
    monkeypatch.setattr(
        csim.backend, "allocate", lambda n: buffers.append(allocate(n)) or buffers[-1]
    )

    def residue():
        return sum(any(view) for one in buffers for view in (one.data, one.device_data))

    def interrupt(bus, limit):
        assert residue() > 0
        raise KeyboardInterrupt

    csim.sign(csim.keygen()[1], b"message")
    assert residue() == 0
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(CsimBus, "wait", interrupt)
        csim.sign(key, b"message")
    assert residue() == 0
    assert csim.sign(key, record.message, record.nonce, record.sign_seed) == record.signature


@pytest.mark.parametrize("forgotten", ["flush", "invalidate"])
def test_csim_has_a_cache_that_a_driver_must_mind(csim, record, monkeypatch, forgotten):
    monkeypatch.setattr(CsimBuffer, forgotten, lambda buffer, size: None)
    result = csim.driver.run(
        "expand_sk", private_key=record.private_key, expanded_key=57344, public_key=897
    )
    assert result.outputs["public_key"] != record.public_key


def test_csim_notices_a_write_past_a_buffer(csim, record):
    with pytest.raises(BusError, match="past the end"):
        csim.driver.run(
            "expand_sk",
            private_key=record.private_key,
            expanded_key=57344,
            public_key=896,
            public_key_capacity=897,
        )


@pytest.mark.parametrize(
    "claim",
    [
        {"message_len": 1 << 28},
        {"message_len": 4000},
        {"message": b"", "message_len": 1},
        {"item_count": 4096},
        {"item_count": 2, "items": bytes(32), "results": 16},
    ],
)
def test_csim_refuses_an_access_past_a_buffer(csim, record, claim):
    job = {name: getattr(record, name) for name in ("public_key", "message", "signature")}
    with pytest.raises(BusError, match="outside the job's buffers"):
        csim.driver.run("verify", **job | claim)
    assert csim.driver.run("verify", **job, message_len=1 << 29).status.name == "BAD_MESSAGE_LENGTH"


def test_a_closed_device_says_so(csim):
    csim.close()
    with pytest.raises(SetupError, match="closed"):
        csim.keygen()


def test_reprs_hold_no_secret(csim, record, key):
    result = csim.driver.run("keygen", degree=512, seed=b"s", public_key=897, private_key=1281)
    assert all(len(repr(holder)) < 100 for holder in (key, record, result, csim))


def test_a_stored_expanded_key_is_checked(key):
    stored = key.dumps()
    loaded = ExpandedKey.loads(stored)
    assert (loaded.tobytes(), loaded.public_key) == (key.tobytes(), key.public_key)
    for position, cause in (0, "begin"), (8, "version 0"), (13, "digest"), (30_000, "digest"):
        damaged = bytearray(stored)
        damaged[position] ^= 1
        with pytest.raises(FormatError, match=cause):
            ExpandedKey.loads(bytes(damaged))
    for length in 10, len(stored) - 1:
        with pytest.raises(FormatError, match="truncated"):
            ExpandedKey.loads(stored[:length])


def test_a_wiped_key_is_gone(csim, key):
    view = key.view()
    key.wipe()
    assert not any(view)
    with pytest.raises(FormatError, match="wiped"):
        csim.sign(key, b"")

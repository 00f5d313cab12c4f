"""The signers, each against its counterpart in the reference, on both backends."""

import random
import struct

import pytest

import cycle_bounds
from cores.signers import BATCH, DYN, ENTROPY, TREE, keygen
from crafting import NONCE, RARE_CASES
from falcon_hls import kat, reference
from falcon_hls.spec.interface import FORMATS, MAX_SEED_BYTES, SIGNATURE_SLOT_BYTES, Status


@pytest.fixture(params=[TREE, DYN, BATCH], ids=lambda signer: signer.method)
def signer(request, backend):
    takes_whole_waves = request.param is BATCH and request.function not in (
        test_bad_arguments,
        test_bad_batch_items_fail_alone,
    )
    if takes_whole_waves and backend == "rtl":
        pytest.skip("test_sign_batch.py has these cases together")
    return request.param


def few(signer, backend, on_csim, on_rtl):
    """sign_batch runs a whole wave for one signature, even in C simulation."""
    return range(on_csim if backend == "csim" and signer is not BATCH else on_rtl)


def test_known_answers(signer, device, backend, degree):
    for count in few(signer, backend, 100, 2):
        record = kat.records(degree)[count]
        key = signer.key_of(record.public_key, record.private_key)
        inputs = record.message, record.nonce, record.sign_seed
        assert device.sign(key, *inputs, method=signer.method) == record.signature


@pytest.mark.parametrize("format", FORMATS)
def test_random_inputs(signer, device, backend, degree, format):
    rng = random.Random(f"{degree} {format}")
    for _ in few(signer, backend, 40, 1):
        message, seed = rng.randbytes(rng.randrange(400)), rng.randbytes(rng.randrange(1, 300))
        key = signer.key(degree, bytes([rng.randrange(3)]))
        signer.sign_and_compare(device, key, message, seed, format, rng.randbytes(40))


@pytest.mark.parametrize(("message_len", "seed_len"), [(0, 1), (16_385, MAX_SEED_BYTES)])
def test_extreme_lengths(signer, device, message_len, seed_len):
    rng = random.Random(0)
    signer.sign_and_compare(
        device, signer.key(512), rng.randbytes(message_len), rng.randbytes(seed_len)
    )


@pytest.mark.parametrize("case", RARE_CASES, ids=str)
def test_rare_paths(signer, device, case):
    key = signer.key(case.degree, case.key_seed)
    signer.sign_and_compare(device, key, case.text, case.text, case.format)


def test_known_answer_that_overflows_the_padded_format(signer, device):
    record = kat.records(1024)[82]
    key = signer.key_of(record.public_key, record.private_key)
    case = device, key, record.message, record.sign_seed
    assert len(signer.sign_and_compare(*case, "compressed", record.nonce)) == 1281
    padded = signer.sign_and_compare(*case, "padded", record.nonce)
    assert len(padded) == 1280
    assert reference.verify(record.public_key, record.message, padded)


def test_last_message_byte_counts(signer, device):
    key, message = signer.key(512), bytes(50)
    public_key = keygen(512, b"a key")[0]
    signature = device.sign(key, message, method=signer.method)
    assert reference.verify(public_key, message, signature)
    assert not reference.verify(public_key, message[:-1] + b"\1", signature)


def test_bad_batch_items_fail_alone(signer, device):
    key = signer.key(512)
    good = 16, 5, 0, len(ENTROPY)
    items = [
        ((8, 1, 0, len(ENTROPY)), Status.BAD_ITEM),
        (good, Status.OK),
        ((0, 33, 0, len(ENTROPY)), Status.BAD_ITEM),
        ((0, 1, 2**32 - 16, 64), Status.BAD_ITEM),
        (good, Status.OK),
        ((0, 1, 0, 48), Status.BAD_SEED_LENGTH),
    ]
    message = bytes(range(32))
    result = signer.run(
        device,
        key,
        message=message,
        items=b"".join(struct.pack("<4I", *item) for item, _ in items),
        item_count=len(items),
        results=16 * len(items),
        signature=SIGNATURE_SLOT_BYTES * len(items),
    )
    assert result.status is Status.OK
    expected = signer.expected(key, message[16:21], NONCE, b"seed")
    words = [word for (word,) in struct.iter_unpack("<I12x", result.outputs["results"])]
    assert words == [status or len(expected) << 8 for _, status in items]
    for index in (1, 4):
        assert result.outputs["signature"][index * SIGNATURE_SLOT_BYTES :].startswith(expected)


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({"format": 3}, Status.BAD_FORMAT),
        ({"format": 256}, Status.BAD_FORMAT),
        ({"signature_capacity": SIGNATURE_SLOT_BYTES - 1}, Status.OUTPUT_TOO_SMALL),
        ({"item_count": 2}, Status.OUTPUT_TOO_SMALL),
        ({"item_count": 2**16 + 1}, Status.BATCH_TOO_LARGE),
        ({"message_len": 2**28 + 1}, Status.BAD_MESSAGE_LENGTH),
        ({"entropy_len": 48}, Status.BAD_SEED_LENGTH),
        ({"entropy_len": 0}, Status.BAD_SEED_LENGTH),
        ({"entropy_len": 48 + MAX_SEED_BYTES + 1}, Status.BAD_SEED_LENGTH),
    ],
    ids=str,
)
def test_bad_arguments(signer, device, changes, status):
    assert signer.run(device, signer.key(512), **changes).status is status


@pytest.mark.parametrize("backend", ["rtl"], indirect=True)
def test_cycles(signer, device, degree):
    key, messages = signer.key(degree), [bytes([i]) * 50 for i in range(2)]
    singles, cycles = [], []
    for message in messages:
        singles.append(device.sign(key, message, NONCE, message, method=signer.method))
        cycles.append(device.last_cycles)
    cycle_bounds.check(max(cycles), signer.core, device.preset, degree, spread=cycle_bounds.SPREAD)
    assert device.sign_many(key, messages, [NONCE] * 2, messages, method=signer.method) == singles
    # The key is loaded and wiped once. The default sign_tree hides that in a single job too, so its
    # batch shows only the cost of the descriptors and results.
    hides_them = (signer.core, device.preset) == ("sign_tree", "default")
    assert device.last_cycles < sum(cycles) + (128 if hides_them else -degree // 4)

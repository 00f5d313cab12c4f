"""The verify core: it accepts what the reference accepts, and names what is wrong with the rest."""

import functools
import random
import struct

import numpy as np
import pytest

import crafting
import cycle_bounds
from crafting import NONCE, NORM_BOUND, Q, short_s2, with_byte, with_norm
from falcon_hls import reference
from falcon_hls.spec.interface import FORMATS, MAX_BATCH_ITEMS, MAX_MESSAGE_BYTES, SIZES, Status

MESSAGE = bytes(range(50))
REFERENCE_FORMAT_ERROR = -3


@functools.cache
def keys(degree):
    public_key, private_key = reference.keygen(degree, b"verify")
    return public_key, reference.expand(private_key)


@functools.cache
def signed(degree, format="compressed", message=MESSAGE):
    return reference.sign(keys(degree)[1], message, NONCE, message[:50] + b".", format)


def run(device, public_key, message, signature, **overrides):
    return device.driver.run(
        "verify", public_key=public_key, message=message, signature=signature, **overrides
    )


def status_of(device, public_key, signature, message=MESSAGE):
    """The core's status, with ones after each input, once the reference has agreed with it."""
    inputs = {"public_key": public_key, "message": message, "signature": signature}
    dirty = [data + b"\xff" * (-len(data) % 16) for data in inputs.values()]
    status = run(
        device, *dirty, **{f"{name}_len": len(data) for name, data in inputs.items()}
    ).status
    assert (status == Status.OK) == reference.verify(public_key, message, signature)
    return status


@pytest.mark.parametrize("format", FORMATS)
def test_a_signature_holds_for_its_message_alone(device, degree, format):
    public_key, signature = keys(degree)[0], signed(degree, format)
    assert status_of(device, public_key, signature) == Status.OK
    for other in (with_byte(MESSAGE, -1, 0), MESSAGE[:-1], MESSAGE + b"\0"):
        assert status_of(device, public_key, signature, other) == Status.SIGNATURE_MISMATCH


@pytest.mark.parametrize("length", [0, 1, 95, 96, 97, 8119, 8120, 8121, 16383, 16384, 65537])
def test_message_lengths(device, length):
    message = random.Random(length).randbytes(length)
    assert status_of(device, keys(512)[0], signed(512, "compressed", message), message) == Status.OK


@pytest.mark.parametrize(("excess", "status"), [(0, Status.OK), (1, Status.SIGNATURE_MISMATCH)])
def test_the_norm_bound_is_inclusive(device, degree, excess, status):
    s2 = short_s2(degree)
    s1 = with_norm(degree, NORM_BOUND[degree] + excess - int(s2 @ s2))
    public_key = crafting.key_for(s1, s2, MESSAGE)
    compressed = crafting.compressed_signature(crafting.compressed_codes(s2))
    assert status_of(device, public_key, compressed) == status
    assert status_of(device, public_key, crafting.ct_signature(s2)) == status


@pytest.mark.parametrize("norm", [1 << 32, 1 << 33, 1 << 34])
def test_the_norm_does_not_wrap(device, norm):
    s2 = short_s2(512)
    public_key = crafting.key_for(with_norm(512, norm), s2, MESSAGE)
    assert status_of(device, public_key, crafting.ct_signature(s2)) == Status.SIGNATURE_MISMATCH


def test_the_longest_valid_signature(device):
    s2 = np.random.default_rng(1).choice([-1, 1], 1024) * np.array([384] * 38 + [256] * 986)
    signature = crafting.compressed_signature(crafting.compressed_codes(s2))
    assert len(signature) == 1454
    assert status_of(device, crafting.key_for([0] * 1024, s2, MESSAGE), signature) == Status.OK


@pytest.mark.parametrize("index", [1, 2, -1])
@pytest.mark.parametrize("sign", [1, -1])
def test_coefficients_reach_2047_and_no_further(device, degree, index, sign):
    s2 = short_s2(degree, seed=1)
    for magnitude, status in ((2047, Status.OK), (2048, Status.BAD_SIGNATURE_VALUE)):
        s2[index] = sign * magnitude
        while not crafting.evaluate(s2).all():
            s2[3] += 1
        public_key = crafting.key_for([0] * degree, s2, MESSAGE)
        compressed = crafting.compressed_signature(crafting.compressed_codes(s2))
        assert status_of(device, public_key, compressed) == status
        assert status_of(device, public_key, crafting.ct_signature(s2)) == status


@pytest.mark.parametrize("shift", range(8))
def test_long_codes_across_the_decoders_words(device, degree, shift):
    """Seven codes of 24 bits, which start in every byte of a word."""
    s2 = short_s2(degree, seed=shift) // 2
    s2[:8] = [128] * shift + [1] * (8 - shift)
    s2[8:15] = [2047, -2047, 1920, -1920, 2046, -1984, 2000]
    while not crafting.evaluate(s2).all():
        s2[20] += 1
    signature = crafting.compressed_signature(crafting.compressed_codes(s2))
    assert status_of(device, crafting.key_for([0] * degree, s2, MESSAGE), signature) == Status.OK


def test_minus_zero(device, degree):
    s2 = short_s2(degree)
    public_key, codes = crafting.key_for([0] * degree, s2, MESSAGE), crafting.compressed_codes(s2)
    assert status_of(device, public_key, crafting.compressed_signature(codes)) == Status.OK
    for index in (0, 1, -1):
        changed = codes.copy()
        changed[index] = "100000001"
        signature = crafting.compressed_signature(changed)
        assert status_of(device, public_key, signature) == Status.BAD_SIGNATURE_VALUE


@pytest.mark.parametrize("extra_bits", range(32))
def test_the_end_of_the_body_at_every_bit_of_a_cycle(device, extra_bits):
    codes = crafting.compressed_codes([128] * extra_bits + [1] * (512 - extra_bits))
    public_key, signature = keys(512)[0], crafting.compressed_signature(codes)
    cases = [
        (signature, Status.SIGNATURE_MISMATCH),
        (signature.ljust(666, b"\0"), Status.SIGNATURE_MISMATCH),
        (signature[:-1], Status.BAD_SIGNATURE_LENGTH),
        (signature + b"\0", Status.BAD_SIGNATURE_LENGTH),
        ((signature + b"\x80").ljust(666, b"\0"), Status.BAD_SIGNATURE_PADDING),
    ]
    for spare in {0, -extra_bits % 8 - 1} if extra_bits % 8 else ():
        marked = with_byte(signature, -1, signature[-1] | 1 << spare)
        cases.append((marked, Status.BAD_SIGNATURE_PADDING))
    for candidate, status in cases:
        assert status_of(device, public_key, candidate) == status


@pytest.mark.parametrize("format", FORMATS)
def test_malformed_signatures(device, degree, format):
    public_key, signature = keys(degree)[0], signed(degree, format)
    header = signature[0]
    cases = [(signature[:length], Status.BAD_SIGNATURE_LENGTH) for length in (0, 1, 40, 41, 42, -1)]
    cases += [(signature + tail, Status.BAD_SIGNATURE_LENGTH) for tail in (b"\0", bytes(5000))]
    cases += [
        (with_byte(signature, 0, header ^ bit), Status.BAD_SIGNATURE_HEADER) for bit in (16, 128)
    ]
    cases += [
        (with_byte(signature, 0, header ^ bit), Status.BAD_SIGNATURE_DEGREE) for bit in (1, 3)
    ]
    cases.append((signed(1536 - degree, format), Status.BAD_SIGNATURE_DEGREE))
    if format == "padded":
        cases.append((with_byte(signature, -1, 1), Status.BAD_SIGNATURE_PADDING))
    for candidate, status in cases:
        assert status_of(device, public_key, candidate) == status
    assert status_of(device, public_key, signature) == Status.OK


def test_a_malformed_key_outranks_the_signature(device, degree):
    public_key = keys(degree)[0]
    cases = [
        (b"", Status.BAD_KEY_LENGTH),
        (public_key[:-1], Status.BAD_KEY_LENGTH),
        (public_key + b"\0", Status.BAD_KEY_LENGTH),
        (public_key + bytes(5000), Status.BAD_KEY_LENGTH),
        (with_byte(public_key, 0, public_key[0] ^ 3), Status.BAD_KEY_LENGTH),
        (with_byte(public_key, 0, public_key[0] | 0x50), Status.BAD_KEY_HEADER),
        (with_byte(public_key, 0, 8), Status.BAD_DEGREE),
        (with_byte(public_key, 0, 11), Status.BAD_DEGREE),
    ]
    for index, value in ((0, Q), (3, 16383), (6, Q), (degree - 1, Q)):
        h = [Q - 1] * degree
        h[index] = value
        cases.append((crafting.public_key(h), Status.BAD_KEY_VALUE))
    for candidate, status in cases:
        assert status_of(device, candidate, signed(degree)) == status
        assert status_of(device, candidate, b"") == status
    largest = crafting.public_key([Q - 1] * degree)
    assert status_of(device, largest, signed(degree)) == Status.SIGNATURE_MISMATCH


def test_every_coefficient_of_a_key_is_checked(device):
    """Beats and coefficients line up again after 64."""
    for index in range(64):
        h = [Q - 1] * 512
        h[index] = Q - 1 + (1 << index % 12)
        assert status_of(device, crafting.public_key(h), signed(512)) == Status.BAD_KEY_VALUE


def test_limits_are_refused_before_anything_is_read(device):
    arguments = (device, keys(512)[0], MESSAGE, signed(512))
    for length in (MAX_MESSAGE_BYTES + 1, 2**32 - 1):
        assert run(*arguments, message_len=length).status == Status.BAD_MESSAGE_LENGTH
    for count in (MAX_BATCH_ITEMS + 1, 2**32 - 1):
        assert run(*arguments, item_count=count).status == Status.BATCH_TOO_LARGE


def mutated(rng, signature):
    data = bytearray(signature)
    kind = rng.randrange(5)
    place = rng.choice([rng.randrange(len(data)), len(data) - 1 - rng.randrange(20)])
    if kind == 0:
        data[place] ^= 1 << rng.randrange(8)
    elif kind == 1:
        data[place : place + rng.randrange(4)] = rng.randbytes(rng.randrange(4))
    elif kind == 2:
        data[place : place + 2] = bytes(2)
    elif kind == 3:
        data = data.ljust(SIZES[1 << (data[0] & 15)].padded_signature + rng.randrange(-1, 2), b"\0")
    return bytes(data)


def test_mutations_in_a_batch_get_the_reference_verdict(device, backend, degree):
    rng = random.Random(degree)
    public_key = keys(degree)[0]
    count = 3000 if backend == "csim" else 60
    messages = [bytes([index % 8]) * (index % 8 * 9) for index in range(count)]
    signatures = [mutated(rng, signed(degree, rng.choice(FORMATS), text)) for text in messages]
    statuses = [verdict.status for verdict in device.verdicts(public_key, messages, signatures)]
    for status, message, signature in zip(statuses, messages, signatures, strict=True):
        code = reference.verify_code(public_key, message, signature)
        assert (status == Status.OK) == (code == 0)
        if status == Status.SIGNATURE_MISMATCH:
            assert code != REFERENCE_FORMAT_ERROR
    assert {Status.OK, Status.SIGNATURE_MISMATCH, Status.BAD_SIGNATURE_LENGTH} <= set(statuses)


def test_a_misplaced_item_fails_alone(device):
    signature = signed(512)
    good = (0, len(MESSAGE), 0, len(signature))
    bad = [
        (1, 49, 0, len(signature)),
        (0, 51, 0, len(signature)),
        (64, 0, 0, len(signature)),
        (2**32 - 16, 32, 0, len(signature)),
        (0, 50, 8, 100),
        (0, 50, 16, len(signature)),
        (0, 50, 16, 2**32 - 8),
    ]
    items = [item for wrong in bad for item in (wrong, good)] + bad
    result = run(
        device,
        keys(512)[0],
        MESSAGE,
        signature,
        items=b"".join(struct.pack("<4I", *item) for item in items),
        item_count=len(items),
        results=16 * len(items),
    )
    assert result.status == Status.OK
    statuses = [word for (word,) in struct.iter_unpack("<I12x", result.outputs["results"])]
    assert statuses == [Status.OK if item == good else Status.BAD_ITEM for item in items]


@pytest.fixture
def counted(device, preset):
    """A device whose cycles the default preset's bounds apply to."""
    if preset != "default" or run(device, b"", b"", b"").cycles is None:
        pytest.skip("the bounds are on the RTL of the default preset")
    return device


@pytest.mark.parametrize("format", FORMATS)
def test_cycles_of_one_verification(counted, degree, format):
    assert counted.verify(keys(degree)[0], MESSAGE, signed(degree, format))
    cycle_bounds.check(counted.last_cycles, "verify", "default", degree, spread=cycle_bounds.SPREAD)


def test_cycles_in_a_batch(counted):
    assert all(counted.verify_many(keys(512)[0], [MESSAGE] * 100, [signed(512)] * 100))
    each = counted.last_cycles / 100
    cycle_bounds.check(each, "verify", "default", 512, "batch_cycles", cycle_bounds.SPREAD)


def test_a_long_message_passes_at_four_bytes_a_cycle(counted):
    message = random.Random(0).randbytes(1 << 20)
    assert counted.verify(keys(512)[0], message, signed(512, "compressed", message))
    assert counted.last_cycles <= len(message) // 4


def test_the_hash_takes_the_same_time_for_every_message(counted):
    """Long enough that hashing, not the transforms, sets the pace."""
    signature = signed(512, "ct")
    messages = [random.Random(seed).randbytes(2000) for seed in range(8)]
    assert len({run(counted, keys(512)[0], text, signature).cycles for text in messages}) == 1

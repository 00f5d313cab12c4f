"""Damaged expanded keys are caught, and sound jobs never are. docs/faults.md has the counts."""

import collections
import math
import random
import struct

import pytest

import falcon_hls
from cores.signers import BATCH, DYN, ENTROPY, TREE
from crafting import NONCE, RESTARTS
from falcon_hls import reference
from falcon_hls.spec.interface import SEED_OFFSET, Status
from rtl.flips import count_or

SIGMA = {512: 165.73661718297757, 1024: 168.3885714465439}
# Of the signatures of a long run. The arithmetic is shared, so the quickest build makes most.
SHARES = [
    (TREE, "small", 0.9),
    (TREE, "default", 0.01),
    (BATCH, "default", 0.04),
    (DYN, "default", 0.05),
]
SIGNATURES_PER_KEY = 480


def csim(preset, **options):
    return falcon_hls.Falcon("csim", preset=preset, verify_signatures=False, **options)


def test_the_identity_holds_in_binary64(degree):
    """The norm is an integer, and the core has found it to be the nearest one."""
    errors = []
    with csim("default") as device:
        for seed in range(5):
            with device.backend.samples("sign_dyn") as samples:
                result = DYN.run(device, DYN.key(degree), entropy=ENTROPY + bytes(seed))
            assert result.status is Status.OK
            squares = math.fsum(((each.z - each.mu) / each.sigma) ** 2 for each in samples)
            errors.append(abs(math.remainder(SIGMA[degree] ** 2 * squares, 1)))
    assert max(errors) < 0.001


def with_a_flipped_bit(key, bit):
    """The key, and the relative change of the value."""
    damaged = bytearray(key)
    damaged[bit // 8] ^= 1 << bit % 8
    (before,), (after,) = (struct.unpack_from("<d", each, bit // 64 * 8) for each in (key, damaged))
    return bytes(damaged), abs(after / before - 1) if before else math.inf


def damaged_key_outcomes(device, signer, degree, count):
    """Each job has a seed of its own, and so is a new chance to escape."""
    rng, key = random.Random(degree), signer.key(degree)
    outcomes, escapes, largest_harmless = collections.Counter(), [], 0
    for _ in range(count):
        seed, bit = rng.randbytes(48), rng.randrange(8 * len(key.tobytes()))
        damaged, size = with_a_flipped_bit(key.tobytes(), bit)
        result = signer.run(device, damaged, entropy=NONCE.ljust(SEED_OFFSET, b"\0") + seed)
        signature = result.outputs["signature"][: result.detail]
        if result.status is not Status.OK:
            assert NONCE not in result.outputs["signature"]
            outcomes[result.status.name] += 1
        elif signature == signer.expected(key, b"m", NONCE, seed):
            outcomes["the sound key's"] += 1
            largest_harmless = max(largest_harmless, bit % 64 if bit % 64 < 52 else 0)
        elif reference.verify(key.public_key, b"m", signature):
            escapes.append((bit // 64, bit % 64, size))
        else:
            outcomes["invalid"] += 1
    print(f"{signer.core} {degree}, {count} damaged keys: {dict(outcomes)}")
    print(f"  highest harmless fraction bit: {largest_harmless}")
    print(f"  valid but different, as (value, bit, relative size): {escapes}")
    assert outcomes["CORE_FAULT"] > count / 10
    return escapes


@pytest.mark.parametrize("signer", [TREE, BATCH], ids=lambda signer: signer.method)
@pytest.mark.parametrize("count", [15, pytest.param(count_or(1000), marks=pytest.mark.slow)])
def test_a_damaged_key_signs_as_the_sound_one_or_not_at_all(signer, count, preset):
    with csim("small" if signer is BATCH else preset) as device:  # empty tiles only cost time
        escapes = damaged_key_outcomes(device, signer, 512, count)
    assert len(escapes) <= count // 300


@pytest.mark.parametrize("exponent", [-10, -16, -20])
def test_the_smaller_the_fault_in_a_leaf_the_more_signatures_pass(exponent):
    """The leaf's two samples move the balance by 2 sigma^2 times the fault times a chi-square."""
    key, count = TREE.key(512).tobytes(), 100
    (leaf,) = struct.unpack("<d", key[-8:])
    damaged = key[:-8] + struct.pack("<d", leaf * (1 - 2**exponent))
    with csim("small") as device:
        texts = [bytes([n]) for n in range(count)]
        results = [TREE.run(device, damaged, message=t, entropy=ENTROPY + t) for t in texts]
    share = sum(result.status is Status.OK for result in results) / count
    print(f"a leaf off by 2^{exponent}: {share:.0%} pass")
    expected = 1 - math.exp(-1 / (8 * SIGMA[512] ** 2 * 2**exponent))
    assert share == pytest.approx(expected, abs=0.12)


def retries_in_sound_jobs(device, signer, degree, count):
    """The padded format is the one that signs again most often."""
    rng, retries = random.Random(f"{signer.core} {device.preset} {degree}"), 0
    for first in range(0, count, SIGNATURES_PER_KEY):
        key = signer.key_of(*reference.keygen(degree, rng.randbytes(48)))
        items = range(min(SIGNATURES_PER_KEY, count - first))
        columns = [[rng.randbytes(size) for _ in items] for size in (50, 40, 48)]
        signatures = device.sign_many(key, *columns, "padded", signer.method)
        for signature, *item in zip(signatures, *columns, strict=True):
            first_short = signer.expected(key, *item)
            if signature.rstrip(b"\0") != first_short:
                assert signature == signer.expected(key, *item, "padded")
                retries += 1
    for case in (case for case in RESTARTS if case.degree == degree):
        key = signer.key(degree, case.key_seed)
        signer.sign_and_compare(device, key, case.text, case.text, case.format)
        retries += 1
    return retries


@pytest.mark.slow
@pytest.mark.parametrize(
    ("signer", "build", "share"), SHARES, ids=[f"{each[0].method}-{each[1]}" for each in SHARES]
)
def test_no_false_alarm(signer, build, share, degree):
    count = math.ceil(share * count_or(100_000))
    with csim(build, flags=["-O3", "-march=native"]) as device:
        retries = retries_in_sound_jobs(device, signer, degree, count)
    print(f"{signer.core}:{build} {degree}: {count} signatures and {retries} retries, no alarm")

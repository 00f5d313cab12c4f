"""SHAKE256 against hashlib, and hash-to-point against both forms of the reference."""

import ctypes
import hashlib
import random
from pathlib import Path

import pytest

import native
from falcon_hls import reference

DATA, NONCE_AND_DATA, MORE, WIPE = range(4)
RATE = 136
CHUNK = 60 * RATE


@pytest.fixture(scope="module")
def probe():
    return native.load(Path(__file__).with_name("hashing_probe.cpp"))


def shake(probe, command, data=b"", *, nonce=bytes(40), blocks=1):
    stream = reference.aligned(RATE * blocks + 16)
    dirty = reference.aligned(data + b"\xa5" * 16)
    probe.shake(command, reference.aligned(nonce), dirty, len(data), blocks, stream)
    assert bytes(stream)[RATE * blocks :] == bytes(16)
    return bytes(stream)[: RATE * blocks]


def test_every_length_near_a_block_or_chunk_boundary(probe):
    source = random.Random(1).randbytes(3 * CHUNK + 200)
    nonce = source[-40:]
    near_chunks = [k * CHUNK + offset for k in (1, 2, 3) for offset in range(-60, 20)]
    for length in [*range(3 * RATE), *range(3 * RATE, CHUNK, 8), *near_chunks]:
        data = source[:length]
        assert shake(probe, DATA, data) == hashlib.shake_256(data).digest(RATE), length
        with_nonce = shake(probe, NONCE_AND_DATA, data, nonce=nonce)
        assert with_nonce == hashlib.shake_256(nonce + data).digest(RATE), length


@pytest.mark.parametrize("counts", [(1, 1, 1), (2, 3, 1), (241, 241), (11, 500)])
def test_squeezing_resumes(probe, counts):
    stream = shake(probe, DATA, b"seed", blocks=counts[0])
    stream += b"".join(shake(probe, MORE, blocks=count) for count in counts[1:])
    assert stream == hashlib.shake_256(b"seed").digest(RATE * sum(counts))


def test_wiping_forgets_the_state(probe):
    after = set()
    for seed in (b"one", b"two"):
        shake(probe, DATA, seed)
        shake(probe, WIPE, seed, blocks=0)
        after.add(shake(probe, MORE))
    assert len(after) == 1


@pytest.mark.parametrize("banks", [1, 2, 4, 8])
def test_point_equals_both_forms_of_the_reference(probe, degree, banks):
    logn = degree.bit_length() - 1
    for index in range(30):
        data = f"point {index}".encode()
        ours, variable, constant = ((ctypes.c_uint16 * 1032)() for _ in range(3))
        stream = reference.aligned(hashlib.shake_256(data).digest(20 * RATE))
        probe.point(banks, degree, stream, ours)
        reference.inner("hash_to_point_vartime")(reference.shake(data), variable, logn)
        scratch = reference.aligned(2 * degree)
        reference.inner("hash_to_point_ct")(reference.shake(data), constant, logn, scratch)
        assert ours[:] == variable[:] == constant[:]


@pytest.mark.parametrize("banks", [1, 8])
def test_point_survives_as_many_rejections_as_the_reference(probe, degree, banks):
    rng = random.Random(degree)
    samples = [61444] + [rng.randrange(61445) for _ in range(degree - 1)]
    expected = [sample % 12289 for sample in samples]
    for _ in range({512: 205, 1024: 287}[degree]):
        samples.insert(rng.randrange(len(samples)), rng.choice([61445, 65535]))
    stream = b"".join(sample.to_bytes(2, "big") for sample in samples).ljust(20 * RATE, b"\xff")
    ours = (ctypes.c_uint16 * 1024)()
    probe.point(banks, degree, reference.aligned(stream), ours)
    assert ours[:degree] == expected

"""keygen's integer blocks against Python's integers, at extremes that no seed reaches."""

import ctypes
import math
import random
from pathlib import Path

import pytest

import native

Q = 12289
NO_LIMIT = 2**30
A, B, C = 3000, 4000, 7000
DISTANCE = 1301  # within a pair


@pytest.fixture(scope="module", params=["default", "small"])
def probe(request):
    library = native.load(Path(__file__).with_name("keygen_probe.cpp"), preset=request.param)
    for function in (library.multiply_add, library.solve_deepest, library.candidate_is_short):
        function.restype = ctypes.c_bool
    return library


@pytest.fixture
def store(probe):
    return (ctypes.c_uint32 * ctypes.c_uint32.in_dll(probe, "store_words").value)()


def put(store, address, poly, words):
    digits = [value >> 31 * word & 2**31 - 1 for word in range(words) for value in poly]
    store[address : address + len(digits)] = digits


def get(store, address, n, words):
    return [sum(store[address + w * n + i] << 31 * w for w in range(words)) for i in range(n)]


def negacyclic(a, b):
    n = len(a)
    return [sum(a[j] * b[i - j] * (1 if j <= i else -1) for j in range(n)) for i in range(n)]


@pytest.mark.parametrize("values", ["random", "largest", "smallest"])
@pytest.mark.parametrize(
    ("logn", "lengths"),
    [
        (0, (209, 106, 308)),
        (1, (1, 106, 120)),
        (2, (5, 3, 4)),
        (3, (2, 7, 12)),
        (4, (3, 3, 6)),
        (5, (14, 7, 21)),
        (8, (2, 2, 5)),
    ],
)
@pytest.mark.parametrize("distance", [0, DISTANCE], ids=["one", "pair"])
def test_convolver(probe, store, logn, lengths, values, distance):
    generator = random.Random(logn)
    polys = {}
    addresses = (A, B, C, B + DISTANCE, C + DISTANCE)
    for address, words in zip(addresses, (*lengths, *lengths[1:]), strict=True):
        half = 2 ** (31 * words - 1)
        low, high = {"random": (-half, half), "largest": (half - 1, half)}.get(
            values, (-half, 1 - half)
        )
        polys[address] = [generator.randrange(low, high) for _ in range(2**logn)]
        put(store, address, polys[address], words)
    shift = 30 - 3 * logn
    assert probe.multiply_add(
        store, logn, A, lengths[0], B, lengths[1], C, lengths[2], shift, NO_LIMIT, distance
    )
    for offset in (0, DISTANCE):
        is_taken = offset in (0, distance)
        products = negacyclic(polys[A], polys[B + offset]) if is_taken else [0] * 2**logn
        terms = zip(products, polys[C + offset], strict=True)
        expected = [((product << shift) + old) % 2 ** (31 * lengths[2]) for product, old in terms]
        assert get(store, C + offset, 2**logn, lengths[2]) == expected


@pytest.mark.parametrize("value", [-128, -127, 127, 128])
@pytest.mark.parametrize(("distance", "offset"), [(0, 0), (DISTANCE, 0), (DISTANCE, DISTANCE)])
def test_convolver_limit(probe, store, value, distance, offset):
    put(store, A, [0, value, 0, 0], 1)
    put(store, B + offset, [1, 0, 0, 0], 1)
    fits = probe.multiply_add(store, 2, A, 1, B, 1, C, 1, 0, 127, distance)
    assert fits == (abs(value) <= 127)


def odd_pairs(bits):
    generator = random.Random(bits)
    top = 2**bits
    yield from [(top - 1, top - 3), (top // 2 + 1, top - 1), (top - 1, top - 1)]
    for f_bits, g_bits in [(bits, bits)] * 12 + [(bits, 200), (200, bits)] * 3:
        yield generator.getrandbits(f_bits) | 1, generator.getrandbits(g_bits) | 1


@pytest.mark.parametrize("words", [106, 209])
def test_bezout(probe, store, words):
    big_g_address = ctypes.c_uint32.in_dll(probe, "big_g_address").value
    outcomes = set()
    for f, g in odd_pairs(31 * words - Q.bit_length()):
        put(store, A, [f], words)
        put(store, A + words, [g], words)
        coprime = probe.solve_deepest(store, A, words)
        assert coprime == (math.gcd(f, g) == 1)
        outcomes.add(coprime)
        if coprime:
            u = pow(f, -1, g)
            assert get(store, big_g_address, 1, words) == [Q * u]
            assert get(store, 0, 1, words) == [Q * (u * f // g)]
    assert outcomes == {False, True}


def is_short(probe, degree, f, g):
    padded = ([0] * (degree - len(poly)) + poly for poly in (f, g))
    return probe.candidate_is_short(degree == 1024, *((ctypes.c_int8 * degree)(*p) for p in padded))


def test_candidate_must_fit_the_private_key(probe, degree):
    largest = {512: 31, 1024: 15}[degree]
    for value in (-largest - 1, -largest, largest, largest + 1):
        assert is_short(probe, degree, [value], []) == (abs(value) <= largest)
        assert is_short(probe, degree, [], [value]) == (abs(value) <= largest)


def test_squared_norm_of_a_candidate_is_at_most_16822(probe, degree):
    assert is_short(probe, degree, [10] * 168, [1] * 22)
    assert not is_short(probe, degree, [10] * 168, [1] * 23)

"""Arithmetic modulo q, exhaustively, and what is built on it: h, G and the keys' encodings."""

import ctypes
from pathlib import Path

import numpy as np
import pytest

import crafting
import native
from crafting import Q
from falcon_hls import reference
from falcon_hls.spec.interface import SIZES, Status


@pytest.fixture(scope="module")
def probe():
    return native.load(Path(__file__).with_name("modq_probe.cpp"))


@pytest.fixture(params=[0, 1, 2], ids=["4 lanes, 1 wide", "8 lanes, 4 wide", "8 lanes, 8 wide"])
def complete(probe, request):
    def run(private_key):
        degree = 1 << (private_key[0] & 15)
        public, again = (reference.aligned(b"\xff" * 2320) for _ in range(2))
        big_g = (ctypes.c_int8 * degree)()
        padded = reference.aligned(private_key.ljust(2320, b"\xff"))
        status = Status(probe.complete_key(request.param, padded, public, again, big_g))
        if status != Status.BAD_KEY_VALUE:
            assert bytes(again)[: len(private_key) + 15] == private_key + bytes(15)
        return status, bytes(public)[: SIZES[degree].public_key], big_g[:]

    return run


def constant(value, degree):
    return [value] + [0] * (degree - 1)


def test_every_sum_difference_and_product(probe):
    assert probe.wrong_pairs() == 0


def test_every_conversion(probe):
    assert all(probe.from_sample(value) == value % Q for value in range(5 * Q))
    assert all(probe.from_signed(value) == value % Q for value in range(-Q, Q))
    assert all(probe.to_signed(value % Q) == value for value in range(-(Q // 2), Q // 2 + 1))


def test_real_keys(complete, degree):
    for seed in (b"first", b"second"):
        public_key, private_key = reference.keygen(degree, seed)
        assert complete(private_key)[:2] == (Status.OK, public_key)


def test_random_polynomials_are_divided_or_refused(complete, degree):
    rng = np.random.default_rng(degree)
    limit = 2 ** (crafting.FG_BITS[degree] - 1) - 1
    seen = set()
    for _ in range(60):
        f, g = rng.integers(-limit, limit + 1, (2, degree))
        status, public_key, _ = complete(
            crafting.private_key(f, g, rng.integers(-127, 128, degree))
        )
        seen.add(status)
        if crafting.evaluate(f).all():
            assert status == Status.KEY_INCONSISTENT
            assert public_key == crafting.public_key(crafting.divide(g, f))
        else:
            assert status == Status.KEY_NOT_INVERTIBLE
    assert seen == {Status.KEY_INCONSISTENT, Status.KEY_NOT_INVERTIBLE}


def test_big_g_may_reach_127_and_no_further(complete, degree):
    big_f = np.random.default_rng(1).integers(-63, 64, degree)
    one, two = constant(1, degree), constant(2, degree)
    for sign in (1, -1):
        big_f[-1] = 127 * sign
        status, _, big_g = complete(crafting.private_key(one, one, big_f))
        assert (status, big_g) == (Status.OK, list(big_f))
        big_f[-1] = 64 * sign
        assert complete(crafting.private_key(one, two, big_f))[0] == Status.KEY_INCONSISTENT


@pytest.mark.parametrize("which", range(3))
@pytest.mark.parametrize("index", [0, 5, -1])
def test_the_most_negative_field_is_refused(complete, degree, which, index):
    polynomials = [constant(1, degree) for _ in range(3)]
    polynomials[which][index] = -128 if which == 2 else -(2 ** (crafting.FG_BITS[degree] - 1))
    assert complete(crafting.private_key(*polynomials))[0] == Status.BAD_KEY_VALUE

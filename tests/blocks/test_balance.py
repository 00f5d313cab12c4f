"""The balance's arithmetic against real numbers, and its verdict at each limit."""

import ctypes
from pathlib import Path

import numpy as np
import pytest

import native
from falcon_hls.spec.interface import Check

SIGMA = {512: 165.736617182977, 1024: 168.388571446544}
NORM_FLOOR = {512: 18_000_000, 1024: 42_000_000}
MEAN_LIMIT = {512: 512, 1024: 768}
PASSED = 0


class Balance(ctypes.Structure):
    _fields_ = (("squares", ctypes.c_uint64), ("drift", ctypes.c_int32))


@pytest.fixture(scope="module")
def probe():
    return native.load(Path(__file__).with_name("balance_probe.cpp"))


def sums_of(probe, offsets, fractions, inverse_sigmas):
    sums = Balance()
    columns = np.int32(offsets), np.uint32(fractions * 2**24), np.float64(inverse_sigmas)
    probe.add_samples(len(offsets), *(each.ctypes for each in columns), ctypes.byref(sums))
    return sums.squares / 2**30, sums.drift / 8


def verdict(probe, degree, *, weighed, norm, drift=0):
    sums = Balance(round(weighed / SIGMA[degree] ** 2 * 2**30), round(8 * drift))
    return probe.verdict(ctypes.byref(sums), ctypes.c_uint64(norm), degree == 1024)


def test_the_error_of_an_attempt_is_as_the_docs_say(probe, degree):
    rng = np.random.default_rng(degree)
    errors = []
    for _ in range(400):
        sigmas = np.repeat(rng.uniform(1.28, 1.75, degree), 2)
        fractions = rng.random(2 * degree)
        offsets = np.rint(rng.normal(fractions, sigmas))
        squares, drift = sums_of(probe, offsets, fractions, 1 / sigmas)
        errors.append(
            SIGMA[degree] ** 2 * (squares - np.sum(((offsets - fractions) / sigmas) ** 2))
        )
        assert drift == pytest.approx(np.sum(fractions - offsets), abs=16)
    assert abs(np.mean(errors)) < 0.005
    assert np.std(errors) < {512: 0.023, 1024: 0.033}[degree]


@pytest.mark.parametrize("offset", [-31, -18, 0, 1, 19, 32])
@pytest.mark.parametrize("fraction", [0, 1 - 2**-24])
@pytest.mark.parametrize("inverse_sigma", [0.5, 1 - 2**-53])
def test_no_term_overflows(probe, offset, fraction, inverse_sigma):
    squares, _ = sums_of(probe, [offset], np.array([fraction]), [inverse_sigma])
    assert squares == pytest.approx(((offset - fraction) * inverse_sigma) ** 2, abs=2**-18)


def test_the_norm_must_be_the_nearest_integer(probe, degree):
    for norm in (NORM_FLOOR[degree], 110_000_000):
        for error, wanted in ((0.49, PASSED), (0.51, Check.BALANCE)):
            assert verdict(probe, degree, weighed=norm + error, norm=norm) == wanted
            assert verdict(probe, degree, weighed=norm - error, norm=norm) == wanted
        for bit in range(44):
            assert verdict(probe, degree, weighed=norm, norm=norm ^ 1 << bit) == Check.BALANCE


def test_the_guards_at_their_limits(probe, degree):
    floor, limit = NORM_FLOOR[degree], MEAN_LIMIT[degree]
    assert verdict(probe, degree, weighed=floor - 1, norm=floor - 1) == Check.NORM_FLOOR
    for size, wanted in ((limit - 0.5, PASSED), (limit + 0.5, Check.MEAN), (40_000, Check.MEAN)):
        for drift in (size, -size):
            assert verdict(probe, degree, weighed=floor, norm=floor, drift=drift) == wanted

"""Each binary64 operation against the reference, on random and edge operands.

The reference has some operations only inline. For those the oracle is the machine's own binary64,
with the reference's cases of minus zero laid over it.
"""

import ctypes
import itertools
from pathlib import Path

import numpy as np
import pytest

import native
from falcon_hls import reference

SIGN = np.uint64(1 << 63)
FRACTION = np.uint64((1 << 52) - 1)
CHUNK = 200_000


def words(rng):
    """Random words, and words of long runs of zeros or ones, which make ties and carries."""

    def random():
        return rng.integers(0, 1 << 64, CHUNK, dtype=np.uint64)

    def run():
        return np.uint64((1 << 64) - 1) >> rng.integers(0, 64, CHUNK, dtype=np.uint64)

    def single():
        return np.uint64(1) << rng.integers(0, 64, CHUNK, dtype=np.uint64)

    kinds = [random(), random(), random() & ~run(), random() | run(), random() & run()]
    kinds += [run() ^ run(), run() ^ run() ^ single(), single() | single(), np.uint64(0)]
    return np.choose(rng.integers(0, len(kinds), CHUNK), kinds)


def numbers(rng, powers):
    """Numbers of either sign in [2^power, 2^(power + 1)); one in 32 is a zero."""
    magnitude = (powers + 1023).astype(np.uint64) << np.uint64(52) | words(rng) & FRACTION
    magnitude[rng.integers(0, 32, CHUNK) == 0] = 0
    return magnitude | rng.integers(0, 2, CHUNK, dtype=np.uint64) << np.uint64(63)


def independent(rng):
    return tuple(numbers(rng, rng.integers(-500, 500, CHUNK)) for _ in range(2))


def nonzero(rng):
    return tuple(np.where(x & ~SIGN == 0, x | bits(np.float64(1)), x) for x in independent(rng))


def quotients(rng):
    """Half of the dividends are a rounded product, so that the quotient is exact or nearly so."""
    (a, _), (_, b) = independent(rng), nonzero(rng)
    product = bits(real(b) * real(numbers(rng, rng.integers(-9, 9, CHUNK))))
    return np.where(rng.integers(0, 2, CHUNK) == 0, a, product), b


def radicands(rng):
    a, b = independent(rng)
    near_square = bits(real(b) ** 2) + np.where(b & ~SIGN == 0, np.uint64(0), a & np.uint64(1))
    return np.where(rng.integers(0, 2, CHUNK) == 0, a, near_square), b


def addends(rng):
    """Exponents that are close, a significand apart or unrelated, and values that cancel."""
    powers = rng.integers(-450, 450, CHUNK)
    spread = rng.choice([2, 4, 70, 70, 450], CHUNK)
    a, b = numbers(rng, powers), numbers(rng, powers + rng.integers(1 - spread, spread))
    nudge = np.where(
        a & ~SIGN == 0, np.uint64(0), words(rng) >> (b % np.uint64(52) + np.uint64(12))
    )
    return a, np.where(rng.integers(0, 4, CHUNK) == 0, (a - nudge) ^ (b & SIGN), b)


def same_sign(rng):
    a, b = addends(rng)
    return a, b & ~SIGN | a & SIGN


def roundable(rng):
    tiny = rng.integers(0, 8, CHUNK) == 0
    a = numbers(rng, np.where(tiny, rng.integers(-1000, 0, CHUNK), rng.integers(-4, 63, CHUNK)))
    return a, a


def with_power(rng):
    return independent(rng)[0], rng.integers(-400, 400, CHUNK).view(np.uint64)


def integers(width):
    def operands(rng):
        value = words(rng).view(np.int64) >> rng.integers(64 - width, 64, CHUNK)
        # The reference's domain leaves out -2^63.
        return np.maximum(value, 1 - 2**63).view(np.uint64), with_power(rng)[1]

    return operands


def real(x):
    return x.view(np.float64)


def bits(x):
    return x.view(np.uint64)


def whole(x):
    return bits(x.astype(np.int64))


def less(_, a, b):
    return ((real(a) < real(b)) | ((a == SIGN) & (b == 0))).astype(np.uint64)


# For each operation: its operands, and its result from `call`, which runs the reference.
OPERATIONS = {
    "add": (addends, lambda call, a, b: call("add", a, b)),
    "subtract": (addends, lambda call, a, b: call("add", a, b ^ SIGN)),
    "add_same_sign": (same_sign, lambda call, a, b: call("add", a, b)),
    "pair_sum": (addends, lambda call, a, b: call("add", a, b)),
    "pair_difference": (addends, lambda call, a, b: call("add", a, b ^ SIGN)),
    "multiply": (independent, lambda call, a, b: call("mul", a, b)),
    "square": (independent, lambda call, a, _: call("mul", a, a)),
    "divide": (quotients, lambda call, a, b: call("div", a, b)),
    "reciprocal": (nonzero, lambda call, a, _: call("div", bits(np.ones(len(a))), a)),
    "square_root": (radicands, lambda call, a, _: call("sqrt", a, a)),
    "half": (independent, lambda _, a, b: bits(real(a) / 2 + 0.0)),
    "twice": (independent, lambda _, a, b: bits(real(a) * 2)),
    "scaled": (with_power, lambda _, a, b: bits(np.ldexp(real(a), b.view(np.int64)))),
    "less": (addends, less),
    "round_to_nearest": (roundable, lambda _, a, b: whole(np.rint(real(a)))),
    "round_toward_zero": (roundable, lambda _, a, b: whole(np.trunc(real(a)))),
    **{
        f"from_{width}_bits": (integers(width), lambda call, a, b: call("scaled", a, b))
        for width in (8, 16, 32, 54, 55, 64)
    },
}
ADDERS = ("add", "add_same_sign", "pair_sum", "pair_difference")
OPERATIONS |= {f"dsp_{name}": OPERATIONS[name] for name in ADDERS}


@pytest.fixture(scope="module")
def probe():
    return native.load(Path(__file__).with_name("binary64_probe.cpp"))


def over_arrays(function, a, b, *leading):
    out = np.empty_like(a)
    pointers = [array.ctypes.data_as(ctypes.c_void_p) for array in (a, b, out)]
    function(*leading, *pointers, ctypes.c_size_t(len(a)))
    return out


def assert_equals_the_reference(probe, name, a, b):
    def call(function, a, b):
        return over_arrays(probe.apply, a, b, reference.library()[f"falcon_inner_fpr_{function}"])

    ours, expected = over_arrays(probe[f"probe_{name}"], a, b), OPERATIONS[name][1](call, a, b)
    wrong = np.flatnonzero(ours != expected)[:3]
    assert not [[f"{x[i]:016x}" for x in (a, b, ours, expected)] for i in wrong]


@pytest.mark.parametrize("count", [CHUNK, pytest.param(10_000_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", OPERATIONS)
def test_operation_equals_the_reference(probe, name, count):
    rng = np.random.default_rng(count)
    for _ in range(count // CHUNK):
        assert_equals_the_reference(probe, name, *OPERATIONS[name][0](rng))


def odd_significand(rng):
    return int(rng.integers(1 << 52, 1 << 53)) | 1


def hard_products(rng):
    """The bits that rounding drops are a tie, or a tie but for any one bit."""
    for dropped, bit, sign, _ in itertools.product((52, 53), range(51), (-1, 0, 1), range(40)):
        a, tail = odd_significand(rng), (1 << dropped - 1) + sign * (1 << bit)
        yield a, tail * pow(a, -1, 1 << dropped) % (1 << dropped) | 1 << 52


def hard_quotients(rng):
    """a * 2^shift is a multiple of b, give or take a few units."""
    for shift, miss, _ in itertools.product((53, 54), (-3, -1, 1, 3), range(500)):
        b = odd_significand(rng)
        a = miss * pow(1 << shift, -1, b) % b
        yield (a if a >> 52 else a + b), b


def hard_reciprocals(_):
    """Next to a power of two, every other reciprocal is within a hair of a tie."""
    return ((a, a) for k in range(2000) for a in ((1 << 52) + k, (1 << 53) - 1 - k))


def hard_roots(_):
    """An odd 54-bit number is a tie; these radicands miss its square by a few units."""
    for miss, shift in itertools.product(range(-3999, 4000, 8), (54, 55)):
        root = 1
        for bit in range(3, shift):  # Hensel's lifting of root^2 = miss modulo 2^shift
            root += (root * root - miss >> bit & 1) << bit - 1
        for tie in (root, (1 << shift - 1) - root, (1 << shift - 1) + root, (1 << shift) - root):
            if tie >> 53 == 1:
                yield tie * tie - miss, 1


@pytest.mark.parametrize(
    ("name", "cases"),
    [
        ("multiply", hard_products),
        ("divide", hard_quotients),
        ("reciprocal", hard_reciprocals),
        ("square_root", hard_roots),
    ],
)
def test_results_next_to_a_tie_round_as_in_the_reference(probe, name, cases):
    operands = np.array([[float(a), float(b)] for a, b in cases(np.random.default_rng(0))])
    assert len(operands) > 1000
    assert_equals_the_reference(probe, name, *bits(operands.T.copy()))


def test_every_estimate_of_a_reciprocal_is_within_the_bound_that_the_long_division_needs(probe):
    """The estimate depends on 20 bits of the fraction, so this covers all significands."""
    leading = np.arange(1 << 20, 2 << 20, dtype=np.uint64)
    estimate = over_arrays(probe.probe_estimate_reciprocal, leading << 32, leading)
    assert np.all(estimate * (leading + 1) <= 1 << 37)
    assert np.all((10 * estimate + 22) * leading > 10 << 37)

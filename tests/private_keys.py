"""Private keys for the cores that read them: sound, odd and bad ones."""

import functools

import numpy as np

import crafting
from crafting import FG_BITS, Q
from falcon_hls import reference
from falcon_hls.spec.interface import Status


@functools.cache
def key_pair(degree, number=0):
    return reference.keygen(degree, f"expand {number}".encode())


def encode(degree, f, g, big_f):
    """A private key from the leading coefficients of each polynomial; the others are zero."""
    return crafting.private_key(
        *([*start, *[0] * (degree - len(start))] for start in (f, g, big_f))
    )


def odd_keys(degree):
    """Keys that no key generator makes but the reference expands: full of zeros of both signs."""
    largest = (1 << FG_BITS[degree] - 1) - 1
    middle = [0] * (degree // 2)
    return [
        encode(degree, [1], [], []),
        encode(degree, [-1], [1], [127]),
        encode(degree, [1], [-1], [127] * degree),
        encode(degree, [*middle, 1], [largest] * degree, [0, -1]),
        encode(degree, [-largest], [*middle, largest], [-127, 0, 3]),
    ]


def key_with_negated_big_f(degree):
    """Its leaves are sound, but fG - gF is -q. So only the balance shows that it cannot sign."""
    good = key_pair(degree)[1]
    return good[:-degree] + bytes(-value % 256 for value in good[-degree:])


@functools.cache
def key_without_inverse(degree):
    """A dense f that vanishes at a root of x^n + 1 modulo q."""
    rng = np.random.default_rng(degree)
    root = next(x for x in range(Q) if pow(x, degree, Q) == Q - 1)
    powers = np.array([pow(root, i, Q) for i in range(degree)])
    while (f := rng.integers(-7, 8, degree)) @ powers % Q:
        pass
    return encode(degree, f.tolist(), [1], [1])


def bad_keys(degree):
    good = key_pair(degree)[1]
    lowest = -(1 << FG_BITS[degree] - 1)
    before_last = [0] * (degree - 1)
    other_degree = bytes([good[0] ^ 3])
    return [
        (b"", Status.BAD_KEY_LENGTH),
        (good[:1], Status.BAD_KEY_LENGTH),
        (good[:-1], Status.BAD_KEY_LENGTH),
        (good + b"\0", Status.BAD_KEY_LENGTH),
        (good * 8, Status.BAD_KEY_LENGTH),
        (other_degree + good[1:], Status.BAD_KEY_LENGTH),
        (key_pair(degree)[0], Status.BAD_KEY_HEADER),
        (b"\x58" + good[1:], Status.BAD_DEGREE),
        (b"\x5b" + good[1:], Status.BAD_DEGREE),
        (encode(degree, [lowest], [1], [1]), Status.BAD_KEY_VALUE),
        (encode(degree, [1], [*before_last, lowest], [1]), Status.BAD_KEY_VALUE),
        (encode(degree, [1], [1], [*before_last, -128]), Status.BAD_KEY_VALUE),
        (encode(degree, [], [1], [1]), Status.KEY_NOT_INVERTIBLE),
        (key_without_inverse(degree), Status.KEY_NOT_INVERTIBLE),
        (encode(degree, [1], [2], [*before_last, 64]), Status.KEY_INCONSISTENT),
        (encode(degree, [1], [2], [-64]), Status.KEY_INCONSISTENT),
        (good[:-1] + bytes([good[-1] ^ 1]), Status.KEY_INCONSISTENT),
    ]

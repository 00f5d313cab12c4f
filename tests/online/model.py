"""Online/offline Falcon-512 in NumPy, from figures 2, 4 and 7 of the paper.

Albrecht, Gama, Howe and Narayanan, "Post-Quantum Online/Offline Signatures". The model shares no
constant with the cores or the host, and no method: products are exact integer convolutions, with
no FFT. Babai's rounding has no ties, because q is odd, so there is one right answer.

The paper leaves open how random bytes become a mask. That follows docs/cores/online.md.
"""

import decimal
import functools
import hashlib
import re
from typing import NamedTuple

import numpy as np

import crafting
from crafting import Q

N = 512
SIGMA = 215
ONLINE_BOUND = 110_250_000
PREFIX = b"FALCON-ONLINE-v1"
ONLINE_HEADER = b"\xb9"
CERTIFICATE_HEADER = b"\x39"
KEY_BYTES, CERTIFICATE_BYTES, NONCE_BYTES = 897, 666, 40
LARGEST_COEFFICIENT = 2047
MASK_LABEL = b"falcon-hls online/offline mask stream v1"
MASK_WEIGHTS = np.array([1, 3, 11, 33])


class Key(NamedTuple):
    """The basis is [g, -f; G, -F], and h = g / f."""

    f: np.ndarray
    g: np.ndarray
    big_f: np.ndarray
    big_g: np.ndarray
    h: np.ndarray


class State(NamedTuple):
    """The paper's rho."""

    u0: np.ndarray
    u1: np.ndarray
    syndrome: np.ndarray


def times(a, b):
    """Over the integers, modulo x^n + 1. Floats are quicker, and exact for sums below 2^53."""
    product = np.append(np.convolve(np.float64(a), np.float64(b)), 0).astype(np.int64)
    return product[:N] - product[N:]


def centred(values):
    return (values + Q // 2) % Q - Q // 2


def squared_norm(s0, s1):
    return int(s0 @ s0 + s1 @ s1)


def _fields(data, width):
    bits = np.unpackbits(np.frombuffer(data, np.uint8)).reshape(-1, width)
    return bits @ (1 << np.arange(width)[::-1])


def _signed_fields(data, width):
    values = _fields(data, width)
    return values - (values >> (width - 1) << width)


def decode_private_key(encoded):
    f, g = _signed_fields(encoded[1:-N], 6).reshape(2, N)
    big_f = _signed_fields(encoded[-N:], 8)
    h = crafting.divide(g, f)
    key = Key(f, g, big_f, centred(times(h, big_f)), h)
    assert (times(f, key.big_g) - times(g, big_f)).tolist() == [Q] + [0] * (N - 1)
    return key


def decode_public_key(encoded):
    """h, or None."""
    if len(encoded) != KEY_BYTES or encoded[0] != 9:
        return None
    h = _fields(encoded[1:], 14)
    return h if h.max() < Q else None


def compress(s1):
    return crafting.packed("".join(crafting.compressed_codes(s1)))


def decompress(body, *, padded=False):
    """s1, or None unless the body is its one encoding, followed by zeros if `padded`."""
    bits = "".join(f"{byte:08b}" for byte in body).rstrip("0")
    codes = re.findall("(.)(.{7})(0*)1", bits)[:N]
    s1 = np.array(
        [(-1) ** int(sign) * (int(low, 2) + 128 * len(high)) for sign, low, high in codes]
    )
    if len(s1) < N or abs(s1).max() > LARGEST_COEFFICIENT:
        return None
    return s1 if compress(s1).ljust(len(body) if padded else 0, b"\0") == body else None


@functools.cache
def draw_table():
    """Entry k is 2^63 times the probability that a narrow draw's size exceeds k."""
    with decimal.localcontext(prec=60):
        variance = decimal.Decimal(SIGMA**2) / int(MASK_WEIGHTS @ MASK_WEIGHTS)
        rho = [(-k * k / (2 * variance)).exp() for k in range(1, 120)]
        counts = [int(2**64 * value / (1 + 2 * sum(rho))) for value in rho]
    return np.array([sum(counts[k:]) for k in range(len(counts))], np.uint64)


def masks(seed):
    """u0 and u1."""
    words = np.frombuffer(hashlib.shake_256(MASK_LABEL + seed).digest(8 * 4 * 2 * N), "<u8")
    sizes = (draw_table() > (words % 2**63)[:, None]).sum(axis=1)
    return np.where(words >= 2**63, -sizes, sizes).reshape(2, N, 4) @ MASK_WEIGHTS


def presign(key, u0, u1):
    """PreSign and ComputeTarget, once the masks are drawn."""
    return State(u0, u1, (times(key.h, u1) + u0) % Q)


def babai(key, c):
    """SampPre: (c, 0) less the lattice point that rounding finds.

    The basis has determinant q, so (c, 0) has the coordinates (-cF / q, cf / q).
    """
    z0, z1 = ((t + Q // 2) // Q for t in (-times(c, key.big_f), times(c, key.f)))
    return c - times(z0, key.g) - times(z1, key.big_g), times(z0, key.f) + times(z1, key.big_f)


def masked_preimage(key, state, message, nonce):
    """Sign, up to Compress: (s0, s1) with s0 + s1 h = HashToPoint(nonce, message)."""
    s0, s1 = babai(key, (crafting.hashed_point(N, message, nonce) + state.syndrome) % Q)
    return s0 - state.u0, s1 - state.u1


def online_part(s1, nonce):
    return ONLINE_HEADER + nonce + compress(s1)


def sign(key, state, message, nonce):
    """The online part, or None if no verifier would accept it."""
    s0, s1 = masked_preimage(key, state, message, nonce)
    if squared_norm(s0, s1) > ONLINE_BOUND or abs(s1).max() > LARGEST_COEFFICIENT:
        return None
    return online_part(s1, nonce)


def _holds(h, message, signature, header, bound):
    """Falcon's Verify."""
    nonce, body = signature[1 : 1 + NONCE_BYTES], signature[1 + NONCE_BYTES :]
    s1 = decompress(body, padded=header == CERTIFICATE_HEADER)
    if signature[:1] != header or s1 is None:
        return False
    s0 = centred(crafting.hashed_point(N, message, nonce) - times(s1, h))
    return squared_norm(s0, s1) <= bound


def verify(public_key, message, signature):
    """Figure 2's Verify, on the bytes of docs/online-offline-format.md."""
    certified, rest = signature[: len(PREFIX) + KEY_BYTES], signature[len(PREFIX) + KEY_BYTES :]
    certificate, online = rest[:CERTIFICATE_BYTES], rest[CERTIFICATE_BYTES:]
    long_term, ephemeral = map(decode_public_key, (public_key, certified[len(PREFIX) :]))
    return (
        certified.startswith(PREFIX)
        and long_term is not None
        and ephemeral is not None
        and _holds(long_term, certified, certificate, CERTIFICATE_HEADER, crafting.NORM_BOUND[N])
        and _holds(ephemeral, message, online, ONLINE_HEADER, ONLINE_BOUND)
    )

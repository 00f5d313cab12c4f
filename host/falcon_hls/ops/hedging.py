"""Derives each signature's nonce and seed, so that a failed random source cannot leak the key.

Even if the source is stuck, equal nonces imply equal signatures, and no two hashed points share a
sampler's stream. docs/security.md states the derivation, which the C driver shares.
"""

import itertools
import os
import struct
from collections.abc import Iterable
from enum import IntEnum
from hashlib import shake_256

from falcon_hls.spec.interface import NONCE_BYTES, SEED_OFFSET, SIZES, Bytes

_HEADER = struct.Struct("<BBQ")  # family, format, counter
_word = struct.Struct("<I").pack
# Any private key whole. An expanded key comes as its digest, and a token's state signs only once.
_KEY_HEAD_BYTES = max(sizes.private_key for sizes in SIZES.values())
_SECRET_BYTES = 32
_SEED_BYTES = 48
# A nonce, of which the first bytes are taken, and a seed.
_entropy = struct.Struct(f"{NONCE_BYTES}s{SEED_OFFSET - NONCE_BYTES}x{_SEED_BYTES}s").pack
ENTROPY_BYTES = SEED_OFFSET + _SEED_BYTES

_calls = itertools.count()


class Family(IntEnum):
    """The signers of one family give the same bytes for the same nonce and seed."""

    TREE = 0
    DYN = 1
    ONLINE = 2


class _Secret:
    """`key` is as the core reads it, and `format` is the core's number."""

    _LABEL: bytes

    def __init__(
        self,
        key: Bytes,
        family: int,
        format: int = 0,
        *,
        counter: int | None = None,
        entropy: bytes | None = None,
    ) -> None:
        counter = next(_calls) if counter is None else counter
        entropy = os.urandom(_SECRET_BYTES) if entropy is None else entropy
        head = memoryview(key)[:_KEY_HEAD_BYTES]
        sponge = shake_256(self._LABEL + _HEADER.pack(family, format, counter))
        sponge.update(_word(len(head)))
        sponge.update(head)
        sponge.update(_word(len(entropy)) + entropy)
        self._secret = sponge.digest(_SECRET_BYTES)


class Hedge(_Secret):
    """Serves one call, whose messages are known before their nonces."""

    _LABEL = b"falcon-hls hedge 1"

    def entropies(self, first: int, messages: Iterable[Bytes]) -> list[bytes]:
        """A signer's `entropy` for each of the call's messages, from the position `first` on."""
        keyed, found = shake_256(self._secret), []
        for position, message in enumerate(messages, first):
            sponge = keyed.copy()
            sponge.update(_word(position))
            sponge.update(message)
            drawn = sponge.digest(NONCE_BYTES + _SEED_BYTES)
            found.append(_entropy(drawn, drawn[NONCE_BYTES:]))
        return found

    def entropy(self, position: int, message: Bytes) -> bytes:
        return self.entropies(position, [message])[0]

    def nonce(self, attempt: int) -> bytes:
        """For a token, which signs once and has no sampler, so that the message is not needed."""
        return self.entropy(attempt, b"")[:NONCE_BYTES]


class PartsHedge(_Secret):
    """Serves a signer of a message in parts, and all its copies. Its nonce has to come first."""

    _LABEL = b"falcon-hls parts 1"

    def nonce(self) -> bytes:
        return shake_256(self._secret + _word(0)).digest(NONCE_BYTES)

    def entropy(self, state: bytes, tail: bytes) -> bytes:
        """`state` has absorbed every whole block of nonce and message, and is empty if none is."""
        seed = shake_256(self._secret + _word(1) + state + tail).digest(_SEED_BYTES)
        return _entropy(self.nonce(), seed)

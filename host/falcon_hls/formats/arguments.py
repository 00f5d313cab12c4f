"""Checks what callers hand to the API, and fills in fresh randomness."""

import os
import re
import struct
from collections.abc import Callable, Iterable, Sized
from typing import Any, TypeVar

from falcon_hls.spec import interface
from falcon_hls.spec.errors import FormatError
from falcon_hls.spec.interface import NONCE_BYTES, SEED_OFFSET, Bytes

FRESH_SEED_BYTES = 48
# No key or signature is this long, so a core's answer does not depend on what follows.
ENCODING_CUT = 4096
LONGEST_COPIED = 1 << 22

# In the format of a buffer (PEP 3118). A Z before a type of float means complex.
_FIELD_NAME = re.compile(r":[^:]*:")
_POINTER = re.compile(r"[OPXz&]|Z(?![fdg])")

T = TypeVar("T")
Refused = dict[int, FormatError]  # the items of a batch that no core can take, by position


def view(what: str, value: Any) -> memoryview:
    """For a `with` block: a view that outlives it keeps its caller from closing an mmap."""
    try:
        found = memoryview(value)
    except (TypeError, ValueError):
        found = None
    if found is None or isinstance(value, str):  # NumPy's strings have a buffer
        raise TypeError(f"the {what} must be bytes, not {type(value).__name__}")
    if _POINTER.search(_FIELD_NAME.sub("", found.format)):
        found.release()
        raise TypeError(f"the {what} must be bytes, and this {type(value).__name__} holds pointers")
    return found


def as_bytes(what: str, value: Any) -> Bytes:
    """A key or another short value. A bytearray is not copied, so that its owner can wipe it."""
    if isinstance(value, bytes | bytearray):
        return value
    with view(what, value) as data:
        if data.nbytes > LONGEST_COPIED:
            raise FormatError(f"the {what} is far too long: it has {data.nbytes:,} bytes")
        return data.tobytes()


def cut(encoding: Bytes) -> Bytes:
    return encoding if len(encoding) <= ENCODING_CUT else encoding[:ENCODING_CUT]


def choice(what: str, value: str, allowed: Iterable[str]) -> None:
    if value not in allowed:
        raise FormatError(f"unknown {what} {value!r}: choose {', '.join(allowed)}")


def seed(value: Bytes | None) -> bytes:
    data = os.urandom(FRESH_SEED_BYTES) if value is None else as_bytes("seed", value)
    if not 1 <= len(data) <= interface.MAX_SEED_BYTES:
        raise FormatError(f"a seed has 1 to {interface.MAX_SEED_BYTES:,} bytes, not {len(data):,}")
    return bytes(data)


def nonce(value: Bytes | None) -> bytes:
    data = os.urandom(NONCE_BYTES) if value is None else as_bytes("nonce", value)
    if len(data) != NONCE_BYTES:
        raise FormatError(f"a nonce has {NONCE_BYTES} bytes, not {len(data):,}")
    return bytes(data)


def entropy(given_nonce: Bytes | None, given_seed: Bytes | None) -> bytes:
    return nonce(given_nonce).ljust(SEED_OFFSET, b"\0") + seed(given_seed)


def column(
    values: Iterable[Any],
    convert: Callable[[Any], T],
    refused: Refused,
    lengths: range,
) -> list[T | bytes]:
    """One argument of each item of a batch, as it was when it was yielded.

    Bytes of one of the `lengths` need no converting. An empty value stands for a refused one.
    """
    if isinstance(values, Bytes | str):
        raise TypeError("a batch takes lists, with one entry for each message")

    def converted(position: int, value: Any) -> T | bytes:
        try:
            return convert(value)
        except FormatError as error:
            refused.setdefault(position, error)
            return b""

    shortest, longest = lengths[0], lengths[-1]
    return [
        value
        if type(value) is bytes and shortest <= len(value) <= longest
        else converted(position, value)
        for position, value in enumerate(values)
    ]


def require_count(count: int, other: Sized) -> None:
    if len(other) != count:
        raise ValueError(f"{count} messages, but another list has {len(other)} entries")


def encoding(what: str, value: Any) -> bytes:
    """A signature, or an item's public key."""
    if type(value) is bytes:
        return value[:ENCODING_CUT]
    with view(what, value) as data:
        if not data.c_contiguous or not data.nbytes:
            return data.tobytes()[:ENCODING_CUT]
        with data.cast("B") as flat:
            return bytes(flat[:ENCODING_CUT])


def encodings(what: str, values: Iterable[Any]) -> list[bytes]:
    return column(values, lambda value: encoding(what, value), {}, range(ENCODING_CUT))


def entropies(
    nonces: Iterable[Bytes | None] | None,
    seeds: Iterable[Bytes | None] | None,
    refused: Refused,
    count: int,
) -> list[bytes]:
    """For each item its nonce and seed. A refused item gets neither, so the core skips it."""
    if nonces is None:
        given_nonces = _fresh(NONCE_BYTES, count)
    else:
        given_nonces = column(nonces, nonce, refused, range(NONCE_BYTES, NONCE_BYTES + 1))
    if seeds is None:
        given_seeds = _fresh(FRESH_SEED_BYTES, count)
    else:
        given_seeds = column(seeds, seed, refused, range(1, interface.MAX_SEED_BYTES + 1))
    require_count(count, given_nonces)
    require_count(count, given_seeds)
    gap = bytes(SEED_OFFSET - NONCE_BYTES)
    found = list(map(gap.join, zip(given_nonces, given_seeds, strict=True)))
    for position in refused:
        found[position] = b""
    return found


def _fresh(size: int, count: int) -> list[bytes]:
    return list(struct.Struct(f"{size}s" * count).unpack(os.urandom(size * count)))

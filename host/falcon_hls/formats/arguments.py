"""Checks what callers hand to the API, and draws the seeds of keys."""

import os
import re
from collections.abc import Callable, Iterable, Sized
from operator import countOf
from typing import Any, TypeVar

from falcon_hls.spec import interface
from falcon_hls.spec.errors import FormatError, SetupError
from falcon_hls.spec.interface import NONCE_BYTES, SEED_OFFSET, Bytes

FRESH_SEED_BYTES = 48
_FEWEST_BYTE_VALUES = 12  # a sound source gives fewer in under one draw of 2^80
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
    data = _fresh_seed() if value is None else as_bytes("seed", value)
    if not 1 <= len(data) <= interface.MAX_SEED_BYTES:
        raise FormatError(f"a seed has 1 to {interface.MAX_SEED_BYTES:,} bytes, not {len(data):,}")
    return bytes(data)


def _fresh_seed() -> bytes:
    """Nothing can hedge a key or a token, so a source that is plainly dead is refused."""
    first, second = os.urandom(FRESH_SEED_BYTES), os.urandom(FRESH_SEED_BYTES)
    if first == second or min(len(set(first)), len(set(second))) < _FEWEST_BYTE_VALUES:
        raise SetupError("the system's random source is dead: a key from it could be guessed")
    return first


def nonce(value: Bytes) -> bytes:
    data = as_bytes("nonce", value)
    if len(data) != NONCE_BYTES:
        raise FormatError(f"a nonce has {NONCE_BYTES} bytes, not {len(data):,}")
    return bytes(data)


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
    if type(values) in (list, tuple):  # all are there already, so they can be checked at once
        values = list(values)
        if countOf(map(type, values), bytes) == len(values) and all(
            shortest <= length <= longest for length in set(map(len, values))
        ):
            return values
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


def encodings(
    what: str, values: Iterable[Any], unwrap: Callable[[Any], Any] = lambda value: value
) -> list[bytes]:
    """`unwrap` sees each value that is not plain bytes first."""
    return column(values, lambda value: encoding(what, unwrap(value)), {}, range(ENCODING_CUT))


def known_entropies(
    nonces: Iterable[Bytes | None] | None,
    seeds: Iterable[Bytes | None] | None,
    refused: Refused,
    count: int,
) -> dict[int, bytes]:
    """By position, the nonce and seed of each item that has them.

    A refused item gets an empty value, so that the core skips it.
    """
    found = {}
    if nonces is not None or seeds is not None:
        given_nonces = _optional(nonces, nonce, refused, range(NONCE_BYTES, NONCE_BYTES + 1), count)
        given_seeds = _optional(seeds, seed, refused, range(1, interface.MAX_SEED_BYTES + 1), count)
        gap = bytes(SEED_OFFSET - NONCE_BYTES)
        for position, (its_nonce, its_seed) in enumerate(
            zip(given_nonces, given_seeds, strict=True)
        ):
            if its_nonce and its_seed:
                found[position] = its_nonce + gap + its_seed
            elif (its_nonce or its_seed) and position not in refused:
                refused[position] = FormatError(
                    "give a nonce and a seed together, for a known answer, or neither: "
                    "one of them alone, used twice, gives away the key"
                )
                if nonces is None or seeds is None:
                    raise refused[position]
    return found | dict.fromkeys(refused, b"")


def _optional(
    values: Iterable[Bytes | None] | None,
    convert: Callable[[Bytes], bytes],
    refused: Refused,
    lengths: range,
    count: int,
) -> list[bytes]:
    """As `column`, with an empty value for None."""
    if values is None:
        return [b""] * count
    found = column(values, lambda value: b"" if value is None else convert(value), refused, lengths)
    require_count(count, found)
    return found

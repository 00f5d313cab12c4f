"""Checks what callers hand to the API, and fills in fresh randomness."""

import os
from collections.abc import Iterable
from typing import Any

from falcon_hls.spec import interface
from falcon_hls.spec.errors import FormatError
from falcon_hls.spec.interface import NONCE_BYTES, SEED_OFFSET, Bytes

FRESH_SEED_BYTES = 48
# No key or signature is this long, so a core's answer does not depend on what follows.
ENCODING_CUT = 4096


def as_bytes(what: str, value: Any) -> Bytes:
    if isinstance(value, bytes):
        return value
    try:
        view = memoryview(value)
    except TypeError:
        raise TypeError(f"the {what} must be bytes, not {type(value).__name__}") from None
    return view.cast("B") if view.c_contiguous and view.nbytes else view.tobytes()


def choice(what: str, value: str, allowed: Iterable[str]) -> None:
    if value not in allowed:
        raise FormatError(f"unknown {what} {value!r}: choose {', '.join(allowed)}")


def message(value: Bytes) -> Bytes:
    data = as_bytes("message", value)
    if len(data) > interface.MAX_MESSAGE_BYTES:
        raise FormatError(
            f"the message has {len(data):,} bytes; the limit is {interface.MAX_MESSAGE_BYTES:,}"
        )
    return data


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


def rows(messages: Iterable[Any], *others: Iterable[Any] | None) -> list[tuple[Any, ...]]:
    """One row for each message. A column that is None gives None in every row."""
    if any(isinstance(column, Bytes | str) for column in (messages, *others)):
        raise TypeError("a batch takes lists, with one entry for each message")
    first = list(messages)
    rest = [[None] * len(first) if column is None else list(column) for column in others]
    for column in rest:
        if len(column) != len(first):
            raise ValueError(f"{len(first)} messages, but another list has {len(column)} entries")
    return list(zip(first, *rest, strict=True))

"""Lays out the items of a batch in the cores' buffers, and reads their results.

An item may cost the host half a microsecond, so the work is on whole columns, in library loops.
"""

import bisect
import functools
import struct
from array import array
from collections.abc import Iterator, Sequence
from itertools import accumulate

from falcon_hls.formats.arguments import LONGEST_COPIED
from falcon_hls.formats.messages import LongMessage, Message
from falcon_hls.hardware.job import Result, Value, Values
from falcon_hls.spec.interface import BEAT_BYTES, KEY_PER_ITEM, Bytes, Status, padded

# Enough to make the cost of a start vanish, and few enough for the board's contiguous memory.
ITEMS_PER_START = 4096
# Filling and draining sign_batch takes as long as a hundred of its signatures.
_LONGER_STARTS = {"sign_batch": 4}
_WORDS_PER_BEAT = BEAT_BYTES // 4


def items_per_start(core: str) -> int:
    return ITEMS_PER_START * _LONGER_STARTS.get(core, 1)


def parts(messages: Sequence[Message], instances: int, core: str = "verify") -> Iterator[slice]:
    """Cut the items into even runs that each fit one start. A long message is a run by itself."""
    count = len(messages)
    rounds = -(-count // (instances * items_per_start(core)))
    most = -(-count // (instances * rounds))
    first = 0
    while first < count:
        taken = messages[first : first + most]
        after = first + len(taken)
        if sum(map(len, taken)) > LONGEST_COPIED:
            ends = list(accumulate(map(len, taken)))
            after = first + max(1, bisect.bisect_right(ends, LONGEST_COPIED))
        yield slice(first, after)
        first = after


class _Column(LongMessage):
    """One argument of every item, each on a beat. It is copied once, into the core's memory."""

    def __init__(self, pieces: Sequence[Bytes | Message]) -> None:
        lengths = list(map(len, pieces))
        count, distinct = len(lengths), set(lengths)
        room = padded(max(distinct))
        self._pieces, self.lengths = pieces, _words(lengths)
        if room <= 2 * padded(min(distinct)):  # equal rooms waste little, and their layout recurs
            self._layout, self.offsets = _even_layout(room, count)
        else:
            self._layout, self.offsets = _layout(
                [n + BEAT_BYTES - 1 & -BEAT_BYTES for n in lengths]
            )
        super().__init__(None, self._layout.size)

    def view(self) -> None:
        return None

    def copy_to(self, target: memoryview) -> None:
        self._layout.pack_into(target, 0, *self._pieces)


def _words(numbers: Sequence[int]) -> "array[int]":
    """Three times as fast as `array` alone."""
    return array("I", struct.Struct(f"{len(numbers)}I").pack(*numbers))


def _layout(rooms: Sequence[int]) -> tuple[struct.Struct, "array[int]"]:
    """What pads each piece with zeros to its room, and where each starts."""
    offsets = _words([*accumulate(rooms[:-1], initial=0)])
    return struct.Struct("%ds" * len(rooms) % tuple(rooms)), offsets


@functools.lru_cache(maxsize=16)
def _even_layout(room: int, count: int) -> tuple[struct.Struct, "array[int]"]:
    offsets = range(0, room * count, room) if room else [0] * count
    return struct.Struct(f"{room}s" * count), _words(offsets)


def arguments(
    messages: Sequence[Message],
    extra_name: str,
    extras: Sequence[Bytes],
    keys: Sequence[bytes] | None = None,
) -> Values:
    """The driver's arguments. The extra is the entropy for signing, or the signature."""
    count = len(messages)
    if count == 1 and keys is None:
        return {"message": messages[0], extra_name: extras[0]}
    columns = {"message": _Column(messages), extra_name: _Column(extras)}
    values: dict[str, Value] = {"item_count": count, "results": count * BEAT_BYTES}
    words = _WORDS_PER_BEAT
    if keys is not None:
        columns["public_key"] = _Column(keys)
        values["item_count"], words = count | KEY_PER_ITEM, 2 * words
    items = array("I", bytes(4 * words * count))
    for place, column in enumerate(columns.values()):
        items[2 * place :: words], items[2 * place + 1 :: words] = column.offsets, column.lengths
    values |= columns
    if count == 1:
        values["message"] = messages[0]  # it may be a long one
    return values | {"items": items.tobytes()}


def results(result: Result, count: int) -> list[int]:
    """Each item's result word. A fault of the key or the arguments is every item's."""
    if result.status is not Status.OK or not result.outputs["results"]:
        return [result.status | result.detail << 8] * count
    return memoryview(result.outputs["results"]).cast("I")[::_WORDS_PER_BEAT].tolist()


def failed(words: Sequence[int]) -> list[int]:
    """The positions whose status is not OK."""
    if not any(word & 0xFF for word in set(words)):
        return []
    return [position for position, word in enumerate(words) if word & 0xFF]

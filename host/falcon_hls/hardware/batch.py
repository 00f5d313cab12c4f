"""Lays out the jobs of a batch in the cores' buffers, and reads their results."""

import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from falcon_hls.hardware.driver import Result, split_result
from falcon_hls.spec.interface import BEAT_BYTES, MAX_MESSAGE_BYTES, Bytes, Status, padded

# Enough to make the cost of a start vanish, and few enough for the board's contiguous memory.
ITEMS_PER_START = 4096

_ITEM = struct.Struct("<4I")
_RESULT = struct.Struct("<I12x")


class Job(NamedTuple):
    position: int  # in the caller's list
    message: Bytes
    extra: Bytes  # the entropy for sign_tree, the signature for verify


def groups(jobs: Sequence[Job]) -> Iterator[Sequence[Job]]:
    """Cut the jobs into runs that each fit one start."""
    first, size = 0, 0
    for index, job in enumerate(jobs):
        if index - first == ITEMS_PER_START or size + len(job.message) > MAX_MESSAGE_BYTES:
            yield jobs[first:index]
            first, size = index, 0
        size += padded(len(job.message))
    if jobs:
        yield jobs[first:]


def arguments(jobs: Sequence[Job], extra_name: str) -> dict[str, int | Bytes]:
    """The driver's arguments. A single job needs no descriptors."""
    if len(jobs) == 1:
        return {"message": jobs[0].message, extra_name: jobs[0].extra}
    messages, extras, items = bytearray(), bytearray(), bytearray()
    for job in jobs:
        items += _ITEM.pack(len(messages), len(job.message), len(extras), len(job.extra))
        for buffer, data in (messages, job.message), (extras, job.extra):
            buffer += data
            buffer += bytes(-len(data) % BEAT_BYTES)
    return {
        "message": messages,
        extra_name: extras,
        "items": items,
        "item_count": len(jobs),
        "results": len(jobs) * BEAT_BYTES,
    }


def outcomes(jobs: Sequence[Job], result: Result) -> list[tuple[Status, int]]:
    """Each job's status and detail. A fault of the key or the arguments is every job's."""
    if len(jobs) == 1 or result.status is not Status.OK:
        return [(result.status, result.detail)] * len(jobs)
    return [split_result(word) for (word,) in _RESULT.iter_unpack(result.outputs["results"])]

"""The inputs of each measurement. They are the same on every run, and every result is checked."""

import hashlib
from typing import NamedTuple

from falcon_hls.checks import jobs, kat
from falcon_hls.spec.cores import ONLINE_CORES
from falcon_hls.spec.interface import NONCE_BYTES

MESSAGE_BYTES = 50
LONG_MESSAGE_BYTES = (1 << 20, 10 << 20)
PINNED = -1


class Job(NamedTuple):
    """One start of a core. `number` chooses the key, the messages and the randomness."""

    core: str
    degree: int
    number: int
    items: int = 1
    message_bytes: int = MESSAGE_BYTES


def _random(size: int, *label: object) -> bytes:
    return hashlib.shake_256(" ".join(map(str, ("bench", *label))).encode()).digest(size)


def _keys(job: Job) -> jobs.Keys:
    """The first hundred are NIST's, and recur where a key serves many cases: more are slow."""
    if job.number == PINNED:
        return jobs.keys_of(job.degree)
    if job.number < kat.RECORD_COUNT or jobs.WORK[job.core].cases_per_key > 1:
        return kat.inputs(kat.records(job.degree)[job.number % kat.RECORD_COUNT]).keys
    return jobs.keys_of(job.degree, _random(48, "key", job.degree, job.number))


def prepare(job: Job) -> jobs.Job:
    sizes = {"message": job.message_bytes, "nonce": NONCE_BYTES, "seed": 48}
    items = []
    for item in range(job.items):
        label = (job.degree, job.number, item)[: 2 if job.core in ONLINE_CORES else 3]
        message, nonce, seed = (_random(size, what, *label) for what, size in sizes.items())
        items.append(jobs.Item(message, nonce, seed))
    return jobs.job(job.core, jobs.Inputs(_keys(job), items))

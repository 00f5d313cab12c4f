"""The inputs of each measurement. They are the same on every run, and every result is checked."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from falcon_hls import kat, reference
from falcon_hls.api import Falcon
from falcon_hls.checks import jobs
from falcon_hls.formats.expanded_key import ExpandedKey
from falcon_hls.spec.cores import ONLINE_CORES
from falcon_hls.spec.errors import MismatchError
from falcon_hls.spec.interface import NONCE_BYTES

MESSAGE_BYTES = 50
LONG_MESSAGE_BYTES = (1 << 20, 10 << 20)
PINNED = -1
SIGNING_METHODS = {"sign_tree": "tree", "sign_dyn": "dyn", "sign_batch": "batch"}
# Long enough to hide the filling of the core, for the default preset and the small one.
_LONG_BATCHES = {"sign_batch": (4096, 32), "verify": (1024, 128)}
_LARGE_BATCHES = {("sign_batch", 512): 16384}
_SHORT_BATCHES = (16, 256)  # with the long one, they show how the rate grows
_KEYS_IN_TURN = 8


class Job(NamedTuple):
    """One call of the API. `number` chooses the key, the messages and the randomness."""

    core: str
    degree: int
    number: int
    items: int = 1
    message_bytes: int = MESSAGE_BYTES
    key_for_each: bool = False
    instances: int = 1


def batches(core: str, degree: int, preset: str) -> list[Job]:
    items = jobs.WORK[core].batch_items
    if core in _LONG_BATCHES:
        items = _LONG_BATCHES[core][preset == "small"]
    if preset == "large":
        items = _LARGE_BATCHES.get((core, degree), items)
    plain = Job(core, degree, 0, items)
    if core == "verify":
        return [plain, plain._replace(key_for_each=True), plain._replace(instances=2)]
    return [plain] if items else []


def short_batches(core: str, degree: int, preset: str) -> list[Job]:
    if core not in _LONG_BATCHES:
        return []
    long = batches(core, degree, preset)[0]
    return [long._replace(items=items) for items in _SHORT_BATCHES if items < long.items]


def _random(size: int, *label: object) -> bytes:
    return hashlib.shake_256(" ".join(map(str, ("bench", *label))).encode()).digest(size)


def _keys(job: Job) -> jobs.Keys:
    """The first hundred are NIST's, and recur where a key serves many cases: more are slow."""
    if job.number == PINNED:
        return jobs.keys_of(job.degree)
    if job.number < kat.RECORD_COUNT or jobs.WORK[job.core].cases_per_key > 1:
        return jobs.inputs_of(kat.records(job.degree)[job.number % kat.RECORD_COUNT]).keys
    return jobs.keys_of(job.degree, _random(48, "key", job.degree, job.number))


def _items(job: Job) -> list[jobs.Item]:
    sizes = {"message": job.message_bytes, "nonce": NONCE_BYTES, "seed": 48}
    items = []
    for item in range(job.items):
        label = (job.degree, job.number, item)[: 2 if job.core in ONLINE_CORES else 3]
        message, nonce, seed = (_random(size, what, *label) for what, size in sizes.items())
        items.append(jobs.Item(message, nonce, seed))
    return items


def prepare(job: Job) -> jobs.Job:
    items = _items(job)
    if job.key_for_each:
        return _under_many_keys(job, items)
    return jobs.job(job.core, jobs.Inputs(_keys(job), items))


def signing_key(core: str, keys: jobs.Keys) -> bytes | ExpandedKey:
    if core == "sign_dyn":
        return keys.private
    return ExpandedKey(reference.expand(keys.private), keys.public)


class HedgedBatch:
    """A batch signed as users sign it: the host draws the nonces and seeds, which takes time."""

    def __init__(self, job: Job) -> None:
        self._core, self._messages = job.core, [item.message for item in _items(job)]
        keys = _keys(job)
        self._public_key, self._key = keys.public, signing_key(job.core, keys)

    def run(self, device: Falcon) -> Sequence[Any]:
        return device.sign_many(self._key, self._messages, method=SIGNING_METHODS[self._core])

    def judge(self, results: Sequence[Any]) -> None:
        for message, signature in zip(self._messages, results, strict=True):
            if not reference.verify(self._public_key, message, signature):
                raise MismatchError(f"the C reference refuses a signature of {self._core}")


def _under_many_keys(job: Job, items: list[jobs.Item]) -> jobs.Job:
    """No item has its neighbour's key."""
    keys = [_keys(job._replace(number=number)) for number in range(_KEYS_IN_TURN)]
    singles = [
        jobs.job(job.core, jobs.Inputs(keys[index % _KEYS_IN_TURN], [item]))
        for index, item in enumerate(items)
    ]
    public_keys, messages, signatures = (
        [bytes(single.arguments[name]) for single in singles]
        for name in ("public_key", "message", "signature")
    )
    return replace(
        singles[0],
        call=lambda device: device.verify_many(public_keys, messages, signatures),
        answer=[("verdict", True)] * len(items),
    )

"""The host's own processor time for an item of a batch, beside cores that take next to none."""

import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any

from falcon_hls import reference
from falcon_hls.api import Falcon
from falcon_hls.bench import workloads
from falcon_hls.bench.stand_in import MESSAGE, StandIn
from falcon_hls.bench.workloads import SIGNING_METHODS, Job
from falcon_hls.checks import jobs
from falcon_hls.hardware.batch import ITEMS_PER_START
from falcon_hls.ops.signing_queue import SigningQueue
from falcon_hls.report.growth import SIZES
from falcon_hls.spec.errors import MismatchError
from falcon_hls.spec.interface import NONCE_BYTES

_WARM_UPS = 2  # a process's first batches pay for fresh pages of memory
_ROUNDS = 5
_NEVER_SECONDS = 3600

Call = Callable[[Sequence[bytes]], Sequence[Any]]


def _copies(data: bytes, count: int) -> list[bytes]:
    """Each is an object of its own, as a user's would be."""
    return [bytes(bytearray(data)) for _ in range(count)]


def _median(
    backend: StandIn, call: Callable[[], Sequence[Any]], is_right: Callable[[Any], bool]
) -> float:
    """In seconds for an item."""
    times = []
    for _ in range(_WARM_UPS + _ROUNDS):
        backend.spent.clear()
        start = time.process_time()
        results = call()
        times.append((time.process_time() - start - sum(backend.spent)) / len(results))
        if not all(map(is_right, set(results))):
            raise MismatchError("a batch that times the host has a wrong result")
        del results
    return statistics.median(times[_WARM_UPS:])


def measure(job: Job) -> dict[str, Any]:
    """For the kind of batch that `job` is, as `schema.HostTime` lists it."""
    items = max(job.items, ITEMS_PER_START)
    keys = jobs.keys_of(job.degree)
    if job.core in SIGNING_METHODS:
        return {"items": items} | _signing(job.core, keys, items)
    return {"items": items} | _verifying(job, keys, items)


def _verifying(job: Job, keys: jobs.Keys, items: int) -> dict[str, Any]:
    backend = StandIn(f"verify:{job.instances}")
    signature = reference.sign(reference.expand(keys.private), MESSAGE, bytes(NONCE_BYTES), b"s")

    def of(count: int) -> float:
        key = _copies(keys.public, count) if job.key_for_each else keys.public
        columns = _copies(MESSAGE, count), _copies(signature, count)
        return _median(backend, lambda: device.verify_many(key, *columns), bool)

    with Falcon(backend) as device:
        is_plain = job.instances == 1 and not job.key_for_each
        return {"seconds": of(items), "growth": {n: of(n) for n in SIZES if is_plain}}


def _signing(core: str, keys: jobs.Keys, items: int) -> dict[str, Any]:
    backend = StandIn(f"{core} verify")
    key, method = workloads.signing_key(core, keys), SIGNING_METHODS[core]

    def in_one_call(messages: Sequence[bytes]) -> Sequence[Any]:
        return device.sign_many(key, messages, method=method)

    def through_a_queue(messages: Sequence[bytes]) -> Sequence[Any]:
        with SigningQueue(device, method=method, gather_seconds=_NEVER_SECONDS) as queue:
            futures = [queue.submit(key, each) for each in messages]
        return [future.result() for future in futures]

    def is_right(signature: object) -> bool:
        return isinstance(signature, bytes) and reference.verify(keys.public, MESSAGE, signature)

    def of(count: int, call: Call = in_one_call) -> float:
        messages = _copies(MESSAGE, count)
        return _median(backend, lambda: call(messages), is_right)

    with Falcon(backend) as device:
        found = {
            "verified_seconds": of(items),
            "queue_seconds": of(ITEMS_PER_START, through_a_queue),
            "growth": {n: of(n) for n in SIZES if core == "sign_batch"},
        }
        device.verify_signatures = False
        return found | {"seconds": of(items)}

"""The inputs of each measurement. They are the same on every run, and every result is checked."""

import functools
import hashlib
import struct
from collections.abc import Callable
from typing import NamedTuple

from falcon_hls import reference
from falcon_hls.api import Falcon
from falcon_hls.checking import require_equal
from falcon_hls.checks import kat, round_trip
from falcon_hls.formats.expanded_key import ExpandedKey
from falcon_hls.spec import registers
from falcon_hls.spec.errors import MismatchError
from falcon_hls.spec.interface import NONCE_BYTES, Status

MESSAGE_BYTES = 50
LONG_MESSAGE_BYTES = (1 << 20, 10 << 20)
BATCH_ITEMS = {"verify": 100, "sign_tree": 20, "sign_dyn": 20}
# With these seeds the first candidate is accepted, which keeps the pinned runs short.
_PINNED_KEY_SEEDS = {512: struct.pack("<3I", 0, 17, 0), 1024: struct.pack("<3I", 0, 15, 0)}
PINNED = -1


class Job(NamedTuple):
    """One start of a core. `number` chooses the key, the messages and the randomness."""

    core: str
    degree: int
    number: int
    items: int = 1
    message_bytes: int = MESSAGE_BYTES


class Workload(NamedTuple):
    run: Callable[[Falcon], list[object]]
    expected: list[object]
    source: str = "the C reference"

    def check(self, job: Job, results: list[object]) -> None:
        what = f"result of {job.core} on input {job.number} of Falcon-{job.degree}"
        for result, expected in zip(results, self.expected, strict=True):
            if isinstance(result, bytes) and isinstance(expected, bytes):
                require_equal(what, result, expected, self.source)
            elif result != expected:
                raise MismatchError(f"the {what} is {result}, unlike that of {self.source}")


def _random(size: int, *label: object) -> bytes:
    return hashlib.shake_256(" ".join(map(str, ("bench", *label))).encode()).digest(size)


@functools.lru_cache(maxsize=256)
def _key(degree: int, number: int) -> tuple[bytes, bytes, bytes]:
    """Seed, public and private key. The first hundred are those of NIST's known answers."""
    if 0 <= number < kat.RECORD_COUNT:
        record = kat.records(degree)[number]
        return record.key_seed, record.public_key, record.private_key
    seed = _PINNED_KEY_SEEDS[degree] if number == PINNED else _random(48, "key", degree, number)
    return seed, *reference.keygen(degree, seed)


def prepare(job: Job) -> Workload:
    if job.core in BATCH_ITEMS:
        return _signatures(job)
    if job.core in registers.ONLINE_CORES:
        return _online(job)
    seed, public_key, private_key = _key(job.degree, job.number)
    if job.core == "keygen":
        return Workload(
            lambda device: [*device.keygen(job.degree, seed)], [public_key, private_key]
        )

    def expand(device: Falcon) -> list[object]:
        key = device.expand(private_key)
        return [key.tobytes(), key.public_key]

    return Workload(expand, [reference.expand(private_key), public_key])


def _known_keys(job: Job) -> round_trip.KeyPair:
    """The hundred known keys in turn, since the reference is slow to make more."""
    return _key(job.degree, min(job.number, job.number % kat.RECORD_COUNT))[1:]


def _online(job: Job) -> Workload:
    """The one core alone: a token also costs a key generation and a standard signature."""
    message = _random(job.message_bytes, "message", job.degree, job.number)
    long_term, seed = _key(job.degree, PINNED)[1:], _random(48, "seed", job.degree, job.number)
    step = round_trip.steps(long_term, _known_keys(job), message, seed)[job.core]

    def run(device: Falcon) -> list[object]:
        result = step.run(device.driver)
        device.last.cycles = result.cycles
        outputs = (result.outputs[name][: len(data)] for name, data in step.outputs.items())
        return [result.status.name, *outputs]

    return Workload(run, [Status.OK.name, *step.outputs.values()], "C simulation")


def _signatures(job: Job) -> Workload:
    public_key, private_key = _known_keys(job)
    method = "dyn" if job.core == "sign_dyn" else "tree"
    key = private_key if method == "dyn" else reference.expand(private_key)
    messages, nonces, seeds = (
        [_random(size, what, job.degree, job.number, item) for item in range(job.items)]
        for what, size in (("message", job.message_bytes), ("nonce", NONCE_BYTES), ("seed", 48))
    )
    signatures = [
        reference.sign(key, *row, "compressed", method)
        for row in zip(messages, nonces, seeds, strict=True)
    ]
    if job.core == "verify":
        return Workload(
            lambda device: [*device.verify_many(public_key, messages, signatures)],
            [True] * job.items,
        )
    signer = key if method == "dyn" else ExpandedKey(key, public_key)
    return Workload(
        lambda device: [*device.sign_many(signer, messages, nonces, seeds, method=method)],
        [*signatures],
    )

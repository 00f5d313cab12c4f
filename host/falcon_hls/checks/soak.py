"""Mixed jobs from several threads on one device, with an eye on the memory."""

import concurrent.futures
import functools
import random
import resource
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from falcon_hls.api import Falcon
from falcon_hls.checks import jobs
from falcon_hls.formats.certifying import CertifyingKey, CertifyingPublicKey
from falcon_hls.spec.cores import DEFAULT_CORES, ONLINE_CORES, degrees_of
from falcon_hls.spec.errors import FormatError, MismatchError
from falcon_hls.spec.interface import DEGREES, FORMATS, NONCE_BYTES

JOBS_PER_ROUND = 50
ALLOWED_GROWTH = 8 << 20  # bytes; the allocator's own drift stays below it
_KEYS_PER_DEGREE = 3
_CASES_PER_KEY = 4
_BATCH_ITEMS = 4
_WARM_UP_SHARE = 0.2


class _Kind(NamedTuple):
    share: float
    cases: list[Callable[[Falcon], None]]


def _judged(job: jobs.Job, device: Falcon) -> None:
    job.judge(job.run(device))


def _bad_key(truncated: bytes, device: Falcon) -> None:
    try:
        device.expand(truncated)
    except FormatError:
        return
    raise MismatchError("expand_sk accepts a truncated key")


def _token(keys: jobs.Keys, device: Falcon) -> None:
    key = CertifyingKey(CertifyingPublicKey(keys.public), keys.private)
    signature = device.sign_online(device.presign(key), b"signed")
    verdicts = device.verdicts_online(key.public_key, [b"signed", b"other"], [signature] * 2)
    if [*map(bool, verdicts)] != [True, False]:
        raise MismatchError("verify_online gives a wrong verdict on a fresh signature")


def _mix(has_core: Callable[[str], bool]) -> dict[str, _Kind]:
    """The right answers are worked out beforehand, so that the threads wait on the cores alone."""
    rng = random.Random(0)
    keys = [jobs.keys_of(n, rng.randbytes(48)) for n in DEGREES for _ in range(_KEYS_PER_DEGREE)]

    def item() -> jobs.Item:
        message, nonce = rng.randbytes(int(5000 ** rng.random()) - 1), rng.randbytes(NONCE_BYTES)
        return jobs.Item(message, nonce, rng.randbytes(48), forged=rng.random() < 0.3)

    def kind(core: str, share: float, size: int, per_key: int) -> _Kind:
        inputs = [
            jobs.Inputs(each, [item() for _ in range(size)], rng.choice(FORMATS))
            for each in keys * per_key
            if each.degree in degrees_of(core)
        ]
        return _Kind(share, [functools.partial(_judged, jobs.job(core, each)) for each in inputs])

    mix = {}
    for core in filter(has_core, jobs.WORK):
        work = jobs.WORK[core]
        mix[core] = kind(core, work.soak_share, 1, min(work.cases_per_key, _CASES_PER_KEY))
        if work.batch_items:
            mix[f"{core} batch"] = kind(core, work.soak_share / 8, _BATCH_ITEMS, 1)
    if has_core("expand_sk"):
        cut = [each.private[: rng.randrange(len(each.private))] for each in keys * _CASES_PER_KEY]
        mix["bad key"] = _Kind(4.7, [functools.partial(_bad_key, each) for each in cut])
    if all(map(has_core, (*DEFAULT_CORES, *ONLINE_CORES))):
        mix["token"] = _Kind(0.1, [functools.partial(_token, keys[0])])
    return mix


class Soak:
    def __init__(self, device: Falcon) -> None:
        self._device, self._mix = device, _mix(device.backend.has_core)
        self.done = Counter(dict.fromkeys(self._mix, 0))
        self.warm_bytes = self.growth_bytes = 0

    def rounds(self, count: int, threads: int) -> Iterator[None]:
        """Raises MismatchError for a wrong result."""
        for kind in self._mix.values():  # loads every core before the memory is measured
            kind.cases[0](self._device)
        with concurrent.futures.ThreadPoolExecutor(threads) as pool:
            for first in range(0, count, JOBS_PER_ROUND):
                self.done.update(pool.map(self._run, range(count)[first : first + JOBS_PER_ROUND]))
                if first <= count * _WARM_UP_SHARE:
                    self.warm_bytes = _resident_bytes()
                yield
            self.growth_bytes = _resident_bytes() - self.warm_bytes

    def _run(self, number: int) -> str:
        rng = random.Random(number)
        (kind,) = rng.choices(list(self._mix), [each.share for each in self._mix.values()])
        try:
            rng.choice(self._mix[kind].cases)(self._device)
        except MismatchError as error:
            raise MismatchError(f"job {number} ({kind}): {error}") from None
        return kind


def _resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()

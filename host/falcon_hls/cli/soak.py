"""falcon-hls soak"""

import argparse
import concurrent.futures
import functools
import random
import resource
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from falcon_hls import reference
from falcon_hls.api import Falcon
from falcon_hls.checking import require_equal
from falcon_hls.checks import round_trip
from falcon_hls.cli import console
from falcon_hls.formats.certifying import CertifyingKey, CertifyingPublicKey
from falcon_hls.formats.expanded_key import ExpandedKey
from falcon_hls.spec import registers
from falcon_hls.spec.errors import FormatError, MismatchError
from falcon_hls.spec.interface import DEGREES, FORMATS, NONCE_BYTES

_KEYS_PER_DEGREE = 3
_SIGNATURES_PER_KEY = 12
_JOBS_PER_ROUND = 50
_WARM_UP_SHARE = 0.2
_ALLOWED_GROWTH = 8 << 20  # bytes; the allocator's own drift stays below it


@dataclass(frozen=True, repr=False)
class _Signed:
    message: bytes
    nonce: bytes
    seed: bytes
    format: str
    signature: bytes
    dyn_signature: bytes


class _Case:
    """A key and its signatures, worked out once by the C reference."""

    def __init__(self, degree: int, rng: random.Random) -> None:
        self.degree, self.seed = degree, rng.randbytes(48)
        self.public_key, self.private_key = reference.keygen(degree, self.seed)
        self.key = ExpandedKey(reference.expand(self.private_key), self.public_key)
        self.signed = []
        for _ in range(_SIGNATURES_PER_KEY):
            message = rng.randbytes(int(5000 ** rng.random()) - 1)
            job = message, rng.randbytes(NONCE_BYTES), rng.randbytes(48), rng.choice(FORMATS)
            by_tree = reference.sign(self.key.tobytes(), *job)
            self.signed.append(
                _Signed(*job, by_tree, reference.sign(self.private_key, *job, "dyn"))
            )

    @functools.cached_property
    def online_steps(self) -> dict[str, round_trip.Step]:
        keys = self.public_key, self.private_key
        return round_trip.steps(keys, keys, self.signed[0].message, self.seed)


def _keygen(device: Falcon, case: _Case, rng: random.Random) -> None:
    keys = device.keygen(case.degree, case.seed)
    require_equal("key pair", b"".join(keys), case.public_key + case.private_key)


def _expand(device: Falcon, case: _Case, rng: random.Random) -> None:
    require_equal("expanded key", device.expand(case.private_key).dumps(), case.key.dumps())


def _sign(device: Falcon, case: _Case, rng: random.Random) -> None:
    job = rng.choice(case.signed)
    signature = device.sign(case.key, job.message, job.nonce, job.seed, job.format)
    require_equal("signature", signature, job.signature)


def _sign_dyn(device: Falcon, case: _Case, rng: random.Random) -> None:
    job = rng.choice(case.signed)
    arguments = job.message, job.nonce, job.seed, job.format
    signature = device.sign(case.private_key, *arguments, method="dyn")
    require_equal("signature", signature, job.dyn_signature)


def _online_step(core: str, device: Falcon, case: _Case, rng: random.Random) -> None:
    step = case.online_steps[core]
    step.check(step.run(device.driver))


def _token(device: Falcon, case: _Case, rng: random.Random) -> None:
    key = CertifyingKey(CertifyingPublicKey(case.public_key), case.private_key)
    message = rng.choice(case.signed).message
    signature = device.sign_online(device.presign(key, rng.randbytes(48)), message)
    verdicts = device.verdicts_online(key.public_key, [message, message + b"!"], [signature] * 2)
    if [*map(bool, verdicts)] != [True, False]:
        raise MismatchError("verify_online gives a wrong verdict on a fresh signature")


def _sign_batch(device: Falcon, case: _Case, rng: random.Random) -> None:
    format = rng.choice(case.signed).format
    jobs = [job for job in case.signed if job.format == format][:3]
    columns = [j.message for j in jobs], [j.nonce for j in jobs], [j.seed for j in jobs]
    if device.sign_many(case.key, *columns, format) != [job.signature for job in jobs]:
        raise MismatchError("a batch of signatures differs from the C reference")


def _verify(device: Falcon, case: _Case, rng: random.Random, size: int = 1) -> None:
    jobs = rng.sample(case.signed, size)
    valid = [rng.random() < 0.7 for _ in jobs]
    messages = [job.message + (b"" if ok else b"!") for job, ok in zip(jobs, valid, strict=True)]
    if device.verify_many(case.public_key, messages, [job.signature for job in jobs]) != valid:
        raise MismatchError("verify gives a wrong verdict")


def _bad_key(device: Falcon, case: _Case, rng: random.Random) -> None:
    try:
        device.expand(case.private_key[: rng.randrange(len(case.private_key))])
    except FormatError:
        return
    raise MismatchError("expand_sk accepts a truncated key")


class _Kind(NamedTuple):
    run: Callable[[Falcon, _Case, random.Random], None]
    share: float
    cores: Sequence[str]


_MIX = {
    "keygen": _Kind(_keygen, 0.3, ["keygen"]),
    "expand": _Kind(_expand, 8, ["expand_sk"]),
    "sign": _Kind(_sign, 18, ["sign_tree"]),
    "sign batch": _Kind(_sign_batch, 2, ["sign_tree"]),
    "verify": _Kind(_verify, 58, ["verify"]),
    "verify batch": _Kind(functools.partial(_verify, size=5), 9, ["verify"]),
    "bad key": _Kind(_bad_key, 4.7, ["expand_sk"]),
    "sign dyn": _Kind(_sign_dyn, 6, ["sign_dyn"]),
    **{
        core: _Kind(functools.partial(_online_step, core), 4, [core])
        for core in registers.ONLINE_CORES
    },
    "token": _Kind(_token, 0.1, ["keygen", "expand_sk", "sign_tree", *registers.ONLINE_CORES]),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--count", type=console.positive, default=2000, help="jobs")
    parser.add_argument("--threads", type=console.positive, default=4)
    console.add_device_arguments(parser)


def run(args: argparse.Namespace) -> int:
    rng = random.Random(0)
    cases = [_Case(degree, rng) for degree in DEGREES for _ in range(_KEYS_PER_DEGREE)]
    done: Counter[str] = Counter()
    with (
        console.open_device(args) as device,
        concurrent.futures.ThreadPoolExecutor(args.threads) as pool,
    ):
        mix = {name: k for name, k in _MIX.items() if all(map(device.backend.has_core, k.cores))}
        for kind in mix.values():  # loads every core before the memory is measured
            kind.run(device, cases[0], rng)
        for first in console.progress(range(0, args.count, _JOBS_PER_ROUND), "soak"):
            numbers = range(first, min(args.count, first + _JOBS_PER_ROUND))
            done.update(pool.map(functools.partial(_run_job, device, mix, cases), numbers))
            if first <= args.count * _WARM_UP_SHARE:
                warm = _resident_bytes()
        growth = _resident_bytes() - warm
    console.say(f"{args.count:,} jobs on {args.backend} from {args.threads} threads, no mismatch")
    console.say("  " + ", ".join(f"{done[kind]:,} {kind}" for kind in mix))
    console.say(f"  resident memory: {warm >> 10:,} KiB once warm, then {growth >> 10:+,} KiB")
    if growth > _ALLOWED_GROWTH:
        console.complain(f"memory grew by more than {_ALLOWED_GROWTH >> 20} MiB")
        return console.EXIT_INVALID
    return 0


def _run_job(device: Falcon, mix: dict[str, _Kind], cases: Sequence[_Case], number: int) -> str:
    rng = random.Random(number)
    (kind,) = rng.choices(list(mix), [each.share for each in mix.values()])
    degrees = registers.degrees_of(mix[kind].cores[-1])
    try:
        mix[kind].run(device, rng.choice([c for c in cases if c.degree in degrees]), rng)
    except MismatchError as error:
        raise MismatchError(f"job {number} ({kind}): {error}") from None
    return kind


def _resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()

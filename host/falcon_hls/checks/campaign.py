"""Runs many checks of the cores, on several processes, and can resume where it stopped."""

import concurrent.futures
import functools
import random
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from falcon_hls import kat, reference
from falcon_hls.api import Falcon
from falcon_hls.build import sources, verilog
from falcon_hls.checks import jobs
from falcon_hls.checks.workers import worker_pool
from falcon_hls.spec.cores import ONLINE_CORES
from falcon_hls.spec.errors import CoreError, FormatError, MismatchError
from falcon_hls.spec.interface import FORMATS, NONCE_BYTES
from hlsflow.cache import digest

_LONGEST_MESSAGE = 400  # three blocks of SHAKE256


class Setup(NamedTuple):
    """How to open a device, in this process or another."""

    backend: str
    check: bool
    options: tuple[tuple[str, Any], ...]

    def open(self) -> Falcon:
        # The reference judges. The driver's own checks would stop short of naming the difference.
        options = {"verify_signatures": False, "self_test": False, **dict(self.options)}
        return Falcon(self.backend, check=self.check, **options)


class Check(NamedTuple):
    """`name` must identify the inputs, which are made where they are run."""

    core: str
    degree: int
    name: str
    inputs: Callable[[], Iterable[jobs.Inputs]]
    cases: int = 1

    def failure(self, device: Falcon) -> str:
        """Empty if the check passes."""
        try:
            for given in self.inputs():
                jobs.job(self.core, given).check(device)
        except (MismatchError, CoreError, FormatError) as error:
            return str(error)
        return ""


def known_answer(core: str, record: kat.Record) -> Check:
    """NIST has no online answers: there a record gives the ephemeral key and the message."""
    name = f"record {record.count} ({digest(kat.format_rsp(record.degree, [record]))})"
    return Check(core, record.degree, name, functools.partial(list, [jobs.inputs_of(record)]))


def random_checks(core: str, degree: int, count: int, series: int) -> Iterator[Check]:
    per_key = jobs.WORK[core].cases_per_key
    for first in range(0, count, per_key):
        cases = min(per_key, count - first)
        inputs = functools.partial(_random_inputs, core, degree, series, first // per_key, cases)
        name = f"series {series} cases {first} to {first + cases - 1}"
        yield Check(core, degree, name, inputs, cases)


def _random_inputs(
    core: str, degree: int, series: int, key_number: int, cases: int
) -> Iterator[jobs.Inputs]:
    def keys(number: int) -> jobs.Keys:
        rng = random.Random(f"key {degree} {series} {number}")
        return jobs.keys_of(degree, rng.randbytes(rng.randint(16, 160)))

    own, issuer = keys(key_number), keys(key_number + 1) if core in ONLINE_CORES else None
    rng = random.Random(f"{core} {degree} {series} {key_number}")

    def item() -> jobs.Item:
        message = rng.randbytes(rng.randint(0, _LONGEST_MESSAGE))
        return jobs.Item(message, rng.randbytes(NONCE_BYTES), rng.randbytes(rng.randint(1, 160)))

    together = jobs.WORK[core].cases_per_start
    for first in range(0, cases, together):
        items = [item() for _ in range(min(together, cases - first))]
        yield jobs.Inputs(own, items, rng.choice(FORMATS), issuer)


class Passed:
    """The checks that these very sources have passed, kept on disk."""

    def __init__(self, setup: Setup, cores: Iterable[str]) -> None:
        self._logs = {core: _log(setup, core) for core in cores}
        self._earlier = {core: {*log.read_text().splitlines()} for core, log in self._logs.items()}

    def __contains__(self, check: Check) -> bool:
        return f"{check.degree} {check.name} passed" in self._earlier[check.core]

    def add(self, check: Check) -> None:
        with self._logs[check.core].open("a") as log:
            log.write(f"{check.degree} {check.name} passed\n")


def _log(setup: Setup, core: str) -> Path:
    """Named by all that could change an outcome: core, host, simulator and reference."""
    folders = [sources.PACKAGE]
    if setup.backend == "rtl":
        files = [verilog.compile_core(core, **dict(setup.options)).verilog]
        folders.append(sources.FLOW / "simulate")
    else:
        files = sources.with_includes([sources.core_source(core)])
    for folder in folders:
        files += sorted(p for p in folder.rglob("*") if p.suffix in (".py", ".cpp", ".hpp", ".v"))
    stamp = digest(setup, files=[*files, Path(reference.library()._name)])
    path = sources.build_root() / "passed" / f"{core}-{setup.backend}-{stamp}.txt"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    return path


def outcomes(
    setup: Setup, checks: Sequence[Check], processes: int
) -> Generator[tuple[Check, str], None, None]:
    """Each check with its failure, as it ends."""
    if processes == 1:
        with setup.open() as device:
            yield from ((check, check.failure(device)) for check in checks)
        return
    with worker_pool(processes) as pool:
        futures = {pool.submit(_work, setup, check): check for check in checks}
        for future in concurrent.futures.as_completed(futures):
            yield futures[future], future.result()


_worker_device = functools.cache(Setup.open)


def _work(setup: Setup, check: Check) -> str:
    return check.failure(_worker_device(setup))

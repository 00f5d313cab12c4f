"""Runs many checks of the cores, on several processes, and can resume where it stopped."""

import argparse
import concurrent.futures
import contextlib
import functools
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from falcon_hls.api import Falcon
from falcon_hls.build import sources, verilog
from falcon_hls.checks.workers import worker_pool
from falcon_hls.cli import console
from falcon_hls.spec import registers
from falcon_hls.spec.errors import CoreError, FormatError, MismatchError
from falcon_hls.spec.interface import DEGREES

_FAILURES_SHOWN = 20
_Options = tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class Check:
    """`run` raises MismatchError for a wrong result. `name` must identify its inputs."""

    core: str
    degree: int
    name: str
    run: Callable[[Falcon], None]
    cases: int = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--degree", type=int, choices=DEGREES, help="default: both")
    parser.add_argument(
        "--core",
        action="append",
        choices=registers.CORES,
        help=f"may be repeated (default: {', '.join(registers.DEFAULT_CORES)})",
    )
    parser.add_argument("--jobs", type=console.positive, default=1, help="processes")
    parser.add_argument(
        "--resume", action="store_true", help="skip what these very sources have passed before"
    )
    console.add_device_arguments(parser)


def degrees(args: argparse.Namespace) -> Sequence[int]:
    if not args.degree:
        return DEGREES
    if lacking := [core for core in cores(args) if args.degree not in registers.degrees_of(core)]:
        raise FormatError(f"there is no Falcon-{args.degree} for {', '.join(lacking)}")
    return [args.degree]


def cores(args: argparse.Namespace) -> Sequence[str]:
    return [core for core in registers.CORES if core in (args.core or registers.DEFAULT_CORES)]


def run(args: argparse.Namespace, title: str, checks: Sequence[Check]) -> int:
    """Run the checks, print a line for each core and degree, and return the exit status."""
    if args.backend == "board" and (args.resume or args.jobs > 1):
        raise FormatError("--resume and --jobs are for the simulated backends")
    if not checks:
        raise FormatError("these options leave nothing to run")
    logs = {core: _log(args, core) for core in cores(args)} if args.resume else {}
    earlier = {core: set(log.read_text().splitlines()) for core, log in logs.items()}
    pending = [check for check in checks if _entry(check) not in earlier.get(check.core, ())]
    total, fresh = _tally(checks), _tally(pending)

    failed = []
    with contextlib.closing(_outcomes(args, pending)) as outcomes:
        for check, failure in console.progress(
            outcomes, f"{title} on {args.backend}", len(pending)
        ):
            if failure:
                failed.append(check)
                if len(failed) <= _FAILURES_SHOWN:
                    console.say(
                        f"FAILED {check.core} Falcon-{check.degree} {check.name}: {failure}"
                    )
            elif logs:
                with logs[check.core].open("a") as log:
                    log.write(_entry(check) + "\n")

    console.say(f"{title} on {args.backend}, preset {args.preset}")
    bad = _tally(failed)
    width = max(10, *(len(core) for core, _ in total))
    for row, count in total.items():
        line = f"  {row[0]:<{width}} Falcon-{row[1]:<5} {count - bad[row]:>6,} of {count:,} pass"
        line += ", as round trips" * (row[0] in registers.ONLINE_CORES)
        resumed = count - fresh[row]
        console.say(line + (f" ({resumed:,} in earlier runs of these sources)" if resumed else ""))
    return console.EXIT_INVALID if failed else 0


def _tally(checks: Sequence[Check]) -> Counter[tuple[str, int]]:
    cases: Counter[tuple[str, int]] = Counter()
    for check in checks:
        cases[check.core, check.degree] += check.cases
    return cases


def _entry(check: Check) -> str:
    return f"{check.degree} {check.name} passed"


def _log(args: argparse.Namespace, core: str) -> Path:
    """The list of passed checks, named by everything that could change their outcome."""
    if args.backend == "rtl":
        files = [verilog.compile_core(core, **console.backend_options(args)).verilog]
    else:
        files = sources.with_includes([sources.core_source(core)])
    files += sorted(sources.PACKAGE.rglob("*.py"))
    stamp = sources.fingerprint(files, args.preset, args.check)
    path = sources.build_root() / "passed" / f"{core}-{args.backend}-{stamp}.txt"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    return path


def _outcomes(
    args: argparse.Namespace, checks: Sequence[Check]
) -> Generator[tuple[Check, str], None, None]:
    if args.jobs == 1:
        with console.open_device(args, verify_signatures=False) as device:
            yield from ((check, _failure(check, device)) for check in checks)
        return
    options = tuple(console.backend_options(args).items())
    with worker_pool(args.jobs) as pool:
        work = functools.partial(_work, args.backend, args.check, options)
        futures = {pool.submit(work, check): check for check in checks}
        for future in concurrent.futures.as_completed(futures):
            yield futures[future], future.result()


def _failure(check: Check, device: Falcon) -> str:
    try:
        check.run(device)
    except (MismatchError, CoreError, FormatError) as error:
        return str(error)
    return ""


@functools.cache
def _worker_device(backend: str, checked: bool, options: _Options) -> Falcon:
    return Falcon(backend, check=checked, verify_signatures=False, **dict(options))


def _work(backend: str, checked: bool, options: _Options, check: Check) -> str:
    return _failure(check, _worker_device(backend, checked, options))

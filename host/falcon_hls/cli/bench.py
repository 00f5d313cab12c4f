"""`falcon-hls bench`."""

import argparse
import json
import math
import sys
from pathlib import Path

from falcon_hls.bench import runner, software
from falcon_hls.bench.meter import Meter
from falcon_hls.bench.samples import pinned_job
from falcon_hls.build import sources
from falcon_hls.cli import console
from falcon_hls.hardware.backends import open_backend
from falcon_hls.report import collect, layout, render, sections
from falcon_hls.report.files import write_json
from falcon_hls.spec.errors import FormatError, SetupError
from falcon_hls.spec.interface import DEGREES
from falcon_hls.spec.registers import CORES, DEFAULT_CORES, degrees_of

_SOFTWARE_KEYS = 100
OPTIONAL_PARTS = ("batch", "hashing", "software")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    console.add_device_arguments(parser)
    add = parser.add_argument
    add("--core", nargs="+", action="extend", choices=CORES, help="default: the first four")
    add("--degree", nargs="+", type=int, choices=DEGREES, default=DEGREES)
    add("--runs", type=console.positive, default=100, help="per core and degree (default: 100)")
    add("--keygen-runs", type=console.positive, help="default: a tenth of --runs")
    add("--skip", nargs="+", choices=OPTIONAL_PARTS, default=(), help="leave these out")
    add("--jobs", type=console.positive, default=2, help="simulations at once (default: 2)")
    add("--minutes", type=float, default=math.inf, help="start no further simulation after so long")
    add("--trace", type=Path, metavar="DIR", help="write a waveform of each core, and no more")
    add("--json", action="store_true", help="print the figures as JSON")


def run(args: argparse.Namespace) -> int:
    args.core = [core for core in CORES if core in (args.core or DEFAULT_CORES)]
    if lacking := [core for core in args.core if not set(degrees_of(core)) & set(args.degree)]:
        raise FormatError(f"there is no Falcon-{min(args.degree)} for {', '.join(lacking)}")
    if args.trace:
        return _trace(args)
    if "software" not in args.skip:
        _time_software(min(args.runs, _SOFTWARE_KEYS))
    measure = runner.on_simulators if args.backend == "rtl" else runner.on_device
    measure(args, software.machine())

    report = collect.collect(sources.build_root(), [args.preset], args.core)
    report.keep_backend(args.backend)
    if args.json:
        print(json.dumps(report.to_json(), indent=1))
    else:
        render.to_terminal(sections.of_bench(report, args.backend))
    return 0


def _time_software(keys: int) -> None:
    """Before the simulators start, while the machine is quiet."""
    path = layout.software_file(sources.build_root())
    try:
        write_json(path, software.measure(keys))
    except SetupError as error:
        path.unlink(missing_ok=True)  # An older timing would pass for this run's.
        print(f"the C reference is not timed: {console.printable(error)}", file=sys.stderr)


def _trace(args: argparse.Namespace) -> int:
    if args.backend != "rtl":
        raise FormatError("--trace needs --backend rtl")
    args.trace.mkdir(parents=True, exist_ok=True)
    meter = Meter(open_backend("rtl", trace=True, **console.backend_options(args)))
    with meter.device:
        for core in args.core:
            path = args.trace / f"{core}.vcd"
            simulator = meter.backend.simulator(core)
            simulator.trace_to(path)
            try:
                sample = meter.measure(pinned_job(core)._replace(degree=min(args.degree)))
            finally:
                simulator.trace_to(None)
            print(f"{console.printable(path)}: {sample['cycles']:,} cycles")
    return 0

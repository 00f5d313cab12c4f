"""`falcon-hls bench`."""

import argparse
import json
import math
import sys
from pathlib import Path

from falcon_hls.bench import runner, software, workloads
from falcon_hls.bench.samples import pinned_job
from falcon_hls.build import sources
from falcon_hls.cli import campaign, console, tables, tracing
from falcon_hls.report import breakdown, collect, layout, rivalry, sections
from falcon_hls.report.files import write_json
from falcon_hls.spec.errors import SetupError
from falcon_hls.spec.interface import DEGREES

# However few the runs: the time of a key varies by half of its mean.
_SOFTWARE_KEYS = 200
OPTIONAL_PARTS = ("batch", "hashing", "software")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    console.add_device_arguments(parser)
    add = parser.add_argument
    campaign.add_core_argument(parser)
    add("--degree", nargs="+", type=int, choices=DEGREES, default=DEGREES)
    add("--runs", type=console.positive, default=100, help="per core and degree (default: 100)")
    add("--keygen-runs", type=console.positive, help="default: a tenth of --runs")
    add("--skip", nargs="+", action="extend", choices=OPTIONAL_PARTS, default=[], help="omit these")
    add("--jobs", type=console.positive, default=2, help="simulations at once (default: 2)")
    add("--minutes", type=float, default=math.inf, help="start no further simulation after so long")
    add(
        "--trace",
        type=Path,
        metavar="DIR",
        help="only write a waveform and a timeline of each core",
    )
    tracing.add_selection(parser)
    add("--json", action="store_true", help="print the figures as JSON")


@campaign.for_each_build
def run(args: argparse.Namespace) -> int:
    series = campaign.series(args.core, sorted(args.degree))
    if args.trace:
        return _trace(args)
    if "software" not in args.skip:
        _time_software()
    skip = [*args.skip, *["hashing"] * (args.backend == "csim")]  # it is measured in cycles
    keygen_runs = args.keygen_runs or max(1, args.runs // 10)
    plan = runner.Plan(series, args.runs, keygen_runs, skip, args.preset, args.parameters)
    if args.backend == "rtl":
        runner.on_simulators(campaign.setup(args), plan, console.progress, args.jobs, args.minutes)
    else:
        runner.on_device(campaign.setup(args), plan, console.progress)

    options = console.backend_options(args)
    variant = layout.variant(args.preset, options.get("clock_mhz"), options.get("parameters"))
    presets = list(dict.fromkeys(layout.preset_of(variant, core) for core in args.core))
    report = collect.collect(sources.build_root(), presets, args.core)
    report.keep_backend(args.backend)
    if args.json:
        print(json.dumps(report.to_json(), indent=1))
    else:
        shown = [sections.of_backend(report, args.backend)]
        if args.backend == "rtl":
            shown += [sections.throughput(report), *breakdown.phases(report)]
        tables.show(shown + [rivalry.against_software(report, presets)] * report.has("software"))
    return 0


def _time_software() -> None:
    """Before the simulators start, while the machine is quiet."""
    path = layout.software_file(sources.build_root())
    path.unlink(missing_ok=True)  # An older timing would pass for this run's.
    program = "the C reference"
    try:
        write_json(path, timed := software.measure(_SOFTWARE_KEYS))
        program = "the newer key generator"
        write_json(path, timed | {"fndsa": software.measure_newer_keygen(_SOFTWARE_KEYS)})
    except SetupError as error:
        print(f"{program} is not timed: {console.printable(error)}", file=sys.stderr)


def _trace(args: argparse.Namespace) -> int:
    with tracing.open_device(args, verify_signatures=False) as device:
        for core in args.core:
            job = workloads.prepare(pinned_job(core)._replace(degree=min(args.degree)))
            job.judge(job.run(device))
            print(f"{core}: {device.last_cycles:,} cycles")
    return 0

"""Report resources, latency and profiles, from the files that the tools have written."""

import argparse
from pathlib import Path

from falcon_hls import sources
from falcon_hls.registers import CORES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--core", nargs="+", action="extend", choices=CORES, help="report only these")
    add("--preset", nargs="+", choices=sources.PRESETS, default=sources.PRESETS)
    add("--profile", action="store_true", help="print where each core's cycles go")
    add("--loops", action="store_true", help="print each function's and loop's II and resources")
    add("--json", action="store_true", help="print JSON")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--out", type=Path, metavar="DIR", help="also write report.{html,md,json,csv} there")
    mode("--compare", nargs=2, type=Path, metavar=("A", "B"), help="two earlier --out folders")


def run(args: argparse.Namespace) -> int:
    from falcon_hls.report import command  # slow to import, and no other command needs it

    args.core = [core for core in CORES if core in (args.core or CORES)]
    return command.run(args)

"""`falcon-hls report`."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from falcon_hls.build import selection, sources
from falcon_hls.cli import campaign, console, tables
from falcon_hls.cli.console import printable
from falcon_hls.report import (
    archive,
    baseline,
    breakdown,
    compare,
    glance,
    layout,
    outline,
    publish,
    renewal,
    sections,
    shipped,
)
from falcon_hls.report.collect import collect
from falcon_hls.report.document import Section
from falcon_hls.report.files import ReportError, write_folder
from falcon_hls.report.model import Report
from falcon_hls.spec import boards
from falcon_hls.spec.cores import CORES
from falcon_hls.spec.errors import SetupError

_FILE_ERROR = 2
_NAMED = 10
_BACKENDS = ("board", "rtl", "csim")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    campaign.add_core_argument(parser, CORES)
    add("--preset", nargs="+", choices=selection.PRESETS, default=selection.PRESETS)
    add(
        "--board",
        default=boards.DEFAULT_BOARD,
        help=f"for clocks and budget: {', '.join(boards.BOARDS)}",
    )
    add("--no-baseline", action="store_true", help="leave out the shipped figures")
    add("--all", action="store_true", help="print every table, and not only the summary")
    add("--profile", action="store_true", help="print where each core's cycles go")
    add("--loops", action="store_true", help="print each function's and loop's II and resources")
    add("--json", action="store_true", help="print JSON")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--out", type=Path, metavar="DIR", help="also write report.{html,md,tex,json,csv} there")
    mode("--compare", nargs=2, type=Path, metavar=("A", "B"), help="two earlier --out folders")
    mode("--publish", action="store_true", help="renew the shipped figures, in a checkout")
    mode("--selftest", type=Path, metavar="ZIP", help="an archive of `falcon-hls selftest`")


def _gather(args: argparse.Namespace) -> Report:
    root, board = sources.build_root(), boards.find(args.board).name
    report = collect(root, layout.variants(root, args.preset), args.core, board)
    if not args.no_baseline:
        try:
            baseline.add(report, shipped.load(board=board), args.preset)
        except ReportError as error:
            report.problems.append(str(error))
    return report


def _name_left_out(path: Path, report: Report) -> Report:
    if names := report.left_out:
        more = f", and {len(names) - _NAMED:,} more" * (len(names) > _NAMED)
        listed = ", ".join(names[:_NAMED])
        console.complain(f"{path}: left out, as unknown to this release: {listed}{more}")
    return report


def _compare(paths: Sequence[Path], as_json: bool) -> int:
    changed = compare.changes(*(_name_left_out(path, Report.load(path)) for path in paths))
    if as_json:
        print(json.dumps(changed, indent=1))
    else:
        tables.show(compare.sections(changed))
    return 0


def _show_selftest(path: Path, as_json: bool) -> int:
    report, log = archive.read(path)
    _name_left_out(path, report)
    if as_json:
        print(json.dumps(report.to_json() | {"selftest": log.splitlines()}, indent=1))
        return 0
    print("\n".join(map(printable, log.splitlines())))
    tables.show(sections.of_backend(report, each) for each in filter(report.has, _BACKENDS))
    return 0


def _publish() -> int:
    if not sources.CHECKOUT:
        raise SetupError(
            "--publish writes a checkout's documents, and this is an installed package"
        )
    measured = collect(sources.build_root(), publish.PRESETS, CORES)
    report = renewal.updated(shipped.load(), measured)
    publish.publish(report, sources.CHECKOUT)
    notes = {
        "no figures yet": set(CORES) - set(report.cores),
        "marked as stale": report.stale_builds(),
        "left out, as measured on older sources": measured.stale_builds(),
    }
    for note, names in notes.items():
        if names:
            print(f"{note}: {', '.join(sorted(names))}", file=sys.stderr)
    return 0


def _asked_for(report: Report, args: argparse.Namespace) -> list[Section]:
    shown: list[Section] = []
    if args.profile:
        shown += [*breakdown.profiles(report, report.presets), *breakdown.phases(report)]
    if args.loops:
        shown += breakdown.units(report)
    if args.all:
        shown += [each for c in outline.chapters(report) if not c.folded for each in c.sections]
    elif args.profile or args.loops:
        return shown or [Section("Missing", ["Run `falcon-hls bench --backend rtl` first."])]
    return [*shown, glance.summary(report)]  # last, where the terminal leaves it in view


def run(args: argparse.Namespace) -> int:
    if args.publish:
        return _publish()
    if args.selftest:
        return _show_selftest(args.selftest, args.json)
    if args.compare:
        return _compare(args.compare, args.json)
    report = _gather(args)
    if args.out:  # first, so that a pager that quits early costs no file
        write_folder(args.out, outline.files(report))
    if args.json:
        print(json.dumps(outline.to_json(report), indent=1))
    else:
        tables.show(_asked_for(report, args))
    if args.out:
        page = printable(args.out / "report.html")
        print(f"The rest is in {page}, beside .md, .tex, .json and .csv.", file=sys.stderr)
    elif not (args.json or args.all):
        print("--all prints the rest, and --out DIR writes it as a page.", file=sys.stderr)
    for problem in report.problems:
        print(f"not read: {printable(problem)}", file=sys.stderr)
    return _FILE_ERROR if report.problems else 0

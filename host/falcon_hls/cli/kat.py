"""falcon-hls kat"""

import argparse

from falcon_hls.checks import kat
from falcon_hls.checks.campaign import known_answer
from falcon_hls.cli import campaign, console, io
from falcon_hls.formats import containers
from falcon_hls.formats.files import read_limited
from falcon_hls.spec.errors import FormatError

_MAX_RSP_BYTES = 1 << 26


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", action="extend", default=[], metavar="FILE.rsp", help="default: NIST's")
    add("--count", type=console.positive, help="only so many records of each degree or file")
    campaign.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    series = campaign.series(args.core, [args.degree])
    degrees = sorted({degree for _, degree in series})
    sets = [_read(name) for name in args.files] or [list(kat.records(n)) for n in degrees]
    checks = [
        known_answer(core, record)
        for core in args.core
        for records in sets
        for record in records[: args.count]
        if (core, record.degree) in series
    ]
    return campaign.run(args, "known answers", checks)


def _read(name: str) -> list[kat.Record]:
    with io.about(name):
        text = containers.as_text(read_limited(name, _MAX_RSP_BYTES, "a .rsp file"))
        if text is None:
            raise FormatError("it is not text; if it is compressed, unpack it first")
        return kat.parse_rsp(text)

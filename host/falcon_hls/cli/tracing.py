"""`--trace`: a waveform and a timeline of each core that a command runs."""

import argparse
import sys
from pathlib import Path
from typing import Any

from falcon_hls.api import Falcon
from falcon_hls.cli import console
from falcon_hls.spec.errors import FormatError


def add_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--trace",
        type=Path,
        metavar="DIR",
        help="with --backend rtl: write each core's waveform, which shows any private key, "
        "and a timeline of its last job for Perfetto",
    )


def open_device(args: argparse.Namespace, **options: Any) -> Falcon:
    if not args.trace:
        return console.open_device(args, **options)
    if args.backend != "rtl":
        raise FormatError("--trace needs --backend rtl")
    from falcon_hls.bench.traced import TracedBackend

    def tell(path: Path) -> None:
        print(f"wrote {console.printable(path)}", file=sys.stderr)

    backend = TracedBackend(args.trace, tell, **console.backend_options(args))
    return Falcon(backend, check=args.check, **options)

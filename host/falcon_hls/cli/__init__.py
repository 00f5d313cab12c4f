"""The `falcon-hls` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import importlib
import sys
from collections.abc import Sequence

from falcon_hls import __version__
from falcon_hls.cli.console import EXIT_FAULT, EXIT_INTERRUPTED, EXIT_USAGE, complain
from falcon_hls.spec.errors import CoreError, FalconError, MismatchError

COMMANDS = {
    "keygen": "make a key pair",
    "expand": "store the expanded form of a private key",
    "sign": "sign files",
    "verify": "verify files: exit 0 if valid, 1 if invalid, 2 on an error",
    "presign": "fill a store with tokens for `sign --online` (experimental)",
    "tokens": "say how many tokens a store has left",
    "export": "write a public key as PEM, DER, hex, base64 or raw bytes",
    "demo": "run the four default cores, and compare them with the C reference",
    "kat": "run NIST's known answers",
    "compare": "compare the cores with the C reference on random inputs",
    "soak": "run mixed jobs from several threads, and watch the memory",
    "bench": "measure cycles and time",
    "report": "report resources, clock and speed beside the published designs",
    "doctor": "check the tools and the board",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="falcon-hls", description="Falcon-512 and Falcon-1024 on HLS cores."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    try:
        for name, summary in COMMANDS.items():
            subparser = subparsers.add_parser(name, help=summary, description=summary)
            if words[:1] == [name]:  # the others' imports would slow every start
                command = importlib.import_module(f"{__name__}.{name}")
                command.add_arguments(subparser)
        args = parser.parse_args(words)
        return int(command.run(args))
    except (CoreError, MismatchError) as error:
        complain(error)
        return EXIT_FAULT
    except (FalconError, OSError) as error:
        complain(error)
        return EXIT_USAGE
    except KeyboardInterrupt:
        complain("interrupted")
        return EXIT_INTERRUPTED

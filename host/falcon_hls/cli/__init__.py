"""The `falcon-hls` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import importlib
import os
import sys
import traceback
from collections.abc import Sequence

from falcon_hls import __version__
from falcon_hls.cli import console, core_dumps, places, streams
from falcon_hls.cli.console import complain
from falcon_hls.spec.errors import CoreError, FalconError, MismatchError

COMMANDS = {
    "keygen": "make a key pair",
    "expand": "store the expanded form of a private key",
    "sign": "sign files",
    "verify": "verify files: exit 0 if valid, 1 if invalid, 2 on an error",
    "presign": "fill a store with tokens for `sign --online` (experimental)",
    "tokens": "say how many tokens a store has left",
    "clear-fault": "run the self-test on each signer that has had a fault, and let it sign again",
    "export": "write a public or private key for other software",
    "ip": "export a core, with its driver and its testbench, for your own system",
    "route": "place and route a core for an ECP5, and write a bitstream",
    "secure-boot": "boot a signed image on a simulated RISC-V system with verify_lite",
    "demo": "run the four default cores, and compare them with the C reference",
    "kat": "run NIST's known answers",
    "compare": "compare the cores with the C reference on random inputs",
    "soak": "run mixed jobs from several threads, and watch the memory",
    "rtl": "compile cores to Verilog",
    "synth": "size the cores with Yosys, and estimate their clock",
    "bench": "measure cycles and time",
    "report": "report resources, clock and speed beside the published designs",
    "sweep": "build and measure a core over its parameters and the clock",
    "selftest": "check a new board, and write an archive for a report or a bug report",
    "doctor": "check the tools and the board",
}
_HANDED_SECRETS = "keygen", "expand", "sign", "verify", "presign", "tokens", "export"


def main(argv: Sequence[str] | None = None) -> int:
    """No exception leaves it, since Python's status for one, 1, would say "invalid signature"."""
    with streams.guarded():
        try:
            return _run(list(sys.argv[1:] if argv is None else argv))
        except KeyboardInterrupt:
            complain("interrupted")
            return console.EXIT_INTERRUPTED
        except Exception as error:
            if os.environ.get("FALCON_HLS_TRACEBACK"):
                traceback.print_exc()
            return _report(error)


def _run(words: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="falcon-hls", description="Falcon-512 and Falcon-1024 on HLS cores."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:  # the others' imports would slow every start
            command = importlib.import_module(f"{__name__}.{name.replace('-', '_')}")
            command.add_arguments(subparser)
    asks_for_help_alone = words[1:] in (["-h"], ["--help"])
    if not asks_for_help_alone:
        places.require_no_file_as_option(words[1:])
    try:
        args = parser.parse_args(words)
    except SystemExit as stop:
        # Help among other words has done none of what they ask for, and 0 would say "valid".
        if not stop.code and words[0] in COMMANDS and not asks_for_help_alone:
            return console.EXIT_USAGE
        raise
    if words[0] in _HANDED_SECRETS:
        core_dumps.forbid()
    return int(command.run(args))


def _report(error: Exception) -> int:
    if isinstance(error, streams.OutputError) and error.reader_left:
        return console.EXIT_BROKEN_PIPE
    if isinstance(error, FalconError | OSError | streams.OutputError):
        complain(error)
    elif isinstance(error, MemoryError):
        complain("out of memory")
    else:
        complain(f"unexpected {type(error).__name__}: {error} (FALCON_HLS_TRACEBACK=1 shows where)")
    is_fault = isinstance(error, CoreError | MismatchError)
    return console.EXIT_FAULT if is_fault else console.EXIT_USAGE

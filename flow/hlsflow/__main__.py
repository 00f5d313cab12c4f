"""Compile HLS C++ to Verilog."""

import argparse
import json
import shlex
import sys
from pathlib import Path

from . import FlowError, compile_top
from .emit.report import summary
from .emit.style import SHORTEST_SHIFT_REGISTER
from .families import DEFAULT_FAMILY, FAMILIES
from .tools import find_tool


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m hlsflow", description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--top", required=True, help="the function that becomes the top module")
    parser.add_argument("-I", dest="include_dirs", action="append", default=[], metavar="DIR")
    parser.add_argument("-D", dest="defines", action="append", default=[], metavar="MACRO")
    parser.add_argument("--clock-mhz", type=float, default=250)
    parser.add_argument("--family", choices=FAMILIES, default=DEFAULT_FAMILY)
    parser.add_argument("--out", type=Path, default=Path(), help="folder for TOP.v and TOP.json")
    parser.add_argument(
        "--clang",
        default=find_tool("clang++") or "clang++",
        help="the command that runs clang 15 or later (default: %(default)s)",
    )
    parser.add_argument(
        "--no-secrets", action="store_true", help="save the LUTs that clear FIFOs and registers"
    )
    parser.add_argument(
        "--shortest-shift-register",
        type=int,
        default=SHORTEST_SHIFT_REGISTER,
        metavar="STAGES",
        help="shorter delays take flip-flops, and no LUT (default: %(default)s)",
    )
    args = parser.parse_args()
    try:
        design = compile_top(
            args.source,
            args.top,
            args.include_dirs,
            args.defines,
            args.clock_mhz,
            shlex.split(args.clang),
            wipes_bus=not args.no_secrets,
            family=args.family,
            shortest_shift_register=args.shortest_shift_register,
        )
    except FlowError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    args.out.mkdir(parents=True, exist_ok=True)
    (args.out / f"{args.top}.v").write_text(design.verilog)
    (args.out / f"{args.top}.json").write_text(json.dumps(design.report, indent=1) + "\n")
    print(summary(design.report))
    return 0


if __name__ == "__main__":
    sys.exit(main())

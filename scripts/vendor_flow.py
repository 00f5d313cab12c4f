"""The commands behind `make testbenches`, `make bitstream` and the targets with FLOW=vitis."""

import argparse
import sys
from collections.abc import Callable, Sequence

from falcon_hls.build import sources
from falcon_hls.cli import doctor
from falcon_hls.spec.cores import CORES, DEFAULT_CORES
from falcon_hls.spec.errors import FalconError, MismatchError
from vendor import fit, launch, overlay, subset, testbench, vitis


def run_testbenches(args: argparse.Namespace) -> None:
    failed = []
    for core in args.cores:
        print(f"{core}: C++ testbench", flush=True)
        if not testbench.passes(core, args.preset):
            failed.append(core)
    if failed:
        raise MismatchError(f"the testbench fails for {', '.join(failed)}")


def check_subset(args: argparse.Namespace) -> None:
    kernels = (vitis.read_kernel(core, args.preset) for core in args.cores)
    if faults := sorted({fault for kernel in kernels for fault in subset.faults(kernel)}):
        lines = "".join(f"\n{fault.where}: {fault.message}" for fault in faults)
        raise MismatchError(f"outside the synthesizable subset:{lines}")


def _projects(args: argparse.Namespace) -> list[vitis.Project]:
    tool = launch.AmdTool(doctor.VITIS_HLS)
    return [vitis.Project(tool, c, args.preset, args.part, args.clock_mhz) for c in args.cores]


def simulate(args: argparse.Namespace) -> None:
    for project in _projects(args):
        project.simulate()


def synthesise(args: argparse.Namespace) -> None:
    slow = []
    for project in _projects(args):
        project.synthesise()
        slow += project.slow_loops()
        print(f"{project.core}: the register map is the driver's; the IP is {project.ip}")
    if slow:
        raise MismatchError("\n  ".join(["loops miss their II, and so are slower:", *slow]))
    print("No loop misses its II.")


def cosimulate(args: argparse.Namespace) -> None:
    for project in _projects(args):
        project.cosimulate()
        for line in project.slow_loops():
            launch.warn(line)
        print(f"{project.core}: co-simulation passes")


def build_overlay(args: argparse.Namespace) -> None:
    if args.check_fit == "yes" and args.part.startswith("xczu7ev"):
        fit.check(args.cores, args.preset)
    wanted = overlay.Overlay(
        args.cores, args.flow, args.preset, args.part, args.board_part, args.clock_mhz
    )
    print(f"Copy {wanted.build()} to the board; docs/board.md has the steps.")


_COMMANDS: dict[str, Callable[[argparse.Namespace], None]] = {
    "testbench": run_testbenches,
    "subset": check_subset,
    "csim": simulate,
    "rtl": synthesise,
    "cosim": cosimulate,
    "bitstream": build_overlay,
}


def _cores(text: str) -> list[str]:
    names = text.replace(",", " ").split() or list(DEFAULT_CORES)
    if unknown := [name for name in names if name not in CORES]:
        known = ", ".join(CORES)
        raise argparse.ArgumentTypeError(f"no core is named {unknown[0]!r}: choose from {known}")
    return [core for core in CORES if core in names]


def _megahertz(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or not 1 <= float(text) <= 1000:
        raise argparse.ArgumentTypeError(f"{text!r} is no clock from 1 to 1,000 MHz")
    return float(text)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=_COMMANDS)
    parser.add_argument("--cores", type=_cores, default="", help="names; the default four if empty")
    parser.add_argument("--preset", choices=sources.PRESETS, default="default")
    parser.add_argument("--flow", choices=("vitis", "open"), default="vitis", help="for bitstream")
    parser.add_argument("--clock-mhz", type=_megahertz, default=vitis.CLOCK_MHZ)
    parser.add_argument("--part", default=vitis.PART)
    parser.add_argument("--board-part", default=overlay.BOARD_PART)
    parser.add_argument("--check-fit", choices=("yes", "no"), default="yes", help="for bitstream")
    args = parser.parse_args(argv)
    try:
        _COMMANDS[args.command](args)
    except (FalconError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())

"""`make synth`: resources and the clock estimate of each core, kept for the report."""

import argparse
import sys

from falcon_hls.build import sources
from falcon_hls.cli import campaign
from falcon_hls.report import glance, layout
from falcon_hls.report.collect import collect
from falcon_hls.report.files import write_json
from falcon_hls.report.model import BUDGET_PERCENT, RESOURCES
from falcon_hls.spec import boards, instances
from falcon_hls.spec.errors import FalconError
from hlsflow.synth import SynthError, summary, synthesise


def synthesise_core(core: str, preset: str, clock_mhz: float | None) -> str:
    root = sources.build_root()
    verilog, design = layout.compile_core(core, preset, clock_mhz)
    result = synthesise(verilog, core, root / "synth" / "cache", path_count=5)
    design["settings"]["tools"]["yosys"] = result["tool"]
    write_json(layout.synth_file(root, layout.variant(preset, clock_mhz), core), design | result)
    if result["mhz"] >= design["clock_mhz"]:
        return summary(result)
    return (
        f"{summary(result)}\n  That misses {design['clock_mhz']:g} MHz. To see why: "
        f"python -m hlsflow.synth {verilog} --path 10"
    )


def budget(cores: list[str], variant: str, board: boards.Board) -> str:
    """`cores` has a core once for each of its instances."""
    report = collect(sources.build_root(), [variant], list(dict.fromkeys(cores)), board.name)
    used = {
        name: sum(report.get("yosys", variant, core, None, name).value or 0 for core in cores)
        for name in RESOURCES
    }
    clock = min(report.get("yosys", variant, c, None, "board_mhz").value or 0 for c in cores)
    shares = ", ".join(f"{RESOURCES[r]} {glance.share(used[r], board.resources[r])}" for r in used)
    verdict = "within" if glance.fits(used, board) else "OVER"
    return (
        f"{instances.spelled(cores)} on the {board.name} ({board.chip}), at up to {clock:.4g} MHz: "
        f"{shares}; {verdict} the budget of {BUDGET_PERCENT} % (estimated)"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    campaign.add_core_argument(parser)
    parser.add_argument("--preset", choices=sources.PRESETS, default="default")
    parser.add_argument("--clock-mhz", type=float)
    parser.add_argument("--board", default=boards.DEFAULT_BOARD, help=", ".join(boards.BOARDS))
    args = parser.parse_args()
    try:
        board, overlay = boards.find(args.board), instances.parse(getattr(args, "named", args.core))
    except FalconError as error:
        parser.error(str(error))
    for core in args.core:
        print(f"{core} ({args.preset}): ", end="", flush=True)
        try:
            print(synthesise_core(core, args.preset, args.clock_mhz), flush=True)
        except (FalconError, SynthError, OSError) as error:
            print(f"error: {error}", file=sys.stderr)
            return 1
    variant = layout.variant(args.preset, args.clock_mhz)
    print(budget([*map(instances.core_of, overlay)], variant, board))
    return 0


if __name__ == "__main__":
    sys.exit(main())

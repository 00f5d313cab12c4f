"""`falcon-hls synth`: resources and the clock estimate of each core, kept for the report."""

import argparse

from falcon_hls.build import selection, sources, verilog
from falcon_hls.cli import campaign, chips
from falcon_hls.report import layout, overlays
from falcon_hls.report.collect import collect
from falcon_hls.report.files import write_json
from falcon_hls.report.model import BUDGET_PERCENT, RESOURCES
from falcon_hls.spec import boards, instances
from falcon_hls.spec.errors import SetupError
from hlsflow.families import ECP5
from hlsflow.synth import SynthError, ecp5, summary, synthesise
from hlsflow.synth.resources import describe
from hlsflow.synth.yosys import find_yosys

_VERDICTS = {"yes": "within", "tight": "tight: it fits, but is over", "NO": "OVER"}


def synthesise_core(core: str, build: selection.Build, clock_mhz: float | None) -> str:
    root = sources.build_root()
    path, design = layout.compile_core(core, build.preset, clock_mhz, build.parameters)
    result = synthesise(path, core, root / "synth" / "cache", path_count=5)
    design["settings"]["tools"]["yosys"] = result["tool"]
    write_json(
        layout.synth_file(root, layout.variant(build.name, clock_mhz), core), design | result
    )
    if result["mhz"] >= design["clock_mhz"]:
        return summary(result)
    return (
        f"{summary(result)}\n  That misses {design['clock_mhz']:g} MHz. To see why: "
        f"python -m hlsflow.synth {path} --path 10"
    )


def map_for_ecp5(core: str, build: selection.Build, clock_mhz: float) -> str:
    design = verilog.compile_core(core, build.preset, clock_mhz, build.parameters, ECP5.name)
    files = {design.verilog.name: design.verilog.read_text()}
    mapped = ecp5.map_design(files, core, sources.build_root() / "synth" / "cache")
    return f"{describe(mapped.resources)} on an ECP5 (estimated); `falcon-hls route` has the clock"


def budget(cores: list[str], variants: dict[str, str], board: boards.Board) -> str:
    """`cores` has a core once for each of its instances."""
    report = collect(
        sources.build_root(), sorted({*variants.values()}), list(dict.fromkeys(cores)), board.name
    )
    used = {
        name: sum(
            report.get("yosys", variants[core], core, None, name).value or 0 for core in cores
        )
        for name in RESOURCES
    }
    clock = min(report.get("yosys", variants[c], c, None, "board_mhz").value or 0 for c in cores)
    shares = ", ".join(
        f"{RESOURCES[name]} {overlays.share(used[name], board.resources[name])}" for name in used
    )
    verdict = _VERDICTS[overlays.fit(used, board, cores)]
    scope = " of the logic, and the RAMs" * ("sign_batch" in cores)
    return (
        f"{instances.spelled(cores)} on the {board.name} ({board.chip}), at up to {clock:.4g} MHz: "
        f"{shares}; {verdict} the budget of {BUDGET_PERCENT} %{scope} (estimated)"
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    campaign.add_core_argument(parser)
    parser.add_argument("--preset", choices=selection.PRESETS, default="default")
    chips.add_arguments(parser)
    parser.add_argument("--board", default=boards.DEFAULT_BOARD, help=", ".join(boards.BOARDS))


def run(args: argparse.Namespace) -> int:
    board = boards.find(args.board)
    is_ecp5 = args.family == ECP5.name
    overlay, builds = selection.select(getattr(args, "named", args.core), args.preset)
    for core, build in builds.items():
        try:
            find_yosys()  # before minutes go into compiling
            result = (map_for_ecp5 if is_ecp5 else synthesise_core)(
                core, build, chips.clock_mhz(args)
            )
        except SynthError as error:
            raise SetupError(str(error)) from error
        print(f"{core} ({build.name}): {result}", flush=True)
    if is_ecp5:
        return 0
    variants = {core: layout.variant(build.name, args.clock_mhz) for core, build in builds.items()}
    print(budget([*map(instances.core_of, overlay)], variants, board))
    return 0

"""`make synth`: resources and the clock estimate of each core, kept for the report."""

import argparse
import sys

from falcon_hls.build import sources
from falcon_hls.cli import campaign
from falcon_hls.report import layout
from falcon_hls.report.files import write_json
from falcon_hls.spec.errors import FalconError
from hlsflow.synth import SynthError, summary, synthesise


def synthesise_core(core: str, preset: str, clock_mhz: float | None) -> str:
    root = sources.build_root()
    verilog, design = layout.compile_core(core, preset, clock_mhz)
    result = synthesise(verilog, core, root / "synth" / "cache", path_count=5)
    write_json(layout.synth_file(root, preset, core), design | result)
    if result["mhz"] >= design["clock_mhz"]:
        return summary(result)
    return (
        f"{summary(result)}\n  That misses {design['clock_mhz']:g} MHz. To see why: "
        f"python -m hlsflow.synth {verilog} --path 10"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    campaign.add_core_argument(parser)
    parser.add_argument("--preset", choices=sources.PRESETS, default="default")
    parser.add_argument("--clock-mhz", type=float)
    args = parser.parse_args()
    for core in args.core:
        print(f"{core} ({args.preset}): ", end="", flush=True)
        try:
            print(synthesise_core(core, args.preset, args.clock_mhz), flush=True)
        except (FalconError, SynthError, OSError) as error:
            print(f"error: {error}", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())

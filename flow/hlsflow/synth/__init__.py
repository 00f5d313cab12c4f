"""Resources and an estimated clock for any Verilog, from Yosys's UltraScale+ mapping."""

from pathlib import Path
from typing import Any

from .canonical import Canonical, canonical, hardware_hash
from .naming import Names
from .netlist import Netlist, SynthError
from .resources import count_by_instance, count_resources, describe
from .timing import Timing
from .yosys import find_yosys, mapped_netlist, yosys_version

__all__ = [
    "SynthError",
    "analyse",
    "canonical",
    "find_yosys",
    "hardware_hash",
    "summary",
    "synthesise",
]


def analyse(netlist: Netlist, design: Canonical, path_count: int = 20) -> dict[str, Any]:
    """Resources in all and by instance, the clock period, the slowest paths and the widest net."""
    names = Names(netlist, design)
    timing = Timing(netlist, names)
    paths = timing.slowest_paths(max(path_count, 1))
    period = paths[0]["ns"] if paths else None
    return {
        "resources": count_resources(netlist.cells),
        "period_ns": period,
        "mhz": 1000 / period if period else None,
        "largest_fanout": timing.largest_fanout(),
        "instances": count_by_instance(netlist, names),
        "paths": paths,
    }


def synthesise(
    source: Path,
    top: str,
    cache: Path,
    *,
    yosys: str | None = None,
    path_count: int = 20,
    as_is: bool = False,
) -> dict[str, Any]:
    """Map `source` with Yosys, unless `cache` holds its netlist already, and analyse it.

    The open flow's Verilog is mapped under canonical names unless `as_is`. The result has the
    readable names either way.
    """
    yosys = yosys or find_yosys()
    try:
        verilog = source.read_text()
    except (OSError, UnicodeDecodeError) as error:
        raise SynthError(f"cannot read {source}: {error}") from error
    design = canonical(verilog)
    if as_is or f"module {top} " not in design.verilog:  # a unit of it is a top by its own name
        design = Canonical(verilog, {})
    netlist = mapped_netlist(design.verilog, top, yosys, cache)
    return {"top": top, "tool": yosys_version(yosys), **analyse(netlist, design, path_count)}


def summary(result: dict[str, Any]) -> str:
    period = result["period_ns"]
    clock = f"{period:.2f} ns, {result['mhz']:.0f} MHz (estimated)" if period else "no timed path"
    widest = result.get("largest_fanout")
    fanout = f"; largest fan-out {widest['loads']} ({widest['net']})" if widest else ""
    return f"{describe(result['resources'])}; {clock}{fanout}"

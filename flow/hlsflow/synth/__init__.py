"""Resources and an estimated clock for any Verilog, from Yosys's UltraScale+ mapping."""

from pathlib import Path
from typing import Any

from .naming import Names
from .netlist import Netlist, SynthError
from .resources import count_by_instance, count_resources, describe
from .timing import slowest_paths
from .yosys import find_yosys, mapped_netlist, yosys_version

__all__ = ["SynthError", "analyse", "find_yosys", "summary", "synthesise"]


def analyse(netlist: Netlist, verilog: str, path_count: int = 20) -> dict[str, Any]:
    """Resources in all and by instance, the clock period, and the slowest paths."""
    names = Names(netlist, verilog)
    paths = slowest_paths(netlist, names, max(path_count, 1))
    period = paths[0]["ns"] if paths else None
    return {
        "resources": count_resources(netlist.cells),
        "period_ns": period,
        "mhz": 1000 / period if period else None,
        "instances": count_by_instance(netlist, names),
        "paths": paths,
    }


def synthesise(
    source: Path, top: str, cache: Path, *, yosys: str | None = None, path_count: int = 20
) -> dict[str, Any]:
    """Map `source` with Yosys, unless `cache` holds its netlist already, and analyse it."""
    yosys = yosys or find_yosys()
    try:
        verilog = source.read_text()
    except (OSError, UnicodeDecodeError) as error:
        raise SynthError(f"cannot read {source}: {error}") from error
    netlist = mapped_netlist(verilog, top, yosys, cache)
    return {"top": top, "tool": yosys_version(yosys), **analyse(netlist, verilog, path_count)}


def summary(result: dict[str, Any]) -> str:
    period = result["period_ns"]
    clock = f"{period:.2f} ns, {result['mhz']:.0f} MHz (estimated)" if period else "no timed path"
    return f"{describe(result['resources'])}; {clock}"

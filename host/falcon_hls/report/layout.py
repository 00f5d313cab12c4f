"""Where the measurements are kept under build/, and what says which sources they came from."""

import hashlib
import importlib.util
from pathlib import Path
from typing import Any

from falcon_hls.build import sources, verilog


def bench_file(root: Path, preset: str, backend: str, core: str) -> Path:
    return root / "bench" / preset / backend / f"{core}.json"


def software_file(root: Path) -> Path:
    return root / "bench" / "software.json"


def synth_file(root: Path, preset: str, core: str) -> Path:
    return root / "synth" / preset / f"{core}.json"


def vitis_folder(root: Path, preset: str, core: str) -> Path:
    return root / "vitis" / preset / core


def vivado_folder(root: Path) -> Path:
    return root / "overlay" / "reports"


def open_flow_sources(core: str) -> str:
    """A hash of the core's C++ and of the compiler that turns it into Verilog."""
    spec = importlib.util.find_spec("hlsflow")
    folders = [Path(folder) for folder in spec.submodule_search_locations or []] if spec else []
    compiler = [
        path
        for folder in folders
        for path in sorted(folder.rglob("*"))
        if path.suffix in (".py", ".v")
        and path.relative_to(folder).parts[0] not in ("simulate", "synth")
    ]
    return sources.fingerprint(compiler, sources.core_fingerprint(core))


def hardware_hash(design: verilog.Design) -> str:
    """Leaves out comments and messages, whose source lines move while the hardware stays."""
    from hlsflow.synth.yosys import without_remarks  # The board has no use for the flow.

    hardware = without_remarks(design.verilog.read_text())
    return hashlib.sha256(hardware.encode()).hexdigest()[:16]


def compile_core(core: str, preset: str, clock_mhz: float | None) -> tuple[Path, dict[str, Any]]:
    """The core's Verilog, and what each measurement of it records."""
    fingerprint = open_flow_sources(core)
    design = verilog.compile_core(core, preset, clock_mhz or verilog.DEFAULT_CLOCK_MHZ)
    return design.verilog, {
        "sources": fingerprint,
        "verilog": hardware_hash(design),
        "clock_mhz": design.report["clock_mhz"],
        "units": [unit | {"file": _in_project(unit["file"])} for unit in design.report["units"]],
        "memories": design.report["memories"],
    }


def _in_project(file: str) -> str:
    path = Path(file).resolve()
    return str(path.relative_to(sources.HLS.parent)) if path.is_relative_to(sources.HLS) else file

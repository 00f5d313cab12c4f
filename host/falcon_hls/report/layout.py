"""Where the measurements are kept under build/, and what says which sources they came from."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from falcon_hls.build import selection, sources, verilog
from falcon_hls.report.model import LARGE
from falcon_hls.spec.cores import CORES
from hlsflow.cache import digest
from hlsflow.synth.canonical import hardware_hash


def variant(
    preset: str, clock_mhz: float | None, parameters: sources.Parameters | None = None
) -> str:
    """The name under which results are kept: `default`, `default+lanes-8` or `default@300`."""
    preset = selection.Build(preset, parameters or {}).name
    return preset if clock_mhz in (None, verilog.DEFAULT_CLOCK_MHZ) else f"{preset}@{clock_mhz:g}"


def folder_of(preset: str, core: str) -> str | None:
    """A large core's results are kept under its parameters. None if it has no large form."""
    if preset != LARGE:
        return preset
    build = selection.build_of(core, LARGE)
    return build.name if build.parameters else None


def preset_of(folder: str, core: str) -> str:
    """The inverse of `folder_of`."""
    return LARGE if "+" in folder and folder == folder_of(LARGE, core) else folder


def variants(root: Path, presets: Sequence[str]) -> list[str]:
    """Each preset, and after it all other parameters and clocks with which it has been measured."""
    found = []
    for preset in presets:
        files = [*root.glob(f"bench/{preset}[+@]*/*/*"), *root.glob(f"synth/{preset}[+@]*/*")]
        folders = ((file.relative_to(root).parts[1], file.stem) for file in files)
        names = {preset_of(folder, core) for folder, core in folders if core in CORES}
        found += [preset, *sorted(names)]
    return list(dict.fromkeys(found))


def bench_file(root: Path, preset: str, backend: str, core: str) -> Path:
    return root / "bench" / preset / backend / f"{core}.json"


def software_file(root: Path) -> Path:
    return root / "bench" / "software.json"


def synth_file(root: Path, preset: str, core: str) -> Path:
    return root / "synth" / preset / f"{core}.json"


def route_files(root: Path, core: str) -> list[Path]:
    """One for each family of chips that `make route` has routed the core for."""
    return sorted(root.glob(f"route/*/{core}.json"))


def vitis_folder(root: Path, preset: str, core: str) -> Path:
    return root / "vitis" / preset / core


def vivado_folder(root: Path) -> Path:
    return root / "overlay" / "reports"


def open_flow_sources(core: str) -> str:
    """A hash of the core's C++ and of the compiler that turns it into Verilog."""
    return digest(sources.core_fingerprint(core), files=sources.flow_files())


def compile_core(
    core: str,
    preset: str,
    clock_mhz: float | None = None,
    parameters: sources.Parameters | None = None,
) -> tuple[Path, dict[str, Any]]:
    """The core's Verilog, and what each measurement of it records."""
    fingerprint = open_flow_sources(core)
    design = verilog.compile_core(core, preset, clock_mhz or verilog.DEFAULT_CLOCK_MHZ, parameters)
    return design.verilog, {
        "sources": fingerprint,
        "settings": design.settings(),
        "verilog": hardware_hash(design.verilog.read_text()),
        "clock_mhz": design.report["clock_mhz"],
        "units": [unit | {"file": _in_project(unit["file"])} for unit in design.report["units"]],
        "memories": design.report["memories"],
    }


def _in_project(file: str) -> str:
    path = Path(file).resolve()
    return str(path.relative_to(sources.HLS.parent)) if path.is_relative_to(sources.HLS) else file

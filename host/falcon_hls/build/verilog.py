"""Each core's Verilog, compiled by the open flow or taken from a folder."""

import functools
import importlib.util
import json
import logging
import os
import shlex
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import hlsflow
from falcon_hls.build import selection, settings, sources
from falcon_hls.spec import registers
from falcon_hls.spec.cores import ARGUMENTS, PUBLIC_CORES, has_masters
from falcon_hls.spec.errors import SetupError
from hlsflow.cache import cached, digest
from hlsflow.families import DEFAULT_FAMILY, ECP5
from hlsflow.tools import find_tool

DEFAULT_CLOCK_MHZ = 250.0
DEFAULT_CLOCKS_MHZ = {DEFAULT_FAMILY: DEFAULT_CLOCK_MHZ, ECP5.name: 80.0}
BUNDLES = {"gmem0": 128, "gmem1": 128}

# A tile has 2,000 bits of short delays, and an overlay runs out of LUTs long before flip-flops.
_OWN_OPTIONS = {"sign_batch": {"shortest_shift_register": 12}}


@dataclass(frozen=True)
class Design:
    core: str
    verilog: Path  # a file, or a folder
    report: Mapping[str, Any]  # the open flow's; for other Verilog, only what its ports imply
    preset: str = ""  # empty for Verilog that was not compiled here
    parameters: sources.Parameters = field(default_factory=dict)

    def settings(self) -> dict[str, Any]:
        tools = {"clang": settings.version_of(*find_clang())}
        clock_mhz = self.report["clock_mhz"]
        return settings.of_core(self.core, self.preset, clock_mhz, self.parameters, tools)


def bundles_of(core: str) -> dict[str, int]:
    return BUNDLES if has_masters(core) else {}


def announce(step: str) -> None:
    """Builds take up to minutes. A warning is seen even where nobody has set up logging."""
    logging.getLogger(__name__).warning(f"falcon-hls: {step} (once; the result is kept)")


def find_clang() -> list[str]:
    """$CLANG, the checkout's pinned clang, the `rtl` extra's, or the one on PATH."""
    if chosen := os.environ.get("CLANG"):
        return shlex.split(chosen)
    if pinned := find_tool("clang++", pinned_only=True):
        return [pinned]
    if importlib.util.find_spec("ziglang"):
        return [sys.executable, "-m", "ziglang", "clang"]
    if found := find_tool("clang++-19", "clang++"):
        return [found]
    raise SetupError("the open flow needs clang 15 or later: `pip install 'falcon-hls[rtl]'`")


@functools.cache
def _compiler_fingerprint(*clang: str) -> str:
    try:
        version = subprocess.check_output([*clang, "--version"], text=True).partition("\n")[0]
    except (OSError, subprocess.CalledProcessError) as error:
        raise SetupError(f"cannot run {shlex.join(clang)}: {error}") from error
    return digest(version, files=sources.flow_files())


def compile_core(
    core: str,
    preset: str = "default",
    clock_mhz: float = DEFAULT_CLOCK_MHZ,
    parameters: sources.Parameters | None = None,
    family: str = DEFAULT_FAMILY,
) -> Design:
    """The open flow's Verilog, compiled unless the same sources and settings were before."""
    if not 1 <= clock_mhz <= 1000:
        raise ValueError(f"the clock must lie between 1 and 1000 MHz, not at {clock_mhz}")
    clang = find_clang()
    if not sources.core_source(core).exists():
        raise SetupError(f"the source of the core {core} is missing")
    build = selection.build_of(core, preset, parameters)
    defines = build.defines(core)
    wipes_bus = core not in PUBLIC_CORES
    options = _OWN_OPTIONS.get(core, {})
    compiler = _compiler_fingerprint(*clang)
    key = sources.core_fingerprint(
        core, defines, float(clock_mhz), family, wipes_bus, options, compiler, macros=defines
    )

    def make(folder: Path) -> None:
        announce(f"compiling {core} to Verilog for {clock_mhz:g} MHz")
        try:
            design = hlsflow.compile_top(
                sources.core_source(core),
                core,
                include_dirs=sources.include_path(),
                defines=defines,
                clock_mhz=float(clock_mhz),
                clang=clang,
                wipes_bus=wipes_bus,
                family=family,
                **options,
            )
        except hlsflow.FlowError as error:
            raise SetupError(f"the open flow refuses {core}: {error}") from error
        _check_interface(core, design.report)
        (folder / f"{core}.v").write_text(design.verilog)
        (folder / f"{core}.json").write_text(json.dumps(design.report, indent=1) + "\n")

    folder = cached(sources.build_root() / "verilog" / f"{core}-{key}", make)
    report = json.loads((folder / f"{core}.json").read_text())
    return Design(core, folder / f"{core}.v", report, *build)


def _check_interface(core: str, report: Mapping[str, Any]) -> None:
    offsets = {register["name"]: register["offset"] for register in report["registers"]}
    expected = {argument.name: argument.offset for argument in ARGUMENTS[core]}
    if offsets != expected | {"ap_return": registers.RETURN}:
        raise SetupError(f"the registers of {core} are {offsets}, but the driver has {expected}")
    bundles = {bundle["name"]: bundle["data_bits"] for bundle in report["bundles"]}
    if bundles != (watched := bundles_of(core)):
        raise SetupError(f"the bundles of {core} are {bundles}, but its monitor has {watched}")


def foreign_core(core: str, location: str | Path) -> Design | None:
    """The Verilog in a folder, in whose name `{core}` stands for the core. None if it is absent."""
    folder = Path(str(location).replace("{core}", core))
    top = folder / f"{core}.v"
    if not top.is_file():
        return None
    bundles = [{"name": name, "data_bits": bits} for name, bits in bundles_of(core).items()]
    report_file = top.with_suffix(".json")
    if report_file.is_file():  # the open flow wrote it: one file for each core
        return Design(core, top, json.loads(report_file.read_text()))
    return Design(core, folder, {"top": core, "bundles": bundles})


def with_settings(design: Design) -> str:
    """The Verilog, with its settings after the first line, by which the flow knows its own."""
    first, rest = design.verilog.read_text().split("\n", 1)
    words = settings.in_words(design.settings()) if design.preset else {}
    if words:
        words["family"] = design.report["family"]
    return "\n".join([first, *(f"// {name}: {text}" for name, text in words.items()), rest])


def publish(design: Design, folder: Path) -> Path:
    """Copy the Verilog and its report out of the cache. An unchanged file keeps its date."""
    folder.mkdir(parents=True, exist_ok=True)
    report = design.verilog.with_suffix(".json")
    contents = {design.verilog: with_settings(design).encode(), report: report.read_bytes()}
    for source, content in contents.items():
        target = folder / source.name
        if not target.exists() or target.read_bytes() != content:
            partial = target.with_name(f".{target.name}.{os.getpid()}")
            partial.write_bytes(content)
            partial.replace(target)
    return folder / design.verilog.name

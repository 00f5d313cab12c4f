"""`falcon-hls doctor`: which tools are here, and what they allow."""

import argparse
import importlib.metadata
import os
import re
import shlex
import subprocess
from dataclasses import dataclass

from falcon_hls.build import sources
from falcon_hls.cli.console import printable

AMD_RELEASE = "2024.1"  # the one that built PYNQ 3.1


@dataclass(frozen=True)
class Program:
    name: str
    commands: tuple[str, ...]  # the first that is found serves
    remedy: str

    def path(self) -> str | None:
        from hlsflow.tools import find_tool  # slow to import, and most commands do without

        return find_tool(*self.commands)

    def find(self) -> tuple[str, str] | None:
        """Its version and its path."""
        if not (path := self.path()):
            return None
        option = "-version" if path.endswith(("vivado", "vitis_hls")) else "--version"
        try:
            answer = subprocess.run(
                [path, option],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=60,
                check=False,
            ).stdout
        except (OSError, subprocess.TimeoutExpired):
            answer = ""
        version = re.search(r"\d+(\.\d+)+", answer)
        return version[0] if version else "?", path


@dataclass(frozen=True)
class Package:
    name: str
    distribution: str
    remedy: str

    def find(self) -> tuple[str, str] | None:
        try:
            return importlib.metadata.version(self.distribution), self.distribution
        except importlib.metadata.PackageNotFoundError:
            return None


class _Clang(Program):
    def find(self) -> tuple[str, str] | None:
        return super().find() or Package(self.name, "ziglang", self.remedy).find()


_AMD_REMEDY = f"install Vitis {AMD_RELEASE} and source its settings64.sh"
VITIS_HLS = Program("Vitis HLS", ("vitis_hls", "vitis-run"), _AMD_REMEDY)
VIVADO = Program("Vivado", ("vivado",), _AMD_REMEDY)
CLANG = _Clang("clang", ("clang++-19", "clang++"), "pip install 'falcon-hls[rtl]'")
_VERILATOR = Program("Verilator", ("verilator",), "conda install -c conda-forge verilator")
_YOSYS = Program("Yosys", ("yosys",), "conda install -c conda-forge yosys")
_REFERENCE = Package("C reference", "algorand-falcon", "pip install 'falcon-hls[reference]'")
_MATPLOTLIB = Package("Matplotlib", "matplotlib", "pip install 'falcon-hls[report]'")
_PYNQ = Package("PYNQ", "pynq", "it comes with the board's image")

Tool = Program | Package


def _uses() -> dict[str, tuple[Tool, ...]]:
    command = shlex.split(os.environ.get("CXX") or "c++")[:1]
    cxx = Program("C++ compiler", tuple(command), "sudo apt install g++")
    is_prebuilt = (sources.PACKAGE / "lib").is_dir()
    return {
        "keygen, sign, verify and Falcon() on the csim backend": () if is_prebuilt else (cxx,),
        "the same on the rtl backend": (cxx, CLANG, _VERILATOR),
        "demo, kat, compare, soak, bench and --check": (_REFERENCE,),
        "report --out": (_MATPLOTLIB,),
        "make csim": (cxx, _REFERENCE),
        "make demo, rtl, cosim": (cxx, _REFERENCE, CLANG, _VERILATOR),
        "make synth": (CLANG, _YOSYS),
        "make csim, rtl, cosim FLOW=vitis": (_REFERENCE, CLANG, VITIS_HLS),
        "make bitstream": (_REFERENCE, CLANG, VITIS_HLS, VIVADO),
        "make bitstream FLOW=open": (CLANG, VIVADO),
        "the board backend, on a board": (_PYNQ,),
    }


def release_note(tool: Program, version: str) -> str | None:
    if version.startswith(AMD_RELEASE):
        return None
    return f"{tool.name} is release {version}; the scripts are written for {AMD_RELEASE}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Say which tools are installed, and what they allow."


def run(args: argparse.Namespace) -> int:
    uses = _uses()
    tools = dict.fromkeys(tool for needed in uses.values() for tool in needed)
    found = {tool: tool.find() for tool in tools}
    for tool, result in found.items():
        version, place = result or ("missing", tool.remedy)
        print(f"{tool.name:<14}{version:<10}{printable(place)}")
    print()
    for use, needed in uses.items():
        missing = ", ".join(tool.name for tool in needed if not found[tool])
        print(f"no   {use} (needs {missing})" if missing else f"yes  {use}")
    for amd in (VITIS_HLS, VIVADO):
        if (result := found[amd]) and (note := release_note(amd, result[0])):
            print(f"\nnote: {note}")
    return 0

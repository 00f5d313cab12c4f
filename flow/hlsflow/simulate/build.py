"""Compiles a design and the harness into a shared library, once for each set of inputs."""

from __future__ import annotations

import functools
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from filelock import FileLock

from hlsflow.simulate.bench import Ports, bench_verilog

HERE = Path(__file__).parent
VERILOG_SUFFIXES = (".v", ".sv")
INCLUDED_SUFFIXES = (".vh", ".svh", ".dat")

# The open flow calls a memory's array `words`, and Vitis HLS `ram`.
PUBLIC_ARRAYS = """`verilator_config
public_flat_rd -module "*" -var "words"
public_flat_rd -module "*" -var "ram"
"""

VERILATOR_FLAGS = (
    *("--cc", "--prefix", "Vbench", "--top-module", "bench", "--no-timing", "-O3"),
    *("--x-assign", "fast", "--x-initial", "fast", "--timescale", "1ns/1ns"),
    *("--output-split", "0", "--output-split-cfuncs", "2000"),
    *("-Wno-fatal", "-Wno-lint", "-Wno-style"),
)
CXX_FLAGS = ("-std=c++17", "-fPIC", "-fvisibility=hidden", "-w", "-fno-strict-aliasing")
MODEL_OPTIMISATION = ("-O1",)


class BuildError(RuntimeError):
    """A tool is missing, or it refused the design."""


def find_verilator() -> Path:
    """$VERILATOR, the one in the `.tools` beside this Python environment, or the one on PATH."""
    pinned = Path(sys.prefix).parent / ".tools" / "bin"
    found = (
        os.environ.get("VERILATOR")
        or shutil.which("verilator", path=pinned)
        or shutil.which("verilator")
    )
    if not found:
        raise BuildError("Verilator 5 is missing: `conda install -c conda-forge verilator`")
    return Path(found)


def find_compiler() -> list[str]:
    """$CXX, or the system's C++ compiler."""
    found = shutil.which("g++") or shutil.which("c++") or shutil.which("clang++")
    command = shlex.split(os.environ.get("CXX", "")) or ([found] if found else [])
    if not command:
        raise BuildError("a C++ compiler is missing: `sudo apt install g++`")
    return command


def design_files(sources: Iterable[Path]) -> list[Path]:
    """The given files, with each folder replaced by the Verilog and the ROM images in it."""
    files: list[Path] = []
    for source in (path.resolve() for path in sources):
        found = [source] if source.is_file() else sorted(source.glob("*"))
        if not any(path.suffix in VERILOG_SUFFIXES for path in found):
            raise BuildError(f"there is no Verilog in {source}")
        files += [path for path in found if path.suffix in VERILOG_SUFFIXES + INCLUDED_SUFFIXES]
    return files


def cached(entry: Path, make: Callable[[Path], None]) -> Path:
    """Has `make` fill the folder `entry` unless it exists. Nobody ever sees half of it."""
    if not entry.exists():
        entry.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{entry}.lock"), tempfile.TemporaryDirectory(dir=entry.parent) as scratch:
            if not entry.exists():
                result = Path(scratch) / "result"
                result.mkdir()
                make(result)
                result.rename(entry)
    return entry


def digest(*parts: object, files: Iterable[Path] = ()) -> str:
    """A cache key: a short hash of some settings and of the names and contents of some files."""
    state = hashlib.sha256(repr(parts).encode())
    for path in files:
        state.update(hashlib.sha256(path.name.encode() + b"\0" + path.read_bytes()).digest())
    return state.hexdigest()[:16]


def stage_design(files: Sequence[Path], folder: Path, images: Path) -> list[Path]:
    """Copies the design to `folder`, and returns its Verilog files.

    Vitis HLS loads ROM images from the working directory; the copy loads them from `images`.
    """
    for path in files:
        text = path.read_bytes()
        if path.suffix != ".dat":
            prefix = os.fsencode(images) + b"/"
            text = re.sub(rb'(\$readmem[hb]\(")\./', lambda call: call[1] + prefix, text)  # noqa: B023
        (folder / path.name).write_bytes(text)
    return [folder / path.name for path in files if path.suffix in VERILOG_SUFFIXES]


def _run(command: Sequence[str | Path], cwd: Path | None = None) -> str:
    try:
        done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    except OSError as error:
        raise BuildError(f"cannot run {command[0]}: {error.strerror}") from error
    if done.returncode:
        errors = re.sub(r"(?m)^%Warning.*\n(?:[ \t].*\n)*", "", done.stderr)
        raise BuildError(f"{Path(command[0]).name} failed:\n{errors[:4000]}")
    return done.stdout


@functools.cache
def _ask(*command: str | Path) -> str:
    return _run(command).strip()


class _Toolchain:
    def __init__(self, verilator: Path, trace: bool) -> None:
        self.verilator = verilator
        self.trace = trace
        self.include = Path(_ask(verilator, "--getenv", "VERILATOR_ROOT")) / "include"
        self.compiler = find_compiler()
        own = sorted(path for path in HERE.iterdir() if path.suffix in (".cpp", ".hpp"))
        versions = _ask(verilator, "--version"), _ask(*self.compiler, "--version")
        self.key = digest(versions, CXX_FLAGS, trace, files=own)

    def compile(self, sources: Sequence[Path], output: Path, *flags: str) -> Path:
        """Compiles the sources as one unit, since Verilator's headers take most of the time."""
        unit = output.with_suffix(".unit.cpp")
        unit.write_text("".join(f'#include "{source}"\n' for source in sources))
        includes = [f"-I{folder}" for folder in (self.include, self.include / "vltstd", HERE)]
        traced = [f"-D{macro}={int(self.trace)}" for macro in ("VM_TRACE", "VM_TRACE_VCD")]
        options = [*CXX_FLAGS, *flags, *includes, f"-I{output.parent}", *traced]
        _run([*self.compiler, *options, "-c", unit, "-o", output])
        return output

    def runtime(self, folder: Path) -> None:
        names = ["verilated", "verilated_threads", *(["verilated_vcd_c"] if self.trace else [])]
        sources = [HERE / "messages.hpp", *(self.include / f"{name}.cpp" for name in names)]
        self.compile(sources, folder / "verilated.o", "-O1")
        self.compile([HERE / "harness.cpp"], folder / "harness.o", "-O2")

    def model(self, verilog: Sequence[Path], ports: Ports, work: Path) -> list[Path]:
        (work / "bench.sv").write_text(bench_verilog(ports))
        (work / "arrays.vlt").write_text(PUBLIC_ARRAYS)
        flags = [*VERILATOR_FLAGS, *(["--trace"] if self.trace else []), f"-I{verilog[0].parent}"]
        _run([self.verilator, *flags, "--Mdir", ".", "arrays.vlt", "bench.sv", *verilog], work)
        sources = [path for path in sorted(work.glob("Vbench*.cpp")) if "__Dpi" not in path.name]
        once = [path for path in sources if re.search("Slow|Syms|ConstPool", path.name)]
        hot = [*(path for path in sources if path not in once), HERE / "model.cpp"]
        return [
            self.compile(hot, work / "hot.o", *MODEL_OPTIMISATION),
            self.compile(once, work / "once.o", "-O0"),
        ]


def build_library(
    sources: Iterable[Path],
    ports: Ports,
    cache: Path,
    *,
    trace: bool = False,
    verilator: Path | None = None,
    announce: Callable[[], None] = lambda: None,
) -> Path:
    """The library that simulates the design. `announce` is called if it has to be built."""
    tools = _Toolchain(verilator or find_verilator(), trace)
    files = design_files(sources)
    cache = cache.resolve()
    settings = tools.key, VERILATOR_FLAGS, MODEL_OPTIMISATION, PUBLIC_ARRAYS, bench_verilog(ports)
    has_images = any(path.suffix == ".dat" for path in files)
    entry = cache / f"{ports.top}-{digest(settings, has_images and cache, files=files)}"

    def make(folder: Path) -> None:
        announce()
        verilog = stage_design(files, folder, images=entry)
        with tempfile.TemporaryDirectory() as work:
            objects = tools.model(verilog, ports, Path(work))
            runtime = cached(cache / f"runtime-{tools.key}", tools.runtime)
            objects += sorted(runtime.glob("*.o"))
            _run([*tools.compiler, "-shared", "-pthread", *objects, "-o", folder / "simulator.so"])

    return cached(entry, make) / "simulator.so"

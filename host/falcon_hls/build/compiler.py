"""Compiles C++ against hls/ into shared libraries, cached by a hash of all that goes into them."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from falcon_hls.build import sources
from falcon_hls.spec.errors import SetupError

_BASE_FLAGS = ("-std=c++14", "-shared", "-fPIC", "-Wno-unknown-pragmas", "-Wno-unused-label")


def cxx() -> list[str]:
    """The command of the machine's C++ compiler: $CXX, or `c++`."""
    command = shlex.split(os.environ.get("CXX") or "c++")
    if not shutil.which(command[0]):
        raise SetupError(
            f"no C++ compiler: {command[0]} is not on PATH. "
            "Install one with `sudo apt install g++`, or set CXX."
        )
    return command


def shared_library(name: str, files: Sequence[Path], flags: Sequence[str] = ("-O2",)) -> Path:
    """Build the files, unless that was done before with the same contents, headers and flags."""
    command = [*cxx(), *_BASE_FLAGS, *flags]
    folder = sources.build_root() / "native" / name
    library = folder / f"{sources.fingerprint(sources.with_includes(files), command)}.so"
    if library.exists():
        return library
    with sources.build_lock(folder):
        if not library.exists():
            partial = library.with_suffix(".partial")
            command += [f"-I{sources.HLS}", *map(str, files), "-o", str(partial)]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode:
                raise SetupError(f"compiling {name} failed:\n{done.stderr[-6000:]}")
            partial.replace(library)
    return library

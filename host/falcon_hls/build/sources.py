"""Where the HLS sources and the builds made from them live, in a checkout or an installed wheel."""

import contextlib
import fcntl
import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
CHECKOUT = PACKAGE.parents[1] if (PACKAGE.parents[1] / "hls" / "common").is_dir() else None
HLS = (CHECKOUT or PACKAGE) / "hls"

_PRESET_DEFINES = {"default": [], "small": ["FALCON_PRESET_SMALL"]}
PRESETS = tuple(_PRESET_DEFINES)
_INCLUDE = re.compile(rb'^\s*#\s*include\s+"([^"]+)"', re.MULTILINE)


def preset_defines(preset: str) -> list[str]:
    if preset not in _PRESET_DEFINES:
        raise ValueError(f"unknown preset {preset!r}: choose {' or '.join(PRESETS)}")
    return list(_PRESET_DEFINES[preset])


def core_source(core: str) -> Path:
    return HLS / core / f"{core}.cpp"


def build_root() -> Path:
    """$FALCON_HLS_BUILD, else build/ in a checkout, else the user's cache."""
    if chosen := os.environ.get("FALCON_HLS_BUILD"):
        return Path(chosen).resolve()
    if CHECKOUT:
        return CHECKOUT / "build"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "falcon-hls"


def with_includes(sources: Iterable[Path], include_dirs: Sequence[Path] = (HLS,)) -> list[Path]:
    """The files, and every file that they reach by `#include "..."`."""
    found = list(sources)
    for path in found:
        for name in _INCLUDE.findall(path.read_bytes()):
            places = ((folder / name.decode()).resolve() for folder in (path.parent, *include_dirs))
            header = next((place for place in places if place.is_file()), None)
            if header and header not in found:
                found.append(header)
    return found


def fingerprint(files: Iterable[Path], *settings: object) -> str:
    """A short hash of the files' contents and the settings, to name what is built from them."""
    digest = hashlib.sha256(repr(settings).encode())
    for path in files:
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:16]


def core_fingerprint(core: str, *settings: object) -> str:
    return fingerprint(with_includes([core_source(core)]), *settings)


@contextlib.contextmanager
def build_lock(folder: Path) -> Iterator[None]:
    """Create the folder, and keep other processes and threads from building in it meanwhile."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield

"""Builds each thing once, in a folder that is named after all that decides it."""

import fcntl
import hashlib
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path


def cached(entry: Path, make: Callable[[Path], object]) -> Path:
    """Has `make` fill the folder `entry` unless it exists. Nobody ever sees half of it."""
    if not entry.exists():
        entry.parent.mkdir(parents=True, exist_ok=True)
        with Path(f"{entry}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not entry.exists():
                with tempfile.TemporaryDirectory(dir=entry.parent) as scratch:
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

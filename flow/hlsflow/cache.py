"""Builds each thing once, in a folder that is named after all that decides it."""

import contextlib
import fcntl
import hashlib
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

_SEAL = ".checksums"


def cached(entry: Path, make: Callable[[Path], object]) -> Path:
    """Has `make` fill the folder `entry`, unless it is there and undamaged.

    Nobody ever sees half of it.
    """
    if not _is_whole(entry):
        with locked(entry), tempfile.TemporaryDirectory(dir=entry.parent) as scratch:
            if not _is_whole(entry):
                result = Path(scratch) / "result"
                result.mkdir()
                make(result)
                lines = (f"{_checksum(path)} {path.name}\n" for path in _files(result))
                (result / _SEAL).write_text("".join(lines))
                shutil.rmtree(entry, ignore_errors=True)
                result.rename(entry)
    return entry


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keeps other processes and threads, if they ask too, away from a file or folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with Path(f"{path}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.flock(lock, fcntl.LOCK_UN)  # closing would leave it to a forked child


def digest(*parts: object, files: Iterable[Path] = ()) -> str:
    """A cache key: a short hash of some settings and of the names and contents of some files."""
    state = hashlib.sha256(repr(parts).encode())
    for path in files:
        state.update(hashlib.sha256(path.name.encode() + b"\0" + path.read_bytes()).digest())
    return state.hexdigest()[:16]


def _files(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.iterdir()) if path.is_file()]


def _checksum(path: Path) -> str:
    return f"{zlib.crc32(path.read_bytes()):08x}"


def _is_whole(entry: Path) -> bool:
    """A truncated library would crash the process that loads it."""
    try:
        sealed = [line.split(" ", 1) for line in (entry / _SEAL).read_text().splitlines()]
        return bool(sealed) and all(_checksum(entry / name) == value for value, name in sealed)
    except (OSError, ValueError):
        return False

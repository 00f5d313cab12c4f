"""How the commands read their messages and write their results."""

import contextlib
import errno
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from falcon_hls.cli.console import complain, progress
from falcon_hls.formats import files
from falcon_hls.formats.files import STANDARD_STREAM, read_limited, write_atomically
from falcon_hls.hardware import batch
from falcon_hls.spec.errors import FormatError
from falcon_hls.spec.interface import MAX_MESSAGE_BYTES

_FILES_PER_BATCH = batch.ITEMS_PER_START // 16  # so that progress shows on `rtl`
_BYTES_PER_BATCH = 1 << 24
_FILES_WORTH_PROGRESS = 20


@contextlib.contextmanager
def about(name: str | Path) -> Iterator[None]:
    """Put a file's name before any FormatError."""
    try:
        yield
    except FormatError as error:
        raise FormatError(f"{name}: {error}") from None


def require_one_stdin(*names: str) -> None:
    if names.count(STANDARD_STREAM) > 1:
        raise FormatError("standard input (-) can stand for only one file")


def signature_names(messages: Sequence[str], given: Sequence[str], option: str) -> list[str]:
    """The option's values, one for each message, or else MESSAGE.sig."""
    if given and len(given) != len(messages):
        raise FormatError(
            f"{len(messages)} messages but {len(given)} {option}: give one for each message, "
            "or none to use MESSAGE.sig"
        )
    if not given and STANDARD_STREAM in messages:
        raise FormatError(f"a message on standard input needs {option}")
    return list(given) or [f"{name}.sig" for name in messages]


def message_batches(names: Sequence[str], description: str) -> Iterator[dict[int, bytes]]:
    """Messages by position, a bounded amount at a time. One that cannot be read is reported."""
    messages: dict[int, bytes] = {}
    shown = progress(names, description) if len(names) >= _FILES_WORTH_PROGRESS else names
    for position, name in enumerate(shown):
        try:
            with about(name):
                messages[position] = read_limited(name, MAX_MESSAGE_BYTES, "a message")
        except (OSError, FormatError) as error:
            complain(error)
        if len(messages) == _FILES_PER_BATCH or sum(map(len, messages.values())) > _BYTES_PER_BATCH:
            yield messages
            messages = {}
    if messages:
        yield messages


def require_writable(name: str, force: bool, inputs: Sequence[str] = ()) -> None:
    """Fail before any work is done. Not even --force lets an output replace an input."""
    path = Path(name)
    if name == STANDARD_STREAM or path.is_char_device() or path.is_fifo():
        return
    if not path.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "no such folder", str(path.parent))
    if path.is_dir():
        raise IsADirectoryError(errno.EISDIR, "is a folder", name)
    if path.exists() and any(Path(other).exists() and path.samefile(other) for other in inputs):
        raise FileExistsError(errno.EEXIST, "is also an input of this command", name)
    if not force and (path.exists() or path.is_symlink()):
        raise FileExistsError(errno.EEXIST, "already exists; --force replaces it", name)


def rehearse_write(name: str, size: int) -> None:
    """For a result that is costly to lose: find a read-only folder or a full disk beforehand."""
    path = Path(name)
    if name == STANDARD_STREAM:
        files.standard_stream(sys.stdout, "output")
    elif not path.is_char_device() and not path.is_fifo():
        files.rehearse(path, size)
    elif not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), name)


def tokens(count: int) -> str:
    return "1 token" if count == 1 else f"{count:,} tokens"


def write(name: str, content: bytes, *, overwrite: bool, secret: bool = False) -> None:
    path = Path(name)
    if name == STANDARD_STREAM:
        stream = files.standard_stream(sys.stdout, "output")
        stream.write(content)
        stream.flush()
    elif path.is_char_device() or path.is_fifo():
        try:
            path.write_bytes(content)
        except OSError as error:
            raise OSError(error.errno, error.strerror, name) from None
    else:
        write_atomically(path, content, overwrite=overwrite, secret=secret)

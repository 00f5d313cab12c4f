"""Reading the report's inputs and writing its outputs."""

import json
from pathlib import Path
from typing import Any

import msgspec

from falcon_hls.formats.files import write_atomically
from falcon_hls.spec.errors import FormatError

MAX_INPUT_BYTES = 64 << 20


class ReportError(FormatError):
    """An input that cannot be used. The message names the file."""


def read_text(path: Path) -> str:
    """The file's text, without a byte-order mark and with Unix line ends."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_INPUT_BYTES + 1)
    except OSError as error:
        raise ReportError(f"{path}: {error.strerror}") from error
    if len(data) > MAX_INPUT_BYTES:
        raise ReportError(f"{path}: larger than {MAX_INPUT_BYTES >> 20} MiB, so it is no report")
    encoding = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    return data.decode(encoding, errors="replace").replace("\r\n", "\n")


def read_json(path: Path, shape: type) -> dict[str, Any]:
    """`shape` is one of `schema`'s."""
    text = read_text(path)
    try:
        content: dict[str, Any] = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ReportError(f"{path}: truncated, or not JSON ({error})") from error
    try:
        msgspec.convert(content, shape)
    except msgspec.ValidationError as error:
        raise ReportError(f"{path}: damaged, or another kind of file: {error}") from error
    return content


def write_text(path: Path, text: str) -> None:
    """Replaces the file in one step, so that an interrupted run leaves the old one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, text.encode(errors="replace"), overwrite=True)


def write_json(path: Path, content: object) -> None:
    write_text(path, json.dumps(content, indent=1) + "\n")

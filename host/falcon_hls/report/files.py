"""Reading the report's inputs and writing its outputs."""

import json
from pathlib import Path
from typing import Any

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


def read_json(path: Path, *required: str) -> dict[str, Any]:
    text = read_text(path)
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ReportError(f"{path}: truncated, or not JSON ({error})") from error
    if not isinstance(content, dict):
        raise ReportError(f"{path}: not a JSON object")
    if absent := [key for key in required if key not in content]:
        raise ReportError(f"{path}: not the expected kind of file: it has no {absent[0]!r}")
    return content


def write_text(path: Path, text: str) -> None:
    """Replaces the file in one step, so that an interrupted run leaves the old one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, text.encode(errors="replace"), overwrite=True)


def write_json(path: Path, content: object) -> None:
    write_text(path, json.dumps(content, indent=1) + "\n")

"""The archive of `falcon-hls selftest`: a zip of a report, and of the checks' outcomes as text."""

import io
import json
import tempfile
import zipfile
import zlib
from pathlib import Path

from falcon_hls.formats.files import write_atomically
from falcon_hls.report.files import MAX_INPUT_BYTES, ReportError
from falcon_hls.report.model import Report

_REPORT, _LOG = "report.json", "selftest.txt"


def write(path: Path, report: Report, log: str) -> None:
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(_REPORT, json.dumps(report.to_json(), indent=1))
        archive.writestr(_LOG, log)
    write_atomically(path, content.getvalue(), overwrite=True)


def read(path: Path) -> tuple[Report, str]:
    try:
        with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as folder:
            stored, log = (archive.open(name).read(MAX_INPUT_BYTES) for name in (_REPORT, _LOG))
            Path(folder, _REPORT).write_bytes(stored)
            return Report.load(Path(folder)), log.decode(errors="replace")
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ReportError) as error:
        raise ReportError(f"{path}: damaged, or not from `falcon-hls selftest`") from error

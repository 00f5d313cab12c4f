"""`make notebook-outputs`: runs the notebooks, or those named, and stores their outputs."""

import re
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbclient
import nbformat

NOTEBOOKS = Path(__file__).resolve().parents[1] / "host" / "notebooks"
_TEMPORARY = re.compile(rf"{re.escape(tempfile.gettempdir())}/\w+/")


def run(path: Path) -> None:
    """Standard error and temporary folders are left out: they only tell of this machine."""
    files: Any = nbformat  # it has no annotations
    notebook = files.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        nbclient.execute(notebook, cwd=folder, timeout=1800, record_timing=False)
    for cell in notebook.cells:
        if "outputs" in cell:
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        for output in cell.get("outputs", ()):
            if "text" in output:
                output.text = _TEMPORARY.sub("", output.text)
    notebook.metadata.language_info = {"name": "python"}
    files.write(notebook, path)


if __name__ == "__main__":
    for each in [*map(Path, sys.argv[1:])] or sorted(NOTEBOOKS.glob("*.ipynb")):
        print(each.name, flush=True)
        run(each)

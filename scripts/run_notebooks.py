"""`make notebook-outputs`: runs the notebooks, or those named, and stores their outputs."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import nbclient
import nbformat

NOTEBOOKS = Path(__file__).resolve().parents[1] / "host" / "notebooks"


def run(path: Path) -> None:
    """Standard error is left out: it only tells of this machine's first builds."""
    files: Any = nbformat  # it has no annotations
    notebook = files.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        nbclient.execute(notebook, cwd=folder, timeout=1800, record_timing=False)
    for cell in notebook.cells:
        if "outputs" in cell:
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    notebook.metadata.language_info = {"name": "python"}
    files.write(notebook, path)


if __name__ == "__main__":
    for each in [*map(Path, sys.argv[1:])] or sorted(NOTEBOOKS.glob("*.ipynb")):
        print(each.name, flush=True)
        run(each)

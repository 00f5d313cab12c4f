"""The notebooks run from top to bottom, on `rtl` since this is no board."""

import nbclient
import nbformat
import pytest

from falcon_hls.build import sources

NOTEBOOKS = sources.CHECKOUT / "host" / "notebooks"
# What each must print, and how many plots it must draw.
EXPECTED = {
    "1_getting_started": (["the message: True", "another message: False", "refused:"], 0),
    "2_check_against_the_reference": (["Falcon-1024: 1 of 1", "1 of 1 key pairs", "ct: 809"], 0),
    "3_benchmark": (["MHz, simulated", "sign_tree"], 2),
    "4_online_offline": (
        ["the message: True", "another message: False", "certifying private key", "store is empty"],
        0,
    ),
    "5_batches_and_instances": (
        ["64 signed", "all valid: True", "[True, False, True]", "through the queue: True"],
        1,
    ),
    "6_faults_and_leakage": (["1024 samples", "flips in registers", "one key: |t|"], 1),
}


PATHS = sorted(NOTEBOOKS.glob("*.ipynb"))


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_it_is_stored_with_its_outputs(path):
    check_outputs(nbformat.read(path, as_version=4), path)


@pytest.mark.parametrize(
    "path",
    [pytest.param(path, marks=[pytest.mark.slow] * (path.stem[0] in "56")) for path in PATHS],
    ids=lambda path: path.stem,
)
def test_it_runs(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    check_outputs(nbclient.execute(notebook, cwd=tmp_path, timeout=1200), path)


def check_outputs(notebook, path):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    printed = "".join(output.get("text", "") for output in outputs)
    phrases, plots = EXPECTED[path.stem]
    assert [phrase for phrase in phrases if phrase not in printed] == []
    assert sum("image/png" in output.get("data", {}) for output in outputs) == plots

"""The figures in the docs are those of the cores as they stand."""

from pathlib import Path

import pytest

from falcon_hls.backends import open_backend
from falcon_hls.bench.meter import Meter
from falcon_hls.bench.samples import pinned_job
from falcon_hls.registers import CORES
from falcon_hls.report import publish
from falcon_hls.report.model import Report

CHECKOUT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="module")
def documented():
    return Report.load(CHECKOUT / "docs/performance.json")


def test_pages_are_generated_from_the_json(documented):
    for path, page in publish.pages(documented, CHECKOUT).items():
        assert path.read_text() == page, f"{path.name}: run `make performance-docs`"


@pytest.mark.parametrize("core", CORES)
def test_pinned_cycles_on_rtl(documented, preset, core):
    meter = Meter(open_backend("rtl", preset=preset))
    with meter.device:
        cycles = meter.measure(pinned_job(core))["cycles"]
    assert cycles == documented.get("rtl", preset, core, None, "pinned_cycles").value, (
        "the documented figures are out of date: run `make measure performance-docs`"
    )

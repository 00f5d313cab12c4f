"""The figures in the docs are those of the cores as they stand."""

from pathlib import Path

import pytest

from falcon_hls.backends import open_backend
from falcon_hls.bench.meter import Meter
from falcon_hls.bench.samples import pinned_job
from falcon_hls.build import sources, verilog
from falcon_hls.report import peers, publish, shipped
from falcon_hls.spec.cores import CORES, DEFAULT_CORES
from hlsflow.synth.canonical import hardware_hash

CHECKOUT = Path(__file__).resolve().parents[2]
# LUTs, DSPs and block RAMs of the first release's `small` preset, estimated by Yosys. Where the
# checks against faults did not fit below one, it has been raised by their cost.
FIRST_SMALL = {
    "keygen": (29_260, 112, 52),
    "expand_sk": (26_208, 122, 54.5),
    "sign_tree": (36_602, 76, 80.5),
    "verify": (12_128, 14, 15),
    "sign_dyn": (44_087, 110, 45),
    "presign": (20_892, 34, 31),
    "sign_online": (23_451, 56, 29),
    "verify_online": (11_545, 14, 15),
}
SIGN_DYN_RAM_BYTES = 79_879


@pytest.fixture(scope="module")
def documented():
    return shipped.load()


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


@pytest.mark.parametrize("core", CORES)
def test_area_and_clock_are_those_of_todays_verilog(documented, preset, core):
    today = hardware_hash(verilog.compile_core(core, preset).verilog.read_text())
    assert documented.detail(preset, core)["hardware"] == today, (
        "the documented figures are out of date: run `make measure performance-docs`"
    )


def resource(documented, preset, core, name):
    return documented.get("yosys", preset, core, None, name).value


@pytest.mark.parametrize("core", ["verify", "sign_batch"])
def test_the_large_preset_is_todays_verilog(documented, core):
    today = hardware_hash(verilog.compile_core(core, "large").verilog.read_text())
    assert documented.detail("large", core)["hardware"] == today


@pytest.mark.parametrize("core", CORES)
@pytest.mark.parametrize("variant", sources.PRESETS)
def test_every_core_reaches_the_clock(documented, variant, core):
    assert resource(documented, variant, core, "mhz") >= 250


@pytest.mark.parametrize("variant", sources.PRESETS)
def test_sign_dyn_has_no_more_ram_than_the_reference(documented, variant):
    assert (
        documented.get("flow", variant, "sign_dyn", None, "ram_bytes").value <= SIGN_DYN_RAM_BYTES
    )


@pytest.mark.parametrize("core", DEFAULT_CORES)
def test_the_small_preset_is_no_larger_than_the_published_design_and_four_times_faster(
    documented, core
):
    design = {p.degree: p for p in peers.published() if (p.kind, p.core) == ("hls", core)}
    for name in ("lut", "ff", "dsp"):
        assert resource(documented, "small", core, name) <= getattr(design[1024], name)
    for degree, peer in design.items():
        time_us = documented.get("rtl+yosys", "small", core, degree, "time_us").value
        assert 4 * time_us <= peer.time_us


@pytest.mark.parametrize("core", FIRST_SMALL)
def test_the_small_preset_has_not_grown(documented, core):
    for name, first in zip(("lut", "dsp", "bram36"), FIRST_SMALL[core], strict=True):
        assert resource(documented, "small", core, name) <= first, name
    assert resource(documented, "small", core, "uram") == 0

"""`make performance-docs` after a measurement of only some figures."""

import shutil

import pytest

from falcon_hls.report import rates, renewal, sections, shipped
from falcon_hls.report.collect import collect
from falcon_hls.report.model import Figure
from falcon_hls.spec.cores import CORES


@pytest.fixture
def renew(build, tmp_path):
    """Publishes what `build` holds, as the target does, and empties it."""
    path = tmp_path / "figures.json"

    def run():
        measured = collect(build.root, ["default", "small"], CORES)
        documented = shipped.load(path) if path.exists() else collect(tmp_path, ["default"], [])
        path.write_text(shipped.to_text(renewal.updated(documented, measured)))
        shutil.rmtree(build.root)
        return shipped.load(path)

    for core, preset in ("verify", "default"), ("verify", "small"), ("keygen", "default"):
        build.bench(core, preset=preset)
        build.synth(core, preset=preset)
    run.before = run()
    return run


def verify(report, metric, source="rtl"):
    return report.get(source, "default", "verify", 512, metric)


def test_only_what_was_measured_changes(build, renew):
    build.bench("verify", [500], verilog="edited", pinned_cycles=500, batch=False)
    build.synth("verify", lut=7000, verilog="edited")
    report = renew()
    changed = {k[1:3] for k, each in report.figures.items() if renew.before.figures[k] != each}
    assert changed == {("default", "verify")}
    assert report.figures.keys() == renew.before.figures.keys()
    assert verify(report, "time_us", "rtl+yosys") == Figure(2, "current")
    assert (verify(report, "runs").value, verify(report, "lut", "yosys").value) == (1, 7000)
    assert verify(report, "batch_cycles") == Figure(500, "stale")
    assert verify(report, "batch_time_us", "rtl+yosys").stale
    assert not sections.carried_over(report)


def test_few_runs_with_the_same_pinned_cycles_keep_the_many_and_say_so(build, renew):
    build.bench("verify", [500], verilog="edited", batch=False)
    build.synth("verify", verilog="edited")
    report = renew()
    kept = [verify(report, metric) for metric in ("runs", "cycles_mean", "batch_cycles")]
    assert kept == [Figure(value, "current") for value in (3, 1200, 500)]
    assert "verify (default)" in sections.carried_over(report)[0]
    build.bench("verify", [500] * 3, verilog="edited")
    report = renew()
    assert verify(report, "cycles_mean") == Figure(500, "current")
    assert not sections.carried_over(report)


def test_new_cycles_beside_an_older_clock_give_a_stale_time(build, renew):
    build.bench("verify", [500], verilog="edited", pinned_cycles=500)
    report = renew()
    assert verify(report, "time_us", "rtl+yosys") == Figure(2, "stale")
    assert report.detail("default", "verify")["hardware"] == "same"
    assert rates.of_service(report, "default", rates.VERIFYING, 512)["without_host"].stale


def test_a_measurement_of_older_sources_changes_nothing(build, renew):
    build.bench("verify", [500] * 9, sources="older", verilog="older", pinned_cycles=500)
    assert renew().figures == renew.before.figures


def test_a_core_gets_its_place_with_its_first_figures(build, renew):
    assert renew.before.cores == ["keygen", "verify"]
    build.synth("expand_sk")
    assert renew().cores == ["keygen", "expand_sk", "verify"]

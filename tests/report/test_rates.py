"""Rates, their growth with the batch, the preset `large`, and the overlays' fit."""

import pytest

from falcon_hls.amd import fit
from falcon_hls.build import selection
from falcon_hls.report import glance, layout, overlays, publish, rates, renewal, sections, shipped
from falcon_hls.report.collect import collect
from falcon_hls.report.files import write_json
from falcon_hls.spec.boards import BOARDS
from falcon_hls.spec.cores import CORES
from falcon_hls.spec.errors import SetupError

LARGE = selection.build_of("sign_batch", "large").name
PAGE = "<!-- figures: x -->\n<!-- end of figures -->\n"


@pytest.fixture
def measured(build):
    """At 250 MHz, a long batch takes 4 µs for each signature, and 1 µs for each verification."""
    batches = {16: 200_000, 256: 500_000, 4096: 4_096_000}
    build.bench("sign_batch", [125_000], LARGE, batches)
    build.synth("sign_batch", lut=160_000, preset=LARGE)
    build.bench("verify", [1000], batch={16: 5000, 256: 64_000, 1024: 256_000})
    build.synth("verify", lut=12_000)
    timed = {"machine": "a host", "build": "AVX2", "degrees": {"512": {"sign_tree": 90}}}
    write_json(layout.software_file(build.root), timed)
    return collect(build.root, layout.variants(build.root, selection.PRESETS), CORES)


def cells(table, *first):
    row = next(row for row in table.rows if tuple(row[: len(first)]) == first)
    return dict(zip(table.header, row, strict=True))


def test_a_large_core_stands_under_its_preset_and_no_other_core_does(measured):
    assert measured.presets == ["default", "large"]
    assert {key.core for key in measured.figures if key.preset == "large"} <= {
        "sign_batch",
        "verify",
    }
    assert {row[0] for row in sections.headline_table(measured, "large").rows} == {"sign_batch"}
    assert cells(glance.summary(measured).blocks[0], "sign_batch:large")["cycles"] == "1,000"


def test_each_rate_of_signing(measured):
    found = rates.of_service(measured, "default", rates.FASTEST_SIGNING, 512)
    assert [each.value for each in found.values()] == [250_000, 125_000, 250_000, 55_600]
    host = cells(rates.host_table(measured, "default"), "sign")
    assert (host["host's µs each"], host["host's part of that"]) == ("3", "1/30")


def test_a_size_that_was_not_simulated_is_marked_as_derived(measured):
    table = rates.growth_table(measured, "default")
    alone = list(cells(table, overlays.FASTEST, "512", "without").values())[3:]
    # 1,024 items: 500,000 cycles, and 768 times 936.5.
    assert alone == ["2,000", "20,000", "128,000", "210,000‡", "250,000", "263,000‡"]
    hosted = cells(table, overlays.FASTEST, "512", "with")
    assert (hosted["16"], hosted["1,024"], hosted["256"]) == ("16,600", "102,000‡", "missing")
    assert "‡: this size was not simulated" in table.caption


def test_publishing_keeps_the_large_preset_and_sets_it_beside_the_gpu(
    build, measured, tmp_path, monkeypatch
):
    build.synth("sign_batch", preset="default+tiles-1")
    (tmp_path / "docs").mkdir()
    for page in "README.md", "docs/performance.md":
        (tmp_path / page).write_text(PAGE)
    empty = collect(tmp_path / "nothing", ["default"], [])
    report = renewal.updated(empty, collect(build.root, publish.PRESETS, CORES))
    (figures := tmp_path / "figures.json").write_text(shipped.to_text(report))
    readme, performance = (
        publish.pages(shipped.load(figures), tmp_path)[tmp_path / page]
        for page in ("README.md", "docs/performance.md")
    )
    assert "| sign_batch:large verify | 250,000 | 125,000 | 250,000 | 55,600 | 201,000 |" in readme
    assert "| sign_batch:large | 4 |" in readme
    assert (
        "| sign_batch:large verify | 172,000 (75 %)" in performance and "| tight |" in performance
    )
    assert "default+tiles-1 preset" not in performance

    monkeypatch.setattr(fit, "ESTIMATES", figures)
    assert not fit.check(
        ["sign_batch"], "default", "open", BOARDS["kv260"], {"sign_batch": "default+tiles-1"}
    )
    with pytest.raises(SetupError, match="167,500 LUT"):
        fit.check(["sign_batch"], "default", "open", BOARDS["kv260"], {"sign_batch": LARGE})


@pytest.mark.parametrize(
    ("lut", "uram", "cores", "verdict"),
    [
        (161_280, 67, ["sign_tree"], "yes"),
        (161_280, 68, ["sign_tree"], "tight"),
        (161_280, 96, ["sign_batch"], "yes"),
        (161_281, 96, ["sign_batch"], "tight"),
        (175_105, 0, ["sign_batch"], "NO"),
        (1, 97, ["sign_batch"], "NO"),
    ],
)
def test_the_budget(lut, uram, cores, verdict):
    assert overlays.fit({"lut": lut, "uram": uram}, BOARDS["zcu104"], cores) == verdict

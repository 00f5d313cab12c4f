"""`falcon-hls report`, on made-up measurements."""

import csv
import functools
import itertools
import json
import math
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from falcon_hls.cli import main
from falcon_hls.report import (
    glance,
    layout,
    outline,
    peers,
    profile,
    publish,
    rates,
    render,
    sections,
    shipped,
)
from falcon_hls.report.collect import board_clock, collect
from falcon_hls.report.files import ReportError, write_json
from falcon_hls.report.model import MISSING, Figure
from falcon_hls.spec.cores import CORES, DEFAULT_CORES, ONLINE_CORES

FIXTURES = Path(__file__).with_name("fixtures")


def gather(build):
    return collect(build.root, ["default", "small"], CORES)


def figure(build, source, metric, core="verify", degree=512):
    return gather(build).get(source, "default", core, degree, metric)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(
    ("estimate", "clock"), [(400, 300), (299.9, 250), (250, 250), (249, 214.29), (170, 166.67)]
)
def test_times_use_a_clock_that_the_board_can_make(estimate, clock):
    assert board_clock(estimate) == pytest.approx(clock, abs=0.01)


def test_figures_and_ratios(build):
    build.bench("verify")
    build.synth("verify")
    report = gather(build)
    expected = {
        ("rtl", "runs"): 3,
        ("rtl", "cycles_min"): 1000,
        ("rtl", "cycles_mean"): 1200,
        ("rtl", "cycles_max"): 1500,
        ("rtl", "cycles_deviation"): 264.575,
        ("rtl", "batch_cycles"): 500,
        ("rtl", "bytes_per_cycle_1mib"): 2,
        ("host", "host_us"): 20,
        ("rtl+yosys", "time_us"): 4.8,
        ("rtl+yosys", "batch_per_second"): 500_000,
        ("flow", "ram_bytes"): 1792,
        ("yosys", "dsp"): 0,
    }
    for (source, metric), value in expected.items():
        assert report.get(source, "default", "verify", 512, metric) == Figure(value, "current")
    ratios = peers.ratios(report, "default", peers.hls_design("verify", 512))
    assert [each.value for each in ratios.values()] == pytest.approx(
        [132_482 / 1200, 618 / 4.8, 618 * 11_544 / (4.8 * 6000)], rel=1e-5
    )


def test_nothing_measured_is_missing_and_never_zero(build, capsys):
    assert main(["report", "--no-baseline", "--out", str(build.root / "out")]) == 0
    assert "missing" in capsys.readouterr().out
    figures = json.loads((build.root / "out/report.json").read_text())["figures"]
    assert {(row["value"], row["status"]) for row in figures} == {(None, "missing")}
    assert sections.headline_table(gather(build), "default").rows[0][2:9] == ["missing"] * 7


def test_older_sources_are_stale(build):
    build.bench("verify", sources="older", verilog="older")
    build.synth("verify")
    assert figure(build, "rtl", "cycles_mean") == Figure(1200, "stale")
    assert figure(build, "rtl+yosys", "time_us").stale
    assert not figure(build, "yosys", "lut").stale
    rows = sections.headline_table(gather(build), "default").rows
    assert ["verify", "512", "1,200†"] in [row[:3] for row in rows]


def test_cycles_and_clock_of_different_verilog_give_a_stale_time(build):
    build.bench("verify", verilog="for another clock")
    build.synth("verify")
    assert not figure(build, "rtl", "cycles_mean").stale
    assert figure(build, "rtl+yosys", "time_us").stale


def test_edit_that_leaves_the_verilog_alone_makes_nothing_stale(build):
    build.bench("verify")
    build.synth("verify", sources="older")
    assert not any(each.stale for each in gather(build).figures.values())


def test_vendor_figures(build):
    build.vendor()
    assert figure(build, "vitis", "lut") == Figure(1111, "current")
    assert figure(build, "vitis", "cycles_mean") == Figure(None, "undefined")
    assert figure(build, "vitis", "lut", core="keygen") == MISSING
    assert figure(build, "cosim", "cycles_mean").value == 2500
    assert figure(build, "vivado", "bram36") == Figure(3.5, "stale")
    assert figure(build, "vivado", "wns_ns", core="overlay") == Figure(-0.25, "stale")


@pytest.mark.parametrize(("lut", "verdict"), [(40_320, "yes"), (40_321, "NO"), (None, "missing")])
def test_budget_is_the_default_overlays(build, lut, verdict):
    for core in CORES if lut else CORES[1:]:
        build.synth(core, lut=lut or 1)
    assert sections.budget(gather(build)).blocks[1].rows[0][-1] == verdict


def test_budget_of_chosen_cores_is_their_sum(build):
    for core in ("verify", "sign_dyn"):
        build.synth(core)
    report = collect(build.root, ["default"], ["verify", "sign_dyn"])
    assert sections.budget(report).blocks[1].rows[0][2] == "12,000"


def test_online_cores_have_one_degree_and_no_published_design(build):
    build.bench("sign_online")
    build.synth("sign_online")
    report = gather(build)
    rows = [r for r in sections.headline_table(report, "default").rows if r[0] in ONLINE_CORES]
    assert [row[:2] for row in rows] == [[core, "512"] for core in ONLINE_CORES]
    assert rows[1][2] == "1,200"
    assert not any(key.core in ONLINE_CORES and key.degree == 1024 for key in report.figures)


def test_memory_stands_beside_the_references(build):
    build.synth("sign_dyn")
    assert ["sign_dyn", "1,792", "0", "39,943", "79,879"] in (
        sections.memory(gather(build)).blocks[0].rows
    )


def test_files_from_before_the_later_cores_still_serve(build, tmp_path, capsys):
    times = {str(degree): dict.fromkeys(DEFAULT_CORES, 5.0) for degree in (512, 1024)}
    timed = {"machine": "a host", "build": "AVX2", "degrees": times}
    write_json(layout.software_file(build.root), timed)
    build.bench("verify")
    build.bench("sign_dyn")
    report = gather(build)
    assert not report.problems
    assert report.get("software", "", "sign_dyn", 512, "time_us") == MISSING
    write_json(tmp_path / "new.json", report.to_json())
    old = FIXTURES / "report-four-cores.json"
    assert main(["report", "--compare", str(old), str(tmp_path / "new.json")]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert any(line.startswith("default sign_dyn 512 cycles_mean") for line in lines)
    assert any("verify 512 cycles_mean" in line and " 1,200 " in line for line in lines)


@pytest.mark.parametrize("damage", ['{"sources": "x", "degr', "[]", '{"sources": 1, "degrees": 2}'])
def test_damaged_input_is_named_and_the_rest_reported(build, capsys, damage):
    build.bench("verify")
    build.synth("verify")
    build.vendor()
    bench = layout.bench_file(build.root, "default", "rtl", "verify")
    bench.write_text(damage)
    build.csynth.write_text(build.csynth.read_text()[:300])
    assert main(["report"]) == 2
    printed = capsys.readouterr()
    assert str(bench) in printed.err
    assert str(build.csynth) in printed.err
    assert "6,000" in printed.out


def damaged_copies(node):
    """The JSON value with one field changed, or one element left out, in every way."""
    keys = list(node) if isinstance(node, dict) else range(min(len(node), 2))
    for key in keys:
        wrong = [None, "x", -1, 0, 1e308, math.nan, [], {"x": "y"}]
        inner = damaged_copies(node[key]) if isinstance(node[key], dict | list) else []
        without = node.copy()
        del without[key]
        yield without
        for value in itertools.chain(wrong, inner):
            changed = node.copy()
            changed[key] = value
            yield changed


@pytest.mark.parametrize("kind", ["bench", "synth"])
def test_no_damaged_field_ends_the_report(build, kind, monkeypatch):
    monkeypatch.setattr(layout, "open_flow_sources", functools.cache(layout.open_flow_sources))
    build.bench("keygen")
    build.synth("keygen")
    path = next((build.root / kind).rglob("keygen.json"))
    named = 0
    for content in damaged_copies(json.loads(path.read_text())):
        path.write_text(json.dumps(content))
        report = collect(build.root, ["default"], ["keygen"])
        assert all(str(path) in problem for problem in report.problems)
        named += bool(report.problems)
        render.to_markdown([glance.summary(report)], outline.chapters(report))
    assert named > 200


def test_a_benchmark_without_its_first_unit_is_left_out(build):
    build.bench("verify")
    path = layout.bench_file(build.root, "default", "rtl", "verify")
    content = json.loads(path.read_text())
    path.write_text(json.dumps(content | {"units": content["units"][1:]}))
    report = collect(build.root, ["default"], ["verify"])
    assert (report.has("rtl"), "no tree" in report.problems[0]) == (False, True)


def test_names_stay_text_and_the_page_stands_alone(build, capsys):
    name = "<script>alert(1)</script>[/x]|$\\bad$ ![a](b)"
    build.bench("keygen", label=name)
    build.synth("keygen", label=name, tool="unused")
    path = layout.synth_file(build.root, "default", "keygen")
    path.write_text(path.read_text().replace("Yosys 0", "=1+1"))
    out = build.root / "out"
    assert main(["report", "--loops", "--no-baseline", "--out", str(out)]) == 0
    assert "[/x]" in capsys.readouterr().out
    markdown = MarkdownIt().enable("table").render((out / "report.md").read_text())
    page = Page((out / "report.html").read_text())
    for each in (page, Page(markdown)):
        assert name in each.text
        assert "script" not in each.tags
    assert {link[:2] for link in page.links} == {"#s", "da"}
    plot = ElementTree.parse(out / "plots/profile-default-keygen.svg")
    assert name in "".join(plot.getroot().itertext())
    rows = list(csv.DictReader((out / "report.csv").read_text().splitlines()))
    assert {row["tool"] for row in rows if row["source"] == "yosys"} == {"'=1+1"}
    assert all(row["origin"] for row in rows)
    assert {row["value"] for row in rows if row["status"] == "missing"} == {""}


def test_compare_shows_only_what_changed(build, capsys, tmp_path):
    for name, ii, cycles in (("a.json", 1, [1000]), ("b.json", 2, [1500])):
        build.bench("verify", cycles, ii=ii)
        build.synth("verify", ii=ii)
        (tmp_path / name).write_text(json.dumps(gather(build).to_json()))
    a, b = str(tmp_path / "a.json"), str(tmp_path / "b.json")
    assert main(["report", "--compare", a, b]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "default verify hash II 1 2 +1 (+100.0 %)" in lines
    assert any("cycles_mean" in line and "+500 (+50.0 %)" in line for line in lines)
    assert not any(" lut " in line for line in lines)
    assert main(["report", "--json", "--compare", a, a]) == 0
    assert json.loads(capsys.readouterr().out) == {"figures": [], "units": []}
    (tmp_path / "b.json").write_text('{"format": "falcon-hls-report", "version": 2}')
    assert main(["report", "--compare", a, b]) == 2
    assert b in capsys.readouterr().err


def test_profile_gives_each_cycle_to_the_innermost_units():
    tree = [("top", None), ("hash", 0), ("copy", 1), ("load", 0), ("copy", 3)]
    units = [{"label": label, "parent": parent, "callers": [parent]} for label, parent in tree]
    histogram = [([], 1), ([0], 2), ([0, 1, 2], 40), ([0, 1, 2, 3, 4], 50), ([0, 1, 3, 4], 7)]
    summary = profile.summarise(units, histogram)
    assert profile.largest_parts(summary, 4) == [
        ("hash/copy + load/copy", 50),
        ("hash/copy", 40),
        ("hash + load/copy", 7),
        ("(2 smaller parts)", 3),
    ]
    assert summary["busy"] == {"top": 99, "hash": 97, "hash/copy": 90, "load": 57, "load/copy": 57}


def test_shared_unit_hides_whichever_caller_runs():
    units = [
        {"label": "top", "parent": None, "callers": []},
        {"label": "loop", "parent": 0, "callers": [0]},
        {"label": "engine", "parent": 0, "callers": [0, 1]},
    ]
    summary = profile.summarise(units, [([0, 2], 5), ([0, 1, 2], 7)])
    assert profile.largest_parts(summary, 4) == [("engine", 12)]


def test_publishing_fills_only_the_marked_part(build, tmp_path):
    page = "before\n<!-- figures: x -->\nold\n<!-- end of figures -->\nafter\n"
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/performance.md").write_text(page)
    (tmp_path / "README.md").write_text("no markers")
    build.bench("verify")
    report = collect(build.root, ["default"], ["verify"])
    with pytest.raises(ReportError, match=r"README\.md"):
        publish.publish(report, tmp_path)
    assert (tmp_path / "docs/performance.md").read_text() == page
    (tmp_path / "README.md").write_text(page)
    publish.publish(report, tmp_path)
    stored = shipped.load(tmp_path / "host/falcon_hls/report/figures.json")
    for path, text in publish.pages(stored, tmp_path).items():
        assert path.read_text() == text
        assert text.startswith("before\n") and text.endswith("after\n")
        assert "| 1,200 |" in text and "\nold\n" not in text


def test_rates_go_by_the_slowest_core_and_count_the_host(build):
    for core in "sign_batch", "verify":
        build.bench(core)
        build.synth(core)
    build.synth("expand_sk", mhz=130, preset="small")
    report = collect(build.root, ["default", "small"], ["expand_sk", "sign_batch", "verify"])
    found = rates.of_service(report, "default", rates.SIGNING, 512)
    # At 125 MHz each of two cores takes 4 µs for an item, and the host 20 µs for each core.
    assert [each.value for each in found.values()] == [250_000, 20_800, 25_000, None]


def test_another_clock_stands_beside_the_first_and_the_baseline(build, capsys):
    for variant, mhz in ("default", 263.0), (layout.variant("default", 300), 282.0):
        build.bench("verify", preset=variant)
        build.synth("verify", mhz=mhz, preset=variant)
    assert main(["report", "--json", "--core", "verify", "--board", "kv260"]) == 0
    rows = json.loads(capsys.readouterr().out)["figures"]
    times = {r["preset"]: r for r in rows if (r["metric"], r["degree"]) == ("fastest_time_us", 512)}
    assert (times["default"]["value"], times["default@300"]["value"]) == (4.563, 4.255)
    assert times["published default"]["status"] in ("published", "stale")


def test_a_report_cites_only_the_peers_that_it_shows(build):
    text = render.to_markdown([], outline.chapters(collect(build.root, ["default"], ["presign"])))
    assert "Albrecht" in text and "Falcon Takes Off" not in text and "GOLF" not in text

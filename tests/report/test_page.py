"""What a reader gets: the summary, the tables beside the peers, the files and their guard."""

import csv
import json
import shutil
import subprocess

import pytest

from falcon_hls.build import sources
from falcon_hls.cli import main
from falcon_hls.report import (
    area_plots,
    baseline,
    glance,
    latex,
    layout,
    outline,
    peers,
    plots,
    rates,
    render,
    rivalry,
    sections,
    shipped,
)
from falcon_hls.report.collect import collect
from falcon_hls.report.document import Section, Table
from falcon_hls.report.files import write_json
from falcon_hls.report.model import Key, Report
from falcon_hls.spec.cores import CORES


def gather(build, without=None):
    report, figures = collect(build.root, ["default", "small"], CORES), shipped.load()
    figures.figures = {key: each for key, each in figures.figures.items() if key.core != without}
    baseline.add(report, figures, ["default", "small"])
    return report


def tables(report):
    shown = [glance.summary(report), *(s for c in outline.chapters(report) for s in c.sections)]
    return [block for each in shown for block in each.blocks if isinstance(block, Table)]


def row_of(table, *first):
    found = next(row for row in table.rows if tuple(row[: len(first)]) == first)
    return dict(zip(table.header, found, strict=True))


def test_the_terminal_shows_one_screen(build, capsys):
    assert main(["report"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) <= 24 and any(line.startswith("sign_batch") for line in lines)
    assert main(["report", "--all"]) == 0
    assert "On-chip memory" in capsys.readouterr().out


def test_the_summary_sets_a_users_build_against_the_shipped_one(build):
    lut = shipped.load().get("yosys", "default", "verify", None, "lut").value
    build.bench("verify", [1800])
    build.synth("verify", lut=lut / 2)
    table = glance.summary(gather(build)).blocks[0]
    own = row_of(table, "verify", "your default")
    assert own["LUT"].endswith("(-50.0 %)") and own["best processor"] == "0.5× loss"
    assert row_of(table, "keygen")["build"] == "shipped default"


def test_table_1_stands_beside_ours(build):
    build.bench("verify")
    build.synth("verify")
    (section,) = rivalry.beside_hls_design(collect(build.root, ["default"], ["verify"]))
    assert [row[2:] for row in section.blocks[0].rows[:2]] == [
        [
            "Schmid et al.",
            "132,482",
            "214.3",
            "618",
            "11,544",
            "8,078",
            "15",
            "13",
            "n/a",
            "7,134*",
            "",
            "",
        ],
        [
            "your default",
            "1,200",
            "250",
            "4.80",
            "6,000",
            "4,000",
            "0",
            "2.5",
            "0",
            "28.8",
            "128.8×",
            "247.7×",
        ],
    ]


def test_every_table_of_resources_has_uram_and_no_name_is_ambiguous(build):
    build.synth("sign_batch")
    build.vendor()
    found = tables(gather(build))
    of_resources = [table for table in found if {"DSP", "BRAM36", "FF"} & {*table.header}]
    assert len(of_resources) > 8 and all("URAM" in table.header for table in of_resources)
    assert "published default" not in str(found) and "published hls" not in str(found).lower()


def test_a_derived_figure_is_marked_wherever_it_stands(build):
    report = gather(build)
    cells = [cell for table in tables(report) for row in table.rows for cell in row]
    assert {cell for cell in cells if cell.startswith(("1,700", "82,000"))} == {"1,700*", "82,000*"}
    table = glance.results(report, glance.builds(report), [1024])
    assert row_of(table, "sign_tree")["best hardware"].endswith("×*")
    rows = csv.DictReader(render.to_csv(report).splitlines())
    origins = {row["metric"]: row["origin"] for row in rows if row["source"] == "FalconSign, FPGA"}
    assert (origins["time_us"], origins["mhz"]) == ("derived from published", "published")


def test_the_newer_key_generator_is_scaled_to_the_fastest_processor():
    report = Report(["default"], ["keygen"])
    assert peers.best(report, "default", "keygen", 512, "software").shown("time_us") == "3,130"
    for source, time_us in ("software", 6000), ("fndsa", 3000):
        report.add(Key(source, "", "keygen", 512, "time_us"), time_us, stale=False)
    assert peers.best(report, "default", "keygen", 512, "software").time_us in (1560, 1570)


def test_the_plots_have_sign_batch_and_a_core_without_figures_breaks_nothing(build):
    report = gather(build, without="presign")
    assert row_of(tables(report)[0], "presign")["cycles"] == "missing"
    assert "sign_batch" in plots.to_svg(lambda figure: area_plots.all_cores(figure, report))
    rate = plots.to_svg(lambda figure: area_plots.rate(figure, report))
    assert all(name in rate for name in ("sign_batch", "cuFalcon", "Zen 5"))


@pytest.mark.parametrize(
    ("change", "slack", "mhz"),
    [
        ({}, "0.250", 200),
        ({}, "-0.250", 250),
        ({"flow": "vitis"}, "0.250", 250),
        ({"builds": {"verify": "default+lanes-8"}}, "0.250", 250),
        ({"sources": {"verify": "older"}}, "0.250", 250),
        ({"missed_mhz": [300]}, "0.250", 250),
    ],
)
def test_times_and_rates_use_the_clock_that_a_bitstream_met(build, change, slack, mhz):
    build.bench("verify")
    build.synth("verify")
    build.vendor()
    folder = layout.vivado_folder(build.root)
    timing = folder / "timing_summary.rpt"
    text = timing.read_text().replace("-0.250", slack)
    timing.write_text(
        text
        if slack < "0"
        else text.replace(
            "Timing constraints are not met", "All user specified timing constraints are met"
        )
    )
    stamp = {"flow": "open", "preset": "default", "clock_mhz": 200, "missed_mhz": [250]}
    stamp["sources"] = {"verify": sources.core_fingerprint("verify")}
    write_json(folder / "sources.json", stamp | change)
    report = collect(build.root, ["default"], ["verify"])
    table = glance.summary(report).blocks[0]
    assert float(row_of(table, "verify")["µs"]) == 1200 / mhz
    assert ("met in Vivado (200 MHz)" in table.caption) == (mhz == 200)
    rate = rates.of_service(report, "default", rates.VERIFYING, 512)["without_host"]
    assert rate.value == 1e6 * mhz / 500


def test_a_routed_clock_is_marked_as_routed(build):
    routed = {"sources": layout.open_flow_sources("verify"), "preset": "default", "tool": "nextpnr"}
    routed |= {"part": "LFE5U", "mhz": 80, "target_mhz": 75}
    write_json(build.root / "route/ecp5/verify.json", routed | {"resources": {"LUT4": 5000}})
    (section,) = sections.routed(collect(build.root, ["default"], ["verify"]))
    row = row_of(section.blocks[0], "verify")
    assert (row["routed MHz"], row["cells"]) == ("80", "5,000 LUT4")
    assert "routed (nextpnr)" in section.blocks[0].caption


def test_a_folder_loses_only_earlier_reports(build, tmp_path, capsys):
    words = ["report", "--core", "presign", "--no-baseline", "--out", str(out := tmp_path / "out")]
    assert main(words) == main(words) == 0
    assert json.loads((out / "report.json").read_text())["version"] == 1
    (out / "report.md").unlink()
    (out / "report.tex").write_text("my paper")
    assert main(words) == 2
    assert "report.tex: already exists" in capsys.readouterr().err
    assert (out / "report.tex").read_text() == "my paper" and not (out / "report.md").exists()


def test_text_stays_text_in_latex():
    assert latex.escape("a_b 5 % \\input{x} σ") == r"a\_b 5 \% $\backslash$input\{x\} U+03C3"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs texlive-latex-recommended")
def test_the_latex_compiles(build, tmp_path):
    odd = "[*" + "".join(map(chr, range(128))) + "µ×†±σ"
    shown = [
        *outline.main_tables(gather(build)),
        Section(odd, [Table([odd], [[odd]] * 33, 1, odd)]),
    ]
    (tmp_path / "report.tex").write_text(latex.to_latex(shown, "a title"))
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "report.tex"]
    done = subprocess.run(command, cwd=tmp_path, input=b"", capture_output=True, check=False)
    assert done.returncode == 0, done.stdout[-1000:]

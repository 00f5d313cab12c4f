"""`make performance-docs`: puts the current figures into docs/performance.* and the README."""

import re
import sys
from pathlib import Path

from falcon_hls.build import sources
from falcon_hls.report import breakdown, plots, render, sections
from falcon_hls.report.collect import collect
from falcon_hls.report.document import Section
from falcon_hls.report.files import ReportError, read_text, write_json, write_text
from falcon_hls.report.model import Report
from falcon_hls.spec.cores import CORES
from falcon_hls.spec.errors import FalconError

_GENERATED = re.compile(r"(<!-- figures: .*? -->\n).*?(<!-- end of figures -->)", re.DOTALL)


def _documented(report: Report) -> list[Section]:
    profiles = breakdown.profiles(report, report.presets[:1])
    return [*sections.overview(report), *profiles, sections.inputs(report)]


def pages(report: Report, checkout: Path) -> dict[Path, str]:
    """Each page, with the report's figures between its marker comments."""
    headline = render.markdown_table(sections.headline_table(report, report.presets[0]))
    plot = "![LUTs against latency, beside the published designs](docs/plots/area-latency.svg)"
    figures = {
        checkout / "docs" / "performance.md": render.to_markdown(_documented(report)),
        checkout / "README.md": f"{headline}\n\n{plot}\n",
    }
    return {path: _fill(path, text) for path, text in figures.items()}


def _fill(path: Path, figures: str) -> str:
    page, count = _GENERATED.subn(lambda old: f"{old[1]}\n{figures}\n{old[2]}", read_text(path))
    if count != 1:
        raise ReportError(
            f"{path}: needs one `<!-- figures: ... -->` and `<!-- end of figures -->`"
        )
    return page


def publish(report: Report, checkout: Path) -> None:
    if report.problems:
        raise ReportError(report.problems[0])
    for core in report.cores:
        if report.get("rtl", report.presets[0], core, None, "pinned_cycles").value is None:
            raise ReportError(f"{core} has no cycles to document: run `make measure` first")
    docs = checkout / "docs"
    filled = pages(report, checkout)
    plots.write(report, _documented(report), docs)
    write_json(docs / "performance.json", report.to_json())
    for path, page in filled.items():
        write_text(path, page)


def updated(documented: Report, measured: Report) -> Report:
    """What has not been measured on today's sources keeps its documented figures."""
    current = {key: each for key, each in measured.figures.items() if each.status == "current"}
    renewed = {key[:3] for key in current}
    kept = {key: each for key, each in documented.figures.items() if key[:3] not in renewed}
    report = Report(documented.presets, measured.cores, measured.figures | kept | current)
    report.tools, report.problems = documented.tools | measured.tools, measured.problems
    report.details = documented.details
    for source, preset, core in renewed:
        if source in ("rtl", "yosys"):
            report.detail(preset, core).update(measured.detail(preset, core))
    return report


def main() -> int:
    report = collect(sources.build_root(), sources.PRESETS, CORES)
    report.figures = {key: each for key, each in report.figures.items() if key.source != "csim"}
    report.tools.pop("csim", None)
    try:
        report = updated(Report.load(Path("docs/performance.json")), report)
        publish(report, Path.cwd())
    except (FalconError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    if stale := {f"{k.core} ({k.preset})" for k, each in report.figures.items() if each.stale}:
        print(f"marked as stale: {', '.join(sorted(stale))}", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(main())

"""Puts the shipped figures into docs/performance.md and the README."""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path

from falcon_hls.build import selection
from falcon_hls.report import (
    breakdown,
    glance,
    overlays,
    plots,
    rates,
    render,
    rivalry,
    sections,
    shipped,
)
from falcon_hls.report.document import Plot, Section
from falcon_hls.report.files import ReportError, read_text, write_text
from falcon_hls.report.model import LARGE, Report
from falcon_hls.spec.cores import DEFAULT_CORES
from falcon_hls.spec.interface import DEGREES

_GENERATED = re.compile(r"(<!-- figures: .*? -->\n).*?(<!-- end of figures -->)", re.DOTALL)
_HEADLINE_CORES = (*DEFAULT_CORES, "sign_batch", "sign_dyn")
# What ships: the presets, and each other build that an offered overlay has.
_NAMED = (m.preset for each in overlays.FOR_KV260 for m in overlays.members(each, "default"))
PRESETS = tuple(dict.fromkeys([*selection.PRESETS, *_NAMED]))


def _builds(report: Report, cores: Sequence[str]) -> list[tuple[str, str]]:
    """Each core in the first preset, and after it its large form."""
    first = report.presets[0]
    pairs = ((preset, core) for core in cores if core in report.cores for preset in (first, LARGE))
    return [pair for pair in pairs if report.has_row(*pair)]


def _documented(report: Report) -> list[Section]:
    """The long tables of peers, profiles and loops are left to `make report`."""
    first = report.presets[0]
    presets = [preset for preset in report.presets if preset in selection.PRESETS]
    results = glance.results(report, _builds(report, report.cores), DEGREES)
    plot = Plot("area-latency", "LUTs against time at Falcon-512, beside the published designs")
    shown = [
        Section("Results", [results, plot]),
        Section("Rates", [*rates.tables(report, first), rates.PLOT]),
        rivalry.against_software(report, [first, LARGE]),
        *sections.headlines(report, presets),
        Section("Area", [*overlays.tables(report)]),
        *sections.routed(report),
        *breakdown.phases(report),
        Section("Distribution of cycles", [sections.cycles_table(report, presets)]),
        sections.memory(report),
    ]
    if any(map(report.has, ("vitis", "cosim", "vivado"))):
        shown.append(sections.vendor_tools(report))
    if report.has("board"):
        shown.append(sections.on_device(report, "board"))
    tools = sections.inputs(report)
    tools.blocks[:0] = [_commits(report), *sections.carried_over(report)]
    return [*shown, tools]


def _commits(report: Report) -> str:
    kept = [
        each
        for preset, core in itertools.product(report.presets, report.cores)
        for each in report.settings(preset, core).values()
    ]
    commits = sorted({each["commit"] + " with edits" * bool(each["edited"]) for each in kept})
    tools = sorted({tool for each in kept for tool in each["tools"].values()})
    return f"Commits: {', '.join(commits) or 'not recorded'}. Tools: {'; '.join(tools) or 'below'}."


def pages(report: Report, checkout: Path) -> dict[Path, str]:
    """Each page, with the report's figures between its marker comments."""
    first_screen = [glance.results(report, _builds(report, _HEADLINE_CORES), [512])]
    first_screen += [table for table in [rates.headline(report, report.presets[0])] if table.rows]
    figures = {
        checkout / "docs" / "performance.md": render.to_markdown(_documented(report)),
        checkout / "README.md": "\n\n".join(map(render.markdown_table, first_screen)) + "\n",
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
    texts = pages(report, checkout)
    for name, svg in plots.draw(report, _documented(report)).items():
        texts[checkout / "docs" / "plots" / f"{name}.svg"] = svg
    texts[checkout / "host/falcon_hls/report" / shipped.PATH.name] = shipped.to_text(report)
    for path, text in texts.items():
        write_text(path, text)

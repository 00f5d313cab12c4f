"""The report's plots, as SVG."""

import functools
import importlib.util
import io
import itertools
import math
import textwrap
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from falcon_hls.report import peers, timeline
from falcon_hls.report.document import STALE_MARK, Plot, Section
from falcon_hls.report.files import write_text
from falcon_hls.report.model import Report
from falcon_hls.report.profile import TOGETHER
from falcon_hls.spec.errors import SetupError
from falcon_hls.spec.interface import DEGREES

BLUE, GREEN, ORANGE, PURPLE, GREY = "#0072b2", "#009e73", "#d55e00", "#8e5ea2", "#555555"
_STYLE = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,  # names come from reports
    "svg.fonttype": "none",
    "svg.hashsalt": "falcon-hls",  # the same bytes on every run
}
_PEER_STYLES = {
    "hls": ("published HLS design", ORANGE, "s"),
    "rtl": ("hand-written RTL, published", PURPLE, "D"),
}
_PROFILE_BARS = 10
_PANELS_A_ROW = 4
_TIMELINE_ROWS = 24
_TIMELINE_PIXELS = 400
_PRESET_COLOURS = (BLUE, GREEN, "#56b4e9", "#e69f00", "#cc79a7", "#000000")


def require_matplotlib() -> None:
    if not importlib.util.find_spec("matplotlib"):
        raise SetupError("plots need matplotlib: pip install 'falcon-hls[report]'")


def to_svg(draw: Callable[[Any], None]) -> str:
    require_matplotlib()
    import matplotlib
    from matplotlib.figure import Figure

    svg = io.StringIO()
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        draw(figure := Figure(layout="constrained"))
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return svg.getvalue()


def write(report: Report, sections: Iterable[Section], folder: Path) -> dict[str, str]:
    """The sections' plots by name, each also as plots/NAME.svg in the folder."""
    drawn = {}
    for name in [b.name for each in sections for b in each.blocks if isinstance(b, Plot)]:
        drawn[name] = to_svg(functools.partial(_draw, report, name))
        write_text(folder / "plots" / f"{name}.svg", drawn[name])
    return drawn


def _draw(report: Report, name: str, figure: Any) -> None:
    if name == "area-latency":
        _area_latency(figure, report)
    elif name == "keygen-candidates":
        _candidates(figure, report)
    else:
        kind, rest = name.split("-", 1)
        preset, core = rest.rsplit("-", 1)
        if kind == "timeline":
            _timeline(figure, report.detail(preset, core)["timeline"])
        else:
            _profile(figure, report.detail(preset, core)["profiles"])


def label_decades(axes: Any) -> None:
    """Only powers of ten have labels, so a logarithmic axis must reach two of them."""
    left, right = axes.get_xlim()
    if right < 10 * left:
        axes.set_xlim(10 ** math.floor(math.log10(left)), 10 ** math.ceil(math.log10(right)))
    axes.xaxis.set_major_formatter(lambda value, _: f"{value:,.10g}")
    axes.xaxis.set_minor_formatter("")


def _points(axes: Any, points: dict[int, Any], label: str, colour: str, marker: str) -> None:
    """Falcon-512 filled and Falcon-1024 hollow, joined by a line."""
    axes.plot(*zip(*points.values(), strict=True), color=colour, linewidth=1, label=label)
    for degree, point in points.items():
        face = colour if degree == min(DEGREES) else "white"
        axes.plot(*point, marker, color=colour, markerfacecolor=face, markersize=7)


def _area_latency(figure: Any, report: Report) -> None:
    """Latency is not what sign_batch is for."""
    cores = [core for core in report.cores if core != "sign_batch"] or report.cores
    columns = min(len(cores), _PANELS_A_ROW)
    rows = math.ceil(len(cores) / columns)
    figure.set_size_inches(10, 0.9 + 2.8 * rows)
    panels = [figure.add_subplot(rows, columns, 1 + index) for index in range(len(cores))]
    for axes, core in zip(panels, cores, strict=True):
        stale = False
        for preset, colour in zip(report.presets, itertools.cycle(_PRESET_COLOURS)):
            lut = report.get("yosys", preset, core, None, "lut").value
            times = {n: report.get("rtl+yosys", preset, core, n, "time_us") for n in DEGREES}
            stale |= any(time.stale for time in times.values())
            if points := {n: (t.value, lut / 1000) for n, t in times.items() if t.value and lut}:
                _points(axes, points, f"{preset} (simulated, estimated)", colour, "o")
        of_core = [peer for peer in peers.published() if peer.core == core]
        for kind, style in _PEER_STYLES.items():
            theirs = {
                p.degree: (p.time_us, p.lut / 1000) for p in of_core if p.kind == kind and p.lut
            }
            if theirs:
                _points(axes, theirs, *style)
        if software := peers.quickest(core, min(DEGREES), "software"):
            label = "the quickest published processor, Falcon-512"
            axes.axvline(software.time_us, color=GREY, linestyle=":", linewidth=1, label=label)
        axes.set(title=core + STALE_MARK * stale, xscale="log", xlabel="latency, µs")
        axes.margins(0.15)
        label_decades(axes)
        axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
        axes.grid(alpha=0.25)
    for axes in panels[::columns]:
        axes.set_ylabel("thousand LUTs")
    handles = {
        label: handle
        for axes in panels
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    title = "Filled: Falcon-512. Hollow: Falcon-1024. Lower left is better."
    figure.legend(
        handles.values(), handles, loc="outside lower center", ncols=3, frameon=False, title=title
    )


def _candidates(figure: Any, report: Report) -> None:
    figure.set_size_inches(8, 3.4)
    axes = figure.subplots()
    for preset, marker in zip(report.presets, itertools.cycle("ox+1")):
        by_degree = report.detail(preset, "keygen").get("rejected", {})
        for (degree, runs), colour in zip(by_degree.items(), itertools.cycle((BLUE, ORANGE))):
            points = [(rejected, cycles / 1e6) for rejected, cycles in runs]
            label = f"Falcon-{degree}, {preset} preset, {len(runs)} keys"
            axes.plot(*zip(*points, strict=True), marker, color=colour, alpha=0.6, label=label)
    axes.set(xlabel="rejected candidates", ylabel="million cycles (simulated)")
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.set_ylim(bottom=0)
    axes.grid(alpha=0.25)
    axes.legend(frameon=False)


def _profile(figure: Any, by_degree: dict[str, Any]) -> None:
    degree = min(by_degree, key=int)
    total, parts = by_degree[degree]["cycles"], by_degree[degree]["parts"]
    shown = [(name, cycles) for name, cycles in parts[:_PROFILE_BARS]]
    if rest := parts[_PROFILE_BARS:]:
        shown.append(("(the rest)", sum(cycles for _, cycles in rest)))
    figure.set_size_inches(9, 0.8 + 0.32 * len(shown))
    axes = figure.subplots()
    colours = [GREEN if TOGETHER in name else BLUE for name, _ in shown]
    bars = axes.barh(range(len(shown)), [cycles for _, cycles in shown], color=colours)
    axes.bar_label(bars, [f"{100 * cycles / total:.1f} %" for _, cycles in shown], padding=3)
    labels = [textwrap.fill(name, 52, max_lines=2, placeholder=" …") for name, _ in shown]
    axes.set_yticks(range(len(shown)), labels)
    axes.invert_yaxis()
    axes.margins(x=0.1, y=0.02)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set_xlabel(f"simulated cycles, of {total:,} at Falcon-{degree}; green: units overlap")


def _timeline(figure: Any, job: dict[str, Any]) -> None:
    def busy(unit: dict[str, Any]) -> int:
        return sum(end - start for start, end in unit["spans"])

    busiest = {unit["name"] for unit in sorted(job["units"], key=busy)[-_TIMELINE_ROWS:]}
    shown = [unit for unit in job["units"] if unit["name"] in busiest]
    figure.set_size_inches(9, 0.9 + 0.22 * len(shown))
    axes = figure.subplots()
    for row, unit in enumerate(shown):
        spans = timeline.coarsened(unit["spans"], job["cycles"] / _TIMELINE_PIXELS)
        axes.broken_barh([(start, end - start) for start, end in spans], (row - 0.35, 0.7), fc=BLUE)
    axes.set_yticks(range(len(shown)), [unit["name"][-52:] for unit in shown])
    axes.set(xlim=(0, job["cycles"]), xlabel="simulated cycles")
    axes.invert_yaxis()
    axes.margins(y=0.01)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.grid(axis="x", alpha=0.25)

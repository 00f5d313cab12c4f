"""The plots of area against time and against rate, beside the peers."""

import itertools
import math
from typing import Any

from falcon_hls.report import glance, overlays, peers, rates
from falcon_hls.report.document import DERIVED_MARK, STALE_MARK
from falcon_hls.report.model import Report, core_name, name_of, shipped_twin
from falcon_hls.spec.interface import DEGREES

BLUE, GREEN, ORANGE, PURPLE, GREY = "#0072b2", "#009e73", "#d55e00", "#8e5ea2", "#555555"
_PRESET_COLOURS = (BLUE, GREEN, "#56b4e9", "#e69f00", "#cc79a7", "#000000")
_PEER_STYLES = {
    "hls": (f"{peers.HLS_DESIGN}, HLS", ORANGE, "s"),
    "rtl": ("hand-written RTL", PURPLE, "D"),
}
_PANELS_A_ROW = 4
# Where a point's name may stand: an offset in points, and the text's alignment.
_SIDES = (
    ((6, -3), "left"),
    ((-6, -3), "right"),
    ((0, 6), "center"),
    ((0, -12), "center"),
    ((4, -11), "left"),
    ((4, 5), "left"),
)
_DERIVED = f"{DERIVED_MARK}: derived, not quoted."

Place = tuple[float, float]  # microseconds, thousands of LUTs


def label_decades(axes: Any) -> None:
    """Only powers of ten have labels, so a logarithmic axis must reach two of them."""
    left, right = axes.get_xlim()
    if right < 10 * left:
        axes.set_xlim(10 ** math.floor(math.log10(left)), 10 ** math.ceil(math.log10(right)))
    axes.xaxis.set_major_formatter(lambda value, _: f"{value:,.10g}")
    axes.xaxis.set_minor_formatter("")


def _place(report: Report, preset: str, core: str, degree: int) -> Place | None:
    time = glance.cycles_and_time(report, preset, core, degree)[1].value
    lut = report.get("yosys", preset, core, None, "lut").value
    return (time, lut / 1000) if time and lut else None


def _stale_mark(report: Report, preset: str, core: str) -> str:
    return STALE_MARK * any(
        glance.cycles_and_time(report, preset, core, n)[1].stale for n in DEGREES
    )


def _note(axes: Any, text: str, place: Place, offset: Place = (6, -3), **style: Any) -> None:
    axes.annotate(text, place, offset, textcoords="offset points", **{"fontsize": 8} | style)


def _name_points(axes: Any, names: dict[Place, str]) -> None:
    """Each name goes to the side of its point where it covers least. The layout must be final."""
    axes.figure.draw_without_rendering()
    points = [xy for line in axes.lines for xy in axes.transData.transform(line.get_xydata())]
    taken: list[Any] = []
    for place, name in names.items():
        note = axes.annotate(name, place, (0, 0), textcoords="offset points", fontsize=8)
        note.set_in_layout(False)
        tried: list[tuple[Any, ...]] = []
        for offset, align in _SIDES:
            note.set(position=offset, ha=align)
            box = note.get_window_extent()
            covered = box.count_overlaps(taken) + box.padded(4).count_contains(points)
            covered += not axes.bbox.x0 < box.x0 < box.x1 < axes.bbox.x1
            tried.append((covered, len(tried), box))
        _, side, box = min(tried)
        note.set(position=_SIDES[side][0], ha=_SIDES[side][1])
        taken.append(box)


def _legend(figure: Any, title: str, columns: int) -> None:
    """Each label once, however many panels have it."""
    handles = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    style = {"loc": "outside lower center", "frameon": False, "ncols": columns}
    figure.legend(handles.values(), handles, title=title, **style)


def _finish(axes: Any) -> None:
    axes.set_xscale("log")
    axes.autoscale()
    axes.margins(0.12)
    label_decades(axes)
    axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
    axes.grid(alpha=0.25)


def all_cores(figure: Any, report: Report) -> None:
    """The rows of the summary, each joined to the published designs of the same job."""
    figure.set_size_inches(5.2, 4.6)
    axes = figure.subplots()
    colours = dict(zip(report.presets, itertools.cycle(_PRESET_COLOURS)))
    names: dict[Place, str] = {}
    for preset, core in glance.builds(report):
        twin = shipped_twin(preset)
        shown = {
            each: at for each in (twin, preset) if each and (at := _place(report, each, core, 512))
        }
        if preset not in shown:
            continue
        for each, place in shown.items():
            size = 9 if each == twin else 6  # so that yours leaves an equal one in view
            axes.plot(*place, "o", color=colours[each], ms=size, label=name_of(each, "your "))
        names[place] = core_name(preset, core) + _stale_mark(report, each, core)
        for peer in peers.of(core, 512, *_PEER_STYLES) if core == peers.job_of(core) else ():
            if peer.lut:
                label, colour, marker = _PEER_STYLES[peer.kind]
                theirs = peer.time_us, peer.lut / 1000
                axes.plot(*theirs, marker, color=colour, label=label + peer.mark("time_us", "lut"))
                axes.plot(*zip(place, theirs, strict=True), ":", color=colour, lw=0.8, zorder=1)
    axes.set(xlabel="µs for a job, without the host", ylabel="thousand LUTs")
    _finish(axes)
    _legend(figure, "Lower left is better. A line joins designs of one job.", 2)
    _name_points(axes, names)


def _degrees(axes: Any, points: dict[int, Place], label: str, colour: str, marker: str) -> None:
    """Falcon-512 filled and Falcon-1024 hollow, joined by a line."""
    axes.plot(*zip(*points.values(), strict=True), color=colour, linewidth=1, label=label)
    for degree, point in points.items():
        face = colour if degree == min(DEGREES) else "white"
        axes.plot(*point, marker, color=colour, markerfacecolor=face, markersize=7)


def _one_core(axes: Any, report: Report, core: str) -> None:
    for preset, colour in zip(report.presets, itertools.cycle(_PRESET_COLOURS)):
        if points := {n: at for n in DEGREES if (at := _place(report, preset, core, n))}:
            _degrees(axes, points, name_of(preset, "your "), colour, "o")
    for kind, style in _PEER_STYLES.items():
        sized = {
            p: (p.time_us, p.lut / 1000) for n in DEGREES for p in peers.of(core, n, kind) if p.lut
        }
        if sized:
            _degrees(axes, {peer.degree: place for peer, place in sized.items()}, *style)
        for peer, place in sized.items():
            _note(axes, peer.mark("time_us", "lut"), place, fontsize=12)
    if software := peers.best(report, report.presets[0], core, min(DEGREES), "software"):
        label = "the best processor, Falcon-512"
        axes.axvline(software.time_us, color=GREY, linestyle=":", linewidth=1, label=label)
        _note(axes, software.mark("time_us"), (software.time_us, 0), (2, 2), fontsize=12)
    stale = max(_stale_mark(report, preset, core) for preset in report.presets)
    axes.set(title=core + stale, xlabel="µs each, in a batch" if core == "sign_batch" else "µs")
    _finish(axes)


def by_core(figure: Any, report: Report) -> None:
    columns = min(len(report.cores), _PANELS_A_ROW)
    rows = math.ceil(len(report.cores) / columns)
    figure.set_size_inches(10, 0.9 + 2.6 * rows)
    for index, core in enumerate(report.cores):
        _one_core(axes := figure.add_subplot(rows, columns, 1 + index), report, core)
        axes.set_ylabel("thousand LUTs" * (index % columns == 0))
    _legend(figure, f"Filled: Falcon-512. Hollow: Falcon-1024. Lower left is better. {_DERIVED}", 4)


def _rate_lines(axes: Any, core: str) -> None:
    """Every GPU, and the best processor core."""
    for peer in filter(None, [*peers.of(core, 512, "gpu"), peers.quickest(core, 512, "software")]):
        gpu = peer.kind == "gpu"
        style = {"color": ORANGE if gpu else GREY, "linestyle": "--" if gpu else ":"}
        axes.axhline(peer.rate, lw=1, label="a GPU" if gpu else "a processor core", **style)
        at_the_left = {"xycoords": ("axes fraction", "data"), "color": style["color"]}
        _note(axes, peer.name + peer.rate_mark, (0, peer.rate), (4, 3), **at_the_left)


def rate(figure: Any, report: Report) -> None:
    figure.set_size_inches(10, 4.8)
    signing, verifying = figure.subplots(1, 2)
    for preset, colour in zip(report.whole_presets(), itertools.cycle(_PRESET_COLOURS)):
        for service, degree, found in rates.measured(report, preset):
            used = overlays.usage(report, service.overlay, preset)
            if used and degree == 512 and service.stages[0][1] != "batch_keys":
                axes = signing if service.signs else verifying
                area = (used["lut"].value or 0) / 1000
                alone, hosted = found["without_host"], found["with_host_one_call"]
                axes.plot([area, area], [alone.value, hosted.value], color=colour, lw=0.8)
                axes.plot(area, alone.value, "o", color=colour, label=name_of(preset, "your "))
                axes.plot(area, hosted.value, "o", color=colour, markerfacecolor="white")
                name = core_name(*service.members(preset)[0]) if service.signs else service.overlay
                _note(axes, name + STALE_MARK * alone.stale, (area, alone.value or 0))
    for axes, core, jobs in (
        (signing, "sign_tree", "signatures"),
        (verifying, "verify", "verifications"),
    ):
        _rate_lines(axes, core)
        axes.set(yscale="log", xlabel="thousand LUTs of the overlay", ylabel=f"{jobs} a second")
        axes.set_xlim(0, 1.25 * axes.get_xlim()[1])
        axes.yaxis.get_major_locator().set_params(subs=(1, 2, 5))
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.yaxis.set_minor_formatter("")
        axes.grid(alpha=0.25)
    title = (
        "Falcon-512, one key, simulated. Filled: without the host. Hollow: with it, in one call."
    )
    _legend(figure, f"{title} Upper left is better. {_DERIVED}", 4)

"""The results at a glance: each core beside the best processor and the best hardware."""

from collections.abc import Iterator, Sequence

from falcon_hls.report import peers
from falcon_hls.report.document import Plot, Section, Table, legend, number, show
from falcon_hls.report.model import (
    MISSING,
    RESOURCES,
    SHIPPED,
    Figure,
    Report,
    core_name,
    is_large,
    name_of,
    shipped_twin,
    whole,
)
from falcon_hls.spec.cores import ONLINE_CORES, degrees_of

_RIVALS = {
    "best processor": ("software",),
    "best hardware": ("hls", "rtl"),
    peers.HLS_DESIGN: ("hls",),
}
_SHOWN_RESOURCES = ("lut", "dsp", "bram36", "uram")


def cycles_and_time(report: Report, preset: str, core: str, degree: int) -> tuple[Figure, Figure]:
    """Of one job. sign_batch is for batches, so its figures are for each signature of one."""
    cycles, time = (
        ("batch_cycles", "batch_time_us") if core == "sign_batch" else ("cycles_mean", "time_us")
    )
    where = preset, core, degree
    return report.get("rtl", *where, cycles), report.timed(*where, time)


def builds(report: Report) -> list[tuple[str, str]]:
    """Each preset in which the user has measured a core, and a shipped one if none has a time."""
    found = []
    for core in report.cores:
        measured = [preset for preset in report.presets if report.has_measured(preset, core)]
        own = [preset for preset in measured if not preset.startswith(SHIPPED)]
        if not any(cycles_and_time(report, preset, core, 512)[1].value for preset in own):
            others = [preset for preset in measured if preset not in own]
            own += dict.fromkeys([*others[:1], *filter(is_large, others)])
        found += [(preset, core) for preset in own or report.presets[:1]]
    return found


def rivals(report: Report, preset: str, core: str, degree: int) -> Iterator[peers.Peer | None]:
    for kinds in _RIVALS.values():
        yield peers.best(report, preset, core, degree, *kinds)


def with_change(ours: Figure, shipped: Figure) -> str:
    if not (ours.value and shipped.value):
        return show(ours)
    return f"{show(ours)} ({100 * (ours.value / shipped.value - 1):+.1f} %)"


def _speed_up(peer: peers.Peer | None, time: Figure) -> str:
    if not peer:
        return number(None)
    ratio = peers.ratio(peer.time_us, time)
    lost = ratio.value is not None and ratio.value < 1
    return show(ratio, "×" + peer.mark("time_us")) + " loss" * lost


def results(report: Report, chosen: Sequence[tuple[str, str]], degrees: Sequence[int]) -> Table:
    """`chosen` pairs a preset with a core."""
    rows = []
    cited: dict[str, dict[str, list[str]]] = {heading: {} for heading in _RIVALS}
    labelled = len({whole(preset) for preset, _ in chosen}) > 1
    for preset, core in chosen:
        for degree in filter(degrees.__contains__, degrees_of(core)):
            twin = shipped_twin(preset)
            cycles, time = cycles_and_time(report, preset, core, degree)
            shipped_time = cycles_and_time(report, twin, core, degree)[1] if twin else MISSING
            used = [report.get("yosys", preset, core, None, name) for name in _SHOWN_RESOURCES]
            shipped_lut = report.get("yosys", twin, core, None, "lut") if twin else MISSING
            job = f"{core} {degree}" if len(degrees) > 1 else core
            row = [core_name(preset, core) + job.removeprefix(core)]
            row += [*[name_of(whole(preset), "your ")] * labelled, with_change(time, shipped_time)]
            for heading, peer in zip(_RIVALS, rivals(report, preset, core, degree), strict=True):
                row.append(_speed_up(peer, time))
                if peer and job not in (jobs := cited[heading].setdefault(peer.name, [])):
                    jobs.append(job)
            rows.append(
                [*row, show(cycles), with_change(used[0], shipped_lut), *map(show, used[1:])]
            )
    whose = "" if labelled or not chosen else f"Build: {name_of(whole(chosen[0][0]))}. "
    caption = [
        f"{whose}Cycles are simulated, and resources estimated by Yosys. Times are at "
        f"{_clocks(report, chosen)}, without the host's. ×: the peer's published time over ours."
    ]
    if any("%" in cell for row in rows for cell in row):
        caption.append("%: yours against the figure that ships with Falcon HLS.")
    if any(core == "sign_batch" for _, core in chosen):
        caption.append("sign_batch: for each signature of a batch.")
    caption += [_whose(heading, cited[heading]) for heading in list(_RIVALS)[:2] if cited[heading]]
    if any(core in ONLINE_CORES for _, core in chosen) and 512 in degrees:
        caption.append("The online cores' only peer is their authors' proof of concept.")
    header = ["core", *["build"] * labelled, "µs", *_RIVALS, "cycles"]
    header += [RESOURCES[name] for name in _SHOWN_RESOURCES]
    return Table(header, rows, 1 + labelled, " ".join([*caption, legend(rows)]).strip())


def _clocks(report: Report, chosen: Sequence[tuple[str, str]]) -> str:
    found: dict[str, set[float]] = {}
    for preset, core in chosen:
        if mhz := report.clock(preset, core).value:
            met = report.get("vivado", preset, core, None, "met_mhz").value
            kind = "the clock met in Vivado" if met else "the estimated clock"
            found.setdefault(kind, set()).add(mhz)
    named = [f"{kind} ({' or '.join(map(number, sorted(found[kind])))} MHz)" for kind in found]
    return " or ".join(named) or "the estimated clock"


def _whose(heading: str, rows_by_peer: dict[str, list[str]]) -> str:
    *others, usual = sorted(rows_by_peer, key=lambda name: len(rows_by_peer[name]))
    named = [f"{name} for {', '.join(rows_by_peer[name])}" for name in others]
    names = "; ".join([*named, "otherwise " * bool(named) + usual])
    return f"{heading.capitalize()}: {names.rstrip('.')}."


def summary(report: Report) -> Section:
    """The first screen, and all that the terminal shows."""
    plot = Plot("area-latency", "LUTs against time for each core, beside the published designs")
    return Section(
        "How the cores compare at Falcon-512", [results(report, builds(report), [512]), plot]
    )

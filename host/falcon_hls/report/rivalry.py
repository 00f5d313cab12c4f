"""The report's tables that set these cores beside published designs and software."""

import itertools
from collections.abc import Iterator, Sequence

from falcon_hls.report import glance, peers, rates
from falcon_hls.report.document import DERIVED_MARK, Plot, Section, Table, legend, number, show
from falcon_hls.report.model import MISSING, ORIGINS, RESOURCES, Figure, Report, name_of
from falcon_hls.spec.cores import DEFAULT_CORES, ONLINE_CORES, degrees_of
from falcon_hls.spec.interface import DEGREES


def _area_time(lut: Figure, time: Figure) -> Figure:
    """In LUTs times milliseconds."""
    if not (lut.value and time.value):
        return MISSING
    return Figure(lut.value * time.value / 1000, "stale" if lut.stale or time.stale else "current")


def beside_hls_design(report: Report) -> Iterator[Section]:
    """The paper's Table 1, column for column."""
    rows = []
    for core, degree in itertools.product(
        filter(DEFAULT_CORES.__contains__, report.cores), DEGREES
    ):
        peer = peers.hls_design(core, degree)
        theirs = [peer.shown(name) for name in ("cycles", "mhz", "time_us", *RESOURCES)]
        area_time = number((peer.lut or 0) * peer.time_us / 1000) + DERIVED_MARK
        rows.append([core, str(degree), peer.name, *theirs, area_time, "", ""])
        for preset in (each for each in report.presets if report.has_measured(each, core)):
            where = preset, core, degree
            time = report.timed(*where, "time_us")
            used = [report.get("yosys", *where, name) for name in RESOURCES]
            ours = [report.get("rtl", *where, "cycles_mean"), report.clock(preset, core), time]
            ratios = peers.ratios(report, preset, peer)
            cells = [*map(show, [*ours, *used, _area_time(used[0], time)])]
            cells += [show(ratios[name], "×") for name in ("time", "area_time")]
            rows.append(["", "", name_of(preset, "your "), *cells])
    if rows:
        header = ["core", "degree", "design", "cycles", "MHz", "µs", *RESOURCES.values()]
        header += ["LUT × ms", "time ratio", "LUT × time ratio"]
        caption = (
            f"{peer.citation} {peer.note} Our cycles are simulated, and our clock is "
            f"{report.clock_origin}. Ratios: theirs over ours. {legend(rows)}"
        )
        yield Section(f"Beside Table 1 of {peer.name}", [Table(header, rows, 3, caption)])


def _cited(report: Report) -> Iterator[peers.Peer]:
    """Those that a table of this report shows."""
    for preset, core in itertools.product(report.presets, report.cores):
        for degree in degrees_of(core):
            yield from filter(None, glance.rivals(report, preset, core, degree))
            yield from peers.of(core, degree) if core != "sign_batch" else ()
    for preset in report.presets:
        yield from rates.rivals(report, preset)
    yield from peers.samplers() if "sign_tree" in report.cores else ()


def against_peers(report: Report) -> Section:
    rows = []
    for (preset, core), degree in itertools.product(glance.builds(report), DEGREES):
        for peer in peers.of(core, degree) if core == peers.job_of(core) else ():
            theirs = [peer.shown(name) for name in ("cycles", "time_us", *RESOURCES)]
            marks = peer.mark("cycles"), peer.mark("time_us"), peer.mark("time_us", "lut")
            ratios = zip(peers.ratios(report, preset, peer).values(), marks, strict=True)
            rows.append([core, str(degree), peer.name, name_of(preset), *theirs])
            rows[-1] += [show(ratio, f"×{mark}") for ratio, mark in ratios]
    header = ["core", "degree", "peer", "against", "cycles", "µs", *RESOURCES.values()]
    header += ["cycles ratio", "time ratio", "LUT × time ratio"]
    caption = (
        "Each peer's published figures, and their ratio to our simulated cycles at a clock that is "
        f"{report.clock_origin}. Above 1, these cores are ahead. {legend(rows)}"
    )
    plot = Plot("area-latency-by-core", "LUTs against time, for each core, preset and degree")
    return Section("Every peer", [plot, *[Table(header, rows, 4, caption)] * bool(rows)])


def peer_sources(report: Report) -> Section:
    rows = {peer.name: [peer.name, peer.note, peer.citation] for peer in _cited(report)}
    return Section(
        "The peers", [Table(["peer", "not like for like", "source"], [*rows.values()], 3)]
    )


def against_samplers(report: Report) -> Iterator[Section]:
    ours = []
    for preset in report.presets if "sign_tree" in report.cores else ():
        if run := report.detail(preset, "sign_tree").get("phases", {}).get("512"):
            cycles = Figure(run["cycles"].get("sampling", 0) / 512, "stale" if run["stale"] else "")
            mhz = report.clock(preset, "sign_tree")
            ours.append([f"sign_tree, {name_of(preset)}", show(cycles), show(mhz), *["n/a"] * 5])
    theirs = [
        [peer.name, *(peer.shown(name) for name in ("cycles", "mhz", *RESOURCES))]
        for peer in peers.samplers()
    ]
    caption = (
        "Cycles for a pair of samples, rejections included. The peers' are published, for SamplerZ "
        "alone. Ours are the simulated phase of sampling over 512 pairs, which includes the "
        "arithmetic from one pair to the next; that sampler has no size of its own."
    )
    if ours:
        header = ["sampler", "cycles", "MHz", *RESOURCES.values()]
        yield Section("Samplers", [Table(header, ours + theirs, 1, caption)])


def against_software(report: Report, presets: Sequence[str] = ()) -> Section:
    rows = []
    chosen = [(p, c) for p in presets for c in report.cores if report.has_row(p, c)]
    chosen = chosen or glance.builds(report)
    for preset, core in (each for each in chosen if each[1] not in ONLINE_CORES):
        for degree in degrees_of(core):
            ours = glance.cycles_and_time(report, preset, core, degree)[1]
            programs = {"software": "C reference"}
            programs |= {"fndsa": "c-fn-dsa"} if core == "keygen" else {}
            for source, program in programs.items():
                theirs = report.get(source, preset, peers.job_of(core), degree, "time_us")
                ratio = peers.ratio(theirs.value, ours) if theirs.value else MISSING
                machine = report.tool(source, preset) or "not timed yet"
                rows.append([core, str(degree), name_of(preset), f"{program}: {machine}"])
                rows[-1] += [show(theirs), show(ours), show(ratio, "×")]
    header = ["core", "degree", "preset", "software", "its µs", "the core's µs", "time ratio"]
    caption = (
        f"Software: measured, on one thread. The cores: {ORIGINS['rtl']}, at a clock that is "
        f"{report.clock_origin}, without the host's time. Above 1, the core is ahead. c-fn-dsa's "
        "key generator is newer and in fixed point: it makes other Falcon keys from a seed."
    )
    return Section("Software on the same machine", [Table(header, rows, 4, caption)])

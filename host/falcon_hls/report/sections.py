"""The report's tables of cycles, times and resources."""

import itertools
from collections.abc import Iterator, Sequence

from falcon_hls.report import peers
from falcon_hls.report.document import LEGEND, Plot, Section, Table, number, show, yes_or_no
from falcon_hls.report.model import (
    BUDGET_PERCENT,
    MISSING,
    ORIGINS,
    OVERLAY,
    RESOURCES,
    XCZU7EV,
    Figure,
    Report,
)
from falcon_hls.spec.cores import CORES, DEFAULT_CORES, ONLINE_CORES, degrees_of
from falcon_hls.spec.interface import DEGREES

Column = tuple[str, str, str]  # heading, source, metric
_SPREAD = {"min": "min", "mean": "mean", "max": "max", "deviation": "deviation"}


def _columns(source: str, headings: dict[str, str], prefix: str = "") -> list[Column]:
    return [(heading, source, prefix + metric) for metric, heading in headings.items()]


def _origins(columns: Sequence[Column]) -> str:
    headings: dict[str, list[str]] = {}
    for heading, source, _ in columns:
        headings.setdefault(source, []).append(heading)
    if len(headings) == 1:
        return f"Origin: {ORIGINS[columns[0][1]]}."
    return " ".join(f"{', '.join(names)}: {ORIGINS[key]}." for key, names in headings.items())


def _table(
    report: Report,
    columns: Sequence[Column],
    *,
    presets: Sequence[str] = (),
    cores: Sequence[str] = (),
    degrees: Sequence[int | None] = DEGREES,
    complete: bool = False,
) -> Table:
    """A row for each preset, core and degree; unless `complete`, only where the first column is."""
    presets = presets or report.presets
    labelled = [len(presets) > 1, True, None not in degrees]
    rows = []
    for where in itertools.product(presets, cores or report.cores, degrees):
        if where[2] and where[2] not in degrees_of(where[1]):
            continue
        figures = [
            report.get(source, "" if source == "software" else where[0], *where[1:], metric)
            for _, source, metric in columns
        ]
        if complete or figures[0] != MISSING:
            rows.append([*map(str, itertools.compress(where, labelled)), *map(show, figures)])
    labels = list(itertools.compress(("preset", "core", "degree"), labelled))
    return Table(
        [*labels, *(column[0] for column in columns)], rows, len(labels), _origins(columns)
    )


def headline_table(report: Report, preset: str) -> Table:
    columns = [
        ("cycles", "rtl", "cycles_mean"),
        ("MHz", "yosys", "board_mhz"),
        ("µs", "rtl+yosys", "time_us"),
        *_columns("yosys", {key: RESOURCES[key] for key in ("lut", "ff", "dsp", "bram36")}),
    ]
    table = _table(report, columns, presets=[preset], complete=True)
    table.header += ["published µs", "speed-up"]
    for row in table.rows:
        if row[0] in DEFAULT_CORES:
            peer = peers.hls_design(row[0], int(row[1]))
            row += [number(peer.time_us), show(peers.ratios(report, preset, peer)["time"], "×")]
        else:
            row += [number(None)] * 2
    table.caption += " Published: the HLS design of Schmid et al., ePrint 2023/1885."
    if not set(report.cores) <= set(DEFAULT_CORES):
        table.caption += " It lacks the cores marked n/a."
    if "presign" in report.cores:
        table.caption += " A token takes a keygen and a standard signature besides presign."
    own_cells = (cell for row in table.rows for cell in row[:-2])
    if any(cell.endswith(("†", "missing", "n/a")) for cell in own_cells):
        table.caption += f" {LEGEND}"
    return table


def headlines(report: Report) -> Iterator[Section]:
    for preset in report.presets:
        yield Section(f"Latency and resources: {preset} preset", [headline_table(report, preset)])


def _sum(figures: Sequence[Figure]) -> Figure:
    if any(figure.value is None for figure in figures):
        return MISSING
    total = sum(figure.value or 0 for figure in figures)
    return Figure(total, "stale" if any(figure.stale for figure in figures) else "current")


def budget(report: Report) -> Section:
    columns = [("highest MHz", "yosys", "mhz"), ("target MHz", "flow", "target_mhz")]
    clocks = _table(
        report, [*columns, *_columns("yosys", RESOURCES)], degrees=[None], complete=True
    )
    # No overlay is meant to hold every core. A choice of cores is summed as it is.
    cores = DEFAULT_CORES if tuple(report.cores) == CORES else report.cores
    rows = []
    for preset, (resource, heading) in itertools.product(report.presets, RESOURCES.items()):
        used = _sum([report.get("yosys", preset, core, None, resource) for core in cores])
        share = fits = used
        if used.value is not None:
            percent = 100 * used.value / XCZU7EV[resource]
            share, fits = (
                used._replace(value=percent),
                used._replace(value=percent <= BUDGET_PERCENT),
            )
        available = number(XCZU7EV[resource])
        rows.append([preset, heading, show(used), available, show(share, " %"), yes_or_no(fits)])
    header = ["preset", "resource", "used", "XCZU7EV", "share", f"within {BUDGET_PERCENT} %"]
    caption = f"The sum of {', '.join(cores)}, without the interconnect: {ORIGINS['yosys']}."
    return Section("Clock and budget", [clocks, Table(header, rows, 2, caption)])


def against_peers(report: Report) -> Section:
    section = Section("Peers", [Plot("area-latency", "LUTs against latency, for each core")])
    for preset in report.presets:
        rows = []
        for core, degree in itertools.product(report.cores, DEGREES):
            for peer in peers.published():
                if (peer.core, peer.degree) == (core, degree):
                    theirs = map(number, (peer.cycles, peer.time_us, peer.lut, peer.dsp))
                    ratios = (
                        show(each, "×") for each in peers.ratios(report, preset, peer).values()
                    )
                    rows.append([core, str(degree), peer.name, *theirs, *ratios])
        header = ["core", "degree", "peer", "cycles", "µs", "LUT", "DSP"]
        header += ["cycles ratio", "time ratio", "LUT × time ratio"]
        caption = (
            f"Each peer's published figures, and their ratio to those of the {preset} preset "
            f"({ORIGINS['rtl+yosys']}). Above 1, these cores are ahead."
        )
        section.blocks.append(Table(header, rows, 3, caption))
    sources = {peer.name: [peer.name, peer.note, peer.citation] for peer in peers.published()}
    section.blocks.append(Table(["peer", "not like for like", "source"], [*sources.values()], 3))
    return section


def against_software(report: Report) -> Section:
    columns = [("reference µs", "software", "time_us"), ("core µs", "rtl+yosys", "time_us")]
    preset = report.presets[0]
    table = _table(report, columns, presets=[preset], complete=True)
    table.rows = [row for row in table.rows if row[0] not in ONLINE_CORES]  # it lacks that scheme
    table.header.append("time ratio")
    for row in table.rows:
        theirs = report.get("software", "", row[0], int(row[1]), "time_us")
        ours = report.get("rtl+yosys", preset, row[0], int(row[1]), "time_us")
        row.append(show(peers.ratio(theirs.value, ours) if theirs.value else MISSING, "×"))
    build = report.tools.get("software", "not timed yet")
    table.caption += f" Reference: {build}, one thread. Cores: the {preset} preset."
    return Section("The C reference on the same machine", [table])


def distributions(report: Report) -> Section:
    columns = [("runs", "rtl", "runs"), *_columns("rtl", _SPREAD, "cycles_")]
    section = Section("Distribution of cycles", [_table(report, columns, complete=True)])
    if any("rejected" in cores.get("keygen", {}) for cores in report.details.values()):
        description = "Key generation's cycles against the number of rejected candidates"
        section.blocks.append(Plot("keygen-candidates", description))
    return section


def throughput(report: Report) -> Section:
    batches = [
        ("items", "rtl", "batch_items"),
        ("cycles each", "rtl", "batch_cycles"),
        ("per second", "rtl+yosys", "batch_per_second"),
        ("host's own µs each", "host", "host_us"),
    ]
    hashing = [
        (f"bytes a cycle at {mib} MiB", "rtl", f"bytes_per_cycle_{mib}mib") for mib in (1, 10)
    ]
    tables = [_table(report, batches), _table(report, hashing)]
    return Section("Batches and long messages", [t for t in tables if t.rows] or ["Not run yet."])


def memory(report: Report) -> Section:
    columns = _columns("flow", {"ram_bytes": "RAM", "rom_bytes": "ROM"})
    table = _table(report, columns, degrees=[None], complete=True)
    table.header += [f"reference, {degree}" for degree in DEGREES]
    for row in table.rows:
        core = row[table.text_columns - 1]
        row += [number(peers.reference_bytes(core, degree)) for degree in DEGREES]
    table.caption = (
        "In bytes. RAM, ROM: the block and distributed memories of one core for all its degrees, "
        f"without the bus FIFOs and the arrays that are registers, {ORIGINS['flow']}. "
        "Reference: its published scratch memory, plus the expanded key where it needs one."
    )
    return Section("On-chip memory", [table])


def on_device(report: Report, backend: str) -> Section:
    counted = _columns(backend, _SPREAD, "cycles_") if backend == "board" else []
    calls = [("runs", backend, "runs"), *counted, ("µs a call", backend, "call_us")]
    batch = {
        "batch_items": "items",
        "batch_per_second": "per second",
        "host_us": "host's own µs each",
    }
    tables = [_table(report, calls), _table(report, _columns(backend, batch))]
    title = "On the board" if backend == "board" else "C simulation"
    absent = f"Missing. To measure: falcon-hls bench --backend {backend}"
    return Section(title, [table for table in tables if table.rows] or [absent])


def vendor_tools(report: Report) -> Section:
    cycles = {key: f"{key} cycles" for key in ("min", "mean", "max")}
    vitis = _columns("vitis", RESOURCES | {"mhz": "MHz"}) + _columns("vitis", cycles, "cycles_")
    cosim = [("passed (1 or 0)", "cosim", "passed"), *_columns("cosim", cycles, "cycles_")]
    timing = {
        "met": "timing met (1 or 0)",
        "mhz": "MHz",
        "wns_ns": "WNS (ns)",
        "whs_ns": "WHS (ns)",
    }
    section = Section("Vitis HLS and Vivado")
    for title, columns, cores in (
        ("Vitis HLS synthesis", vitis, report.cores),
        ("Vitis HLS co-simulation", cosim, report.cores),
        ("Vivado utilisation", _columns("vivado", RESOURCES), [*report.cores, OVERLAY]),
        ("Vivado timing", _columns("vivado", timing), [OVERLAY]),
    ):
        table = _table(report, columns, cores=cores, degrees=[None])
        section.blocks.append(table if table.rows else f"{title}: missing.")
    return section


def inputs(report: Report) -> Section:
    rows = [[ORIGINS[source], tool] for source, tool in report.tools.items()]
    blocks: list[str | Table | Plot] = (
        [Table(["origin", "tool or machine"], rows, 2)] if rows else []
    )
    return Section("Tools", [*blocks, LEGEND, *(f"Not read: {each}" for each in report.problems)])


def overview(report: Report) -> list[Section]:
    return [
        *headlines(report),
        budget(report),
        distributions(report),
        throughput(report),
        against_peers(report),
        against_software(report),
        memory(report),
        vendor_tools(report),
        on_device(report, "board"),
    ]


def of_bench(report: Report, backend: str) -> list[Section]:
    own = [distributions(report), throughput(report)] if backend == "rtl" else []
    software = [against_software(report)] if report.has("software") else []
    return [*(own or [on_device(report, backend)]), *software]

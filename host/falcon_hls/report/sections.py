"""The report's tables of cycles, times and resources."""

import itertools
from collections.abc import Iterator, Sequence

from falcon_hls.build import settings
from falcon_hls.report import overlays, peers
from falcon_hls.report.document import LEGEND, Plot, Section, Table, legend, number, show, yes_or_no
from falcon_hls.report.model import (
    BUDGET_PERCENT,
    MISSING,
    ORIGINS,
    OVERLAY,
    RESOURCES,
    SHIPPED,
    Figure,
    Report,
    name_of,
)
from falcon_hls.spec import boards
from falcon_hls.spec.cores import CORES, DEFAULT_CORES, degrees_of
from falcon_hls.spec.interface import DEGREES

Column = tuple[str, str, str]  # heading, source, metric
_SETTINGS = ("commit", "parameters", "clock", "tools")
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
        figures = [report.get(source, *where, metric) for _, source, metric in columns]
        names = name_of(where[0]), *where[1:]
        if (complete and report.has_row(*where[:2])) or figures[0] != MISSING:
            rows.append([*map(str, itertools.compress(names, labelled)), *map(show, figures)])
    labels = list(itertools.compress(("preset", "core", "degree"), labelled))
    return Table(
        [*labels, *(column[0] for column in columns)], rows, len(labels), _origins(columns)
    )


def headline_table(report: Report, preset: str) -> Table:
    columns = [
        ("cycles", "rtl", "cycles_mean"),
        ("MHz", "yosys", "board_mhz"),
        ("µs", "rtl+yosys", "time_us"),
        ("highest MHz", "yosys", "mhz"),
        ("µs at highest", "rtl+yosys", "fastest_time_us"),
        *_columns("yosys", RESOURCES),
    ]
    if any(report.get("vivado", preset, core, None, "met_mhz").value for core in report.cores):
        columns[1:1] = [("MHz met", "vivado", "met_mhz"), ("µs at met", "rtl+vivado", "time_us")]
    table = _table(report, columns, presets=[preset], complete=True)
    table.caption += (
        f" MHz: the fastest clock of the {report.board} that the estimate meets. "
        "Times are for one job alone, without the host's."
    )
    if "presign" in report.cores and report.has_row(preset, "presign"):
        table.caption += " A token takes a keygen and a standard signature besides presign."
    table.caption = f"{table.caption} {legend(table.rows)}".strip()
    return table


def headlines(report: Report, presets: Sequence[str] = ()) -> Iterator[Section]:
    for preset in presets or report.presets:
        section = Section(f"Latency and resources: {name_of(preset)} preset")
        if edited := report.edited(preset):
            section.title += f", with edits to {', '.join(edited)}"
        if preset.startswith(SHIPPED):
            section.blocks.append("These ship with Falcon HLS: they are no run on this machine.")
        section.blocks.append(headline_table(report, preset))
        yield section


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
    board, rows = boards.find(report.board), []
    presets = [each for each in report.presets if all(report.has_row(each, c) for c in cores)]
    for preset, (resource, heading) in itertools.product(presets, RESOURCES.items()):
        used = _sum([report.get("yosys", preset, core, None, resource) for core in cores])
        share, fits, room = used, used, board.resources[resource]
        if used.value is not None:
            share = used._replace(value=100 * used.value / room if room else None)
            fits = used._replace(value=100 * used.value <= BUDGET_PERCENT * room)
        available = number(room)
        rows.append([name_of(preset), heading, show(used), available])
        rows[-1] += [show(share, " %"), yes_or_no(fits)]
    header = ["preset", "resource", "used", board.chip, "share", f"within {BUDGET_PERCENT} %"]
    caption = f"The sum of {', '.join(cores)}, without the interconnect: {ORIGINS['yosys']}."
    summed = [Table(header, rows, 2, caption)] * bool(rows)
    return Section("Clock and budget", [clocks, *summed, *overlays.tables(report)])


def cycles_table(report: Report, presets: Sequence[str] = ()) -> Table:
    columns = [("runs", "rtl", "runs"), *_columns("rtl", _SPREAD, "cycles_")]
    return _table(report, columns, presets=presets, complete=True)


def distributions(report: Report) -> Section:
    section = Section("Distribution of cycles", [cycles_table(report)])
    if any("rejected" in cores.get("keygen", {}) for cores in report.details.values()):
        description = "Key generation's cycles against the number of rejected candidates"
        section.blocks.append(Plot("keygen-candidates", description))
    return section


def throughput(report: Report) -> Section:
    batches = [
        ("items", "rtl", "batch_items"),
        ("cycles each", "rtl", "batch_cycles"),
        ("per second, without the host", "rtl+yosys", "batch_per_second"),
        ("host's own µs each", "host", "host_us"),
    ]
    if report.has("rtl+vivado"):
        batches.insert(3, ("the same at the clock met", "rtl+vivado", "batch_per_second"))
    of_verify = [
        ("cycles each, a key for each item", "rtl", "batch_keys_cycles"),
        ("cycles each, on two instances", "rtl", "batch_pair_cycles"),
    ]
    of_signers = [
        ("host's own µs each, with verification", "host", "host_verified_us"),
        ("the same through the queue", "host", "host_queue_us"),
    ]
    hashing = [
        (f"bytes a cycle at {mib} MiB", "rtl", f"bytes_per_cycle_{mib}mib") for mib in (1, 10)
    ]
    tables = [_table(report, each) for each in (batches, of_signers, of_verify, hashing)]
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
        "batch_per_second": "per second, with the host",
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
    origins = ORIGINS | {SHIPPED + key: f"shipped: {text}" for key, text in ORIGINS.items()}
    rows = [[origins.get(source, source), tool] for source, tool in report.tools.items()]
    blocks: list[str | Table | Plot] = (
        [Table(["origin", "tool or machine"], rows, 2)] if rows else []
    )
    return Section("Tools", [*blocks, LEGEND, *(f"Not read: {each}" for each in report.problems)])


def carried_over(report: Report) -> list[str]:
    by_commit: dict[str, list[str]] = {}
    for preset, core in itertools.product(report.presets, report.cores):
        if commit := report.detail(preset, core).get("carried_from"):
            by_commit.setdefault(commit, []).append(f"{core} ({name_of(preset)})")
    listed = "; ".join(f"{', '.join(names)} at {commit}" for commit, names in by_commit.items())
    note = (
        "Some cycle figures were simulated on earlier Verilog, and kept because today's takes the "
        f"same cycles on the pinned input: {listed}."
    )
    return [note] * bool(by_commit)


def made_from(report: Report) -> Section:
    rows = [
        [name_of(preset), core, source, *(words[name] for name in _SETTINGS)]
        for preset, core in itertools.product(report.presets, report.cores)
        for source, each in report.settings(preset, core).items()
        if (words := settings.in_words(each))
    ]
    table = Table(["preset", "core", "figures of", *_SETTINGS], rows, 3 + len(_SETTINGS))
    absent = "These results do not say what they came from."
    return Section("Settings", [table if rows else absent, *carried_over(report)])


def routed(report: Report) -> Iterator[Section]:
    rows = []
    for preset, core in itertools.product(report.presets, report.cores):
        for family, chip in report.detail(preset, core).get("routed", {}).items():
            clocks = [
                report.get("nextpnr", preset, core, None, f"{family}_{metric}")
                for metric in ("target_mhz", "mhz")
            ]
            used = ", ".join(f"{number(count)} {cell}" for cell, count in chip["resources"].items())
            rows.append([core, name_of(preset), chip["part"], used, *map(show, clocks)])
    header = ["core", "preset", "chip", "cells", "target MHz", "routed MHz"]
    caption = f"Origin: {ORIGINS['nextpnr']}, and not run on a chip. {legend(rows)}".strip()
    if rows:
        yield Section("Routed for small chips", [Table(header, rows, 4, caption)])


def of_backend(report: Report, backend: str) -> Section:
    return distributions(report) if backend == "rtl" else on_device(report, backend)

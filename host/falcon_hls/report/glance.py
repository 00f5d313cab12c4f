"""The results at a glance: each core beside the best processor and the best hardware."""

from collections.abc import Sequence

from falcon_hls.report import peers
from falcon_hls.report.document import LEGEND, Table, number, show
from falcon_hls.report.model import BUDGET_PERCENT, ORIGINS, RESOURCES, Report
from falcon_hls.spec import boards
from falcon_hls.spec.cores import ONLINE_CORES, degrees_of

_RIVALS = {
    "best processor": ("software",),
    "best hardware": ("hls", "rtl"),
    "published HLS design": ("hls",),
}


def rivals(core: str, degree: int) -> list[peers.Peer]:
    return [peer for kinds in _RIVALS.values() if (peer := peers.quickest(core, degree, *kinds))]


def results(report: Report, preset: str) -> Table:
    rows = []
    cited: dict[str, dict[str, list[str]]] = {heading: {} for heading in _RIVALS}
    for core in report.cores:
        in_batch = core == "sign_batch"
        for degree in degrees_of(core):
            where = preset, core, degree
            cycles = report.get("rtl", *where, "batch_cycles" if in_batch else "cycles_mean")
            time = report.get("rtl+yosys", *where, "batch_time_us" if in_batch else "time_us")
            lut = report.get("yosys", *where, "lut")
            row = [core, str(degree), *map(show, (cycles, lut, time))]
            for heading, kinds in _RIVALS.items():
                if peer := peers.quickest(core, degree, *kinds):
                    speed_up = peers.ratio(peer.time_us, time)
                    lost = speed_up.value is not None and speed_up.value < 1
                    row.append(f"{number(peer.time_us)} ({show(speed_up, '×')}{', a loss' * lost})")
                    cited[heading].setdefault(peer.name, []).append(f"{core} {degree}")
                else:
                    row.append(number(None))
            rows.append(row)
    caption = [
        f"The {preset} preset: {ORIGINS['rtl+yosys']}{_clocks(report, preset)}, without the "
        f"host's time. LUT: {ORIGINS['yosys']}. In brackets: the peer's time over ours."
    ]
    if "sign_batch" in report.cores:
        caption.append("sign_batch: for each signature of a batch.")
    caption += [_whose(heading, cited[heading]) for heading in list(_RIVALS)[:2] if cited[heading]]
    if set(report.cores) & set(ONLINE_CORES):
        caption.append("The online cores' only peer is their authors' proof of concept.")
    if any("†" in cell or "missing" in cell for row in rows for cell in row):
        caption.append(LEGEND)
    header = ["core", "degree", "cycles", "LUT", "µs", *(f"{name}, µs" for name in _RIVALS)]
    return Table(header, rows, 2, " ".join(caption))


def _clocks(report: Report, preset: str) -> str:
    found = {report.get("yosys", preset, core, None, "board_mhz").value for core in report.cores}
    clocks = " or ".join(map(number, sorted(filter(None, found))))
    return f" ({clocks} MHz)" if clocks else ""


def _whose(heading: str, rows_by_peer: dict[str, list[str]]) -> str:
    *others, usual = sorted(rows_by_peer, key=lambda name: len(rows_by_peer[name]))
    named = [f"{name} for {', '.join(rows_by_peer[name])}" for name in others]
    names = "; ".join([*named, "otherwise " * bool(named) + usual])
    return f"{heading.capitalize()}: {names.rstrip('.')}."


def share(used: float, available: int) -> str:
    if not available:
        return f"{number(used)} (the chip has none)" if used else "0"
    return f"{number(used)} ({100 * used / available:.0f} %)"


def fits(used: dict[str, float], board: boards.Board) -> bool:
    return all(100 * used[name] <= BUDGET_PERCENT * board.resources[name] for name in used)


def overlays(report: Report, choices: Sequence[Sequence[str]]) -> Table:
    """A row for each preset and overlay whose cores have all been sized."""
    board, rows = boards.find(report.board), []
    for preset in report.presets:
        for cores in choices:
            each = {r: [report.get("yosys", preset, c, None, r) for c in cores] for r in RESOURCES}
            if all(figure.value is not None for figure in each["lut"]):
                used = {name: sum(f.value or 0 for f in figures) for name, figures in each.items()}
                shares = [share(used[name], board.resources[name]) for name in RESOURCES]
                stale = "†" * any(figure.stale for figure in each["lut"])
                verdict = "yes" if fits(used, board) else "NO"
                rows.append([preset, " ".join(cores) + stale, *shares, verdict])
    header = ["preset", "overlay", *RESOURCES.values(), f"within {BUDGET_PERCENT} %"]
    caption = f"Shares of the {board.chip}, without the interconnect: {ORIGINS['yosys']}."
    return Table(header, rows, 2, caption)

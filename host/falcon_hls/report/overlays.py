"""The overlays that the docs offer, and how the cores of any overlay fit a board."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from falcon_hls.report.document import STALE_MARK, Table, number
from falcon_hls.report.model import (
    BUDGET_PERCENT,
    LARGE,
    ORIGINS,
    RESOURCES,
    SHIPPED,
    Figure,
    Report,
    name_of,
)
from falcon_hls.spec import boards
from falcon_hls.spec.cores import DEFAULT_CORES

TIGHT_PERCENT = 76  # with the buses, that is where routing comes into doubt
_RAMS = ("bram36", "uram")

DEFAULT = " ".join(DEFAULT_CORES)
BATCH = "expand_sk:small sign_batch verify"
FASTEST = "sign_batch:large verify"
OFFERED = (DEFAULT, BATCH, "expand_sk sign_batch verify", FASTEST)
FOR_KV260 = (
    "expand_sk:small sign_batch:tiles=1 verify_lite",
    "expand_sk:small sign_tree:small verify_lite",
)


class Member(NamedTuple):
    """An instance of a core, and the preset under which a report has its figures."""

    preset: str
    core: str


def members(overlay: str, preset: str) -> list[Member]:
    """`preset` is for the cores that name none. The others keep its owner and its clock."""
    owner, (own, at, clock) = SHIPPED * preset.startswith(SHIPPED), preset.partition("@")
    found = []
    for word in overlay.split():
        core, *choices = word.split(":")
        count = int(choices.pop(0)) if choices and choices[0].isdecimal() else 1
        name = own.removeprefix(SHIPPED)
        for choice in choices:
            name = f"{name}+{choice.replace('=', '-')}" if "=" in choice else choice
        found += [Member(owner + name + at + clock, core)] * count
    return found


def under(preset: str, choices: Sequence[str]) -> list[str]:
    """Those of the overlays that make sense with `preset` for their other cores."""
    if preset.removeprefix(SHIPPED).partition("@")[0] == "default":
        return list(choices)
    return [each for each in choices if f":{LARGE}" not in each and each not in FOR_KV260]


def usage(report: Report, overlay: str, preset: str) -> dict[str, Figure] | None:
    """None unless all its cores have been sized."""
    found = {}
    for name in RESOURCES:
        each = [report.get("yosys", *member, None, name) for member in members(overlay, preset)]
        if any(figure.value is None for figure in each):
            return None
        status = "stale" if any(figure.stale for figure in each) else "current"
        found[name] = Figure(sum(figure.value or 0 for figure in each), status)
    return found


def share(used: float, available: int) -> str:
    if not available:
        return f"{number(used)} (the chip has none)" if used else "0"
    return f"{number(used)} ({100 * used / available:.0f} %)"


def fit(used: Mapping[str, float], board: boards.Board, cores: Sequence[str] = ()) -> str:
    """`yes` within the budget, `tight` a little past it, and otherwise `NO`."""

    def is_within(percent: int, of_rams: int) -> bool:
        limits = dict.fromkeys(used, percent) | dict.fromkeys(_RAMS, of_rams)
        return all(100 * used[name] <= limits[name] * board.resources[name] for name in used)

    if is_within(BUDGET_PERCENT, 100 if "sign_batch" in cores else BUDGET_PERCENT):
        return "yes"
    return "tight" if is_within(TIGHT_PERCENT, 100) else "NO"


def table(report: Report, choices: Sequence[str], board_name: str | None = None) -> Table:
    """A row for each preset and overlay whose cores have all been sized."""
    board, rows, seen = boards.find(board_name or report.board), [], []
    for preset in report.whole_presets():
        for overlay in under(preset, choices):
            chosen = members(overlay, preset)
            if chosen not in seen and (found := usage(report, overlay, preset)):
                seen.append(chosen)
                used = {name: figure.value or 0 for name, figure in found.items()}
                rows.append([name_of(preset), overlay + STALE_MARK * found["lut"].stale])
                rows[-1] += [share(used[name], board.resources[name]) for name in RESOURCES]
                rows[-1].append(fit(used, board, [member.core for member in chosen]))
    header = ["preset", "overlay", *RESOURCES.values(), "fits"]
    caption = (
        f"Shares of the {board.name}'s {board.chip}, without the interconnect: {ORIGINS['yosys']}. "
        f"Yes: at most {BUDGET_PERCENT} % of each, but any share of the RAMs with sign_batch. "
        f"Tight: at most {TIGHT_PERCENT} % of the logic, and the RAMs fit; routing may fail, or "
        "need a slower clock."
    )
    return Table(header, rows, 2, caption)


def tables(report: Report) -> list[Table]:
    found = [table(report, OFFERED), table(report, FOR_KV260, "kv260")]
    return [each for each in found if each.rows]

"""Turns the simulator's count of which units ran together into cycles per function and loop."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

HANDSHAKE = "(start and done)"
TOGETHER = " + "


def unit_names(units: Sequence[dict[str, Any]]) -> list[str]:
    """Each unit's label. One that recurs gets its parent's in front, then a number."""
    labels = [str(unit["label"] or unit["name"]) for unit in units]
    count = Counter(labels)
    names = [
        f"{labels[unit['parent']]}/{label}" if count[label] > 1 and index else label
        for index, (label, unit) in enumerate(zip(labels, units, strict=True))
    ]
    count, seen = Counter(names), Counter[str]()
    for index, name in enumerate(names):
        if count[name] > 1:
            seen[name] += 1
            names[index] = f"{name} #{seen[name]}"
    return names


def ancestors(units: Sequence[dict[str, Any]], index: int) -> list[int]:
    found = []
    while index:  # Unit 0 is the top function.
        index = units[index]["parent"]
        found.append(index)
    return found


def summarise(
    units: Sequence[dict[str, Any]], histogram: Iterable[tuple[Sequence[int], int]]
) -> dict[str, Any]:
    """`histogram` gives the cycles of each set of busy units.

    A cycle belongs to the innermost busy units. Units that overlap form one part, so the parts add
    up to the run's cycles. `busy` counts each unit's cycles with those of the units inside it.
    """
    names = unit_names(units)
    parts, busy = Counter[tuple[int, ...]](), Counter[int]()
    for running, cycles in histogram:
        outer = {caller for index in running for caller in units[index]["callers"]}
        parts[tuple(sorted(set(running) - outer))] += cycles
        busy.update(dict.fromkeys(running, cycles))
    return {
        "parts": [
            {"units": [names[index] for index in part] or [HANDSHAKE], "cycles": cycles}
            for part, cycles in parts.most_common()
        ],
        "busy": {names[index]: cycles for index, cycles in sorted(busy.items())},
    }


def largest_parts(profile: dict[str, Any], count: int) -> list[tuple[str, int]]:
    """At most `count` rows, which still add up: the last holds all the small parts."""
    rows = [(TOGETHER.join(part["units"]), part["cycles"]) for part in profile["parts"]]
    if len(rows) <= count:
        return rows
    rest = rows[count - 1 :]
    return [*rows[: count - 1], (f"({len(rest)} smaller parts)", sum(row[1] for row in rest))]

"""When each function and loop of a core was busy in one job, and that as a trace for Perfetto."""

from collections.abc import Iterable, Sequence
from typing import Any

from falcon_hls.report import profile


def named(
    units: Sequence[dict[str, Any]], spans: Sequence[Sequence[Sequence[int]]], cycles: int
) -> dict[str, Any]:
    """`spans` are the simulator's: for each unit, the first cycle and the end of each."""
    return {
        "cycles": cycles,
        "units": [
            {"name": name, "level": len(profile.ancestors(units, index)), "spans": list(own)}
            for index, (name, own) in enumerate(zip(profile.unit_names(units), spans, strict=True))
            if own
        ],
    }


def coarsened(spans: Iterable[Sequence[int]], gap: float) -> list[tuple[int, int]]:
    """Joins the spans that lie no further apart than `gap`."""
    joined: list[tuple[int, int]] = []
    for start, end in spans:
        if joined and start - joined[-1][1] <= gap:
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def to_trace(timeline: dict[str, Any], title: str, clock_mhz: float) -> dict[str, Any]:
    """In the Trace Event Format, whose times are microseconds: a track for each unit."""
    events: list[dict[str, Any]] = [
        {"ph": "M", "pid": 1, "name": "process_name", "args": {"name": title}}
    ]
    for track, unit in enumerate(timeline["units"], 1):
        where = {"pid": 1, "tid": track}
        label = "· " * unit["level"] + unit["name"]
        events.append(where | {"ph": "M", "name": "thread_name", "args": {"name": label}})
        events += [
            where
            | {"ph": "X", "name": unit["name"], "ts": start / clock_mhz}
            | {"dur": (end - start) / clock_mhz, "args": {"cycle": start, "cycles": end - start}}
            for start, end in unit["spans"]
        ]
    return {"traceEvents": events, "displayTimeUnit": "ns"}

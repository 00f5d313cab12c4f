"""The cycles of a batch of any size, from the few sizes that were simulated."""

import re
from typing import NamedTuple

from falcon_hls.report.model import Figure, Report

SIZES = (1, 16, 256, 1024, 4096, 16384)
_METRIC = re.compile(r"batch_of_([1-9]\d{0,8})_cycles")
_FEWEST_FOR_A_SLOPE = 256  # a shorter batch does not fill sign_batch


def cycles_metric(items: int | str) -> str:
    return f"batch_of_{items}_cycles"


def host_metric(items: int | str) -> str:
    return f"host_of_{items}_us"


class Point(NamedTuple):
    cycles: Figure  # for each item
    is_derived: bool


def points(report: Report, preset: str, core: str, degree: int) -> dict[int, Point]:
    """By size. One that was not simulated is on the line through the two nearest that were."""
    where = "rtl", preset, core, degree
    known = {1: report.get(*where, "cycles_mean")} | {
        int(named[1]): figure
        for key, figure in report.figures.items()
        if key[:4] == where and (named := _METRIC.fullmatch(key.metric)) and not figure.stale
    }
    totals = {size: size * figure.value for size, figure in known.items() if figure.value}
    long = sorted(size for size in totals if size >= _FEWEST_FOR_A_SLOPE)
    found = {}
    for size in SIZES:
        if size in totals:
            found[size] = Point(known[size], False)
        elif len(long) > 1 and size > long[0]:
            high = next((each for each in long if each > size), long[-1])
            low = long[long.index(high) - 1]
            slope = (totals[high] - totals[low]) / (high - low)
            cycles = (totals[low] + slope * (size - low)) / size
            found[size] = Point(known[high]._replace(value=cycles), True)
    return found

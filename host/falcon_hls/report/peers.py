"""Published figures, and how these cores compare with them."""

import functools
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from falcon_hls.report.model import MISSING, Figure, Report
from falcon_hls.spec.interface import SIZES

# The reference's scratch memory, in bytes per coefficient and a constant: its falcon.h, and
# section 5.1 of ePrint 2019/893.
_REFERENCE_SCRATCH = {
    "keygen": (31, 7),
    "expand_sk": (52, 7),
    "sign_tree": (50, 7),
    "verify": (8, 1),
    "sign_dyn": (78, 7),
}


@dataclass(frozen=True)
class Peer:
    name: str
    kind: str
    citation: str
    note: str
    core: str
    degree: int
    time_us: float
    cycles: float | None = None
    mhz: float | None = None
    lut: float | None = None
    ff: float | None = None
    dsp: float | None = None
    bram36: float | None = None
    per_second: float | None = None  # where only a rate is published; the time is its inverse


def _with_time(figures: dict[str, Any]) -> dict[str, Any]:
    return figures if "time_us" in figures else figures | {"time_us": 1e6 / figures["per_second"]}


@functools.cache
def published() -> tuple[Peer, ...]:
    designs = json.loads(Path(__file__).with_name("peers.json").read_text())
    return tuple(
        Peer(
            **{key: design[key] for key in ("name", "kind", "citation", "note")},
            **_with_time(dict(zip(design["columns"], row, strict=True))),
        )
        for design in designs
        for row in design["rows"]
    )


def job_of(core: str) -> str:
    """The peers list a signature from an expanded key under sign_tree."""
    return "sign_tree" if core == "sign_batch" else core


def of(core: str, degree: int, *kinds: str) -> list[Peer]:
    """By default all that have a time for one job, which a GPU has not."""
    found = [p for p in published() if (p.core, p.degree) == (job_of(core), degree)]
    return [peer for peer in found if (peer.kind in kinds if kinds else peer.kind != "gpu")]


def quickest(core: str, degree: int, *kinds: str) -> Peer | None:
    return min(of(core, degree, *kinds), key=lambda peer: peer.time_us, default=None)


def hls_design(core: str, degree: int) -> Peer:
    """It has the functions of the four default cores."""
    return next(p for p in published() if (p.kind, p.core, p.degree) == ("hls", core, degree))


def reference_bytes(core: str, degree: int) -> int | None:
    """The reference's scratch memory, and the expanded key where it needs one."""
    if core not in _REFERENCE_SCRATCH:
        return None
    per_coefficient, constant = _REFERENCE_SCRATCH[core]
    key = SIZES[degree].expanded_key if core in ("expand_sk", "sign_tree") else 0
    return per_coefficient * degree + constant + key


def ratio(theirs: float | None, *ours: Figure) -> Figure:
    """Theirs over the product of ours, so above 1 these cores are ahead."""
    if theirs is None:
        return Figure(None, "undefined")
    for figure in ours:
        if not figure.value:
            return MISSING
        theirs /= figure.value
    return Figure(round(theirs, 4), "stale" if any(each.stale for each in ours) else "current")


def ratios(report: Report, preset: str, peer: Peer) -> dict[str, Figure]:
    """Area is LUTs alone."""
    where = preset, peer.core, peer.degree
    time = report.get("rtl+yosys", *where, "time_us")
    if peer.kind == "gpu":  # a rate says nothing of one job's time
        return dict.fromkeys(("cycles", "time", "area_time"), Figure(None, "undefined"))
    area_time = peer.lut and peer.lut * peer.time_us
    return {
        "cycles": ratio(peer.cycles, report.get("rtl", *where, "cycles_mean")),
        "time": ratio(peer.time_us, time),
        "area_time": ratio(area_time, time, report.get("yosys", *where, "lut")),
    }


def to_json(report: Report) -> list[dict[str, Any]]:
    return [
        {key: value for key, value in vars(peer).items() if value is not None}
        | {
            "origin": "published",
            "ratios": {
                preset: {name: each.value for name, each in ratios(report, preset, peer).items()}
                for preset in report.presets
            },
        }
        for peer in published()
        if peer.core in map(job_of, report.cores)
    ]

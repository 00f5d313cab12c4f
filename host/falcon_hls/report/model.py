"""The report as data: a flat list of figures, each with its origin, and details for each core."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from falcon_hls.report import schema
from falcon_hls.report.files import ReportError, read_json
from falcon_hls.spec.boards import BOARDS, DEFAULT_BOARD

FORMAT = "falcon-hls-report"
VERSION = 1

ORIGINS = {
    "rtl": "simulated (Verilator)",
    "rtl+yosys": "simulated cycles at the estimated clock",
    "yosys": "estimated (Yosys)",
    "flow": "counted by the open flow",
    "vitis": "estimated (Vitis HLS)",
    "cosim": "simulated (Vitis HLS co-simulation)",
    "vivado": "measured (Vivado)",
    "board": "measured on the board",
    "csim": "measured (C simulation on the host)",
    "host": "measured (the host, beside Verilator)",
    "software": "measured (the C reference on the host)",
}
RESOURCES = {"lut": "LUT", "ff": "FF", "dsp": "DSP", "bram36": "BRAM36", "uram": "URAM"}
XCZU7EV = BOARDS[DEFAULT_BOARD].resources
BUDGET_PERCENT = 70
PUBLISHED = "published "  # before the presets and tools of docs/performance.json, as a baseline
OVERLAY = "overlay"  # in the place of a core's name


class Key(NamedTuple):
    source: str
    preset: str  # empty for software
    core: str
    degree: int | None  # None where one figure holds for both
    metric: str


class Figure(NamedTuple):
    value: float | None
    # current; published: the baseline's; stale: from older sources; undefined: none given; missing
    status: str

    @property
    def stale(self) -> bool:
        return self.status == "stale"


MISSING = Figure(None, "missing")


@dataclass
class Report:
    presets: list[str]
    cores: list[str]
    figures: dict[Key, Figure] = field(default_factory=dict)
    # By preset and core: what `schema.Detail` lists, and `shared` and `stale` with the units.
    details: dict[str, dict[str, dict[str, Any]]] = field(default_factory=dict)
    tools: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    board: str = DEFAULT_BOARD  # whose clocks and chip the times and the budget go by

    def get(self, source: str, preset: str, core: str, degree: int | None, metric: str) -> Figure:
        if source == "software":  # it has no presets
            preset = PUBLISHED * preset.startswith(PUBLISHED)
        for_both = self.figures.get(Key(source, preset, core, None, metric), MISSING)
        return self.figures.get(Key(source, preset, core, degree, metric), for_both)

    def add(self, key: Key, value: float | None, stale: bool) -> None:
        if value is None:
            self.figures[key] = Figure(None, "undefined")
        elif math.isfinite(value):
            self.figures[key] = Figure(round(value, 3), "stale" if stale else "current")
        else:
            raise ValueError(f"{key.metric} is {value}")

    def detail(self, preset: str, core: str) -> dict[str, Any]:
        return self.details.setdefault(preset, {}).setdefault(core, {})

    def settings(self, preset: str, core: str) -> dict[str, Any]:
        """By source: what its figures were made from. Older reports do not say."""
        kept: dict[str, Any] = self.details.get(preset, {}).get(core, {}).get("settings", {})
        return kept

    def edited(self, preset: str) -> list[str]:
        """The cores that were measured with changes that no commit held."""
        return [
            core
            for core in self.cores
            if any(each["edited"] for each in self.settings(preset, core).values())
        ]

    def tool(self, source: str, preset: str) -> str:
        return self.tools.get(PUBLISHED * preset.startswith(PUBLISHED) + source, "")

    def has(self, source: str, preset: str | None = None) -> bool:
        return any(
            key.source == source and preset in (None, key.preset) and figure != MISSING
            for key, figure in self.figures.items()
        )

    def keep_backend(self, backend: str) -> None:
        """Drops what another backend, or no benchmark at all, has measured."""
        kept = {backend, "software", *(("rtl+yosys", "host") if backend == "rtl" else ())}
        self.figures = {key: each for key, each in self.figures.items() if key.source in kept}

    def rows(self) -> list[dict[str, Any]]:
        return [
            key._asdict() | figure._asdict() | {"origin": ORIGINS[key.source]}
            for key, figure in self.figures.items()
        ]

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT, "version": VERSION} | vars(self) | {"figures": self.rows()}

    @classmethod
    def load(cls, path: Path) -> "Report":
        """From a report's JSON, or the folder that holds it."""
        path = path / "report.json" if path.is_dir() else path
        stored = read_json(path, schema.StoredReport)
        report = cls(stored["presets"], stored["cores"])
        report.details, report.tools = stored["details"], stored["tools"]
        report.problems, report.board = stored["problems"], stored.get("board", DEFAULT_BOARD)
        for row in stored["figures"]:
            key = Key(*(row[name] for name in Key._fields))
            if key.source not in ORIGINS:
                raise ReportError(f"{path}: damaged: a figure has the source {key.source!r}")
            report.figures[key] = Figure(row["value"], row["status"])
        return report

"""The report as data: a flat list of figures, each with its origin, and details for each core."""

import math
import re
from collections.abc import Container
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from falcon_hls.report import schema
from falcon_hls.report.files import ReportError, parse_json, require_shape
from falcon_hls.spec.boards import BOARDS, DEFAULT_BOARD
from falcon_hls.spec.cores import CORES
from falcon_hls.spec.interface import DEGREES

FORMAT = "falcon-hls-report"
VERSION = 1

ORIGINS = {
    "rtl": "simulated (Verilator)",
    "rtl+yosys": "simulated cycles at the estimated clock",
    "rtl+vivado": "simulated cycles at the clock met in Vivado",
    "yosys": "estimated (Yosys)",
    "nextpnr": "routed (nextpnr)",
    "flow": "counted by the open flow",
    "vitis": "estimated (Vitis HLS)",
    "cosim": "simulated (Vitis HLS co-simulation)",
    "vivado": "measured (Vivado)",
    "board": "measured on the board",
    "csim": "measured (C simulation on the host)",
    "host": "measured (the host's own time)",
    "software": "measured (the C reference on the host)",
    "fndsa": "measured (c-fn-dsa on the host)",
}
HOST_PROGRAMS = ("software", "fndsa")  # the sources that have no presets
TIMES = ("rtl+yosys", "rtl+vivado")  # those that follow from cycles and a clock
_STATUSES = ("current", "published", "stale", "undefined", "missing")
RESOURCES = {"lut": "LUT", "ff": "FF", "dsp": "DSP", "bram36": "BRAM36", "uram": "URAM"}
XCZU7EV = BOARDS[DEFAULT_BOARD].resources
BUDGET_PERCENT = 70
# Before the presets and tools of the figures that ship in the package. Programs read this word in
# the JSON and the CSV; people see `name_of`, which cannot be taken for a paper's design.
SHIPPED = "published "
LARGE = "large"  # only some cores have this preset, and the default's stand beside them
MAX_PRESETS = 100
MAX_CORES = 10_000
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


def name_of(preset: str, own: str = "") -> str:
    """`own` goes before a preset that the user has measured."""
    return f"shipped {preset.removeprefix(SHIPPED)}" if preset.startswith(SHIPPED) else own + preset


def is_large(preset: str) -> bool:
    return preset.removeprefix(SHIPPED) == LARGE


def whole(preset: str) -> str:
    """The preset of the cores that have no form in this one."""
    return preset.removesuffix(LARGE) + "default" if is_large(preset) else preset


def core_name(preset: str, core: str) -> str:
    """Beside the cores of `whole(preset)`."""
    return f"{core}:{LARGE}" if is_large(preset) else core


def shipped_twin(preset: str) -> str | None:
    """The shipped preset that one of the user's is compared with."""
    return None if preset.startswith(SHIPPED) else SHIPPED + re.split("[+@]", preset)[0]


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
    left_out: list[str] = field(default_factory=list)  # by `load`: names from a later release

    def get(self, source: str, preset: str, core: str, degree: int | None, metric: str) -> Figure:
        if source in HOST_PROGRAMS:
            preset = SHIPPED * preset.startswith(SHIPPED)
        for_both = self.figures.get(Key(source, preset, core, None, metric), MISSING)
        return self.figures.get(Key(source, preset, core, degree, metric), for_both)

    def clock(self, preset: str, core: str) -> Figure:
        """The one that a bitstream met, or else the board's fastest that the estimate meets."""
        met = self.get("vivado", preset, core, None, "met_mhz")
        return met if met.value else self.get("yosys", preset, core, None, "board_mhz")

    @property
    def clock_origin(self) -> str:
        met = any(key.metric == "met_mhz" for key in self.figures)
        return "the one met in Vivado for your overlay's cores, and else " * met + "estimated"

    def timed(self, preset: str, core: str, degree: int, metric: str) -> Figure:
        """A time or a rate at `clock`."""
        met = self.get("rtl+vivado", preset, core, degree, metric)
        return met if met.value else self.get("rtl+yosys", preset, core, degree, metric)

    def has_measured(self, preset: str, core: str) -> bool:
        figures = [self.get("rtl", preset, core, degree, "runs") for degree in DEGREES]
        return any(each.value for each in (*figures, self.get("yosys", preset, core, None, "lut")))

    def whole_presets(self) -> list[str]:
        return list(dict.fromkeys(map(whole, self.presets)))

    def has_row(self, preset: str, core: str) -> bool:
        """A preset for some cores alone, or with parameters, lists only what was measured."""
        return not (is_large(preset) or "+" in preset) or self.has_measured(preset, core)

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
        return self.tools.get(SHIPPED * preset.startswith(SHIPPED) + source, "")

    def has(self, source: str, preset: str | None = None) -> bool:
        return any(
            key.source == source and preset in (None, key.preset) and figure != MISSING
            for key, figure in self.figures.items()
        )

    def stale_builds(self) -> set[str]:
        return {f"{key.core} ({key.preset})" for key, each in self.figures.items() if each.stale}

    def keep_backend(self, backend: str) -> None:
        """Drops what another backend, or no benchmark at all, has measured."""
        kept = {backend, *HOST_PROGRAMS, *((*TIMES, "host") if backend == "rtl" else ())}
        self.figures = {key: each for key, each in self.figures.items() if key.source in kept}

    def rows(self) -> list[dict[str, Any]]:
        return [
            key._asdict() | figure._asdict() | {"origin": ORIGINS[key.source]}
            for key, figure in self.figures.items()
        ]

    def to_json(self) -> dict[str, Any]:
        stored = {name: value for name, value in vars(self).items() if name != "left_out"}
        return {"format": FORMAT, "version": VERSION} | stored | {"figures": self.rows()}

    @classmethod
    def load(cls, path: Path) -> "Report":
        """From a report's JSON, or its folder. What only a later release knows is left out."""
        path = path / "report.json" if path.is_dir() else path
        stored = parse_json(path)
        require_shape(path, stored, schema.StoredHead)
        if stored["version"] != VERSION:
            raise ReportError(
                f"{path}: of version {stored['version']}, which needs a later release"
            )
        if max(len(stored.get(part, ())) for part in ("presets", "details")) > MAX_PRESETS:
            raise ReportError(f"{path}: past the limit of {MAX_PRESETS} presets")
        if len(stored.get("cores", ())) > MAX_CORES:
            raise ReportError(f"{path}: past the limit of {MAX_CORES:,} cores")
        unknown: dict[tuple[str, object], None] = {}

        def known(kind: str, name: object, choices: Container[object]) -> bool:
            if name not in choices:
                unknown[kind, name] = None
            return name in choices

        stored["details"] = {
            preset: {core: each for core, each in cores.items() if known("core", core, CORES)}
            for preset, cores in stored.get("details", {}).items()
        }
        require_shape(path, stored, schema.StoredReport)
        cores = [core for core in dict.fromkeys(stored["cores"]) if known("core", core, CORES)]
        report = cls(list(dict.fromkeys(stored["presets"])), cores)
        report.details, report.tools = stored["details"], stored["tools"]
        report.problems, report.board = stored["problems"], stored.get("board", DEFAULT_BOARD)
        choices = {
            "core": (*CORES, OVERLAY),
            "source": ORIGINS,
            "degree": (*DEGREES, None),
            "status": _STATUSES,
        }
        for row in stored["figures"]:
            if all(known(kind, row[kind], names) for kind, names in choices.items()):
                key = Key(*(row[name] for name in Key._fields))
                report.figures[key] = Figure(row["value"], row["status"])
        report.left_out = [f"{kind} {name!s:.40}" for kind, name in unknown]
        return report

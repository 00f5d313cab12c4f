"""Parsers for the reports of Vitis HLS and Vivado. A figure that a tool leaves open is None."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from .files import ReportError, read_text

Resources = dict[str, float | None]  # lut, ff, dsp, bram36, uram


@dataclass(frozen=True)
class Latency:
    """In clock cycles."""

    min: int | None
    mean: int | None
    max: int | None


@dataclass(frozen=True)
class Loop:
    module: str
    label: str
    ii: int | None  # as achieved; None if the loop is not pipelined
    depth: int | None
    location: str
    violation: str  # empty if there is none


@dataclass(frozen=True)
class Pragma:
    kind: str
    location: str
    status: str
    options: str
    message: str


@dataclass(frozen=True)
class Synthesis:
    version: str
    top: str
    part: str
    target_ns: float | None
    estimated_ns: float | None
    latency: Latency
    resources: Resources
    registers: dict[str, int]  # a pointer's halves are <name>_1 and <name>_2
    loops: list[Loop]
    pragmas: list[Pragma]


@dataclass(frozen=True)
class Cosimulation:
    passed: bool
    latency: Latency


@dataclass(frozen=True)
class Utilization:
    version: str
    design: str
    device: str
    resources: Resources


@dataclass(frozen=True)
class Timing:
    version: str
    met: bool
    wns: float | None  # worst set-up slack, in ns
    whs: float | None  # worst hold slack
    failing_endpoints: int | None
    periods: dict[str, float]  # of each clock, in ns


def _number(text: str | None) -> float | None:
    try:
        value = float((text or "").strip().lstrip("~"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _integer(text: str | None) -> int | None:
    value = _number(text)
    return None if value is None else int(value)


def _text(element: Element | None, path: str) -> str:
    text = "" if element is None else element.findtext(path, "").strip()
    return "" if text == "-" else text


def read_csynth(path: Path) -> Synthesis:
    """Vitis HLS's `csynth.xml`."""
    try:
        root = ElementTree.fromstring(read_text(path))
    except ElementTree.ParseError as error:
        raise ReportError(f"{path}: truncated, or not XML ({error})") from error
    area = root.find("AreaEstimates/Resources")
    if root.tag != "profile" or area is None:
        raise ReportError(f"{path}: not a Vitis HLS synthesis report")
    top = _text(root, "UserAssignments/TopModelName")
    half_rams = _number(area.findtext("BRAM_18K"))
    latency = root.find("PerformanceEstimates/SummaryOfOverallLatency")
    cases = ("Best", "Average", "Worst")
    return Synthesis(
        version=_text(root, "ReportVersion/Version"),
        top=top,
        part=_text(root, "UserAssignments/Part"),
        target_ns=_number(root.findtext("UserAssignments/TargetClockPeriod")),
        estimated_ns=_number(
            root.findtext("PerformanceEstimates/SummaryOfTimingAnalysis/EstimatedClockPeriod")
        ),
        latency=Latency(*(_integer(_text(latency, f"{case}-caseLatency")) for case in cases)),
        resources={
            "lut": _number(area.findtext("LUT")),
            "ff": _number(area.findtext("FF")),
            "dsp": _number(area.findtext("DSP") or area.findtext("DSP48E")),
            "bram36": None if half_rams is None else half_rams / 2,
            "uram": _number(area.findtext("URAM")),
        },
        registers=_registers(path, root),
        loops=list(_loops(root, top)),
        pragmas=[_pragma(each) for each in root.iterfind("PragmaReport/Pragma")],
    )


def _pragma(element: Element) -> Pragma:
    kind, location, status, options = (
        element.get(key, "").strip() for key in ("type", "location", "status", "options")
    )
    message = "\n".join(note.get("msg_body", "") for note in element.iterfind("Msg"))
    return Pragma(kind, location, status, options, message)


def _registers(path: Path, root: Element) -> dict[str, int]:
    try:
        return {
            register.attrib["name"]: int(register.attrib["offset"], 0)
            for register in root.iterfind("Interfaces/Interface/registers/register")
        }
    except (KeyError, ValueError) as error:
        raise ReportError(f"{path}: a register lacks a name or an offset") from error


def _loops(root: Element, top: str) -> Iterator[Loop]:
    # Newer reports repeat the top function among the modules; older ones have no such list.
    modules = {top: root}
    modules |= {_text(each, "Name"): each for each in root.iterfind("ModuleInformation/Module")}
    for name, module in modules.items():
        notes = {
            note.tag: note
            for note in module.iterfind(
                "PerformanceEstimates/SummaryOfViolations/SummaryOfLoopViolations//*"
            )
        }
        for loop in module.iterfind("PerformanceEstimates/SummaryOfLoopLatency//*[TripCount]"):
            note = notes.get(loop.tag)
            causes = filter(None, (_text(note, "IssueType"), _text(note, "ViolationType")))
            yield Loop(
                module=name,
                label=loop.tag,
                ii=_integer(loop.findtext("PipelineII")),
                depth=_integer(loop.findtext("PipelineDepth")),
                location=_text(note, "SourceLocation"),
                violation=": ".join(causes),
            )


def _table_rows(text: str) -> Iterator[list[str]]:
    for line in map(str.strip, text.splitlines()):
        if line.startswith("|") and line.endswith("|"):
            yield [cell.strip() for cell in line[1:-1].split("|")]


def read_cosim(path: Path) -> Cosimulation:
    """Vitis HLS's `<top>_cosim.rpt`, which it writes after a failure too."""
    rows = {row[0]: row for row in _table_rows(read_text(path)) if len(row) >= 8}
    if "Verilog" not in rows:
        raise ReportError(f"{path}: truncated, or not a Vitis HLS co-simulation report")
    row = rows["Verilog"]
    if row[1] == "NA":
        row = rows.get("VHDL", row)
    return Cosimulation(row[1] == "Pass", Latency(*map(_integer, row[2:5])))


def _header(text: str, field: str) -> str:
    match = re.search(rf"^\| {field} *: *(.*)$", text, re.MULTILINE)
    return match[1].strip() if match else ""


def _vivado_version(text: str) -> str:
    match = re.search(r"\d{4}\.\d", _header(text, "Tool Version"))
    return match[0] if match else ""


_UTILIZATION_ROWS = {
    "CLB LUTs": "lut",
    "Slice LUTs": "lut",
    "CLB Registers": "ff",
    "Slice Registers": "ff",
    "DSPs": "dsp",
    "Block RAM Tile": "bram36",
    "URAM": "uram",
}


def read_utilization(path: Path) -> Utilization:
    """The output of Vivado's `report_utilization`."""
    text = read_text(path)
    if "Utilization Design Information" not in text:
        raise ReportError(f"{path}: not a Vivado utilization report")
    used: Resources = {}
    columns: list[str] = []
    for row in _table_rows(text):
        if "Used" in row:
            columns = row
        elif len(row) == len(columns) and (key := _UTILIZATION_ROWS.get(row[0].rstrip("*"))):
            used.setdefault(key, _number(row[columns.index("Used")]))
    used.setdefault("uram", None)  # Parts without UltraRAM have no such row.
    if absent := [key for key in _UTILIZATION_ROWS.values() if key not in used]:
        raise ReportError(f"{path}: truncated: it gives no count of {absent[0].upper()}")
    return Utilization(
        _vivado_version(text), _header(text, "Design"), _header(text, "Device"), used
    )


def read_hierarchy(path: Path) -> dict[str, Resources]:
    """The output of `report_utilization -hierarchical`, by instance name, outermost first."""
    text = read_text(path)
    is_closed = text.rpartition("|")[2].lstrip().startswith("+-")
    header, *rows = [row for row in _table_rows(text) if len(row) > 5] or [[]]
    if not (rows and is_closed and {"Instance", "Total LUTs", "FFs"} <= set(header)):
        raise ReportError(f"{path}: truncated, or not a hierarchical Vivado utilization report")
    instances: dict[str, Resources] = {}
    for row in rows:
        if len(row) != len(header):
            raise ReportError(f"{path}: truncated in the row of {row[0]}")
        # With -hierarchical_percentages a cell reads 12(0.01%).
        used = {
            name: _number(cell.partition("(")[0]) for name, cell in zip(header, row, strict=True)
        }
        whole, halves = used.get("RAMB36"), used.get("RAMB18")
        instances.setdefault(
            row[0],
            {
                "lut": used["Total LUTs"],
                "ff": used["FFs"],
                "dsp": used.get("DSP Blocks", used.get("DSP48 Blocks")),
                "bram36": None if whole is None or halves is None else whole + halves / 2,
                "uram": used.get("URAM"),
            },
        )
    return instances


def read_timing(path: Path) -> Timing:
    """The output of Vivado's `report_timing_summary`."""
    text = read_text(path)
    summary = re.search(r"Design Timing Summary\n(?s:.*?)WNS\(ns\).*\n.*\n(.*)\n", text)
    verdict = re.search(r"constraints are (not )?met\.", text)
    clocks = re.search(r"\| Clock Summary\n(?s:(.*?))\n\| \w", text)
    if not (summary and verdict and clocks) or len(figures := summary[1].split()) < 5:
        raise ReportError(f"{path}: truncated, or not a Vivado timing summary")
    periods = re.findall(r"^ *(\S+) +\{.*\} +(\d+\.\d+) ", clocks[1], re.MULTILINE)
    return Timing(
        version=_vivado_version(text),
        met=not verdict[1],
        wns=_number(figures[0]),
        whs=_number(figures[4]),
        failing_endpoints=_integer(figures[2]),
        periods={name: float(period) for name, period in periods},
    )

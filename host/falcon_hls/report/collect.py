"""Gathers the report from whatever has been run. It runs no tool itself."""

import contextlib
import functools
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from falcon_hls.build import sources, verilog
from falcon_hls.report import growth, layout, peers, profile, rates, schema, vendor
from falcon_hls.report.files import ReportError, read_json, read_text
from falcon_hls.report.model import MISSING, OVERLAY, RESOURCES, Figure, Key, Report
from falcon_hls.spec.boards import BOARDS, DEFAULT_BOARD, Board
from falcon_hls.spec.cores import degrees_of
from falcon_hls.spec.interface import DEGREES

_FASTEST_MHZ = 300
_PROFILE_PARTS = 16
_SPREAD = schema.Spread.__struct_fields__
# These are listed even when nothing has produced them.
_EXPECTED_BY_DEGREE = (("rtl", "cycles_mean"), ("rtl+yosys", "time_us"), ("board", "call_us"))
_EXPECTED = (
    *(("yosys", metric) for metric in (*RESOURCES, "mhz")),
    *(("vitis", "lut"), ("cosim", "cycles_mean"), ("vivado", "lut")),
)


def board_clock(estimated_mhz: float, board: Board = BOARDS[DEFAULT_BOARD]) -> float:
    """The fastest clock of the board, up to 300 MHz, that the estimate meets."""
    return board.pll_mhz / math.ceil(board.pll_mhz / min(estimated_mhz, _FASTEST_MHZ))


def add_times(report: Report, preset: str, core: str, stale: bool = False) -> None:
    """All that follows from the cycles and the clocks, on the report's board."""
    highest = report.get("yosys", preset, core, None, "mhz")
    clocks = {"rtl+vivado": report.get("vivado", preset, core, None, "met_mhz")}
    if highest.value:
        key = Key("yosys", preset, core, None, "board_mhz")
        mhz = board_clock(highest.value, BOARDS[report.board])
        report.add(key, mhz, highest.stale)
        clocks["rtl+yosys"] = Figure(mhz, "stale" if stale else highest.status)
    for (source, clock), degree in itertools.product(clocks.items(), DEGREES):
        mean, batch = (
            report.get("rtl", preset, core, degree, metric)
            for metric in ("cycles_mean", "batch_cycles")
        )
        times: dict[str, tuple[float, Figure]] = {}
        if clock.value and mean.value:
            times["time_us"] = mean.value / clock.value, mean
            if highest.value and source == "rtl+yosys":
                times["fastest_time_us"] = mean.value / highest.value, mean
        if clock.value and batch.value:
            times["batch_time_us"] = batch.value / clock.value, batch
            times["batch_per_second"] = 1e6 * clock.value / batch.value, batch
        for metric, (value, cycles) in times.items():
            report.add(
                Key(source, preset, core, degree, metric), value, clock.stale or cycles.stale
            )


def collect(
    root: Path, presets: Sequence[str], cores: Sequence[str], board: str = DEFAULT_BOARD
) -> Report:
    """A file that cannot be read is named in `problems`, and the rest is still reported."""
    report = Report(list(presets), list(cores), board=board)
    current = functools.cache(layout.open_flow_sources)  # it reads every header
    _add_vivado(report, layout.vivado_folder(root))  # first, for the clock that it met
    for preset, core in itertools.product(presets, cores):
        if not (folder := layout.folder_of(preset, core)):
            continue
        of_core = _Core(report, root, preset, core)
        files = layout.bench_file(root, folder, "rtl", core), layout.synth_file(root, folder, core)
        if any(path.exists() for path in files):
            of_core.add_open_flow(current(core))
        of_core.add_vitis()
        for backend in ("board", "csim"):
            if layout.bench_file(root, folder, backend, core).exists():
                of_core.add_bench(backend, sources.core_fingerprint(core))
    _add_software(report, layout.software_file(root))
    for core in cores:
        for path in layout.route_files(root, core):
            _add_routing(report, path, core, current(core))
    measured = {key.preset for key in report.figures}
    report.presets = [preset for preset in presets if preset in measured] or [presets[0]]
    for preset, core in itertools.product(report.presets, cores):
        if not layout.folder_of(preset, core):
            continue
        for source, metric in _EXPECTED:
            report.figures.setdefault(Key(source, preset, core, None, metric), MISSING)
        for (source, metric), degree in itertools.product(_EXPECTED_BY_DEGREE, degrees_of(core)):
            report.figures.setdefault(Key(source, preset, core, degree, metric), MISSING)
    return report


@contextlib.contextmanager
def _reading(report: Report) -> Iterator[None]:
    try:
        yield
    except ReportError as error:
        report.problems.append(str(error))


def _microseconds(seconds: float | None) -> float | None:
    return None if seconds is None else 1e6 * seconds


def _of_the_host(timed: Mapping[str, Any]) -> dict[str, float | None]:
    seconds = {f"host_{kind}_us": timed.get(f"{kind}_seconds") for kind in ("verified", "queue")}
    seconds |= {growth.host_metric(size): each for size, each in timed["growth"].items()}
    found = {metric: _microseconds(each) for metric, each in seconds.items() if each is not None}
    return found | {"host_items": timed["items"]}


class _Core:
    """Adds the figures of one core in one preset."""

    def __init__(self, report: Report, root: Path, preset: str, core: str) -> None:
        self.report, self.root, self.preset, self.core = report, root, preset, core
        self.folder = layout.folder_of(preset, core) or preset

    def add(
        self, source: str, degree: int | None, values: Mapping[str, float | None], stale: bool
    ) -> None:
        for metric, value in values.items():
            self.report.add(Key(source, self.preset, self.core, degree, metric), value, stale)

    def add_open_flow(self, current: str) -> None:
        bench, synth = self.add_bench("rtl", current), self._add_synth(current)
        if not (bench or synth):
            return
        same_rtl = bool(bench) and bench.get("verilog") == synth.get("verilog")
        if same_rtl and current in (bench["sources"], synth["sources"]):
            # The sources have changed since one of the two ran, but not their Verilog.
            bench, synth = (
                self.add_bench("rtl", bench["sources"]),
                self._add_synth(synth["sources"]),
            )
            bench["sources"] = synth["sources"] = current
        add_times(self.report, self.preset, self.core, not same_rtl)
        design = bench if not synth or bench.get("sources") == current else synth
        instances = synth["instances"] if same_rtl or design is synth else {}
        self._add_design(design, instances, design["sources"] != current)

    def add_bench(self, backend: str, current: str) -> dict[str, Any]:
        path = layout.bench_file(self.root, self.folder, backend, self.core)
        if path.exists():
            with _reading(self.report):
                shape = schema.SimulatedBench if backend == "rtl" else schema.DeviceBench
                bench = read_json(path, shape)
                stale = bench["sources"] != current
                self.report.tools["host" if backend == "rtl" else backend] = bench["machine"]
                self._keep_settings(backend, bench)
                if timeline := backend == "rtl" and bench.get("timeline"):
                    kept = {"clock_mhz": bench["clock_mhz"], "stale": stale}
                    self.report.detail(self.preset, self.core)["timeline"] = timeline | kept
                if backend == "rtl":
                    self.report.detail(self.preset, self.core)["simulated"] = bench["verilog"]
                    self.add(backend, None, {"pinned_cycles": bench["pinned_cycles"]}, stale)
                for degree, summary in bench["degrees"].items():
                    self._add_summary(backend, int(degree), summary, stale)
                return bench
        return {}

    def _add_summary(self, backend: str, degree: int, summary: dict[str, Any], stale: bool) -> None:
        values = {"runs": summary["runs"]}
        if backend != "csim":
            values |= {f"cycles_{name}": summary["cycles"][name] for name in _SPREAD}
            values |= {
                f"bytes_per_cycle_{mib}mib": rate for mib, rate in summary["hashing"].items()
            }
        if backend != "rtl":
            values["call_us"] = _microseconds(summary["seconds"]["mean"])
        for kind in filter(summary.get, ("batch", "batch_keys", "batch_pair")):
            batch = summary[kind]
            values |= {f"{kind}_items": batch["items"], f"{kind}_cycles": batch["cycles"]}
            if backend != "rtl":
                values[f"{kind}_per_second"] = 1 / batch["seconds"]
            own_time = {rates.host_metric(kind): _microseconds(batch["host_seconds"])}
            if kind == "batch" and batch.get("host"):
                own_time |= _of_the_host(batch["host"])
            self.add("host" if backend == "rtl" else backend, degree, own_time, stale)
        if backend == "rtl":
            values |= {growth.cycles_metric(n): c for n, c in summary.get("growth", {}).items()}
        self.add(backend, degree, values, stale)
        if backend == "rtl" and summary.get("profile"):
            detail = self.report.detail(self.preset, self.core)
            detail.setdefault("profiles", {})[str(degree)] = summary["profile"] | {
                "parts": profile.largest_parts(summary["profile"], _PROFILE_PARTS),
                "stale": stale,
            }
            if cycles := summary.get("phases"):
                detail.setdefault("phases", {})[str(degree)] = {"cycles": cycles, "stale": stale}
            if summary["rejected"]:
                detail.setdefault("rejected", {})[str(degree)] = summary["rejected"]

    def _add_synth(self, current: str) -> dict[str, Any]:
        path = layout.synth_file(self.root, self.folder, self.core)
        if path.exists():
            with _reading(self.report):
                synth = read_json(path, schema.Synthesis)
                used = {name: synth["resources"][name] for name in RESOURCES}
                self.add("yosys", None, used | {"mhz": synth["mhz"]}, synth["sources"] != current)
                self._keep_settings("yosys", synth)
                self.report.tools["yosys"] = synth["tool"]
                self.report.detail(self.preset, self.core)["hardware"] = synth["verilog"]
                return synth
        return {}

    def _keep_settings(self, source: str, measured: dict[str, Any]) -> None:
        if made_from := measured.get("settings"):
            detail = self.report.detail(self.preset, self.core)
            detail.setdefault("settings", {})[source] = made_from

    def _add_design(self, design: dict[str, Any], instances: dict[str, Any], stale: bool) -> None:
        sizes = {"ram_bytes": 0.0, "rom_bytes": 0.0}
        for memory in design["memories"]:
            sizes[f"{memory['kind']}_bytes"] += memory["depth"] * memory["bits"] / 8
        self.add("flow", None, sizes | {"target_mhz": design["clock_mhz"]}, stale)
        units = design["units"]
        rows = [
            {"name": name, "level": len(profile.ancestors(units, index))}
            | {key: unit[key] for key in ("kind", "file", "line", "ii", "depth")}
            | {"resources": instances.get(unit["name"])}
            for index, (name, unit) in enumerate(zip(profile.unit_names(units), units, strict=True))
        ]
        others = [
            used for name, used in instances.items() if name not in {u["name"] for u in units}
        ]
        self.report.detail(self.preset, self.core).update(
            units=rows,
            stale=stale,
            shared={name: sum(used[name] for used in others) for name in RESOURCES if instances},
        )

    def add_vitis(self) -> None:
        folder = layout.vitis_folder(self.root, self.folder, self.core)
        solution, stamp = folder / "project" / "solution1", folder / "sources.txt"
        stale = True
        if stamp.exists():
            with _reading(self.report):
                stale = read_text(stamp).strip() != sources.core_fingerprint(self.core)
        if (path := solution / "syn" / "report" / "csynth.xml").exists():
            with _reading(self.report):
                self._add_csynth(path, stale)
        if (path := solution / "sim" / "report" / f"{self.core}_cosim.rpt").exists():
            with _reading(self.report):
                cosim = vendor.read_cosim(path)
                self.add("cosim", None, _cycles(cosim.latency) | {"passed": cosim.passed}, stale)

    def _add_csynth(self, path: Path, stale: bool) -> None:
        csynth = vendor.read_csynth(path)
        if csynth.top != self.core:
            raise ReportError(f"{path}: a report on {csynth.top}, not on {self.core}")
        mhz = 1000 / csynth.estimated_ns if csynth.estimated_ns else None
        self.add("vitis", None, csynth.resources | _cycles(csynth.latency) | {"mhz": mhz}, stale)
        self.report.tools["vitis"] = f"Vitis HLS {csynth.version}, {csynth.part}"
        self.report.detail(self.preset, self.core)["vitis_loops"] = [
            vars(loop) for loop in csynth.loops
        ]


def _cycles(latency: vendor.Latency) -> dict[str, float | None]:
    return {f"cycles_{name}": value for name, value in vars(latency).items()}


def _add_software(report: Report, path: Path) -> None:
    if path.exists():
        with _reading(report):
            timed = read_json(path, schema.Software)
            report.tools["software"] = f"{timed['build']} build on {timed['machine']}"
            for degree, core in itertools.product(DEGREES, map(peers.job_of, report.cores)):
                if time_us := timed["degrees"].get(str(degree), {}).get(core):
                    report.add(Key("software", "", core, degree, "time_us"), time_us, stale=False)
            if (newer := timed.get("fndsa")) and "keygen" in report.cores:
                report.tools["fndsa"] = f"{newer['package']} on {timed['machine']}"
                for name, time_us in newer["degrees"].items():
                    report.add(Key("fndsa", "", "keygen", int(name), "time_us"), time_us, False)


def _add_routing(report: Report, path: Path, core: str, current: str) -> None:
    with _reading(report):
        routed, family = read_json(path, schema.Routing), path.parent.name
        if routed["preset"] in report.presets:
            of_core = _Core(report, path.parent, routed["preset"], core)
            stale = routed["sources"] != current
            clocks = {f"{family}_{name}": routed[name] for name in ("mhz", "target_mhz")}
            of_core.add("nextpnr", None, clocks, stale)
            chip = {name: routed[name] for name in ("part", "resources")}
            report.detail(routed["preset"], core).setdefault("routed", {})[family] = chip
            report.tools["nextpnr"] = routed["tool"]


def _add_vivado(report: Report, folder: Path) -> None:
    stamp: dict[str, Any] = {}
    if (path := folder / "sources.json").exists():
        with _reading(report):
            stamp = read_json(path, schema.OverlayStamp)
    preset, built = stamp.get("preset", report.presets[0]), stamp.get("sources", {})
    folders = {core: stamp.get("builds", {}).get(core, preset) for core in report.cores}
    builds = {core: layout.preset_of(folder, core) for core, folder in folders.items()}
    if preset not in report.presets:
        return
    changed = {
        core
        for core in report.cores
        if not built or (core in built and built[core] != sources.core_fingerprint(core))
    }
    overlay = _Core(report, folder, preset, OVERLAY)
    if (path := folder / "utilization.rpt").exists():
        with _reading(report):
            used = vendor.read_utilization(path)
            overlay.add("vivado", None, used.resources, bool(changed))
            report.tools["vivado"] = f"Vivado {used.version}, {used.device}"
    if (path := folder / "timing_summary.rpt").exists():
        with _reading(report):
            timing = vendor.read_timing(path)
            mhz = 1000 / min(timing.periods.values()) if timing.periods else None
            values = {"mhz": mhz, "wns_ns": timing.wns, "whs_ns": timing.whs, "met": timing.met}
            overlay.add("vivado", None, values, bool(changed))
            if timing.met and stamp.get("flow") == "open" and stamp.get("clock_mhz"):
                unchanged = (core for core in builds if core in built and core not in changed)
                _add_met_clock(report, stamp, {core: folders[core] for core in unchanged})
    if (path := folder / "utilization_by_core.rpt").exists():
        with _reading(report):
            instances = vendor.read_hierarchy(path)
            for core in filter(instances.__contains__, report.cores):
                if builds[core] in report.presets:
                    of_core = _Core(report, folder, builds[core], core)
                    of_core.add("vivado", None, instances[core], core in changed)


def _add_met_clock(report: Report, stamp: Mapping[str, Any], builds: Mapping[str, str]) -> None:
    """A slower clock keeps the schedule, and so the cycles, of the first one that was tried."""
    first = max(stamp["clock_mhz"], verilog.DEFAULT_CLOCK_MHZ, *stamp.get("missed_mhz", ()))
    for core, build in builds.items():
        if (variant := layout.preset_of(layout.variant(build, first), core)) in report.presets:
            report.add(Key("vivado", variant, core, None, "met_mhz"), stamp["clock_mhz"], False)

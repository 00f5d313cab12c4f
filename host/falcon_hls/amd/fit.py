"""Tells, before hours of implementation, whether cores can fit a board."""

import itertools
import logging
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from falcon_hls.build import sources
from falcon_hls.report import layout, shipped
from falcon_hls.report.model import RESOURCES, Report
from falcon_hls.spec import instances
from falcon_hls.spec.boards import Board
from falcon_hls.spec.errors import SetupError

log = logging.getLogger(__name__)

ESTIMATES = shipped.PATH

Size = Mapping[str, float | None]
Sizes = Mapping[str, Size]  # of each core

# Allowances, not measurements: the interconnect's trunk; each instance's monitor, two SmartConnect
# ports and two register slices; and the four burst buffers that Vitis HLS adds to a core.
_SHARED = {"lut": 4_000, "ff": 5_000}
_PER_INSTANCE = {"lut": 3_500, "ff": 5_000}
_VITIS_BUFFERS = {"bram36": 8}
_CROWDED_PERCENT = 85  # with the buses; above it, routing is in doubt
_OVERRIDE = "or try all the same with CHECK_FIT=no."
# For each signer, the cores that can check what it signs. `sign_online` needs its own.
_VERIFIERS = dict.fromkeys(("sign_tree", "sign_dyn", "sign_batch"), ("verify", "verify_lite")) | {
    "sign_online": ("verify_online",)
}


def missing_verifier(cores: Collection[str]) -> str | None:
    """The core without which the drivers would refuse to sign on such an overlay."""
    signs_certificates = "presign" in cores and "verify_online" in cores
    for signer, verifiers in _VERIFIERS.items():
        if signer in cores and not signs_certificates and not set(verifiers) & set(cores):
            return verifiers[0]
    return None


def _estimates(preset: str, flow: str) -> Sizes:
    report = Report.load(ESTIMATES)
    buffers = _VITIS_BUFFERS if flow == "vitis" else {}
    return {
        core: {
            name: (report.get("yosys", preset, core, None, name).value or 0) + buffers.get(name, 0)
            for name in RESOURCES
        }
        for core in report.cores
        if report.get("yosys", preset, core, None, "lut").value is not None
    }


def _total(cores: Sequence[str], sizes: Sizes) -> dict[str, float]:
    return {
        name: _SHARED.get(name, 0)
        + sum((sizes.get(core, {}).get(name) or 0) + _PER_INSTANCE.get(name, 0) for core in cores)
        for name in RESOURCES
    }


def _scarcest(used: Mapping[str, float], board: Board) -> tuple[float, str]:
    """The fullest resource in percent, and that in words."""
    percents = {name: 100 * used[name] / max(board.resources[name], 1e-9) for name in used}
    name = max(percents, key=percents.__getitem__)
    words = f"{used[name]:,.0f} {RESOURCES[name]}"
    if has := board.resources[name]:
        words += f" of the {board.chip}'s {has:,} ({percents[name]:.0f} %)"
    else:
        words += f", and the {board.chip} has none"
    return percents[name], words


def _advice(cores: Sequence[str], sizes: Mapping[str, Sizes], board: Board) -> str:
    """The largest part of the cores that fits, in the first preset that allows it."""
    counts, fitting = Counter(cores), []
    for rank, (preset, known) in enumerate(sizes.items()):
        ranges = (range(counts[core] + 1 if core in known else 1) for core in counts)
        for numbers in itertools.product(*ranges):
            part = [core for core, n in zip(counts, numbers, strict=True) for _ in range(n)]
            percent, _ = _scarcest(_total(part, known), board)
            loses_verifier = missing_verifier(part) and not missing_verifier(cores)
            if part and not loses_verifier and percent <= _CROWDED_PERCENT:
                merit = len(set(part)), len(part), -rank, "verify" in part, percent
                fitting.append((merit, f'CORES="{instances.spelled(part)}" PRESET={preset}'))
    return f"{max(fitting)[1]} fits: choose that" if fitting else "Choose other CORES"


def check(
    names: Sequence[str],
    preset: str,
    flow: str,
    board: Board,
    builds: Mapping[str, str] | None = None,
) -> list[str]:
    """By the documented estimates: refuse a set that exceeds the chip, and return any doubts.

    `builds` names each core's own build; `preset` is the first that the advice tries.
    """
    cores = [instances.core_of(name) for name in names]
    sizes = {each: _estimates(each, flow) for each in (preset, *sources.PRESETS)}
    builds = builds or dict.fromkeys(cores, preset)
    shipped_as = {core: layout.preset_of(name, core) for core, name in builds.items()}
    known = {name: sizes.get(name) or _estimates(name, flow) for name in {*shipped_as.values()}}
    own = {core: known[name][core] for core, name in shipped_as.items() if core in known[name]}
    doubts = []
    if unknown := [core for core in dict.fromkeys(cores) if core not in own]:
        doubts.append(f"{ESTIMATES.name} has no estimate of the size of {', '.join(unknown)}")
    percent, words = _scarcest(_total(cores, own), board)
    need = f"by Yosys's estimates, {instances.spelled(names)} and their buses take {words}"
    if percent > 100:
        raise SetupError(f"{need}. {_advice(cores, sizes, board)}, {_OVERRIDE}")
    if percent > _CROWDED_PERCENT:
        remedy = "fewer CORES" if preset == "small" else "fewer CORES or PRESET=small"
        doubts.append(f"{need}. If routing or timing fails, choose {remedy}.")
    return doubts


def check_reports(names: Sequence[str], reported: Sizes, preset: str, board: Board) -> None:
    """By Vitis HLS's reports. Its logic figures precede any optimisation, so they only warn."""
    cores = [instances.core_of(name) for name in names]
    used, logic = _total(cores, reported), ("lut", "ff")
    need = f"by Vitis HLS's reports, {instances.spelled(names)} and their buses take"
    percent, words = _scarcest({name: used[name] for name in used if name not in logic}, board)
    if percent > 100:
        blocks = {core: {**size, **dict.fromkeys(logic, 0)} for core, size in reported.items()}
        raise SetupError(f"{need} {words}. {_advice(cores, {preset: blocks}, board)}, {_OVERRIDE}")
    percent, words = _scarcest(used, board)
    if percent > 100:
        log.warning(f"{need} {words}. Vivado usually needs less logic than that.")
    else:
        log.info(f"{need} at most {words}")

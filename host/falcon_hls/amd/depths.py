"""How deep the cores' pipelines may be, the tables that follow from that, and the refit.

hls/generated holds the tables for the open flow's depths. Those for any others go into a folder
that comes before hls/ on the include path.
"""

import json
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

from falcon_hls.build import sources
from falcon_hls.report.vendor import Loop
from falcon_hls.spec.errors import SetupError


@dataclass(frozen=True)
class Depths:
    step_distance: int  # engine_ticks, in cycles
    ntt_distance: int  # ntt_cycles, in cycles
    step_turns: int  # tile_cycles, in thirds of its latencies in the open flow
    walk_percent: int  # walk_cycles, of each part's cycles in the open flow
    sum_interval: int  # the II of key generation's sums


# Real schedules suggest that Vitis HLS needs 22 to 24 cycles where the open flow needs 17.
VITIS = Depths(step_distance=28, ntt_distance=12, step_turns=4, walk_percent=140, sum_interval=3)
# No refit goes further. The known answers are run at both.
DEEPEST = Depths(step_distance=48, ntt_distance=24, step_turns=6, walk_percent=200, sum_interval=3)
VARIANTS = {"vitis": VITIS, "deepest": DEEPEST}
# The loop that each depth gives room to. All four ask for II=1.
_LOOPS = {
    "step_distance": "engine_ticks",
    "ntt_distance": "ntt_cycles",
    "step_turns": "tile_cycles",
    "walk_percent": "walk_cycles",
}


def write(depths: Depths, folder: Path, core: str | None = None) -> Path:
    """Has the checkout's generator write all the tables, or those that one core includes."""
    script = sources.checkout("make tables for Vitis HLS") / "scripts" / "generate_tables.py"
    options = [f"--depths={json.dumps(asdict(depths))}", f"--out={folder}"]
    options += [f"--core={core}"] if core else []
    done = subprocess.run(
        [sys.executable, script, *options], capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise SetupError(f"{script} failed:\n{done.stderr[-3000:]}")
    return folder


def refit(depths: Depths, loops: Iterable[Loop]) -> Depths:
    """Depths for the pipelines that a report shows."""
    wanted: dict[str, int] = {}
    for loop in loops:
        if loop.ii in (None, 1) or "Resource" in loop.violation:
            continue  # no distance is needed, or none helps
        # A distance beyond the whole pipeline's depth is always enough.
        past_the_end = (loop.depth or 0) + 1
        remedies = {
            "step_distance": max(past_the_end, depths.step_distance + 4),
            "ntt_distance": max(past_the_end, depths.ntt_distance + 4),
            # Their loops hold several recurrences each, and the report does not say which is short.
            "step_turns": depths.step_turns + 1,
            "walk_percent": depths.walk_percent + 30,
        }
        for name, value in remedies.items():
            if _LOOPS[name] in loop.label:
                wanted[name] = max(wanted.get(name, 0), min(value, getattr(DEEPEST, name)))
    return replace(depths, **wanted)


def quickest(attempts: Mapping[Depths, Sequence[Loop]]) -> Depths:
    """For each loop, the depth of the attempt in which it had the lowest II × cycles.

    Cycles grow at most in proportion to the depth, which stands in for them. So a tie goes to the
    lower II.
    """

    def cost(name: str, depths: Depths) -> tuple[int, int]:
        served = (loop for loop in attempts[depths] if _LOOPS[name] in loop.label)
        ii = max((loop.ii or loop.depth or 1 for loop in served), default=1)
        return ii * getattr(depths, name), ii

    best = {name: getattr(min(attempts, key=partial(cost, name)), name) for name in _LOOPS}
    return replace(next(iter(attempts)), **best)


def changes(before: Depths, after: Depths) -> str:
    changed = sorted(asdict(after).items() - asdict(before).items())
    return ", ".join(f"{name}={value}" for name, value in changed)

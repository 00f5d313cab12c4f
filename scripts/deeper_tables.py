"""The tables for other pipeline depths than the open flow's, which hls/generated holds."""

import math
from pathlib import Path

from falcon_hls.amd.depths import Depths
from falcon_hls.build import sources
from tables import batch_steps, dyn, online, sign_steps, tree_steps

OPEN_FLOW = Depths(
    step_distance=sign_steps.DISTANCE,
    ntt_distance=8,
    step_turns=batch_steps.STEP_TURNS,
    walk_percent=100,
    sum_interval=2,
)
# Every core includes it before a header can give a macro its default.
_FIRST_HEADER = "generated/interface.hpp"


def _scaled(value: int, numerator: int, denominator: int) -> int:
    return math.ceil(value * numerator / denominator)


def headers(depths: Depths, core: str | None = None) -> dict[str, str]:
    """All that the depths decide; for a core, only those that it includes."""
    cycles = {part: _scaled(n, depths.walk_percent, 100) for part, n in tree_steps.CYCLES.items()}
    makers = {
        "sign_steps.hpp": lambda: sign_steps.headers(depths.step_distance),
        "dyn_steps.hpp": lambda: dyn.headers(depths.step_distance),
        "online_steps.hpp": lambda: online.step_tables(depths.step_distance),
        "batch_steps.hpp": lambda: batch_steps.headers(depths.step_turns),
        # Its reduction is counted in Horner steps, which have grown already.
        "tree_steps.hpp": lambda: tree_steps.headers(cycles),
    }
    included = sources.with_includes([sources.core_source(core)]) if core else map(Path, makers)
    made = {
        _FIRST_HEADER: (sources.HLS / _FIRST_HEADER).read_text()
        + _macro("FALCON_NTT_DISTANCE", depths.ntt_distance)
        + _macro("FALCON_SUM_INTERVAL", depths.sum_interval)
    }
    for name in makers.keys() & {path.name for path in included}:
        made |= makers[name]()
    return made


def _macro(name: str, value: int) -> str:
    return f"\n#if !defined({name})\n#define {name} {value}\n#endif\n"


def write(depths: Depths, folder: Path, core: str | None = None) -> None:
    for name, text in headers(depths, core).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)

"""A signer's cycles by the phases of the algorithm.

The simulation says which functions and loops run in each cycle. It sees an engine as one loop,
though, so that loop's cycles are divided as its step table says: scripts/tables/phases.py.
"""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import Any

from falcon_hls.build import sources

SIGNERS = ("sign_tree", "sign_dyn", "sign_batch", "sign_online")
_CONTROL = "control"
PHASES = (
    *("key", "hashing", "FFT", "LDL tree", "splits and merges", "sampling"),
    *("closing", "encoding", "wiping", _CONTROL),
)
METHOD = (
    "Each simulated cycle counts once, for the phase that the signature waits for: what runs "
    "beside that phase is hidden. The cycles of an engine's loop are simulated too, and divided by "
    "its step table. What the table leaves of them is sampling in sign_batch and the default "
    "sign_tree, and elsewhere the pipeline's filling, which counts as splits and merges. Key: "
    "loading, decoding and completing it. FFT includes the targets, and sampling the lowest split "
    "and merge. Closing: from the samples to a short vector. sign_batch signs one message here."
)
_CLOSING = (
    *("round_*", "transform", "measure", "judge_*"),
    *("run_program", "subtract_mask", "checked_outcome"),
)
# A cycle goes to the first of these that has a unit running in it.
_UNITS = (
    ("splits and merges", ("run_steps",)),
    ("FFT", ("run_engine", "import_integers", "import_target")),
    ("sampling", ("run_table", "run_tiles", "walk_twigs", "sampler_rounds", "refill")),
    ("LDL tree", ("make_twigs",)),
    ("hashing", ("digest", "hash_message", "open_job")),
    ("closing", _CLOSING),
    ("encoding", ("write_signature", "pack_*", "send_signature")),
    ("key", ("load_*", "read_private_key", "complete_key")),
    ("wiping", ("wipe_*",)),
)


def _tables(core: str, degree: int) -> list[dict[str, Any]] | None:
    """None where $FALCON_HLS_TABLES holds other step tables, of which there is no such count."""
    path = sources.include_path()[0] / "generated" / "phases.json"
    if not path.exists():
        return None
    return [t for t in json.loads(path.read_bytes()) if (t["core"], t["degree"]) == (core, degree)]


def _phase_of(labels: Sequence[str]) -> str:
    for phase, patterns in _UNITS:
        if any(fnmatchcase(label, pattern) for label in labels for pattern in patterns):
            return phase
    return _CONTROL


def of_run(
    core: str,
    degree: int,
    units: Sequence[dict[str, Any]],
    histogram: Iterable[tuple[Sequence[int], int]],
) -> dict[str, int] | None:
    """For a signature that took one attempt. `histogram`: the cycles of each set of busy units."""
    if core not in SIGNERS or (tables := _tables(core, degree)) is None:
        return None
    by_loop = {table["loop"]: table for table in tables}
    phases, in_loop = Counter[str](), Counter[str]()
    for running, cycles in histogram:
        labels = [str(units[index]["label"]) for index in running]
        if loop := next(filter(by_loop.__contains__, labels), None):
            in_loop[loop] += cycles
        else:
            phases[_phase_of(labels)] += cycles
    if tables and not in_loop:
        return None  # the engine's loop has been renamed
    for loop, cycles in in_loop.items():
        table = by_loop[loop]
        rest = cycles - sum(table["cycles"].values())
        if rest < 0:
            return None  # the table is not this hardware's
        phases.update(table["cycles"])
        phases[table["rest"]] += rest
    return {phase: phases[phase] for phase in PHASES if phases[phase]}

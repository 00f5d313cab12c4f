"""Which cores an overlay has, how many of each, and where: "sign_batch verify:2".

A core's first instance has the core's name, and the others `verify_1` and so on.
"""

import functools
import re
from collections import Counter
from collections.abc import Iterable

from falcon_hls.spec.cores import CORES, DESCRIPTIONS
from falcon_hls.spec.errors import FormatError

WINDOW_BYTES = 0x1_0000
INTERRUPTS_ADDRESS = 0xA010_0000
MOST_INSTANCES = 16  # as many masters as one SmartConnect takes
_INSTANCE_STRIDE = 0x20_0000


def parse(cores: str | Iterable[str]) -> list[str]:
    """The instances, in the cores' own order. A core that is named twice counts once."""
    text = cores if isinstance(cores, str) else " ".join(cores)
    counts: dict[str, int] = {}
    for word in text.replace(",", " ").split():
        core, colon, count = word.partition(":")
        if core not in CORES:
            raise FormatError(f"no core is named {core[:40]!r}: choose from {', '.join(CORES)}")
        if colon and not re.fullmatch(r"[1-9][0-9]?", count):
            raise FormatError(f"{word[:40]!r}: after the colon comes a count, as in {core}:2")
        counts[core] = max(counts.get(core, 0), int(count or 1))
    if not 1 <= (total := sum(counts.values())) <= MOST_INSTANCES:
        raise FormatError(f"an overlay has 1 to {MOST_INSTANCES} cores, not {total}")
    return [name for core in CORES for name in names_of(core)[: counts.get(core, 0)]]


def names_of(core: str) -> list[str]:
    return [core, *(f"{core}_{index}" for index in range(1, MOST_INSTANCES))]


@functools.cache
def core_of(instance: str) -> str:
    return instance.rstrip("0123456789").removesuffix("_")


def spelled(instances: Iterable[str]) -> str:
    """What `parse` takes."""
    counts = Counter(map(core_of, instances))
    return " ".join(
        core + f":{counts[core]}" * (counts[core] > 1) for core in CORES if counts[core]
    )


def address(instance: str) -> int:
    """The same in every overlay."""
    core = core_of(instance)
    return DESCRIPTIONS[core].address + _INSTANCE_STRIDE * names_of(core).index(instance)


def monitor_address(instance: str) -> int:
    return address(instance) + WINDOW_BYTES

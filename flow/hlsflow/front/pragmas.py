"""Reads `#pragma HLS` lines, and holds them to the options that the flow supports."""

import re
from dataclasses import dataclass, field

from ..errors import FlowError, Location

NUMBER = ("<number>",)
NAME = ("<name>",)
BOOLEAN = ("true", "false")

# The values of each option. A bare word stands for the one option that can take it.
_OPTIONS: dict[str, dict[str, tuple[str, ...]]] = {
    "PIPELINE": {"ii": NUMBER, "off": ("off",)},
    "UNROLL": {},
    "INLINE": {"off": ("off",)},
    "ALLOCATION": {"type": ("function",), "instances": NAME, "limit": ("1",)},
    "ARRAY_PARTITION": {
        "variable": NAME,
        "type": ("complete", "cyclic", "block"),
        "factor": NUMBER,
        "dim": NUMBER,
    },
    "AGGREGATE": {"variable": NAME, "compact": ("bit", "byte", "none", "auto")},
    "BIND_STORAGE": {
        "variable": NAME,
        "type": ("ram_s2p", "ram_2p", "ram_1wnr", "rom_1p", "rom_2p", "rom_np"),
        "impl": ("bram", "lutram", "uram"),
        "latency": NUMBER,
    },
    "DEPENDENCE": {
        "variable": NAME,
        "type": ("inter",),
        "direction": ("raw", "war", "waw"),
        "distance": NUMBER,
        "dependent": BOOLEAN,
    },
    "LOOP_TRIPCOUNT": {"min": NUMBER, "max": NUMBER, "avg": NUMBER},
    "LOOP_FLATTEN": {"off": ("off",)},
    "INTERFACE": {
        "mode": ("s_axilite", "m_axi"),
        "port": NAME,
        "bundle": NAME,
        "offset": ("slave",),
        "depth": NUMBER,
        "max_read_burst_length": NUMBER,
        "max_write_burst_length": NUMBER,
        "num_read_outstanding": NUMBER,
        "num_write_outstanding": NUMBER,
    },
}
_REQUIRED = {
    "ALLOCATION": ("instances", "limit"),
    "ARRAY_PARTITION": ("variable",),
    "AGGREGATE": ("variable",),
    "BIND_STORAGE": ("variable", "type"),
    "DEPENDENCE": ("variable", "type"),
    "INTERFACE": ("mode", "port"),
}


@dataclass
class Pragma:
    """One pragma. `expressions` are C++; `numbers` are their values in one instantiation."""

    kind: str
    location: Location
    words: dict[str, str] = field(default_factory=dict)
    expressions: dict[str, str] = field(default_factory=dict)
    numbers: dict[str, int] = field(default_factory=dict)


def parse_pragma(text: str, location: Location) -> Pragma:
    """Parse what follows `#pragma HLS`."""
    kind, *options = _split(text) or [""]
    pragma = Pragma(kind.upper(), location)
    allowed = _OPTIONS.get(pragma.kind)
    if allowed is None:
        raise FlowError(f"pragma HLS {kind} is not supported", location)
    for option in options:
        key, equals, value = option.partition("=")
        if not equals:
            value = key
            key = next((name for name, words in allowed.items() if value.lower() in words), "")
        values = allowed.get(key.lower(), ())
        if values == NUMBER:
            pragma.expressions[key.lower()] = value
        elif values == NAME:
            pragma.words[key.lower()] = value
        elif value.lower() in values:
            pragma.words[key.lower()] = value.lower()
        else:
            raise FlowError(f"pragma HLS {pragma.kind} does not support '{option}'", location)
    for key in _REQUIRED.get(pragma.kind, ()):
        if key not in pragma.words:
            raise FlowError(f"pragma HLS {pragma.kind} needs '{key}'", location)
    return pragma


def _split(text: str) -> list[str]:
    """Split at spaces, except around operators and inside parentheses."""
    words: list[str] = []
    for word in re.sub(r"\s*([-=+*/%,?:<>])\s*", r"\1", text).split():
        if words and words[-1].count("(") > words[-1].count(")"):
            words[-1] += word
        else:
            words.append(word)
    return words

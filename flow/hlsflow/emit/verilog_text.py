"""Small tools for writing Verilog: names, declared vectors, multiplexer trees."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..graph import span

# Vivado copies the driver of a net that carries this attribute and has more loads than it allows.
MAX_FANOUT = 500
LIMITED_FANOUT = f"(* max_fanout = {MAX_FANOUT} *) "


def identifier(text: str) -> str:
    name = re.sub(r"[^A-Za-z0-9]+", "_", text).strip("_")
    return f"n{name}" if name[:1].isdigit() else name


def unique(name: str, taken: set[str]) -> str:
    """The name, numbered if it is taken; it is taken afterwards."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    taken.add(candidate)
    return candidate


def indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" if line and not line.startswith("`") else line for line in lines]


def block(head: str, lines: Sequence[str], label: str = "") -> list[str]:
    if not lines:
        return []
    return [f"{head} begin{label and ' : ' + label}", *indented(lines), "end"]


def listed(items: Sequence[str]) -> list[str]:
    """Ports or connections, one a line."""
    return indented([*(f"{item}," for item in items[:-1]), *items[-1:]])


def instance(module: str, name: str, connections: dict[str, str]) -> list[str]:
    return [f"{module} {name} (", *listed([f".{p}({net})" for p, net in connections.items()]), ");"]


def any_of(terms: Iterable[str]) -> str:
    return " || ".join(terms) or "1'b0"


def one_hot_mux(options: Sequence[tuple[str, str]]) -> str:
    """A balanced tree over (select, value) pairs. With no select set, any value will do."""
    if len({value for _, value in options}) == 1:
        return options[0][1]
    first, second = options[: len(options) // 2], options[len(options) // 2 :]
    select = any_of(select for select, _ in first)
    return f"(({select}) ? {one_hot_mux(first)} : {one_hot_mux(second)})"


def concatenation(parts: Sequence[str]) -> str:
    """Of parts given least significant first."""
    return parts[0] if len(parts) == 1 else "{" + ", ".join(reversed(parts)) + "}"


@dataclass
class _Vector:
    bits: range = range(0)
    read: int = 0


class Vectors:
    """The vectors of one module, and which of their bits are read.

    A vector keeps the bit numbers of the value that it holds, so it can be read before its range
    is known.
    """

    def __init__(self) -> None:
        self._vectors: dict[str, _Vector] = {}

    def declare(self, kind: str, name: str, bits: range) -> str:
        self._vectors.setdefault(name, _Vector()).bits = bits
        return f"{kind} [{bits.stop - 1}:{bits.start}] {name}"

    def read(self, name: str, bits: range) -> str:
        self._vectors.setdefault(name, _Vector()).read |= (1 << bits.stop) - (1 << bits.start)
        return _select(name, bits)

    def wanted(self, name: str) -> range:
        """The range that covers what has been read so far."""
        return span(self._vectors[name].read) if name in self._vectors else range(0)

    def unread(self, names: Iterable[str] | None = None) -> str:
        """An expression over the bits that nothing reads, which tells lint that this is meant."""
        parts = []
        for name in list(self._vectors) if names is None else names:
            vector = self._vectors[name]
            pattern = "".join("01"[vector.read >> position & 1] for position in vector.bits)
            for run in re.finditer("0+", pattern):
                parts.append(self.read(name, vector.bits[run.start() : run.end()]))
        return "&{1'b0, " + ", ".join(parts) + "}" if parts else ""

    def tidy(self, text: str) -> str:
        """Drop each part-select that selects a whole vector."""
        whole = {_select(name, vector.bits): name for name, vector in self._vectors.items()}
        return re.sub(r"\w+\[\d+(:\d+)?\]", lambda found: whole.get(found[0], found[0]), text)


def _select(name: str, bits: range) -> str:
    return f"{name}[{bits.start}]" if len(bits) == 1 else f"{name}[{bits.stop - 1}:{bits.start}]"

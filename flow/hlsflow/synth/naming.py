"""Finds the Verilog's own names for the nets and cells of a flattened netlist."""

import re
from enum import IntEnum

from .canonical import Canonical
from .netlist import Cell, Netlist, Wire

_LINE_AND_COLUMN = re.compile(r":(\d+)\.(\d+)-")
_KEYWORD = re.compile(r"\b(input|output|reg|wire)\b(\s+(?:reg|wire)\b)?")
_FLATTENED = re.compile(r"\$flatten\\([^.]+)\.|^([^$.][^.]*)\.")


class _Declared(IntEnum):
    """A net has a name in each module that it touches. The first of these is nearest its driver."""

    REGISTER = 0
    INSIDE_INSTANCE = 1
    IN_TOP = 2
    INPUT = 3


class Names:
    def __init__(self, netlist: Netlist, design: Canonical) -> None:
        self._readable = design.readable
        self._instances = netlist.instances
        self._lines = design.verilog.splitlines()
        self._best: dict[int, tuple[_Declared, Wire, int]] = {}
        for wire in netlist.wires:
            rank = self._declared(wire)
            for bit, net in enumerate(wire.nets):
                if isinstance(net, int) and (net not in self._best or rank < self._best[net][0]):
                    self._best[net] = rank, wire, bit

    def _declared(self, wire: Wire) -> _Declared:
        keyword = ""
        place = _LINE_AND_COLUMN.search(wire.source)
        if place and 0 < int(place[1]) <= len(self._lines):
            keywords = _KEYWORD.findall(self._lines[int(place[1]) - 1][: int(place[2])])
            keyword = "".join(keywords[-1]) if keywords else ""
        if keyword.endswith("reg"):
            return _Declared.REGISTER
        if keyword.startswith("input"):
            return _Declared.INPUT
        return _Declared.INSIDE_INSTANCE if "." in wire.name else _Declared.IN_TOP

    def of_net(self, net: int) -> str:
        """Such as `unit.sum[3]`; empty for a net that synthesis made."""
        if net not in self._best:
            return ""
        _, wire, bit = self._best[net]
        return self._readable(f"{wire.name}[{bit}]" if len(wire.nets) > 1 else wire.name)

    def of_storage(self, cell: Cell) -> str:
        """The register or memory that a clocked cell is a part of."""
        if not cell.name.startswith("$"):
            return self._readable(re.sub(r"(\.\d+)+(\..*)?$", "", cell.name))
        for pin in cell.outputs:
            if pin.net in self._best:
                return self._readable(self._best[pin.net][1].name)
        return f"{self.instance_of(cell) or ''}.({cell.kind})".lstrip(".")

    def instance_of(self, cell: Cell) -> str | None:
        """The top module's instance that a cell came from, "" for the top, None if unknown."""
        if (found := self._instance_in(cell.name)) is not None:
            return found
        for pin in cell.outputs:
            if pin.net in self._best:
                rank, wire, _ = self._best[pin.net]
                if rank <= _Declared.INSIDE_INSTANCE:
                    return self._instance_in(wire.name) or ""
        return None

    def _instance_in(self, name: str) -> str | None:
        match = _FLATTENED.search(name)
        instance = match and (match[1] or match[2])
        return self._readable(instance) if instance in self._instances else None

"""A flat, mapped netlist, as Yosys's `write_json` describes it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

_CLOCK_PORTS = frozenset({"C", "CLK", "WCLK", "CLKARDCLK", "CLKBWRCLK"})


class SynthError(Exception):
    """Yosys is missing or failed, or its netlist cannot be analysed."""


class Pin(NamedTuple):
    port: str
    bit: int
    net: int


@dataclass(slots=True)
class Cell:
    name: str
    kind: str
    parameters: dict[str, Any]
    inputs: list[Pin]  # without clocks and constants
    outputs: list[Pin]

    def enabled(self, parameter: str) -> bool:
        return "1" in str(self.parameters.get(parameter, ""))


class Wire(NamedTuple):
    """A name from the Verilog. Flattening puts the instance's path in front of it."""

    name: str
    nets: list[int | str]
    source: str  # where it is declared: "file:line.column-line.column"


@dataclass
class Netlist:
    cells: list[Cell]
    outputs: list[Pin]
    wires: list[Wire]
    instances: set[str]  # the top module's own, before flattening

    @classmethod
    def from_json(cls, design: dict[str, Any]) -> "Netlist":
        tops = [module for module in design["modules"].values() if "top" in module["attributes"]]
        if len(tops) != 1:
            raise SynthError(f"the netlist has {len(tops)} top modules")
        top = tops[0]
        scopes = {name for name, cell in top["cells"].items() if cell["type"] == "$scopeinfo"}
        return cls(
            cells=[_cell(name, cell) for name, cell in top["cells"].items() if name not in scopes],
            outputs=[
                pin
                for name, port in top["ports"].items()
                if port["direction"] == "output"
                for pin in _pins(name, port["bits"])
            ],
            wires=[
                Wire(name, wire["bits"], wire["attributes"].get("src", ""))
                for name, wire in top["netnames"].items()
                if not wire["hide_name"]
            ],
            instances={name for name in scopes if "." not in name},
        )


def _pins(port: str, nets: list[int | str]) -> list[Pin]:
    return [Pin(port, bit, net) for bit, net in enumerate(nets) if isinstance(net, int)]


def _cell(name: str, described: dict[str, Any]) -> Cell:
    cell = Cell(name, described["type"], described["parameters"], [], [])
    directions = described.get("port_directions")
    if directions is None:
        raise SynthError(f"cell type {cell.kind} is unknown: is the netlist mapped and flat?")
    for port, nets in described["connections"].items():
        if directions[port] == "output":
            cell.outputs += _pins(port, nets)
        elif port not in _CLOCK_PORTS or (port, cell.kind) == ("C", "DSP48E2"):
            cell.inputs += _pins(port, nets)
    return cell

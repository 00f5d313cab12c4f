"""The delay model, in ns: an UltraScale+ part of speed grade -2, with no placement.

The LUT, net, flip-flop and DSP delays follow routed Vivado reports; the others are round figures.
Change one only on the evidence of a Vivado report.
"""

import math
from typing import NamedTuple

from .netlist import Cell, Pin, SynthError
from .resources import LUT_RAMS

LUT = 0.10
WIDE_MUX = 0.07
FLIP_FLOP_OUT, FLIP_FLOP_SETUP = 0.08, 0.10
CARRY_IN, CARRY_THROUGH, CARRY_OUT = 0.16, 0.025, 0.11
DSP_MULTIPLY, DSP_ADD, DSP_HALF = 1.5, 0.75, 0.9
DSP_OUT, DSP_SETUP, DSP_FROM_INPUT_REGISTER = 0.25, 0.35, 1.6
BLOCK_RAM_OUT, BLOCK_RAM_REGISTERED_OUT, ULTRA_RAM_OUT, RAM_SETUP = 1.0, 0.35, 2.0, 0.40
LUT_RAM_OUT, SHIFT_REGISTER_OUT, LUT_RAM_READ = 0.65, 0.35, 0.15

_MULTIPLIER_PORTS = ("A", "B", "D")


class Arc(NamedTuple):
    """A way from an input net to an output, or to a clock edge."""

    net: int
    ns: float
    routed: bool  # False on the dedicated wires inside a slice or along a column


class Stage(NamedTuple):
    """Outputs of a cell that settle together: `launch` after the clock, or through `arcs`."""

    outputs: list[Pin]
    launch: float
    arcs: list[Arc]


def routing(fanout: int) -> float:
    return 0.18 + 0.03 * math.log2(max(fanout, 1))


def stages(cell: Cell) -> list[Stage]:
    kind, inputs, outputs = cell.kind, cell.inputs, cell.outputs
    if kind.startswith(("LUT", "INV")):
        return [Stage(outputs, 0, [Arc(pin.net, LUT, True) for pin in inputs])]
    if kind.startswith("FD"):
        return [Stage(outputs, FLIP_FLOP_OUT, [])]
    if kind.startswith("MUXF"):
        return [Stage(outputs, 0, [Arc(pin.net, WIDE_MUX, pin.port == "S") for pin in inputs])]
    if kind.startswith("CARRY"):
        return [_carry_stage(cell, pin) for pin in outputs]
    if kind == "DSP48E2":
        return [_dsp_stage(cell)]
    if kind.startswith("RAMB"):
        return [Stage([pin], _block_ram_out(cell, pin), []) for pin in outputs]
    if kind.startswith("URAM"):
        return [Stage(outputs, ULTRA_RAM_OUT, [])]
    if kind.startswith("SRL") or kind in LUT_RAMS:
        address = [pin for pin in inputs if pin.port.startswith(("A", "DPRA"))]
        launch = LUT_RAM_OUT if kind in LUT_RAMS else SHIFT_REGISTER_OUT
        return [Stage(outputs, launch, [Arc(pin.net, LUT_RAM_READ, True) for pin in address])]
    if kind == "BUFG":
        return [Stage(outputs, 0, [])]
    raise SynthError(f"cell type {kind} has no delay: is the netlist mapped, flat and latch-free?")


def setups(cell: Cell) -> list[tuple[Pin, Arc]]:
    """The inputs at which a path ends, with their set-up times."""
    kind = cell.kind
    if kind.startswith("FD"):
        return [(pin, Arc(pin.net, FLIP_FLOP_SETUP, pin.port != "D")) for pin in cell.inputs]
    if kind.startswith("SRL") or kind in LUT_RAMS:
        return [(pin, Arc(pin.net, FLIP_FLOP_SETUP, True)) for pin in cell.inputs]
    if kind.startswith(("RAMB", "URAM")):
        return [(pin, Arc(pin.net, RAM_SETUP, True)) for pin in cell.inputs]
    if kind == "DSP48E2":
        needed = ((pin, _dsp_setup(cell, pin.port)) for pin in cell.inputs)
        return [(pin, Arc(pin.net, ns, True)) for pin, ns in needed if ns is not None]
    return []


def _carry_stage(cell: Cell, output: Pin) -> Stage:
    along_chain = CARRY_OUT if output.port == "O" else CARRY_THROUGH
    arcs = [
        Arc(net, along_chain, False) if port == "CI" else Arc(net, CARRY_IN, port != "S")
        for port, bit, net in cell.inputs
        if bit <= output.bit
    ]
    return Stage([output], 0, arcs)


def _block_ram_out(cell: Cell, output: Pin) -> float:
    register = "DOA_REG" if "AD" in output.port else "DOB_REG"
    return BLOCK_RAM_REGISTERED_OUT if cell.enabled(register) else BLOCK_RAM_OUT


def _dsp_stage(cell: Cell) -> Stage:
    if cell.enabled("PREG"):
        return Stage(cell.outputs, DSP_OUT, [])
    through = {"C": DSP_ADD, "PCIN": DSP_ADD}
    if cell.enabled("MREG"):
        launch = DSP_HALF
    else:
        through |= dict.fromkeys(_MULTIPLIER_PORTS, DSP_MULTIPLY)
        has_input_register = any(cell.enabled(f"{port}REG") for port in "ABCD")
        launch = DSP_FROM_INPUT_REGISTER if has_input_register else 0
    arcs = [
        Arc(pin.net, through[pin.port], pin.port != "PCIN")
        for pin in cell.inputs
        if pin.port in through and not cell.enabled(f"{pin.port}REG")
    ]
    return Stage(cell.outputs, launch, arcs)


def _dsp_setup(cell: Cell, port: str) -> float | None:
    multiplied = port in _MULTIPLIER_PORTS
    if (multiplied or port == "C") and cell.enabled(f"{port}REG"):
        return DSP_SETUP
    if multiplied and cell.enabled("MREG"):
        return DSP_HALF
    if cell.enabled("PREG"):
        return DSP_MULTIPLY if multiplied else DSP_ADD
    return None

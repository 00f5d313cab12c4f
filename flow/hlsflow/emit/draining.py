"""After a job or a reset, the units' registers forget what passed through them.

While `drains` is set, inputs and loop variables are held at constants, and every other register and
every RAM's read port loads in each cycle. Nothing is written, and a start ends it at once.
"""

from ..graph import Unit
from .verilog_text import LIMITED_FANOUT, block
from .wiring import Wiring

DRAINS = "drains"


def or_draining(condition: str, drains: bool) -> str:
    return f"({condition}) || {DRAINS}" if drains else condition


def _longest_chain(unit: Unit) -> int:
    return unit.stages() + 1 + max(map(_longest_chain, unit.callees()), default=0)


def draining_cycles(top: Unit) -> int:
    """Twice the longest chain of registers, since one unit's address may steer another's read."""
    return 2 * _longest_chain(top)


def connect_draining(wiring: Wiring, top: Unit) -> None:
    cycles = draining_cycles(top)
    bits, left = cycles.bit_length(), "cycles_to_drain"
    works = f"reset || ap_start || {top.name}_busy"
    wiring.declarations += [f"{LIMITED_FANOUT}reg {DRAINS};", f"reg [{bits - 1}:0] {left};"]
    clocked = [
        f"{DRAINS} <= !({works}) && {left} != {bits}'d0;",
        f"if ({works}) {left} <= {bits}'d{cycles};",
        f"else if ({left} != {bits}'d0) {left} <= {left} - {bits}'d1;",
    ]
    wiring.body += block("always @(posedge ap_clk)", clocked)
    for inputs in wiring.inputs.values():
        inputs[DRAINS] = DRAINS
    wiring.inputs[top][DRAINS] = f"{DRAINS} && !ap_start"  # it takes its arguments in that cycle

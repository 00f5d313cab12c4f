"""Assertions that check DEPENDENCE pragmas in simulation.

They judge by iteration numbers and not by cycles, so a false claim fails here even if this
schedule happens to get away with it.
"""

from ..graph import Node, Op, Unit
from .datapath import Datapath
from .verilog_text import block, identifier

_ANY_DISTANCE = 1 << 40


def check_claims(unit: Unit, data: Datapath, stall: str) -> list[str]:
    declarations, checks = [], []
    for index, (bank, distance) in enumerate(unit.claims.items()):
        accesses = [node for node in unit.effects if node.bank is bank]
        if {node.op for node in accesses} != {Op.LOAD, Op.STORE} or distance == 1:
            continue
        name = f"{identifier(bank.name)}_{index}"
        size = max(1 << len(accesses[0].args[1]), 2)
        declarations.append(f"reg [63:0] {name}_load [0:{size - 1}], {name}_store [0:{size - 1}];")
        reach = distance * unit.ii if distance else _ANY_DISTANCE
        for node in sorted(accesses, key=lambda node: node.op is Op.STORE):
            checks += _check(node, name, reach, data)
    if not checks:
        return []
    # An iteration's number is the tick at which it entered. A start puts older ones out of reach.
    body = [
        "reg [63:0] tick, other;",
        *declarations,
        f"if (start) tick = tick + 64'd{2 * _ANY_DISTANCE};",
        *block(f"if (busy{stall and ' && !' + stall})", ["tick = tick + 64'd1;", *checks]),
    ]
    return ["`ifndef SYNTHESIS", *block("always @(posedge clk)", body, "claims"), "`endif"]


def _check(node: Node, name: str, reach: int, data: Datapath) -> list[str]:
    assert node.bank
    address = data.value(node.args[1] or (0,), node.stage)
    mine = f"(tick - 64'd{node.stage})"
    is_load = node.op is Op.LOAD
    distance = f"{mine} - other" if is_load else f"other - {mine}"
    source = f"{node.location.file.rsplit('/', 1)[-1]}:{node.location.line}"
    message = f"{source}: the DEPENDENCE claim on {node.bank.variable} is false"
    return block(
        f"if (at[{node.stage}] && {data.value(node.args[0], node.stage)})",
        [
            f"other = {name}_{'store' if is_load else 'load'}[{address}];",
            f"if ({distance} - 64'd1 < 64'd{reach - 1}) $fatal(1, \"{message}\");",
            f"{name}_{node.op}[{address}] = {mine};",
        ],
    )

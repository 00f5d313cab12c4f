"""Which operations of a unit must wait for which, and for how many cycles."""

from collections import defaultdict
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from ..elaborate.conditions import Conditions
from ..errors import FlowError
from ..graph import Bank, Bundle, Graph, Node, Op, Unit


class Order(NamedTuple):
    """`second` is at least `gap` stages after `first`."""

    first: Node
    second: Node
    gap: int


@dataclass
class Dependences:
    nodes: list[Node] = field(default_factory=list)  # each after its operands and its `before`
    operands: dict[Node, list[Node]] = field(default_factory=dict)
    before: dict[Node, list[Order]] = field(default_factory=lambda: defaultdict(list))
    feedback: list[Order] = field(default_factory=list)  # against the order of `nodes`

    def order(self, first: Node, second: Node, gap: int) -> None:
        self.before[second].append(Order(first, second, gap))

    def predecessors(self, node: Node) -> list[Node]:
        return self.operands[node] + [order.first for order in self.before[node]]

    def reaches(self, sources: list[Node], node: Node) -> bool:
        seen, stack = {node}, [node]
        while stack:
            fresh = [each for each in self.predecessors(stack.pop()) if each not in seen]
            seen.update(fresh)
            stack += fresh
        return not seen.isdisjoint(sources)


def passes_through(graph: Graph, output: Node) -> bool:
    """Whether an output is a callee's own output register, which needs no copy."""
    return all(node.op is Op.RESULT and node.is_steady for node in graph.owners(output.args[0]))


def may_overlap(a: Node, b: Node) -> bool:
    """Whether two calls can run at the same time, if neither needs the other's result."""
    are_functions = all(call.callee and call.callee.kind == "function" for call in (a, b))
    is_pair = are_functions and a.callee is not b.callee and a.condition == b.condition
    return is_pair and a.resources().isdisjoint(b.resources())


def wired_to_both(a: Node, b: Node) -> list[Bank]:
    """The RAMs that both callees have ports to, though one of these calls spares them."""
    assert a.callee and b.callee
    common = a.callee.resources() & b.callee.resources()
    return [bank for bank in a.spared | b.spared if bank in common]


def find_dependences(graph: Graph, conditions: Conditions, unit: Unit) -> Dependences:
    """Also gives the unit its `exit` node, and a pipeline its `again` node."""
    graph.location = unit.location
    if unit.kind == "pipeline":
        unit.nodes.append(graph.add(Op.AGAIN, [(unit.goes_on_bit,)], 0, unit))
    leave = graph.add(Op.EXIT, [(unit.goes_on_bit,)], 0, unit)
    unit.nodes.append(leave)
    found = Dependences()
    for node in unit.nodes:
        wired = node.op is Op.OUTPUT and passes_through(graph, node)
        owners = [] if wired else graph.owners(*node.args)
        found.operands[node] = [owner for owner in owners if owner.unit is unit]
        if node.op is Op.RESULT and node.partner:
            found.order(node.partner, node, 1)
        elif node.op is Op.OUTPUT:
            found.order(node, leave, 0)
    _order_shared_resources(unit, found)
    _group_calls(conditions, unit, found)
    for node in unit.effects:
        # The iteration that leaves still has to do its own effects, and let earlier ones finish.
        if not conditions.implies(node.condition, unit.goes_on):
            found.order(node, leave, 0)
            unit.parting.append(node)
        elif unit.kind == "pipeline":
            found.order(node, leave, -unit.ii)
    if unit.kind == "pipeline":
        _order_iterations(unit, found)
    try:
        sorter = TopologicalSorter({node: found.predecessors(node) for node in unit.nodes})
        found.nodes = list(sorter.static_order())
    except CycleError as error:
        reason = "accesses that share a RAM port depend on each other"
        raise FlowError(reason, error.args[1][0].location) from None
    return found


def _order_shared_resources(unit: Unit, found: Dependences) -> None:
    users: dict[Bank | Bundle, list[Node]] = defaultdict(list)
    for node in unit.effects:
        # Even a call that spares a RAM may disturb its read register.
        resources = node.resources() | node.spared
        earlier = {each: None for resource in resources for each in users[resource]}
        for first in sorted(earlier, key=lambda each: each.number):
            if (gap := _gap(unit, first, node)) is not None:
                found.order(first, node, gap)
        for resource in resources:
            users[resource].append(node)


def _gap(unit: Unit, first: Node, second: Node) -> int | None:
    pair = (first.op, second.op)
    if pair in ((Op.LOAD, Op.LOAD), (Op.CALL, Op.CALL)) or (
        first.pointer and unit.kind == "pipeline"
    ):
        return None
    # A RAM reads the old word, and a callee begins in the cycle after its start.
    at_once = pair == (Op.LOAD, Op.STORE) or (
        second.op is Op.CALL and first.op in (Op.STORE, Op.REQUEST_READ, Op.REQUEST_WRITE)
    )
    return 0 if at_once else 1


def _group_calls(conditions: Conditions, unit: Unit, found: Dependences) -> None:
    """Calls in a row start together, as long as they are independent."""

    def go_together(a: Node, b: Node) -> bool:
        if conditions.exclude(a.condition, b.condition):
            return True
        return may_overlap(a, b) and all(bank.is_contested for bank in wired_to_both(a, b))

    previous: list[Node] = []
    group: list[Node] = []
    for call in (node for node in unit.effects if node.callee):
        if all(go_together(member, call) for member in group) and not found.reaches(group, call):
            found.feedback += [Order(call, member, 0) for member in group]
            for member in group[-1:]:
                found.order(member, call, 0)
        else:
            previous, group = group, []
        group.append(call)
        for member in previous:
            found.order(member, call, 1)


def _order_iterations(unit: Unit, found: Dependences) -> None:
    for carry in unit.carries:
        assert carry.partner
        found.feedback.append(Order(carry, carry.partner, 1 - carry.distance * unit.ii))
    accesses = [node for node in unit.effects if node.bank]
    for first in accesses:
        for second in accesses:
            if first.bank is not second.bank or first is second or first.bank is None:
                continue
            distance = 1
            if (first.op, second.op) == (Op.STORE, Op.LOAD):
                distance = unit.claims.get(first.bank, 1) or 0
            if distance and Op.STORE in (first.op, second.op):
                gap = int(first.op is Op.STORE) - distance * unit.ii
                found.feedback.append(Order(first, second, gap))

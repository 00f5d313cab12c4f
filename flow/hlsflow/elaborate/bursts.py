"""Turns bus accesses into requests: one for a whole loop where it can, else one for each."""

from collections.abc import Callable

from ..errors import FlowError
from ..graph import (
    BusPointer,
    Condition,
    Node,
    Op,
    Unit,
    Value,
    as_int,
    constant,
    sign_extend,
    unsigned_width,
    zero_extend,
)
from .context import Context
from .memory import UNWRITTEN
from .variables import INDEX_BITS

_ONE = constant(1, INDEX_BITS)
_REQUESTS = {Op.BUS_READ: Op.REQUEST_READ, Op.BUS_WRITE: Op.REQUEST_WRITE}


def request_transfers(context: Context, unit: Unit) -> tuple[list[Node], list[Node]]:
    """Add a finished unit's single requests to it. Returns what its parent, which is the context's
    unit, has to do before and after it for the bursts."""
    before, after, effects = [], [], []
    for node in unit.effects:
        if node.op not in _REQUESTS:
            effects.append(node)
            continue
        assert node.pointer
        context.graph.location = node.location
        if UNWRITTEN in node.args[1]:
            raise FlowError("elements behind an m_axi port are written whole", node.location)
        index = node.args.pop()
        # A pointer that can name several buffers gives one burst for each, of which one is taken.
        taken = context.conditions.given(node.condition, unit.goes_on)
        if burst := _as_burst(context, unit, node, index, taken):
            where = (node.pointer, context.unit, context.conditions.both(context.condition, taken))
            before.append(_bus_node(context, _REQUESTS[node.op], burst, *where))
            after += [_bus_node(context, Op.AWAIT_WRITE, [], *where)] * (node.op is Op.BUS_WRITE)
            effects.append(node)
        elif unit.kind == "pipeline":
            raise FlowError(
                f"this access to '{node.pointer.name}' is no burst. In a pipeline it must be the"
                " only one of its direction on its bundle, at [base + i], in every iteration of a"
                " loop that counts up by one and has no other exit. An index that may wrap is no"
                " burst: copy the buffer to an array first",
                node.location,
            )
        else:
            where = (node.pointer, unit, node.condition)
            effects += [_bus_node(context, _REQUESTS[node.op], [index, _ONE], *where), node]
            effects += [_bus_node(context, Op.AWAIT_WRITE, [], *where)] * (node.op is Op.BUS_WRITE)
    unit.effects = effects
    return before, after


def _bus_node(
    context: Context,
    op: Op,
    args: list[Value],
    pointer: BusPointer,
    unit: Unit,
    condition: Condition,
) -> Node:
    node = context.graph.add(op, [(context.conditions.to_bit(condition),), *args], 0, unit)
    node.pointer, node.condition = pointer, condition
    return node


def _as_burst(
    context: Context, loop: Unit, access: Node, index: Value, taken: Condition
) -> list[Value] | None:
    """The first index and the count, if the access is a burst whenever `taken` holds."""
    conditions = context.conditions
    assert access.pointer
    bundle = access.pointer.bundle
    rivals = (
        node.pointer is access.pointer or node.op == access.op
        for node in loop.effects
        if node is not access and node.pointer and node.pointer.bundle is bundle
        if not conditions.exclude(node.condition, access.condition)
    )
    if loop.goes_on < 2 or access.condition != conditions.both(loop.goes_on, taken) or any(rivals):
        return None
    if not _is_invariant(context, loop, (conditions.to_bit(taken),)):
        return None
    if any(bundle in callee.resources() for callee in loop.callees()):
        return None
    count = _trip_count(context, loop)
    first = _first_value(context, loop, index, count)
    return [first, count] if first and count else None


def _is_invariant(context: Context, loop: Unit, value: Value) -> bool:
    return all(node.unit is not loop for node in context.graph.owners(value))


def _first_value(
    context: Context, loop: Unit, value: Value, trips: Value | None = None
) -> Value | None:
    """What a value is in the first iteration, if it grows by one in each and never wraps."""
    build = context.build
    for carry in loop.carries:
        assert carry.partner
        phi, width = carry.partner, len(carry.partner.out)
        for extend in (zero_extend, sign_extend):
            if value[:1] == phi.out[:1] and value == extend(phi.out, len(value)) and phi.args:
                wide = extend(phi.out, max(width, INDEX_BITS))
                if carry.args[0] == build.add(wide, constant(1, len(wide)))[:width]:
                    top = (1 << width - (extend is sign_extend)) - 1
                    if width >= INDEX_BITS or _stays_below(context, loop, phi, extend, top, trips):
                        return extend(phi.args[0], len(value))
    found = context.sums.get(value[: unsigned_width(value)])
    if found is None:
        return None
    op, a, b = found
    if op is Op.ADD and _is_invariant(context, loop, a):
        a, b = b, a
    first = _first_value(context, loop, a, trips) if _is_invariant(context, loop, b) else None
    if first is None:
        return None
    return zero_extend((build.add if op is Op.ADD else build.subtract)(first, b), len(value))


def _stays_below(
    context: Context,
    loop: Unit,
    counter: Node,
    extend: Callable[[Value, int], Value],
    top: int,
    trips: Value | None,
) -> bool:
    """Whether a narrow counter is at most `top` in the last iteration, without having wrapped."""
    kind, tested, bound = context.comparisons.get(loop.goes_on_bit, ("", (), ()))
    if kind and kind != "ne" and tested == extend(counter.out, len(tested)):
        is_signed = extend is sign_extend
        fits = bound == extend(bound[: len(counter.out)], len(bound))
        limit = as_int(bound)
        is_strict = kind.endswith("lt") or (limit is not None and limit < top)
        if fits and is_strict and (kind[0] == "s" or not is_signed):
            return True
    first = extend(counter.args[0], INDEX_BITS)
    return trips is not None and _most(first) + _most(trips) - 1 <= top


def _most(value: Value) -> int:
    return sum(1 << place for place, bit in enumerate(value) if bit)


def _trip_count(context: Context, loop: Unit) -> Value | None:
    found = context.comparisons.get(loop.goes_on_bit)
    if found is None:
        return None
    kind, counter, bound = found
    first = _first_value(context, loop, counter)
    if first is None or not _is_invariant(context, loop, bound):
        return None
    build = context.build
    count = build.subtract(bound, first)
    if kind != "ne":
        less = build.signed_less if kind[0] == "s" else build.unsigned_less
        runs = less(first, bound)
        if kind.endswith("le"):
            count, runs = (
                build.add(count, constant(1, len(count))),
                build.invert((less(bound, first),))[0],
            )
        count = build.mux(runs, count, (0,) * len(count))
    return zero_extend(count, INDEX_BITS)

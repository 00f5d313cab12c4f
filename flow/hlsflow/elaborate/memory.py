"""Loads, stores and copies through pointers, whatever storage lies behind them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from ..errors import FlowError
from ..front.layout import Leaf, leaves
from ..graph import Condition, Op, Value, address_bits, constant
from . import places, rams, registers
from .context import Context
from .roms import Roms
from .variables import INDEX_BITS, MAX_REGISTER_ARRAY, Datum, Pointer, Target

UNWRITTEN = -1  # in place of a bit of a bus word whose other fields are written


class Memory:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._roms = Roms(context)

    def step(self, pointer: Pointer, stride: int, index: Value, roams: bool = False) -> Pointer:
        """Move a pointer by `index` elements of `stride` bytes: as a subscript does, or freely."""
        return Pointer(
            tuple(
                (bit, places.moved(self._context, target, stride, index, roams))
                for bit, target in pointer.options
            )
        )

    def beside(self, pointer: Pointer, distance: int) -> Pointer:
        """The place a constant number of bytes away."""
        options = pointer.options
        return Pointer(tuple((bit, replace(t, offset=t.offset + distance)) for bit, t in options))

    def load(self, pointer: Pointer, size: int) -> Datum | None:
        """None where nothing was ever written."""
        context = self._context
        result, covered = None, 0
        for condition, target in reversed(context.targets(pointer)):
            value = self._read(target, size, condition)
            if result is None or value is None:
                result = result or value
            else:
                select = context.conditions.selector(condition, covered)
                result = context.choose(select, value, result)
            covered = context.conditions.any_of((covered, condition))
        return result

    def store(self, pointer: Pointer, datum: Datum) -> None:
        context = self._context
        for condition, target in context.targets(pointer):
            variable = target.variable
            if variable.in_registers:
                others = context.conditions.without(context.condition, condition)
                registers.write(
                    context, target, datum, context.conditions.selector(condition, others)
                )
            elif variable.kind == "constant":
                raise FlowError(f"'{variable.name}' is constant")
            elif variable.bus:
                self._write_bus(target, registers.integer(datum), condition)
            else:
                self._write_ram(target, registers.integer(datum), condition)

    def copy(self, destination: Pointer, source: Pointer | int, size: int) -> None:
        """memcpy, or memset where `source` is a byte."""
        pointers = [destination, *([source] if isinstance(source, Pointer) else [])]
        targets = [target for pointer in pointers for _, target in pointer.options]
        if any(target.variable.bus for target in targets):
            if any(size > target.variable.type.size for target in targets if target.variable.bus):
                raise FlowError("copy from or to an m_axi port in a loop, an element at a time")
            pieces = [(0, size)]
        else:
            pieces = _pieces([target for _, target in destination.options], size)
        if len(pieces) > MAX_REGISTER_ARRAY and not targets[0].variable.in_registers:
            raise FlowError(f"the RAM '{targets[0].variable.name}' needs a loop to fill it")
        values = [
            self.load(self.beside(source, at), length)
            if isinstance(source, Pointer)
            else constant(source, 8) * length
            for at, length in pieces
        ]
        for (at, _), value in zip(pieces, values, strict=True):
            if value is not None:
                self.store(self.beside(destination, at), value)

    def _scalars(self, target: Target, size: int) -> Iterator[tuple[Leaf, list[Value]]]:
        """Each scalar of an access, with its index in every dimension."""
        places.check_inside(target, size)
        for declared in leaves(target.variable.type, target.offset, target.offset + size):
            leaf, terms = places.locate(self._context, target, declared)
            indices = [constant(dimension.position, INDEX_BITS) for dimension in leaf.dimensions]
            for place, index in terms.items():
                indices[place] = self._context.build.add(indices[place], index)
            lengths = (address_bits(dimension.length) for dimension in leaf.dimensions)
            yield leaf, [index[:bits] for index, bits in zip(indices, lengths, strict=True)]

    def _read(self, target: Target, size: int, condition: Condition) -> Datum | None:
        variable = target.variable
        if variable.in_registers:
            return registers.read(self._context, target, size)
        bits = [0] * (8 * size)
        if variable.bus:
            _check_one_element(target, size)
            start = target.offset - target.offset % variable.type.size
            registers.splice(bits, target.offset, self._read_bus(target, condition), start)
            return tuple(bits)
        for leaf, indices in self._scalars(target, size):
            if variable.kind == "constant":
                value = self._roms.read(variable, leaf, indices)
            else:
                value = rams.read(self._context, variable, leaf, indices, condition)
            registers.splice(bits, target.offset, value, leaf.offset)
        return tuple(bits)

    def _write_ram(self, target: Target, value: Value, condition: Condition) -> None:
        for leaf, indices in self._scalars(target, len(value) // 8):
            start = 8 * (leaf.offset - target.offset)
            part = value[start : start + leaf.type.bits]
            if start < 0 or len(part) < leaf.type.bits:
                raise FlowError(f"the words of the RAM '{target.variable.name}' are written whole")
            rams.write(self._context, target.variable, leaf, indices, condition, part)

    def _bus_index(self, target: Target) -> Value:
        size = target.variable.type.size
        index = constant(target.offset // size, INDEX_BITS)
        for stride, term in target.indices:
            if stride != size:
                raise FlowError(f"copy an element of '{target.variable.name}' before indexing it")
            index = self._context.add(index, term)
        return index

    def _read_bus(self, target: Target, condition: Condition) -> Value:
        """The index stays the last argument until bursts.py makes requests of it."""
        context, bus = self._context, target.variable.bus
        assert bus
        index = self._bus_index(target)
        for node in reversed(context.unit.effects):
            if node.callee or node.op is Op.BUS_WRITE:
                break
            same = node.pointer is bus and node.op is Op.BUS_READ and node.args[-1] == index
            if same and context.conditions.implies(condition, node.condition):
                return node.out
        node = context.effect(Op.BUS_READ, [index], bus.bundle.data_bits, condition)
        node.pointer, node.name = bus, bus.name
        return node.out

    def _write_bus(self, target: Target, value: Value, condition: Condition) -> None:
        """Writes of an element's fields, one after another, become one write."""
        context, variable = self._context, target.variable
        _check_one_element(target, len(value) // 8)
        index, size = self._bus_index(target), variable.type.size
        last = next((node for node in reversed(context.unit.effects) if node.pointer), None)
        if not (last and last.op is Op.BUS_WRITE and UNWRITTEN in last.args[1]):
            last = context.effect(Op.BUS_WRITE, [(UNWRITTEN,) * (8 * size), index], 0, condition)
            last.pointer = variable.bus
        elif (last.pointer, last.args[-1], last.condition) != (variable.bus, index, condition):
            raise FlowError("elements behind an m_axi port are written whole", last.location)
        bits = list(last.args[1])
        registers.splice(bits, 0, value, target.offset % size)
        last.args[1] = tuple(bits)


def _pieces(destinations: list[Target], size: int) -> list[tuple[int, int]]:
    """The start and length of each stretch of a copy that lies in one scalar. Padding has none."""
    spans = set()
    for target in destinations:
        places.check_inside(target, size)
        for leaf in leaves(target.variable.type, target.offset, target.offset + size):
            start = leaf.offset - target.offset
            spans.add((max(start, 0), min(start + leaf.type.size, size)))
    if len(destinations) > 1:
        spans = {
            (start, end)
            for start, end in pairwise(sorted({edge for span in spans for edge in span}))
            if any(first <= start < last for first, last in spans)
        }
    return [(start, end - start) for start, end in sorted(spans)]


def _check_one_element(target: Target, size: int) -> None:
    element = target.variable.type.size
    if target.offset % element + size > element:
        raise FlowError(f"access '{target.variable.name}' one element at a time, by its own type")

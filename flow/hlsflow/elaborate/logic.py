"""Builds bitwise logic, multiplexers and comparisons, folding every bit that is known."""

from collections.abc import Callable

from ..graph import (
    Graph,
    Node,
    Op,
    Table,
    Value,
    as_int,
    signed_width,
    trailing,
    unsigned_width,
)

_INVERT = -1  # stands, in a folding rule, for the inverse of the bit that is not constant
_WIDEST_LUT_COMPARISON = 8


class Logic:
    """Equal operations are built once, in the outermost loop that has all their operands."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._built: dict[tuple[object, ...], Node] = {}

    def node(self, op: Op, args: list[Value], width: int, table: Table | None = None) -> Node:
        key = (op, width, id(table), *args)
        if key not in self._built:
            units = (owner.unit for owner in self.graph.owners(*args))
            node = self.graph.add(op, args, width, max(units, key=lambda unit: unit.nesting))
            node.table = table
            self._built[key] = node
        return self._built[key]

    def uninverted(self, bit: int) -> int | None:
        """The bit whose inverse this one is, if that takes no logic to know."""
        if bit < 2:
            return 1 - bit
        owner = self.graph.owner(bit)
        return owner.args[0][bit - owner.out[0]] if owner.op is Op.NOT else None

    def invert(self, value: Value) -> Value:
        known = {bit: self.uninverted(bit) for bit in value}
        rest = tuple(bit for bit, inverse in known.items() if inverse is None)
        built = (
            dict(zip(rest, self.node(Op.NOT, [rest], len(rest)).out, strict=True)) if rest else {}
        )
        return tuple(built[bit] if (inverse := known[bit]) is None else inverse for bit in value)

    def _per_bit(
        self, op: Op, lead: list[Value], a: Value, b: Value, fold: Callable[[int, int], int | None]
    ) -> Value:
        """One node over the distinct pairs of bits that `fold` cannot settle."""
        pairs = list(zip(a, b, strict=True))
        folded = {pair: fold(*pair) for pair in pairs}
        bits = {pair: bit for pair, bit in folded.items() if bit is not None}
        if rest := [pair for pair in folded if pair not in bits]:
            args = [*lead, tuple(x for x, _ in rest), tuple(y for _, y in rest)]
            bits.update(zip(rest, self.node(op, args, len(rest)).out, strict=True))
        if flipped := [pair for pair, bit in bits.items() if bit == _INVERT]:
            bits.update(zip(flipped, self.invert(tuple(map(max, flipped))), strict=True))
        return tuple(bits[pair] for pair in pairs)

    def and_(self, a: Value, b: Value) -> Value:
        def fold(x: int, y: int) -> int | None:
            return 0 if x == 0 or y == 0 else x if y in (1, x) else y if x == 1 else None

        return self._per_bit(Op.AND, [], a, b, fold)

    def or_(self, a: Value, b: Value) -> Value:
        def fold(x: int, y: int) -> int | None:
            return 1 if x == 1 or y == 1 else x if y in (0, x) else y if x == 0 else None

        return self._per_bit(Op.OR, [], a, b, fold)

    def xor(self, a: Value, b: Value) -> Value:
        def fold(x: int, y: int) -> int | None:
            if x == y or x == 0 or y == 0:
                return 0 if x == y else x + y
            return _INVERT if x == 1 or y == 1 else None

        return self._per_bit(Op.XOR, [], a, b, fold)

    def mux(self, select: int, if_set: Value, if_clear: Value) -> Value:
        if select < 2 or if_set == if_clear:
            return if_set if select else if_clear
        if (plain := self.uninverted(select)) is not None:
            return self.mux(plain, if_clear, if_set)

        def fold(x: int, y: int) -> int | None:
            if x == y:
                return x
            if x in (1, select) and y in (0, select):
                return select
            return self.invert((select,))[0] if (x, y) == (0, 1) else None

        return self._per_bit(Op.MUX, [(select,)], if_set, if_clear, fold)

    def equal(self, a: Value, b: Value) -> int:
        pairs = dict.fromkeys((max(x, y), min(x, y)) for x, y in zip(a, b, strict=True) if x != y)
        if any(x < 2 or (y < 2 and (x, 1 - y) in pairs) for x, y in pairs):
            return 0
        left, right = tuple(x for x, _ in pairs), tuple(y for _, y in pairs)
        if len(pairs) < 2:
            return self.invert(self.xor(left, right))[0] if pairs else 1
        return self.node(Op.EQ, [left, right], 1).out[0]

    def largest(self, value: Value) -> int:
        """An upper bound of the unsigned number."""
        bound = sum(1 << position for position, bit in enumerate(value) if bit)
        if value and value[0] > 1:
            owner = self.graph.owner(value[0])
            if owner.limit is not None and value[: unsigned_width(value)] == owner.out:
                return min(bound, owner.limit)
        return bound

    def unsigned_less(self, a: Value, b: Value) -> int:
        if self.largest(a) < _smallest(b):
            return 1
        if a == b or _smallest(a) >= self.largest(b):
            return 0
        # Low bits cannot make `a` the smaller where `b` has zeros or `a` has ones.
        low = max(trailing(b, 0), trailing(a, 1))
        pairs = [(x, y) for x, y in zip(a[low:], b[low:], strict=True) if x != y]
        if not pairs:
            return 0
        a, b = tuple(x for x, _ in pairs), tuple(y for _, y in pairs)
        if len(pairs) == 1:
            return self.and_(self.invert(a), b)[0]
        if as_int(b) == 1:
            return self.equal(a, (0,) * len(a))
        if as_int(a) == 0:
            return self.invert((self.equal(a, b),))[0]
        if max(a + b) < 2:
            return int(_smallest(a) < _smallest(b))
        if len(a) > _WIDEST_LUT_COMPARISON and min(max(a), max(b)) > 1:
            # The borrow of one carry chain comes sooner than what synthesis makes of `<`.
            return self.node(Op.SUB, [(*a, 0), (*b, 0)], len(a) + 1).out[-1]
        return self.node(Op.ULT, [a, b], 1).out[0]

    def signed_less(self, a: Value, b: Value) -> int:
        top = max(signed_width(a), signed_width(b)) - 1
        # Swapping the sign bits turns the signed order into the unsigned one.
        if as_int(b) == 0:
            return a[top]
        return self.unsigned_less((*a[:top], b[top]), (*b[:top], a[top]))


def _smallest(value: Value) -> int:
    return sum(1 << position for position, bit in enumerate(value) if bit == 1)

"""Reads of constant tables. Each read gets a table of only the words that it can reach."""

from ..front.layout import Leaf
from ..graph import Op, Table, Value, as_int, constant, signed_width
from .context import Context
from .variables import STYLES, Variable

MAX_LOGIC_ADDRESS_BITS = 6
MIN_BLOCK_ROM_BITS = 4096


class Roms:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._tables: dict[Table, Table] = {}

    def read(self, variable: Variable, leaf: Leaf, indices: list[Value]) -> Value:
        address = tuple(dict.fromkeys(bit for index in indices for bit in index if bit > 1))
        offsets = [leaf.field] * (1 << len(address))
        for dimension, index in zip(leaf.dimensions, indices, strict=True):
            for number, position in enumerate(_every_value(index, address)):
                offsets[number] += dimension.stride * min(position, dimension.length - 1)
        size = leaf.type.size
        words = [int.from_bytes(variable.data[at : at + size], "little") for at in offsets]
        if len(words) <= 2:
            options = (constant(word, 8 * size) for word in (words[-1], words[0]))
            return self._context.build.mux(address[0] if address else 1, *options)
        return self._look_up(variable, leaf, words, address)

    def _look_up(self, variable: Variable, leaf: Leaf, words: list[int], address: Value) -> Value:
        width = 8 * leaf.type.size
        columns = tuple(
            int("".join(digits), 2)
            for digits in reversed(list(zip(*(f"{w:0{width}b}" for w in words), strict=True)))
        )
        fixed = {0: 0, (1 << len(words)) - 1: 1}
        stored = [
            i for i, column in enumerate(columns[: signed_width(columns)]) if column not in fixed
        ]
        if not stored:
            return constant(words[0], width)
        low, bits = stored[0], stored[-1] + 1 - stored[0]
        style = _style(variable, leaf, len(address), bits)
        table = Table(variable.name, tuple(word >> low & (1 << bits) - 1 for word in words), style)
        table = self._tables.setdefault(table, table)
        op = Op.TABLE if style == "logic" else Op.ROM
        out = self._context.build.node(op, [address], bits, table).out
        return tuple(
            fixed[column] if column in fixed else out[min(i - low, bits - 1)]
            for i, column in enumerate(columns)
        )


def _every_value(index: Value, address: Value) -> list[int]:
    """The index at each value of the address."""
    values = [as_int(tuple(int(bit == 1) for bit in index)) or 0]
    for bit in address:
        weight = sum(1 << position for position, each in enumerate(index) if each == bit)
        values += [value + weight for value in values]
    return values


def _style(variable: Variable, leaf: Leaf, address_bits: int, bits: int) -> str:
    cuts = variable.partitions(leaf)
    if address_bits <= MAX_LOGIC_ADDRESS_BITS or all(c and c.kind == "complete" for c in cuts):
        return "logic"
    default = "bram" if bits << address_bits >= MIN_BLOCK_ROM_BITS else "lutram"
    return STYLES[variable.storage(leaf.offset).get("impl", default)]

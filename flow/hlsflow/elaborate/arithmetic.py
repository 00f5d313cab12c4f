"""Builds sums, shifts and products, each no wider than its operands need."""

from ..errors import FlowError
from ..graph import (
    Op,
    Value,
    address_bits,
    as_int,
    constant,
    sign_extend,
    signed_width,
    trailing,
    unsigned_width,
    zero_extend,
)
from .logic import Logic

DSP_PORTS = (27, 18)  # signed operand widths of a DSP48E2
_ADDER_PIECE_BITS = 2
_ADDER_CONSTANT_DIGITS = 3


class Arithmetic(Logic):
    def add(self, a: Value, b: Value) -> Value:
        width, x, y = len(a), as_int(a), as_int(b)
        if x is not None and y is not None:
            return constant(x + y, width)
        # No carry arises below the first position where both operands can be set.
        low = next((i for i in range(width) if a[i] and b[i]), width)
        if low:
            return self.or_(a[:low], b[:low]) + (self.add(a[low:], b[low:]) if low < width else ())
        if a == b:
            return (0, *a[:-1])
        if width == 1:
            return self.xor(a, b)
        a, b = max(a, b), min(a, b)
        limit = self.largest(a) + self.largest(b)
        if limit.bit_length() > width:
            return self._signed(Op.ADD, a, b)
        node = self.node(Op.ADD, [v[: limit.bit_length()] for v in (a, b)], limit.bit_length())
        node.limit = limit
        return zero_extend(node.out, width)

    def subtract(self, a: Value, b: Value) -> Value:
        width, x, y = len(a), as_int(a), as_int(b)
        if x is not None and y is not None:
            return constant(x - y, width)
        if a == b:
            return (0,) * width
        if low := trailing(b, 0):
            return a[:low] + (self.subtract(a[low:], b[low:]) if low < width else ())
        span = unsigned_width(b)
        if trailing(a, 1) >= span:
            return self.invert(b[:span]) + a[span:]
        if x == 0 and span == 1:
            return b[:1] * width
        return self._signed(Op.SUB, a, b)

    def _signed(self, op: Op, a: Value, b: Value) -> Value:
        narrow = max(signed_width(a), signed_width(b)) + 1
        if op is Op.SUB and a[-1] == b[-1] == 0:
            narrow -= 1
        narrow = min(narrow, len(a))
        return sign_extend(self.node(op, [a[:narrow], b[:narrow]], narrow).out, len(a))

    def shift(self, op: Op, value: Value, amount: Value) -> Value:
        """Amounts past the width are undefined, as in C++."""
        width = len(value)
        op = Op.LSHR if op is Op.ASHR and value[-1] == 0 else op
        amount = amount[: address_bits(width)]
        if (steps := as_int(amount)) is not None:
            if op is Op.SHL:
                return ((0,) * steps + value)[:width]
            return (sign_extend if op is Op.ASHR else zero_extend)(
                value[min(steps, width - 1) :], width
            )
        unknown = [position for position, bit in enumerate(amount) if bit > 1]
        if len(unknown) == 1:
            at = unknown[0]
            options = (self.shift(op, value, (*amount[:at], b, *amount[at + 1 :])) for b in (1, 0))
            return self.mux(amount[at], *options)
        amount = amount[: unsigned_width(amount)]
        if op is Op.ASHR:
            narrow = signed_width(value)
            return sign_extend(self.node(op, [value[:narrow], amount], narrow).out, width)
        narrow = unsigned_width(value)
        if narrow == 0:
            return value
        if op is Op.SHL:
            narrow = min(narrow + self.largest(amount), width)
        return zero_extend(self.node(op, [value[:narrow], amount], narrow).out, width)

    def divide(self, op: str, a: Value, b: Value) -> Value:
        """`op` is udiv, sdiv, urem or srem."""
        width, x, y = len(a), as_int(a), as_int(b)
        is_signed = op[0] == "s"
        if x is not None and y:
            if is_signed:
                x, y = x - (a[-1] << width), y - (b[-1] << width)
            whole = abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)
            return constant(whole if op.endswith("div") else x - whole * y, width)
        if not y or y & (y - 1) or (is_signed and b[-1]):
            raise FlowError("division and remainder need a constant power of two")
        steps = y.bit_length() - 1
        # A negative dividend rounds towards zero.
        biased = self.add(a, zero_extend(a[-1:] * steps, width)) if is_signed else a
        if op.endswith("div"):
            return self.shift(Op.ASHR if is_signed else Op.LSHR, biased, constant(steps, width))
        if not is_signed or a[-1] == 0:
            return zero_extend(a[:steps], width)
        return self.subtract(a, (0,) * steps + biased[steps:])

    def leading_zeros(self, value: Value) -> Value:
        """For a width that is a power of two. Undefined at zero."""
        if len(value) == 1:
            return ()
        low, high = value[: len(value) // 2], value[len(value) // 2 :]
        empty = self.equal(high, (0,) * len(high))
        return (*self.mux(empty, self.leading_zeros(low), self.leading_zeros(high)), empty)

    def multiply(self, a: Value, b: Value) -> Value:
        width = len(a)
        if as_int(a) is not None:
            a, b = b, a
        if (factor := as_int(b)) is not None:
            if (other := as_int(a)) is not None:
                return constant(factor * other, width)
            digits = _signed_digits(factor, width)
            if len(digits) <= _ADDER_CONSTANT_DIGITS:
                total = (0,) * width
                for sign, position in sorted(digits, reverse=True):
                    term = ((0,) * position + a)[:width]
                    total = self.add(total, term) if sign > 0 else self.subtract(total, term)
                return total
        zeros_a, zeros_b = trailing(a, 0), trailing(b, 0)
        rest = width - zeros_a - zeros_b
        if rest <= 0:
            return (0,) * width
        a, b = a[zeros_a:][:rest], b[zeros_b:][:rest]
        return (0,) * (width - rest) + self._tiled_product(a, b)

    def _tiled_product(self, a: Value, b: Value) -> Value:
        width = len(a)
        operands = min([a, b], [b, a], key=lambda pair: _dsp_count(*pair))
        thin_rows = []
        for port in (0, 1):
            # A thin top piece multiplies the whole other operand, beside the DSPs.
            at, top = _pieces(operands[port], DSP_PORTS[port])[-1]
            if _is_thin(top):
                for position, bit in enumerate(top[:-1], at):
                    row = self.and_(operands[1 - port], (bit,) * width)
                    thin_rows.append(((0,) * position + row)[:width])
                operands[port] = zero_extend(operands[port][:at], width)
        terms = [(0,) * at + self._dsp_product(p, q, width - at) for at, p, q in _tiles(*operands)]
        return self._sum([*terms, self._sum(thin_rows)] if thin_rows else terms)

    def _dsp_product(self, a: Value, b: Value, width: int) -> Value:
        """The operands are signed."""
        x, y = as_int(a), as_int(b)
        if x == 0 or y == 0:
            return (0,) * width
        if x is not None and y is not None:
            return constant((x - (a[-1] << len(a))) * (y - (b[-1] << len(b))), width)
        if a[-1] == b[-1] == 0:
            limit = self.largest(a) * self.largest(b)
            node = self.node(Op.MUL, [a[:-1], b[:-1]], max(limit.bit_length(), len(a), len(b)))
            node.limit = limit
            return zero_extend(node.out, width)
        return sign_extend(self.node(Op.SMUL, [a, b], len(a) + len(b)).out, width)

    def _sum(self, terms: list[Value]) -> Value:
        """Terms that do not overlap share a row; the rows go through a tree of adders."""
        rows: list[Value] = []
        for term in sorted(terms, key=lambda term: trailing(term, 0)):
            free = [i for i, row in enumerate(rows) if unsigned_width(row) <= trailing(term, 0)]
            if free:
                rows[free[0]] = self.or_(rows[free[0]], term)
            else:
                rows.append(term)
        while len(rows) > 1:
            pairs = [self.add(x, y) for x, y in zip(rows[::2], rows[1::2], strict=False)]
            rows = pairs + rows[2 * len(pairs) :]
        return rows[0]


def _pieces(value: Value, port: int) -> list[tuple[int, Value]]:
    """Cut a value into signed pieces that fit a DSP port, each with its position."""
    # At full width a product's kept bits do not depend on the signs, so either reading serves.
    rest = value[: signed_width(value)]
    if len(rest) == len(value) and len(rest) % (port - 1) != 1:
        rest = (*rest, 0)
    pieces, position = [], 0
    while len(rest) > port:
        pieces.append((position, (*rest[: port - 1], 0)))
        rest, position = rest[port - 1 :], position + port - 1
    return [*pieces, (position, rest)]


def _tiles(wide: Value, narrow: Value) -> list[tuple[int, Value, Value]]:
    return [
        (i + j, p, q)
        for i, p in _pieces(wide, DSP_PORTS[0])
        for j, q in _pieces(narrow, DSP_PORTS[1])
        if i + j < len(wide)
    ]


def _dsp_count(wide: Value, narrow: Value) -> int:
    return sum(not _is_thin(p) and not _is_thin(q) for _, p, q in _tiles(wide, narrow))


def _is_thin(piece: Value) -> bool:
    return piece[-1] == 0 and 1 < len(piece) <= _ADDER_PIECE_BITS + 1


def _signed_digits(number: int, width: int) -> list[tuple[int, int]]:
    """The sign and position of each nonzero digit of the non-adjacent form."""
    digits = []
    for position in range(width):
        if number >> position & 1:
            sign = -1 if number >> position & 2 else 1
            digits.append((sign, position))
            number -= sign << position
    return digits

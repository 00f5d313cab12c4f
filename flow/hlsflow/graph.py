"""The data that the passes share: units, their operations, and memories.

A value is a tuple of bits, least significant first. A bit is 0, 1, or the number of one output bit
of a node. So masks, constant shifts and extensions are no operations, and every known bit is plain
to see.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto

from .errors import Location

Value = tuple[int, ...]
Condition = int  # see conditions.py


class Op(Enum):
    """What a node does. The comments list its `args`, where they are not just its operands."""

    NOT = auto()
    AND = auto()
    OR = auto()
    XOR = auto()
    MUX = auto()  # select, value if set, value if clear
    ADD = auto()
    SUB = auto()
    MUL = auto()
    SMUL = auto()
    SHL = auto()
    LSHR = auto()
    ASHR = auto()
    EQ = auto()
    ULT = auto()
    TABLE = auto()  # address; as logic
    ROM = auto()  # address; registered
    INPUT = auto()  # none
    RESULT = auto()  # none
    PHI = auto()  # the first iteration's value
    CARRY = auto()  # the value that `partner`, a phi, takes `distance` iterations later
    OUTPUT = auto()  # what the caller's result reads
    AGAIN = auto()  # whether the loop goes on
    EXIT = auto()  # the same
    LOAD = auto()  # enable, address
    STORE = auto()  # enable, address, data
    CALL = auto()  # enable, then one value for each of the callee's `inputs`
    REQUEST_READ = auto()  # enable, element index, count
    REQUEST_WRITE = auto()  # the same
    BUS_READ = auto()  # enable
    BUS_WRITE = auto()  # enable, data
    AWAIT_WRITE = auto()  # enable

    def __str__(self) -> str:
        return self.name.lower()


BITWISE_OPS = (Op.NOT, Op.AND, Op.OR, Op.XOR, Op.MUX)
SHIFT_OPS = (Op.SHL, Op.LSHR, Op.ASHR)
PURE_OPS = (*BITWISE_OPS, *SHIFT_OPS, Op.ADD, Op.SUB, Op.MUL, Op.SMUL, Op.EQ, Op.ULT, Op.TABLE)
READ_OPS = (Op.REQUEST_READ, Op.BUS_READ)
BUS_OPS = (*READ_OPS, Op.REQUEST_WRITE, Op.BUS_WRITE, Op.AWAIT_WRITE)
EFFECT_OPS = (*BUS_OPS, Op.LOAD, Op.STORE, Op.CALL)
MAX_LUT_RAM_WORDS = 64


@dataclass(eq=False)
class Bank:
    """One RAM."""

    name: str
    variable: str
    depth: int
    bits: int
    style: str
    many_reads: bool
    is_registered: bool = False  # its words pass a register before any logic: latency=2
    live: int = 0  # mask of the bits that anything reads
    # Units that run at once are wired to it, so each keeps off the ports unless it is its turn.
    is_contested: bool = False
    port: str = ""  # "array" or "output", for an argument that lies on the AXI4-Lite port


@dataclass(frozen=True)
class Table:
    """The contents of one ROM."""

    name: str
    words: tuple[int, ...]
    style: str


@dataclass(eq=False)
class Bundle:
    """One AXI4 master."""

    name: str
    data_bits: int
    read_burst: int
    write_burst: int


@dataclass(eq=False)
class BusPointer:
    name: str
    bundle: Bundle


@dataclass(eq=False, slots=True)
class Node:
    """One operation."""

    op: Op
    args: list[Value]
    out: Value
    unit: Unit
    location: Location
    number: int
    name: str = ""
    limit: int | None = None  # the largest unsigned result, where it is known
    condition: Condition = 1
    bank: Bank | None = None
    table: Table | None = None
    pointer: BusPointer | None = None
    callee: Unit | None = None
    partner: Node | None = None  # a carry's phi; a result's call; the other half of a DSP
    source: Node | None = None  # a result's output
    spared: frozenset[Bank] = frozenset()  # what a call's callee reaches only in other calls
    distance: int = 1
    live: int = 0  # mask of the output bits that anything reads
    stage: int = 0

    @property
    def latency(self) -> int:
        return int(self.op in (Op.LOAD, Op.ROM))

    @property
    def is_fused(self) -> bool:
        """Whether it is the product or the sum of an a * b + c in one DSP."""
        return self.op in (Op.MUL, Op.SMUL, Op.ADD) and self.partner is not None

    def resources(self) -> set[Bank | Bundle]:
        """The RAMs and buses that this operation may touch."""
        if self.callee:
            return self.callee.resources() - self.spared
        return {self.bank} if self.bank else {self.pointer.bundle} if self.pointer else set()

    @property
    def is_steady(self) -> bool:
        """Whether the output stays put until the unit ends, and so needs no register."""
        if self.op is Op.RESULT:
            return not (self.partner and self.partner.callee and self.partner.callee.is_shared)
        return self.op is Op.INPUT or (self.op is Op.PHI and self.unit.kind == "loop")


@dataclass(eq=False)
class Unit:
    """A function or loop that becomes one module. Its body is a single predicated graph."""

    kind: str  # function, loop or pipeline
    label: str
    location: Location
    nesting: int  # of loops, within its function
    ii: int = 0
    is_shared: bool = False
    effects: list[Node] = field(default_factory=list)  # in program order
    carries: list[Node] = field(default_factory=list)
    outputs: list[Node] = field(default_factory=list)
    inputs: list[Value] = field(default_factory=list)
    goes_on: Condition = 0
    goes_on_bit: int = 0
    # Iterations between a write and a read of it, at least. None: there is no such read.
    claims: dict[Bank, int | None] = field(default_factory=dict)
    nodes: list[Node] = field(default_factory=list)  # the live ones
    parting: list[Node] = field(default_factory=list)  # effects of the iteration that leaves
    depth: int = 0
    name: str = ""

    def stages(self) -> int:
        """Its depth, or more where a delay line looks at tokens past the last stage."""
        return max([self.depth, *(carry.stage + 1 for carry in self.carries)])

    def callees(self) -> list[Unit]:
        return list(dict.fromkeys(node.callee for node in self.effects if node.callee))

    def subtree(self) -> list[Unit]:
        """This unit and all below it, each once, after its first caller."""
        below = [unit for callee in self.callees() for unit in callee.subtree()]
        return list(dict.fromkeys([self, *below]))

    def resources(self) -> set[Bank | Bundle]:
        """What this unit or any below it touches."""
        effects = [node for unit in self.subtree() for node in unit.effects]
        banks: set[Bank | Bundle] = {node.bank for node in effects if node.bank}
        return banks | {node.pointer.bundle for node in effects if node.pointer}


class Graph:
    """Numbers the bits of all nodes."""

    def __init__(self) -> None:
        self.location = Location("", 0)
        self._owners: list[Node] = []
        self._count = 0

    def add(self, op: Op, args: list[Value], width: int, unit: Unit) -> Node:
        first = len(self._owners) + 2
        self._count += 1
        node = Node(op, args, tuple(range(first, first + width)), unit, self.location, self._count)
        self._owners += [node] * width
        return node

    def owner(self, bit: int) -> Node:
        return self._owners[bit - 2]

    def owners(self, *values: Value) -> list[Node]:
        """The nodes that drive these values, each once."""
        owners = self._owners
        return list({owners[bit - 2]: None for value in values for bit in value if bit > 1})

    def depends_on(self, values: list[Value], node: Node) -> bool:
        seen: set[Node] = set()
        stack = self.owners(*values)
        while stack:
            current = stack.pop()
            if current is node:
                return True
            if current not in seen and current.unit is node.unit:
                seen.add(current)
                stack += self.owners(*current.args)
        return False


def constant(value: int, width: int) -> Value:
    return tuple((value >> position) & 1 for position in range(width))


def as_int(value: Value) -> int | None:
    """The unsigned number, if every bit is constant."""
    if value and max(value) > 1:
        return None
    return sum(bit << position for position, bit in enumerate(value))


def zero_extend(value: Value, width: int) -> Value:
    """Also truncates."""
    return value[:width] + (0,) * (width - len(value))


def sign_extend(value: Value, width: int) -> Value:
    """Also truncates."""
    return value[:width] + value[-1:] * (width - len(value))


def unsigned_width(value: Value) -> int:
    width = len(value)
    while width and value[width - 1] == 0:
        width -= 1
    return width


def signed_width(value: Value) -> int:
    width = len(value)
    while width > 1 and value[width - 2] == value[-1]:
        width -= 1
    return width


def trailing(value: Value, bit: int) -> int:
    """How many of the lowest bits equal `bit`."""
    return next((position for position, each in enumerate(value) if each != bit), len(value))


def address_bits(count: int) -> int:
    return (count - 1).bit_length()


def span(mask: int) -> range:
    """From the lowest set bit to the highest."""
    return range((mask & -mask).bit_length() - 1, mask.bit_length()) if mask else range(0)

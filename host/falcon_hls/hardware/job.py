"""One start of a core: its arguments in memory and in the registers, and its result."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from falcon_hls.backends.base import Buffer, Bus, Region
from falcon_hls.formats.messages import LongMessage, Stream
from falcon_hls.hardware.workspace import LARGEST_KEPT, Arena, Workspace, room_for
from falcon_hls.spec import registers
from falcon_hls.spec.cores import ARGUMENTS, DESCRIPTIONS, Kind
from falcon_hls.spec.errors import CoreError
from falcon_hls.spec.interface import BEAT_BYTES, HASH_STATE_BYTES, Bytes, Status

_CYCLES_PER_MESSAGE_BYTE = 16
_NO_INPUT = int, Stream
_STATUSES = {status.value: status for status in Status}

AddressOf = Callable[[memoryview], int | None]


@dataclass(frozen=True)
class Placed:
    """An input that already lies in the cores' memory."""

    address: int
    size: int

    def __len__(self) -> int:
        return self.size


Value = int | Bytes | LongMessage | Placed | Stream
Values = Mapping[str, Value]


@dataclass(slots=True)
class Result:
    status: Status
    detail: int
    cycles: int | None
    outputs: Mapping[str, bytes] = field(repr=False)


def split_result(word: int) -> tuple[Status, int]:
    try:
        return _STATUSES[word & 0xFF], word >> 8
    except KeyError:
        raise CoreError(f"a core gave the unknown status {word & 0xFF}") from None


@functools.cache
class _Plan:
    """A core's arguments by kind, with their registers."""

    def __init__(self, core: str) -> None:
        arguments = ARGUMENTS[core]
        self.offsets = {argument.name: argument.offset for argument in arguments}
        self.names = set(self.offsets)
        self.inputs = [one.name for one in arguments if one.kind is Kind.INPUT]
        self.outputs = [one.name for one in arguments if one.kind is Kind.OUTPUT]
        self.pointers = [(one.name, one.offset) for one in arguments if one.kind is not Kind.SCALAR]
        self.scalars = [
            (one.name, one.offset, one.name.removesuffix("_len").removesuffix("_capacity"))
            for one in arguments
            if one.kind is Kind.SCALAR
        ]


class Job:
    """The driver gives it a workspace and an instance of its core."""

    workspace: Workspace | None = None
    wanted_instance: str | None = None  # None for any
    instance: str | None = None
    bus: Bus
    has_bus = False
    is_done = False  # it needs its instance no more
    is_counted = True  # among the cycles of its call

    def __init__(self, core: str, values: Values) -> None:
        self.core = core
        self._plan = _Plan(core)
        if not values.keys() <= self._plan.names:
            unknown = ", ".join(sorted(values.keys() - self._plan.names))
            raise TypeError(f"{core} has no argument {unknown}")
        self._values = values
        self.lent: list[memoryview] = []  # the caller's buffers that the core reads in place
        self._sizes: dict[str, int] = {}
        self._addresses: dict[str, int] = {}
        self._scalars: list[tuple[int, int]] = []

    def load(self, workspace: Workspace, address_of: AddressOf) -> None:
        """`address_of` says where a core can read bytes in place, if it can."""
        self._load_inputs(workspace.inputs, address_of)
        self._place_outputs(workspace.outputs)
        for name, offset, measured in self._plan.scalars:
            value = self._values.get(name)
            if value is None:
                self._scalars.append((offset, self._sizes.get(measured, 0)))
            elif isinstance(value, int) and 0 <= value < 1 << 32:
                self._scalars.append((offset, int(value)))
            else:
                raise ValueError(f"{name} must be an integer that fits 32 bits")

    def _load_inputs(self, arena: Arena, address_of: AddressOf) -> None:
        values, sizes, addresses = self._values, self._sizes, self._addresses
        copied = []
        end = used = 0
        for name in self._plan.inputs:
            value = values.get(name)
            if isinstance(value, _NO_INPUT):
                raise TypeError(f"{name}: give an input as bytes, and an output as its size")
            size = sizes[name] = 0 if value is None else len(value)
            if isinstance(value, Placed):
                addresses[name] = value.address
                continue
            if size > LARGEST_KEPT and (address := self._lend(value, address_of)):
                addresses[name] = address
                continue
            copied.append((name, end, size, value))
            used = end + size if size else used
            end += room_for(size)
        buffer = arena.provide(end)
        used = arena.used = used + BEAT_BYTES - 1 & -BEAT_BYTES
        base, data = buffer.address, buffer.data
        for name, start, size, value in copied:  # in order: a message may fill in its entropy
            addresses[name] = base + start
            if isinstance(value, LongMessage):
                value.copy_to(data[start : start + size])
            elif value is not None:
                data[start : start + size] = value
        if used:
            buffer.flush(used)

    def _lend(self, value: Bytes | LongMessage | None, address_of: AddressOf) -> int | None:
        view = value.view() if isinstance(value, LongMessage) else memoryview(value or b"")
        if view is None:
            return None
        self.lent.append(view)
        return address_of(view)

    def _place_outputs(self, arena: Arena) -> None:
        starts = {}
        end = used = 0
        for name in self._plan.outputs:
            size = self._values.get(name) or 0
            if not isinstance(size, int):
                raise TypeError(f"{name}: give an input as bytes, and an output as its size")
            self._sizes[name], starts[name] = size, end
            used = end + size if size else used
            end += room_for(size)
        self._output_buffer = buffer = arena.provide(end)
        self._output_bytes = arena.used = used + BEAT_BYTES - 1 & -BEAT_BYTES
        for name, start in starts.items():
            self._addresses[name] = buffer.address + start

    def admit(self) -> None:
        self.bus.admit(() if self.bus.ignores_regions else self._regions())

    def _regions(self) -> list[Region]:
        outputs = self._plan.outputs
        return [
            Region(self._addresses[name], size + BEAT_BYTES - 1 & -BEAT_BYTES, name in outputs)
            for name, size in self._sizes.items()
            if size
        ]

    def start(self) -> None:
        write = self.bus.write
        for name, offset in self._plan.pointers:
            address = self._addresses[name]
            write(offset, address & 0xFFFFFFFF)
            write(offset + 4, address >> 32)
        for offset, word in self._scalars:
            write(offset, word)
        write(registers.CONTROL, registers.AP_START)

    def wait(self, cycle_limit: int | None) -> None:
        self.bus.wait(cycle_limit or self._cycle_limit())
        self._word = self.bus.read(registers.RETURN)
        self.cycles = self.bus.cycles()
        if self._values.get("part"):  # the core's next user may never write this register
            self.bus.write(self._plan.offsets["part"], 0)

    def _cycle_limit(self) -> int:
        items = max(1, self._sizes.get("items", 0) // BEAT_BYTES)
        hashing = self._sizes.get("message", 0) * _CYCLES_PER_MESSAGE_BYTE
        return items * DESCRIPTIONS[self.core].cycle_limit + hashing

    def result(self) -> Result:
        buffer = self._output_buffer
        if self._output_bytes:
            buffer.invalidate(self._output_bytes)
        outputs = {}
        for name in self._plan.outputs:
            start = self._addresses[name] - buffer.address
            outputs[name] = fetch(name, buffer, start, self._sizes[name])
        return Result(*split_result(self._word), self.cycles, outputs)


class StagedPart(Job):
    """Only memory: it holds a part of a message while the core still hashes the one before.

    The state that will lead the part is not known by then, so room is left for it.
    """

    is_done = True

    def __init__(self, core: str, part: bytes) -> None:
        super().__init__(core, {"message": bytes(HASH_STATE_BYTES) + part})

    def after(self, state: bytes) -> Placed:
        """The `message` of a job. The first part has no state."""
        buffer = self.workspace.inputs.buffer if self.workspace else None
        assert buffer is not None
        skipped = HASH_STATE_BYTES - len(state)
        address = self._addresses["message"] + skipped
        start = address - buffer.address
        buffer.data[start : start + len(state)] = state
        buffer.flush(start + len(state))
        return Placed(address, self._sizes["message"] - skipped)


def fetch(name: str, buffer: Buffer, start: int, size: int) -> bytes:
    return bytes(buffer.data[start : start + size])

"""Runs one job on one core, through its registers, on any backend. It knows nothing of Falcon."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field

from falcon_hls.hardware.backends.base import Backend, Buffer, Bus, Region
from falcon_hls.spec import registers
from falcon_hls.spec.errors import CoreError, SetupError
from falcon_hls.spec.interface import BEAT_BYTES, Bytes, Status, padded
from falcon_hls.spec.registers import Argument, Kind

# Cycles after which a job counts as hung: far past any real one, in either preset or flow.
_CYCLES_PER_JOB = {
    "keygen": 1_000_000_000,
    "expand_sk": 4_000_000,
    "sign_tree": 50_000_000,
    "verify": 500_000,
    "sign_dyn": 100_000_000,
    "presign": 50_000_000,
    "sign_online": 5_000_000,
    "verify_online": 1_000_000,
}
_CYCLES_PER_MESSAGE_BYTE = 16
_SMALLEST_BUFFER = 4096
_LARGEST_KEPT_BUFFER = 1 << 22  # contiguous memory is scarce on the board
_ZEROS = memoryview(bytes(1 << 17))


@dataclass(frozen=True)
class Result:
    status: Status
    detail: int
    cycles: int | None
    outputs: Mapping[str, bytes] = field(repr=False)


def split_result(word: int) -> tuple[Status, int]:
    try:
        return Status(word & 0xFF), word >> 8
    except ValueError:
        raise CoreError(f"a core gave the unknown status {word & 0xFF}") from None


class Driver:
    """Safe to share between threads: it runs one job at a time."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.cycle_limit: int | None = None  # replaces the limit that is derived from each job
        self._lock = threading.Lock()
        self._buffers: dict[str, Buffer] = {}
        self._in_use: dict[str, int] = {}  # bytes of each buffer that are still to be wiped
        self._busy: Bus | None = None  # a core whose job has not been seen to end
        self._closed = False

    def run(self, core: str, /, **values: int | Bytes) -> Result:
        """Start a core with the arguments of its top function, and wait for it.

        An input is given as its bytes, and an output as its size. `X_len` and `X_capacity` default
        to the size of X, and anything else to nothing. No value is checked: that is the core's job.
        """
        arguments = registers.ARGUMENTS[core]
        if unknown := values.keys() - {argument.name for argument in arguments}:
            raise TypeError(f"{core} has no argument {', '.join(sorted(unknown))}")
        with self._lock:
            bus = self._ready(core)
            try:
                return self._run(core, bus, values)
            finally:
                self._clean_up()

    def reserve(self, *cores: str, **sizes: int) -> None:
        """Raise now if jobs on these cores, with buffers of these sizes, could not be started."""
        with self._lock:
            for core in cores:
                self._ready(core)
            for name, size in sizes.items():
                self._buffer(name, padded(size))

    def close(self) -> None:
        with self._lock:
            if not self._closed:
                self._clean_up()
                self._closed = True
                while self._buffers:
                    self._buffers.popitem()[1].free()
                self.backend.close()

    def _ready(self, core: str) -> Bus:
        if self._closed:
            raise SetupError("this device has been closed")
        self._clean_up()
        return self.backend.bus(core)

    def _run(self, core: str, bus: Bus, values: Mapping[str, int | Bytes]) -> Result:
        arguments = registers.ARGUMENTS[core]
        words: dict[str, int] = {}
        sizes: dict[str, int] = {}
        regions = []
        for argument in arguments:
            name, value = argument.name, values.get(argument.name)
            if argument.kind is Kind.SCALAR:
                words[name] = _scalar(name, value, sizes)
                continue
            sizes[name] = self._load(argument, value)
            words[name] = self._buffers[name].address
            regions.append(Region(words[name], padded(sizes[name]), argument.kind is Kind.OUTPUT))
        bus.admit([region for region in regions if region.size])

        self._busy = bus
        for argument in arguments:
            for word in range(argument.bits // 32):
                bus.write(
                    argument.offset + 4 * word, words[argument.name] >> 32 * word & 0xFFFFFFFF
                )
        bus.write(registers.CONTROL, registers.AP_START)
        bus.wait(self.cycle_limit or _cycle_limit(core, sizes))
        status, detail = split_result(bus.read(registers.RETURN))
        cycles = bus.cycles()
        self._busy = None

        outputs = {
            argument.name: self._fetch(argument.name, sizes[argument.name])
            for argument in arguments
            if argument.kind is Kind.OUTPUT
        }
        return Result(status, detail, cycles, outputs)

    def _load(self, argument: Argument, value: int | Bytes | None) -> int:
        """Make the argument's buffer ready, and return its size in bytes."""
        if value is not None and isinstance(value, int) != (argument.kind is Kind.OUTPUT):
            raise TypeError(f"{argument.name}: give an input as bytes, and an output as its size")
        size = value if isinstance(value, int) else len(value or b"")
        buffer = self._buffer(argument.name, padded(size))
        if size:
            self._in_use[argument.name] = padded(size)
            if value is not None and not isinstance(value, int):
                buffer.data[:size] = value
                buffer.flush(padded(size))
        return size

    def _fetch(self, name: str, size: int) -> bytes:
        if size:
            self._buffers[name].invalidate(padded(size))
        return bytes(self._buffers[name].data[:size])

    def _buffer(self, name: str, size: int) -> Buffer:
        """Between jobs every buffer holds zeros, on both sides of any cache."""
        if name in self._buffers and len(self._buffers[name].data) < size:
            self._buffers.pop(name).free()
        if name not in self._buffers:
            if size <= _LARGEST_KEPT_BUFFER:
                size = max(_SMALLEST_BUFFER, 1 << (size - 1).bit_length())
            buffer = self.backend.allocate(size)
            _wipe(buffer, size)
            self._buffers[name] = buffer
        return self._buffers[name]

    def _clean_up(self) -> None:
        """Stop an abandoned job, then wipe its buffers. If interrupted, this can be repeated."""
        if self._busy:
            self._busy.recover()
            self._busy = None
        for name, size in list(self._in_use.items()):
            _wipe(self._buffers[name], size)
            del self._in_use[name]
            if size > _LARGEST_KEPT_BUFFER:
                self._buffers.pop(name).free()


def _scalar(name: str, value: int | Bytes | None, sizes: Mapping[str, int]) -> int:
    if value is None:
        return sizes.get(name.removesuffix("_len").removesuffix("_capacity"), 0)
    if not isinstance(value, int) or not 0 <= value < 1 << 32:
        raise ValueError(f"{name} must be an integer that fits 32 bits")
    return int(value)


def _cycle_limit(core: str, sizes: Mapping[str, int]) -> int:
    jobs = max(1, sizes.get("items", 0) // BEAT_BYTES)
    return jobs * _CYCLES_PER_JOB[core] + sizes.get("message", 0) * _CYCLES_PER_MESSAGE_BYTE


def _wipe(buffer: Buffer, size: int) -> None:
    for start in range(0, size, len(_ZEROS)):
        end = min(size, start + len(_ZEROS))
        buffer.data[start:end] = _ZEROS[: end - start]
    buffer.flush(size)

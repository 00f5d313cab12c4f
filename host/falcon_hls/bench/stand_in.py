"""Cores that take next to no time for a batch, so that the host can be timed alone.

For batches of copies of MESSAGE, under one key, each core does one item in C simulation, and gives
that answer to every item from then on. Any other job, such as a self-test, is simulated in full.
"""

import ctypes
import time
from typing import Any, cast

from falcon_hls.backends.csim import CsimBackend, CsimBuffer, CsimBus
from falcon_hls.bench.workloads import MESSAGE_BYTES
from falcon_hls.spec import instances, registers
from falcon_hls.spec.cores import ARGUMENTS, Kind
from falcon_hls.spec.interface import BEAT_BYTES, KEY_PER_ITEM, SIGNATURE_SLOT_BYTES

MESSAGE = b"timing the host".ljust(MESSAGE_BYTES)
_BYTES_PER_ITEM = {"results": BEAT_BYTES, "signature": SIGNATURE_SLOT_BYTES}


class _RepeatingBus:
    """Adds the processor time of each job to `spent`."""

    def __init__(self, bus: CsimBus, core: str, spent: list[float]) -> None:
        self._bus, self._spent = bus, spent
        self._offsets = {argument.name: argument.offset for argument in ARGUMENTS[core]}
        self._outputs = [each.name for each in ARGUMENTS[core] if each.kind is Kind.OUTPUT]
        self._answer: dict[str, bytes] = {}
        self._result = 0

    def __getattr__(self, name: str) -> Any:
        return getattr(self._bus, name)

    def write(self, offset: int, value: int) -> None:
        if offset != registers.CONTROL:
            self._bus.write(offset, value)

    def wait(self, cycle_limit: int) -> None:
        start = time.thread_time()
        count = self._read("item_count") & ~KEY_PER_ITEM
        size = min(self._read("message_len"), len(MESSAGE))
        if not count or ctypes.string_at(self._address("message"), size) != MESSAGE:
            self._run(cycle_limit)
        else:
            self._answer = self._answer or self._first_answer(cycle_limit)
            self._bus.write(registers.RETURN, self._result)
            for name, data in self._answer.items():
                _fill(self._address(name), data, count if name in _BYTES_PER_ITEM else 1)
        self._spent.append(time.thread_time() - start)

    def _run(self, cycle_limit: int) -> None:
        self._bus.write(registers.CONTROL, registers.AP_START)
        self._bus.wait(cycle_limit)

    def _first_answer(self, cycle_limit: int) -> dict[str, bytes]:
        self._bus.write(self._offsets["item_count"], self._read("item_count") & KEY_PER_ITEM | 1)
        self._run(cycle_limit)
        self._result = self._bus.read(registers.RETURN)
        sizes = {n: _BYTES_PER_ITEM.get(n) or self._read(f"{n}_capacity") for n in self._outputs}
        return {name: ctypes.string_at(self._address(name), size) for name, size in sizes.items()}

    def _read(self, name: str, word: int = 0) -> int:
        return self._bus.read(self._offsets[name] + 4 * word) if name in self._offsets else 0

    def _address(self, name: str) -> int:
        return self._read(name) | self._read(name, 1) << 32


def _fill(address: int, data: bytes, count: int) -> None:
    ctypes.memmove(address, data, len(data))
    done, whole = len(data), count * len(data)
    while done < whole:
        ctypes.memmove(address + done, address, min(done, whole - done))
        done *= 2


class StandIn(CsimBackend):
    def __init__(self, cores: str) -> None:
        super().__init__(cores=cores)
        self.spent: list[float] = []  # by the cores
        self._repeating: dict[str, _RepeatingBus] = {}

    def bus(self, core: str) -> CsimBus:
        if core not in self._repeating:
            real = super().bus(core)
            self._repeating[core] = _RepeatingBus(real, instances.core_of(core), self.spent)
        return cast(CsimBus, self._repeating[core])

    def allocate(self, size: int) -> CsimBuffer:
        buffer = CsimBuffer(size)
        buffer.data = buffer.device_data  # without the second copy that plays a cache
        return buffer

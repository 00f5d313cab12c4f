"""The cores in the programmable logic of a Zynq UltraScale+, through PYNQ."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from falcon_hls.backends.base import Instances, Region
from falcon_hls.backends.board_lock import BoardLock
from falcon_hls.backends.monitored import MonitoredBus, Window
from falcon_hls.backends.overlay import Overlay, find_overlay
from falcon_hls.build import selection
from falcon_hls.spec import instances
from falcon_hls.spec.errors import CoreTimeoutError, SetupError

_SPIN_CYCLES = 50_000  # a sleep would add more to shorter jobs than it saves
_SLEEP_SECONDS = 100e-6
_MAPPED_BYTES = 1 << 31  # the block design gives the cores the low DDR alone

# Memory that a core or a parent process may still be using, and so write over a stranger's.
_kept: dict[int, Any] = {}


class _Returns:
    """Gives a device's buffers back to PYNQ, each at the first chance when no core is at work."""

    def __init__(self, cores_are_idle: Callable[[], bool]) -> None:
        self._cores_are_idle, self._process = cores_are_idle, os.getpid()
        self._waiting: list[int] = []

    def add(self, array: Any, slices: dict[int, Any]) -> None:
        _kept[id(array)] = array, slices
        self._waiting.append(id(array))
        self.settle()

    def settle(self) -> None:
        if self._waiting and self._process == os.getpid() and self._cores_are_idle():
            waiting, self._waiting = self._waiting, []
            for array, slices in filter(None, (_kept.pop(key, None) for key in waiting)):
                slices.clear()
                array.freebuffer()


class BoardBuffer:
    def __init__(self, array: Any, returns: _Returns) -> None:
        self._array, self._returns = array, returns
        self._heads: dict[int, Any] = {}
        self.address = int(array.device_address)
        self.data = memoryview(array)

    def _head(self, size: int) -> Any:
        """Slicing a PYNQ buffer costs more than flushing a little too much, so slices are kept."""
        bits = (size - 1).bit_length()
        if bits not in self._heads:
            self._heads[bits] = self._array[: 1 << bits]
        return self._heads[bits]

    def flush(self, size: int) -> None:
        self._head(size).flush()

    def invalidate(self, size: int) -> None:
        self._head(size).invalidate()

    def __del__(self) -> None:
        """PYNQ would free the memory now, whatever the cores are doing."""
        self.free()

    def free(self) -> None:
        if self._array is None:
            return
        self.data = memoryview(b"")
        array, self._array = self._array, None
        self._returns.add(array, self._heads)


class _MappedWindow:
    """PYNQ's own `read` and `write` check their arguments, which costs more than the access."""

    def __init__(self, mmio: Any) -> None:
        self._words = mmio.array

    def read(self, offset: int) -> int:
        return int(self._words[offset >> 2])

    def write(self, offset: int, value: int) -> None:
        self._words[offset >> 2] = value


class BoardBus(MonitoredBus):
    """Polls."""

    ignores_regions = True

    def __init__(
        self, name: str, windows: tuple[Window, Window], lock: BoardLock, stop_seconds: float
    ) -> None:
        super().__init__(instances.core_of(name), *windows)
        self._name = name
        self._lock = lock
        self._stop_seconds = stop_seconds
        self.has_job = False

    def lock(self, wait: bool = True) -> bool:
        return self._lock.acquire(self._name, wait)

    def unlock(self) -> None:
        self._lock.release(self._name)

    def admit(self, regions: Sequence[Region]) -> None:
        super().admit(regions)
        self.has_job = True

    def wait(self, cycle_limit: int) -> None:
        super().wait(cycle_limit)
        self.has_job = False

    def _pause(self, cycles_so_far: int, cycles_left: int) -> None:
        if cycles_so_far > _SPIN_CYCLES:
            time.sleep(_SLEEP_SECONDS)

    def _await_stop(self) -> None:
        deadline = time.monotonic() + self._stop_seconds
        while self.stopping:
            if time.monotonic() > deadline:
                raise CoreTimeoutError(
                    f"{self.core} cannot be stopped: its bursts are still open after "
                    f"{self._stop_seconds:g} s. Its buffers are kept. Restart the board."
                )


class BoardBackend(Instances):
    """Loads the overlay, and finds the cores and their monitors by their names in its .hwh.

    `preset` only labels results: the bitstream decides. `cores` chooses among those that it has.
    `stop_seconds` is how long an abandoned job gets to finish its bursts, and `lock_seconds` how
    long a job waits for another process's. An overlay that this package has loaded is not loaded
    again, unless `reprogram`, and is not replaced while a device is open on it.
    """

    name = "board"

    def __init__(
        self,
        preset: str = "default",
        overlay: str | Path | None = None,
        stop_seconds: float = 5.0,
        cores: str | Iterable[str] | None = None,
        reprogram: bool = False,
        lock_seconds: float | None = None,
    ) -> None:
        selection.require_preset(preset)
        self.preset = preset
        self._stop_seconds = stop_seconds
        try:
            import pynq
        except ImportError as error:
            raise SetupError(
                f"the backend `board` runs on a PYNQ board, and pynq does not import: {error}. "
                "Elsewhere, choose `rtl` or `csim`."
            ) from error
        self._pynq = pynq
        self.bitstream = find_overlay(overlay)
        self._described = described = Overlay(pynq, self.bitstream)
        self.design_mhz = described.design_mhz
        super().__init__(described.instances if cores is None else selection.select(cores).names)
        for name in self.instance_names:
            self.require(name)
        self._lock = BoardLock(lock_seconds)
        self._returns = _Returns(self._cores_are_idle)
        with self._lock.whole_board():
            self._lock.hold_overlay(alone=not described.has_left(self._lock.note))
            try:
                self._open(reprogram)
            except SetupError:
                if not self._lock.note:
                    raise
                self._open(reprogram=True)  # something other than PYNQ has changed the logic
            self._lock.hold_overlay(alone=False)

    def _open(self, reprogram: bool) -> None:
        try:
            if program := reprogram or self._lock.note != self._described.signature():
                self._lock.note = b""
            self.overlay = self._described.open(program)
        except Exception as error:  # pynq and its parsers raise many kinds
            raise SetupError(
                f"PYNQ cannot open {self.bitstream}: {error}. It needs root, "
                "and a shell that has sourced /etc/profile.d/xrt_setup.sh."
            ) from error
        self.clock_mhz = self._described.set_clock()
        self._buses = {name: self._connect(name) for name in self.instance_names}
        self._lock.note = self._described.signature()

    def _connect(self, name: str) -> BoardBus:
        control, monitor = (
            _MappedWindow(self._pynq.MMIO(self._described.windows[cell], instances.WINDOW_BYTES))
            for cell in (name, f"{name}_monitor")
        )
        bus = BoardBus(name, (control, monitor), self._lock, self._stop_seconds)
        bus.check_identity(str(self.bitstream))
        return bus

    def require(self, instance: str) -> None:
        if instance not in self._described.instances:
            wanted = instances.spelled({*self._described.instances, *self.instance_names, instance})
            raise SetupError(
                f"{self.bitstream} was built without the core {instance}. "
                f'`make bitstream CORES="{wanted}"` builds an overlay with it.'
            )
        super().require(instance)

    def bus(self, core: str) -> BoardBus:
        if core not in self._buses:
            self.require(core)
        return self._buses[core]

    def allocate(self, size: int) -> BoardBuffer:
        try:
            array = self._pynq.allocate((size,), dtype="u1")
        except (RuntimeError, MemoryError, OSError) as error:
            raise SetupError(f"no {size:,} bytes of contiguous memory: {error}") from error
        if (address := int(array.device_address)) + size > _MAPPED_BYTES:
            array.freebuffer()
            raise SetupError(
                f"PYNQ put a buffer of {size:,} bytes at {address:#x}, but the cores reach only "
                "the first 2 GiB. Keep the kernel's contiguous memory there, as with cma=512M@0-2G"
            )
        return BoardBuffer(array, self._returns)

    def _cores_are_idle(self) -> bool:
        return all(bus.idle for bus in self._buses.values() if bus.has_job)

    def close(self) -> None:
        self._returns.settle()
        self._lock.close()

"""The cores in the programmable logic of a Zynq UltraScale+, through PYNQ."""

import fcntl
import os
import tempfile
import time
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from falcon_hls.build import sources
from falcon_hls.hardware.backends.base import Region
from falcon_hls.hardware.backends.monitored import MonitoredBus, Window
from falcon_hls.spec.cores import CORES
from falcon_hls.spec.errors import CoreTimeoutError, SetupError

OVERLAY_VARIABLE = "FALCON_HLS_OVERLAY"
_OVERLAY_PLACES = (Path("falcon.bit"), Path("/usr/local/share/falcon-hls/falcon.bit"))

_SPIN_CYCLES = 500_000  # a sleep would add more to shorter jobs than it saves
_SLEEP_SECONDS = 100e-6

# Memory that a core may still be using. Giving it back would let the core write over a stranger's.
_abandoned: list[Any] = []


def find_overlay(chosen: str | Path | None = None) -> Path:
    """The given bitstream, $FALCON_HLS_OVERLAY, ./falcon.bit, or the installed one."""
    chosen = chosen or os.environ.get(OVERLAY_VARIABLE)
    places = (Path(chosen),) if chosen else _OVERLAY_PLACES
    bitstream = next((place for place in places if place.is_file()), None)
    if bitstream is None:
        raise SetupError(
            f"no overlay at {' or '.join(map(str, places))}. "
            f"`make bitstream` builds one, and {OVERLAY_VARIABLE} can name it."
        )
    if not bitstream.with_suffix(".hwh").is_file():
        raise SetupError(f"{bitstream} needs its description beside it: {bitstream.stem}.hwh")
    return bitstream.absolute()


class BoardLock:
    """Keeps other devices, of this process or of another, off the cores while a job runs."""

    def __init__(self) -> None:
        path = Path(tempfile.gettempdir()) / "falcon-hls-board.lock"
        self._file = os.open(path, os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW, 0o644)
        self.close = weakref.finalize(self, os.close, self._file)

    def acquire(self) -> None:
        """Does nothing if this device holds the lock already."""
        fcntl.flock(self._file, fcntl.LOCK_EX)

    def release(self) -> None:
        fcntl.flock(self._file, fcntl.LOCK_UN)


class BoardBuffer:
    def __init__(self, array: Any, cores_are_idle: Callable[[], bool]) -> None:
        self._array = array
        self._cores_are_idle = cores_are_idle
        self.address = int(array.device_address)
        self.data = memoryview(array)

    def flush(self, size: int) -> None:
        self._array[:size].flush()

    def invalidate(self, size: int) -> None:
        self._array[:size].invalidate()

    def __del__(self) -> None:
        """PYNQ would free the memory now, whatever the cores are doing."""
        self.free()

    def free(self) -> None:
        if self._array is None:
            return
        self.data = memoryview(b"")
        if self._cores_are_idle():
            self._array.freebuffer()
        else:
            _abandoned.append(self._array)
        self._array = None


class BoardBus(MonitoredBus):
    """Polls. It holds the board's lock from `admit` to `cycles` or `recover`."""

    def __init__(
        self, core: str, windows: tuple[Window, Window], lock: BoardLock, stop_seconds: float
    ) -> None:
        super().__init__(core, *windows)
        self._lock = lock
        self._stop_seconds = stop_seconds
        self.has_job = False

    def admit(self, regions: Sequence[Region]) -> None:
        self._lock.acquire()
        try:
            super().admit(regions)
        except BaseException:
            self._lock.release()
            raise
        self.has_job = True

    def cycles(self) -> int:
        count = super().cycles()
        self.has_job = False
        self._lock.release()
        return count

    def recover(self) -> None:
        self._lock.acquire()
        try:
            super().recover()
            self.has_job = False
        finally:
            self._lock.release()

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


class BoardBackend:
    """Loads the overlay, and finds the cores and their monitors by their names in its .hwh.

    `preset` only labels results: the bitstream decides. `stop_seconds` is how long an abandoned
    job gets to finish its bursts.
    """

    name = "board"

    def __init__(
        self,
        preset: str = "default",
        overlay: str | Path | None = None,
        stop_seconds: float = 5.0,
    ) -> None:
        sources.preset_defines(preset)
        self.preset = preset
        try:
            import pynq
        except ImportError as error:
            raise SetupError(
                f"the backend `board` runs on a PYNQ board, and pynq does not import: {error}. "
                "Elsewhere, choose `rtl` or `csim`."
            ) from error
        self._pynq = pynq
        self.bitstream = find_overlay(overlay)
        self._lock = BoardLock()
        try:
            self._lock.acquire()
            self._buses = self._open_cores(stop_seconds)
            self._lock.release()
        except BaseException:
            self._lock.close()
            raise
        self.clock_mhz = float(pynq.Clocks.fclk0_mhz)

    def _open_cores(self, stop_seconds: float) -> dict[str, BoardBus]:
        try:
            self.overlay = self._pynq.Overlay(str(self.bitstream), download=False)
        except Exception as error:  # pynq and its parsers raise many kinds
            raise SetupError(
                f"PYNQ cannot open {self.bitstream}: {error}. It needs root, "
                "and a shell that has sourced /etc/profile.d/xrt_setup.sh."
            ) from error
        cells = self.overlay.ip_dict
        cores = [core for core in CORES if core in cells]
        if not cores:
            raise SetupError(f"{self.bitstream} has none of {', '.join(CORES)}")
        if lacking := [core for core in cores if f"{core}_monitor" not in cells]:
            raise SetupError(f"{self.bitstream} has no monitor for {', '.join(lacking)}")
        self.overlay.download()
        buses = {}
        for core in cores:
            windows = self._window(cells[core]), self._window(cells[f"{core}_monitor"])
            buses[core] = BoardBus(core, windows, self._lock, stop_seconds)
            buses[core].check_identity(str(self.bitstream))
        return buses

    def _window(self, cell: dict[str, Any]) -> Window:
        window: Window = self._pynq.MMIO(cell["phys_addr"], cell["addr_range"])
        return window

    def has_core(self, core: str) -> bool:
        return core in self._buses

    def bus(self, core: str) -> BoardBus:
        if core not in self._buses:
            wanted = " ".join(name for name in CORES if name in (*self._buses, core))
            raise SetupError(
                f"{self.bitstream} was built without the core {core}. "
                f'`make bitstream CORES="{wanted}"` builds an overlay with it.'
            )
        return self._buses[core]

    def allocate(self, size: int) -> BoardBuffer:
        try:
            array = self._pynq.allocate((size,), dtype="u1")
        except (RuntimeError, MemoryError, OSError) as error:
            raise SetupError(f"no {size:,} bytes of contiguous memory: {error}") from error
        return BoardBuffer(array, self._cores_are_idle)

    def _cores_are_idle(self) -> bool:
        return all(bus.idle for bus in self._buses.values() if bus.has_job)

    def close(self) -> None:
        self._lock.close()

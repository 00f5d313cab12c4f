"""Runs jobs through the registers of a core and its monitor, in simulation or on a board."""

import abc
from collections.abc import Sequence
from typing import Protocol

from falcon_hls.backends.base import Region, UnsharedBus
from falcon_hls.spec import monitor, registers
from falcon_hls.spec.cores import ARGUMENTS
from falcon_hls.spec.errors import BusError, CoreError, CoreTimeoutError, SetupError
from falcon_hls.spec.monitor import Flag, Register

# A job that is refused at once still wipes the core's memories.
_WIPE_CYCLES = 1_000_000
# Looking up an enum's member takes about as long as a register's access.
_STATUS, _RUNNING = int(Register.STATUS), int(Flag.RUNNING)
_CYCLES_LOW, _CYCLES_HIGH = int(Register.CYCLES_LOW), int(Register.CYCLES_HIGH)
_FAULT = int(Register.FAULT)
_ERRORS = Flag.READ_ERROR | Flag.WRITE_ERROR


class Window(Protocol):
    """An AXI4-Lite port."""

    def read(self, offset: int) -> int: ...

    def write(self, offset: int, value: int) -> None: ...


class MonitoredBus(UnsharedBus, abc.ABC):
    """A `Bus`. A subclass says how time passes."""

    def __init__(self, core: str, control: Window, monitor_window: Window) -> None:
        self.core = core
        self._control = control
        self._monitor = monitor_window
        self.read, self.write = control.read, control.write

    @abc.abstractmethod
    def _pause(self, cycles_so_far: int, cycles_left: int) -> None:
        """Let the core run on for a while."""

    @abc.abstractmethod
    def _await_stop(self) -> None:
        """Return once `stopping` is false."""

    def check_identity(self, origin: str) -> None:
        """Refuse hardware that this driver would misread. `origin` names it for the user."""
        magic, version, core_id = (
            self._monitor.read(offset)
            for offset in (Register.MAGIC, Register.VERSION, Register.CORE)
        )
        if magic != monitor.MAGIC:
            problem = f"has no monitor for {self.core} where its description says"
        elif version != monitor.interface_version(self.core):
            problem = (
                f"is stale: it has interface version {version:#010x}, "
                f"and this package needs {monitor.interface_version(self.core):#010x}"
            )
        elif core_id != monitor.core_id(self.core):
            problem = f"has another core where its description puts {self.core}"
        else:
            return
        raise SetupError(f"{origin} {problem}. Build it again from this package's sources.")

    def admit(self, regions: Sequence[Region]) -> None:
        if self._monitor.read(_STATUS):  # left over from a process that died
            self.recover()
        self._enable_interrupt()

    def wait(self, cycle_limit: int) -> None:
        # The monitor is another device, so a read of it may overtake the write of ap_start.
        self._control.read(registers.GLOBAL_INTERRUPT_ENABLE)
        while True:
            status = self._monitor.read(_STATUS)
            if status & _ERRORS:
                access = "read" if status & Flag.READ_ERROR else "write"
                raise BusError(f"the memory answered a {access} of {self.core} with an error")
            if not status & _RUNNING:
                break
            elapsed = self._count()
            if elapsed >= cycle_limit:
                raise CoreTimeoutError(f"{self.core} is not done after {cycle_limit:,} cycles")
            self._pause(elapsed, cycle_limit - elapsed)
        if not self._control.read(registers.CONTROL) & registers.AP_DONE:
            raise CoreError(f"{self.core} was reset in the middle of its job")
        # Vitis HLS 2022.1 clears the status on a read; later releases toggle it on a write.
        self._control.read(registers.INTERRUPT_STATUS)
        pending = self._control.read(registers.INTERRUPT_STATUS)
        self._control.write(registers.INTERRUPT_STATUS, pending)

    def cycles(self) -> int:
        return self._count()

    def recover(self) -> None:
        """A reset leaves the core's memories as they were, so an empty job follows it."""
        self._stop()
        for argument in ARGUMENTS[self.core]:
            for word in range(argument.bits // 32):
                self._control.write(argument.offset + 4 * word, 0)
        self._enable_interrupt()
        self._control.write(registers.CONTROL, registers.AP_START)
        self.wait(_WIPE_CYCLES)

    def has_fault(self) -> bool:
        return bool(self._monitor.read(_FAULT))

    def set_fault(self, is_latched: bool) -> None:
        self._monitor.write(_FAULT, 1 if is_latched else monitor.MAGIC)
        self._monitor.read(_FAULT)  # so that it has arrived before the core's lock is dropped

    def take_turn(self) -> int:
        turn = self._monitor.read(Register.TURN)
        self._monitor.write(Register.TURN, turn + 1)
        return turn

    @property
    def stopping(self) -> bool:
        return bool(self._monitor.read(_STATUS) & Flag.STOPPING)

    @property
    def idle(self) -> bool:
        """True if the core cannot be using any buffer."""
        return not self._monitor.read(_STATUS) & (Flag.RUNNING | Flag.STOPPING)

    def _stop(self) -> None:
        # A reset must not cut off a register write that is still on its way to the core.
        if not self.stopping:
            self._control.read(registers.GLOBAL_INTERRUPT_ENABLE)
        self._monitor.write(Register.STOP, 1)
        self._await_stop()

    def _enable_interrupt(self) -> None:
        self._control.write(registers.GLOBAL_INTERRUPT_ENABLE, 1)
        self._control.write(registers.INTERRUPT_ENABLE, 1)

    def _count(self) -> int:
        """The high word is read first, so a carry in between gives too little, never too much."""
        high = self._monitor.read(_CYCLES_HIGH)
        return high << 32 | self._monitor.read(_CYCLES_LOW)

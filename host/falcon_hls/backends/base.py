"""What the driver needs of a backend: a bus to each core, and memory that the cores can reach.

For each job the driver calls `lock`, fills and flushes the buffers, calls `admit`, writes the
argument registers and AP_START, calls `wait`, reads RETURN and `cycles`, calls `unlock`, and
invalidates and reads the outputs. If anything raises on the way, Ctrl-C included, it calls
`recover` and `unlock`. Buses are used at the same time, each by one thread.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from falcon_hls.spec import instances
from falcon_hls.spec.cores import CORES
from falcon_hls.spec.errors import SetupError
from falcon_hls.spec.self_test import ANSWERS


class Region(NamedTuple):
    """Device memory that belongs to a job. Both numbers are multiples of 16."""

    address: int
    size: int
    writable: bool


class Buffer(Protocol):
    """Contiguous memory, aligned to 16 bytes. A cache may stand between `data` and the cores."""

    @property
    def address(self) -> int:
        """Where the cores see byte 0."""

    @property
    def data(self) -> memoryview:
        """The host's writable view, in bytes."""

    def flush(self, size: int) -> None:
        """Make the host's writes to the first `size` bytes visible to the cores."""

    def invalidate(self, size: int) -> None:
        """Make the cores' writes to the first `size` bytes visible to the host."""

    def free(self) -> None: ...


class Bus(Protocol):
    """One core's AXI4-Lite port."""

    @property
    def ignores_regions(self) -> bool:
        """If so, it is admitted with none, which saves listing them."""

    def lock(self, wait: bool = True) -> bool:
        """Keep other devices off the core. False, or BusyError after waiting, if one has it."""

    def unlock(self) -> None:
        """Like `lock`, this may be repeated."""

    def read(self, offset: int) -> int: ...

    def write(self, offset: int, value: int) -> None: ...

    def admit(self, regions: Sequence[Region]) -> None:
        """Name the next job's memory. A backend that can see other accesses makes them errors."""

    def wait(self, cycle_limit: int) -> None:
        """Return once the started job is done. Raises CoreTimeoutError or BusError."""

    def cycles(self) -> int | None:
        """From ap_start to ap_done of the last job; None where that cannot be counted."""

    def recover(self) -> None:
        """Stop whatever the core is doing, and leave it idle and off the memory."""

    def has_fault(self) -> bool:
        """The core's latch, which all its users share and `recover` leaves as it is."""

    def set_fault(self, is_latched: bool) -> None: ...

    def take_turn(self) -> int:
        """The self-test's next known answer, by a count that all the core's users share."""


class Backend(Protocol):
    @property
    def name(self) -> str: ...

    def instances(self, core: str) -> Sequence[str]:
        """The names that `bus` takes for this core."""

    def has_core(self, core: str) -> bool:
        """False for a core that an overlay was built without."""

    def bus(self, core: str) -> Bus:
        """The same object on every call. The first may build the core, or raise SetupError."""

    def is_in_use(self, core: str) -> bool:
        """False for a core that is absent, or that a simulation has not needed yet."""

    def is_watched(self, core: str) -> bool:
        """Whether the caller may see, or aim a fault at, each job of the core."""

    def allocate(self, size: int) -> Buffer:
        """`size` is a positive multiple of 16."""

    def address_of(self, data: memoryview) -> int | None:
        """Where the cores can read a long input in place, if they can."""

    def close(self) -> None: ...


class UnsharedBus:
    """The part of a bus whose core no other device can reach."""

    ignores_regions = False
    _has_fault = False
    _turn = 0

    def lock(self, wait: bool = True) -> bool:
        return True

    def unlock(self) -> None:
        """There is no lock."""

    def has_fault(self) -> bool:
        return self._has_fault

    def set_fault(self, is_latched: bool) -> None:
        self._has_fault = is_latched

    def take_turn(self) -> int:
        turn, self._turn = self._turn, (self._turn + 1) % ANSWERS
        return turn


class Instances:
    """The part of a backend that knows its cores."""

    def __init__(self, names: Iterable[str]) -> None:
        self.instance_names = tuple(names)
        self._by_core = {
            core: [name for name in self.instance_names if instances.core_of(name) == core]
            for core in CORES
        }

    def instances(self, core: str) -> Sequence[str]:
        return self._by_core.get(core, ())

    def has_core(self, core: str) -> bool:
        return bool(self.instances(core))

    def is_in_use(self, core: str) -> bool:
        return self.has_core(core)

    def is_watched(self, core: str) -> bool:
        return False

    def address_of(self, data: memoryview) -> int | None:
        return None

    def require(self, instance: str) -> None:
        if instance not in self.instance_names:
            raise SetupError(
                f"this device was opened without the core {instance}: "
                f'give cores="{instances.spelled([*self.instance_names, instance])}"'
            )

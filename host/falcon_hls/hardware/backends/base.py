"""What the driver needs of a backend: a bus to each core, and memory that the cores can reach.

The driver holds one lock around all use of a backend. For each job it fills and flushes the
buffers, calls `admit`, writes the argument registers and AP_START, calls `wait`, reads RETURN and
`cycles`, and invalidates and reads the outputs. If anything raises on the way, Ctrl-C included, it
calls `recover`.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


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


class Backend(Protocol):
    @property
    def name(self) -> str: ...

    def has_core(self, core: str) -> bool:
        """False for a core that an overlay was built without."""

    def bus(self, core: str) -> Bus:
        """The same object on every call. The first may build the core, or raise SetupError."""

    def allocate(self, size: int) -> Buffer:
        """`size` is a positive multiple of 16."""

    def close(self) -> None: ...

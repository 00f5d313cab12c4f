"""The cores' Verilog in Verilator, each beside its monitor, reached only through its AXI ports."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from falcon_hls.backends import forking
from falcon_hls.backends.base import Instances, Region
from falcon_hls.backends.monitored import MonitoredBus
from falcon_hls.build import selection, sources, verilog
from falcon_hls.spec import instances
from falcon_hls.spec.cores import CORES
from falcon_hls.spec.errors import BusError, SetupError

if TYPE_CHECKING:
    from hlsflow.simulate import Simulator

T = TypeVar("T")

_PAGE_BYTES = 4096
_FIRST_ADDRESS = 0x8_0000_0000  # where the Zynq's upper DDR starts, so that all 64 bits matter
_POLL_CYCLES = 20_000
_DRAIN_CYCLES = 100_000

_inherited: list[RtlBus] = []


class RtlBuffer:
    """The host and the memory model share the bytes."""

    def __init__(self, address: int, size: int, release: Callable[[int], object]) -> None:
        self.address = address
        self.data = memoryview(bytearray(size))
        self._release = release

    def flush(self, size: int) -> None:
        """There is no cache."""

    def invalidate(self, size: int) -> None:
        """There is no cache."""

    def free(self) -> None:
        self._release(self.address)
        self.data = memoryview(b"")


class SimulatedWindow:
    """One AXI4-Lite port of a simulator."""

    def __init__(self, simulator: Simulator, port: int) -> None:
        self._simulator = simulator
        self._port = port

    def read(self, offset: int) -> int:
        return self.simulate(self._simulator.read, offset, self._port)

    def write(self, offset: int, value: int) -> None:
        self.simulate(self._simulator.write, offset, value, self._port)

    def simulate(self, step: Callable[..., T], *arguments: Any) -> T:
        try:
            return step(*arguments)
        except RuntimeError as error:
            raise BusError(f"the simulation failed: {error}") from error


class RtlBus(MonitoredBus):
    """The memory model holds the admitted regions and nothing else."""

    def __init__(self, core: str, simulator: Simulator, buffers: dict[int, RtlBuffer]) -> None:
        self.simulator = simulator
        self.windows = SimulatedWindow(simulator, 0), SimulatedWindow(simulator, 1)
        super().__init__(core, *self.windows)
        self._buffers = buffers
        self._admitted: list[int] = []
        self.was_latched = False  # outlasts a reset of the whole simulator, and a fork

    def admit(self, regions: Sequence[Region]) -> None:
        from hlsflow.simulate import Access

        super().admit(regions)
        self._withdraw()
        for address, size, writable in regions:
            base = max(start for start in list(self._buffers) if start <= address)
            data = self._buffers[base].data[address - base :][:size]
            self._admitted.append(address)
            self.simulator.map(address, data, Access.READ_WRITE if writable else Access.READ_ONLY)

    def wait(self, cycle_limit: int) -> None:
        super().wait(cycle_limit)
        self._withdraw()

    def set_fault(self, is_latched: bool) -> None:
        self.was_latched = is_latched
        super().set_fault(is_latched)

    def _withdraw(self) -> None:
        while self._admitted:
            self.simulator.unmap(self._admitted.pop())

    def _pause(self, cycles_so_far: int, cycles_left: int) -> None:
        self.windows[0].simulate(self.simulator.run, min(cycles_left, _POLL_CYCLES))

    def _await_stop(self) -> None:
        """A core that streams a long message has no quiet cycle; here the bus can be reset too."""
        try:
            for _ in range(_DRAIN_CYCLES // 3):  # a poll takes three cycles
                if not self.stopping:
                    return
        except BusError:
            pass  # the abandoned job failed while it drained
        self.simulator.reset()
        self.set_fault(self.was_latched)


class RtlBackend(Instances):
    """Builds each core when it is first used. Each instance has a simulator of its own.

    `verilog` names a folder to simulate in place of the open flow's output, such as Vitis HLS's;
    `{core}` in it stands for the core's name. `trace` (True for VCD, or "fst") builds simulators
    that can write waveforms, and `probes` ones whose registers can be read, flipped and watched.
    """

    name = "rtl"

    def __init__(
        self,
        preset: str = "default",
        clock_mhz: float = verilog.DEFAULT_CLOCK_MHZ,
        verilog: str | Path | None = None,
        trace: bool | str = False,
        cores: str | Iterable[str] = CORES,
        parameters: sources.Parameters | None = None,
        probes: bool = False,
    ) -> None:
        names, self._builds = selection.select(cores, preset, parameters)
        self.preset = preset
        self.clock_mhz = clock_mhz
        self.parameters = parameters
        self._folder = verilog
        self._trace, self._probes = trace, probes
        self._buses: dict[str, RtlBus] = {}
        self._latched_before_fork: set[str] = set()
        self._buffers: dict[int, RtlBuffer] = {}
        self._next_address = _FIRST_ADDRESS
        super().__init__(filter(self._has_verilog, names))
        if not self.instance_names:
            raise SetupError(f"there is no core's Verilog, such as verify.v, in {verilog}")
        forking.start_now_and_after_forks(self)

    def start_afresh(self) -> None:
        """Another thread may have been inside a simulator, so it is neither used nor destroyed."""
        _inherited.extend(self._buses.values())
        self._latched_before_fork -= self._buses.keys()
        self._latched_before_fork |= {name for name, bus in self._buses.items() if bus.was_latched}
        self._buses = {}

    def is_in_use(self, core: str) -> bool:
        return not self._latched_before_fork.union(self._buses).isdisjoint(self.instances(core))

    def is_watched(self, core: str) -> bool:
        return True

    def _has_verilog(self, instance: str) -> bool:
        core = instances.core_of(instance)
        return self._folder is None or verilog.foreign_core(core, self._folder) is not None

    def design(self, core: str) -> verilog.Design:
        """The core's Verilog and report, without building a simulator."""
        if self._folder is None:
            preset, parameters = self._builds.get(core, (self.preset, self.parameters))
            return verilog.compile_core(core, preset, self.clock_mhz, parameters)
        if design := verilog.foreign_core(core, self._folder):
            return design
        raise SetupError(
            f"there is no {core}.v in {self._folder}. `make rtl CORES={core}` compiles it."
        )

    def bus(self, core: str) -> RtlBus:
        if core not in self._buses:
            from falcon_hls.build.subsystem import simulate

            if self._has_verilog(core):
                self.require(core)
            kind = instances.core_of(core)
            simulator = simulate(self.design(kind), trace=self._trace, probes=self._probes)
            bus = RtlBus(kind, simulator, self._buffers)
            bus.check_identity("the simulated design")
            if core in self._latched_before_fork:
                bus.set_fault(True)
            self._buses[core] = bus
        return self._buses[core]

    def simulator(self, core: str) -> Simulator:
        """For profiles, waveforms, bus logs and the core's memories."""
        return self.bus(core).simulator

    def allocate(self, size: int) -> RtlBuffer:
        """Buffers start on pages, as on the board, and an unmapped page follows each."""
        buffer = RtlBuffer(self._next_address, size, self._buffers.pop)
        self._buffers[buffer.address] = buffer
        self._next_address += (size // _PAGE_BYTES + 2) * _PAGE_BYTES
        return buffer

    def close(self) -> None:
        self._buses.clear()

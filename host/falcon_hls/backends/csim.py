"""The HLS C++, compiled for this machine, behind a model of the cores' registers."""

import contextlib
import ctypes
import os
import shutil
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from falcon_hls.backends import overruns
from falcon_hls.backends.base import Instances, Region, UnsharedBus
from falcon_hls.backends.samples import SAMPLING_CORES, Sample, observed
from falcon_hls.build import compiler, selection, sources
from falcon_hls.spec import instances, registers
from falcon_hls.spec.cores import CORES, has_masters
from falcon_hls.spec.errors import BusError, CoreTimeoutError, SetupError
from falcon_hls.spec.interface import BEAT_BYTES

_ENTRY = Path(__file__).with_name("csim_entry.cpp")
_REGISTER_WORDS = 1024
_NO_RESULT = 0xFFFFFFFF  # as the open flow's RETURN reads before any job
_PY_BUFFER_WORDS = 11
_GUARD = b"\xa5" * 64
_LARGEST_CACHED = 1 << 20

# A core's memories are static, so all devices of a process share them. No signal's handler runs
# inside a core, so one that uses another device may take its thread's lock again.
_CORE_LOCKS = {core: threading.RLock() for core in CORES}


def _hold_cores() -> None:
    """A forked child must not inherit a core in the middle of a job."""
    for lock in _CORE_LOCKS.values():
        lock.acquire()


def _release_cores() -> None:
    for lock in _CORE_LOCKS.values():
        lock.release()


os.register_at_fork(
    before=_hold_cores, after_in_parent=_release_cores, after_in_child=_release_cores
)


def library_path(
    core: str,
    preset: str = "default",
    flags: Sequence[str] | None = None,
    parameters: sources.Parameters | None = None,
) -> Path:
    """The wheel's prebuilt library or, in a checkout or with other settings, a current build."""
    prebuilt = sources.PACKAGE / "lib" / f"{core}-{preset}.so"
    if flags is None and not parameters and prebuilt.exists():
        return prebuilt
    source = sources.core_source(core)
    if not source.exists():
        raise SetupError(f"the source of the core {core} is missing: {source}")
    names = f"FALCON_CORE={core}", f'FALCON_CORE_HEADER="{core}/{core}.hpp"'
    defines = [f"-D{name}" for name in (*names, *sources.defines(core, preset, parameters))]
    # Without hidden symbols, the loader would merge the static memories of different builds.
    options = [*(flags or ["-O2"]), "-fvisibility=hidden", *defines]
    return compiler.shared_library(f"{core}-{preset}", [_ENTRY, source], options)


def _load(core: str, library: Path) -> ctypes.CDLL:
    """A core that is fed in steps keeps state between jobs, so each instance gets its own copy."""
    if has_masters(core):
        return ctypes.CDLL(str(library))
    sources.build_root().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=sources.build_root()) as scratch:
        return ctypes.CDLL(shutil.copy(library, scratch))


class CsimBuffer:
    """The host and the core each have a copy, as with a cache between them, unless it is large."""

    def __init__(self, size: int) -> None:
        self._device = ctypes.create_string_buffer(size + BEAT_BYTES + len(_GUARD))
        skip = -ctypes.addressof(self._device) % BEAT_BYTES
        self.address = ctypes.addressof(self._device) + skip
        self.device_data = memoryview(self._device).cast("B")[skip : skip + size]
        self.data = self.device_data if size > _LARGEST_CACHED else memoryview(bytearray(size))

    def flush(self, size: int) -> None:
        if self.data is not self.device_data:
            self.device_data[:size] = self.data[:size]

    def invalidate(self, size: int) -> None:
        if self.data is not self.device_data:
            self.data[:size] = self.device_data[:size]

    def free(self) -> None:
        self.data = self.device_data = memoryview(b"")
        del self._device


class CsimBus(UnsharedBus):
    """A job runs to its end inside the write of ap_start."""

    def __init__(self, core: str, library: Path) -> None:
        self._core = core
        self._library = _load(core, library)
        self._run = self._library.falcon_csim_run
        self.samples: list[Sample] | None = None  # where the next jobs' go
        self._run.restype = ctypes.c_uint32
        self._words = (ctypes.c_uint32 * _REGISTER_WORDS)()
        self._regions: Sequence[Region] = ()
        self._guards: Sequence[int] = ()
        self._done = False
        self._words[registers.RETURN // 4] = _NO_RESULT

    def read(self, offset: int) -> int:
        if offset != registers.CONTROL:
            return int(self._words[offset // 4])
        done, self._done = self._done, False
        return registers.AP_IDLE | (registers.AP_DONE | registers.AP_READY if done else 0)

    def write(self, offset: int, value: int) -> None:
        if offset != registers.CONTROL:
            self._words[offset // 4] = value
        elif value & registers.AP_START:
            self._start()

    def _start(self) -> None:
        overruns.refuse(self._core, self._run, self._words, self._regions)
        ends = [region.address + region.size for region in self._regions if region.writable]
        self._guards = ends
        for end in ends:
            ctypes.memmove(end, _GUARD, len(_GUARD))
        try:
            with _CORE_LOCKS[self._core]:
                self._words[registers.RETURN // 4] = self._run_core()
            if any(ctypes.string_at(end, len(_GUARD)) != _GUARD for end in ends):
                raise BusError(f"{self._core} wrote past the end of a buffer")
        finally:
            self._remove_guards()
        self._done = True

    def _remove_guards(self) -> None:
        for end in self._guards:
            ctypes.memset(end, 0, len(_GUARD))
        self._guards = ()

    def _run_core(self) -> int:
        if self.samples is None:
            return int(self._run(self._words))
        with observed(self._library, self.samples):
            return int(self._run(self._words))

    def admit(self, regions: Sequence[Region]) -> None:
        self._regions = regions

    def wait(self, cycle_limit: int) -> None:
        if not self.read(registers.CONTROL) & registers.AP_DONE:
            raise CoreTimeoutError(f"{self._core} was never started")

    def cycles(self) -> None:
        return None

    def recover(self) -> None:
        self._remove_guards()  # an interrupt may have come first
        self._done = False


class CsimBackend(Instances):
    """`flags` replaces the compiler's optimisation flags. A core's instances take turns."""

    name = "csim"

    def __init__(
        self,
        preset: str = "default",
        flags: Sequence[str] | None = None,
        cores: str | Iterable[str] = CORES,
        parameters: sources.Parameters | None = None,
    ) -> None:
        names, self._builds = selection.select(cores, preset, parameters)
        super().__init__(names)
        self.preset = preset
        self._flags = flags
        self._buses: dict[str, CsimBus] = {}

    def bus(self, core: str) -> CsimBus:
        if core not in self._buses:
            self.require(core)
            kind = instances.core_of(core)
            preset, parameters = self._builds[kind]
            self._buses[core] = CsimBus(kind, library_path(kind, preset, self._flags, parameters))
        return self._buses[core]

    def is_in_use(self, core: str) -> bool:
        return not self._buses.keys().isdisjoint(self.instances(core))

    def is_watched(self, core: str) -> bool:
        return core in self._buses and self._buses[core].samples is not None

    @contextlib.contextmanager
    def samples(self, core: str) -> Iterator[list[Sample]]:
        """Collects what a signer's sampler sees in this device's jobs. That gives away the key."""
        if core not in SAMPLING_CORES:
            raise ValueError(f"{core} has no such sampler: choose {', '.join(SAMPLING_CORES)}")
        buses = [self.bus(instance) for instance in self.instances(core) or (core,)]
        found: list[Sample] = []
        try:
            for bus in buses:
                bus.samples = found
            yield found
        finally:
            for bus in buses:
                bus.samples = None

    def address_of(self, data: memoryview) -> int | None:
        """A last, partial beat reaches past the data, but never into another page."""
        exported = (ctypes.c_void_p * _PY_BUFFER_WORDS)()  # ctypes alone needs writable data
        ctypes.pythonapi.PyObject_GetBuffer(ctypes.py_object(data), exported, 0)
        address = exported[0] or 0
        ctypes.pythonapi.PyBuffer_Release(exported)
        return None if address % BEAT_BYTES else address

    def allocate(self, size: int) -> CsimBuffer:
        return CsimBuffer(size)

    def close(self) -> None:
        self._buses.clear()

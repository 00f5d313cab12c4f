"""Runs one job, and measures its cycles, its time, and the host's share of that time."""

import time
from typing import Any, cast

from falcon_hls.api import Falcon
from falcon_hls.backends.base import Backend
from falcon_hls.bench import workloads
from falcon_hls.bench.workloads import Job
from falcon_hls.checks import jobs

Sample = dict[str, Any]


class _Stopwatch:
    """Stands for a backend or a bus, and adds up the processor time spent in some of its calls."""

    def __init__(self, target: object, timed: tuple[str, ...], spent: list[float]) -> None:
        self._target, self._timed, self._spent = target, timed, spent

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._target, name)
        if name == "bus":
            return lambda core: _Stopwatch(found(core), self._timed, self._spent)
        if name not in self._timed:
            return found

        def timed(*arguments: object) -> object:
            start = time.thread_time()
            result = found(*arguments)
            self._spent.append(time.thread_time() - start)
            return result

        return timed


class Meter:
    def __init__(self, backend: Backend) -> None:
        self.backend: Any = backend
        self._in_core: list[float] = []
        # A simulated core runs inside the register accesses too. A real one does not.
        timed = ("wait",) if backend.name == "board" else ("wait", "read", "write")
        watched = cast(Backend, _Stopwatch(backend, timed, self._in_core))
        self.device = Falcon(watched, verify_signatures=False, self_test=False)

    def _time(self, workload: jobs.Job | workloads.HedgedBatch) -> dict[str, float]:
        self._in_core.clear()
        start, start_cpu = time.perf_counter(), time.thread_time()
        results = workload.run(self.device)
        seconds, cpu_seconds = time.perf_counter() - start, time.thread_time() - start_cpu
        workload.judge(results)
        return {"seconds": seconds, "host_seconds": cpu_seconds - sum(self._in_core)}

    def measure(self, job: Job, *, timeline: bool = False) -> Sample:
        workload = workloads.prepare(job)
        for instance in self.device.driver.instances(job.core):
            self.backend.bus(instance)  # may build the core, which is no part of its time
        simulator = self.backend.simulator(job.core) if self.backend.name == "rtl" else None
        profiled = bool(simulator and simulator.ports.units) and job.items == 1
        if simulator:
            simulator.record(profile=profiled, timeline=profiled and timeline)
        times = self._time(workload)
        sample: Sample = {"cycles": self.device.last_cycles}
        # A process's first batch costs the host three times as much as others. A second one would
        # be slow to simulate, so `host_time` stands in for it there.
        if job.items > 1 and not simulator:
            signs = job.core in workloads.SIGNING_METHODS
            times = self._time(workloads.HedgedBatch(job) if signs else workload)
        sample |= times
        if job.core == "keygen":
            sample["candidates"] = self.device.last_candidates
        if simulator and profiled:
            histogram = simulator.profile().cycles.items()
            sample["busy"] = sorted([sorted(units), cycles] for units, cycles in histogram)
            if timeline:
                sample["spans"] = simulator.timeline()
        return sample

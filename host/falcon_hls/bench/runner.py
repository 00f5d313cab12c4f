"""Plans the jobs, and runs them: on several simulators at once, or one by one on a device."""

import functools
import math
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import as_completed
from pathlib import Path
from typing import Any, NamedTuple

from falcon_hls.bench import software
from falcon_hls.bench.meter import Meter, Sample
from falcon_hls.bench.samples import Store, pinned_job
from falcon_hls.bench.summary import summarise
from falcon_hls.bench.workloads import LONG_MESSAGE_BYTES, Job
from falcon_hls.build import sources
from falcon_hls.checks.campaign import Setup
from falcon_hls.checks.jobs import WORK
from falcon_hls.checks.workers import worker_pool
from falcon_hls.hardware.backends import open_backend
from falcon_hls.report import layout
from falcon_hls.report.files import write_json

Progress = Callable[[Iterable[Any], str, int], Iterator[Any]]  # items, title, their number


class Plan(NamedTuple):
    series: Sequence[tuple[str, int]]  # core, degree
    runs: int
    keygen_runs: int
    skip: Collection[str] = ()

    @property
    def cores(self) -> list[str]:
        return list(dict(self.series))

    def jobs(self) -> list[Job]:
        """Every series advances at the same pace, so a run that stops early has some of each."""
        paced = []
        for core, degree in self.series:
            runs = self.keygen_runs if core == "keygen" else self.runs
            paced += [(number / runs, Job(core, degree, number)) for number in range(runs)]
            items, first = WORK[core].batch_items, Job(core, degree, 0)
            if items and "batch" not in self.skip:
                paced.append((1e-9, first._replace(items=items)))
            if items and "hashing" not in self.skip and degree == self.series[0][1]:
                paced += [(1e-9, first._replace(message_bytes=n)) for n in LONG_MESSAGE_BYTES]
        return [job for _, job in sorted(paced, key=lambda entry: entry[0])]


def _save(setup: Setup, core: str, content: dict[str, Any]) -> None:
    preset = dict(setup.options)["preset"]
    path = layout.bench_file(sources.build_root(), preset, setup.backend, core)
    write_json(path, content | {"machine": software.machine()})


def on_device(setup: Setup, plan: Plan, progress: Progress) -> None:
    """`csim` and `board` are timed by the wall clock, so nothing is kept and nothing overlaps."""
    meter = Meter(open_backend(setup.backend, **dict(setup.options)))
    with meter.device:
        for core in filter(meter.backend.has_core, plan.cores):
            meter.measure(pinned_job(core))  # warms the buffers and the caches
            jobs = [job for job in plan.jobs() if job.core == core]
            shown = progress(jobs, f"{core} on {setup.backend}", len(jobs))
            degrees = summarise({job: meter.measure(job) for job in shown}, [])
            clock_mhz = getattr(meter.backend, "clock_mhz", None)
            about = {"sources": sources.core_fingerprint(core), "clock_mhz": clock_mhz}
            _save(setup, core, about | {"degrees": degrees})


@functools.cache
def _worker_meter(folder: Path) -> Meter:
    return Meter(open_backend("rtl", verilog=folder))


def _simulate(job: Job, verilog: Path, deadline: float) -> Sample | None:
    """Takes the Verilog itself, so that an edit to the C++ during a long run mixes nothing up."""
    return _worker_meter(verilog.parent).measure(job) if time.time() < deadline else None


def on_simulators(
    setup: Setup, plan: Plan, progress: Progress, processes: int, minutes: float
) -> None:
    verilog, designs, stores = {}, {}, {}
    for core in plan.cores:
        verilog[core], designs[core] = layout.compile_core(core, **dict(setup.options))

    def run_all(jobs: Sequence[Job], title: str, minutes: float) -> Iterator[tuple[Job, Sample]]:
        deadline = time.time() + 60 * minutes
        futures = {pool.submit(_simulate, job, verilog[job.core], deadline): job for job in jobs}
        for future in progress(as_completed(futures), title, len(futures)):
            if sample := future.result():
                yield futures[future], sample

    try:
        with worker_pool(processes) as pool:
            for job, sample in run_all([*map(pinned_job, designs)], "building", math.inf):
                designs[job.core]["pinned_cycles"] = cycles = sample["cycles"]
                stores[job.core] = Store.of(job.core, designs[job.core]["verilog"], cycles)
            done = {job for store in stores.values() for job in store.load()}
            to_do = [job for job in plan.jobs() if job not in done]
            for job, sample in run_all(to_do, "simulating", minutes):
                stores[job.core].add(job, sample)
    finally:
        for core, store in stores.items():
            degrees = summarise(store.load(), designs[core]["units"])
            _save(setup, core, designs[core] | {"degrees": degrees})

"""Plans the jobs, and runs them: on several simulators at once, or one by one on a device."""

import functools
import math
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import as_completed
from pathlib import Path
from typing import Any, NamedTuple

from falcon_hls.backends import open_backend
from falcon_hls.bench import host_time, software, workloads
from falcon_hls.bench.meter import Meter, Sample
from falcon_hls.bench.samples import Store, pinned_job
from falcon_hls.bench.summary import summarise
from falcon_hls.bench.workloads import LONG_MESSAGE_BYTES, PINNED, Job
from falcon_hls.build import settings, sources
from falcon_hls.checks.campaign import Setup
from falcon_hls.checks.jobs import WORK
from falcon_hls.checks.workers import worker_pool
from falcon_hls.report import layout, timeline
from falcon_hls.report.files import write_json
from hlsflow.simulate.build import find_verilator

Progress = Callable[[Iterable[Any], str, int], Iterator[Any]]  # items, title, their number

# It is made for batches, and slow to simulate.
_MOST_SINGLE_RUNS = {"sign_batch": 4}


class Plan(NamedTuple):
    series: Sequence[tuple[str, int]]  # core, degree
    runs: int
    keygen_runs: int
    skip: Collection[str] = ()
    preset: str = "default"
    parameters: sources.Parameters | None = None

    @property
    def cores(self) -> list[str]:
        return list(dict(self.series))

    def batches(self, kind: Callable[[str, int, str], list[Job]] = workloads.batches) -> list[Job]:
        build = layout.variant(self.preset, None, self.parameters)
        series = () if "batch" in self.skip else self.series
        return [job for core, n in series for job in kind(core, n, layout.preset_of(build, core))]

    def jobs(self) -> list[Job]:
        """Every series advances at the same pace, so a run that stops early has some of each."""
        # The longest first, so that the simulators end together.
        batches = sorted(self.batches(), key=lambda job: -job.items * job.degree)
        paced = [(1e-9, job) for job in batches]
        for core, degree in self.series:
            runs = self.keygen_runs if core == "keygen" else self.runs
            runs = min(runs, _MOST_SINGLE_RUNS.get(core, runs))
            paced += [(number / runs, Job(core, degree, number)) for number in range(runs)]
            hashes = WORK[core].batch_items and core not in _MOST_SINGLE_RUNS
            if hashes and "hashing" not in self.skip and degree == self.series[0][1]:
                first = Job(core, degree, 0)
                paced += [(1e-9, first._replace(message_bytes=n)) for n in LONG_MESSAGE_BYTES]
        return [job for _, job in sorted(paced, key=lambda entry: entry[0])]


def _save(setup: Setup, core: str, content: dict[str, Any]) -> None:
    options = dict(setup.options)
    variant = layout.variant(options["preset"], options.get("clock_mhz"), options.get("parameters"))
    path = layout.bench_file(sources.build_root(), variant, setup.backend, core)
    write_json(path, content | {"machine": software.machine()})


def on_device(setup: Setup, plan: Plan, progress: Progress) -> None:
    """`csim` and `board` are timed by the wall clock, so nothing is kept and nothing overlaps."""
    meter = Meter(open_backend(setup.backend, **dict(setup.options)))
    with meter.device:
        for core in filter(meter.backend.has_core, plan.cores):
            meter.measure(pinned_job(core))  # warms the buffers and the caches
            jobs = [job for job in plan.jobs() if job.core == core and job.instances == 1]
            shown = progress(jobs, f"{core} on {setup.backend}", len(jobs))
            degrees = summarise({job: meter.measure(job) for job in shown}, [])
            clock_mhz = getattr(meter.backend, "clock_mhz", None)
            about = {"sources": sources.core_fingerprint(core), "clock_mhz": clock_mhz}
            made_from = settings.of_core(
                core, plan.preset, clock_mhz, dict(setup.options).get("parameters")
            )
            _save(setup, core, about | {"settings": made_from, "degrees": degrees})


@functools.cache
def _worker_meter(folder: Path, cores: str) -> Meter:
    return Meter(open_backend("rtl", verilog=folder, cores=cores))


def _simulate(job: Job, verilog: Path, deadline: float) -> Sample | None:
    """Takes the Verilog itself, so that an edit to the C++ during a long run mixes nothing up."""
    if time.time() >= deadline:
        return None
    meter = _worker_meter(verilog.parent, f"{job.core}:{job.instances}")
    return meter.measure(job, timeline=job.number == PINNED)


def on_simulators(
    setup: Setup, plan: Plan, progress: Progress, processes: int, minutes: float
) -> None:
    # Now, while the machine is as quiet as it was for the C reference.
    hosts = {job: {"host": host_time.measure(job)} for job in plan.batches()}
    verilog, designs, stores = {}, {}, {}
    for core in plan.cores:
        verilog[core], designs[core] = layout.compile_core(core, **dict(setup.options))
        designs[core]["settings"]["tools"]["verilator"] = settings.version_of(find_verilator())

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
                units = designs[job.core]["units"]
                designs[job.core]["timeline"] = timeline.named(units, sample["spans"], cycles)
                stores[job.core] = Store.of(job.core, designs[job.core]["verilog"], cycles)
            done = {job: kept for store in stores.values() for job, kept in store.load().items()}
            for job in filter(done.__contains__, hosts):
                stores[job.core].add(job, done[job] | hosts[job])
            planned = [*plan.jobs(), *plan.batches(workloads.short_batches)]
            to_do = [job for job in planned if job not in done]
            for job, sample in run_all(to_do, "simulating", minutes):
                stores[job.core].add(job, sample | hosts.get(job, {}))
    finally:
        for core, store in stores.items():
            degrees = summarise(store.load(), designs[core]["units"])
            _save(setup, core, designs[core] | {"degrees": degrees})

"""Plans the jobs, and runs them: on several simulators at once, or one by one on a device."""

import argparse
import functools
import math
import multiprocessing
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import Any

from falcon_hls.bench.meter import Meter, Sample
from falcon_hls.bench.samples import Store, pinned_job
from falcon_hls.bench.summary import summarise
from falcon_hls.bench.workloads import BATCH_ITEMS, LONG_MESSAGE_BYTES, Job
from falcon_hls.build import sources
from falcon_hls.cli import console
from falcon_hls.hardware.backends import open_backend
from falcon_hls.report import layout
from falcon_hls.report.files import write_json
from falcon_hls.spec.errors import CoreError
from falcon_hls.spec.registers import degrees_of


def plan(args: argparse.Namespace, cores: Sequence[str]) -> list[Job]:
    """Every series advances at the same pace, so a run that stops early has some of each."""
    paced = []
    for core in cores:
        runs = (args.keygen_runs or max(1, args.runs // 10)) if core == "keygen" else args.runs
        for degree in filter(degrees_of(core).__contains__, args.degree):
            paced += [(number / runs, Job(core, degree, number)) for number in range(runs)]
            if core in BATCH_ITEMS and "batch" not in args.skip:
                paced.append((1e-9, Job(core, degree, 0, items=BATCH_ITEMS[core])))
        if core in BATCH_ITEMS and "hashing" not in args.skip and args.backend != "csim":
            first = Job(core, min(args.degree), 0)
            paced += [(1e-9, first._replace(message_bytes=size)) for size in LONG_MESSAGE_BYTES]
    return [job for _, job in sorted(paced, key=lambda entry: entry[0])]


def _save(args: argparse.Namespace, core: str, content: dict[str, Any]) -> None:
    write_json(layout.bench_file(sources.build_root(), args.preset, args.backend, core), content)


def on_device(args: argparse.Namespace, machine: str) -> None:
    """`csim` and `board` are timed by the wall clock, so nothing is kept and nothing overlaps."""
    meter = Meter(open_backend(args.backend, **console.backend_options(args)))
    with meter.device:
        for core in filter(meter.backend.has_core, args.core):
            meter.measure(pinned_job(core))  # warms the buffers and the caches
            jobs = console.progress(plan(args, [core]), f"{core} on {args.backend}")
            degrees = summarise({job: meter.measure(job) for job in jobs}, [])
            about = {"sources": sources.core_fingerprint(core), "machine": machine}
            clock_mhz = getattr(meter.backend, "clock_mhz", None)
            _save(args, core, about | {"clock_mhz": clock_mhz, "degrees": degrees})


@functools.cache
def _worker_meter(folder: Path) -> Meter:
    return Meter(open_backend("rtl", verilog=folder))


def _simulate(job: Job, verilog: Path, deadline: float) -> Sample | None:
    """Takes the Verilog itself, so that an edit to the C++ during a long run mixes nothing up."""
    return _worker_meter(verilog.parent).measure(job) if time.time() < deadline else None


def on_simulators(args: argparse.Namespace, machine: str) -> None:
    verilog, designs, stores = {}, {}, {}
    for core in args.core:
        verilog[core], designs[core] = layout.compile_core(core, args.preset, args.clock_mhz)
    pool = ProcessPoolExecutor(args.jobs, multiprocessing.get_context("spawn"))

    def run_all(jobs: Sequence[Job], title: str, minutes: float) -> Iterator[tuple[Job, Sample]]:
        deadline = time.time() + 60 * minutes
        futures = {pool.submit(_simulate, job, verilog[job.core], deadline): job for job in jobs}
        for future in console.progress(as_completed(futures), title, len(futures)):
            if sample := future.result():
                yield futures[future], sample

    try:
        for job, sample in run_all([pinned_job(core) for core in designs], "building", math.inf):
            design = designs[job.core]
            design |= {"machine": machine, "pinned_cycles": sample["cycles"]}
            stores[job.core] = Store.of(job.core, design["verilog"], sample["cycles"])
        done = {job for store in stores.values() for job in store.load()}
        to_do = [job for job in plan(args, list(designs)) if job not in done]
        for job, sample in run_all(to_do, "simulating", args.minutes):
            stores[job.core].add(job, sample)
    except BrokenProcessPool as error:
        raise CoreError("a simulator's process died; the finished runs are kept") from error
    finally:
        for core, store in stores.items():
            degrees = summarise(store.load(), designs[core]["units"])
            _save(args, core, designs[core] | {"degrees": degrees})
        pool.shutdown(cancel_futures=True)

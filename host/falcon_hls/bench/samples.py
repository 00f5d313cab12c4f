"""Keeps simulated runs, so that a long measurement can stop, resume and grow."""

import functools
import json
from pathlib import Path

from falcon_hls.api import Falcon
from falcon_hls.bench.meter import Meter, Sample
from falcon_hls.bench.workloads import PINNED, Job
from falcon_hls.build import sources
from falcon_hls.checks import kat
from falcon_hls.hardware.backends.rtl import RtlBackend
from falcon_hls.report import layout
from falcon_hls.spec.errors import MismatchError


class Store:
    """The runs of one core's Verilog, a line each. Several processes may add to it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    def of(cls, core: str, hardware_hash: str, pinned_cycles: int) -> "Store":
        """The cycles of a fresh run are in the name, so a new memory model starts a new store."""
        name = f"{core}-{hardware_hash}-{pinned_cycles}.jsonl"
        return cls(sources.build_root() / "bench" / "samples" / name)

    def load(self) -> dict[Job, Sample]:
        samples = {}
        for line in self.path.read_bytes().splitlines() if self.path.exists() else []:
            try:
                job, sample = json.loads(line)
                samples[Job(*job)] = sample
            except (ValueError, TypeError):
                continue  # cut short by a crash; that job will run again
        return samples

    def add(self, job: Job, sample: Sample) -> None:
        with sources.build_lock(self.path.parent), self.path.open("a") as file:
            file.write("\n" + json.dumps([job, sample], separators=(",", ":")))


def pinned_job(core: str) -> Job:
    return Job(core, 512, PINNED)


@functools.lru_cache(maxsize=1)
def _keygen_store(device: Falcon) -> tuple[Meter, Store] | None:
    backend = device.backend
    if not isinstance(backend, RtlBackend) or "units" not in backend.design("keygen").report:
        return None
    meter = Meter(backend)
    hardware = layout.hardware_hash(backend.design("keygen"))
    return meter, Store.of("keygen", hardware, meter.measure(pinned_job("keygen"))["cycles"])


def known_answer_keygen(device: Falcon, record: kat.Record) -> bool:
    """Whether the core makes the record's keys.

    NIST's key seeds are also the benchmark's first hundred, and the longest simulations of all. So
    on `rtl` each runs once for a given Verilog, and serves both. Only a pass is kept.
    """
    try:
        kept = _keygen_store(device)
        if kept is None or record not in kat.records(record.degree):
            keys = device.keygen(record.degree, record.key_seed)
            return keys == (record.public_key, record.private_key)
        meter, store = kept
        job = Job("keygen", record.degree, record.count)
        if job not in store.load():
            store.add(job, meter.measure(job))
    except MismatchError:
        return False
    return True

"""Keeps simulated runs, so that a long measurement can stop, resume and grow."""

import json
from pathlib import Path

from falcon_hls.bench.meter import Sample
from falcon_hls.bench.workloads import PINNED, Job
from falcon_hls.build import sources
from hlsflow.cache import locked


class Store:
    """The runs of one core's Verilog, a line each, of which a job's last counts.

    Several processes may add to it.
    """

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
        with locked(self.path), self.path.open("a") as file:
            file.write("\n" + json.dumps([job, sample], separators=(",", ":")))


def pinned_job(core: str) -> Job:
    return Job(core, 512, PINNED)

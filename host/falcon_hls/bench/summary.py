"""Reduces one core's runs to what the report shows."""

import statistics
from collections.abc import Mapping, Sequence
from typing import Any

from falcon_hls.bench.meter import Sample
from falcon_hls.bench.workloads import MESSAGE_BYTES, PINNED, Job
from falcon_hls.report import phases, profile


def spread(values: Sequence[float]) -> dict[str, float | None]:
    """One run has no deviation, and a backend that counts no cycles has no spread."""
    if not values:
        return dict.fromkeys(("min", "mean", "max", "deviation"))
    return {
        "min": min(values),
        "mean": statistics.fmean(values),
        "max": max(values),
        "deviation": statistics.stdev(values) if len(values) > 1 else None,
    }


def summarise(samples: Mapping[Job, Sample], units: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """By degree. `units` are the open flow's, and empty for another backend."""
    measured = {job: samples[job] for job in sorted(samples) if job.number != PINNED}
    return {
        str(degree): _of_degree({j: s for j, s in measured.items() if j.degree == degree}, units)
        for degree in sorted({job.degree for job in measured})
    }


def _batch_name(job: Job) -> str:
    return "batch_keys" if job.key_for_each else "batch_pair" if job.instances > 1 else "batch"


def _of_degree(samples: Mapping[Job, Sample], units: Sequence[dict[str, Any]]) -> dict[str, Any]:
    single = [
        s for job, s in samples.items() if (job.items, job.message_bytes) == (1, MESSAGE_BYTES)
    ]
    counted = [sample for sample in single if sample["cycles"] is not None]
    cycles = spread([sample["cycles"] for sample in counted])
    summary: dict[str, Any] = {
        "runs": len(single),
        "cycles": cycles,
        "seconds": spread([sample["seconds"] for sample in single]),
        "rejected": [[s["candidates"] - 1, s["cycles"]] for s in counted if "candidates" in s],
        "hashing": {},
    }
    mean = cycles["mean"]
    if units and mean is not None:
        typical = min(counted, key=lambda sample: abs(sample["cycles"] - mean))
        summary["profile"] = {"cycles": typical["cycles"]} | profile.summarise(
            units, typical["busy"]
        )
        job = next(iter(samples))
        if by_phase := phases.of_run(job.core, job.degree, units, typical["busy"]):
            summary["phases"] = by_phase
    for job, sample in sorted(samples.items(), key=lambda entry: entry[0].items):  # longest last
        if job.items > 1:
            batch = summary[_batch_name(job)] = {"items": job.items} | {
                key: sample[key] and sample[key] / job.items
                for key in ("cycles", "seconds", "host_seconds")
            }
            if "host" in sample:
                batch |= {"host_seconds": sample["host"]["seconds"], "host": sample["host"]}
            if _batch_name(job) == "batch" and batch["cycles"]:
                summary.setdefault("growth", {})[str(job.items)] = batch["cycles"]
        elif job.message_bytes > MESSAGE_BYTES and mean is not None:
            rate = (job.message_bytes - MESSAGE_BYTES) / (sample["cycles"] - mean)
            summary["hashing"][str(job.message_bytes >> 20)] = rate
    return summary

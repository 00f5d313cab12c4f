"""Evaluates the points that are not finished yet, and keeps each as soon as it is."""

from collections.abc import Generator, Sequence
from concurrent.futures import as_completed
from pathlib import Path

import msgspec

from falcon_hls.build import sources
from falcon_hls.checks.workers import worker_pool
from falcon_hls.report import layout
from falcon_hls.report.files import write_json
from falcon_hls.spec.errors import SetupError
from falcon_hls.sweep import open_flow, vitis
from falcon_hls.sweep.outcome import Outcome, Question
from falcon_hls.sweep.space import Point
from hlsflow.cache import digest

FLOWS = {"open": open_flow, "vitis": vitis}


class Sweep:
    def __init__(self, question: Question, points: Sequence[Point]) -> None:
        self.question, self.points = question, points
        self._sources = layout.open_flow_sources(question.core)
        self._tools = FLOWS[question.flow].tools()
        kept = {point: _load(self._path(point)) for point in points}
        self.outcomes = {point: outcome for point, outcome in kept.items() if outcome}

    def _path(self, point: Point) -> Path:
        key = digest(self.question, point, self._sources, self._tools)
        return sources.build_root() / "sweep-points" / f"{self.question.core}-{key}.json"

    def run(self, processes: int) -> Generator[tuple[Point, Outcome], None, None]:
        """Each further point as it ends."""
        tasks = [
            (self.question, point, self._sources, self._path(point))
            for point in self.points
            if point not in self.outcomes
        ]
        if processes == 1 or len(tasks) <= 1:
            yield from (self._add(*_finish(*task)) for task in tasks)
            return
        with worker_pool(min(processes, len(tasks))) as pool:
            for future in as_completed([pool.submit(_finish, *task) for task in tasks]):
                yield self._add(*future.result())

    def _add(self, point: Point, outcome: Outcome) -> tuple[Point, Outcome]:
        self.outcomes[point] = outcome
        return point, outcome


def _load(path: Path) -> Outcome | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Outcome)
    except (OSError, msgspec.DecodeError):
        return None


def _finish(question: Question, point: Point, started_on: str, path: Path) -> tuple[Point, Outcome]:
    outcome: Outcome = FLOWS[question.flow].evaluate(question, point)
    if layout.open_flow_sources(question.core) != started_on:
        raise SetupError(f"the sources of {question.core} changed during the sweep: start it again")
    outcome.reason = outcome.reason.replace(f"{sources.HLS.parent}/", "")
    if outcome.status != "failed":
        write_json(path, msgspec.to_builtins(outcome))
    return point, outcome

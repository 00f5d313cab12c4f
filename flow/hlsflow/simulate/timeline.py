"""Makes the spans in which each unit was busy from repeated looks at a job's growing profile."""

from collections.abc import Iterable, Sequence

from hlsflow.simulate.bench import WORD_BITS


class Timeline:
    def __init__(self, units: int) -> None:
        self._units = units
        self._start_job()

    def _start_job(self) -> None:
        self.spans: list[list[tuple[int, int]]] = [[] for _ in range(self._units)]
        self._cycle = 0
        self._seen: dict[tuple[int, ...], int] = {}

    def observe(self, cycle: int, histogram: Iterable[Sequence[int]]) -> None:
        """Each row is a count of cycles, and the words that say which units ran in them.

        A unit that ran at all since the last look counts as busy for all of that time.
        """
        if cycle < self._cycle:
            self._start_job()
        counts = {tuple(row[1:]): row[0] for row in histogram}
        busy = 0
        for words, _ in counts.items() - self._seen.items():
            busy |= sum(word << WORD_BITS * place for place, word in enumerate(words))
        for unit, spans in enumerate(self.spans):
            if busy >> unit & 1:
                continues = spans and spans[-1][1] == self._cycle
                spans.append((spans.pop()[0] if continues else self._cycle, cycle))
        self._cycle, self._seen = cycle, counts

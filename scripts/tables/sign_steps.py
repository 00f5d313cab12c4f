"""The programs of sign_tree's engine: ffSampling's recursion, unrolled and timed.

step_format.py says what a step does. A run is the steps between two quartets.
"""

from collections.abc import Hashable, Sequence
from typing import Protocol

from tables import cpp
from tables.step_format import Operation, Step

# A step reads a point no sooner than this many ticks after the tick that wrote it. The engine's
# pipeline must be no deeper from its reads to its writes.
DISTANCE = 18
# The engine takes this long to fetch the next step.
SHORTEST_STEP = 3
# The cycles of one turn of a ChaCha20 refill, and what starting and draining a run adds to its
# ticks, less the refill's own start. They only decide how many turns hide behind a run.
REFILL_CYCLES = 56
RUN_OVERHEAD = -4
ROW = 512  # points of key memory for each basis polynomial and each level of the tree
B00, B01, B10, B11 = (ROW * index for index in range(4))


def hidden_refills(ticks: int) -> int:
    return max(ticks + RUN_OVERHEAD, 0) // REFILL_CYCLES


def points(level: int) -> int:
    return 1 << (level - 1)


def polynomial(level: int, half: int) -> int:
    """Where t0 or z0 (half 0), or t1 or z1 (half 1), of the node at this level lies."""
    return (2 + half) * points(level)


def split(level: int, half: int) -> Step:
    count, source = points(level - 1), polynomial(level, half)
    return Step(Operation.SPLIT, count, polynomial(level - 1, 0), source, factor=points(level))


def merge(level: int, half: int) -> Step:
    count, source = points(level - 1), polynomial(level - 1, 0)
    return Step(Operation.MERGE, count, polynomial(level, half), 0, source, points(level))


def descend(level: int, half: int) -> list[Step]:
    return [split(lower, half if lower == level else 1) for lower in range(level, 2, -1)]


def ascend(level: int, half: int) -> list[Step]:
    return [merge(lower, half if lower == level else 0) for lower in range(3, level + 1)]


def crossing(level: int) -> list[Step]:
    """From the last sample of a node's second subtree to the first centre of its first."""
    t0, z1 = polynomial(level, 0), polynomial(level, 1)
    correct = Step(Operation.CORRECT, points(level), t0, t0, z1, ROW * (level - 2))
    return [*ascend(level, 1), correct, *descend(level, 0)]


def fft(logn: int, here: int, there: int) -> tuple[list[Step], int]:
    """Merges at constant geometry, to and fro between two places, and where they end."""
    steps = []
    for level in range(2, logn + 1):
        steps.append(Step(Operation.MERGE, points(logn) // 2, there, 0, here, points(level)))
        here, there = there, here
    return steps, here


def inverse_fft(logn: int, here: int, there: int) -> tuple[list[Step], int]:
    """The same with splits, whose halvings make up its scale."""
    steps = []
    for level in range(logn, 1, -1):
        steps.append(Step(Operation.SPLIT, points(logn) // 2, there, here, factor=points(level)))
        here, there = there, here
    return steps, here


def opening(logn: int) -> list[Step]:
    """From the hashed point, in z0, to the first centres."""
    count, t0, t1 = points(logn), polynomial(logn, 0), polynomial(logn, 1)
    steps, here = fft(logn, t0, t1)
    return [
        *steps,
        Step(Operation.MULTIPLY, count, t1, 0, here, B01),
        Step(Operation.DIVIDE_BY_MINUS_Q, count, t1, t1),
        Step(Operation.MULTIPLY, count, t0, 0, here, B11),
        Step(Operation.DIVIDE_BY_Q, count, t0, t0),
        *descend(logn, 1),
    ]


def closing(logn: int) -> tuple[list[Step], int]:
    """From the last sample to the lattice point, and where its two polynomials then start."""
    count, z0, z1 = points(logn), polynomial(logn, 0), polynomial(logn, 1)
    steps = ascend(logn, 0)
    spare = polynomial(logn - 1, 0)
    results = []
    for here, by_z0, by_z1 in ((z0, B00, B10), (z1, B01, B11)):
        steps.append(Step(Operation.MULTIPLY, count, here, 0, z0, by_z0))
        steps.append(Step(Operation.MULTIPLY_ADD, count, here, here, z1, by_z1))
        splits, result = inverse_fft(logn, here, spare)
        steps += splits
        results.append(result)
        spare = here if result == spare else spare
    assert results[1] == results[0] + count
    return steps, results[0]


class Timed(Protocol):
    @property
    def count(self) -> int: ...
    def reads(self, tick: int) -> Sequence[Hashable]: ...
    def writes(self, tick: int) -> Sequence[Hashable]: ...


def durations(
    steps: Sequence[Timed], distance: int = DISTANCE, shortest: int = SHORTEST_STEP
) -> list[int]:
    """The ticks of each step, with the idle ones that the steps after it need."""
    written: dict[Hashable, int] = {}
    starts = []
    free = 0
    for step in steps:
        ticks = range(step.count)
        waits = [written[p] + distance - t for t in ticks for p in step.reads(t) if p in written]
        start = max([free, *waits])
        written.update({point: start + t for t in ticks for point in step.writes(t)})
        starts.append(start)
        free = start + max(step.count, shortest)
    ends = [*starts[1:], starts[-1] + steps[-1].count]
    return [end - start for start, end in zip(starts, ends, strict=True)]


def headers(distance: int = DISTANCE) -> dict[str, str]:
    closings = [closing(9), closing(10)]
    crossings = [crossing(level) for level in range(2, 11)]
    runs = [*crossings, opening(9), opening(10), *(steps for steps, _ in closings)]
    words: list[int] = []
    first_steps, second_indices, ticks = [], [], []
    for steps in runs:
        lengths = durations(steps, distance)
        first, *rest = (step.encoded(length) for step, length in zip(steps, lengths, strict=True))
        first_steps.append(first)
        second_indices.append(len(words))
        ticks.append(sum(lengths))
        words += rest
    assert len(words) < 256
    refills = [hidden_refills(length) for length in ticks]

    def per_run(element: str, name: str, values: list[int], comment: str) -> str:
        return cpp.array(element, name, values + [0] * (16 - len(values)), comment)

    return cpp.header(
        "generated/sign_steps.hpp",
        f"constexpr int kStepDistance = {distance};\n"
        "// Run r crosses a node of level r + 2. Then come these, for degree 512 and then 1024.\n"
        f"constexpr uint32_t kOpeningRun = {len(crossings)};\n"
        f"constexpr uint32_t kClosingRun = {len(crossings) + 2};\n"
        f"constexpr uint32_t kEmptyRun = {len(runs)};\n",
        per_run("uint64_t", "kRunFirstStep", first_steps, "Each run's first step."),
        per_run("uint8_t", "kRunLaterSteps", second_indices, "Where kSteps has its others."),
        per_run("uint16_t", "kRunTicks", ticks, "Its length, idle ticks included."),
        per_run("uint8_t", "kRunRefills", refills, "The generator refills that it hides."),
        cpp.array("uint64_t", "kSteps", words + [0] * (256 - len(words)), "See decode_step."),
        cpp.array(
            "uint16_t",
            "kLatticePointAddress",
            [address for _, address in closings],
            "Where the closing run leaves its two polynomials, at each degree.",
        ),
    )

"""The programs of sign_batch's threads: ffSampling's recursion, unrolled over a pool of 2n points.

A level whose polynomials have p points keeps t0 at 2p and t1 at 3p. Its z1 is merged to 0, where
the finished lower levels lay, and the correction copies it over t1. Its z0 is merged over t0.
"""

from dataclasses import asdict, dataclass
from itertools import accumulate
from typing import NamedTuple

from tables import cpp
from tables.cpp import Field
from tables.sign_steps import B00, B01, B10, B11, ROW, points, polynomial


class Latencies(NamedTuple):
    """In cycles of a tile. Each must cover its part of the pipeline."""

    step: int  # from a step's last tick to the next one's first
    centre: int  # from a twig's tick to the first turn that sees its centres
    sample: int  # from the turn that completes a sample to the tick that takes it
    reduction: int  # the exact unit, before its exponential starts; in eights, and even


# What a variant of the depths calls `step_turns`, for the open flow's latencies.
STEP_TURNS = 3
LATENCIES = Latencies(step=20, centre=19, sample=13, reduction=6)
STEP_COUNT = 256
# Places in a tile's key, after levels 2 to 10. A column of the basis differs in one address bit.
TWIGS, LEAVES, BASIS = 9 * ROW, 10 * ROW, 12 * ROW


class Role(cpp.Code):
    """What a step does. Each tick computes c + (a - b) w and c - (a - b) w."""

    BEGIN = "nothing: a thread's first step has one tick"
    END = "the thread's last step"
    EXPORT_AS_Z0 = "hands in a basis polynomial, rounded", "is_export"
    EXPORT_AS_Z1 = "the same", "is_export"
    CORRECT_TWIG = "t0' = t0 + (t1 - z1) l10, at level 1", "corrects", "takes_integers"
    CORRECT = "the same higher up, and z1 replaces t1", "corrects", "writes", "writes_two"
    SPLIT_TWIG = "(t0, t1) = split(t), down to level 1", "splits", "writes", "writes_two"
    SPLIT = "the same higher up", "splits", "writes", "writes_two"
    MERGE = "z = merge(z0, z1)", "merges", "writes", "writes_two"
    MERGE_TWIG = "the same from level 1", "merges", "writes", "writes_two", "takes_integers"
    FROM_POINT = "the FFT's first stage, on c", "merges", "writes", "writes_two", "takes_integers"
    FROM_KEY = "copies a basis polynomial", "writes", "takes_integers"
    OVER_Q = "t0 = c b11 / q", "writes", "divides"
    OVER_MINUS_Q = "t1 = -c b01 / q", "writes", "divides"


LAYOUT = cpp.Layout(
    "Instruction",
    word=[
        Field("role", Role.bits()),
        Field("count", 4, "of its ticks, a power of two", modulo=1024),
        Field("next_log_count", 4, "the same of the step that follows, as an exponent"),
        Field("addend", 11, "the first point of c"),
        Field("operand", 11, "of b; a step that needs none names one that it does not write"),
        Field("out", 11),
        Field("factor", 13, "an address in the key, or the first root of a split or merge"),
    ],
)


@dataclass(frozen=True)
class Step:
    role: Role
    count: int = 1
    out: int = 0
    operand: int = 0
    addend: int = 0
    factor: int = 0

    @property
    def makes_centres(self) -> bool:
        return self.role in (Role.SPLIT_TWIG, Role.CORRECT_TWIG)


BEGIN = Step(Role.BEGIN)
# Whatever follows a twig has two ticks, so a twig need not know what that is.
END = Step(Role.END, 2)


def split(level: int, half: int) -> Step:
    role, factor = (Role.SPLIT_TWIG, LEAVES) if level == 2 else (Role.SPLIT, points(level))
    source = polynomial(level, half)
    return Step(role, points(level - 1), polynomial(level - 1, 0), source, factor=factor)


def merge(level: int, half: int) -> Step:
    role = Role.MERGE_TWIG if level == 2 else Role.MERGE
    z0, z1 = polynomial(level - 1, 0), polynomial(level - 1, 1)
    return Step(role, points(level - 1), 0 if half else polynomial(level, 0), z1, z0, points(level))


def descend(level: int, half: int) -> list[Step]:
    """From t0 or t1 of a node to the samples of the last twig below it."""
    splits = [split(lower, half if lower == level else 1) for lower in range(level, 1, -1)]
    # Its result is no operand. t1's place only steers it to the side that the sampler taps.
    correct = Step(Role.CORRECT_TWIG, 1, polynomial(1, 1), 0, polynomial(1, 0), TWIGS)
    return [*splits, correct, merge(2, half if level == 2 else 1)]


def crossing(level: int) -> list[Step]:
    """From the last twig of a node's second subtree through the first twig of its first."""
    merges = [merge(lower, int(lower == level)) for lower in range(3, level + 1)]
    t0 = polynomial(level, 0)
    correct = Step(Role.CORRECT, points(level), t0, 0, t0, ROW * (level - 2))
    return [*merges, correct, *descend(level, 0)]


def opening(logn: int) -> list[Step]:
    """From c through the last twig, which comes first. The FFT is merges at constant geometry."""
    count = points(logn)
    steps, here, there = [BEGIN], 0, count
    for level in range(2, logn + 1):
        role = Role.FROM_POINT if level == 2 else Role.MERGE
        steps.append(Step(role, count // 2, there, here + count // 2, here, points(level)))
        here, there = there, here
    return [
        *steps,
        Step(Role.OVER_MINUS_Q, count, polynomial(logn, 1), here, factor=BASIS + B01),
        Step(Role.OVER_Q, count, polynomial(logn, 0), here, factor=BASIS + B11),
        *descend(logn, 1),
    ]


def recovery(logn: int) -> list[Step]:
    """A column of the basis, from its FFT back to integers. The splits' halvings scale it."""
    count, steps = points(logn), [BEGIN]
    for role, row in ((Role.EXPORT_AS_Z0, B00), (Role.EXPORT_AS_Z1, B10)):
        here, there = 0, count
        steps.append(Step(Role.FROM_KEY, count, here, there, factor=BASIS + row))
        for level in range(logn, 1, -1):
            steps.append(Step(Role.SPLIT, count // 2, there, here, factor=points(level)))
            here, there = there, here
        steps.append(Step(role, count, operand=here))
    return [*steps, END]


def signing(logn: int) -> list[Step]:
    """Every step that a signature takes, in order."""
    steps = opening(logn)
    for twig in range(points(logn) - 1, 0, -1):
        steps += crossing((twig & -twig).bit_length() + 1)
    return [*steps, END]


def _encoded(run: list[Step]) -> list[int]:
    return [
        word
        for step, following in zip(run, [*run[1:], END], strict=True)
        for word in LAYOUT.pack(**asdict(step), next_log_count=following.count.bit_length() - 1)
    ]


def headers(step_turns: int = STEP_TURNS) -> dict[str, str]:
    latencies = Latencies(*(-(-cycles * step_turns // STEP_TURNS) for cycles in LATENCIES))
    crossings = [crossing(level) for level in range(2, 11)]
    assert all(run[0].count == END.count for run in crossings)
    runs = [[END], recovery(9), recovery(10), opening(9), opening(10), *crossings]
    ending, *entries, _ = accumulate(map(len, runs), initial=0)
    words = [word for run in runs for word in _encoded(run)]
    assert len(words) <= STEP_COUNT
    return cpp.header(
        "generated/batch_steps.hpp",
        cpp.namespace("sign::batch", Role.declaration(), LAYOUT.declaration("decode_instruction")),
        f"constexpr int kStepCycles = {latencies.step};\n"
        f"constexpr int kCentreCycles = {latencies.centre};\n"
        f"constexpr int kSampleCycles = {latencies.sample};\n"
        f"constexpr int kReductionTurns = {latencies.reduction};\n"
        f"constexpr uint32_t kBatchStepCount = {STEP_COUNT};\n"
        f"constexpr uint8_t kEndStep = {ending};\n"
        f"constexpr uint32_t kTwigPlace = {TWIGS};\n"
        f"constexpr uint32_t kLeafPlace = {LEAVES};\n"
        f"constexpr uint32_t kBasisPlace = {BASIS};\n",
        cpp.array("uint8_t", "kRecoverySteps", entries[:2], "Its entry, at each degree."),
        cpp.array("uint8_t", "kSigningSteps", entries[2:4], "Its entry, at each degree."),
        cpp.array("uint8_t", "kCrossingSteps", entries[4:] + [0] * 7, "From level 2 up."),
        cpp.array(
            "uint64_t",
            "kBatchSteps",
            words + [0] * (STEP_COUNT - len(words)),
            "See decode_instruction.",
        ),
    )

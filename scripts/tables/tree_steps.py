"""The programs of sign_tree's two lanes, timed by what each operation passes through.

They count in cells of two points, so a level here is the level below it in sign_steps.py.
"""

from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from tables import cpp, sign_steps
from tables.sign_steps import ROW, SHORTEST_STEP, points, polynomial
from tables.step_format import Operation, Step


class Part(NamedTuple):
    cycles: int  # that its logic may take: the length of the delay line behind it
    work: str


PARTS = {
    "Front": Part(9, "the lanes' (a - b) w"),
    "Back": Part(3, "their c + p and c - p"),
    "TwigSplit": Part(8, "a twig's split of its two points"),
    "Round": Part(5, "a centre to fixed point, and the trials judged against it"),
    "Verdict": Part(1, "picking the accepted trials"),
    "Draw": Part(4, "from the ring to a trial"),
    "Horner": Part(3, "one step of the exact exponential"),
    "Exit": Part(12, "from a step's role to the loop's exit test"),
    "Rotation": Part(8, "z1 from integers to binary64, times the eighth root of unity"),
    "TwigFetch": Part(6, "from the end of a twig to the next one's cell, out of the key's URAM"),
    "Answer": Part(6, "the exact threshold, and its comparison with the bytes from the ring"),
    "RoomTest": Part(8, "whether the ring has room for more blocks"),
    "BytesTest": Part(3, "whether it has the bytes for more trials"),
}
CYCLES = {name: part.cycles for name, part in PARTS.items()}
REDUCTION_TURNS = 8
MEMORY_CYCLES = 2  # from a result to the issue of an operation that reads it back
FIRST_TWIG_TICKS = 16
FLUSHING_TICKS = 96
# Above this level a merge has so many ticks that its latency is hidden.
LAST_QUICK_MERGE = 6
TWIGS = 10 * ROW


class Role(cpp.Code):
    """What a step does besides, or in place of, the engine's operation."""

    END = "leaves the loop"
    PLAIN = "the operation alone"
    ROTATE = "t1 = root z1, once t0 is corrected"
    QUICK_MERGE = "z0 + t1, z0 - t1"
    FIRST_TWIG = "fetches it", "fetches_twig"
    TWIG = "lends the lanes to the twig until it is sampled, and fetches the next", "fetches_twig"


@dataclass(frozen=True)
class Instruction:
    step: Step
    role: Role = Role.PLAIN

    def latency(self, cycles: dict[str, int]) -> int:
        front = cycles["Front"] * (self.role is not Role.QUICK_MERGE)
        return front + cycles["Back"] * (self.step.operation is not Operation.SPLIT)

    def reads(self, tick: int) -> list[tuple[str, int]]:
        step = self.step
        if self.role is Role.QUICK_MERGE:
            return [("sample", step.sample + tick), ("target", step.target + step.count + tick)]
        return step.reads(tick)

    def slots(self, tick: int, cycles: dict[str, int]) -> set[tuple[str, int]]:
        """The cycles in which it needs the back half of the lanes, and a memory's write ports."""
        done = tick + self.latency(cycles)
        back = {("back", done)} if self.step.operation is not Operation.SPLIT else set()
        return back | {(self.step.writes(0)[0][0], done)}


Timetable = list[tuple[Instruction, int]]  # each with its ticks
# It reads a place of the key that is never written, so that no read register keeps a secret.
IDLE = Step(Operation.MULTIPLY, 1, 0, factor=9 * ROW)


def in_cells(step: Step) -> Instruction:
    places = {name: getattr(step, name) // 2 for name in ("count", "out", "target", "sample")}
    return Instruction(replace(step, **places))


def plain(steps: list[Step]) -> list[Instruction]:
    return [in_cells(step) for step in steps]


def ascend(level: int, half: int) -> list[Instruction]:
    merges = plain(sign_steps.ascend(level, half))
    quick = LAST_QUICK_MERGE - 2
    return [
        *(
            Instruction(replace(m.step, target=m.step.sample), Role.QUICK_MERGE)
            for m in merges[:quick]
        ),
        *merges[quick:],
    ]


def crossing(level: int) -> list[Instruction]:
    t0, t1 = polynomial(level, 0), polynomial(level, 1)
    correct = Step(Operation.CORRECT, points(level), t0, t0, t1, ROW * (level - 2))
    rotate = in_cells(Step(Operation.MULTIPLY, points(level), t1, 0, t1, points(level + 1)))
    rotations = [replace(rotate, role=Role.ROTATE)] * (level < LAST_QUICK_MERGE)
    return [*ascend(level, 1), in_cells(correct), *rotations, *plain(sign_steps.descend(level, 0))]


def timed(instructions: list[Instruction], last: Instruction, cycles: dict[str, int]) -> Timetable:
    """The first instruction issues as the z of a twig leaves the lanes."""
    z1 = ("sample", polynomial(1, 1))
    readable: dict[tuple[str, int], int] = {z1: MEMORY_CYCLES}
    taken: set[tuple[str, int]] = set()
    starts: list[int] = []
    free = 0
    for each in instructions:
        ticks = range(each.step.count)
        waits = [readable.get(cell, 0) - t for t in ticks for cell in each.reads(t) if starts]
        start = max([free, *waits])
        while any(each.slots(start + t, cycles) & taken for t in ticks):
            start += 1
        for t in ticks:
            taken |= each.slots(start + t, cycles)
            ready = start + t + each.latency(cycles) + MEMORY_CYCLES
            readable.update(dict.fromkeys(each.step.writes(t), ready))
        starts.append(start)
        free = start + max(each.step.count, SHORTEST_STEP)
    starts.append(max(free, *readable.values()) if last.role is Role.END else free)
    lengths = [end - start for start, end in pairwise(starts)]
    return [*zip(instructions, lengths, strict=True), (last, 1)]


def twig(half: int) -> Instruction:
    return Instruction(Step(Operation.CORRECT, 1, polynomial(1, half)), Role.TWIG)


def table(cycles: dict[str, int]) -> tuple[list[Timetable], list[int]]:
    """The runs, and where the closing ones leave the lattice point."""
    end = Instruction(IDLE, Role.END)
    first_twig = Instruction(IDLE, Role.FIRST_TWIG)
    openings, to_z1, to_z0, closings, lattice = [], [], [], [], []
    for logn in (9, 10):
        # All but the last split need no tree, so they run while it is loaded.
        *opening, last_split = sign_steps.opening(logn)
        closing, address = sign_steps.closing(logn)
        openings.append(timed(plain(opening), end, cycles))
        descent = timed(plain([last_split]), twig(1), cycles)
        to_z1.append([(first_twig, FIRST_TWIG_TICKS), *descent])
        to_z0.append([(first_twig, FIRST_TWIG_TICKS), *timed(crossing(logn)[1:], twig(1), cycles)])
        closings.append(timed(ascend(logn, 0)[1:] + plain(closing[logn - 2 :]), end, cycles))
        lattice.append(address // 2)
    crossings = [timed(crossing(level), twig(int(level > 2)), cycles) for level in range(2, 10)]
    # The last z must be merged at once, while it is on its way out of the lanes.
    walk_end = timed(ascend(4, 0)[:1], end, cycles)
    flushing = [(first_twig, FLUSHING_TICKS * cycles["Horner"] // CYCLES["Horner"]), (end, 1)]
    return [*openings, *to_z1, *to_z0, *closings, walk_end, flushing, *crossings], lattice


def check_delays(cycles: dict[str, int]) -> None:
    """Nothing waits for these lines, so each must be through before its value is used."""
    between_samples = sum(cycles[part] for part in ("Front", "Back", "Round", "Verdict"))
    assert cycles["Rotation"] < between_samples, "z1 must be rotated when z0 is accepted"
    assert cycles["TwigFetch"] < min(FIRST_TWIG_TICKS, between_samples), "a twig must be fetched"
    between_rounds = sum(cycles[part] for part in ("Draw", "Round", "Verdict"))
    assert cycles["BytesTest"] < between_rounds, "kLeastLead allows for one round since the test"
    assert cycles["RoomTest"] < sign_steps.REFILL_CYCLES, "kMostLead allows for one turn"


def headers(cycles: dict[str, int] = CYCLES) -> dict[str, str]:
    check_delays(cycles)
    runs, lattice = table(cycles)
    *entries, count = accumulate(map(len, runs), initial=0)
    assert count <= 256
    steps = [entry for run in runs for entry in run]
    steps += [(Instruction(IDLE, Role.END), 1)] * (256 - count)
    # It issues no tick, and lasts until the first step is fetched.
    lead_in = replace(IDLE, count=1024).encoded(SHORTEST_STEP)
    return cpp.header(
        "generated/tree_steps.hpp",
        cpp.namespace("sign::tree", Role.declaration()),
        "// The cycles that the logic of each part may take.\n"
        + "".join(
            f"constexpr int k{name}Cycles = {value};  // {PARTS[name].work}\n"
            for name, value in cycles.items()
        )
        + f"constexpr uint32_t kTreeReductionTurns = {REDUCTION_TURNS};\n"
        f"constexpr uint32_t kTwigPoints = {TWIGS};\n"
        f"constexpr uint64_t kLeadInStep = 0x{lead_in:X}U;\n"
        f"constexpr uint8_t kWalkEnd = {entries[8]};\n"
        f"constexpr uint8_t kFlushingEntry = {entries[9]};\n",
        cpp.array(
            "uint8_t", "kOpeningEntry", entries[0:2], "At each degree: from c down to level 3."
        ),
        cpp.array("uint8_t", "kZ1Entry", entries[2:4], "From there to the last sample of t1."),
        cpp.array("uint8_t", "kZ0Entry", entries[4:6], "From there to the last sample of t0."),
        cpp.array("uint8_t", "kClosingEntry", entries[6:8], "From there to the lattice point."),
        cpp.array("uint16_t", "kLatticeCell", lattice, "Where that lies."),
        cpp.array("uint8_t", "kTreeCrossings", entries[10:] + [0] * 8, "From level 2 up."),
        cpp.array("uint64_t", "kTreeSteps", [i.step.encoded(n) for i, n in steps], "See Step."),
        cpp.array("uint8_t", "kTreeRoles", [int(i.role) for i, _ in steps], "See Role."),
    )

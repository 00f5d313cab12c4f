"""The cycles that each signer's step table spends on each phase of one signature, for the report.

A simulation sees an engine as one loop. What the loop takes beyond these, the report gives to the
phase `rest`: the twigs, which last as long as their trials, or the filling of the pipeline.
"""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

from tables import batch_steps, dyn, sign_steps, tree_steps
from tables.dyn.program import Attempt, Branch
from tables.dyn.steps import Step as DynStep

FFT, TREE, SPLITS, SAMPLING = "FFT", "LDL tree", "splits and merges", "sampling"
CLOSING, KEY, WIPING = "closing", "key", "wiping"


def nodes(logn: int, level: int) -> int:
    return 1 << (logn - level)


def two_lanes(logn: int) -> Counter[str]:
    runs = [
        [ticks for each, ticks in run if each.role is not tree_steps.Role.TWIG]
        for run in tree_steps.table(tree_steps.CYCLES)[0]
    ]
    opening, to_z1, to_z0, closing = runs[logn - 9 : 8 : 2]
    walk_end, flushing, *crossings = runs[8:]
    merges = logn - 3  # with which the closing run begins
    descent = logn - 3  # the splits with which the opening run ends
    splits = sum(opening[-descent - 1 :] + to_z1 + to_z0 + closing[:merges] + 2 * walk_end)
    splits += sum(nodes(logn, level) * sum(crossings[level - 2]) for level in range(2, logn))
    return Counter(
        {
            FFT: sum(opening[: -descent - 1]),
            SPLITS: splits,
            CLOSING: sum(closing[merges:]),
            WIPING: sum(flushing),
        }
    )


def one_lane(logn: int) -> Counter[str]:
    opening = sign_steps.durations(sign_steps.opening(logn))
    closing = sign_steps.durations(sign_steps.closing(logn)[0])
    levels = logn - 2  # that the opening run ends by descending, and the closing one first ascends
    splits = sum(opening[-levels:] + closing[:levels])
    for level in range(2, logn + 1):
        splits += nodes(logn, level) * sum(sign_steps.durations(sign_steps.crossing(level)))
    return Counter({FFT: sum(opening[:-levels]), SPLITS: splits, CLOSING: sum(closing[levels:])})


def tiles(logn: int) -> Counter[str]:
    """One thread's, alone. The twig's own steps count as sampling, as in the other signers."""

    def cycles(steps: Iterable[batch_steps.Step]) -> int:
        return sum(step.count + batch_steps.LATENCIES.step - 1 for step in steps)

    steps = batch_steps.signing(logn)
    to_targets = 1 + logn - 1 + 2  # the beginning, the FFT's stages and two products
    in_tree = (step for step in steps[to_targets:] if "TWIG" not in step.role.name)
    return Counter(
        {
            KEY: cycles(batch_steps.recovery(logn)),
            FFT: cycles(steps[:to_targets]),
            SPLITS: cycles(in_tree),
        }
    )


def phases_of(steps: Sequence[DynStep], logn: int) -> list[str]:
    """An FFT is a row of equal merges, and an inverse FFT a row of equal splits."""
    found: list[str] = []
    for (operation, _), group in groupby(steps, lambda step: (step.operation.name, step.count)):
        row = list(group)
        if operation == "MERGE" and len(row) == logn - 1:
            found += [FFT] * len(row)
        elif operation == "SPLIT" and len(row) == logn - 1:
            found += [CLOSING] * len(row)
        elif operation == "DIVIDE_BY_Q":
            found[-1:] = [FFT, FFT]  # a target
        else:
            found += [SPLITS if operation in ("SPLIT", "MERGE") or s.b else TREE for s in row]
    return found


def without_a_tree(logn: int) -> Counter[str]:
    branch = Branch()
    legs = dyn.legs_of(Attempt(logn, branch).events)
    own_steps = sum(len(leg.steps) for leg in legs)
    legs += dyn.legs_of(branch.events) * sum(leg.samples_branch for leg in legs)
    phases = [phase for leg in legs for phase in phases_of(leg.steps, logn)]
    lengths = [ticks for leg in legs for ticks in sign_steps.durations(leg.steps, dyn.DISTANCE)]
    # The last four products of an attempt are no part of the tree: they are z times the basis.
    products = [index for index in range(own_steps) if phases[index] == TREE]
    ticks = Counter[str]()
    for index, (phase, length) in enumerate(zip(phases, lengths, strict=True)):
        ticks[CLOSING if index in products[-4:] else phase] += length
    return ticks


def headers() -> dict[str, str]:
    """By core, and then by the label of the engine's loop."""
    engines = (
        ("sign_tree", "walk_cycles", two_lanes, SAMPLING),
        ("sign_tree", "engine_ticks", one_lane, SPLITS),
        ("sign_dyn", "engine_ticks", without_a_tree, SPLITS),
        ("sign_batch", "tile_cycles", tiles, SAMPLING),
    )
    rows = [
        json.dumps({"core": core, "loop": loop, "degree": 1 << n, "rest": rest, "cycles": count(n)})
        for core, loop, count, rest in engines
        for n in (9, 10)
    ]
    return {"generated/phases.json": "[\n" + ",\n".join(rows) + "\n]\n"}

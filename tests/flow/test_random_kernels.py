"""A short, seeded run of `make fuzz-flow`. Csmith is not among the tools that `make` installs."""

import pytest

from programs.differential import FAULTS, Outcome, judge_seeds


@pytest.mark.parametrize(("generator", "count"), [("scalars", 12), ("memories", 33)])
def test_random_programs_are_equal_or_refused(generator, count):
    outcomes = judge_seeds(generator, range(count))
    assert [(seed, each) for seed, each in enumerate(outcomes) if each[0] in FAULTS] == []
    assert sum(outcome is Outcome.EQUAL for outcome, _ in outcomes) >= 2 * count / 3

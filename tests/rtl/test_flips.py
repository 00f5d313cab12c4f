"""The campaigns' short cuts give the endings of plain jobs with one flip each."""

import pytest

from rtl import flips, jobs

CORE = "sign_online"  # the quickest to simulate


def plain_ending(bench, flip):
    bench.simulator.flip(flip.name, flip.bit, word=flip.word, cycle=flip.cycle)
    bench.start()
    ending = bench.finish(flips.PATIENCE * bench.right.cycles)
    for _ in range(2):  # the first may still meet the flip's remains
        bench.start()
        bench.finish(bench.right.cycles)
    return ending


@pytest.mark.parametrize(
    "storage", [flips.RAMS, pytest.param(flips.REGISTERS, marks=pytest.mark.slow)]
)
def test_forks_groups_and_early_ends_change_no_ending(storage):
    bench = flips.Bench(CORE, jobs.good_job(CORE).arguments, storage)
    endings = dict(bench.run(bench.choose(60), together=3))
    assert len({ending == bench.right for ending in endings.values()}) == 2
    assert endings == {flip: plain_ending(bench, flip) for flip in endings}

"""sign_batch's cycles are those of a replay that knows the sampler's events, and nothing else."""

import random

import pytest

from cores.signers import BATCH, SLOTS
from rtl import batch_replay, sampler_events


def cycles_beyond_the_replay(rtl, degree, seed):
    rng, key = random.Random(seed), BATCH.key(degree, bytes([seed]))
    count = SLOTS[rtl.preset] * 512 // degree
    messages, nonces, seeds = ([rng.randbytes(n) for _ in range(count)] for n in (19, 40, 19))
    rtl.sign_many(key, messages, nonces, seeds, "padded", "batch")
    items = zip(messages, nonces, seeds, strict=True)
    trials = [sampler_events.trials_of(key.tobytes(), *item) for item in items]
    if any(sum(trial.accepted for trial in each) > 2 * degree for each in trials):
        return None  # a restart is one more wave
    replayed = batch_replay.wave_cycles(degree, SLOTS[rtl.preset] // 16, trials)
    return rtl.last_cycles, rtl.last_cycles - replayed


@pytest.mark.parametrize(
    ("degree", "keys"),
    [(512, 3), *(pytest.param(degree, 32, marks=pytest.mark.slow) for degree in (512, 1024))],
)
def test_replay_gives_the_cycles(rtl, degree, keys):
    runs = [cycles_beyond_the_replay(rtl, degree, seed) for seed in range(keys)]
    totals, rests = zip(*filter(None, runs), strict=True)
    assert len(set(totals)) > 1
    assert len(set(rests)) == 1

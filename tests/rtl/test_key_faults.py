"""Single bits flip in the RAMs of expand_sk, presign and sign_online while they work."""

import collections

import numpy as np
import pytest

import crafting
from cores import tokens
from crafting import NONCE, Q
from falcon_hls.spec.interface import NONCE_BYTES, SIZES, TOKEN_STATE_BYTES, Status
from falcon_hls.spec.online import ONLINE_PART_SLOT_BYTES
from online import cases, model
from online.cases import MESSAGE
from rtl import flips

pytestmark = pytest.mark.slow

PRIVATE_KEY = cases.key_pair(0)[1]
KEY_JOBS = {
    "expand_sk": {"expanded_key": SIZES[512].expanded_key},
    "presign": {"seed": b"mask", "state": TOKEN_STATE_BYTES},
}
# What a signature for a token with one other coefficient in u0 is called below.
OTHER_MASK = "valid, for a mask with one other coefficient"


def campaign(bench, chosen, judge, together=1):
    """`judge` names a result that has the status OK and is not the sound one."""
    outcomes = collections.Counter()
    for _, ending in bench.run(chosen, together):
        assert not ending.failure
        if ending.is_like(bench.right):
            outcomes["harmless"] += 1
        elif ending.status == Status.OK:
            outcomes[judge(ending)] += 1
        else:
            assert not any(b"".join(ending.outputs.values()))
            outcomes[Status(ending.status).name] += 1
    print(f"\n{bench.core}, {len(chosen)} flips: {dict(outcomes)}")
    assert outcomes["harmless"] < len(chosen), "the flips must reach the core"
    return outcomes


@pytest.mark.parametrize("core", KEY_JOBS)
def test_a_flip_leaves_nothing_behind_for_the_second_run(core, preset):
    """The drivers compare two runs, so they catch every flip that spoils only its own."""
    arguments = {"private_key": PRIVATE_KEY, "public_key": SIZES[512].public_key, **KEY_JOBS[core]}
    bench = flips.Bench(core, arguments, flips.RAMS, preset)

    def wrong_outputs(ending):
        wrong = (name for name, data in ending.outputs.items() if data != bench.right.outputs[name])
        return "wrong " + " and ".join(wrong)

    campaign(bench, bench.choose(flips.count_or(1000)), wrong_outputs, together=3)
    for ram in bench.places.values():
        for word in range(ram.depth):
            ram.flip(word, word % ram.bits)
    for _ in range(2):
        bench.start()
        second = bench.finish(2 * bench.right.cycles)
    assert second == bench.right


def is_exact_but_for_one_coefficient(key, v0, v1):
    """Whether Babai's rounding leaves (v0 + d x^i, v1) of some target, for some d and i."""
    coordinates = np.concatenate(
        [
            -model.times(v0, key.big_f) - model.times(v1, key.big_g),
            model.times(v0, key.f) + model.times(v1, key.g),
        ]
    )
    for power in np.eye(model.N, dtype=int):
        step = np.concatenate([-model.times(power, key.big_f), model.times(power, key.f)])
        with np.errstate(divide="ignore"):
            ends = (np.array([[-Q], [Q]]) / 2 - coordinates) / step
        if np.ceil(ends.min(axis=0).max()) <= np.floor(ends.max(axis=0).min()):
            return True
    return False


def judge_online_part(ending):
    key, (u0, u1) = cases.ephemeral_key(0), model.masks(b"mask")
    part = ending.outputs["signature"][: ending.detail]
    start = cases.certified(cases.key_pair(0)[0])
    if not model.verify(cases.long_term_key(), MESSAGE, start + part):
        return "invalid"
    s1 = model.decompress(part[1 + NONCE_BYTES :])
    point = crafting.hashed_point(model.N, MESSAGE, part[1 : 1 + NONCE_BYTES])
    s0 = model.centred(point - model.times(s1, key.h))
    if part[1 : 1 + NONCE_BYTES] != NONCE:
        return "valid, for another nonce"
    if ending.outputs["signature"][ending.detail :].strip(b"\0"):
        return "harmless"  # the drivers cut the slot's padding off
    return OTHER_MASK if is_exact_but_for_one_coefficient(key, s0 + u0, s1 + u1) else "leaks"


@pytest.fixture(scope="module")
def online(preset):
    arguments = {"message": MESSAGE, "nonce": NONCE, "signature": ONLINE_PART_SLOT_BYTES}
    return flips.Bench(
        "sign_online", arguments | {"state": tokens.model_state()}, flips.RAMS, preset
    )


def test_no_online_signature_that_leaks_gets_out(online):
    """verify_online withholds the invalid ones."""
    chosen = online.choose(flips.count_or(1000))
    assert "leaks" not in campaign(online, chosen, judge_online_part, together=3)


def test_nor_when_the_flips_aim_at_the_coordinates_as_they_are_rounded(online):
    simulator = online.simulator
    simulator.record(timeline=True)
    online.start()
    online.finish(2 * online.right.cycles)
    spans = dict(
        zip((u["label"] for u in simulator.report["units"]), simulator.timeline(), strict=True)
    )
    simulator.record()
    chosen = [
        flip
        for start, end in spans["round_pairs"]
        for flip in online.choose(
            flips.count_or(1000) // 2, "spectra|residues", range(start, end), start
        )
    ]
    outcomes = campaign(online, chosen, judge_online_part, together=3)
    assert "leaks" not in outcomes
    assert outcomes["CORE_FAULT"]

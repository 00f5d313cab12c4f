"""presign: the documented state, a mask of the right distribution, constant time, clean after."""

import ctypes
import hashlib
import itertools
from collections import Counter

import mpmath
import numpy as np
import pytest

import cycle_bounds
import native
from cores import tokens
from crafting import Q, with_norm
from falcon_hls import reference
from falcon_hls.spec.interface import MAX_SEED_BYTES, TOKEN_STATE_BYTES, Status
from online import cases, model
from private_keys import bad_keys, key_pair, odd_keys
from tables.online import INNER, OUTER, UNIFORM_BITS, tails

PROBE = """
#include "presign/mask_guard.hpp"
extern "C" __attribute__((visibility("default"))) int draw(uint64_t word) {
  return falcon::token::narrow_draw(word);
}
extern "C" __attribute__((visibility("default"))) int passes(const uint16_t* mask) {
  return falcon::token::is_plausible_mask(mask);
}
"""

on_rtl = pytest.mark.parametrize("backend", ["rtl"], indirect=True)
on_csim = pytest.mark.parametrize("backend", ["csim"], indirect=True)


def gaussian(x):
    """At this width the sum over the integers is the integral, to a million bits."""
    return mpmath.npdf(x, 0, model.SIGMA)


def convolved(weights, factor):
    """The weights of a + factor * b."""
    result = Counter()
    for (a, weight_a), (b, weight_b) in itertools.product(weights.items(), repeat=2):
        result[a + factor * b] += weight_a * weight_b
    return result


def stored_masks(state):
    _, u1, _, syndrome, h = np.frombuffer(state, "<u2", 5 * 512, 16).astype(int).reshape(5, 512)
    return model.centred(np.array([syndrome - model.times(h, u1), u1]))


# With the label, 95 bytes end a block of SHAKE256 and 96 start the next.
@pytest.mark.parametrize("seed_len", [1, 95, 96, MAX_SEED_BYTES])
def test_the_state_is_the_documented_one(device, seed_len):
    number, seed = seed_len % 3, hashlib.shake_256().digest(seed_len)
    public_key, private_key = cases.key_pair(number)
    result = tokens.presign(device, private_key, seed)
    assert (result.status, result.detail) == (Status.OK, TOKEN_STATE_BYTES)
    assert result.outputs == {"state": tokens.model_state(number, seed), "public_key": public_key}


def test_version_1_of_the_state_stays_as_it_is(device):
    state = tokens.presign(device, reference.keygen(512, b"pinned")[1], b"pinned").outputs["state"]
    assert hashlib.sha256(state).hexdigest()[:32] == "4dee1dd9d3dadfef30370dfbb8d5ca5a"


def test_a_draw_changes_size_exactly_at_each_entry():
    draw = native.load(PROBE).draw
    draw.argtypes = [ctypes.c_uint64]
    for size, entry in enumerate(tails()):
        for top_bit, sign in ((0, 1), (1 << UNIFORM_BITS, -1)):
            assert draw(top_bit | entry) == sign * size
            assert draw(top_bit | entry - 1) == sign * (size + 1)


def test_the_exact_distribution_is_within_the_documented_bounds():
    """Counts, among all 2^256 values of a coefficient's four words, those that give each result."""
    edges = [1 << UNIFORM_BITS, *tails(), 0]
    narrow = Counter()
    for size, (above, below) in enumerate(itertools.pairwise(edges)):
        narrow[size] += above - below
        narrow[-size] += above - below
    counts = convolved(convolved(narrow, INNER), OUTER)
    assert sum(counts.values()) == 1 << 256
    assert max(counts) == 2688
    with mpmath.workprec(256):
        pairs = [(mpmath.ldexp(count, -256), gaussian(x)) for x, count in counts.items()]
        ratio = max(ours / ideal for ours, ideal in pairs)
        distance = mpmath.fsum(max(ours - ideal, 0) for ours, ideal in pairs)
        assert ratio - 1 < 2**-56
        assert distance < 2**-57


def guard_passes(mask):
    return bool(native.load(PROBE).passes((np.ravel(mask) % Q).astype("<u2").tobytes()))


def test_the_guard_stops_the_masks_of_a_stuck_sampler():
    draws = np.random.default_rng(0).normal(0, model.SIGMA / 1220**0.5, (1024, 4)).round()
    draws = draws.astype(int)
    assert guard_passes(draws @ model.MASK_WEIGHTS)
    stuck = {
        "no draws": 0 * draws,
        "the sign": abs(draws),
        "one word for ever": np.full_like(draws, 4),
        "the top of the table": draws.clip(-4, 4),
        "a bit of the size": np.sign(draws) * (abs(draws) | 8),
        "the widest draw of four": draws * [1, 1, 1, 0],
    }
    assert [name for name, each in stuck.items() if guard_passes(each @ model.MASK_WEIGHTS)] == []


def test_the_guard_s_limits_are_exact_and_far_from_any_sound_mask():
    signs = np.resize([1, -1], 1024)
    floor, ceiling, largest_sum = 30_000_000, 70_000_000, 65_536
    for norm in (floor - 1, floor, ceiling, ceiling + 1):
        mask = signs * abs(with_norm(1024, norm))
        assert guard_passes(mask) == (floor <= norm <= ceiling)
    for total in (-largest_sum - 1, -largest_sum, largest_sum, largest_sum + 1):
        mask = signs * model.SIGMA + (total + np.arange(1024)) // 1024
        assert guard_passes(mask) == (abs(total) <= largest_sum)
    # Chernoff's bounds.
    shares = np.array([floor, ceiling]) / (1024 * model.SIGMA**2)
    lopsided = 2 * np.exp(-(largest_sum**2) / (2 * 1024 * model.SIGMA**2))
    assert ((shares * np.exp(1 - shares)) ** 512).sum() + lopsided < 2**-60


@on_rtl
def test_a_mask_that_fails_the_guard_is_withheld_and_wiped(device):
    simulator, private_key = device.backend.simulator("presign"), cases.key_pair(0)[1]
    simulator.record(timeline=True)
    tokens.presign(device, private_key)
    labels = [unit["label"] for unit in simulator.report["units"]]
    _, drawn = simulator.timeline()[labels.index("draw_mask")][0]
    simulator.record()
    bank = next(m["name"] for m in simulator.report["memories"] if m["variable"] == "mask")
    for word in range(16):
        simulator.flip(bank, 12, word=word, cycle=drawn)
    result = tokens.presign(device, private_key)
    assert result.status is Status.CORE_FAULT
    assert tokens.wrote_nothing(result)
    assert tokens.filled_arrays(simulator) == set()


@on_csim
def test_masks_follow_the_gaussian(device):
    private_key = cases.key_pair(0)[1]
    states = [tokens.presign(device, private_key, b"%d" % i).outputs["state"] for i in range(500)]
    values = np.array([stored_masks(state) for state in states]).ravel()
    assert values.std() == pytest.approx(model.SIGMA, rel=4 / np.sqrt(2 * len(values)))
    # One bin for each integer, since a poor convolution leaves ripples of period 3 or 11.
    reach = 3 * model.SIGMA
    seen = np.bincount(values.clip(-reach - 1, reach + 1) + reach + 1)
    inner = [float(gaussian(x)) for x in range(-reach, reach + 1)]
    tail = (1 - sum(inner)) / 2
    expected = len(values) * np.array([tail, *inner, tail])
    chi_square = float(((seen - expected) ** 2 / expected).sum())
    assert mpmath.gammainc((len(seen) - 1) / 2, chi_square / 2, regularized=True) > 1e-4
    for lag in (1, 512):
        assert abs(np.corrcoef(values[:-lag], values[lag:])[0, 1]) < 4 / np.sqrt(len(values))


def test_bad_keys_get_their_status_and_no_output(device):
    for private_key, status in [*bad_keys(512), (key_pair(1024)[1], Status.ONLINE_NEEDS_512)]:
        result = tokens.presign(device, private_key)
        assert result.status is status
        assert tokens.wrote_nothing(result)
    assert tokens.presign(device, cases.key_pair(0)[1]).outputs["state"] == tokens.model_state()


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"seed": b""}, Status.BAD_SEED_LENGTH),
        ({"seed": bytes(MAX_SEED_BYTES + 1)}, Status.BAD_SEED_LENGTH),
        ({"seed_len": 0xFFFFFFFF}, Status.BAD_SEED_LENGTH),
        ({"state": TOKEN_STATE_BYTES - 1}, Status.OUTPUT_TOO_SMALL),
        ({"public_key": 896}, Status.OUTPUT_TOO_SMALL),
    ],
)
def test_bad_arguments_get_their_status_and_no_output(device, change, status):
    result = tokens.presign(device, cases.key_pair(0)[1], **change)
    assert result.status is status
    assert tokens.wrote_nothing(result)


@on_rtl
def test_cycles_and_bus_addresses_are_the_same_for_every_key_and_seed(device):
    simulator = device.backend.simulator("presign")
    simulator.record(bursts=True)
    seen = set()
    for number, private_key in enumerate(
        [key_pair(512)[1], cases.key_pair(0)[1], odd_keys(512)[0]]
    ):
        result = tokens.presign(device, private_key, bytes([number] * 48))
        assert result.status is Status.OK
        seen.add((result.cycles, tuple(simulator.bursts())))
    simulator.record()
    ((cycles, bursts),) = seen
    cycle_bounds.check(cycles, "presign", device.preset)
    assert bursts


@on_rtl
def test_every_memory_is_wiped_on_every_way_out(device):
    simulator = device.backend.simulator("presign")
    good, longest_seed = key_pair(512)[1], b"\xa5" * MAX_SEED_BYTES
    for private_key in (good, good[:-1] + b"\x80", bad_keys(512)[-1][0], key_pair(1024)[1]):
        tokens.presign(device, private_key, longest_seed)
        assert tokens.filled_arrays(simulator) == set()
    tokens.fill_arrays(simulator)
    assert {"mask", "stream", "parked"} < tokens.filled_arrays(simulator)
    assert device.driver.run("presign").status is Status.BAD_KEY_LENGTH
    assert tokens.filled_arrays(simulator) == set()


@on_rtl
def test_a_stalling_bus_changes_no_result(device):
    simulator = device.backend.simulator("presign")
    simulator.stall(40, 1)
    try:
        assert tokens.presign(device, cases.key_pair(0)[1]).outputs["state"] == tokens.model_state()
    finally:
        simulator.stall(0, 0)

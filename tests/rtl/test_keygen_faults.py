"""One bit flips in keygen's memories. No pair that is unsound, or near the seed's own, gets out."""

import collections
import functools
import struct

import numpy as np
import pytest

import crafting
from crafting import Q
from falcon_hls import reference
from falcon_hls.spec.errors import FalconError
from falcon_hls.spec.interface import SIZES, Check, Status
from rtl import flips
from rtl.flips import Flip

N = 512
FIRST_ACCEPTED = 17
FIRST_JUST_TOO_LONG = 15  # one of its 256 points takes the orthogonalised norm over the bound
MAX_SQUARED_NORM = 1.17**2 * Q
# From the last check's first read of the encodings to their first burst. Nothing guards them then.
UNGUARDED_CYCLES = 250
RAMS = {
    "f": "key_ram",
    "g": "key_f1024_ram",
    "F": "key_f2048_ram",
    "h": "key_f4096_ram",
    "draws": "ping_ram_2",
    "encodings": "encodings_ram",
}
TWIST = np.exp(1j * np.pi * np.arange(N) / N)  # makes the FFT negacyclic
MAY_HAPPEN = {"harmless", "withheld", "another sound pair"}


@functools.cache
def bench_for(number):
    seed = struct.pack("<3I", 0, number, 0)
    sizes = {"public_key": SIZES[N].public_key, "private_key": SIZES[N].private_key}
    bench = flips.Bench("keygen", {"degree": N, "seed": seed, **sizes}, flips.RAMS)
    assert keys_of(bench.right) == reference.keygen(N, seed)
    return bench


@functools.cache
def landmarks(bench):
    """The end of each unit's first run, and `write`, the cycle of the first burst out."""
    simulator = bench.simulator
    simulator.record(timeline=True, bursts=True)
    bench.start()
    bench.finish(bench.right.cycles)
    spans = zip(simulator.report["units"], simulator.timeline(), strict=True)
    found = {unit["label"]: runs[0][1] for unit, runs in spans if runs}
    found["write"] = next(burst.cycle for burst in simulator.bursts() if burst.write)
    simulator.record()
    return found


def keys_of(ending):
    return tuple(
        ending.outputs[name][: getattr(SIZES[N], name)] for name in ("public_key", "private_key")
    )


def polynomials(private_key):
    bits = np.unpackbits(np.frombuffer(private_key[1:], np.uint8))
    for width in (crafting.FG_BITS[N], crafting.FG_BITS[N], 8):
        fields, bits = bits[: N * width].reshape(N, width), bits[N * width :]
        yield fields @ [-(2 ** (width - 1)), *(2**bit for bit in reversed(range(width - 1)))]


def is_sound(public_key, private_key):
    """Well formed and short, with h = g / f, and an integer G that solves f G - g F = q."""
    f, g, big_f = polynomials(private_key)
    if private_key != crafting.private_key(f, g, big_f) or not crafting.evaluate(f).all():
        return False
    at_f, at_g, at_big_f = (np.fft.fft(each * TWIST) for each in (f, g, big_f))
    big_g = np.fft.ifft((Q + at_g * at_big_f) / at_f) / TWIST
    norms = f @ f + g @ g, np.mean(Q**2 / (abs(at_f) ** 2 + abs(at_g) ** 2))
    return (
        public_key == crafting.public_key(crafting.divide(g, f))
        and np.allclose(big_g, np.rint(big_g.real), rtol=0, atol=1e-6)
        and max(norms) < MAX_SQUARED_NORM
    )


def signs(public_key, private_key):
    try:
        signature = reference.sign(private_key, b"", crafting.NONCE, b"seed")
    except FalconError:
        return False
    return reference.verify(public_key, b"", signature)


def outcome(bench, ending):
    if ending.is_like(bench.right):
        return "harmless"
    if ending.status != Status.OK:
        wrote = any(map(any, ending.outputs.values()))
        is_clean = (ending.status, ending.detail, wrote) == (Status.CORE_FAULT, Check.RESULT, False)
        return "withheld" if is_clean else ending.failure or f"status {ending.status}"
    keys = keys_of(ending)
    if not is_sound(*keys):
        return "unsound, but signs" if signs(*keys) else "unsound, and does not sign"
    found, right = (
        np.concatenate([*polynomials(key[1])][:2]) for key in (keys, keys_of(bench.right))
    )
    return "a near pair" if 0 < np.sum(found != right) < N else "another sound pair"


def outcomes(bench, chosen):
    return {flip: outcome(bench, ending) for flip, ending in bench.run(chosen)}


def test_the_judge_sees_a_flip_in_each_part_of_a_pair():
    public_key, private_key = reference.keygen(N, b"judged")
    assert is_sound(public_key, private_key)
    assert not is_sound(crafting.with_byte(public_key, 9, public_key[9] ^ 1), private_key)
    for at in (0, 1, 500, 1280):
        assert not is_sound(public_key, crafting.with_byte(private_key, at, private_key[at] ^ 1))


def test_each_check_withholds_a_damaged_pair():
    bench = bench_for(FIRST_ACCEPTED)
    ends = landmarks(bench)
    solving, checking = ends["take_big_f"] - 2000, ends["write"] - 5000
    chosen = [
        Flip(ends["gather_coefficients"] - 1500, RAMS["draws"], 100, 1),  # parity
        Flip(solving, RAMS["f"], 7, 1),  # no short G
        Flip(ends["take_big_f"] + 700, RAMS["F"], 500, 0),
        Flip(solving, RAMS["h"], 7, 0),  # the encodings differ
        Flip(checking, RAMS["g"], 7, 0),
        Flip(ends["write"] - 1000, RAMS["encodings"], 7, 0),
    ]
    assert outcomes(bench, chosen) == dict.fromkeys(chosen, "withheld")


@pytest.mark.slow
def test_a_candidate_that_a_flip_took_past_the_norm_test_is_withheld():
    bench = bench_for(FIRST_JUST_TOO_LONG)
    inverted = landmarks(bench)["invert"]
    bench.start()
    bench.simulator.run(inverted - bench.simulator.cycles)
    rows = slice(N // 2, 3 * N // 4)  # of the third spectrum, in either bank
    largest = [
        (values[rows].max(), name, rows.start + int(values[rows].argmax()))
        for name in ("spectra_0_ram", "spectra_1_ram")
        for values in [np.frombuffer(bench.places[name].data, np.float64)]
    ]
    _, name, word = max(largest)
    flip = Flip(inverted - 200, name, word, 58)  # grows it by 2^64, before its turn to be inverted
    assert outcomes(bench, [flip]) == {flip: "withheld"}


@pytest.mark.slow
@pytest.mark.parametrize("aim", ["anywhere", "at the key", "at the draws"])
def test_no_unsound_or_near_pair_gets_out(aim):
    bench = bench_for(FIRST_ACCEPTED)
    ends = landmarks(bench)
    gathered, last = ends["gather_coefficients"], ends["write"] - UNGUARDED_CYCLES
    count, names, cycles = {
        "anywhere": (300, ".*", None),
        "at the key": (200, "key|encoding|residues", range(last - 25_000, last)),
        "at the draws": (20, RAMS["draws"], range(gathered - 1500, gathered - 1100)),
    }[aim]
    counts = collections.Counter(
        outcomes(bench, bench.choose(flips.count_or(count), names, cycles)).values()
    )
    print(f"keygen, flips {aim}: {dict(counts)}")
    assert set(counts) <= MAY_HAPPEN
    assert counts["harmless"] < counts.total(), "the flips must reach the core"

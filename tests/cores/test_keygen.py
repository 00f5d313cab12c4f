"""The keygen core against the reference: keys, rejections, arguments and cycles."""

import hashlib
import random
import struct

import pytest

import cycle_bounds
import falcon_hls
from falcon_hls import kat, reference
from falcon_hls.spec.interface import Status
from tables.keygen import gaussian_table

# Seeds whose candidates include one that the reference rejects for the stated cause.
REJECTIONS = [
    pytest.param(1024, 132, id="1024-f-or-g-out-of-range"),
    pytest.param(512, 10, id="512-f-not-invertible"),
    pytest.param(1024, 11, id="1024-f-not-invertible"),
    pytest.param(512, 234, id="512-deepest-level"),
    pytest.param(1024, 158, id="1024-deepest-level"),
    pytest.param(512, 162, id="512-reduction-level"),
    pytest.param(1024, 1, id="1024-reduction-level"),
    pytest.param(1024, 588, id="1024-F-or-G-out-of-range"),
]
FIRST_CANDIDATE_ACCEPTED = {512: 17, 1024: 15}

csim_only = pytest.mark.parametrize("backend", ["csim"], indirect=True)
rtl_only = pytest.mark.parametrize("backend", ["rtl"], indirect=True)
slow_on_rtl = pytest.mark.parametrize(
    "backend", ["csim", pytest.param("rtl", marks=pytest.mark.slow)], indirect=True
)


def numbered_seed(number):
    return struct.pack("<3I", 0, number, 0)


def assert_reference_key(device, degree, seed):
    assert device.keygen(degree, seed) == reference.keygen(degree, seed)


def test_first_candidate_accepted(device, degree):
    assert_reference_key(device, degree, numbered_seed(FIRST_CANDIDATE_ACCEPTED[degree]))
    assert device.last_candidates == 1


@csim_only
def test_known_answers(device, degree):
    for record in kat.records(degree)[:10]:
        assert device.keygen(degree, record.key_seed) == (record.public_key, record.private_key)


@pytest.mark.slow
def test_all_known_answers(device, degree):
    for record in kat.records(degree):
        assert device.keygen(degree, record.key_seed) == (record.public_key, record.private_key)


@slow_on_rtl
@pytest.mark.parametrize(("n", "number"), REJECTIONS)
def test_rejects_the_candidates_that_the_reference_rejects(device, n, number):
    assert_reference_key(device, n, numbered_seed(number))
    assert device.last_candidates > 1


@slow_on_rtl
@pytest.mark.parametrize(
    "core",
    [
        "keygen:default:lanes=32:gcd_units=1:ntt_lanes=8",
        "keygen:small:lanes=8:banks=2:gcd_units=3",
        "keygen:default:banks=1:ntt_lanes=16",
    ],
)
def test_other_parameters_give_the_same_keys(backend, core):
    with falcon_hls.Falcon(backend, cores=core) as device:
        assert_reference_key(device, 512, numbered_seed(162))
        assert_reference_key(device, 1024, numbered_seed(FIRST_CANDIDATE_ACCEPTED[1024]))


@csim_only
@pytest.mark.parametrize("length", [1, 15, 16, 17, 135, 136, 137, 1023, 1024])
def test_random_seed_of_any_length(device, length):
    assert_reference_key(device, 512, random.Random(length).randbytes(length))


@pytest.mark.parametrize(
    ("change", "status"),
    [
        *(({"degree": n}, Status.BAD_DEGREE) for n in (0, 9, 256, 513, 2048, 2**31 + 512)),
        *(({"seed_len": n}, Status.BAD_SEED_LENGTH) for n in (0, 1025, 2**32 - 1)),
        ({"public_key_capacity": 896}, Status.OUTPUT_TOO_SMALL),
        ({"private_key_capacity": 1280}, Status.OUTPUT_TOO_SMALL),
        ({"degree": 1024}, Status.OUTPUT_TOO_SMALL),
    ],
)
def test_refuses_bad_arguments(device, change, status):
    good = {"degree": 512, "seed": b"seed", "public_key": 897, "private_key": 1281}
    result = device.driver.run("keygen", **(good | change))
    assert result.status == status
    cycle_bounds.check(result.cycles, "keygen", device.preset, figure="bad arguments")


def draw_is_odd(first, second, table):
    first, second = first % 2**63, second % 2**63
    return first >= table[0] and sum(second < entry for entry in table[1:]) % 2 == 0


def redraws_of_first_candidate(seed, table):
    """How often a last coefficient of degree 512 is drawn again for its parity."""
    words = struct.iter_unpack("<2Q", hashlib.shake_256(seed).digest(16 * 2200))
    parities = (draw_is_odd(first, second, table) for first, second in words)
    redraws = 0
    for _ in "fg":
        others = sum(next(parities) for _ in range(1022))
        while (others + next(parities) + next(parities)) % 2 == 0:
            redraws += 1
    return redraws


@rtl_only
def test_cycles_depend_on_the_redraws_and_not_on_the_key(device):
    table = gaussian_table()
    runs = []
    for number in (43, 106, 17, 30):
        assert_reference_key(device, 512, numbered_seed(number))
        assert device.last_candidates == 1
        runs.append((redraws_of_first_candidate(numbered_seed(number), table), device.last_cycles))
    assert [redraws for redraws, _ in runs] == [0, 0, 1, 3]
    base, per_redraw = runs[0][1], runs[2][1] - runs[0][1]
    assert per_redraw > 0
    assert runs == [(redraws, base + redraws * per_redraw) for redraws, _ in runs]

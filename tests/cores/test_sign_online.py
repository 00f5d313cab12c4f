"""sign_online: equal to the model, strict about what it releases, fast, and clean after."""

import struct

import numpy as np
import pytest

import crafting
import cycle_bounds
from cores import tokens
from crafting import NONCE, Q, with_byte, with_norm
from falcon_hls.spec.interface import MAX_MESSAGE_BYTES, Status
from falcon_hls.spec.online import ONLINE_PART_SLOT_BYTES
from online import cases, model
from online.cases import MESSAGE

DAMAGED_NORM = 1 << 30
# They end up with the nonce, the message and its hash.
PUBLIC = {"nonce_words", "ping", "pong", "parked", "stream", "point"}
ZERO = np.zeros(model.N, int)

on_rtl = pytest.mark.parametrize("backend", ["rtl"], indirect=True)


def expected_part(number=0, seed=b"mask", message=MESSAGE):
    key = cases.ephemeral_key(number)
    return model.sign(key, model.presign(key, *model.masks(seed)), message, NONCE)


def assert_released(result, part):
    assert (result.status, result.detail) == (Status.OK, len(part))
    assert result.outputs["signature"] == part.ljust(ONLINE_PART_SLOT_BYTES, b"\0")


def assert_refused(result, status):
    assert result.status is status
    assert tokens.wrote_nothing(result)


def state_that_gives(s0, s1, f=ZERO, big_f=ZERO, target=ZERO):
    """For MESSAGE and NONCE. Its h and its mask are chosen to fit, and belong to no key."""
    point = crafting.hashed_point(model.N, MESSAGE)
    _, rounded = model.babai(model.Key(f, ZERO, big_f, ZERO, ZERO), target)
    return tokens.pack_state(
        f, rounded - s1, big_f, target - point, crafting.divide(point - s0, s1)
    )


def with_total_norm(norm):
    s1 = crafting.short_s2(model.N)
    return with_norm(model.N, norm - int(s1 @ s1)), s1


def replaced(state, offset, data):
    return state[:offset] + data + state[offset + len(data) :]


# With the nonce, 95 bytes end a block of SHAKE256, and 8,120 fill a chunk of its buffers.
@pytest.mark.parametrize("length", [0, 50, 95, 96, 8120, 20_001])
def test_signatures_equal_the_model_s(device, length):
    number, message = length % 3, np.random.default_rng(length).bytes(length)
    result = tokens.sign_online(device, tokens.model_state(number), message)
    assert_released(result, expected_part(number, message=message))


@pytest.mark.parametrize("sign", [1, -1])
def test_rounding_is_exact_for_the_largest_coordinates(device, sign):
    """They run through every size up to 512 * 127, which is over 5q."""
    s1, ones = crafting.short_s2(model.N), np.ones(model.N, int)
    state = state_that_gives(ZERO, s1, 31 * ones, sign * 127 * ones, (Q - 1) * ones)
    assert_released(tokens.sign_online(device, state), model.online_part(s1, NONCE))


def test_rounding_is_exact_nearest_to_a_tie(device):
    """With f = F = 1, the coordinates are 1 / 2q above and below a half."""
    s1, one = crafting.short_s2(model.N), np.eye(model.N, dtype=int)[0]
    target = Q // 2 + np.random.default_rng(0).integers(0, 2, model.N)
    state = state_that_gives(ZERO, s1, one, np.roll(one, 77), target)
    assert_released(tokens.sign_online(device, state), model.online_part(s1, NONCE))


def test_a_norm_on_the_bound_is_released(device):
    s0, s1 = with_total_norm(model.ONLINE_BOUND)
    result = tokens.sign_online(device, state_that_gives(s0, s1))
    assert_released(result, model.online_part(s1, NONCE))


@pytest.mark.parametrize(
    ("norm", "status"),
    [
        (model.ONLINE_BOUND + 1, Status.SIGNATURE_NOT_SHORT),
        (DAMAGED_NORM - 1, Status.SIGNATURE_NOT_SHORT),
        (DAMAGED_NORM, Status.BAD_TOKEN_STATE),
        (1 << 32, Status.BAD_TOKEN_STATE),
        (1 << 34, Status.BAD_TOKEN_STATE),
    ],
)
def test_a_norm_over_the_bound_is_withheld(device, norm, status):
    assert_refused(tokens.sign_online(device, state_that_gives(*with_total_norm(norm))), status)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_coefficient_past_2047_is_withheld(device, sign):
    s1 = crafting.short_s2(model.N)
    s1[301] = sign * 2047
    result = tokens.sign_online(device, state_that_gives(ZERO, s1))
    assert_released(result, model.online_part(s1, NONCE))
    s1[301] += sign
    result = tokens.sign_online(device, state_that_gives(ZERO, s1))
    assert_refused(result, Status.SIGNATURE_UNENCODABLE)


def test_the_longest_online_part_fits_its_slot(device):
    s1 = np.array([512] * 303 + [-384] * 209)
    result = tokens.sign_online(device, state_that_gives(ZERO, s1))
    assert_released(result, model.online_part(s1, NONCE))
    assert result.detail == 847


def test_what_is_no_state_is_refused(device):
    good = tokens.model_state()
    last_residue = tokens.OFFSETS["-F/q"] - 2
    (first_of_f,) = struct.unpack_from("<H", good, tokens.OFFSETS["f"])
    for state in (
        b"",
        good[:-1],
        good + b"\0",
        bytes(len(good)),
        with_byte(good, 0, 0),
        replaced(good, 0, b"FALCON-SECRET-v2"),
        replaced(good, last_residue, struct.pack("<H", Q)),
        replaced(good, tokens.OFFSETS["f"], struct.pack("<H", first_of_f | 0x8000)),
    ):
        assert_refused(tokens.sign_online(device, state), Status.BAD_TOKEN_STATE)
    assert_released(tokens.sign_online(device, good), expected_part())


@pytest.mark.parametrize("field", tokens.OFFSETS)
def test_a_field_of_another_token_releases_nothing(device, field):
    start, size = tokens.OFFSETS[field], 4096 if "/" in field else 1024
    foreign = tokens.model_state(1, b"another")[start : start + size]
    result = tokens.sign_online(device, replaced(tokens.model_state(), start, foreign))
    assert_refused(result, Status.BAD_TOKEN_STATE)


@pytest.mark.parametrize("value", [float("nan"), float("-inf"), 1e300, 1e6])
def test_a_wild_number_in_a_spectrum_releases_nothing(device, value):
    state = replaced(tokens.model_state(), tokens.OFFSETS["f/q"] + 80, struct.pack("<d", value))
    result = tokens.sign_online(device, state)
    assert result.status in (Status.BAD_TOKEN_STATE, Status.SIGNATURE_NOT_SHORT)
    assert tokens.wrote_nothing(result)


def as_points(spectrum):
    return spectrum[: model.N // 2] + 1j * spectrum[model.N // 2 :]


@pytest.mark.parametrize(
    ("field", "error"), [("-F/q", 1), ("-F/q", -16), ("f/q", 2), ("f/q", 0.25)]
)
def test_a_coordinate_that_is_a_little_off_releases_nothing(device, field, error):
    """The signature would be short and valid, with a row of the private basis added."""
    state, key = tokens.model_state(), cases.ephemeral_key(0)
    syndrome = model.presign(key, *model.masks(b"mask")).syndrome
    target = tokens.spectrum((crafting.hashed_point(model.N, MESSAGE) + syndrome) % Q)
    change = as_points(tokens.spectrum(error * np.eye(model.N)[301])) / as_points(target)
    spectrum = np.frombuffer(state, "<f8", model.N, tokens.OFFSETS[field])
    spectrum = spectrum + np.concatenate([change.real, change.imag])
    result = tokens.sign_online(device, replaced(state, tokens.OFFSETS[field], spectrum.tobytes()))
    assert_refused(result, Status.CORE_FAULT)


def test_no_flipped_bit_releases_an_invalid_signature(device, backend):
    good, rng = tokens.model_state(), np.random.default_rng(0)
    start, statuses = cases.certified(cases.key_pair(0)[0]), set()
    for bit in rng.integers(8 * len(good), size=300 if backend == "csim" else 10):
        result = tokens.sign_online(
            device, with_byte(good, bit // 8, good[bit // 8] ^ 1 << bit % 8)
        )
        statuses.add(result.status)
        if result.status is Status.OK:
            signature = start + result.outputs["signature"][: result.detail]
            assert model.verify(cases.long_term_key(), MESSAGE, signature)
            in_syndrome = tokens.OFFSETS["syndrome"] <= bit // 8 < tokens.OFFSETS["h"]
            assert in_syndrome or signature == start + expected_part()
        else:
            assert tokens.wrote_nothing(result)
    assert {Status.OK, Status.BAD_TOKEN_STATE} <= statuses


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"nonce": NONCE[:-1]}, Status.BAD_NONCE_LENGTH),
        ({"nonce": NONCE + b"\0"}, Status.BAD_NONCE_LENGTH),
        ({"message_len": MAX_MESSAGE_BYTES + 1}, Status.BAD_MESSAGE_LENGTH),
        ({"signature": ONLINE_PART_SLOT_BYTES - 1}, Status.OUTPUT_TOO_SMALL),
    ],
)
def test_bad_arguments_get_their_status_and_no_output(device, change, status):
    assert_refused(tokens.sign_online(device, tokens.model_state(), **change), status)


@on_rtl
def test_cycles_are_within_the_bound_and_the_same_for_every_state(device):
    simulator = device.backend.simulator("sign_online")
    simulator.record(bursts=True)
    states = [tokens.model_state(number, bytes([number])) for number in range(3)]
    seen = set()
    for number, state in enumerate([*states, state_that_gives(ZERO, crafting.short_s2(model.N))]):
        result = tokens.sign_online(device, state, bytes([number] * 50) if number < 3 else MESSAGE)
        assert result.status is Status.OK
        seen.add((result.cycles, tuple(simulator.bursts())))
    simulator.record()
    ((cycles, bursts),) = seen
    assert bursts
    cycle_bounds.check(cycles, "sign_online", device.preset)


@on_rtl
def test_every_secret_is_wiped_on_every_way_out(device):
    simulator = device.backend.simulator("sign_online")
    good = tokens.model_state()
    too_long = state_that_gives(*with_total_norm(model.ONLINE_BOUND + 1))
    for state in (good, too_long, with_byte(good, 0, 0), good[:-8] + b"\x7f" * 8):
        tokens.sign_online(device, state)
        assert tokens.filled_arrays(simulator) <= PUBLIC
    tokens.fill_arrays(simulator)
    assert {"residues", "spectra", "s1"} < tokens.filled_arrays(simulator)
    assert device.driver.run("sign_online").status is Status.BAD_TOKEN_STATE
    assert tokens.filled_arrays(simulator) <= PUBLIC
    assert_released(tokens.sign_online(device, good), expected_part())


@on_rtl
def test_a_stalling_bus_changes_no_result(device):
    simulator = device.backend.simulator("sign_online")
    simulator.stall(40, 1)
    try:
        assert_released(tokens.sign_online(device, tokens.model_state()), expected_part())
    finally:
        simulator.stall(0, 0)

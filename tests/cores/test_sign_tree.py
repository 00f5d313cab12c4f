"""sign_tree with corrupt expanded keys. test_signers.py has what both signers do."""

import random
import struct

import pytest

import cycle_bounds
from cores.signers import ENTROPY, TREE
from crafting import NONCE
from falcon_hls import Falcon
from falcon_hls.spec.interface import SIGNATURE_SLOT_BYTES, Check, Status

SIGMA_MIN = {512: 1.2778336969128337, 1024: 1.298280334344292}


@pytest.mark.parametrize("length", [0, 57_344 - 16])
def test_a_key_of_another_length_is_refused(device, length):
    assert TREE.run(device, TREE.key(512), expanded_key_len=length).status is Status.BAD_KEY_LENGTH


def with_value(key, index, value):
    changed = bytearray(key)
    struct.pack_into("<d", changed, 8 * index if index >= 0 else len(key) + 8 * index, value)
    return bytes(changed)


def with_a_wider_leaf(key):
    """The reference signs with it, and the signatures verify."""
    return with_value(key, -1, struct.unpack("<d", key[-8:])[0] * 0.99)


def assert_refused(device, degree, keys, fault):
    cycles = []
    for key in keys:
        result = TREE.run(device, key)
        assert result.status is Status.BAD_EXPANDED_KEY
        assert NONCE not in result.outputs["signature"]
        cycles.append(result.cycles or 0)
    cycle_bounds.check(max(cycles) or None, "sign_tree", device.preset, degree, fault)


def test_leaves_outside_the_samplers_range_are_refused(device, degree):
    key = TREE.key(degree).tobytes()
    first_leaf = 4 * degree + 2 * degree - 2
    other_degree = TREE.key(1536 - degree).tobytes()
    corruptions = [
        bytes(len(key)),
        random.Random(0).randbytes(len(key)),
        (other_degree * 3)[: len(key)],
        with_value(key, first_leaf, 1 / 1.8206),
        with_value(key, -1, 1.0001 / SIGMA_MIN[degree]),
        with_value(key, -2, -0.6),
        with_value(key, first_leaf + 1, float("nan")),
    ]
    assert_refused(device, degree, corruptions, "bad leaf")


def test_a_damaged_key_fails_the_balance_and_writes_nothing(device):
    key, rng = TREE.key(512).tobytes(), random.Random(0)
    basis_bytes = 4 * 512 * 8
    corruptions = [
        rng.randbytes(basis_bytes) + key[basis_bytes:],
        bytes(basis_bytes) + key[basis_bytes:],
        key[:basis_bytes] + struct.pack("<d", 1e5) * 512 + key[basis_bytes + 8 * 512 :],
        with_value(key, 0, 1e300),
        with_a_wider_leaf(key),
    ]
    for corrupt in corruptions:
        result = TREE.run(device, corrupt)
        assert (result.status, result.detail) == (Status.CORE_FAULT, Check.BALANCE)
        assert NONCE not in result.outputs["signature"]
    TREE.sign_and_compare(device, TREE.key(512), b"the next job", b"seed")


def test_a_fault_is_the_result_of_the_rest_of_a_batch_and_of_the_job(device):
    items = [
        (8, 1, 0, len(ENTROPY)),
        (0, 1, 0, len(ENTROPY)),
        (0, 1, 0, 48),
        (0, 1, 0, len(ENTROPY)),
    ]
    result = TREE.run(
        device,
        with_a_wider_leaf(TREE.key(512).tobytes()),
        items=b"".join(struct.pack("<4I", *item) for item in items),
        item_count=len(items),
        results=16 * len(items),
        signature=SIGNATURE_SLOT_BYTES * len(items),
    )
    assert (result.status, result.detail) == (Status.CORE_FAULT, Check.BALANCE)
    words = [word for (word,) in struct.iter_unpack("<I12x", result.outputs["results"])]
    assert words == [Status.BAD_ITEM, *[Status.CORE_FAULT | Check.BALANCE << 8] * 3]
    assert NONCE not in result.outputs["signature"]


@pytest.mark.parametrize(
    ("backend", "trials"),
    [("csim", 3), *(pytest.param("rtl", n, marks=pytest.mark.slow) for n in (2, 8))],
)
def test_the_trials_of_a_round_change_no_signature(backend, preset, trials):
    cores = f"sign_tree:{preset}:trials={trials}"
    with Falcon(backend, cores=cores, verify_signatures=False, self_test=False) as device:
        for degree in (512, 1024):
            TREE.sign_and_compare(device, TREE.key(degree), b"message", b"seed")

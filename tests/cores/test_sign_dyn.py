"""sign_dyn's keys and its memory. test_signers.py has what both signers do."""

import pytest

import cycle_bounds
from cores.signers import DYN, TREE
from crafting import METHODS_DIFFER, NONCE
from falcon_hls.spec.interface import SIZES, Check, Status
from private_keys import bad_keys, key_pair, key_with_negated_big_f, odd_keys

# What the reference's sign_dyn needs at degree 1024: 78 n + 7.
RAM_BYTES = 79_879

on_rtl = pytest.mark.parametrize("backend", ["rtl"], indirect=True)


@pytest.mark.parametrize("case", METHODS_DIFFER, ids=str)
def test_it_differs_from_sign_tree_where_the_reference_does(device, case):
    by_dyn = DYN.sign_and_compare(device, DYN.key(512, case.key_seed), case.text, case.text)
    assert by_dyn != TREE.expected(TREE.key(512, case.key_seed), case.text, NONCE, case.text)


def test_it_gives_the_public_key_and_writes_nothing_else(device, degree):
    public_key, private_key = key_pair(degree)
    result = DYN.run(device, private_key)
    assert result.outputs["public_key"] == public_key.ljust(SIZES[1024].public_key, b"\0")
    assert not any(result.outputs["signature"][result.detail :])


def test_bad_keys_get_their_status_and_no_output(device, degree):
    for private_key, status in bad_keys(degree):
        result = DYN.run(device, private_key)
        assert result.status is status
        assert not any(b"".join(result.outputs.values()))
    DYN.sign_and_compare(device, key_pair(degree)[1], b"the next job", b"seed")


def test_room_for_the_public_key_one_byte_short_is_refused(device, degree):
    result = DYN.run(device, key_pair(degree)[1], public_key=SIZES[degree].public_key - 1)
    assert result.status is Status.OUTPUT_TOO_SMALL
    assert not any(b"".join(result.outputs.values()))


def test_a_key_whose_leaves_are_no_widths_gives_no_signature(device, degree):
    cycles = []
    for private_key in odd_keys(degree):
        result = DYN.run(device, private_key)
        assert result.status is Status.BAD_EXPANDED_KEY
        assert not any(result.outputs["signature"])
        cycles.append(result.cycles or 0)
    cycle_bounds.check(max(cycles) or None, "sign_dyn", device.preset, degree, "bad leaf")


def test_a_key_that_does_not_solve_the_ntru_equation_fails_the_balance(device):
    result = DYN.run(device, key_with_negated_big_f(512))
    assert (result.status, result.detail) == (Status.CORE_FAULT, Check.BALANCE)
    assert not any(result.outputs["signature"])


@on_rtl
def test_all_its_ram_is_within_the_reference_s(device):
    memories = device.backend.design("sign_dyn").report["memories"]
    bits = sum(memory["depth"] * memory["bits"] for memory in memories if memory["kind"] == "ram")
    assert SIZES[512].expanded_key < bits / 8 <= RAM_BYTES

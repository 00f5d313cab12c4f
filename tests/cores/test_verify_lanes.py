"""The verifiers give the same verdicts with every number of lanes, and refuse any other."""

import pytest

import crafting
from crafting import NORM_BOUND, Q, short_s2, with_norm
from falcon_hls import Falcon
from falcon_hls.spec.errors import SetupError
from falcon_hls.spec.interface import Status
from online import cases

MESSAGE = bytes(range(50))


def at_the_bound(degree, excess):
    """One wrong coefficient anywhere changes the verdict of `excess` 0 or of 1."""
    s2 = short_s2(degree)
    s1 = with_norm(degree, NORM_BOUND[degree] + excess - int(s2 @ s2))
    signature = crafting.compressed_signature(crafting.compressed_codes(s2))
    status = Status.SIGNATURE_MISMATCH if excess else Status.OK
    return crafting.key_for(s1, s2, MESSAGE), signature, status


def check_verify(device):
    jobs = [at_the_bound(degree, excess) for degree in (512, 1024) for excess in (0, 1)]
    jobs.append((crafting.public_key([0] * 511 + [Q]), jobs[0][1], Status.BAD_KEY_VALUE))
    for key, signature, status in jobs:
        result = device.driver.run("verify", public_key=key, message=MESSAGE, signature=signature)
        assert result.status == status
    # In a batch, each follows each: the engine takes one item's s2 beside the next one's key.
    batch = [job for first in jobs for second in jobs for job in (first, second)]
    keys, signatures, statuses = zip(*batch, strict=True)
    verdicts = device.verdicts(keys, [MESSAGE] * len(batch), signatures)
    assert tuple(verdict.status for verdict in verdicts) == statuses


def test_verify_as_the_preset_builds_it(device):
    check_verify(device)


@pytest.mark.parametrize("build", ["lanes=4", "lanes=8", "lanes=32", "small:lanes=32"])
def test_verify_with_other_lanes(build):
    with Falcon("csim", cores=f"verify:{build}") as device:
        check_verify(device)


@pytest.mark.slow
def test_the_rtl_of_32_lanes():
    """The only build whose stages are padded, which C simulation cannot see."""
    with Falcon("rtl", cores="verify:lanes=32") as device:
        check_verify(device)


@pytest.mark.parametrize("lanes", [4, 8, 32])
def test_verify_online_with_other_lanes(lanes):
    signature = cases.signature()
    with Falcon("csim", cores=f"verify_online:lanes={lanes}") as device:
        for message, status in (cases.MESSAGE, Status.OK), (b"other", Status.SIGNATURE_MISMATCH):
            arguments = {"public_key": cases.long_term_key(), "signature": signature}
            assert device.driver.run("verify_online", message=message, **arguments).status == status


@pytest.mark.parametrize("name", ["verify:lanes=0", "verify:lanes=64", "verify_online:lanes=3"])
def test_other_lanes_are_refused(name):
    with (
        pytest.raises(SetupError, match="`lanes` must be 4, 8, 16 or 32"),
        Falcon("csim", cores=name) as device,
    ):
        device.driver.run(name.partition(":")[0], public_key=b"", message=b"", signature=b"")

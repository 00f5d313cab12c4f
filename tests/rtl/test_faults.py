"""Single bits flip in a signer's memories while it works. No invalid signature may get out."""

import collections
import functools
import os
import random

import pytest

from falcon_hls import reference
from falcon_hls.spec.errors import CoreTimeoutError, FalconError
from rtl import jobs

MESSAGE = b"fifty bytes, as in every figure of this project..."


class Saboteur:
    """Flips one bit of the signer's RAMs at a chosen cycle of its next job."""

    def __init__(self, simulator, monkeypatch):
        self.simulator = simulator
        self.rams = [ram for name, ram in simulator.rams().items() if "gmem" not in name]
        self.pending = None
        self.real_run = simulator.run
        monkeypatch.setattr(simulator, "run", self.run)

    def aim(self, rng, job_cycles):
        """Every bit and every cycle is equally likely."""
        (ram,) = rng.choices(self.rams, [ram.depth * ram.bits for ram in self.rams])
        place = rng.randrange(ram.depth), rng.randrange(ram.bits)
        self.pending = rng.randrange(job_cycles), ram, place

    def run(self, cycles):
        if self.pending is None:
            return self.real_run(cycles)
        cycle, ram, place = self.pending
        self.pending = None
        done = self.real_run(cycle - self.simulator.cycles)
        ram.flip(*place)
        return done


@pytest.fixture(params=["tree", pytest.param("batch", marks=pytest.mark.slow), "dyn"])
def method(request):
    return request.param


def campaign(device, monkeypatch, method, count):
    public_key, private_key = reference.keygen(512, b"faults")
    key = device.expand(private_key) if method != "dyn" else private_key
    sign = functools.partial(device.sign, key, MESSAGE, jobs.NONCE, b"seed", method=method)
    right = sign()
    job_cycles = device.last_cycles
    monkeypatch.setattr(device.driver, "cycle_limit", 40 * job_cycles)
    saboteur = Saboteur(device.backend.simulator(f"sign_{method}"), monkeypatch)
    rng = random.Random(7)
    for _ in range(count):
        saboteur.aim(rng, job_cycles)
        try:
            signature = sign()
        except FalconError as error:
            kind = "timeout" if isinstance(error, CoreTimeoutError) else type(error).__name__
            yield f"caught ({kind})"
        else:
            valid = reference.verify(public_key, MESSAGE, signature)
            yield (
                "harmless" if signature == right else "valid but different" if valid else "invalid"
            )


def test_the_first_fault_that_matters_gives_no_invalid_signature(rtl, monkeypatch, method):
    monkeypatch.setattr(rtl, "verify_signatures", True)
    harmful = (each for each in campaign(rtl, monkeypatch, method, 300) if each != "harmless")
    assert next(harmful) != "invalid"


@pytest.mark.slow
def test_no_invalid_signature_gets_out(rtl, monkeypatch, method):
    count = int(os.environ.get("COUNT") or 1000)
    monkeypatch.setattr(rtl, "verify_signatures", True)
    outcomes = collections.Counter(campaign(rtl, monkeypatch, method, count))
    print(f"sign_{method}, {count} faults: {dict(outcomes)}")
    assert "invalid" not in outcomes
    assert outcomes["harmless"] < count, "the faults must reach the signer"


@pytest.mark.slow
def test_without_verification_one_does(rtl, monkeypatch, method):
    assert "invalid" in campaign(rtl, monkeypatch, method, 1000)

"""The round trips that stand in for the online cores' known answers fail when a core does."""

import dataclasses

import numpy as np
import pytest

from falcon_hls import cli
from falcon_hls.checks import round_trip
from falcon_hls.hardware.driver import Driver
from falcon_hls.spec.interface import Status
from online import cases, model


@pytest.fixture
def spoil(monkeypatch):
    """Replaces a core's results on one backend's drivers, or on the yardstick's too."""
    real_run = Driver.run

    def plant(faulty_core, change, yardstick):
        def run(driver, core, **values):
            result = real_run(driver, core, **values)
            spared = driver is round_trip._csim() and not yardstick
            return change(result, values) if core == faulty_core and not spared else result

        monkeypatch.setattr(Driver, "run", run)

    return plant


def flipped(name, place):
    def change(result, values):
        data = bytearray(result.outputs[name])
        data[place] ^= 1
        return dataclasses.replace(result, outputs={**result.outputs, name: bytes(data)})

    return change


def always(status):
    return lambda result, values: dataclasses.replace(result, status=status, detail=0)


def test_the_integer_check_gives_the_models_norm():
    key = cases.ephemeral_key(0)
    state = model.presign(key, *cases.random_masks(np.random.default_rng(0)))
    s0, s1 = model.masked_preimage(key, state, b"m", bytes(40))
    online_part = model.online_part(s1, bytes(40))
    norm = round_trip._squared_norm(cases.key_pair(0)[0], b"m", online_part)
    assert norm == model.squared_norm(s0, s1)


@pytest.mark.parametrize(
    ("core", "change", "yardstick", "message"),
    [
        ("presign", flipped("state", -1), False, "state of presign differs"),
        ("presign", flipped("public_key", 5), True, "public_key of presign differs"),
        ("sign_online", flipped("signature", 99), False, "signature of sign_online differs"),
        ("sign_online", flipped("signature", 1), True, "no signature of the message"),
        ("sign_online", always(Status.BAD_TOKEN_STATE), True, "gives BAD_TOKEN_STATE"),
        ("verify_online", always(Status.OK), True, "accepts a change"),
        ("verify_online", always(Status.BAD_CERTIFICATE), True, "gives BAD_CERTIFICATE"),
    ],
)
def test_a_faulty_core_fails_its_known_answers(spoil, capsys, core, change, yardstick, message):
    spoil(core, change, yardstick)
    assert cli.main(["kat", "--backend", "csim", "--core", core, "--count", "1"]) == 1
    assert message in " ".join(capsys.readouterr().out.split())


def test_a_signature_without_its_mask_fails(spoil):
    key, zeros = cases.ephemeral_key(0), np.zeros(model.N, np.int64)

    def unmasked(result, values):
        state = model.presign(key, zeros, zeros)
        part = model.sign(key, state, values["message"], values["nonce"])
        return dataclasses.replace(result, detail=len(part), outputs={"signature": part})

    spoil("sign_online", unmasked, yardstick=True)
    with pytest.raises(round_trip.MismatchError, match="too short to carry a mask"):
        round_trip.round_trip(cases.key_pair("long-term")[1], *cases.key_pair(0), b"m", b"seed")


@pytest.mark.parametrize("command", ["kat", "compare", "bench"])
def test_degree_1024_is_refused_and_not_passed(capsys, command):
    assert cli.main([command, "--backend", "csim", "--core", "presign", "--degree", "1024"]) == 2
    assert "no Falcon-1024 for presign" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["kat", "compare"])
def test_the_later_cores_pass(capsys, command):
    cores = [f"--core={core}" for core in ("sign_dyn", "presign", "sign_online", "verify_online")]
    assert cli.main([command, "--backend", "csim", "--count", "2", *cores]) == 0
    assert capsys.readouterr().out.count("2 of 2 pass") == 5

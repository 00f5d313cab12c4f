"""presign, sign_online and verify_online against the model, bit for bit."""

import random

import numpy as np
import pytest

from crafting import NONCE, Q, with_byte
from falcon_hls.spec import online as format
from falcon_hls.spec.interface import TOKEN_STATE_BYTES, Status
from online import cases, model

# Keys, and the seeds that each is presigned with.
SHORT_RUNS = {"csim": (40, 3), "rtl": (2, 1)}
LONG_RUNS = {"csim": (1000, 10), "rtl": (50, 2)}


def presigned(device, number, seed):
    """The core's state and the model's, once their polynomials have been found equal."""
    public_key, private_key = cases.key_pair(number)
    outputs = {"state": TOKEN_STATE_BYTES, "public_key": len(public_key)}
    result = device.driver.run("presign", private_key=private_key, seed=seed, **outputs)
    assert (result.status, result.outputs["public_key"]) == (Status.OK, public_key)
    key = cases.ephemeral_key(number)
    state = model.presign(key, *model.masks(seed))
    stored = np.frombuffer(result.outputs["state"], "<u2", 5 * 512, offset=16).reshape(5, 512)
    assert (stored == np.array([key.f, state.u1, key.big_f, state.syndrome, key.h]) % Q).all()
    return result.outputs["state"], state


def online_part(device, state, message, nonce):
    """None if the core finds it too long."""
    room = format.ONLINE_PART_SLOT_BYTES
    result = device.driver.run(
        "sign_online", state=state, message=message, nonce=nonce, signature=room
    )
    if result.status == Status.SIGNATURE_NOT_SHORT:
        return None
    assert result.status == Status.OK
    return result.outputs["signature"][: result.detail]


def accepts(device, message, signature):
    inputs = {"public_key": cases.long_term_key(), "message": message, "signature": signature}
    is_valid = device.driver.run("verify_online", **inputs).status == Status.OK
    assert is_valid == model.verify(**inputs)
    return is_valid


def compare(device, keys, seeds):
    rng, norms = random.Random(keys), []
    for number in range(keys):
        for _ in range(seeds):
            stored, state = presigned(device, number, rng.randbytes(rng.randint(1, 200)))
            message, nonce = rng.randbytes(rng.randrange(300)), rng.randbytes(40)
            part = online_part(device, stored, message, nonce)
            key = cases.ephemeral_key(number)
            assert part == model.sign(key, state, message, nonce)
            norms.append(model.squared_norm(*model.masked_preimage(key, state, message, nonce)))
            signature = cases.certified(cases.key_pair(number)[0]) + part
            assert accepts(device, message, signature)
            index = rng.randrange(len(signature))
            damaged = with_byte(signature, index, signature[index] ^ 1 << rng.randrange(8))
            assert not accepts(device, message, damaged)
    # The paper's length, within four standard errors. Keys spread it by 110, and one key's by 240.
    error = np.sqrt(110**2 / keys + 240**2 / len(norms))
    assert np.sqrt(norms).mean() == pytest.approx(8861.28, abs=4 * error)


def test_masks_syndromes_signatures_and_verdicts(device, backend):
    compare(device, *SHORT_RUNS[backend])


@pytest.mark.slow
def test_many_of_them(device, backend):
    compare(device, *LONG_RUNS[backend])


def test_an_honest_attempt_over_the_bound_is_withheld(device):
    number, seed, message = cases.OVER_THE_BOUND
    stored, state = presigned(device, number, seed)
    key, start = cases.ephemeral_key(number), cases.certified(cases.key_pair(number)[0])
    s0, s1 = model.masked_preimage(key, state, message, NONCE)
    assert model.squared_norm(s0, s1) > model.ONLINE_BOUND
    assert online_part(device, stored, message, NONCE) is None
    assert not accepts(device, message, start + model.online_part(s1, NONCE))
    assert accepts(device, message, start + online_part(device, stored, message, bytes(40)))

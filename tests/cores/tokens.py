"""A token's state as docs/cores/online.md lays it out, and the calls of its two cores."""

import ctypes

import numpy as np

from crafting import NONCE, Q
from falcon_hls import reference
from falcon_hls.spec.interface import SIZES, TOKEN_STATE_BYTES, Check, Status
from falcon_hls.spec.online import ONLINE_PART_SLOT_BYTES
from online import cases, model

HEADER = b"FALCON-SECRET-v1"
OFFSETS = {"f": 16, "u1": 1040, "F": 2064, "syndrome": 3088, "h": 4112, "-F/q": 5136, "f/q": 9232}


def spectrum(polynomial):
    values = np.array(polynomial, "<f8")
    reference.inner("FFT", None)(ctypes.c_void_p(values.ctypes.data), 9)
    return values


def pack_state(f, u1, big_f, syndrome, h):
    residues = (np.array([f, u1, big_f, syndrome, h]) % Q).astype("<u2")
    spectra = np.array([spectrum(big_f) * (-1 / Q), spectrum(f) * (1 / Q)])
    return HEADER + residues.tobytes() + spectra.tobytes()


def model_state(number=0, seed=b"mask"):
    """What presign should make of one of the ephemeral keys, with no core involved."""
    key = cases.ephemeral_key(number)
    state = model.presign(key, *model.masks(seed))
    return pack_state(key.f, state.u1, key.big_f, state.syndrome, key.h)


def presign(device, private_key, seed=b"mask", **overrides):
    outputs = {"state": TOKEN_STATE_BYTES, "public_key": SIZES[512].public_key}
    return device.driver.run("presign", private_key=private_key, seed=seed, **outputs | overrides)


def sign_online(device, state, message=cases.MESSAGE, **overrides):
    others = {"nonce": NONCE, "signature": ONLINE_PART_SLOT_BYTES}
    return device.driver.run("sign_online", state=state, message=message, **others | overrides)


def wrote_nothing(result):
    detail = Check.RESULT if result.status is Status.CORE_FAULT else 0
    return result.detail == detail and not any(b"".join(result.outputs.values()))


def filled_arrays(simulator):
    """The core's arrays that hold anything."""
    rams = simulator.rams()
    memories = [m for m in simulator.report["memories"] if m["kind"] == "ram"]
    return {m["variable"] for m in memories if any(rams[m["name"]].data)}


def fill_arrays(simulator):
    """The worst that a job cut short by a reset could leave."""
    rams = simulator.rams()
    for ram in (rams[m["name"]] for m in simulator.report["memories"] if m["kind"] == "ram"):
        for word in range(ram.depth):
            ram.data[word * ram.word_bytes] |= 1

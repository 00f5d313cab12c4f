"""Jobs for each core, as the arguments of its top function, with their right results."""

import struct
from dataclasses import dataclass

from falcon_hls import reference
from falcon_hls.checks import round_trip
from falcon_hls.spec import registers
from falcon_hls.spec.interface import SEED_OFFSET, SIGNATURE_SLOT_BYTES, SIZES, Status

NONCE = bytes(range(40))
# Seeds whose first candidate is accepted, so that key generation is as short as it gets.
QUICK_KEY_SEEDS = {512: struct.pack("<3I", 0, 17, 0), 1024: struct.pack("<3I", 0, 15, 0)}


@dataclass(frozen=True)
class Job:
    arguments: dict  # as for Driver.run: a scalar, an input's bytes or an output's size
    status: Status
    outputs: dict  # what each output starts with


def good_job(core, degree=512, variant=0):
    """At degree 512 for a core that has no other."""
    degree = min(degree, max(registers.degrees_of(core)))
    seed = QUICK_KEY_SEEDS[degree]
    public_key, private_key = reference.keygen(degree, seed + bytes(variant))
    message = bytes(index % 251 for index in range(300 + 77 * variant))
    signature = reference.sign(private_key, message, NONCE, seed)
    entropy = NONCE.ljust(SEED_OFFSET, b"\0") + seed
    signing = {"message": message, "entropy": entropy, "signature": SIGNATURE_SLOT_BYTES}
    if core in registers.ONLINE_CORES:
        long_term = reference.keygen(degree, QUICK_KEY_SEEDS[degree])
        step = round_trip.steps(long_term, (public_key, private_key), message, seed)[core]
        arguments, outputs = step.arguments, step.outputs
    elif core == "keygen":
        arguments = {"degree": degree, "seed": seed + bytes(variant)}
        outputs = {"public_key": public_key, "private_key": private_key}
    elif core == "expand_sk":
        arguments = {"private_key": private_key}
        outputs = {"expanded_key": reference.expand(private_key), "public_key": public_key}
    elif core == "sign_tree":
        arguments = {"expanded_key": reference.expand(private_key), **signing}
        outputs = {"signature": signature}
    elif core == "sign_dyn":
        arguments = {"private_key": private_key, **signing}
        signature = reference.sign(private_key, message, NONCE, seed, method="dyn")
        outputs = {"signature": signature, "public_key": public_key}
    else:
        arguments = {"public_key": public_key, "message": message, "signature": signature}
        outputs = {}
    return Job({name: len(data) for name, data in outputs.items()} | arguments, Status.OK, outputs)


def refused_job(core):
    """A job that the core refuses, where it can only after it has read the secret."""
    arguments = dict(good_job(core).arguments)
    if core == "keygen":
        arguments["private_key"] = SIZES[512].private_key - 1
        status = Status.OUTPUT_TOO_SMALL
    elif core in ("expand_sk", "sign_dyn", "presign"):
        arguments["private_key"] = arguments["private_key"][:-1] + b"\x80"
        status = Status.BAD_KEY_VALUE
    elif core == "sign_tree":
        arguments["expanded_key"] = arguments["expanded_key"][:-8] + bytes(8)
        status = Status.BAD_EXPANDED_KEY
    elif core == "sign_online":
        state = arguments["state"]
        arguments["state"] = state[: len(state) // 2] + state[len(state) // 2 :][::-1]
        status = Status.BAD_TOKEN_STATE
    else:
        arguments["message"] += b"!"
        status = Status.SIGNATURE_MISMATCH
    return Job(arguments, status, {})


def check(job, status, outputs):
    assert status == job.status
    for name, expected in job.outputs.items():
        assert outputs[name][: len(expected)] == expected, f"{name} differs"


def run(device, core, job):
    result = device.driver.run(core, **job.arguments)
    check(job, result.status, result.outputs)
    return result

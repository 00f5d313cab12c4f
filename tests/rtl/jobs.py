"""Jobs for each core, as the arguments of its top function, with their right results."""

from dataclasses import dataclass

from falcon_hls.checks.jobs import QUICK_KEY_SEEDS, Inputs, Item, job, keys_of
from falcon_hls.spec.cores import degrees_of
from falcon_hls.spec.interface import SIZES, Status

NONCE = bytes(range(40))


@dataclass(frozen=True)
class Job:
    arguments: dict  # as for Driver.run: a scalar, an input's bytes or an output's size
    status: Status
    outputs: dict  # what each output starts with


def good_job(core, degree=512, variant=0):
    """At degree 512 for a core that has no other."""
    degree = min(degree, max(degrees_of(core)))
    seed = QUICK_KEY_SEEDS[degree]
    message = bytes(index % 251 for index in range(300 + 77 * variant))
    made = job(core, Inputs(keys_of(degree, seed + bytes(variant)), [Item(message, NONCE, seed)]))
    return Job(made.arguments, Status.OK, made.outputs)


def refused_job(core):
    """A job that the core refuses, where it can only after it has read the secret."""
    arguments = dict(good_job(core).arguments)
    if core == "keygen":
        arguments["private_key"] = SIZES[512].private_key - 1
        status = Status.OUTPUT_TOO_SMALL
    elif "private_key" in arguments:
        arguments["private_key"] = arguments["private_key"][:-1] + b"\x80"
        status = Status.BAD_KEY_VALUE
    elif "expanded_key" in arguments:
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

"""Faults for the cores of `csim`, in a job's registers and memory once it has run."""

import ctypes
import itertools

from falcon_hls import ExpandedKey, Status
from falcon_hls.spec.cores import ARGUMENTS
from falcon_hls.spec.interface import Check

ALWAYS = range(1 << 30)


def caught(core, words, result):
    return Status.CORE_FAULT | Check.MEAN << 8


def flipped(name, position=100):
    def flaw(core, words, result):
        word = next(each.offset for each in ARGUMENTS[core] if each.name == name) // 4
        ctypes.c_uint8.from_address((words[word] | words[word + 1] << 32) + position).value ^= 1
        return result

    return flaw


def inject(device, instance, flaw, jobs=(0,)):
    """Into these of the instance's next jobs. Returns the function that mends the core."""
    bus, count = device.backend.bus(instance), itertools.count()
    run = type(bus)._run_core

    def faulty():
        result = run(bus)
        return flaw(bus._core, bus._words, result) if next(count) in jobs else result

    bus._run_core = faulty
    return lambda: vars(bus).pop("_run_core")


def damaged(key):
    """A leaf is off by 2^-8, which the balance shows."""
    data = bytearray(key.tobytes())
    data[-3] ^= 0x10
    return ExpandedKey(data, key.public_key)

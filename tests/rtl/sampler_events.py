"""A signature's trials, with nothing of its key, and the time that the signers take for them."""

import ctypes
import functools
from pathlib import Path
from typing import NamedTuple

import numpy as np

import native
from falcon_hls.spec.interface import SEED_OFFSET


class Trial(NamedTuple):
    accepted: int
    in_doubt: int
    end: int
    ties: int


@functools.cache
def _probe():
    return native.load(Path(__file__).with_name("events_probe.cpp"), preset="small")


def trials_of(key, message, nonce, seed):
    events, arguments = np.zeros((40_000, 4), np.uint16), []
    for data in (key, message, nonce.ljust(SEED_OFFSET, b"\0") + seed):
        beats = np.frombuffer(data + bytes(32 - len(data) % 16), np.uint8).copy()
        arguments += [beats.ctypes.data_as(ctypes.c_void_p), len(data)]
    count = _probe().sampler_events(*arguments, events.ctypes.data_as(ctypes.c_void_p))
    return [Trial(*row) for row in events[:count].tolist()]


def extra_rounds(trials, lanes):
    """The rounds of sign_tree that run out of trials."""
    count = used = accepted = 0
    for trial in trials:
        accepted += trial.accepted
        used = 0 if trial.in_doubt or accepted == 2 else used + 1
        count += used == lanes
        used, accepted = used % lanes, accepted % 2
    return count

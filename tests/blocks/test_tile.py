"""One tile of sign_batch, apart from the service that feeds it and closes its signatures."""

import ctypes
import hashlib
from pathlib import Path

import numpy as np
import pytest

import native
from cores.test_sampler import pointer
from crafting import NONCE, Q, hashed_point
from falcon_hls import reference
from online import model

THREADS = 16
PRIVATE_KEY = reference.keygen(512, b"a tile")[1]
KEY = model.decode_private_key(PRIVATE_KEY)
TEXTS = [bytes([thread]) for thread in range(THREADS)]  # each thread's message, and its seed


@pytest.fixture(scope="module")
def run_tile():
    probe = native.load(Path(__file__).with_name("tile_probe.cpp"), flags=["-O1"], preset="small")
    probe.run_tile.restype = ctypes.c_bool
    key = np.frombuffer(reference.expand(PRIVATE_KEY), np.uint8).copy()
    points = np.array([hashed_point(512, text) for text in TEXTS], np.uint16)
    generators = b"".join(hashlib.shake_256(text).digest(56) for text in TEXTS)

    def run(slots, recovers=False):
        samples = np.zeros((THREADS, 2, 512), np.uint16)
        inputs = pointer(key), ctypes.c_bool(recovers), slots, pointer(points), generators
        assert probe.run_tile(*inputs, pointer(samples))
        return model.centred(samples.astype(np.int64))

    return run


def test_two_threads_recover_the_basis(run_tile):
    columns = run_tile(0b11, recovers=True)[:2]
    np.testing.assert_array_equal(columns, [[KEY.g, KEY.big_g], [-KEY.f, -KEY.big_f]])


@pytest.mark.parametrize("slots", [0xFFFF, 0x2001], ids=["all threads", "two threads"])
def test_a_threads_samples_close_to_the_references_signature(run_tile, slots):
    expanded = reference.expand(PRIVATE_KEY)
    for thread, (z0, z1) in enumerate(run_tile(slots)):
        s2 = model.times(z0, KEY.f) + model.times(z1, KEY.big_f)
        signature = reference.sign(expanded, TEXTS[thread], NONCE, TEXTS[thread])
        expected = model.decompress(signature[1 + len(NONCE) :]) if slots >> thread & 1 else 0
        np.testing.assert_array_equal(s2 % Q, expected % Q)

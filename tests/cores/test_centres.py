"""What the signers hand to the sampler. Signatures would not show an error in its last place."""

import ctypes
import shutil
from pathlib import Path

import numpy as np
import pytest

import native
from cores.signers import BATCH, DYN, TREE
from falcon_hls import reference
from falcon_hls.build import sources


@pytest.fixture(scope="module", params=[TREE, DYN, BATCH], ids=lambda signer: signer.method)
def signer(request):
    return request.param


@pytest.fixture(scope="module")
def spied(signer, preset):
    """The probe, and a private copy of the reference whose sampler calls go through the probe."""
    copy = sources.build_root() / "probes" / f"spied_reference_{signer.method}.so"
    if not copy.exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(reference.library()._name, copy)
    flags = "-O1", f"-DSIGNS_{signer.method.upper()}", "-Wl,--no-as-needed", str(copy)
    library = native.load(Path(__file__).with_name("centres_probe.cpp"), flags=flags, preset=preset)
    library.forward_to(reference.inner("sampler"))
    library.was_fixed.restype, library.was_fixed.argtypes = ctypes.c_bool, [ctypes.c_uint64]
    return library


def take_calls(library, degree):
    """The centre and the inverse width of each sample."""
    words = np.zeros(4 * degree, np.uint64)
    assert library.take_calls(words.ctypes.data_as(ctypes.c_void_p), len(words)) == len(words)
    return words


def test_centres_and_widths_equal_the_reference_s_to_the_bit(
    signer, spied, preset, degree, monkeypatch
):
    keys = [signer.key(degree, bytes([k])) for k in range(3)]
    monkeypatch.setattr(reference, "library", lambda: spied)
    for index, key in enumerate(keys * (1 if signer is BATCH else 5)):
        nonce, seed = bytes([index]) * 40, bytes([index]) * 16
        signer.expected(key, b"", nonce, seed)
        expected = take_calls(spied, degree)
        entropy, encoded = nonce + bytes(8) + seed, key if signer is DYN else key.tobytes()
        padded = reference.aligned(encoded + bytes(16))
        status = spied.sign_empty_message(
            padded, len(encoded), reference.aligned(entropy), len(entropy)
        )
        assert status & 0xFF == 0
        if signer is BATCH or (signer is TREE and preset == "default"):
            assert all(map(spied.was_fixed, expected[::2].tolist()))
            assert not any(map(spied.was_fixed, (expected[::2] ^ np.uint64(1)).tolist()))
        else:
            np.testing.assert_array_equal(take_calls(spied, degree), expected)

"""The roots, butterflies and addresses of the FFT, against the reference's transforms."""

import ctypes
from pathlib import Path

import numpy as np
import pytest

import native
from falcon_hls import reference


@pytest.fixture(scope="module")
def probe():
    return native.load(Path(__file__).with_name("fft_probe.cpp"))


def test_roots_equal_the_reference_s(probe):
    table = ctypes.c_uint64 * 2048
    ours = table()
    probe.probe_roots(ours)
    assert list(ours) == list(table.in_dll(reference.library(), "falcon_inner_fpr_gm_tab"))


@pytest.mark.parametrize("name", ["FFT", "iFFT"])
@pytest.mark.parametrize("logn", range(1, 11))
def test_transform_equals_the_reference_s(probe, name, logn):
    rng = np.random.default_rng(logn)
    for values in (rng.normal(size=1 << logn), rng.choice([0.0, -0.0, 1.0], 1 << logn)):
        ours, expected = reference.aligned(values.tobytes()), reference.aligned(values.tobytes())
        probe.probe_transform(ours, logn, name == "iFFT")
        reference.inner(name, None)(expected, logn)
        assert list(ours) == list(expected)

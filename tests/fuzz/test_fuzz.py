"""A short seeded run of every fuzz target, and proof that the fuzzer finds planted faults."""

import shutil

import pytest

import falcon_hls
from falcon_hls import sources
from fuzz import fuzzing

# Inputs to fuzz with, and how many of those kept to run on the RTL.
SHORT_RUNS = {
    "public_key": (10_000, 8),
    "private_key": (10_000, 4),
    "signature": (10_000, 20),
    "verify": (2_000, 20),
    "expand_sk": (200, 4),
    "sign_tree": (60, 3),
    "keygen": (8, 1),
}


@pytest.fixture(scope="module", params=SHORT_RUNS)
def short_run(request, preset, tmp_path_factory):
    target, folder = request.param, tmp_path_factory.mktemp("fuzz")
    program = fuzzing.build(target, preset)
    return target, folder, fuzzing.fuzz(program, target, folder, SHORT_RUNS[target][0], seed=1)


def test_a_short_run_finds_nothing(short_run):
    target, _, runs = short_run
    assert runs >= SHORT_RUNS[target][0]


def test_a_sample_gives_the_same_on_rtl(short_run, preset):
    target, folder, _ = short_run
    replays = SHORT_RUNS[target][1]
    with (
        falcon_hls.Falcon("csim", preset=preset) as csim,
        falcon_hls.Falcon("rtl", preset=preset) as rtl,
    ):
        assert len(fuzzing.replay(target, folder, replays, csim, rtl)) == replays


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "file", "sound", "faulty"),
    [
        ("signature", "verify/signature_decoder.hpp", "is_minus_zero ||", ""),
        ("signature", "verify/signature_decoder.hpp", "> kMaxHighPart", "> kMaxHighPart + 1"),
        ("signature", "verify/signature_decoder.hpp", "is_at_last && piece.has_one_left", "false"),
        ("private_key", "common/key_codec.hpp", "big != -128", "true"),
        ("public_key", "common/key_codec.hpp", "value < kQ", "value <= kQ"),
        ("verify", "verify/stages.hpp", "beats_up_to(len, kSignatureBeats)", "beats_for(len)"),
    ],
)
def test_a_planted_fault_is_found(target, file, sound, faulty, tmp_path):
    hls = shutil.copytree(sources.HLS, tmp_path / "hls")
    text = (hls / file).read_text()
    assert sound in text
    (hls / file).write_text(text.replace(sound, faulty))
    program = fuzzing.build(target, "default", hls)
    with pytest.raises(fuzzing.FuzzError, match=r"failed: |AddressSanitizer"):
        fuzzing.fuzz(program, target, tmp_path, 200_000, seed=1)

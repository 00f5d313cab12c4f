"""A short seeded run of every fuzz target, and proof that the fuzzer finds planted faults."""

import importlib.util
import os
import shutil
import struct
import subprocess

import pytest

import falcon_hls
from falcon_hls.build import sources
from fuzz import fuzzing, inputs, parsers

# Inputs to fuzz with, and how many of those kept to run on the RTL.
SHORT_RUNS = {
    "public_key": (10_000, 8),
    "private_key": (10_000, 4),
    "signature": (10_000, 20),
    "verify": (2_000, 20),
    "expand_sk": (200, 4),
    "sign_tree": (60, 3),
    "sign_dyn": (40, 2),
    "keygen": (8, 1),
    "presign": (200, 4),
    "sign_online": (200, 4),
    "verify_online": (1_000, 10),
    "verify_lite": (300, 10),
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


@pytest.mark.parametrize("target", parsers.TARGETS)
def test_a_short_run_of_a_parser_finds_nothing(target, tmp_path):
    if not importlib.util.find_spec("atheris"):
        pytest.skip("atheris is built for Linux on x86-64")
    assert fuzzing.fuzz_parser(target, tmp_path, 1_000, seed=1) >= 1_000


@pytest.mark.slow  # a wave takes seconds under the sanitizers
def test_a_short_run_of_sign_batch_finds_nothing(preset, tmp_path):
    program = fuzzing.build("sign_batch", preset)
    assert fuzzing.fuzz(program, "sign_batch", tmp_path, 40, seed=1) >= 40


@pytest.mark.parametrize(("words", "shortened"), [([], False), (["RUNS=5"], True)])
def test_make_fuzz_runs_at_full_length_unless_told_otherwise(words, shortened):
    command = ["make", "--dry-run", "fuzz", *words]
    plain = {"PATH": os.environ["PATH"]}
    printed = subprocess.check_output(command, cwd=sources.CHECKOUT, env=plain, text=True)
    assert "fuzz.fuzzing" in printed
    assert ("--runs" in printed) == shortened


@pytest.mark.slow
def test_every_rejection_of_a_key_candidate_under_the_sanitizers(preset, tmp_path):
    cases = {512: (17, 10, 234, 162), 1024: (15, 132, 11, 158, 1, 588)}
    (tmp_path / "corpus").mkdir()
    for degree, numbers in cases.items():
        for number in numbers:
            data = inputs.joined("keygen", degree, 4096, 4096, struct.pack("<3I", 0, number, 0))
            (tmp_path / "corpus" / f"{degree}-{number}").write_bytes(data)
    assert fuzzing.fuzz(fuzzing.build("keygen", preset), "keygen", tmp_path, 0, seed=1) > 10


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "file", "sound", "faulty"),
    [
        ("signature", "stages/verify/signature_decoder.hpp", "is_minus_zero ||", ""),
        (
            "signature",
            "stages/verify/signature_decoder.hpp",
            "> kMaxHighPart",
            "> kMaxHighPart + 1",
        ),
        (
            "signature",
            "stages/verify/signature_decoder.hpp",
            "is_at_last && piece.has_one_left",
            "false",
        ),
        ("signature", "verify/wide_decoder.hpp", "is_minus_zero ||", ""),
        ("public_key", "verify/unpacked_key.hpp", "% 0x1000 == 0", "% 0x1000 <= 1"),
        ("private_key", "common/key_codec.hpp", "big != -128", "true"),
        ("public_key", "common/key_codec.hpp", "value < kQ", "value <= kQ"),
        (
            "verify",
            "verify/traffic.hpp",
            "beats_up_to(job.signature_len, kSignatureBeats)",
            "beats_for(job.signature_len)",
        ),
        ("verify_lite", "verify_lite/decoder.hpp", "is_at_last && piece.has_one_left", "false"),
        ("presign", "presign/presign.cpp", "state_capacity < kTokenStateBytes ||", ""),
        ("verify_online", "verify_online/parts.hpp", "len >= kOnlinePrefixBytes", "true"),
        ("verify_online", "verify_online/verify_online.cpp", "<= bound", "% (1 << 27) <= bound"),
    ],
)
def test_a_planted_fault_is_found(target, file, sound, faulty, tmp_path):
    hls = shutil.copytree(sources.HLS, tmp_path / "hls")
    text = (hls / file).read_text()
    assert sound in text
    (hls / file).write_text(text.replace(sound, faulty))
    program = fuzzing.build(target, "default", hls)
    with pytest.raises(fuzzing.FuzzError, match=r"failed: |AddressSanitizer|false range claim"):
        fuzzing.fuzz(program, target, tmp_path, 200_000, seed=1)

"""NIST's C API, built and installed by CMake, and used by programs that know nothing else."""

import hashlib
import re
import shutil
import subprocess

import numpy as np
import pytest

from export.nist import (
    FOR_KNOWN_ANSWERS,
    FOR_USE,
    STUCK_PROGRAM,
    VARIANTS,
    cmake,
    expected,
    install,
    kat_program,
    linked,
    run,
)
from falcon_hls import kat, reference
from falcon_hls.build import sources
from rtl.c_driver import STRICT, csim_folder

pytestmark = pytest.mark.skipif(
    not (shutil.which("cmake") and shutil.which("pkg-config")), reason="needs cmake and pkg-config"
)

# PQClean's `nistkat-sha256`, which covers the first record.
PQCLEAN_DIGESTS = {
    "FALCON512": "da27fe8a462de7307ddf1f9b00072a457d9c5b14e838c148fbe2662094b9a2ca",
    "FALCON1024": "e699d88eb214fef30597385f40814baeb84ac505d5f05f5c257b0726fc4530b8",
    "FALCONPADDED512": "91842d41138e7cfaf6e2e8f12a03c3b3411302255121e4d07d02f91a003c0395",
}
OWN_PROGRAM = """
#include <stdio.h>
#include "api.h"
#define NIST(name) PQCLEAN_FALCON512_CLEAN_##name
static uint8_t pk[NIST(CRYPTO_PUBLICKEYBYTES)], sk[NIST(CRYPTO_SECRETKEYBYTES)];
static uint8_t sig[NIST(CRYPTO_BYTES)], message[3 << 20]; /* past the workspace */
int main(void) {
  size_t length;
  if (NIST(crypto_sign_keypair)(pk, sk)) return 1;
  if (NIST(crypto_sign_signature)(sig, &length, message, sizeof message, sk)) return 2;
  fwrite(pk, 1, sizeof pk, stdout);
  fwrite(sig, 1, length, stdout);
  return NIST(crypto_sign_verify)(sig, length, message, sizeof message, pk);
}
"""
LATCHED_PROGRAM = """
#include "api.h"
#include "falcon_hls_nist.h"
#define NIST(name) PQCLEAN_FALCON512_CLEAN_##name
static uint8_t pk[NIST(CRYPTO_PUBLICKEYBYTES)], sk[NIST(CRYPTO_SECRETKEYBYTES)];
static uint8_t sig[NIST(CRYPTO_BYTES)];
int main(void) {
  size_t length;
  if (NIST(crypto_sign_keypair)(pk, sk)) return 1;
  falcon_hls_device* device = falcon_hls_nist_acquire(0);
  const uintptr_t monitor = device->platform.monitor[FALCON_HLS_SIGN_DYN];
  device->platform.write(device->platform.context, monitor + FALCON_HLS_MONITOR_FAULT, 1);
  falcon_hls_nist_release(device, FALCON_HLS_OK);
  if (!NIST(crypto_sign_signature)(sig, &length, pk, 1, sk)) return 2;
  return falcon_hls_nist_clear_fault() || NIST(crypto_sign_signature)(sig, &length, pk, 1, sk);
}
"""


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """The libraries alone, with the C simulation that the other tests have built."""
    strict = f"-DCMAKE_C_FLAGS={' '.join(STRICT)}"
    installed = install(sources.CHECKOUT / "driver", tmp_path_factory.mktemp("nist"), strict)
    csim_folder(installed / "lib" / "falcon_hls", "keygen", "sign_dyn", "verify")
    return installed


def answers(prefix, variant, count, **variables):
    done = run(kat_program(prefix, variant), str(count), **variables)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count(b"\n") == done.stderr.count(b"C simulation, not on hardware") == 1
    return done.stdout


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_first_known_answer(prefix, variant):
    printed = answers(prefix, variant, 1)
    assert printed == expected(variant, 1)
    if variant in PQCLEAN_DIGESTS:
        record = printed.split(b"\n\n")[1] + b"\n"
        assert hashlib.sha256(record).hexdigest() == PQCLEAN_DIGESTS[variant]


@pytest.mark.slow
@pytest.mark.parametrize("variant", VARIANTS)
def test_all_known_answers(prefix, variant):
    degree, format = VARIANTS[variant]
    of_reference = hashlib.sha256(expected(variant, 100)).hexdigest()
    digest = kat.DIGESTS[degree] if format == "compressed" else of_reference
    assert hashlib.sha256(answers(prefix, variant, 100)).hexdigest() == digest


def test_the_default_overlays_cores_give_the_same(prefix, tmp_path):
    folder = csim_folder(tmp_path, "keygen", "expand_sk", "sign_tree", "verify")
    printed = answers(prefix, "FALCON1024", 1, FALCON_HLS_CSIM_DIR=str(folder))
    assert printed == expected("FALCON1024", 1)


@pytest.mark.slow
def test_the_checkout_installs_its_own_c_simulation(tmp_path):
    assert answers(install(sources.CHECKOUT, tmp_path), "FALCON512", 1) == expected("FALCON512", 1)


def test_c_simulation_runs_only_when_asked_for(tmp_path):
    """This build looks for its board in an empty folder."""
    no_board = f"-DCMAKE_C_FLAGS=-DFALCON_HLS_LINUX_ROOT='\"{tmp_path}\"'"
    prefix = install(sources.CHECKOUT / "driver", tmp_path, no_board)
    program = kat_program(prefix, "FALCON512")
    assert b"no core's C simulation is in" in run(program, "1").stderr
    csim_folder(prefix / "lib" / "falcon_hls", "keygen", "sign_dyn", "verify")
    for backend, reason in (("", b"FALCON_HLS_BACKEND=csim simulates"), ("rtl", b"board or csim")):
        done = run(program, "1", FALCON_HLS_BACKEND=backend)
        assert (done.returncode, b"count" in done.stdout) == (1, False)
        assert reason in done.stderr


def test_a_cmake_project_signs_with_the_systems_randomness(prefix, tmp_path):
    (tmp_path / "main.c").write_text(OWN_PROGRAM)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.19)\nproject(user C)\nfind_package(falcon_hls REQUIRED)\n"
        "add_executable(user main.c)\ntarget_link_libraries(user falcon_hls::nist)\n"
    )
    cmake("-S", tmp_path, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    cmake("--build", tmp_path / "build")
    first, second = (run(tmp_path / "build" / "user") for _ in range(2))
    assert (first.returncode, second.returncode) == (0, 0)
    assert reference.verify(first.stdout[:897], bytes(3 << 20), first.stdout[897:])
    assert first.stdout[:897] != second.stdout[:897]


def test_the_default_overlays_cores_take_a_message_past_the_workspace(prefix, tmp_path):
    (tmp_path / "main.c").write_text(OWN_PROGRAM)
    folder = csim_folder(tmp_path / "cores", "keygen", "expand_sk", "sign_tree", "verify")
    done = run(linked(prefix, tmp_path / "main.c", FOR_USE), FALCON_HLS_CSIM_DIR=str(folder))
    assert done.returncode == 0, done.stderr
    assert reference.verify(done.stdout[:897], bytes(3 << 20), done.stdout[897:])


def test_a_latched_signer_says_so_and_can_be_cleared(prefix, tmp_path):
    (tmp_path / "latched.c").write_text(LATCHED_PROGRAM)
    done = run(linked(prefix, tmp_path / "latched.c", FOR_USE))
    assert (done.returncode, b"falcon-hls clear-fault" in done.stderr) == (0, True)


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_header_has_the_guards_that_pqclean_asks_for(variant):
    """Its functest.c pastes the guard's value into a name, so the value has to be empty."""
    header = sources.CHECKOUT / "driver" / "nist" / "api.h"
    macros = subprocess.check_output(["cc", "-E", "-dM", header], text=True).splitlines()
    assert f"#define PQCLEAN_{variant}_CLEAN_API_H" in map(str.strip, macros)


def test_the_library_for_known_answers_has_no_random_source(prefix, tmp_path):
    (tmp_path / "main.c").write_text(OWN_PROGRAM)
    assert linked(prefix, tmp_path / "main.c", FOR_USE).exists()
    with pytest.raises(subprocess.CalledProcessError):
        linked(prefix, tmp_path / "main.c", FOR_KNOWN_ANSWERS)


@pytest.fixture
def keys(tmp_path):
    paths = [tmp_path / f"{index}.sk" for index in range(2)]
    for path, record in zip(paths, kat.records(512), strict=False):
        path.write_bytes(record.private_key)
    return paths


def signed(program, key, first, count, **variables):
    done = run(program, key, str(first), str(count), **variables)
    assert done.returncode == 0, done.stderr
    return [bytes.fromhex(line) for line in done.stdout.decode().split()]


def test_a_stuck_source_repeats_a_nonce_only_with_the_whole_signature(prefix, keys, tmp_path):
    program = linked(prefix, STUCK_PROGRAM, FOR_USE)
    in_child, in_parent = signed(program, keys[0], 0, 2)
    assert [in_child, in_parent] == signed(program, keys[0], 0, 1) + signed(program, keys[0], 1, 1)
    by_tree = csim_folder(tmp_path / "tree", "expand_sk", "sign_tree", "verify")
    others = [
        *signed(program, keys[1], 0, 1),
        *signed(linked(prefix, STUCK_PROGRAM, FOR_USE, "FALCONPADDED512"), keys[0], 0, 1),
        *signed(program, keys[0], 0, 1, FALCON_HLS_CSIM_DIR=str(by_tree)),
    ]
    assert len({signature[1:41] for signature in (in_child, in_parent, *others)}) == 5


def coefficients(signature):
    bits = "".join(f"{byte:08b}" for byte in signature[41:])
    codes = re.findall("(.)(.{7})(0*)1", bits)
    return [(-1) ** int(sign) * (int(low, 2) + 128 * len(high)) for sign, low, high in codes]


def deviations_along_g(private_key, signatures):
    """How far the mean signature lies along any rotation of g, or of its adjoint."""
    samples = np.array(list(map(coefficients, signatures)))
    mean = samples.mean(axis=0) / samples.std() * len(samples) ** 0.5
    fields = np.unpackbits(np.frombuffer(private_key[385:769], np.uint8)).reshape(512, 6)
    g = fields @ np.array([-32, 16, 8, 4, 2, 1])
    both = g, np.concatenate([g[:1], -g[:0:-1]])
    products = [np.convolve(mean, np.concatenate([-each, each]))[512:1024] for each in both]
    return np.abs(products).max() / np.linalg.norm(g)


@pytest.mark.parametrize("count", [200, pytest.param(10_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("package", [FOR_USE, FOR_KNOWN_ANSWERS])
def test_a_stuck_source_shows_the_key_only_without_hedging(prefix, keys, package, count):
    """Each process signs 20 messages, half of them in a forked child."""
    program = linked(prefix, STUCK_PROGRAM, package)
    signatures = [each for at in range(0, count, 20) for each in signed(program, keys[0], at, 20)]
    deviations = deviations_along_g(keys[0].read_bytes(), signatures)
    print(f"{package}, {len(signatures)} signatures: {deviations:.1f} deviations along g")
    assert (deviations < 6.5) == (package == FOR_USE)


@pytest.mark.parametrize("step", ["0", "1"])
def test_no_key_pair_comes_from_a_source_that_is_stuck_or_repeats(prefix, step):
    done = run(linked(prefix, STUCK_PROGRAM, FOR_USE), step)
    assert (done.returncode, b"DEAD_SOURCE" in done.stderr) == (1, True)


def test_without_verify_signing_is_refused_with_the_way_out(prefix, keys, tmp_path):
    program = linked(prefix, STUCK_PROGRAM, FOR_USE)
    alone = {"FALCON_HLS_CSIM_DIR": str(csim_folder(tmp_path / "alone", "sign_dyn"))}
    done = run(program, keys[0], "0", "1", **alone)
    assert (done.returncode, done.stdout) == (1, b"")
    assert b"FALCON_HLS_ALLOW_UNCHECKED_SIGNATURES=1" in done.stderr
    assert signed(program, keys[0], 0, 1, FALCON_HLS_ALLOW_UNCHECKED_SIGNATURES="1", **alone)

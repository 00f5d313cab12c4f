"""The C driver, with its register and cache hooks served by the Verilated cores."""

import ctypes
import os
import struct
import subprocess
import sys
from ctypes import CFUNCTYPE, byref, c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p

import pytest

from falcon_hls import reference
from falcon_hls.build import compiler, sources
from falcon_hls.checks import kat
from falcon_hls.spec import instances, online
from falcon_hls.spec.cores import CORES, ONLINE_CORES
from falcon_hls.spec.interface import FORMATS, SIGNATURE_SLOT_BYTES, SIZES, TOKEN_STATE_BYTES
from falcon_hls.spec.monitor import Register
from online import model
from rtl import jobs, soc

SOURCE = sources.CHECKOUT / "driver" / "falcon_hls.c"
STRICT = ("-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror")
WORKSPACE_BYTES = 1 << 18
TOKEN_BYTES = online.ONLINE_PART_OFFSET + TOKEN_STATE_BYTES
QUICK_TOKEN_KEY = 1

ADDRESSES = c_size_t * len(CORES)
CACHE_HOOK = CFUNCTYPE(None, c_void_p, c_void_p, c_size_t)
READ_HOOK = CFUNCTYPE(c_uint32, c_void_p, c_size_t)
WRITE_HOOK = CFUNCTYPE(None, c_void_p, c_size_t, c_uint32)


class Platform(ctypes.Structure):
    _fields_ = (
        *(("control", ADDRESSES), ("monitor", ADDRESSES)),
        *(("workspace", c_void_p), ("workspace_address", c_uint64), ("workspace_size", c_size_t)),
        *(("flush", CACHE_HOOK), ("invalidate", CACHE_HOOK)),
        *(("read", READ_HOOK), ("write", WRITE_HOOK), ("context", c_void_p)),
    )


class Device(ctypes.Structure):
    _fields_ = (
        *(("platform", Platform), ("cycle_limit", c_uint64), ("last_cycles", c_uint64)),
        *(("last_detail", c_uint32), ("stuck", c_int)),
    )


class Signer(ctypes.Structure):
    _fields_ = (
        *(("expanded_key", c_char_p), ("expanded_key_len", c_size_t)),
        *(("public_key", c_char_p), ("public_key_len", c_size_t)),
    )


def given(data):
    return data, c_size_t(len(data))


class Driver:
    """Each method returns the result's name, then the outputs. The workspace is a cache."""

    def __init__(self, library, system):
        self.library = library
        self.system = system
        self.device = Device()
        self.cache = bytearray(b"\xee" * WORKSPACE_BYTES)
        self.base = ctypes.addressof(ctypes.c_char.from_buffer(self.cache))
        present = [core in system.simulators for core in CORES]
        self.platform = Platform(
            tuple(instances.address(c) * on for c, on in zip(CORES, present, strict=True)),
            tuple(instances.monitor_address(core) for core in CORES),
            *(self.base, soc.DDR_ADDRESS, WORKSPACE_BYTES),
            CACHE_HOOK(lambda _, at, size: self.copy(self.cache, system.ddr, at, size)),
            CACHE_HOOK(lambda _, at, size: self.copy(system.ddr, self.cache, at, size)),
            READ_HOOK(lambda _, address: system.read(address)),
            WRITE_HOOK(lambda _, address, value: system.write(address, value)),
        )

    def copy(self, source, target, address, size):
        part = slice(address - self.base, address - self.base + size)
        target[part] = source[part]

    def call(self, name, *arguments, rooms=()):
        outputs = [(ctypes.create_string_buffer(room), c_size_t(room)) for room in rooms]
        tail = [part for data, length in outputs for part in (data, byref(length))]
        code = getattr(self.library, f"falcon_hls_{name}")(byref(self.device), *arguments, *tail)
        result = self.library.falcon_hls_result_name(code).decode()
        if result != "OK":
            assert not any(any(data.raw) for data, _ in outputs)
            return result
        return (result, *(data.raw[: size.value] for data, size in outputs)) if rooms else result

    def open(self):
        return self.call("open", byref(self.platform))

    def keygen(self, degree, seed):
        return self.call("keygen", degree, *given(seed), rooms=(2000, 3000))

    def expand(self, private_key, room=SIZES[1024].expanded_key):
        return self.call("expand", *given(private_key), rooms=(room, 2000))

    def sign(self, key, public_key, record, format="compressed", room=SIGNATURE_SLOT_BYTES):
        signer = byref(Signer(*given(key), *given(public_key)))
        inputs = *given(record.message), record.nonce, *given(record.sign_seed)
        return self.call("sign", signer, *inputs, FORMATS.index(format), rooms=(room,))

    def sign_dyn(self, private_key, record):
        inputs = *given(private_key), *given(record.message), record.nonce, *given(record.sign_seed)
        return self.call("sign_dyn", *inputs, 0, rooms=(SIGNATURE_SLOT_BYTES,))

    def presign(self, record):
        """The result's name, and the token."""
        signer = Signer(*given(reference.expand(record.private_key)), *given(record.public_key))
        token = ctypes.create_string_buffer(b"\xee" * TOKEN_BYTES, TOKEN_BYTES)
        # This key seed's first candidate is accepted.
        entropy = struct.pack("<I44x", QUICK_TOKEN_KEY) + bytes(range(136))
        return self.call("presign", byref(signer), entropy, token), token

    def sign_online(self, token, public_key, message, nonce, room=online.MAX_SIGNATURE_BYTES):
        inputs = *given(public_key), *given(message), nonce
        return self.call("sign_online", token, *inputs, rooms=(room,))

    def verify_online(self, *inputs):
        return self.call("verify_online", *(part for data in inputs for part in given(data)))

    def verify(self, record, message=None):
        inputs = record.public_key, record.message if message is None else message, record.signature
        return self.call("verify", *(part for data in inputs for part in given(data)))


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("driver") / "driver.so"
    options = ["-x", "c", "-std=c99", "-O2", *STRICT, "-shared", "-fPIC"]
    subprocess.run([*compiler.cxx(), *options, SOURCE, "-o", path], check=True)
    loaded = ctypes.CDLL(str(path))
    loaded.falcon_hls_result_name.restype = c_char_p
    return loaded


@pytest.fixture
def connect(library, preset):
    def opened(*cores):
        driver = Driver(library, soc.Soc(cores, preset))
        assert driver.open() == "OK"
        return driver

    return opened


@pytest.fixture
def record():
    return kat.records(512)[0]


def test_the_generated_header_and_page_are_current():
    script = sources.CHECKOUT / "scripts" / "generate_registers.py"
    assert subprocess.run([sys.executable, script, "--check"], check=False).returncode == 0


def test_the_header_serves_cpp():
    options = ["-x", "c++", "-std=c++11", "-fsyntax-only", *STRICT, SOURCE.with_suffix(".h")]
    assert subprocess.run([*compiler.cxx(), *options], check=False).returncode == 0


@pytest.mark.parametrize("count", [1, pytest.param(100, marks=pytest.mark.slow)])
def test_known_answers(connect, degree, count):
    driver = connect("expand_sk", "sign_tree", "verify")
    for record in kat.records(degree)[:count]:
        key = reference.expand(record.private_key)
        assert driver.expand(record.private_key) == ("OK", key, record.public_key)
        assert driver.sign(key, record.public_key, record) == ("OK", record.signature)
        assert driver.device.last_cycles == driver.system.simulators["sign_tree"].cycles
        assert driver.verify(record) == "OK"
    assert driver.verify(record, b"") == "SIGNATURE_MISMATCH"
    assert not any(driver.cache)
    assert not any(driver.system.ddr[:WORKSPACE_BYTES])


@pytest.mark.slow
def test_key_generation(connect, degree):
    seed = jobs.QUICK_KEY_SEEDS[degree]
    assert connect("keygen").keygen(degree, seed) == ("OK", *reference.keygen(degree, seed))


@pytest.mark.parametrize("count", [1, pytest.param(100, marks=pytest.mark.slow)])
def test_known_answers_from_the_private_key(connect, degree, count):
    driver = connect("sign_dyn", "verify")
    for record in kat.records(degree)[:count]:
        assert driver.sign_dyn(record.private_key, record) == ("OK", record.signature)
        assert driver.device.last_cycles == driver.system.simulators["sign_dyn"].cycles
        assert driver.system.simulators["verify"].cycles > 0
    assert driver.sign_dyn(record.private_key[:-1], record) == "BAD_KEY_LENGTH"
    assert not any(driver.cache)


def test_a_token_signs_once(connect, record):
    driver = connect("keygen", "sign_tree", "verify", *ONLINE_CORES)
    result, token = driver.presign(record)
    assert result == "OK"
    assert driver.device.last_cycles == driver.system.simulators["presign"].cycles
    job = record.public_key, record.message, record.nonce
    assert driver.sign_online(token, *job, room=2000) == "OUTPUT_TOO_SMALL"
    result, signature = driver.sign_online(token, *job)
    assert result == "OK"
    assert model.verify(record.public_key, record.message, signature)
    assert driver.verify_online(record.public_key, record.message, signature) == "OK"
    assert driver.verify_online(record.public_key, b"", signature) == "SIGNATURE_MISMATCH"
    assert not any(token.raw)
    assert driver.sign_online(token, *job) == "BAD_TOKEN_STATE"
    assert not any(driver.cache)


@pytest.mark.parametrize("result", ["FAULT", "TIMEOUT", "NO_CORE"])
def test_a_token_is_wiped_if_its_core_may_have_signed(connect, record, result):
    driver = connect("sign_online", *["verify_online"] * (result != "NO_CORE"))
    job = jobs.good_job("sign_online").arguments
    uncertified = bytes(online.ONLINE_PART_OFFSET) + job["state"]
    token = ctypes.create_string_buffer(uncertified, TOKEN_BYTES)
    if result == "TIMEOUT":
        driver.device.cycle_limit = 100
    assert driver.sign_online(token, record.public_key, bytes(50_000), job["nonce"]) == result
    assert token.raw == (uncertified if result == "NO_CORE" else bytes(TOKEN_BYTES))


def test_a_failed_presign_leaves_zeros(connect):
    for degree, expected in ((1024, "ONLINE_NEEDS_512"), (512, "NO_CORE")):
        result, token = connect("presign").presign(kat.records(degree)[0])
        assert (result, any(token.raw)) == (expected, False)


def test_programs_that_count_the_cores_address_the_default_overlay():
    header = SOURCE.with_suffix(".h").read_text()
    assert "#define FALCON_HLS_CORE_COUNT 4\n" in header
    assert "#define FALCON_HLS_INTERFACE_VERSION 0x4BF78CCCU\n" in header


def test_bad_input_is_named_and_writes_nothing(connect, record):
    driver = connect("keygen", "expand_sk")
    assert driver.keygen(256, b"seed") == "BAD_DEGREE"
    assert driver.keygen(512, bytes(1025)) == "BAD_SEED_LENGTH"
    assert driver.expand(record.private_key[:-1]) == "BAD_KEY_LENGTH"
    assert driver.expand(record.private_key, room=57343) == "OUTPUT_TOO_SMALL"
    assert driver.expand(os.urandom(WORKSPACE_BYTES)) == "BAD_WORKSPACE"
    assert driver.call("expand", None, c_size_t(1281), rooms=(57344, 897)) == "NULL_BUFFER"
    assert driver.verify(record) == "NO_CORE"


def test_a_signature_that_does_not_verify_or_fit_is_withheld(connect, record):
    driver = connect("sign_tree", "verify")
    key = reference.expand(record.private_key)
    assert driver.sign(key, kat.records(512)[1].public_key, record) == "FAULT"
    assert driver.sign(key, record.public_key, record, "ct", room=808) == "OUTPUT_TOO_SMALL"


def test_the_job_after_a_timeout_or_a_bus_error_works(connect, record):
    driver = connect("verify")
    limit, driver.device.cycle_limit = driver.device.cycle_limit, 100
    assert driver.verify(record, bytes(100_000)) == "TIMEOUT"
    driver.device.cycle_limit = limit
    assert driver.verify(record) == "OK"
    driver.system.fail_ddr()
    assert driver.verify(record) == "BUS_ERROR"
    driver.system.fail_ddr(False)
    assert driver.verify(record) == "OK"


@pytest.mark.parametrize(
    ("register", "result"),
    [
        (Register.MAGIC, "WRONG_HARDWARE"),
        (Register.CORE, "WRONG_HARDWARE"),
        (Register.VERSION, "STALE_HARDWARE"),
    ],
)
def test_other_hardware_is_refused(connect, record, register, result):
    driver = connect("verify")
    driver.system.overrides[instances.monitor_address("verify") + register] = 1
    assert driver.open() == result
    assert driver.verify(record) == "NO_CORE"

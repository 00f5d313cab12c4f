"""The C driver from Python, with its register and cache hooks served by a model of the system."""

import ctypes
import functools
import itertools
import struct
import subprocess
import tempfile
from ctypes import CFUNCTYPE, byref, c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from types import SimpleNamespace

from falcon_hls import reference
from falcon_hls.backends import csim
from falcon_hls.build import compiler, sources
from falcon_hls.spec import instances, online
from falcon_hls.spec.cores import CORES
from falcon_hls.spec.interface import FORMATS, SIGNATURE_SLOT_BYTES, SIZES, TOKEN_STATE_BYTES
from rtl import soc

SOURCE = sources.CHECKOUT / "driver" / "falcon_hls.c"
STRICT = ("-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror")
WORKSPACE_BYTES = 1 << 18
TOKEN_BYTES = online.ONLINE_PART_OFFSET + TOKEN_STATE_BYTES
# This key seed's first candidate is accepted.
QUICK_TOKEN_ENTROPY = struct.pack("<I44x", 1) + bytes(range(136))

ADDRESSES = c_size_t * len(CORES)
CACHE_HOOK = CFUNCTYPE(None, c_void_p, c_void_p, c_size_t)
READ_HOOK = CFUNCTYPE(c_uint32, c_void_p, c_size_t)
WRITE_HOOK = CFUNCTYPE(None, c_void_p, c_size_t, c_uint32)
STAMP_HOOK = CFUNCTYPE(None, c_void_p, c_void_p)


class Platform(ctypes.Structure):
    _fields_ = (
        *(("control", ADDRESSES), ("monitor", ADDRESSES)),
        *(("workspace", c_void_p), ("workspace_address", c_uint64), ("workspace_size", c_size_t)),
        *(("flush", CACHE_HOOK), ("invalidate", CACHE_HOOK)),
        *(("read", READ_HOOK), ("write", WRITE_HOOK), ("context", c_void_p)),
        *(("lock", c_void_p), ("unlock", c_void_p), ("stamp", STAMP_HOOK)),
    )


class Job(ctypes.Structure):
    _fields_ = (
        *(("is_running", c_int), ("core", c_int), ("arguments", c_void_p)),
        *(("argument_count", c_size_t), ("workspace_used", c_size_t), ("is_guarded", c_int)),
    )


class Device(ctypes.Structure):
    _fields_ = (
        *(("platform", Platform), ("cycle_limit", c_uint64), ("last_cycles", c_uint64)),
        *(("last_detail", c_uint32), ("allow_unchecked_signatures", c_int)),
        *(("stuck", c_int), ("job", Job), ("hedged_calls", c_uint64)),
        *(("workspace_holds", c_uint32), ("last_return", c_uint32)),
        *(("allowances", c_uint32 * len(CORES)), ("refusals", c_uint32)),
        ("refused_keys", ctypes.c_uint8 * 32 * 8),
    )


class Signer(ctypes.Structure):
    _fields_ = (
        *(("expanded_key", c_char_p), ("expanded_key_len", c_size_t)),
        *(("public_key", c_char_p), ("public_key_len", c_size_t)),
    )


class SignItem(ctypes.Structure):
    _fields_ = (
        *(("message", c_char_p), ("message_len", c_size_t), ("nonce", c_char_p)),
        *(("seed", c_char_p), ("seed_len", c_size_t)),
        *(("signature", c_void_p), ("signature_len", c_size_t), ("result", c_int)),
    )


@functools.cache
def load(*defines):
    """The driver and its platforms as one library."""
    folder = SOURCE.parent
    files = sorted([*folder.glob("*.c"), *folder.glob("platforms/*.c")])
    files = [word for file in files for word in ("-x", "c", file)]  # g++ forgets it after each
    options = ["-std=c99", "-O2", *STRICT, "-shared", "-fPIC", f"-I{folder}", *defines]
    with tempfile.TemporaryDirectory() as work:
        subprocess.run([*compiler.cxx(), *options, *files, "-o", f"{work}/driver.so"], check=True)
        loaded = ctypes.CDLL(f"{work}/driver.so")
    loaded.falcon_hls_result_name.restype = c_char_p
    return loaded


def csim_folder(folder, *cores):
    """Where falcon_hls_csim_open finds these cores."""
    folder.mkdir(exist_ok=True)
    for core in cores:
        (folder / f"{core}-default.so").symlink_to(csim.library_path(core))
    return folder


def condensed(key):
    """What stands for an expanded key or a token's state in C's hedging."""
    words = memoryview(key).cast("I")
    return key[:2289] + struct.pack("<QQ", sum(words), sum(itertools.accumulate(words)))


def given(data):
    return data, c_size_t(len(data or b""))


class Driver:
    """Each method returns the result's name, then the outputs. The workspace is a cache.

    Nonces and seeds go to the calls for known answers, unless `hedges` is set.
    """

    hedges = False
    tests_itself = False  # so that every job is the test's own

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

    def draw(self, name, *arguments, rooms=()):
        return self.call(name if self.hedges else f"{name}_known_answer", *arguments, rooms=rooms)

    def open(self):
        result = self.call("open", byref(self.platform))
        if not self.tests_itself:
            self.device.allowances[:] = [1 << 31] * len(CORES)
        return result

    def keygen(self, degree, seed):
        return self.draw("keygen", degree, *given(seed), rooms=(2000, 3000))

    def expand(self, private_key, room=SIZES[1024].expanded_key):
        return self.call("expand", *given(private_key), rooms=(room, 2000))

    def sign(self, key, public_key, record, format="compressed", room=SIGNATURE_SLOT_BYTES):
        signer = byref(Signer(*given(key), *given(public_key)))
        inputs = *given(record.message), record.nonce, *given(record.sign_seed)
        return self.draw("sign", signer, *inputs, FORMATS.index(format), rooms=(room,))

    def sign_dyn(self, private_key, record):
        inputs = *given(private_key), *given(record.message), record.nonce, *given(record.sign_seed)
        return self.draw("sign_dyn", *inputs, 0, rooms=(SIGNATURE_SLOT_BYTES,))

    def presign(self, record, entropy=QUICK_TOKEN_ENTROPY):
        """The result's name, and the token."""
        signer = Signer(*given(reference.expand(record.private_key)), *given(record.public_key))
        token = ctypes.create_string_buffer(b"\xee" * TOKEN_BYTES, TOKEN_BYTES)
        return self.draw("presign", byref(signer), entropy, token), token

    def sign_online(self, token, public_key, message, nonce, room=online.MAX_SIGNATURE_BYTES):
        inputs = *given(public_key), *given(message), nonce
        return self.draw("sign_online", token, *inputs, rooms=(room,))

    def verify_online(self, *inputs):
        return self.call("verify_online", *(part for data in inputs for part in given(data)))

    def verify_at(self, public_key, address, size, signature, call="verify_at"):
        place = c_uint64(address), c_size_t(size)
        return self.call(call, *given(public_key), *place, *given(signature))

    def verify(self, record, message=None):
        inputs = record.public_key, record.message if message is None else message, record.signature
        return self.call("verify", *(part for data in inputs for part in given(data)))


def on_csim(folder, cores, workspace_size=WORKSPACE_BYTES):
    """An open Driver on the platform for C simulation."""
    driver = Driver(load(), SimpleNamespace(simulators=()))
    size = (len(CORES) + 2) << 12  # of falcon_hls_csim: 4 KiB of registers a core, and the rest
    driver.system = system = ctypes.create_string_buffer(size)
    assert driver.library.falcon_hls_csim_open(system, bytes(csim_folder(folder, *cores))) == 0
    driver.cache[:] = bytes(len(driver.cache))
    driver.platform = platform = Platform.from_buffer(system)
    platform.workspace = platform.workspace_address = driver.base
    platform.workspace_size = workspace_size
    assert driver.open() == "OK"
    return driver


def name_of(result):
    return load().falcon_hls_result_name(result).decode()


def sign_many(driver, record, jobs, format="compressed", public_key=None):
    """The call's result, and each item's signature or failure. A job: message, seed, room."""
    outputs = [ctypes.create_string_buffer(room) for _, _, room in jobs]
    items = (SignItem * len(jobs))(
        *(
            SignItem(*given(message), record.nonce, *given(seed), ctypes.addressof(output), room)
            for (message, seed, room), output in zip(jobs, outputs, strict=True)
        )
    )
    key = reference.expand(record.private_key)
    signer = Signer(*given(key), *given(record.public_key if public_key is None else public_key))
    if public_key == b"":
        signer.public_key = None
    arguments = byref(signer), FORMATS.index(format), items, c_size_t(len(items))
    result = driver.draw("sign_many", *arguments)
    assert not any(driver.cache)
    pairs = list(zip(items, outputs, strict=True))
    assert not any(any(output.raw) for item, output in pairs if item.result)
    return result, [name_of(i.result) if i.result else o.raw[: i.signature_len] for i, o in pairs]

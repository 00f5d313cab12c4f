"""The C driver's latch, self-test and tests of new keys, on C simulation with injected faults."""

import ctypes
import itertools
from ctypes import byref
from types import SimpleNamespace

import pytest

from falcon_hls import kat, reference
from falcon_hls.spec import registers, self_test
from falcon_hls.spec.cores import CORES, ONLINE_CORES
from falcon_hls.spec.interface import SIGNATURE_SLOT_BYTES, Status
from flaws import ALWAYS, caught, flipped
from rtl import c_driver
from rtl.c_driver import Signer, given, sign_many

RECORD = kat.records(512)[0]
KEY = reference.expand(RECORD.private_key)
SIGNED = "OK", RECORD.signature
SEED = bytes(range(48))
FLAWS = [(caught, "CORE_FAULT"), (flipped("signature"), "FAULT")]


class Injector:
    """Stands between the driver and the platform, and notes which cores start."""

    def __init__(self, driver):
        self.started, self._flaws, self._platform = [], {}, driver.platform
        self._system = ctypes.addressof(driver.system)
        driver.device.platform.write = self._hook = c_driver.WRITE_HOOK(self._write)

    def inject(self, core, flaw, jobs=(0,)):
        self._flaws[core] = flaw, jobs, itertools.count()

    def _write(self, context, address, value):
        self._platform.write(context, address, value)
        if address not in self._platform.control[:]:
            return
        core = CORES[self._platform.control[:].index(address)]
        self.started.append(core)
        flaw, jobs, count = self._flaws.get(core, (None, (), itertools.count()))
        if next(count) in jobs:
            words = [self._platform.read(context, address + 4 * word) for word in range(48)]
            result = flaw(core, words, words[registers.RETURN // 4])
            self._platform.write(context, address + registers.RETURN, result)


@pytest.fixture
def connect(tmp_path):
    def opened(*cores, tests_itself=False, workspace=c_driver.WORKSPACE_BYTES):
        driver = c_driver.on_csim(tmp_path, cores, workspace)
        driver.tests_itself = tests_itself
        assert driver.open() == "OK"
        return driver, Injector(driver)

    return opened


def sign(driver, core="sign_tree", key=KEY, public_key=RECORD.public_key):
    if core == "sign_dyn":
        return driver.sign_dyn(RECORD.private_key, RECORD)
    return driver.sign(key, public_key, RECORD)


@pytest.mark.parametrize(("flaw", "result"), FLAWS)
@pytest.mark.parametrize("core", ["sign_tree", "sign_dyn"])
def test_a_fault_latches_until_it_is_cleared(connect, core, flaw, result):
    driver, cores = connect(core, "verify")
    cores.inject(core, flaw)
    assert [sign(driver, core), sign(driver, core)] == [result, "LATCHED"]
    assert (driver.open(), sign(driver, core)) == ("OK", "LATCHED")
    assert (driver.call("check_latches"), driver.verify(RECORD)) == ("LATCHED", "OK")
    assert driver.call("clear_fault") == driver.call("check_latches") == "OK"
    assert sign(driver, core) == SIGNED
    assert not any(driver.cache)


def test_a_key_is_refused_until_it_is_expanded_or_loaded_again(connect):
    driver, cores = connect("expand_sk", "sign_tree", "verify")
    signing, signer = ctypes.create_string_buffer(8192), Signer(*given(KEY), *given(b"key"))
    begin = "sign_begin", signing, byref(signer), RECORD.nonce, *given(b"seed"), 0
    for again in (
        lambda: driver.expand(RECORD.private_key),
        lambda: driver.library.falcon_hls_key_loaded(byref(driver.device), *given(KEY)),
    ):
        cores.inject("sign_tree", caught)
        assert (sign(driver), driver.call(*begin)) == ("CORE_FAULT", "LATCHED")
        assert driver.call("clear_fault") == "OK"
        assert sign(driver) == driver.call(*begin) == "KEY_REFUSED"
        assert sign_many(driver, RECORD, [(b"", b"s", 800)])[0] == "KEY_REFUSED"
        again()
        assert sign(driver) == SIGNED


def test_a_damaged_key_does_not_keep_a_sound_copy_from_signing(connect):
    driver, _ = connect("sign_tree", "verify")
    bad = KEY[:-3] + bytes([KEY[-3] ^ 0x10]) + KEY[-2:]
    assert (sign(driver, key=bad), driver.call("clear_fault")) == ("CORE_FAULT", "OK")
    assert (sign(driver, key=bad), sign(driver)) == ("KEY_REFUSED", SIGNED)


@pytest.mark.parametrize(("flaw", "result"), FLAWS)
@pytest.mark.parametrize("core", ["sign_tree", "sign_batch"])
def test_a_late_fault_takes_back_the_whole_batch(connect, core, flaw, result):
    driver, cores = connect(core, "verify", workspace=len(KEY) + 5000)
    cores.inject(core, flaw, [1])
    assert sign_many(driver, RECORD, [(b"m", b"seed", 800)] * 5) == (result, [result] * 5)
    assert driver.call("check_latches") == "LATCHED"


def test_a_wrong_public_key_latches_nothing_but_a_dead_verifier_does(connect):
    driver, cores = connect("sign_tree", "verify")
    for other in kat.records(512)[1].public_key, kat.records(1024)[0].public_key:
        assert sign(driver, public_key=other) == "FAULT"
        assert sign_many(driver, RECORD, [(b"", b"s", 800)] * 2, public_key=other)[0] == "FAULT"
    assert (driver.verify(RECORD, b"forged"), sign(driver)) == ("SIGNATURE_MISMATCH", SIGNED)
    cores.inject("verify", lambda *_: Status.SIGNATURE_MISMATCH, ALWAYS)
    assert [sign(driver), sign(driver)] == ["FAULT", "LATCHED"]


@pytest.mark.parametrize("core", ["sign_tree", "sign_dyn"])
def test_the_self_test_comes_first_and_after_each_interval(connect, core):
    driver, cores = connect(core, "verify", tests_itself=True)
    assert sign(driver, core) == sign(driver, core) == SIGNED
    assert cores.started[-4:] == [core, "verify"] * 2 != cores.started
    allowances, index = driver.device.allowances, CORES.index(core)
    assert allowances[index] == self_test.INTERVAL - 2
    allowances[index] = 0
    cores.inject(core, flipped("signature"))
    assert [sign(driver, core), sign(driver, core)] == ["SELF_TEST_FAILED", "LATCHED"]
    assert driver.platform.read(driver.platform.context, driver.platform.monitor[index] + 0x20) == 2
    cores.inject(core, flipped("signature"), [self_test.ANSWERS - 1])
    assert [driver.call("clear_fault") for _ in range(2)] == ["SELF_TEST_FAILED", "OK"]
    assert sign(driver, core) == SIGNED


@pytest.mark.parametrize("core", ["sign_tree", "sign_dyn", "sign_batch"])
def test_a_check_that_has_died_fails_the_self_test(connect, core):
    driver, cores = connect(core, "verify", tests_itself=True, workspace=1 << 16)
    cores.inject(core, lambda core, words, result: 666 << 8, [1])
    assert sign(driver, core) == "SELF_TEST_FAILED"


def test_a_stuck_sampler_that_blames_the_key_takes_back_the_whole_batch(connect):
    driver, cores = connect("sign_tree", "verify", workspace=len(KEY) + 5000)
    assert [sign(driver, key=bytes(len(KEY))), sign(driver)] == ["BAD_EXPANDED_KEY", SIGNED]
    cores.inject("sign_tree", lambda *_: Status.BAD_EXPANDED_KEY, ALWAYS[1:])
    failed = "SELF_TEST_FAILED"
    assert sign_many(driver, RECORD, [(b"m", b"seed", 800)] * 5) == (failed, [failed] * 5)
    assert sign(driver) == "LATCHED"


def test_a_faulty_certificate_latches_where_only_verify_online_can_see_it(connect):
    driver, cores = connect("keygen", "sign_tree", "presign", "verify_online")
    mispaired = SimpleNamespace(
        private_key=RECORD.private_key, public_key=kat.records(512)[1].public_key
    )
    assert [driver.presign(each)[0] for each in (mispaired, RECORD)] == ["FAULT", "OK"]
    cores.inject("sign_tree", flipped("signature"))
    result, token = driver.presign(RECORD)
    assert (result, any(token.raw), driver.call("check_latches")) == ("FAULT", False, "LATCHED")


@pytest.mark.parametrize(("workspace", "threads"), [(1 << 17, 43), (1 << 19, 128)])
def test_sign_batch_is_tested_on_every_thread_that_it_has_room_for(
    connect, monkeypatch, workspace, threads
):
    monkeypatch.setattr(c_driver, "WORKSPACE_BYTES", workspace)
    driver, cores = connect("sign_batch", "verify", tests_itself=True, workspace=workspace)
    cores.inject("sign_batch", flipped("signature", (threads - 1) * SIGNATURE_SLOT_BYTES + 100))
    assert sign(driver) == "SELF_TEST_FAILED"
    if threads < self_test.BATCH_THREADS:
        assert (driver.call("clear_fault"), sign(driver)) == ("OK", SIGNED)


@pytest.mark.parametrize(("flaw", "result"), FLAWS)
def test_a_latched_online_signer_spends_no_token(connect, flaw, result):
    driver, cores = connect("keygen", "sign_tree", "verify", *ONLINE_CORES)
    first, second, third = (driver.presign(RECORD)[1] for _ in range(3))
    job = b"message", RECORD.nonce
    assert driver.sign_online(first, kat.records(512)[1].public_key, *job) == "FAULT"
    cores.inject("sign_online", flaw)
    assert (driver.sign_online(second, RECORD.public_key, *job), any(second.raw)) == (result, False)
    assert driver.sign_online(third, RECORD.public_key, *job) == "LATCHED"
    assert driver.call("clear_fault") == "OK"
    assert driver.sign_online(third, RECORD.public_key, *job)[0] == "OK"


@pytest.mark.parametrize(
    ("testers", "degree"),
    [
        (["expand_sk", "sign_tree", "verify"], 1024),
        (["expand_sk", "sign_batch", "verify"], 512),
        (["sign_dyn", "verify"], 512),
        (["expand_sk"], 512),
    ],
)
def test_a_new_pair_is_tested_as_far_as_the_overlay_can(connect, testers, degree):
    driver, cores = connect("keygen", *testers, workspace=1 << 17)
    driver.hedges = True
    assert driver.keygen(degree, SEED) == ("OK", *reference.keygen(degree, SEED))
    assert cores.started == ["keygen", *testers]
    for half in ("public_key", "private_key") if degree == 512 else ():
        cores.inject("keygen", flipped(half))
        assert driver.keygen(degree, SEED) == "FAULT"
    assert (driver.call("check_latches"), any(driver.cache)) == ("OK", False)


@pytest.mark.parametrize("run", [0, 1])
def test_what_is_kept_is_made_twice(connect, run):
    driver, cores = connect("keygen", "expand_sk", "sign_tree", "verify", "presign")
    for flaw in flipped("expanded_key", 50_000), flipped("public_key"), lambda *_: 12:
        cores.inject("expand_sk", flaw, [run])
        assert driver.expand(RECORD.private_key) == "FAULT"
    cores.inject("presign", flipped("state"), [run])
    result, token = driver.presign(RECORD)
    assert (result, any(token.raw), any(driver.cache)) == ("FAULT", False, False)


def test_a_program_for_sign_dyn_alone_can_leave_the_long_keys_out(connect):
    driver, _ = connect("sign_dyn", "sign_tree", "verify", tests_itself=True)
    driver.library = c_driver.load("-DFALCON_HLS_ONLY_SIGN_DYN", "-O0")
    assert (sign(driver, "sign_dyn"), sign(driver)) == (SIGNED, "NO_CORE")

"""The `board` backend on the real `pynq` package, with Verilated cores behind it."""

import gc
import itertools
import os
import random
from concurrent.futures import ThreadPoolExecutor

import pynq
import pytest
from pynq.pl_server import global_state

import cuts
from board.overlay_description import write_overlay
from board.simulated_device import IO_PLL_AT_1000_MHZ, SimulatedDevice
from falcon_hls import ExpandedKey, Falcon, FaultError, cli, kat, reference
from falcon_hls.backends import board_lock
from falcon_hls.hardware.job import Job
from falcon_hls.hardware.workspace import Workspace
from falcon_hls.spec import instances, self_test
from falcon_hls.spec.cores import DEFAULT_CORES, ONLINE_CORES
from falcon_hls.spec.errors import BusError, BusyError, CoreTimeoutError, SetupError
from falcon_hls.spec.monitor import Flag, Register
from rtl import jobs, soc

SIGNING_CORES = ("expand_sk", "sign_tree", "verify")
VERIFY_MONITOR = instances.monitor_address("verify")


@pytest.fixture(scope="session")
def zynq():
    """pynq remembers its first device, so there is one for all tests."""
    pynq.Device.active_device = device = SimulatedDevice()
    return device


@pytest.fixture
def overlay(zynq, tmp_path, preset, monkeypatch):
    monkeypatch.setattr(board_lock, "PATH", tmp_path / "lock")
    global_state.clear_global_state()

    def load(*cores, **options):
        zynq.plug(soc.Soc(cores, preset))
        return write_overlay(tmp_path, cores, **options)

    return load


@pytest.fixture
def verifier(overlay):
    with Falcon("board", overlay=overlay("verify"), stop_seconds=0.5) as device:
        yield device


def test_a_fault_outlasts_its_device_but_not_the_bitstream(overlay):
    bitstream, public_key = overlay("sign_tree"), self_test.data()["public_key"]
    for key, words in (
        (self_test.damaged_expanded_key(), "by its check BALANCE"),
        (self_test.data()["expanded_key"], "has had a fault"),
    ):
        device = Falcon("board", overlay=bitstream, verify_signatures=False, self_test=False)
        with device, pytest.raises(FaultError, match=words):
            device.sign(ExpandedKey(key, public_key), b"")
    with Falcon("board", overlay=bitstream, reprogram=True) as device:
        assert device.clear_fault() == []


def verifies(device, count=0):
    record = kat.records(512)[count]
    return device.verify(record.public_key, record.message, record.signature)


@pytest.mark.parametrize("count", [2, pytest.param(100, marks=pytest.mark.slow)])
def test_known_answers(zynq, overlay, degree, count):
    with Falcon("board", overlay=overlay(*SIGNING_CORES)) as device:
        assert device.backend.clock_mhz == pytest.approx(187.5, abs=0.01)
        for record in kat.records(degree)[:count]:
            key = device.expand(record.private_key)
            assert key.tobytes() == reference.expand(record.private_key)
            signature = device.sign(key, record.message, record.nonce, record.sign_seed)
            assert signature == record.signature
            assert device.last_cycles == zynq.system.simulators["sign_tree"].cycles
            assert device.verify(record.public_key, record.message, signature)
            assert zynq.system.ddr == bytes(soc.DDR_BYTES), "a buffer was not wiped"
    assert not zynq.allocated


@pytest.mark.slow
def test_key_generation(overlay, degree):
    record = kat.records(degree)[0]
    with Falcon("board", overlay=overlay(*DEFAULT_CORES)) as device:
        assert device.keygen(degree, record.key_seed) == (record.public_key, record.private_key)


@pytest.mark.parametrize("count", [1, pytest.param(100, marks=pytest.mark.slow)])
def test_known_answers_from_the_private_key(zynq, overlay, degree, count):
    with Falcon("board", overlay=overlay("verify", "sign_dyn")) as device:
        for record in kat.records(degree)[:count]:
            job = record.private_key, record.message, record.nonce, record.sign_seed
            assert device.sign(*job, method="dyn") == record.signature
            assert device.last_cycles == zynq.system.simulators["sign_dyn"].cycles
            assert zynq.system.ddr == bytes(soc.DDR_BYTES), "a buffer was not wiped"


def test_verify_lite_alone(overlay):
    record = kat.records(512)[0]
    with Falcon("board", overlay=overlay("verify_lite")) as device:
        assert verifies(device)
        assert not device.verify(record.public_key, bytes(3000), record.signature)


@pytest.mark.parametrize("core", ONLINE_CORES)
def test_an_online_core_alone(zynq, overlay, core):
    with Falcon("board", overlay=overlay(core)) as device:
        result = jobs.run(device, core, jobs.good_job(core))
        assert result.cycles == zynq.system.simulators[core].cycles
        assert zynq.system.ddr == bytes(soc.DDR_BYTES), "a buffer was not wiped"


@pytest.mark.slow
def test_a_token_from_its_key_to_its_verdict(overlay):
    with Falcon("board", overlay=overlay("keygen", "sign_dyn", *ONLINE_CORES)) as device:
        public_key, key = device.keygen_certifying(b"long-term")
        signature = device.sign_online(device.presign(key, b"token", method="dyn"), b"message")
        assert device.verify_online(public_key, b"message", signature)
        assert not device.verify_online(public_key, b"another", signature)


def test_messages_around_the_size_at_which_pynq_has_cut_transfers(overlay):
    record = kat.records(512)[0]
    with Falcon("board", overlay=overlay(*SIGNING_CORES)) as device:
        key = device.expand(record.private_key)
        for size in (16383, 16384, 65537):
            job = random.Random(size).randbytes(size), record.nonce, record.sign_seed
            assert device.sign(key, *job) == reference.sign(record.private_key, *job)


def test_jobs_through_one_cached_buffer_get_their_own_results(zynq, overlay):
    with Falcon("board", overlay=overlay("expand_sk")) as device:
        jobs.run(device, "expand_sk", jobs.good_job("expand_sk", variant=0))
        buffers = dict(zynq.allocated)
        jobs.run(device, "expand_sk", jobs.good_job("expand_sk", variant=1))
        assert zynq.allocated == buffers


@pytest.mark.parametrize("step", ["flush", "invalidate"])
def test_the_simulated_cache_shows_missing_maintenance(zynq, overlay, monkeypatch, step):
    monkeypatch.setattr(zynq, step, lambda *arguments: None)
    with Falcon("board", overlay=overlay("expand_sk")) as device, pytest.raises(AssertionError):
        jobs.run(device, "expand_sk", jobs.good_job("expand_sk"))


def test_threads_and_two_devices_share_the_cores(verifier):
    with Falcon("board", overlay=verifier.backend.bitstream) as other:

        def job(count):
            record = kat.records(512)[count]
            message = record.message + b"?" * (count % 3 == 0)
            return (verifier, other)[count % 2].verify(record.public_key, message, record.signature)

        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(job, range(24))) == [count % 3 != 0 for count in range(24)]


def test_a_second_device_waits_with_a_limit(verifier):
    with Falcon("board", overlay=verifier.backend.bitstream, lock_seconds=0.05) as other:
        bus = verifier.backend.bus("verify")
        bus.lock()
        with pytest.raises(BusyError):
            verifies(other)
        bus.unlock()
        assert verifies(verifier) and verifies(other)


@pytest.mark.parametrize("cycles", [300, 100_000])
def test_what_a_dead_process_left_is_stopped_and_wiped(zynq, verifier, monkeypatch, cycles):
    """Its job, on a good signature, is running or has ended. Only its lock is gone."""
    record, bus = kat.records(512)[0], verifier.backend.bus("verify")
    dead = Job("verify", jobs.good_job("verify").arguments)
    dead.bus, workspace = bus, Workspace(verifier.backend.allocate)
    dead.load(workspace, verifier.backend.address_of)
    dead.admit()
    dead.start()
    zynq.system.simulators["verify"].run(cycles)
    starts, write = [], zynq.system.write

    def noted(address, value):
        starts.extend([value] * (address == instances.address("verify")))
        write(address, value)

    monkeypatch.setattr(zynq.system, "write", noted)
    assert not verifier.verify(record.public_key, b"forged", record.signature)
    assert len(starts) == 2, "an empty job wipes the core first"


def test_a_buffer_that_the_cores_cannot_reach_is_refused(zynq, verifier, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(SetupError, match=r"0x7ffff000, .* 2 GiB"):
        patch.setattr(soc, "DDR_ADDRESS", 0x7FFF_F000)
        verifies(verifier)
    assert not zynq.allocated
    assert verifies(verifier)


def test_selftest_checks_each_instance_and_the_clock(overlay, monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("FALCON_HLS_OVERLAY", str(overlay("verify", "verify_1")))
    options = ["--backend=board", "--count=1", "--degree=512", f"--out={tmp_path / 'out.zip'}"]
    assert cli.main(["selftest", *options]) == 0
    shown = capsys.readouterr().out
    assert "pass  verify_1        Falcon-512 answers" in shown
    assert "built for 187.5 MHz, set to 187.5" in shown


def test_the_call_after_a_timeout_works(verifier):
    record = kat.records(512)[0]
    verifier.driver.cycle_limit = 100
    with pytest.raises(CoreTimeoutError, match="verify is not done after 100 cycles"):
        verifier.verify(record.public_key, bytes(100_000), record.signature)
    verifier.driver.cycle_limit = None
    assert verifies(verifier)


def test_the_call_after_a_bus_error_works(zynq, verifier):
    zynq.system.fail_ddr()
    with pytest.raises(BusError, match="answered a read"):
        verifies(verifier)
    zynq.system.fail_ddr(False)
    assert verifies(verifier)


@pytest.mark.parametrize("polls", [{0}, {1}, {1, 2}, {1, 3}, {2, 4}])
def test_the_call_after_ctrl_c_works(zynq, verifier, polls):
    """The second Ctrl-C falls into the recovery from the first."""
    counter = itertools.count()

    def interrupt():
        if next(counter) in polls:
            raise KeyboardInterrupt

    record = kat.records(512)[0]
    zynq.system.on_poll = interrupt
    with pytest.raises(KeyboardInterrupt):
        verifier.verify(record.public_key, bytes(50_000), record.signature)
    zynq.system.on_poll = None
    assert verifies(verifier)


def test_a_core_that_cannot_be_stopped_keeps_its_buffers(zynq, overlay):
    device = Falcon("board", overlay=overlay("verify"), stop_seconds=0.05)
    assert verifies(device)
    buffers = dict(zynq.allocated)
    polls = itertools.count()

    def hang_after_the_start():
        if next(polls):
            zynq.system.overrides[VERIFY_MONITOR + Register.STATUS] = Flag.RUNNING | Flag.STOPPING

    zynq.system.on_poll = hang_after_the_start
    device.driver.cycle_limit = 100
    for attempt in (verifies, Falcon.close):
        with pytest.raises(CoreTimeoutError, match="cannot be stopped"):
            attempt(device)
    del device
    gc.collect()
    assert zynq.allocated == buffers


def test_too_little_contiguous_memory_is_named(verifier):
    record = kat.records(512)[0]
    with pytest.raises(SetupError, match="contiguous memory"):
        verifier.verify(record.public_key, bytes(soc.DDR_BYTES), record.signature)
    assert verifies(verifier)


def test_an_absent_core_is_named(verifier):
    with pytest.raises(SetupError, match=r'without the core keygen.*CORES="keygen verify"'):
        verifier.keygen()
    with pytest.raises(SetupError, match=r'without the core sign_dyn.*CORES="verify sign_dyn"'):
        verifier.sign(kat.records(512)[0].private_key, b"", method="dyn")


@pytest.mark.parametrize(
    ("register", "message"),
    [
        (Register.MAGIC, "has no monitor"),
        (Register.VERSION, "falcon.bit is stale: it has interface version 0x00000001"),
        (Register.CORE, "has another core"),
    ],
)
def test_other_hardware_is_named(zynq, overlay, register, message):
    bitstream = overlay("verify")
    zynq.system.overrides[VERIFY_MONITOR + register] = 1
    with pytest.raises(SetupError, match=message):
        Falcon("board", overlay=bitstream)


def test_a_broken_overlay_is_named(overlay):
    def refused(bitstream, message):
        with pytest.raises(SetupError, match=message):
            Falcon("board", overlay=bitstream)

    refused(overlay(), "has none of")
    bitstream = overlay("verify", monitors=False)
    refused(bitstream, "has no monitor for verify")
    description = bitstream.with_suffix(".hwh")
    description.write_text(description.read_text()[:500])
    refused(bitstream, "cannot open")
    description.unlink()
    refused(bitstream, "needs its description")
    bitstream.unlink()
    refused(bitstream, "no overlay at")


def test_a_rebuilt_overlay_runs_with_its_own_cores_and_clock(zynq, overlay):
    """PYNQ 3.0.1 takes the previous description for the new bitstream's."""
    Falcon("board", overlay=overlay("expand_sk", divider=5)).close()
    with Falcon("board", overlay=overlay("verify", divider=8)) as device:
        assert zynq.downloads == 1
        assert pynq.Clocks.fclk0_mhz == pytest.approx(187.5, abs=0.01)
        assert "verify" in device.backend.overlay.ip_dict
        assert not device.backend.has_core("expand_sk")
        assert verifies(device)


def test_a_loaded_overlay_is_not_loaded_again(zynq, verifier, tmp_path):
    def downloads_after_opening(**options):
        Falcon("board", overlay=verifier.backend.bitstream, **options).close()
        return zynq.downloads

    assert downloads_after_opening() == 1
    assert downloads_after_opening(reprogram=True) == 2
    (tmp_path / "other").mkdir()
    pynq.Overlay(str(write_overlay(tmp_path / "other", ["keygen"])))
    assert downloads_after_opening() == 4


def test_an_overlay_in_use_is_not_replaced(zynq, verifier, tmp_path):
    (tmp_path / "other").mkdir()
    other = write_overlay(tmp_path / "other", ["verify"], divider=10)
    with pytest.raises(BusyError, match="another overlay is in use"):
        Falcon("board", overlay=other)
    assert zynq.downloads == 1 and verifies(verifier)
    verifier.close()
    with Falcon("board", overlay=other) as device:
        assert zynq.downloads == 2 and verifies(device)


def test_another_pll_never_makes_the_clock_too_fast(zynq, overlay):
    bitstream = overlay("verify")
    zynq.words |= IO_PLL_AT_1000_MHZ  # whose nearest clock to 187.5 MHz is 200
    with Falcon("board", overlay=bitstream) as device:
        assert device.backend.clock_mhz == pytest.approx(166.67, abs=0.01)


def test_a_clock_that_stays_too_fast_is_refused(overlay, monkeypatch):
    monkeypatch.setattr(type(pynq.Clocks), "fclk0_mhz", property(lambda _: 300, lambda *_: None))
    with pytest.raises(SetupError, match=r"stays at 300.0 MHz, but .* was built for 187.5 MHz"):
        Falcon("board", overlay=overlay("verify"))


def test_a_user_who_is_not_root_is_told(overlay, monkeypatch):
    def refuse(*arguments):
        raise PermissionError

    bitstream = overlay("verify")
    monkeypatch.setattr(os, "open", refuse)
    with pytest.raises(SetupError, match="needs root"):
        Falcon("board", overlay=bitstream)


def test_a_batch_is_spread_over_the_instances(zynq, overlay):
    record = kat.records(512)[0]
    bitstream = overlay("verify", "verify_1")
    with Falcon("board", overlay=bitstream) as device:
        messages = [record.message, b"", record.message, record.message]
        valid = device.verify_many(record.public_key, messages, [record.signature] * 4)
        assert valid == [True, False, True, True]
        assert all(simulator.cycles for simulator in zynq.system.simulators.values())
    with pytest.raises(SetupError, match=r'without the core verify_2.*CORES="verify:3"'):
        Falcon("board", overlay=bitstream, cores="verify:3")


@pytest.mark.parametrize("method", ["tree", "dyn"])
def test_any_cut_gives_the_references_signature(zynq, overlay, method):
    with Falcon("board", overlay=overlay(f"sign_{method}", "verify")) as device:
        cuts.check_cuts(device, kat.records(512)[0], method, 1)
        assert zynq.system.ddr == bytes(soc.DDR_BYTES), "a buffer was not wiped"


def test_the_streams_of_two_devices_interleave(verifier):
    """Their locks keep them apart as those of two processes."""
    record, message = kat.records(512)[0], random.Random(0).randbytes(1000)
    signature = reference.sign(record.private_key, message, record.nonce, record.sign_seed)
    with Falcon("board", overlay=verifier.backend.bitstream) as other, cuts.without_gathering():
        right, wrong = (each.verifier(record.public_key, signature) for each in (verifier, other))
        for start in range(0, 1000, 250):
            right.update(message[start : start + 250])
            wrong.update(bytes(250))
        assert (right.finish(), wrong.finish()) == (True, False)

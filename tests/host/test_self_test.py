"""The signers' self-test, and the tests of new keys and tokens."""

import subprocess
import sys

import pytest

from falcon_hls import ExpandedKey, Falcon, FaultError, FormatError, Status, reference
from falcon_hls.build import sources
from falcon_hls.checks.jobs import QUICK_KEY_SEEDS
from falcon_hls.hardware.job import Job
from falcon_hls.ops import self_test, signing
from falcon_hls.spec import self_test as known
from falcon_hls.spec.interface import SIGNATURE_SLOT_BYTES
from flaws import ALWAYS, caught, flipped, inject

SEED = QUICK_KEY_SEEDS[512]


@pytest.fixture
def tested(csim):
    csim.self_test = None
    return csim


@pytest.fixture
def key(record):
    return ExpandedKey(reference.expand(record.private_key), record.public_key)


@pytest.fixture
def log(monkeypatch):
    """Each job of a signer: a known answer's turn, "damaged", or the number of a user's items."""
    entries, start = [], Job.start

    def noted(job):
        if isinstance(job, self_test.DamagedKey):
            entries.append("damaged")
        elif isinstance(job, self_test.KnownAnswers):
            entries.append(f"turn {job._turns[0]}")
        elif job.core.startswith("sign_"):
            entries.append(job._values.get("item_count", 1))
        start(job)

    monkeypatch.setattr(Job, "start", noted)
    return entries


def test_the_known_answers_are_the_references():
    script = sources.CHECKOUT / "scripts" / "generate_self_test.py"
    assert subprocess.run([sys.executable, script, "--check"], check=False).returncode == 0


def test_one_answer_comes_first_and_another_after_each_interval(tested, key, log, monkeypatch):
    for module in known, signing:
        monkeypatch.setattr(module, "INTERVAL", 4)
    for count in 1, 3, 6:
        tested.sign_many(key, [b""] * count)
    Falcon(tested.backend).sign(key, b"")
    first, second, third = ([f"turn {turn}", "damaged"] for turn in range(3))
    assert log == [*first, 1, 3, *second, 4, *third, 2, *second, 1]


def test_sign_batch_counts_waves_and_tests_its_last_thread(key, log, monkeypatch):
    monkeypatch.setattr(known, "INTERVAL", 2)
    last_slot = (known.BATCH_THREADS - 1) * SIGNATURE_SLOT_BYTES
    with Falcon("csim", cores="sign_batch verify") as device:
        for count in 3, 3:
            device.sign_many(key, [b""] * count, method="batch")
        inject(device, "sign_batch", flipped("signature", last_slot + 100))
        with pytest.raises(FaultError, match="sign_batch has failed its self-test"):
            device.sign(key, b"", method="batch")
    assert log[:5] == ["turn 0", "damaged", 3, 3, "turn 1"]


@pytest.mark.parametrize("flaw", [caught, flipped("signature")])
@pytest.mark.parametrize("method", ["tree", "dyn"])
def test_a_wrong_answer_on_any_instance_latches(record, method, flaw):
    core = f"sign_{method}"
    with Falcon("csim", cores=f"expand_sk {core}:2", verify_signatures=False) as device:
        inject(device, f"{core}_1", flaw)
        with pytest.raises(FaultError, match=f"{core}_1 has failed its self-test"):
            device.sign(record.private_key, b"", method=method)
        assert device.backend.bus(core).has_fault()


@pytest.mark.parametrize("method", ["tree", "dyn", "batch"])
def test_a_check_that_has_died_fails_the_self_test(tested, record, method):
    def lenient(core, words, result):
        return 666 << 8 if result & 0xFF == Status.CORE_FAULT else result

    inject(tested, f"sign_{method}", lenient, ALWAYS)
    with pytest.raises(FaultError, match="does not catch a damaged key"):
        tested.sign(record.private_key, b"", method=method)


@pytest.mark.parametrize("method", ["tree", "dyn"])
def test_a_stuck_sampler_that_blames_the_key_latches_at_once(tested, record, method):
    with pytest.raises(FormatError, match="corrupt"):
        tested.sign(ExpandedKey(bytes(57344), record.public_key), b"")
    tested.sign(record.private_key, b"", method=method)
    inject(tested, f"sign_{method}", lambda *_: Status.BAD_EXPANDED_KEY, ALWAYS)
    with pytest.raises(FaultError, match="failed its self-test"):
        tested.sign(record.private_key, b"", method=method)
    assert tested.backend.bus(f"sign_{method}").has_fault()


def test_clearing_takes_every_answer_and_blames_no_key(tested, key, log):
    inject(tested, "sign_tree", caught)
    with pytest.raises(FaultError, match="self-test"):
        tested.sign(key, b"")
    inject(tested, "sign_tree", flipped("signature"), [30])
    with pytest.raises(FaultError, match="known answer 31 is wrong, so it stays latched"):
        tested.clear_fault()
    log.clear()
    assert tested.clear_fault() == ["sign_tree"]
    tested.sign(key, b"")
    assert sorted(log[:-1]) == sorted(["damaged", *(f"turn {turn}" for turn in range(32))])


@pytest.mark.parametrize("tiles", range(1, known.MOST_TILES + 1))
def test_clearing_brings_every_answer_to_each_tile(tiles):
    jobs = list(self_test.in_full("sign_batch", "sign_batch"))
    for tile in range(tiles):
        turns = {turn % known.ANSWERS for job in jobs for turn in job._turns[tile::tiles]}
        assert len(turns) == known.ANSWERS


def test_a_watched_job_is_the_callers_own(tested, key, log):
    with tested.backend.samples("sign_tree") as samples:
        tested.sign(key, b"", bytes(40), b"seed")
    tested.sign(key, b"")
    assert (len(samples), log) == (1024, [1, "turn 0", "damaged", 1])


def test_on_rtl_it_runs_when_asked_for_and_its_cycles_do_not_count(preset, key, log):
    with Falcon("rtl", preset=preset, verify_signatures=False) as device:
        device.sign(key, b"", bytes(40), b"seed")
        alone, device.self_test = device.last_cycles, True
        device.sign(key, b"", bytes(40), b"seed")
        assert device.last_cycles == device.backend.simulator("sign_tree").cycles == alone
    assert log == [1, "turn 0", "damaged", 1]


# New keys and tokens


@pytest.mark.parametrize(
    ("cores", "testers"),
    [
        ("expand_sk sign_tree sign_dyn verify", ["expand_sk", "sign_tree", "verify"]),
        ("sign_tree sign_dyn verify", ["sign_dyn", "verify"]),
        ("expand_sk sign_batch verify", ["expand_sk", "sign_batch", "verify"]),
        ("expand_sk sign_tree", ["expand_sk"]),
        ("sign_tree verify", []),
    ],
)
def test_a_new_pair_is_tested_as_far_as_the_overlay_can(started, cores, testers):
    with Falcon("csim", cores=f"keygen {cores}", self_test=False) as device:
        assert device.keygen(512, SEED) == reference.keygen(512, SEED)
        assert started == ["keygen", *testers]
        for half in ("public_key", "private_key") if testers else ():
            inject(device, "keygen", flipped(half))
            with pytest.raises(FaultError, match="new key pair failed its test"):
                device.keygen(512, SEED)
        assert device.clear_fault() == []


def test_a_certifying_pair_is_tested_too(csim):
    inject(csim, "keygen", flipped("private_key"))
    with pytest.raises(FaultError, match="new key pair failed its test"):
        csim.keygen_certifying(b"certifying")


@pytest.mark.parametrize("run", [0, 1])
@pytest.mark.parametrize(
    "flaw", [flipped("expanded_key", 50_000), flipped("public_key"), lambda *_: 12]
)
def test_an_expansion_that_is_kept_runs_twice(csim, record, flaw, run):
    inject(csim, "expand_sk", flaw, [run])
    with pytest.raises(FaultError, match="two different results"):
        csim.expand(record.private_key)


@pytest.mark.parametrize(
    ("core", "flaw", "jobs"),
    [("presign", flipped("state"), [0]), ("presign", caught, ALWAYS), ("keygen", caught, [0])],
)
def test_a_fault_gives_no_token(csim, certifying, core, flaw, jobs):
    inject(csim, core, flaw, jobs)
    with pytest.raises(FaultError, match="withheld"):
        csim.presign(certifying[1], b"token")

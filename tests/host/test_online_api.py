"""Online/offline signing through the API. The store has tests of its own."""

import base64
from pathlib import Path

import pytest

from falcon_hls import (
    CertifyingKey,
    CertifyingPublicKey,
    CoreError,
    Falcon,
    FaultError,
    FormatError,
    SetupError,
    Token,
    TokenError,
    TokenStore,
    reference,
)
from falcon_hls.backends.csim import CsimBackend
from falcon_hls.formats import envelope
from falcon_hls.hardware.job import Job
from falcon_hls.ops.hedging import Hedge
from falcon_hls.ops.online.store import HEADER_BYTES
from falcon_hls.spec import online as format
from falcon_hls.spec.interface import TOKEN_STATE_BYTES
from online import cases

STORED = Path(__file__).with_name("stored")


@pytest.fixture
def token(csim, certifying):
    return csim.presign(certifying[1], b"token")


@pytest.fixture
def store(tmp_path, token):
    made = TokenStore(tmp_path / "store", token.public_key)
    made.add(token)
    return made


@pytest.fixture(scope="module")
def signature(certifying, preset):
    with Falcon("csim", preset=preset) as device:
        return device.sign_online(device.presign(certifying[1], b"token"), b"message", bytes(40))


@pytest.mark.parametrize(
    ("method", "signers"), [("tree", ["expand_sk", "sign_tree"]), ("dyn", ["sign_dyn"])]
)
def test_each_step_runs_on_its_cores(csim, certifying, started, method, signers):
    public_key, key = certifying
    csim.check = True
    token = csim.presign(key.dumps(), method=method)
    assert started == ["keygen", *signers, "verify", "presign", "presign"]
    started.clear()
    signature = csim.sign_online(token, b"message")
    assert started == ["sign_online", "verify_online"]
    assert csim.verify_online(public_key, b"message", signature) is True
    assert csim.verify_online(public_key.dumps(), b"other", signature) is False
    prefix, ephemeral_key, certificate, _ = format.split(signature)
    assert prefix == b"FALCON-ONLINE-v1"
    assert reference.verify(public_key._encoded, prefix + ephemeral_key, certificate)
    assert not reference.verify(public_key._encoded, ephemeral_key, certificate)
    with pytest.raises(TokenError, match="spent"):
        csim.sign_online(token, b"message")


def test_rtl_signs_alike_and_counts_the_named_core(certifying, token, signature, preset):
    with Falcon("rtl", preset=preset) as device:
        state = bytes(token._unspent[0][format.ONLINE_PART_OFFSET :])
        job = {"state": state, "message": b"message", "nonce": bytes(40), "signature": 848}
        assert device.sign_online(token, b"message", bytes(40)) == signature
        assert device.last_cycles == device.driver.run("sign_online", **job).cycles
        assert device.verify_online(certifying[0], b"message", signature)
        assert device.last_cycles > 0


def test_every_seed_is_separate(csim, certifying, monkeypatch):
    seeds, load = [], Job.load

    def noted(job, *arguments):
        values = job._values
        if "entropy" in values:
            seeds.extend([values["entropy"][:40], values["entropy"][48:88]])
        seeds.extend([values["seed"][:40]] if "seed" in values else [])
        load(job, *arguments)

    monkeypatch.setattr(Job, "load", noted)
    assert csim.keygen(512, b"seed")[0] != csim.keygen_certifying(b"seed")[0]._encoded
    for seed in b"seed", None, None:
        csim.presign(certifying[1], seed)
    assert len(set(seeds)) == len(seeds) - 3 == 2 * 3 + 3 * 4  # each mask is drawn twice
    csim.presign(certifying[1], b"seed", "dyn")
    assert len(set(seeds)) == 2 * 3 + 3 * 4 + 2  # the same key and masks, and another certificate


@pytest.mark.parametrize("stored", [False, True])
def test_the_two_key_types_never_mix(csim, certifying, record, started, stored):
    public, private = (key.dumps() for key in certifying) if stored else certifying
    for call, cause in [
        (lambda: csim.sign(private, b""), "it is a certifying private key .* nothing else"),
        (lambda: csim.sign(private, b"", method="dyn"), "it is a certifying private key"),
        (lambda: csim.sign_many(private, []), "it is a certifying private key"),
        (lambda: csim.expand(private), "it is a certifying private key"),
        (lambda: csim.verify(public, b"", b""), "it is a certifying public key"),
        (lambda: csim.presign(record.private_key), "Falcon-512 private key.*keygen --certifying"),
        (lambda: csim.presign(public), "looks like a certifying public key"),
        (lambda: csim.verify_online(record.public_key, b"", b""), "Falcon-512 public key"),
        (lambda: csim.verify_online(private, b"", b""), "looks like a certifying private key"),
    ]:
        with pytest.raises(FormatError, match=cause):
            call()
    with pytest.raises(TypeError, match="takes a Token from presign"):
        csim.sign_online(private, b"")
    assert started == []


def test_the_two_signature_types_never_mix(csim, certifying, record, signature):
    fields = format.split(signature)
    for key in certifying[0]._encoded, fields.ephemeral_public_key:
        whole, part = csim.verdicts(key, [b"message"] * 2, [signature, fields.online_part])
        assert not whole and not part
        assert "online/offline signature, which is not standard Falcon" in whole.reason
    standard = reference.sign(certifying[1]._encoded, b"message", bytes(40), b"seed")
    (verdict,) = csim.verdicts_online(certifying[0], [b"message"], [standard])
    assert not verdict and "a standard Falcon-512 signature" in verdict.reason


def flip(data, position):
    return data[:position] + bytes([data[position] ^ 1]) + data[position + 1 :]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda sig: b"", "it is empty"),
        (lambda sig: sig[:100], "truncated"),
        (lambda sig: sig[:-1], "truncated"),
        (lambda sig: sig * 9, "bytes follow"),
        (lambda sig: flip(sig, 0), "lacks the prefix FALCON-ONLINE-v1"),
        (lambda sig: flip(sig, 15), "a version other than"),
        (lambda sig: flip(sig, format.CERTIFICATE_OFFSET), "its certificate is malformed"),
        (lambda sig: flip(sig, format.CERTIFICATE_OFFSET + 1), "not certified by this key"),
        (lambda sig: flip(sig, format.ONLINE_PART_OFFSET), "the header 0xB9"),
        (lambda sig: flip(sig, format.ONLINE_PART_OFFSET + 1), "not a signature of this message"),
    ],
)
def test_a_rejection_has_its_reason(csim, certifying, signature, change, reason):
    bad, good = csim.verdicts_online(
        certifying[0], [b"message"] * 2, [change(signature), signature]
    )
    assert (bool(bad), bool(good)) == (False, True)
    assert reason in bad.reason


def test_falcon_1024_is_refused(csim, record_1024):
    with pytest.raises(FormatError, match="for Falcon-512 only, not for 1024"):
        csim.keygen_certifying(degree=1024)
    with pytest.raises(FormatError, match="for Falcon-512 only, not for 1024"):
        CertifyingPublicKey.loads(envelope.CERTIFYING_PUBLIC_KEY.seal(1024, record_1024.public_key))


def test_stored_keys_are_checked_and_reprs_are_short(certifying):
    for key in certifying:
        stored = key.dumps()
        assert type(key).loads(stored).dumps() == stored
        assert len(repr(key)) < 70
        for damaged, cause in (
            (flip(stored, 9), "newer"),
            (flip(stored, 99), "digest"),
            (b"", "empty"),
        ):
            with pytest.raises(FormatError, match=cause):
                type(key).loads(damaged)


def test_an_error_known_beforehand_spends_no_token(csim, store, oversized, only_cores, monkeypatch):
    def fails(error, *job):
        with pytest.raises(error):
            csim.sign_online(store, *job)
        assert len(store) == 1

    def no_memory(backend, size):
        raise SetupError("no contiguous memory")

    fails(FormatError, oversized)
    fails(TypeError, "text")
    fails(FormatError, b"", b"short nonce")
    with monkeypatch.context() as patch:
        patch.setattr(CsimBackend, "allocate", no_memory)
        fails(SetupError, bytes(1 << 20))
    only_cores("verify_online")
    fails(SetupError, b"")
    only_cores("sign_online")
    fails(SetupError, b"")
    csim.verify_signatures = False
    csim.close()
    fails(SetupError, b"")


def test_the_token_has_left_the_disk_when_the_core_starts(csim, store, monkeypatch):
    sizes, start = [], Job.start

    def noted(job):
        sizes.append(store.path.stat().st_size)
        start(job)

    monkeypatch.setattr(Job, "start", noted)
    csim.sign_online(store, b"")
    assert sizes == [HEADER_BYTES] * 2
    with pytest.raises(TokenError, match="the token store is empty"):
        csim.sign_online(store, b"")


def test_presign_misses_a_core_before_it_makes_a_key(csim, certifying, only_cores, started):
    only_cores("keygen", "expand_sk", "sign_tree", "verify")
    with pytest.raises(SetupError, match="presign"):
        csim.presign(certifying[1])
    only_cores("keygen", "sign_dyn", "presign", "verify_online")
    with pytest.raises(SetupError, match='method="dyn"'):
        csim.presign(certifying[1])
    assert started == []


def test_verify_online_stands_for_the_certificates_check(csim, certifying, only_cores, started):
    making = ["keygen", "sign_dyn", "presign"]
    only_cores(*making)
    with pytest.raises(SetupError, match=r"without the core verify or .* verify_online"):
        csim.presign(certifying[1], method="dyn")
    only_cores(*making, "sign_online", "verify_online")
    csim.sign_online(csim.presign(certifying[1], method="dyn"), b"")
    assert started == [
        *making[:2],
        "verify_online",
        *["presign"] * 2,
        "sign_online",
        "verify_online",
    ]


def test_a_token_signs_unchecked_only_on_request(csim, token, only_cores, started):
    only_cores("sign_online", "verify")
    with pytest.raises(SetupError, match="without the core verify_online"):
        csim.sign_online(token, b"")
    csim.verify_signatures = False
    csim.sign_online(token, b"")
    assert started == ["sign_online"]


def test_a_faulty_signature_is_withheld_and_the_token_is_gone(csim, token, corrupt_output):
    content = token._unspent[0]
    corrupt_output(csim, "signature", 100)
    with pytest.raises(FaultError, match="withheld"):
        csim.sign_online(token, b"")
    assert token.spent and not any(content)


@pytest.mark.parametrize("output", ["signature", "public_key"])
def test_a_fault_in_presign_gives_no_token(csim, certifying, corrupt_output, output):
    corrupt_output(csim, output, 100)
    with pytest.raises(FaultError):
        csim.presign(certifying[1], b"token")


@pytest.mark.parametrize(("unlucky", "given"), [(7, False), (8, False), (1, True)])
def test_a_result_past_the_bound_gets_another_nonce(csim, monkeypatch, started, unlucky, given):
    number, seed, message = cases.OVER_THE_BOUND
    public, private = cases.key_pair(number)
    result = csim.driver.run(
        "presign", private_key=private, seed=seed, state=TOKEN_STATE_BYTES, public_key=len(public)
    )
    content = bytearray(cases.certified(public) + result.outputs["state"])
    token = Token(CertifyingPublicKey(cases.long_term_key()), content)
    nonces = iter([cases.NONCE] * unlucky + [bytes(40)] * 8)
    monkeypatch.setattr(Hedge, "nonce", lambda hedge, attempt: next(nonces))
    if unlucky == 7:
        assert format.split(csim.sign_online(token, message)).online_part[1:41] == bytes(40)
    else:
        with pytest.raises(CoreError, match="no short signature"):
            csim.sign_online(token, message, cases.NONCE if given else None)
    assert (started.count("sign_online"), token.spent) == (1 if given else 8, True)


def test_files_of_format_version_1_still_work(csim, certifying, signature, tmp_path):
    """Never regenerate these samples: a new format adds its own."""
    stored = {path.stem: base64.b64decode(path.read_text()) for path in STORED.glob("*.b64")}
    key = CertifyingKey.loads(stored["certifying-v1.sk"])
    public_key = CertifyingPublicKey.loads(stored["certifying-v1.pk"])
    assert public_key == key.public_key == certifying[0]
    assert key.dumps() == certifying[1].dumps()
    assert csim.verify_online(public_key, b"message", stored["online-v1.sig"])
    (tmp_path / "store").touch(0o600)
    (tmp_path / "store").write_bytes(stored["tokens-v1.store"])
    store = TokenStore(tmp_path / "store", public_key)
    assert csim.sign_online(store, b"message", bytes(40)) == stored["online-v1.sig"] == signature

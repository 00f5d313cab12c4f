"""The steps of online/offline signing, on their cores (Albrecht, Gama, Howe, Narayanan, Fig. 2)."""

import hashlib
import os
import struct
import time
from collections.abc import Iterable

from falcon_hls import checking
from falcon_hls.formats import arguments, certifying, diagnosis, messages
from falcon_hls.formats.certifying import CertifyingKey, CertifyingPublicKey
from falcon_hls.formats.messages import Given, Message
from falcon_hls.hardware import latch
from falcon_hls.hardware.job import Result, Values
from falcon_hls.ops import faults, guard, hedging, keys, pair_test, signing, signing_key, verifying
from falcon_hls.ops.device import Device
from falcon_hls.ops.online import rejection
from falcon_hls.ops.online.store import TokenStore
from falcon_hls.ops.online.token import Token, wipe
from falcon_hls.ops.verifying import Verdict
from falcon_hls.spec import online as format
from falcon_hls.spec.errors import CoreError, FalconError, FaultError
from falcon_hls.spec.interface import NONCE_BYTES, TOKEN_STATE_BYTES, Bytes, Status

# The core writes nothing with these, so another nonce still makes the token's only signature.
_TRY_ANOTHER_NONCE = Status.SIGNATURE_NOT_SHORT, Status.SIGNATURE_UNENCODABLE
_NONCES_TRIED = 8
_FLAWS_OF_A_TOKEN = Status.BAD_ONLINE_PREFIX, Status.BAD_CERTIFICATE, Status.BAD_EPHEMERAL_KEY
_CERTIFICATE_VERIFIERS = *verifying.CORES, "verify_online"


def generate(
    device: Device, seed: Bytes | None, degree: int
) -> tuple[CertifyingPublicKey, CertifyingKey]:
    device.last.cycles = device.last.candidates = None
    certifying.require_degree(degree)
    own_seed = _derive("certifying key", arguments.seed(seed))
    public, private = pair_test.generate(device, degree, own_seed)
    public_key = CertifyingPublicKey(public)
    return public_key, CertifyingKey(public_key, private)


def reserve_presign(device: Device, method: str) -> None:
    """Raise, before the slow key generation, if a core is missing."""
    device.verifier_among(*_CERTIFICATE_VERIFIERS)
    device.driver.reserve("keygen", *signing_key.cores_for(device, method), "presign")
    faults.require_none(device, f"sign_{method}")


def presign(device: Device, key: CertifyingKey | Bytes, seed: Bytes | None, method: str) -> Token:
    device.last.cycles = None
    key = certifying.private(key)
    # With the long-term key in it, a weak seed gives away neither that key nor the token.
    secret = key._encoded + arguments.seed(seed)
    if seed is None:  # a source that repeats must not make one token twice
        secret += struct.pack("<QQ", time.time_ns(), os.getpid())
    reserve_presign(device, method)

    public, private = keys.generate(device, format.DEGREE, _derive("ephemeral key", secret))
    certified = format.certified_message(public)
    nonces = seeds = None
    if seed is not None:  # a known answer. The two methods must never sign one hashed point
        nonces = [_derive(f"certificate nonce, {method}", secret)[:NONCE_BYTES]]
        seeds = [_derive(f"certificate seed, {method}", secret)]
    is_verified_here = device.verifier_among(*_CERTIFICATE_VERIFIERS) == "verify_online"
    (certificate,) = signing.sign_many(
        device,
        key._encoded,
        [certified],
        nonces,
        seeds,
        format.CERTIFICATE_FORMAT,
        method,
        is_verified_later=is_verified_here,
    )
    device.last.cycles = None
    if isinstance(certificate, FalconError):
        raise certificate
    if is_verified_here:
        _check_certificate(device, key.public_key, certified + certificate, f"sign_{method}")

    result = keys.run_twice(
        device,
        "presign",
        private_key=private,
        seed=_derive("masks", secret),
        state=TOKEN_STATE_BYTES,
        public_key=len(public),
    )
    device.last.cycles = result.cycles
    if result.status is not Status.OK:
        raise FaultError(
            f"presign gives {result.status.name} for a new key, so the token is withheld: "
            "it or keygen has had a fault"
        )
    if result.outputs["public_key"] != public:
        raise FaultError("keygen and presign disagree on the ephemeral key: one of them is faulty")
    return Token(key.public_key, bytearray(certified + certificate) + result.outputs["state"])


def _check_certificate(device: Device, key: CertifyingPublicKey, head: bytes, core: str) -> None:
    """verify_online judges the certificate first, so a blank online part will do."""
    verdict, _ = _verify(device, key, b"", head.ljust(format.MAX_SIGNATURE_BYTES, b"\0"))
    if verdict.status is Status.BAD_CERTIFICATE:
        faults.latch(device, core)
        raise FaultError(faults.withheld(core, guard.InvalidSignatureError()))


def sign(device: Device, tokens: Token | TokenStore, message: Given, nonce: Bytes | None) -> bytes:
    device.last.cycles = None
    if not isinstance(tokens, Token | TokenStore):
        raise TypeError(
            f"sign_online takes a Token from presign, or a TokenStore, not {type(tokens).__name__}"
        )
    # Whatever can fail without a token fails before one is spent.
    content = messages.one(message)
    known_nonce = None if nonce is None else arguments.nonce(nonce)
    verify = device.verifier_among("verify_online")
    cores = ["sign_online", "verify_online"] if verify else ["sign_online"]
    device.driver.reserve(*cores, message=len(content))
    faults.require_none(device, "sign_online")

    token = tokens.take() if isinstance(tokens, TokenStore) else tokens
    try:
        return _spend(device, token, content, known_nonce, verifies=bool(verify))
    except latch.NewFaultError as fault:
        faults.latch(device, "sign_online")
        raise FaultError(f"{faults.withheld('sign_online', fault)}. The token is spent") from None


def _spend(
    device: Device, token: Token, message: Message, known_nonce: bytes | None, *, verifies: bool
) -> bytes:
    secret = token._spend()
    try:
        state = memoryview(secret)[format.ONLINE_PART_OFFSET :]
        signature = bytes(secret[: format.ONLINE_PART_OFFSET])
        signature += _online_part(device, state, message, known_nonce)
    finally:
        wipe(secret)
    if not verifies or (verdict := _verify(device, token.public_key, message, signature)[0]):
        return signature
    if verdict.status in _FLAWS_OF_A_TOKEN:
        raise FaultError(
            "a fresh online signature was withheld, since its certificate is invalid: a core was "
            "faulty when it made the token. The token is spent"
        )
    raise latch.NewFaultError("a fresh online signature has failed verification")


def verdicts(
    device: Device,
    public_key: CertifyingPublicKey | Bytes,
    contents: Iterable[Given | Message],
    signatures: Iterable[Bytes],
) -> list[Verdict]:
    device.last.cycles = None
    public_key = certifying.public(public_key)
    refused: arguments.Refused = {}
    items, encodings = (
        messages.many(contents, refused),
        arguments.encodings("signature", signatures),
    )
    arguments.require_count(len(items), encodings)
    found = []
    # The core judges the key, with or without items.
    for message, signature in zip(items or [b""], encodings or [b""], strict=True):
        verdict, cycles = _verify(device, public_key, message, signature)
        device.last.add(cycles)
        found.append(verdict)
    for position, error in refused.items():
        found[position] = Verdict(Status.BAD_MESSAGE_LENGTH, str(error))
    return found[: len(items)]


def _derive(purpose: str, secret: bytes) -> bytes:
    """A seed that says nothing of the seeds for other purposes."""
    label = format.PREFIX + b" " + purpose.encode() + b"\0"
    return hashlib.shake_256(label + secret).digest(arguments.FRESH_SEED_BYTES)


def _online_part(
    device: Device, state: Bytes, message: Message, known_nonce: bytes | None
) -> bytes:
    hedge = hedging.Hedge(state, hedging.Family.ONLINE)
    nonces = [known_nonce] if known_nonce else map(hedge.nonce, range(_NONCES_TRIED))
    common: Values = {"state": state, "signature": format.ONLINE_PART_SLOT_BYTES}
    results: list[Result] = []
    for nonce in nonces:
        job = latch.SigningJob("sign_online", {**common, "message": message, "nonce": nonce})
        device.driver.run_many("sign_online", [job], results.append)
        result = results.pop()
        device.last.add(result.cycles)
        if result.status is Status.OK:
            return result.outputs["signature"][: result.detail]
        if result.status not in _TRY_ANOTHER_NONCE:
            raise CoreError(
                f"sign_online refused the token, now spent: status {result.status.name}"
            )
    tried = "this nonce" if known_nonce else f"{_NONCES_TRIED} nonces"
    raise CoreError(f"the token, now spent, gave no short signature with {tried}: sign again")


def _verify(
    device: Device, key: CertifyingPublicKey, message: Message, signature: bytes
) -> tuple[Verdict, int | None]:
    result = device.driver.run(
        "verify_online", public_key=key._encoded, message=message, signature=signature
    )
    if result.status is Status.OK:
        if device.check:  # the C reference knows the certificate, and not the online part
            fields = format.split(signature)
            certified = format.certified_message(fields.ephemeral_public_key)
            checking.verify(key._encoded, certified, fields.certificate, True, "verify_online")
        return Verdict(Status.OK), result.cycles
    reason = rejection.reason(result.status, result.detail, signature)
    if reason is None:
        raise diagnosis.error_for("verify_online", result.status, "public", key._encoded)
    return Verdict(result.status, reason), result.cycles

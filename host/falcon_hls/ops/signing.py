"""Makes standard signatures, on `sign_tree` or `sign_dyn`, and withholds faulty ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from falcon_hls import checking, reference
from falcon_hls.formats import arguments, diagnosis, envelope
from falcon_hls.formats.expanded_key import ExpandedKey
from falcon_hls.hardware import batch
from falcon_hls.hardware.batch import Job
from falcon_hls.hardware.driver import Result
from falcon_hls.ops import keys, verifying
from falcon_hls.ops.device import Device
from falcon_hls.spec.errors import CoreError, FalconError, FaultError, FormatError, SetupError
from falcon_hls.spec.interface import (
    FORMATS,
    NONCE_BYTES,
    SEED_OFFSET,
    SIGNATURE_SLOT_BYTES,
    SIZES,
    Bytes,
    Status,
)

METHODS = ("tree", "dyn")
Signed = dict[int, bytes | FalconError]  # by position


@dataclass(frozen=True)
class _Tree:
    """Signs from an expanded key."""

    key: ExpandedKey
    method = "tree"

    def key_bytes(self) -> bytes:
        return self.key.tobytes()

    def run(self, device: Device, **values: int | Bytes) -> Result:
        return device.driver.run("sign_tree", expanded_key=self.key.view(), **values)

    def refuse_bad_key(self, device: Device, status: Status) -> None:
        if status is Status.BAD_EXPANDED_KEY:
            raise diagnosis.error_for("sign_tree", status, "expanded")

    def public_key(self, device: Device, result: Result) -> bytes:
        return self.key.public_key


@dataclass(frozen=True)
class _Dyn:
    """Signs from a private key, and gets the public key from the core."""

    key: Bytes = field(repr=False)
    method = "dyn"

    def key_bytes(self) -> bytes:
        return bytes(self.key)

    def run(self, device: Device, **values: int | Bytes) -> Result:
        key = self.key[: arguments.ENCODING_CUT]
        room = keys.LARGEST.public_key
        return device.driver.run("sign_dyn", private_key=key, public_key=room, **values)

    def refuse_bad_key(self, device: Device, status: Status) -> None:
        if status is Status.BAD_EXPANDED_KEY:
            raise FormatError(
                "malformed private key: its basis is too long or too skewed to sign. "
                "If this key has signed before, sign_dyn has had a fault"
            )
        if status in diagnosis.KEY_PROBLEMS:
            if device.check:
                checking.expand(bytes(self.key), None, "sign_dyn")
            raise diagnosis.error_for("sign_dyn", status, "private", self.key)

    def public_key(self, device: Device, result: Result) -> bytes:
        written = result.outputs["public_key"]
        degree = 1 << (written[0] & 0x0F)
        if degree not in SIZES:
            raise CoreError(f"sign_dyn reports the degree {degree}")
        public_key = written[: SIZES[degree].public_key]
        if device.check:
            checking.require_equal("public key", public_key, reference.public_key(bytes(self.key)))
        return public_key


def sign_many(
    device: Device,
    key: ExpandedKey | Bytes,
    messages: Iterable[Bytes],
    nonces: Iterable[Bytes | None] | None,
    seeds: Iterable[Bytes | None] | None,
    format: str,
    method: str,
) -> list[bytes | FalconError]:
    device.last.cycles = None
    arguments.choice("format", format, FORMATS)
    jobs = []
    signed: Signed = {}
    for position, (message, nonce, seed) in enumerate(arguments.rows(messages, nonces, seeds)):
        try:
            jobs.append(Job(position, arguments.message(message), arguments.entropy(nonce, seed)))
        except FormatError as error:
            signed[position] = error
    signer = _signer(device, key, method)
    device.last.cycles = None
    try:
        for group in batch.groups(jobs):
            signed |= _sign_group(device, signer, group, format)
    finally:
        if isinstance(signer, _Tree) and signer.key is not key:
            signer.key.wipe()
    return [signed[position] for position in range(len(signed))]


def cores_for(device: Device, method: str, *, expanded: bool = False) -> tuple[str, ...]:
    """The cores that a method runs on. The other method never stands in for it."""
    arguments.choice("method", method, METHODS)
    if method == "dyn":
        return ("sign_dyn",)
    cores = ("sign_tree",) if expanded else ("expand_sk", "sign_tree")
    missing = [core for core in cores if not device.backend.has_core(core)]
    if missing and device.backend.has_core("sign_dyn"):
        raise SetupError(
            f"the method tree needs {' and '.join(missing)}, which this overlay lacks. It has "
            'sign_dyn, which is never chosen unasked: pass the private key with method="dyn" '
            "(--method dyn)"
        )
    return cores


def _signer(device: Device, key: ExpandedKey | Bytes, method: str) -> _Tree | _Dyn:
    if not isinstance(key, ExpandedKey):
        key = keys.standard("private", key)
    cores_for(device, method, expanded=isinstance(key, ExpandedKey))
    if method == "tree":
        return _Tree(key if isinstance(key, ExpandedKey) else keys.expand(device, key))
    if isinstance(key, ExpandedKey) or envelope.EXPANDED_KEY.marks(key):
        raise FormatError(
            "the method dyn signs from the private key, and this is an expanded key: "
            "give the private key, or use the method tree"
        )
    return _Dyn(key)


def _sign_group(device: Device, signer: _Tree | _Dyn, jobs: Sequence[Job], format: str) -> Signed:
    slot = SIGNATURE_SLOT_BYTES
    result = signer.run(
        device,
        format=FORMATS.index(format),
        signature=len(jobs) * slot,
        **batch.arguments(jobs, "entropy"),
    )
    device.last.add(result.cycles)
    signed: Signed = {}
    fresh = []
    for index, (status, length) in enumerate(batch.outcomes(jobs, result)):
        job = jobs[index]
        if status is not Status.OK:
            signer.refuse_bad_key(device, status)
            signed[job.position] = diagnosis.error_for(f"sign_{signer.method}", status)
            continue
        signature = result.outputs["signature"][index * slot : index * slot + length]
        if device.check:
            nonce, seed = bytes(job.extra[:NONCE_BYTES]), bytes(job.extra[SEED_OFFSET:])
            expected = reference.sign(
                signer.key_bytes(), bytes(job.message), nonce, seed, format, signer.method
            )
            checking.require_equal("signature", signature, expected)
        signed[job.position] = signature
        fresh.append(job._replace(extra=signature))
    if fresh:
        public_key = signer.public_key(device, result)
        if device.verify_signatures:
            signed |= _withhold_invalid(device, signer, public_key, fresh)
    return signed


def _withhold_invalid(
    device: Device, signer: _Tree | _Dyn, public_key: bytes, fresh: Sequence[Job]
) -> Signed:
    other_cause = ", or the expanded key is corrupt" if isinstance(signer, _Tree) else ""
    fault = (
        "a fresh signature failed verification and was withheld, since it could give away the "
        f"key: the signer is faulty{other_cause}"
    )
    try:
        verdicts = verifying.verify_group(device, public_key, fresh)[0]
    except FormatError:
        if isinstance(signer, _Tree):
            raise
        return {job.position: FaultError(fault) for job in fresh}  # the core made this public key
    return {position: FaultError(fault) for position, valid in verdicts.items() if not valid}

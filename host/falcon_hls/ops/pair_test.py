"""Has a new key pair sign and verify before it is handed out, as far as the overlay can."""

from falcon_hls.ops import faults, keys, signing, verifying
from falcon_hls.ops.device import Device
from falcon_hls.ops.signing_key import SigningKey
from falcon_hls.spec.errors import FalconError, FaultError, FormatError
from falcon_hls.spec.interface import Bytes

_MESSAGE = b"falcon-hls pair test"


def generate(device: Device, degree: int, seed: Bytes | None) -> tuple[bytes, bytes]:
    method = _method(device)
    if method:
        faults.require_none(device, f"sign_{method}")
    public_key, private_key = keys.generate(device, degree, seed)
    if not device.verify_signatures:
        return public_key, private_key
    cycles = device.last.cycles
    try:
        if not _agree(device, method, public_key, private_key):
            raise _failure("its halves do not belong together")
    except FormatError as error:
        raise _failure(str(error)) from None
    device.last.cycles = cycles
    return public_key, private_key


def _method(device: Device) -> str | None:
    has_core = device.backend.has_core
    if not device.verify_signatures or not any(map(has_core, verifying.CORES)):
        return None
    methods = ("tree", "dyn", "batch") if has_core("expand_sk") else ("dyn",)
    return next((method for method in methods if has_core(f"sign_{method}")), None)


def _agree(device: Device, method: str | None, public_key: bytes, private_key: bytes) -> bool:
    """The signature is verified under the public key that a second core derives."""
    if method is None:
        if not device.backend.has_core("expand_sk"):
            return True
        expanded = keys.expand(device, private_key)
        expanded.wipe()
        return expanded.public_key == public_key
    key = SigningKey(device, private_key, method, "compressed")
    try:
        (signature,), _ = signing.Signing(device, key, verifies=True).sign([_MESSAGE], {})
    finally:
        key.release()
    if isinstance(signature, FalconError):
        raise signature
    return key.last_public_key == public_key


def _failure(reason: str) -> FaultError:
    return FaultError(f"a new key pair failed its test, and was withheld ({reason}): make another")

"""Makes and expands standard keys, on `keygen` and `expand_sk`."""

import functools
import hmac
from typing import Any

from falcon_hls import checking
from falcon_hls.formats import arguments, diagnosis, envelope, key_pair
from falcon_hls.formats.expanded_key import ExpandedKey
from falcon_hls.hardware.job import Result, Value
from falcon_hls.ops.device import Device
from falcon_hls.spec.errors import CoreError, FaultError, FormatError
from falcon_hls.spec.interface import SIZES, Bytes, Status

LARGEST = SIZES[max(SIZES)]
_STANDARD_SIZES = {size for each in SIZES.values() for size in (each.public_key, each.private_key)}


def marked(key: Any) -> Any:
    """For a certifying key's object, the start of its stored form; anything else as it is."""
    return key.ENVELOPE.magic if getattr(key, "ENVELOPE", None) in envelope.CERTIFYING else key


def standard(kind: str, key: Any) -> Bytes:
    """The bytes of a `public` or `private` key. A certifying key never gets as far as a core."""
    if type(key) is bytes and len(key) in _STANDARD_SIZES:
        return key
    data = arguments.as_bytes(f"{kind} key", marked(key))
    for certifying in envelope.CERTIFYING:
        if certifying.marks(data):
            raise FormatError(f"not a standard {kind} key: it is {certifying}")
    return data


def generate(device: Device, degree: int, seed: Bytes | None) -> tuple[bytes, bytes]:
    device.last.cycles = device.last.candidates = None
    if degree not in SIZES:
        raise FormatError(f"unsupported degree {degree!r}: choose 512 or 1024")
    seed = arguments.seed(seed)
    result = device.driver.run(
        "keygen",
        degree=int(degree),
        seed=seed,
        public_key=SIZES[degree].public_key,
        private_key=SIZES[degree].private_key,
    )
    device.last.cycles = result.cycles
    if result.status is not Status.OK:
        raise diagnosis.error_for("keygen", result.status)
    device.last.candidates = result.detail
    keys = result.outputs["public_key"], result.outputs["private_key"]
    if device.check:
        checking.keygen(degree, seed, *keys)
    return keys


def run_twice(device: Device, core: str, **values: Value) -> Result:
    """For a result that is kept, and that no other core can check before it is used."""
    result = device.driver.run(core, **values)
    if device.verify_signatures:
        again = device.driver.run(core, **values)
        same = [hmac.compare_digest(again.outputs[n], data) for n, data in result.outputs.items()]
        if (again.status, again.detail) != (result.status, result.detail) or not all(same):
            raise FaultError(f"{core} gave two different results for one job, so both are withheld")
    return result


def expand(device: Device, private_key: Bytes, *, is_kept: bool = False) -> ExpandedKey:
    """A key that only signs now needs no second run: the signer and the verifier check it."""
    device.last.cycles = None
    private_key = standard("private", private_key)
    run = functools.partial(run_twice, device) if is_kept else device.driver.run
    result = run(
        "expand_sk",
        private_key=arguments.cut(private_key),
        expanded_key=LARGEST.expanded_key,
        public_key=LARGEST.public_key,
    )
    device.last.cycles = result.cycles
    if result.status is not Status.OK:
        if device.check:
            checking.expand(bytes(private_key), None)
        raise diagnosis.error_for("expand_sk", result.status, "private", private_key)
    if result.detail not in SIZES:
        raise CoreError(f"expand_sk reports the degree {result.detail}")
    expanded = result.outputs["expanded_key"][: SIZES[result.detail].expanded_key]
    public_key = result.outputs["public_key"][: SIZES[result.detail].public_key]
    if device.check:
        checking.expand(bytes(private_key), (expanded, public_key))
    key_pair.require_match(private_key, public_key)
    return ExpandedKey(expanded, public_key)

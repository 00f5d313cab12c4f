"""Makes standard signatures, on one of the three signers, and withholds faulty ones."""

from collections.abc import Iterable, Sequence

from falcon_hls import checking
from falcon_hls.formats import arguments, diagnosis, envelope, key_pair, messages
from falcon_hls.formats.expanded_key import ExpandedKey
from falcon_hls.formats.messages import Given, Message
from falcon_hls.hardware import batch
from falcon_hls.hardware.job import Result, Values, split_result
from falcon_hls.ops import keys, verifying
from falcon_hls.ops.device import Device
from falcon_hls.spec.errors import CoreError, FalconError, FaultError, FormatError, SetupError
from falcon_hls.spec.interface import FORMATS, SIGNATURE_SLOT_BYTES, SIZES, Bytes, Status

METHODS = ("tree", "dyn", "batch")


def sign_many(
    device: Device,
    key: ExpandedKey | Bytes,
    contents: Iterable[Given],
    nonces: Iterable[Bytes | None] | None,
    seeds: Iterable[Bytes | None] | None,
    format: str,
    method: str,
) -> list[bytes | FalconError]:
    device.last.cycles = None
    arguments.choice("format", format, FORMATS)
    refused: arguments.Refused = {}
    items = messages.many(contents, refused)
    entropies = arguments.entropies(nonces, seeds, refused, len(items))
    own_key = _key_for(device, key, method)
    device.last.cycles = None
    signer = _Signer(device, own_key, method, format)
    try:
        if len(refused) == len(items):  # the core judges the key, with or without items
            signer.sign([b""], [arguments.entropy(None, None)])
            return [refused[position] for position in range(len(items))]
        signed, device.last.cycles = signer.sign(items, entropies)
    finally:
        if isinstance(own_key, ExpandedKey) and own_key is not key:
            own_key.wipe()
    for position, error in refused.items():
        signed[position] = error
    return signed


def cores_for(device: Device, method: str, *, expanded: bool = False) -> tuple[str, ...]:
    """The cores that a method runs on. Another method never stands in for it."""
    arguments.choice("method", method, METHODS)
    cores = ("expand_sk",) * (method != "dyn" and not expanded) + (f"sign_{method}",)
    missing = [core for core in cores if not device.backend.has_core(core)]
    others = [
        name for name in METHODS if name != method and device.backend.has_core(f"sign_{name}")
    ]
    if missing and others and method == "tree":
        raise SetupError(
            f"the method tree needs {' and '.join(missing)}, which this overlay lacks. It has "
            f"sign_{others[0]}, which is never chosen unasked: pass "
            f"{'the private key with ' * (others[0] == 'dyn')}"
            f'method="{others[0]}" (--method {others[0]})'
        )
    return cores


def _key_for(device: Device, key: ExpandedKey | Bytes, method: str) -> ExpandedKey | Bytes:
    if not isinstance(key, ExpandedKey):
        key = keys.standard("private", key)
    cores_for(device, method, expanded=isinstance(key, ExpandedKey))
    if method != "dyn":
        return key if isinstance(key, ExpandedKey) else keys.expand(device, key)
    if isinstance(key, ExpandedKey) or envelope.EXPANDED_KEY.marks(key):
        raise FormatError(
            "the method dyn signs from the private key, and this is an expanded key: "
            "give the private key, or use the method tree"
        )
    return key


class _Signer:
    """`sign_dyn` takes a private key, and gives the public one. The others take an expanded key."""

    def __init__(self, device: Device, key: ExpandedKey | Bytes, method: str, format: str) -> None:
        self._device, self._key, self._format = device, key, format
        self._core = f"sign_{method}"

    def sign(
        self, items: Sequence[Message], entropies: Sequence[bytes]
    ) -> tuple[list[bytes | FalconError], int | None]:
        """Each part is verified while the core signs the next."""
        driver, key = self._device.driver, self._key
        parts = list(batch.parts(items, len(driver.instances(self._core))))
        to_collect = iter(parts)
        signed: list[bytes | FalconError] = []
        common: dict[str, int | Bytes] = {"format": FORMATS.index(self._format)}
        if isinstance(key, ExpandedKey):
            common["expanded_key"] = key.view()
        else:
            common |= {"private_key": arguments.cut(key), "public_key": keys.LARGEST.public_key}

        def start(part: slice) -> Values:
            room = {"signature": (part.stop - part.start) * SIGNATURE_SLOT_BYTES}
            return {**common, **room, **batch.arguments(items[part], "entropy", entropies[part])}

        def collect(result: Result) -> None:
            part = next(to_collect)
            signed.extend(self._release(result, items[part], entropies[part]))

        return signed, driver.run_many(self._core, map(start, parts), collect)

    def _release(
        self, result: Result, items: Sequence[Message], entropies: Sequence[bytes]
    ) -> list[bytes | FalconError]:
        words, slots = batch.results(result, len(items)), result.outputs["signature"]
        starts = range(0, len(slots), SIGNATURE_SLOT_BYTES)
        signatures = [slots[at : at + (word >> 8)] for at, word in zip(starts, words, strict=True)]
        errors: dict[int, FalconError] = {}
        for index in batch.failed(words):
            status = split_result(words[index])[0]
            self._refuse_bad_key(status)
            errors[index], signatures[index] = diagnosis.error_for(self._core, status), b""
        if len(errors) < len(items):
            public_key = self._public_key(result)
            if self._device.check:
                self._check(items, entropies, signatures)
            if self._device.verify_signatures:
                errors = self._faults(public_key, items, signatures) | errors
        released: list[bytes | FalconError] = [*signatures]
        for index, error in errors.items():
            released[index] = error
        return released

    def _check(
        self, items: Sequence[Message], entropies: Sequence[bytes], signatures: Sequence[bytes]
    ) -> None:
        key = self._key.tobytes() if isinstance(self._key, ExpandedKey) else bytes(self._key)
        method = "tree" if isinstance(self._key, ExpandedKey) else "dyn"
        for message, entropy, signature in zip(items, entropies, signatures, strict=True):
            if signature:
                checking.sign(key, bytes(message), entropy, self._format, method, signature)

    def _refuse_bad_key(self, status: Status) -> None:
        if isinstance(self._key, ExpandedKey):
            if status is Status.BAD_EXPANDED_KEY:
                raise diagnosis.error_for(self._core, status, "expanded")
        elif status is Status.BAD_EXPANDED_KEY:
            raise FormatError(
                "malformed private key: its basis is too long or too skewed to sign. "
                "If this key has signed before, sign_dyn has had a fault"
            )
        elif status in diagnosis.KEY_PROBLEMS:
            if self._device.check:
                checking.expand(bytes(self._key), None, "sign_dyn")
            raise diagnosis.error_for("sign_dyn", status, "private", self._key)

    def _public_key(self, result: Result) -> bytes:
        if isinstance(self._key, ExpandedKey):
            return self._key.public_key
        written = result.outputs["public_key"]
        degree = 1 << (written[0] & 0x0F)
        if degree not in SIZES:
            raise CoreError(f"sign_dyn reports the degree {degree}")
        public_key = written[: SIZES[degree].public_key]
        if self._device.check:
            checking.public_key(bytes(self._key), public_key)
        key_pair.require_match(self._key, public_key)
        return public_key

    def _faults(
        self, public_key: bytes, items: Sequence[Message], signatures: Sequence[bytes]
    ) -> dict[int, FalconError]:
        is_expanded = isinstance(self._key, ExpandedKey)
        fault = (
            "a fresh signature failed verification and was withheld, since it could give away the "
            f"key: the signer is faulty{', or the expanded key is corrupt' * is_expanded}"
        )
        try:
            invalid = batch.failed(verifying.run(self._device, public_key, items, signatures)[0])
        except FormatError:
            if is_expanded:
                raise
            invalid = list(range(len(items)))  # the core made this public key
        return {index: FaultError(fault) for index in invalid}

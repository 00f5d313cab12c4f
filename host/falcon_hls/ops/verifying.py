"""Verifies standard signatures, on `verify` or, where that is absent, on `verify_lite`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from falcon_hls import checking, reference
from falcon_hls.formats import arguments, diagnosis, messages
from falcon_hls.formats.arguments import Refused
from falcon_hls.formats.messages import Given, Message
from falcon_hls.hardware import batch
from falcon_hls.hardware.job import Result, Values, split_result
from falcon_hls.ops import keys
from falcon_hls.ops.device import Device
from falcon_hls.spec.interface import SIZES, Bytes, Status


@dataclass(frozen=True)
class Verdict:
    """True if the signature is valid. Otherwise `reason` says why not."""

    status: Status
    reason: str = ""

    def __bool__(self) -> bool:
        return self.status is Status.OK


_VALID = Verdict(Status.OK)
CORES = "verify", "verify_lite"


def core_for(device: Device) -> str:
    """With neither, `verify`: the backend then says how to get it."""
    return next(filter(device.backend.has_core, CORES), CORES[0])


def verify(device: Device, key: bytes, message: Message, signature: bytes) -> Status:
    """One job on a whole message."""
    core = core_for(device)
    result = device.driver.run(core, public_key=key, message=message, signature=signature)
    device.last.cycles = result.cycles
    conclude(key, bytes(message) if device.check else None, signature, result.status)
    return result.status


def conclude(
    key: bytes, to_check: reference.Message | None, signature: bytes, status: Status
) -> None:
    """Raises unless the status is a verdict. Given the message, the C reference must share it."""
    if to_check is not None:
        _check(key, to_check, signature, status)
    _refuse_bad_key(key, status)


def verdict_of(status: Status, key: Bytes, signature: bytes) -> Verdict:
    if status is Status.OK:
        return _VALID
    if status in diagnosis.KEY_PROBLEMS:
        return Verdict(status, str(diagnosis.error_for("verify", status, "public", key)))
    return Verdict(status, diagnosis.signature_problem(status, signature, 1 << (key[0] & 0x0F)))


class Batch:
    """A caller's lists, under one key or with a key for each item, and the core's results."""

    def __init__(
        self,
        device: Device,
        public_key: Bytes | Iterable[Bytes],
        contents: Iterable[Given],
        signatures: Iterable[Bytes],
    ) -> None:
        device.last.cycles = None
        self._refused: Refused = {}
        self._key: Bytes | list[bytes]
        if _is_one_key(public_key):
            self._key = keys.standard("public", public_key)
        else:
            self._key = arguments.encodings("public key", public_key, keys.marked)
        items = messages.many(contents, self._refused)
        self._signatures = arguments.encodings("signature", signatures)
        arguments.require_count(len(items), self._signatures)
        if isinstance(self._key, list):
            arguments.require_count(len(items), self._key)
        self._words, device.last.cycles = run(device, self._key, items, self._signatures)
        for position in self._refused:
            self._words[position] = Status.BAD_MESSAGE_LENGTH

    def validity(self) -> list[bool]:
        found = [True] * len(self._words)
        for position in batch.failed(self._words):
            found[position] = False
        return found

    def verdicts(self) -> list[Verdict]:
        found = [_VALID] * len(self._words)
        for position in batch.failed(self._words):
            found[position] = self._rejection(position, split_result(self._words[position])[0])
        return found

    def _rejection(self, position: int, status: Status) -> Verdict:
        if position in self._refused:
            return Verdict(status, str(self._refused[position]))
        key = self._key[position] if isinstance(self._key, list) else self._key
        return verdict_of(status, key, self._signatures[position])


def run(
    device: Device,
    key: Bytes | list[bytes],
    items: Sequence[Message],
    signatures: Sequence[bytes],
    core: str | None = None,
) -> tuple[list[int], int | None]:
    """Each item's result word, and the cycles. One key that is malformed raises FormatError."""
    core = core or core_for(device)
    if not items:
        if not isinstance(key, list):
            run(device, key, [b""], [b""], core)  # the core judges the key, with or without items
        return [], None
    judge = _in_batches if core == "verify" else _one_by_one
    words, cycles = judge(device, key, items, signatures)
    if device.check:
        for index, word in enumerate(words):
            own_key = key[index] if isinstance(key, list) else key
            _check(own_key, bytes(items[index]), signatures[index], split_result(word)[0])
    for status in {split_result(word)[0] for word in set(words)}:
        if not (isinstance(key, list) and status in diagnosis.KEY_PROBLEMS):
            _refuse_bad_key(b"" if isinstance(key, list) else key, status)
    return words, cycles


def _in_batches(
    device: Device, key: Bytes | list[bytes], items: Sequence[Message], signatures: Sequence[bytes]
) -> tuple[list[int], int | None]:
    words: list[int] = []
    parts = list(batch.parts(items, len(device.driver.instances("verify"))))
    counts = (part.stop - part.start for part in parts)

    def start(part: slice) -> Values:
        if isinstance(key, list):
            return batch.arguments(items[part], "signature", signatures[part], key[part])
        values = batch.arguments(items[part], "signature", signatures[part])
        return {"public_key": arguments.cut(key), **values}

    def collect(result: Result) -> None:
        words.extend(batch.results(result, next(counts)))

    cycles = device.driver.run_many("verify", map(start, parts), collect)
    return words, cycles


def _one_by_one(
    device: Device, key: Bytes | list[bytes], items: Sequence[Message], signatures: Sequence[bytes]
) -> tuple[list[int], int | None]:
    results: list[Result] = []
    own_keys = key if isinstance(key, list) else [arguments.cut(key)] * len(items)
    starts: Iterable[Values] = (
        {"public_key": own_key, "message": item, "signature": signature}
        for own_key, item, signature in zip(own_keys, items, signatures, strict=True)
    )
    device.driver.run_many("verify_lite", starts, results.append)
    # The host feeds one instance at a time, so their cycles add up.
    return [result.status for result in results], sum(r.cycles or 0 for r in results) or None


def _is_one_key(value: Any) -> bool:
    try:
        memoryview(value).release()
    except (TypeError, ValueError):
        return isinstance(value, str) or not isinstance(value, Iterable)
    return getattr(value, "dtype", None) != "O"  # a NumPy array of keys


def _refuse_bad_key(key: Bytes, status: Status) -> None:
    if status is not Status.OK and status not in diagnosis.SIGNATURE_PROBLEMS:
        raise diagnosis.error_for("verify", status, "public", key)


def _check(key: Bytes, message: reference.Message, signature: bytes, status: Status) -> None:
    if key and 1 << (key[0] & 0x0F) in SIZES:
        checking.verify(bytes(key), message, signature, status is Status.OK)

"""Signs whole messages, on one of the three signers, and withholds faulty signatures."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import cast

from falcon_hls.formats import arguments, diagnosis, messages
from falcon_hls.formats.expanded_key import ExpandedKey
from falcon_hls.formats.messages import Given, LongMessage, Message
from falcon_hls.hardware import batch, latch
from falcon_hls.hardware.job import Result, Values, split_result
from falcon_hls.ops import guard, hedging, verifying
from falcon_hls.ops.device import Device
from falcon_hls.ops.signing_key import SigningKey
from falcon_hls.spec.errors import FalconError, FormatError
from falcon_hls.spec.interface import FORMATS, SIGNATURE_SLOT_BYTES, Bytes, Status
from falcon_hls.spec.self_test import INTERVAL


def sign_many(
    device: Device,
    key: ExpandedKey | Bytes,
    contents: Iterable[Given | LongMessage],
    nonces: Iterable[Bytes | None] | None,
    seeds: Iterable[Bytes | None] | None,
    format: str,
    method: str,
    *,
    is_verified_later: bool = False,
) -> list[bytes | FalconError]:
    """Only a token's certificate `is_verified_later`, by `verify_online`, in `presign`."""
    device.last.cycles = None
    arguments.choice("format", format, FORMATS)
    refused: arguments.Refused = {}
    items = messages.many(contents, refused)
    known = arguments.known_entropies(nonces, seeds, refused, len(items))
    verifies = not is_verified_later and device.verifier_among(*verifying.CORES) is not None
    own_key = SigningKey(device, key, method, format)
    try:
        device.last.cycles = None
        signing = Signing(device, own_key, verifies)
        if len(refused) == len(items):  # the core judges the key, with or without items
            signing.sign([b""], {})
            return [refused[position] for position in range(len(items))]
        signed, device.last.cycles = signing.sign(items, known)
    finally:
        own_key.release()
    for position, error in refused.items():
        signed[position] = error
    return signed


class _HedgedMessage(LongMessage):
    """Its file or buffer can change, so its entropy comes from the copy that the core reads."""

    def __init__(self, message: LongMessage, derive: Callable[[Bytes], bytes]) -> None:
        super().__init__(None, len(message))
        self._message, self._derive = message, derive
        self.entropy = bytearray(hedging.ENTROPY_BYTES)

    def view(self) -> None:
        return None

    def copy_to(self, target: memoryview) -> None:
        self._message.copy_to(target)
        self.entropy[:] = self._derive(target)

    def has_changed(self) -> bool:
        return self._derive(bytes(self._message)) != self.entropy


def _with_entropies(
    hedge: hedging.Hedge, first: int, items: Sequence[Message], known: Mapping[int, bytes]
) -> tuple[Sequence[Message], Sequence[Bytes]]:
    """The messages of one start, and their entropies. A long message is a start by itself."""
    if isinstance(items[0], LongMessage) and first not in known:
        message = _HedgedMessage(items[0], lambda copy: hedge.entropy(first, copy))
        return [message], [message.entropy]
    short = cast(Sequence[bytes], items)
    if not known:
        return items, hedge.entropies(first, short)
    return items, [
        known[position] if position in known else hedge.entropy(position, message)
        for position, message in enumerate(short, first)
    ]


class Signing:
    """Signs whole messages under one key."""

    def __init__(self, device: Device, key: SigningKey, verifies: bool) -> None:
        self._device, self._key, self._verifies = device, key, verifies
        self._core = key.core

    def sign(
        self, items: Sequence[Message], known: Mapping[int, bytes]
    ) -> tuple[list[bytes | FalconError], int | None]:
        """Each part is verified while the core signs the next. Entropy not `known` is hedged."""
        to_collect: deque[tuple[Sequence[Message], Sequence[Bytes], Message]] = deque()
        signed: list[bytes | FalconError] = []
        common, hedge = self._key.values(), self._key.hedge(hedging.Hedge)

        def start(part: slice) -> Values:
            loaded, entropies = _with_entropies(hedge, part.start, items[part], known)
            to_collect.append((items[part], entropies, loaded[0]))
            room = {"signature": len(loaded) * SIGNATURE_SLOT_BYTES}
            return {**common, **room, **batch.arguments(loaded, "entropy", entropies)}

        def collect(result: Result) -> None:
            signed.extend(self._release(result, *to_collect.popleft()))

        parts = self._parts(items)
        counts = [part.stop - part.start for part in parts]
        return signed, guard.run(self._device, self._key, counts, map(start, parts), collect)

    def _parts(self, items: Sequence[Message]) -> list[slice]:
        """None is longer than the interval between two self-tests."""
        parts = batch.parts(items, len(self._device.driver.instances(self._core)), self._core)
        if self._core == "sign_batch":
            return list(parts)
        return [
            slice(first, min(first + INTERVAL, part.stop))
            for part in parts
            for first in range(part.start, part.stop, INTERVAL)
        ]

    def _release(
        self, result: Result, items: Sequence[Message], entropies: Sequence[Bytes], first: Message
    ) -> list[bytes | FalconError]:
        words, slots = batch.results(result, len(items)), result.outputs["signature"]
        starts = range(0, len(slots), SIGNATURE_SLOT_BYTES)
        signatures = [slots[at : at + (word >> 8)] for at, word in zip(starts, words, strict=True)]
        errors: dict[int, FalconError] = {}
        for index in batch.failed(words):
            status, detail = split_result(words[index])
            if status is Status.CORE_FAULT:
                raise latch.caught(self._core, detail)
            self._key.refuse_if_bad(status)
            errors[index], signatures[index] = diagnosis.error_for(self._core, status), b""
        if len(errors) < len(items):
            public_key = self._key.public(result)
            try:
                if self._device.check:
                    self._check(items, entropies, signatures)
                if self._verifies and self._invalid(public_key, items, signatures) - errors.keys():
                    raise guard.InvalidSignatureError
            except latch.NewFaultError:
                if isinstance(first, _HedgedMessage) and first.has_changed():
                    return [FormatError("the message changed while it was signed")]
                raise
        released: list[bytes | FalconError] = [*signatures]
        for index, error in errors.items():
            released[index] = error
        return released

    def _check(
        self, items: Sequence[Message], entropies: Sequence[Bytes], signatures: Sequence[bytes]
    ) -> None:
        for message, entropy, signature in zip(items, entropies, signatures, strict=True):
            if signature:
                self._key.check(bytes(message), entropy, signature)

    def _invalid(
        self, public_key: bytes, items: Sequence[Message], signatures: Sequence[bytes]
    ) -> set[int]:
        try:
            return set(batch.failed(verifying.run(self._device, public_key, items, signatures)[0]))
        except FormatError:
            if self._key.is_expanded:
                raise
            return set(range(len(items)))  # the core made this public key

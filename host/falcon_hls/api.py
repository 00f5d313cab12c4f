"""Falcon's operations, each done by its core."""

import os
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from falcon_hls import batch, checking, diagnosis, interface, reference
from falcon_hls.backends import default_backend, open_backend
from falcon_hls.backends.base import Backend
from falcon_hls.batch import Job
from falcon_hls.driver import Bytes, Driver
from falcon_hls.errors import CoreError, FalconError, FaultError, FormatError, SetupError
from falcon_hls.expanded_key import ExpandedKey
from falcon_hls.interface import FORMATS, NONCE_BYTES, SEED_OFFSET, SIZES, Status

_FRESH_SEED_BYTES = 48
_LARGEST = SIZES[max(SIZES)]
# No key or signature is this long, so a core's answer does not depend on what follows.
_ENCODING_CUT = 4096


@dataclass(frozen=True)
class Verdict:
    """True if the signature is valid. Otherwise `reason` says why not."""

    status: Status
    reason: str = ""

    def __bool__(self) -> bool:
        return self.status is Status.OK


class _LastCall(threading.local):
    cycles: int | None = None
    candidates: int | None = None


class Falcon:
    """The four cores on one backend. Threads may share it.

    `check` compares every result with the C reference. `verify_signatures` has the verify core
    accept each signature before it is returned; by default it does, where that core is present.
    Other options, such as `preset`, go to the backend.
    """

    def __init__(
        self,
        backend: str | Backend | None = None,
        *,
        check: bool = False,
        verify_signatures: bool | None = None,
        **options: Any,
    ) -> None:
        if check:
            reference.library()
        if backend is None or isinstance(backend, str):
            backend = open_backend(default_backend() if backend is None else backend, **options)
        elif options:
            raise TypeError(f"{', '.join(options)}: options need the backend's name, not an object")
        self.backend = backend
        self.driver = Driver(backend)
        self.preset: str = getattr(backend, "preset", options.get("preset", "default"))
        self.check = check
        can_verify = backend.has_core("verify")
        if verify_signatures and not can_verify:
            raise SetupError("verify_signatures needs the verify core, which this overlay lacks")
        self.verify_signatures = can_verify if verify_signatures is None else verify_signatures
        self._last = _LastCall()

    def __repr__(self) -> str:
        return f"Falcon(backend={self.backend.name!r})"

    def __enter__(self) -> "Falcon":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.driver.close()

    @property
    def last_cycles(self) -> int | None:
        """Of the core that this thread's last call is named for; None where nothing counts them."""
        return self._last.cycles

    @property
    def last_candidates(self) -> int | None:
        """How many pairs (f, g) this thread's last `keygen` drew, the accepted one included."""
        return self._last.candidates

    def keygen(self, degree: int = 512, seed: Bytes | None = None) -> tuple[bytes, bytes]:
        """The encoded public and private key that SHAKE256(seed) leads to."""
        self._last.cycles = self._last.candidates = None
        if degree not in SIZES:
            raise FormatError(f"unsupported degree {degree!r}: choose 512 or 1024")
        seed = _seed(seed)
        result = self.driver.run(
            "keygen",
            degree=int(degree),
            seed=seed,
            public_key=SIZES[degree].public_key,
            private_key=SIZES[degree].private_key,
        )
        self._last.cycles = result.cycles
        if result.status is not Status.OK:
            raise diagnosis.error_for("keygen", result.status)
        self._last.candidates = result.detail
        keys = result.outputs["public_key"], result.outputs["private_key"]
        if self.check:
            checking.keygen(degree, seed, *keys)
        return keys

    def expand(self, private_key: Bytes) -> ExpandedKey:
        """What signing needs of a private key. Expand once, and sign many times."""
        self._last.cycles = None
        private_key = _bytes("private key", private_key)
        result = self.driver.run(
            "expand_sk",
            private_key=private_key[:_ENCODING_CUT],
            expanded_key=_LARGEST.expanded_key,
            public_key=_LARGEST.public_key,
        )
        self._last.cycles = result.cycles
        if result.status is not Status.OK:
            if self.check:
                checking.expand(bytes(private_key), None)
            raise diagnosis.error_for("expand_sk", result.status, "private", private_key)
        if result.detail not in SIZES:
            raise CoreError(f"expand_sk reports the degree {result.detail}")
        expanded = result.outputs["expanded_key"][: SIZES[result.detail].expanded_key]
        public_key = result.outputs["public_key"][: SIZES[result.detail].public_key]
        if self.check:
            checking.expand(bytes(private_key), (expanded, public_key))
        return ExpandedKey(expanded, public_key)

    def sign(
        self,
        key: ExpandedKey | Bytes,
        message: Bytes,
        nonce: Bytes | None = None,
        seed: Bytes | None = None,
        format: str = "compressed",
    ) -> bytes:
        """A detached signature: header, nonce, body.

        `nonce` and `seed` exist for known-answer tests. Reusing either can give away the key.
        """
        (signature,) = self.sign_many(key, [message], [nonce], [seed], format)
        if isinstance(signature, FalconError):
            raise signature
        return signature

    def sign_many(
        self,
        key: ExpandedKey | Bytes,
        messages: Iterable[Bytes],
        nonces: Iterable[Bytes | None] | None = None,
        seeds: Iterable[Bytes | None] | None = None,
        format: str = "compressed",
    ) -> list[bytes | FalconError]:
        """Sign with the key loaded once. An item that fails has its exception in its place."""
        self._last.cycles = None
        if format not in FORMATS:
            raise FormatError(f"unknown format {format!r}: choose {', '.join(FORMATS)}")
        jobs = []
        signed: dict[int, bytes | FalconError] = {}
        for position, (message, nonce, seed) in enumerate(_rows(messages, nonces, seeds)):
            try:
                jobs.append(Job(position, _message(message), _entropy(nonce, seed)))
            except FormatError as error:
                signed[position] = error
        expanded = key if isinstance(key, ExpandedKey) else self.expand(key)
        self._last.cycles = None
        try:
            for group in batch.groups(jobs):
                signed |= self._sign_group(expanded, group, format)
        finally:
            if expanded is not key:
                expanded.wipe()
        return [signed[position] for position in range(len(signed))]

    def verify(self, public_key: Bytes, message: Bytes, signature: Bytes) -> bool:
        """A malformed signature is False. A malformed key raises FormatError."""
        self._last.cycles = None
        return self.verify_many(public_key, [_message(message)], [signature])[0]

    def verify_many(
        self, public_key: Bytes, messages: Iterable[Bytes], signatures: Iterable[Bytes]
    ) -> list[bool]:
        """Verify with the key loaded once. A malformed or oversized item is False."""
        return [bool(verdict) for verdict in self.verdicts(public_key, messages, signatures)]

    def verdicts(
        self, public_key: Bytes, messages: Iterable[Bytes], signatures: Iterable[Bytes]
    ) -> list[Verdict]:
        """As `verify_many`, with the reason for each rejection."""
        self._last.cycles = None
        public_key = _bytes("public key", public_key)
        jobs = []
        found: dict[int, Verdict] = {}
        for position, (message, signature) in enumerate(_rows(messages, signatures)):
            try:
                jobs.append(Job(position, _message(message), _bytes("signature", signature)))
            except FormatError as error:
                found[position] = Verdict(Status.BAD_MESSAGE_LENGTH, str(error))
        for group in batch.groups(jobs):
            verdicts, cycles = self._verify_group(public_key, group)
            self._count(cycles)
            found |= verdicts
        return [found[position] for position in range(len(found))]

    def _count(self, cycles: int | None) -> None:
        if cycles is not None:
            self._last.cycles = (self._last.cycles or 0) + cycles

    def _sign_group(
        self, key: ExpandedKey, jobs: Sequence[Job], format: str
    ) -> dict[int, bytes | FalconError]:
        slot = interface.SIGNATURE_SLOT_BYTES
        result = self.driver.run(
            "sign_tree",
            expanded_key=key.view(),
            format=FORMATS.index(format),
            signature=len(jobs) * slot,
            **batch.arguments(jobs, "entropy"),
        )
        self._count(result.cycles)
        signed: dict[int, bytes | FalconError] = {}
        fresh = []
        for index, (status, length) in enumerate(batch.outcomes(jobs, result)):
            job = jobs[index]
            if status is Status.BAD_EXPANDED_KEY:
                raise diagnosis.error_for("sign_tree", status, "expanded")
            if status is not Status.OK:
                signed[job.position] = diagnosis.error_for("sign_tree", status)
                continue
            signature = result.outputs["signature"][index * slot : index * slot + length]
            if self.check:
                nonce, seed = bytes(job.extra[:NONCE_BYTES]), bytes(job.extra[SEED_OFFSET:])
                expected = reference.sign(key.tobytes(), bytes(job.message), nonce, seed, format)
                checking.require_equal("signature", signature, expected)
            signed[job.position] = signature
            fresh.append(job._replace(extra=signature))
        if self.verify_signatures and fresh:
            for position, verdict in self._verify_group(key.public_key, fresh)[0].items():
                if not verdict:
                    signed[position] = FaultError(
                        "a fresh signature failed verification and was withheld, since it could "
                        "give away the key: the signer is faulty, or the expanded key is corrupt"
                    )
        return signed

    def _verify_group(
        self, public_key: Bytes, jobs: Sequence[Job]
    ) -> tuple[dict[int, Verdict], int | None]:
        cut = [Job(job.position, job.message, job.extra[:_ENCODING_CUT]) for job in jobs]
        result = self.driver.run(
            "verify", public_key=public_key[:_ENCODING_CUT], **batch.arguments(cut, "signature")
        )
        verdicts = {}
        for job, (status, _) in zip(jobs, batch.outcomes(jobs, result), strict=True):
            valid = status is Status.OK
            if self.check and public_key and 1 << (public_key[0] & 0x0F) in SIZES:
                checking.verify(bytes(public_key), bytes(job.message), bytes(job.extra), valid)
            if not valid and status not in diagnosis.SIGNATURE_PROBLEMS:
                raise diagnosis.error_for("verify", status, "public", public_key)
            degree = 1 << (public_key[0] & 0x0F)
            reason = "" if valid else diagnosis.signature_problem(status, job.extra, degree)
            verdicts[job.position] = Verdict(status, reason)
        return verdicts, result.cycles


def _bytes(what: str, value: Any) -> Bytes:
    if isinstance(value, bytes):
        return value
    try:
        view = memoryview(value)
    except TypeError:
        raise TypeError(f"the {what} must be bytes, not {type(value).__name__}") from None
    return view.cast("B") if view.c_contiguous and view.nbytes else view.tobytes()


def _message(value: Bytes) -> Bytes:
    message = _bytes("message", value)
    if len(message) > interface.MAX_MESSAGE_BYTES:
        raise FormatError(
            f"the message has {len(message):,} bytes; the limit is {interface.MAX_MESSAGE_BYTES:,}"
        )
    return message


def _seed(value: Bytes | None) -> bytes:
    seed = os.urandom(_FRESH_SEED_BYTES) if value is None else _bytes("seed", value)
    if not 1 <= len(seed) <= interface.MAX_SEED_BYTES:
        raise FormatError(f"a seed has 1 to {interface.MAX_SEED_BYTES:,} bytes, not {len(seed):,}")
    return bytes(seed)


def _entropy(nonce: Bytes | None, seed: Bytes | None) -> bytes:
    nonce = os.urandom(NONCE_BYTES) if nonce is None else _bytes("nonce", nonce)
    if len(nonce) != NONCE_BYTES:
        raise FormatError(f"a nonce has {NONCE_BYTES} bytes, not {len(nonce):,}")
    return bytes(nonce).ljust(SEED_OFFSET, b"\0") + _seed(seed)


def _rows(messages: Iterable[Any], *others: Iterable[Any] | None) -> list[tuple[Any, ...]]:
    """One row for each message. A column that is None gives None in every row."""
    if any(isinstance(column, Bytes | str) for column in (messages, *others)):
        raise TypeError("a batch takes lists, with one entry for each message")
    first = list(messages)
    rest = [[None] * len(first) if column is None else list(column) for column in others]
    for column in rest:
        if len(column) != len(first):
            raise ValueError(f"{len(first)} messages, but another list has {len(column)} entries")
    return list(zip(first, *rest, strict=True))

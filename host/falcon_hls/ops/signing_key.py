"""A key as one of the three signers takes it, and what that core's answers say about it."""

import contextlib
import weakref
from collections.abc import Iterator
from typing import TypeVar

from falcon_hls import checking, reference
from falcon_hls.formats import arguments, diagnosis, envelope, key_pair
from falcon_hls.formats.expanded_key import ExpandedKey
from falcon_hls.hardware.job import Result, Values
from falcon_hls.hardware.latch import NewFaultError
from falcon_hls.ops import hedging, keys
from falcon_hls.ops.device import Device
from falcon_hls.spec.errors import FormatError, MismatchError, SetupError
from falcon_hls.spec.interface import FORMATS, SIZES, Bytes, Status

METHODS = ("tree", "dyn", "batch")

_Hedge = TypeVar("_Hedge", hedging.Hedge, hedging.PartsHedge)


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


class SigningKey:
    """`sign_dyn` takes a private key, and gives the public one. The others take an expanded key."""

    def __init__(self, device: Device, key: ExpandedKey | Bytes, method: str, format: str) -> None:
        self._checks, self._format = device.check, format
        self._key = _key_for(device, key, method)
        self._is_borrowed = self._key is key
        self.core = f"sign_{method}"
        self.is_expanded = isinstance(self._key, ExpandedKey)
        # A fault counts against this object, also where a copy of it has signed.
        self.origin = self._key if isinstance(self._key, ExpandedKey) else None
        self.last_public_key = self.origin.public_key if self.origin else b""
        self.is_called_corrupt = False

    @classmethod
    def own_copy(
        cls, device: Device, key: ExpandedKey | Bytes, method: str, format: str
    ) -> "SigningKey":
        """One that the caller can no longer change. It is wiped when its last holder lets go."""
        own = cls(device, key, method, format)
        if not isinstance(own._key, ExpandedKey):
            diagnosis.require_key_shape("private", own._key)
            if isinstance(own._key, bytearray):
                own._key = own._key.copy()
        elif own._is_borrowed:
            own._key = ExpandedKey(own._key.view(), own._key.public_key)
        weakref.finalize(own, _wipe, own._key)
        return own

    def release(self) -> None:
        """Wipes a key that was expanded for this call."""
        if not self._is_borrowed:
            _wipe(self._key)

    def hedge(self, kind: type[_Hedge]) -> _Hedge:
        if isinstance(self._key, ExpandedKey):
            return kind(self._key.secret_digest(), hedging.Family.TREE, FORMATS.index(self._format))
        return kind(self._key, hedging.Family.DYN, FORMATS.index(self._format))

    def values(self) -> Values:
        """The core's arguments that do not depend on the message."""
        format = FORMATS.index(self._format)
        if isinstance(self._key, ExpandedKey):
            return {"format": format, "expanded_key": self._key.view()}
        private_key, room = arguments.cut(self._key), keys.LARGEST.public_key
        return {"format": format, "private_key": private_key, "public_key": room}

    def refuse_if_bad(self, status: Status) -> None:
        self.is_called_corrupt |= status is Status.BAD_EXPANDED_KEY
        if isinstance(self._key, ExpandedKey):
            if status is Status.BAD_EXPANDED_KEY:
                raise diagnosis.error_for(self.core, status, "expanded")
        elif status is Status.BAD_EXPANDED_KEY:
            raise FormatError(
                "malformed private key: its basis is too long or too skewed to sign. "
                "If this key has signed before, sign_dyn has had a fault"
            )
        elif status in diagnosis.KEY_PROBLEMS:
            if self._checks:
                checking.expand(bytes(self._key), None, "sign_dyn")
            raise diagnosis.error_for("sign_dyn", status, "private", self._key)

    def public(self, result: Result) -> bytes:
        """The public key, given a job that has signed."""
        if isinstance(self._key, ExpandedKey):
            return self._key.public_key
        written = result.outputs["public_key"]
        degree = 1 << (written[0] & 0x0F)
        if degree not in SIZES:
            raise NewFaultError(f"sign_dyn reports the degree {degree}")
        public_key = written[: SIZES[degree].public_key]
        if self._checks:
            with _as_a_fault():
                checking.public_key(bytes(self._key), public_key)
        key_pair.require_match(self._key, public_key)
        self.last_public_key = public_key
        return public_key

    def check(self, message: reference.Message, entropy: Bytes, signature: bytes) -> None:
        """Compares a signature with the C reference's."""
        key = self._key.tobytes() if isinstance(self._key, ExpandedKey) else bytes(self._key)
        method = "tree" if self.is_expanded else "dyn"
        with _as_a_fault():
            checking.sign(key, message, bytes(entropy), self._format, method, signature)


@contextlib.contextmanager
def _as_a_fault() -> Iterator[None]:
    try:
        yield
    except MismatchError as error:
        raise NewFaultError(str(error)) from error


def _wipe(key: ExpandedKey | Bytes) -> None:
    if isinstance(key, ExpandedKey):
        key.wipe()
    elif isinstance(key, bytearray):
        key[:] = bytes(len(key))

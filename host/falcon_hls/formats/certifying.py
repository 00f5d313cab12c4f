"""The long-term key pair of the online/offline scheme, which certifies and does nothing else.

One standard signature on a chosen message would let its receiver certify a key of their own. So
these are types of their own, and nothing converts them to or from standard keys.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

from falcon_hls.formats import arguments, diagnosis, envelope
from falcon_hls.formats.envelope import Envelope
from falcon_hls.spec.errors import FormatError
from falcon_hls.spec.interface import SIZES, Bytes
from falcon_hls.spec.online import DEGREE

PUBLIC_KEY_BYTES = SIZES[DEGREE].public_key


@dataclass(frozen=True, repr=False)
class CertifyingPublicKey:
    """From `keygen_certifying` or `loads`. It verifies online/offline signatures only."""

    ENVELOPE: ClassVar[Envelope] = envelope.CERTIFYING_PUBLIC_KEY
    _encoded: bytes

    def __post_init__(self) -> None:
        _require_inner_key(self, self._encoded, PUBLIC_KEY_BYTES)

    def __repr__(self) -> str:
        return f"<CertifyingPublicKey {self.fingerprint}>"

    @property
    def fingerprint(self) -> str:
        """The beginning of the SHA-256 of `dumps`."""
        return envelope.fingerprint(self.dumps())

    def dumps(self) -> bytes:
        return self.ENVELOPE.seal(DEGREE, self._encoded)

    @classmethod
    def loads(cls, stored: Bytes) -> "CertifyingPublicKey":
        return cls(unseal(cls.ENVELOPE, stored, PUBLIC_KEY_BYTES))


@dataclass(frozen=True, repr=False, eq=False)
class CertifyingKey:
    """From `keygen_certifying` or `loads`. Only `presign` takes it."""

    ENVELOPE: ClassVar[Envelope] = envelope.CERTIFYING_KEY
    public_key: CertifyingPublicKey
    _encoded: bytes

    def __post_init__(self) -> None:
        _require_inner_key(self, self._encoded, SIZES[DEGREE].private_key)

    def __repr__(self) -> str:
        return f"<CertifyingKey, public key {self.public_key.fingerprint}>"

    def dumps(self) -> bytes:
        return self.ENVELOPE.seal(DEGREE, self.public_key._encoded, self._encoded)

    @classmethod
    def loads(cls, stored: Bytes) -> "CertifyingKey":
        body = unseal(cls.ENVELOPE, stored, PUBLIC_KEY_BYTES + SIZES[DEGREE].private_key)
        return cls(CertifyingPublicKey(body[:PUBLIC_KEY_BYTES]), body[PUBLIC_KEY_BYTES:])


def _require_inner_key(key: object, encoded: object, size: int) -> None:
    if not isinstance(encoded, bytes) or len(encoded) != size:
        name = type(key).__name__
        raise TypeError(f"a {name} comes from keygen_certifying, or from {name}.loads(data)")


def private(key: CertifyingKey | Bytes) -> CertifyingKey:
    """The key, given as itself or as its `dumps`."""
    return key if isinstance(key, CertifyingKey) else CertifyingKey.loads(key)


def public(key: CertifyingPublicKey | Bytes) -> CertifyingPublicKey:
    return key if isinstance(key, CertifyingPublicKey) else CertifyingPublicKey.loads(key)


def public_half(key: CertifyingKey | CertifyingPublicKey | Bytes) -> CertifyingPublicKey:
    """The public key, given either key of the pair."""
    if isinstance(key, Bytes) and CertifyingKey.ENVELOPE.marks(key):
        key = CertifyingKey.loads(key)
    return key.public_key if isinstance(key, CertifyingKey) else public(key)


def require_degree(degree: int) -> None:
    if degree != DEGREE:
        raise FormatError(
            f"online/offline signing has parameters for Falcon-{DEGREE} only, not for {degree!r}"
        )


def unseal(expected: Envelope, stored: Any, size: int) -> bytes:
    """The body, of exactly this size. Anything else is named for what it seems to be."""
    if hasattr(stored, "dumps"):  # a key object of another type
        stored = stored.dumps()
    stored = arguments.as_bytes(expected.name, stored)
    if not stored:
        raise FormatError(f"not a {expected.name}: it is empty")
    if not expected.marks(stored) and (other := diagnosis.recognise(stored)):
        if expected is not envelope.TOKEN_STORE and other.endswith(("private key", "public key")):
            other += ", which is for standard signatures (keygen --certifying makes the other type)"
        raise FormatError(f"not a {expected.name}: it looks like {other}")
    whole = size + envelope.OVERHEAD_BYTES
    if len(stored) > whole and envelope.matches_digest(stored[:whole]):
        raise FormatError(f"the {expected.name} has trailing bytes: {len(stored):,} for {whole:,}")
    degree, body = expected.unseal(stored)
    require_degree(degree)
    if len(body) != size:
        raise FormatError(f"the {expected.name} holds {len(body):,} bytes where {size:,} belong")
    return body

"""The frame of the package's own stored formats: magic, version, degree, body, SHA-256."""

import hashlib
import hmac
import struct
from dataclasses import dataclass

from falcon_hls.spec.errors import FormatError
from falcon_hls.spec.interface import Bytes

_HEADER = struct.Struct("<8sII")  # magic, format version, degree
_DIGEST_BYTES = hashlib.sha256().digest_size
OVERHEAD_BYTES = _HEADER.size + _DIGEST_BYTES


@dataclass(frozen=True)
class Envelope:
    magic: bytes
    name: str
    use: str  # for someone who has handed it to the wrong function
    remedy: str  # for someone whose copy is damaged
    version: int = 1

    def __str__(self) -> str:
        return f"a {self.name} ({self.use})"

    def marks(self, data: Bytes) -> bool:
        return bytes(data[: len(self.magic)]) == self.magic

    def seal(self, degree: int, *parts: Bytes) -> bytes:
        framed = b"".join([_HEADER.pack(self.magic, self.version, degree), *parts])
        return framed + hashlib.sha256(framed).digest()

    def unseal(self, stored: Bytes) -> tuple[int, bytes]:
        """The degree and the body."""
        if not self.marks(stored):
            raise FormatError(f"not a {self.name}: it does not begin with {self.magic.decode()}")
        if len(stored) < _HEADER.size:
            raise FormatError(f"the {self.name} is truncated")
        _, version, degree = _HEADER.unpack_from(stored)
        if version != self.version:
            advice = "it needs a newer falcon-hls" if version > self.version else self.remedy
            raise FormatError(
                f"the {self.name} has format version {version}, and only {self.version} is known: "
                f"{advice}"
            )
        if not matches_digest(stored):
            raise FormatError(
                f"the {self.name} does not match its digest, so it is damaged or truncated: "
                f"{self.remedy}"
            )
        return degree, bytes(stored[_HEADER.size : -_DIGEST_BYTES])


EXPANDED_KEY = Envelope(
    b"FALCONXK",
    "stored expanded key",
    use="ExpandedKey.loads reads it",
    remedy="expand the private key again",
)
CERTIFYING_KEY = Envelope(
    b"FALCONCK",
    "certifying private key",
    use="it certifies tokens in presign, and does nothing else",
    remedy="take another copy of it",
)
CERTIFYING_PUBLIC_KEY = Envelope(
    b"FALCONCP",
    "certifying public key",
    use="it verifies online/offline signatures only, which are not standard Falcon",
    remedy="take another copy of it",
)
TOKEN_STORE = Envelope(
    b"FALCONTS",
    "token store",
    use="online signing takes its tokens",
    remedy="delete it and presign again; never restore a backup",
)
ONLINE_SIGNATURE = b"FALCON-ONLINE-"  # it has no frame, but every version of it begins so
CERTIFYING = CERTIFYING_KEY, CERTIFYING_PUBLIC_KEY
ALL = EXPANDED_KEY, *CERTIFYING, TOKEN_STORE


def matches_digest(stored: Bytes) -> bool:
    framed, digest = stored[:-_DIGEST_BYTES], stored[-_DIGEST_BYTES:]
    return hmac.compare_digest(hashlib.sha256(framed).digest(), digest)


def fingerprint(public_key: bytes) -> str:
    """Tells keys apart in messages and reprs."""
    return f"SHA-256 {hashlib.sha256(public_key).hexdigest()[:16]}..."

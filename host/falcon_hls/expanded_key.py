"""An expanded private key, and the form in which it is stored."""

import hashlib
import hmac
import struct

from falcon_hls.errors import FormatError
from falcon_hls.interface import SIZES

MAGIC = b"FALCONXK"
FORMAT_VERSION = 1
_HEADER = struct.Struct("<8sII")  # magic, format version, degree
_DIGEST_BYTES = hashlib.sha256().digest_size


class ExpandedKey:
    """The FFT basis and the LDL tree, with the public key. As secret as the private key."""

    def __init__(self, data: bytes, public_key: bytes) -> None:
        degrees = {sizes.expanded_key: degree for degree, sizes in SIZES.items()}
        if len(data) not in degrees:
            allowed = " or ".join(f"{size:,}" for size in degrees)
            raise FormatError(f"an expanded key has {allowed} bytes, not {len(data):,}")
        self.degree = degrees[len(data)]
        if len(public_key) != SIZES[self.degree].public_key:
            raise FormatError(f"the public key is not of the expanded key's degree, {self.degree}")
        self.public_key = bytes(public_key)
        self._data = bytearray(data)

    def __repr__(self) -> str:
        fingerprint = hashlib.sha256(self.public_key).hexdigest()[:16]
        return f"<ExpandedKey Falcon-{self.degree}, public key SHA-256 {fingerprint}...>"

    def view(self) -> memoryview:
        """The bytes of `tobytes`, without a copy that `wipe` would miss."""
        if not self._data:
            raise FormatError("this expanded key has been wiped")
        return memoryview(self._data).toreadonly()

    def tobytes(self) -> bytes:
        """In the C reference's layout."""
        return bytes(self.view())

    def wipe(self) -> None:
        self._data[:] = bytes(len(self._data))
        self._data = bytearray()

    def dumps(self) -> bytes:
        """Header, public key, `tobytes`, and the SHA-256 of these three."""
        body = _HEADER.pack(MAGIC, FORMAT_VERSION, self.degree) + self.public_key + self.view()
        return body + hashlib.sha256(body).digest()

    @classmethod
    def loads(cls, stored: bytes) -> "ExpandedKey":
        """The inverse of `dumps`. A damaged tree could sign validly and still leak the key."""
        if not stored.startswith(MAGIC):
            raise FormatError(f"not a stored expanded key: it does not begin with {MAGIC.decode()}")
        if len(stored) < _HEADER.size:
            raise FormatError("the stored expanded key is truncated")
        _, version, degree = _HEADER.unpack_from(stored)
        if version != FORMAT_VERSION:
            raise FormatError(
                f"the stored expanded key has format version {version}, and only "
                f"{FORMAT_VERSION} is known: expand the private key again"
            )
        body, digest = stored[:-_DIGEST_BYTES], stored[-_DIGEST_BYTES:]
        if degree not in SIZES or not hmac.compare_digest(hashlib.sha256(body).digest(), digest):
            raise FormatError(
                "the stored expanded key does not match its digest, so it is damaged or truncated: "
                "expand the private key again"
            )
        split = _HEADER.size + SIZES[degree].public_key
        return cls(body[split:], body[_HEADER.size : split])

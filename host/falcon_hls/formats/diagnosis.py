"""Puts a core's status into words. Of a secret it looks at the header and the length only."""

from falcon_hls.formats import envelope, lookalikes
from falcon_hls.spec import interface
from falcon_hls.spec.errors import CoreError, FalconError, FaultError, FormatError
from falcon_hls.spec.interface import NONCE_BYTES, SIZES, Bytes, Status

SIGNED_MESSAGE_HEADER = 0x20  # in NIST's `sm`, where a detached signature has 0x30

SIGNATURE_PROBLEMS = {
    Status.SIGNATURE_MISMATCH: "it is not a signature of this message under this key",
    Status.BAD_SIGNATURE_HEADER: "its first byte names no signature format",
    Status.BAD_SIGNATURE_DEGREE: "its first byte does not name the key's degree",
    Status.BAD_SIGNATURE_LENGTH: "it is truncated, or bytes follow its last coefficient",
    Status.BAD_SIGNATURE_VALUE: "a coefficient is out of range, or is minus zero",
    Status.BAD_SIGNATURE_PADDING: "its padding is not all zero",
}
_KEY_SHAPE_PROBLEMS = (Status.BAD_KEY_HEADER, Status.BAD_DEGREE, Status.BAD_KEY_LENGTH)
_KEY_CONTENT_PROBLEMS = {
    Status.BAD_KEY_VALUE: "a coefficient is out of range",
    Status.KEY_NOT_INVERTIBLE: "its f has no inverse modulo q",
    Status.KEY_INCONSISTENT: "its f, g and F give no short G, so they do not belong together",
    Status.BAD_EXPANDED_KEY: "it is corrupt; expand the private key again",
}
KEY_PROBLEMS = (*_KEY_SHAPE_PROBLEMS, *_KEY_CONTENT_PROBLEMS)
_KEY_HEADERS = {"public": interface.PUBLIC_KEY_HEADER, "private": interface.PRIVATE_KEY_HEADER}


def _key_size(kind: str, degree: int) -> int:
    return SIZES[degree].public_key if kind == "public" else SIZES[degree].private_key


def split_signed_message(signed: bytes) -> tuple[bytes, bytes] | None:
    """The message and detached signature in one of NIST's `sm`; None if it has not that shape."""
    start = len(signed) - int.from_bytes(signed[:2], "big")
    if not 2 + NONCE_BYTES <= start < len(signed):
        return None
    logn = signed[start] - SIGNED_MESSAGE_HEADER
    if 1 << max(logn, 0) not in SIZES:
        return None
    nonce, message = signed[2 : 2 + NONCE_BYTES], signed[2 + NONCE_BYTES : start]
    return message, bytes([interface.COMPRESSED_HEADER + logn]) + nonce + signed[start + 1 :]


def signature_degree(data: Bytes) -> int | None:
    """The degree, if header and length are those of a detached signature."""
    for degree, sizes in SIZES.items():
        family = data[0] - sizes.logn if data else None
        if family == interface.COMPRESSED_HEADER and NONCE_BYTES < len(data) <= sizes.ct_signature:
            return degree
        if family == interface.CONSTANT_TIME_HEADER and len(data) == sizes.ct_signature:
            return degree
    return None


def is_online_signature(data: Bytes) -> bool:
    return bytes(data[: len(envelope.ONLINE_SIGNATURE)]) == envelope.ONLINE_SIGNATURE


def recognise(data: Bytes) -> str | None:
    """What the header and the length suggest, as in "a Falcon-512 public key"."""
    if not data:
        return None
    if stored := next((kind for kind in envelope.ALL if kind.marks(data)), None):
        return str(stored)
    if is_online_signature(data):
        return "an online/offline signature"
    for degree, sizes in SIZES.items():
        family = data[0] - sizes.logn
        for kind, header in _KEY_HEADERS.items():
            if family == header and len(data) == _key_size(kind, degree):
                return f"a Falcon-{degree} {kind} key"
        if len(data) == sizes.expanded_key:
            return f"the bare bytes of a Falcon-{degree} expanded key"
    if lookalikes.is_fn_dsa_private_key(data):
        return f"a private key with a hash appended: {lookalikes.FN_DSA}"
    if signed_at := signature_degree(data):
        return f"a Falcon-{signed_at} signature"
    if split_signed_message(bytes(data)):
        return "a signed message in NIST's `sm` form (length, nonce, message, signature)"
    return None


def key_shape_problem(kind: str, key: Bytes) -> str | None:
    """What is wrong with the header or the length of a `public` or `private` key."""
    if not key:
        return "it is empty"
    headers = {_KEY_HEADERS[kind] + sizes.logn: degree for degree, sizes in SIZES.items()}
    if key[0] in headers and len(key) == _key_size(kind, headers[key[0]]):
        return None
    if other := recognise(key):
        return f"it looks like {other}"
    for header, degree in headers.items():
        size = _key_size(kind, degree)
        headless = f"the header byte 0x{header:02X} of a Falcon-{degree} key is missing"
        if len(key) == size - 1 and key[0] != header:
            return f"it has {len(key):,} bytes, so {headless}"
        if key[0] == header:
            cause = "it is truncated" if len(key) < size else "it has trailing bytes"
            cause += f", or {headless}" if len(key) == size - 1 else ""
            return f"{cause}: {len(key):,} bytes where Falcon-{degree} has {size:,}"
    if key[0] & 0xF0 == _KEY_HEADERS[kind] and 1 <= key[0] & 0x0F <= 8:
        return f"its header names degree {1 << (key[0] & 0x0F)}; only 512 and 1024 are supported"
    allowed = " or ".join(f"0x{header:02X}" for header in headers)
    return f"its first byte is not the header {allowed} (its length is {len(key):,})"


def require_key_shape(kind: str, key: Bytes) -> None:
    """For a job that a core would refuse only after it has hashed a long message."""
    if problem := key_shape_problem(kind, key):
        raise FormatError(f"malformed {kind} key: {problem}")


def error_for(core: str, status: Status, kind: str = "", key: Bytes = b"") -> FalconError:
    """The exception for a failed job, whose key was `public`, `private` or `expanded`."""
    misshapen = kind in _KEY_HEADERS and status in _KEY_SHAPE_PROBLEMS
    if misshapen and (problem := key_shape_problem(kind, key)):
        return FormatError(f"malformed {kind} key: {problem}")
    if kind == "public" and status is Status.BAD_KEY_VALUE and lookalikes.is_fn_dsa_public_key(key):
        problem = f"{_KEY_CONTENT_PROBLEMS[status]}: {lookalikes.FN_DSA}"
        return FormatError(f"malformed public key: {problem}")
    if kind and status in _KEY_CONTENT_PROBLEMS:
        return FormatError(f"malformed {kind} key: {_KEY_CONTENT_PROBLEMS[status]}")
    if status is Status.CORE_FAULT:
        return FaultError(f"{core} has caught a fault, and its result is withheld")
    if status is Status.SIGNATURE_UNENCODABLE:
        return CoreError("a coefficient of the signature does not fit the format: sign again")
    return CoreError(f"{core} refused a job that the host had checked: status {status.name}")


def signature_problem(status: Status, signature: Bytes, key_degree: int) -> str:
    if not signature:
        return "it is empty"
    if is_online_signature(signature):
        return (
            "it is an online/offline signature, which is not standard Falcon: "
            "only a certifying public key verifies it"
        )
    if status is not Status.SIGNATURE_MISMATCH and (dialect := lookalikes.dialect(signature)):
        return dialect
    seen, degree = recognise(signature), signature_degree(signature)
    if seen is None or degree == key_degree:
        return SIGNATURE_PROBLEMS[status]
    if degree:
        return f"the degrees differ: it is {seen}, and the key is Falcon-{key_degree}"
    return f"it looks like {seen}, not a detached signature"

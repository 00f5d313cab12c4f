"""Keys and signatures as people have them: raw, hex, base64, and public keys in PEM or DER."""

import base64
import binascii
import codecs
import re
import string
import textwrap
from pathlib import Path
from typing import ClassVar

from asn1crypto import core, pem

from falcon_hls.formats import diagnosis, envelope
from falcon_hls.formats.certifying import CertifyingPublicKey
from falcon_hls.formats.files import read_limited
from falcon_hls.spec.errors import FormatError
from falcon_hls.spec.interface import PUBLIC_KEY_HEADER, SIZES

ENCODINGS = ("raw", "hex", "base64", "pem", "der")
MAX_FILE_BYTES = 1 << 20

# The Open Quantum Safe project's experimental identifiers, newest first, as seen in keys from
# Bouncy Castle 1.83, 1.78 and 1.72.
_OIDS = {
    512: ("1.3.9999.3.11", "1.3.9999.3.6", "1.3.9999.3.1"),
    1024: ("1.3.9999.3.14", "1.3.9999.3.9", "1.3.9999.3.4"),
}
_DER_SEQUENCE = b"\x30"  # as a Falcon header this would mean degree 1, so nothing is ambiguous
_BASE64_DIGITS = frozenset(string.ascii_letters + string.digits + "+/-_=")


class _Algorithm(core.Sequence):  # type: ignore[misc]
    _fields: ClassVar = [("oid", core.ObjectIdentifier), ("rest", core.Any, {"optional": True})]


class _PublicKeyInfo(core.Sequence):  # type: ignore[misc]
    _fields: ClassVar = [("algorithm", _Algorithm), ("key", core.OctetBitString)]


def load(name: str | Path) -> bytes:
    """The standard encoding of the key or signature in a file; `-` is standard input."""
    return decode(read_limited(name, MAX_FILE_BYTES, "a key or a signature"))


def decode(content: bytes) -> bytes:
    """Take off the container, whichever it is. The cores judge what is inside."""
    text = as_text(content)
    if text is not None:
        content = _from_pem(text) if "-----BEGIN" in text else _from_digits(text)
    return _from_der(content) if content.startswith(_DER_SEQUENCE) else content


def encode_public_key(key: bytes, encoding: str) -> bytes:
    if envelope.CERTIFYING_PUBLIC_KEY.marks(key):
        CertifyingPublicKey.loads(key)
        if encoding in ("pem", "der"):
            raise FormatError(
                f"in {encoding.upper()} a certifying public key would pass for a standard one: "
                "choose the encoding hex, base64 or raw"
            )
    elif problem := diagnosis.key_shape_problem("public", key):
        raise FormatError(f"malformed public key: {problem}")
    if encoding in ("pem", "der"):
        algorithm = {"oid": _OIDS[1 << key[0]][0]}
        der = _PublicKeyInfo({"algorithm": algorithm, "key": key}).dump()
        return bytes(der if encoding == "der" else pem.armor("PUBLIC KEY", der))
    if encoding == "raw":
        return key
    digits = {"hex": key.hex(), "base64": base64.b64encode(key).decode()}[encoding]
    return (textwrap.fill(digits, 64) + "\n").encode()


def as_text(content: bytes) -> str | None:
    """None for binary data. Windows PowerShell redirects into UTF-16."""
    utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = content.decode("utf-16" if utf16 else "utf-8-sig").rstrip("\x1a")
    except UnicodeDecodeError:
        return None
    return text if "".join(text.split()).isprintable() else None


def _from_digits(text: str) -> bytes:
    """Errors give a position and never a character, since the text may be a private key."""
    digits = "".join(text.split())
    as_hex = re.sub("0[xX]|[:,]", "", digits)
    if all(digit in string.hexdigits for digit in as_hex):
        if len(as_hex) % 2:
            raise FormatError(f"it holds an odd number of hex digits ({len(as_hex):,})")
        return bytes.fromhex(as_hex)
    # Hex with a slip of the finger is also valid base64, of something else.
    mostly_hex = sum(digit in string.hexdigits for digit in as_hex) > 0.9 * len(as_hex)
    allowed = frozenset(string.hexdigits + "xX:,") if mostly_hex else _BASE64_DIGITS
    for number, line in enumerate(text.splitlines(), 1):
        for column, character in enumerate(line, 1):
            if character not in allowed and not character.isspace():
                kind = "not hex" if mostly_hex else "neither hex nor base64"
                raise FormatError(f"it is text, but line {number}, column {column} is {kind}")
    digits = digits.rstrip("=")
    try:
        return base64.b64decode(digits + "=" * (-len(digits) % 4), altchars=b"-_", validate=True)
    except binascii.Error:
        raise FormatError("its base64 is truncated, or has padding in the middle") from None


def _from_pem(text: str) -> bytes:
    labels = re.findall(r"-----BEGIN ([A-Z0-9 ]{1,40})-----", text)
    if len(labels) != 1:
        raise FormatError(f"it holds {len(labels)} PEM blocks, where one public key is expected")
    if labels[0] != "PUBLIC KEY":
        raise FormatError(f"its PEM block is a {labels[0]}; only a PUBLIC KEY is read from PEM")
    body = re.search(r"-----BEGIN PUBLIC KEY-----(.*?)-----END PUBLIC KEY-----", text, re.DOTALL)
    if not body:
        raise FormatError("its PEM block has no END line")
    try:
        return base64.b64decode("".join(body[1].split()), validate=True)
    except ValueError:
        raise FormatError("its PEM block is not whole base64") from None


def _from_der(der: bytes) -> bytes:
    try:
        info = _PublicKeyInfo.load(der, strict=True)
        oid, key = info["algorithm"]["oid"].dotted, bytes(info["key"].native)
        if key.startswith(_DER_SEQUENCE) and len(key) not in _bare_sizes():
            key = bytes(core.Sequence.load(key, strict=True)[0].native)  # Bouncy Castle 1.72
    except (ValueError, TypeError, LookupError):
        if len(der) in _bare_sizes():
            return der  # a key without its header, which happens to begin like DER
        raise FormatError(
            "it begins like DER, but is not one whole public key (SubjectPublicKeyInfo)"
        ) from None
    degree = next((degree for degree, oids in _OIDS.items() if oid in oids), None)
    if degree is None:
        raise FormatError(f"it is a public key of the algorithm {oid[:60]}, which is not Falcon")
    header = bytes([PUBLIC_KEY_HEADER + SIZES[degree].logn])
    key = header + key if len(key) == SIZES[degree].public_key - 1 else key
    if not key.startswith(header):
        raise FormatError(f"its identifier says Falcon-{degree}, but the key inside does not")
    return key


def _bare_sizes() -> list[int]:
    return [sizes.public_key - 1 for sizes in SIZES.values()]

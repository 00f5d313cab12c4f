"""Falcon in DER: SubjectPublicKeyInfo, PKCS #8 and X.509, as other software writes them."""

import contextlib
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

from asn1crypto import core, parser

from falcon_hls.formats.key_pair import KeyPair
from falcon_hls.spec.errors import FormatError
from falcon_hls.spec.interface import PRIVATE_KEY_HEADER, PUBLIC_KEY_HEADER, SIZES, Sizes

SEQUENCE = b"\x30"  # as a Falcon header this would mean degree 1, so nothing is ambiguous
PKCS8_LAYOUTS = ("oqs", "bouncy-castle")
ENCRYPTED = "it is an encrypted private key: decrypt it first, as `openssl pkey` does"

# The Open Quantum Safe project's experimental identifiers (oqs-provider's ALGORITHMS.md): the
# current one, that of the padded variant, and two earlier ones. The rest up to 20 are hybrids.
_ARC = "1.3.9999.3."
_NUMBERS = {512: (11, 16, 6, 1), 1024: (14, 19, 9, 4)}
_DEGREES = {f"{_ARC}{number}": degree for degree in _NUMBERS for number in _NUMBERS[degree]}
_HYBRIDS = {f"{_ARC}{number}" for number in range(1, 21)} - set(_DEGREES)
_COMPOSITE_ARC = "2.16.840.1.114027.80."  # of the IETF's drafts on composite signatures
_LONGEST_OID_BYTES = 32
_OPTIONAL = {"optional": True}


class _Algorithm(core.Sequence):  # type: ignore[misc]
    _fields: ClassVar = [("oid", core.ObjectIdentifier), ("parameters", core.Any, _OPTIONAL)]


class _PublicKeyInfo(core.Sequence):  # type: ignore[misc]
    _fields: ClassVar = [("algorithm", _Algorithm), ("key", core.OctetBitString)]


class _PrivateKeyInfo(core.Sequence):  # type: ignore[misc]
    _fields: ClassVar = [
        ("version", core.Integer),
        ("algorithm", _Algorithm),
        ("key", core.OctetString),
        ("attributes", core.Set, {"implicit": 0, **_OPTIONAL}),
        ("public_key", core.OctetBitString, {"implicit": 1, **_OPTIONAL}),
    ]


class _BouncyCastlePublicKey(core.Sequence):  # type: ignore[misc]
    _fields: ClassVar = [("h", core.OctetString)]


class _BouncyCastlePrivateKey(core.Sequence):  # type: ignore[misc]
    _fields: ClassVar = [
        ("version", core.Integer),
        *((name, core.OctetString) for name in "fgF"),
        ("public_key", _BouncyCastlePublicKey, _OPTIONAL),
    ]


class _ToBeSigned(core.Sequence):  # type: ignore[misc]
    """Up to the key. asn1crypto's own class refuses a key of an algorithm that it does not know."""

    _fields: ClassVar = [
        ("version", core.Integer, {"explicit": 0, **_OPTIONAL}),
        ("serial_number", core.Integer),
        ("algorithm", _Algorithm),
        *((name, core.Sequence) for name in ("issuer", "validity", "subject")),
        ("key_info", _PublicKeyInfo),
    ]


class _Certificate(core.Sequence):  # type: ignore[misc]
    _fields: ClassVar = [
        ("body", _ToBeSigned),
        ("algorithm", _Algorithm),
        ("signature", core.OctetBitString),
    ]


class Signed(NamedTuple):
    message: bytes
    signature: bytes
    problem: str = ""  # what makes the signature invalid, whatever the key


def read_key(der: bytes) -> bytes:
    """The standard encoding of a public key, a private key, or a certificate's subject's key."""
    with _well_formed("public key, private key or certificate"):
        parts = core.Sequence.load(der, strict=True)
        match [type(parts[index]) for index in range(min(len(parts), 3))]:
            case [core.Integer, core.Sequence, core.OctetString]:
                return _private_key(_PrivateKeyInfo.load(der))
            case [core.Integer, core.Sequence, *_]:
                raise FormatError("it looks like PKCS #12: `openssl pkcs12 -noenc` unpacks it")
            case [core.Sequence, core.OctetString]:
                raise FormatError(ENCRYPTED)
            case [core.Sequence, core.Sequence, core.BitString]:
                info = _Certificate.load(der)["body"]["key_info"]
            case _:
                info = _PublicKeyInfo.load(der)
        return _public_key(info["key"].native, _degree(info, "it is a public key"))


def read_certificate(der: bytes) -> Signed:
    with _well_formed("certificate"):
        certificate = _Certificate.load(der, strict=True)
        contents = certificate.contents  # as they are in the file: `dump` may encode them anew
        signed = Signed(contents[: parser.peek(contents)], certificate["signature"].native)
        degree = _degree(certificate, "it has a signature")
        if certificate["algorithm"].contents != certificate["body"]["algorithm"].contents:
            return signed._replace(problem="the certificate names two different algorithms")
        if certificate["signature"].unused_bits:
            return signed._replace(problem="it is not whole bytes")
    if signed.signature and signed.signature[0] & 0x0F != SIZES[degree].logn:
        return signed._replace(problem=f"its identifier says Falcon-{degree}, but it does not")
    return signed


def write_public_key(key: bytes) -> bytes:
    return bytes(_PublicKeyInfo({"algorithm": _algorithm(key), "key": key}).dump())


def write_private_key(key: bytes, public_key: bytes, layout: str) -> bytes:
    if layout == "oqs":
        inner = core.OctetString(key + public_key)
    else:
        fields = {"version": 0, "public_key": {"h": public_key[1:]}}
        size = _small_polynomial_bytes(SIZES[1 << public_key[0]])
        f, g, big_f = key[1 : 1 + size], key[1 + size : 1 + 2 * size], key[1 + 2 * size :]
        inner = _BouncyCastlePrivateKey({**fields, "f": f, "g": g, "F": big_f})
    info = {"version": 0, "algorithm": _algorithm(public_key), "key": inner.dump()}
    return bytes(_PrivateKeyInfo(info).dump())


@contextlib.contextmanager
def _well_formed(expected: str) -> Iterator[None]:
    """The library's own messages can quote the data, which may be a private key."""
    try:
        yield
    except FormatError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise FormatError(f"it is not one whole {expected} in DER") from None


def _algorithm(public_key: bytes) -> dict[str, str]:
    return {"oid": f"{_ARC}{_NUMBERS[1 << public_key[0]][0]}"}


def _degree(structure: Any, subject: str) -> int:
    identifier = structure["algorithm"]["oid"]
    if len(identifier.contents) > _LONGEST_OID_BYTES:
        raise ValueError("decoding an identifier takes quadratic time")
    oid = identifier.dotted
    if oid in _HYBRIDS or oid.startswith(_COMPOSITE_ARC):
        raise FormatError(f"{subject} of the hybrid algorithm {oid}; only plain Falcon is read")
    if oid not in _DEGREES:
        raise FormatError(f"{subject} of the algorithm {oid}, which is not Falcon")
    return _DEGREES[oid]


def _public_key(key: bytes, degree: int) -> bytes:
    bare_size = SIZES[degree].public_key - 1
    if key.startswith(SEQUENCE) and len(key) != bare_size:
        key = _BouncyCastlePublicKey.load(key, strict=True)["h"].native
    header = bytes([PUBLIC_KEY_HEADER + SIZES[degree].logn])
    return _of_degree(header + key if len(key) == bare_size else key, header, degree)


def _private_key(info: Any) -> bytes:
    degree = _degree(info, "it is a private key")
    sizes, key = SIZES[degree], info["key"].native
    header = bytes([PRIVATE_KEY_HEADER + sizes.logn])
    claims = [info["public_key"].native]
    if key.startswith(SEQUENCE):
        fields = _BouncyCastlePrivateKey.load(key, strict=True).native
        if {len(fields["f"]), len(fields["g"])} != {_small_polynomial_bytes(sizes)}:
            raise FormatError(f"its identifier says Falcon-{degree}, but its f and g do not")
        key = header + fields["f"] + fields["g"] + fields["F"]
        claims.append(fields["public_key"] and fields["public_key"]["h"])
    else:
        if key and key[0] == core.OctetString.tag:
            key = core.OctetString.load(key, strict=True).native
        if len(key) == sizes.private_key + sizes.public_key:
            claims.append(key[sizes.private_key :])
            key = key[: sizes.private_key]
    key = _of_degree(key, header, degree)
    public_keys = {_public_key(claim, degree) for claim in claims if claim is not None}
    if not public_keys:
        return key
    if len(public_keys) > 1:
        raise FormatError("it holds two public keys that do not match")
    pair = KeyPair(key)
    pair.public_key = public_keys.pop()
    return pair


def _of_degree(key: bytes, header: bytes, degree: int) -> bytes:
    if not key.startswith(header):
        raise FormatError(f"its identifier says Falcon-{degree}, but the key inside does not")
    return key


def _small_polynomial_bytes(sizes: Sizes) -> int:
    """Of f, or of g: they share what the header and F, a byte a coefficient, leave."""
    return (sizes.private_key - 1 - (1 << sizes.logn)) // 2

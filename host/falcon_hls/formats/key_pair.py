"""A private key whose file also gave its public key. The core that reads it settles the claim."""

from falcon_hls.spec.errors import FormatError


class KeyPair(bytes):
    """The private key's standard encoding, which remembers the public key stored beside it."""

    public_key: bytes


def require_match(private_key: object, derived_public_key: bytes) -> None:
    if isinstance(private_key, KeyPair) and private_key.public_key != derived_public_key:
        raise FormatError("malformed private key: the public key stored with it does not match it")

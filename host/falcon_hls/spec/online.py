"""The parameters and the byte format of online/offline Falcon-512. The C++ copy is generated.

A signature is `certified_message(ephemeral_public_key) + certificate + online_part`.
"""

from typing import NamedTuple

from falcon_hls.spec.interface import SIZES, padded

DEGREE = 512
MASK_SIGMA = 215  # Albrecht, Gama, Howe and Narayanan, table 1
NORM_BOUND = 10500**2  # on the squared norm of (s0, s1), inclusive

PREFIX_FAMILY = b"FALCON-ONLINE-"  # what every version's prefix starts with
PREFIX = PREFIX_FAMILY + b"v1"
CERTIFICATE_FORMAT = "padded"
ONLINE_HEADER = 0xB9  # no standard header has the top bit set

EPHEMERAL_KEY_OFFSET = len(PREFIX)
CERTIFICATE_OFFSET = EPHEMERAL_KEY_OFFSET + SIZES[DEGREE].public_key
ONLINE_PART_OFFSET = CERTIFICATE_OFFSET + SIZES[DEGREE].padded_signature
MAX_ONLINE_PART_BYTES = 847
ONLINE_PART_SLOT_BYTES = padded(MAX_ONLINE_PART_BYTES)
MAX_SIGNATURE_BYTES = ONLINE_PART_OFFSET + MAX_ONLINE_PART_BYTES


class Fields(NamedTuple):
    """A signature's fields, in their order."""

    prefix: bytes
    ephemeral_public_key: bytes
    certificate: bytes
    online_part: bytes


def certified_message(ephemeral_public_key: bytes) -> bytes:
    """What the long-term key signs."""
    return PREFIX + ephemeral_public_key


def split(signature: bytes) -> Fields:
    """Cuts at the fixed offsets, and checks nothing."""
    return Fields(
        signature[:EPHEMERAL_KEY_OFFSET],
        signature[EPHEMERAL_KEY_OFFSET:CERTIFICATE_OFFSET],
        signature[CERTIFICATE_OFFSET:ONLINE_PART_OFFSET],
        signature[ONLINE_PART_OFFSET:],
    )

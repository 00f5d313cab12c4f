"""The host's copy of hls/common/interface.hpp and params.hpp. A test holds the two equal."""

from dataclasses import dataclass
from enum import IntEnum

Bytes = bytes | bytearray | memoryview

BEAT_BYTES = 16
MAX_MESSAGE_BYTES = 1 << 28
MAX_SEED_BYTES = 1024
MAX_BATCH_ITEMS = 1 << 16
NONCE_BYTES = 40
SEED_OFFSET = 48
SIGNATURE_SLOT_BYTES = 1584
TOKEN_STATE_BYTES = 13328

PUBLIC_KEY_HEADER = 0x00
PRIVATE_KEY_HEADER = 0x50
COMPRESSED_HEADER = 0x30
CONSTANT_TIME_HEADER = 0x50

FORMATS = ("compressed", "padded", "ct")  # in the order of the core's `format` argument


class Status(IntEnum):
    """The low byte of a core's result. The 24 bits above it are a detail."""

    OK = 0
    SIGNATURE_MISMATCH = 1
    BAD_SIGNATURE_HEADER = 2
    BAD_SIGNATURE_DEGREE = 3
    BAD_SIGNATURE_LENGTH = 4
    BAD_SIGNATURE_VALUE = 5
    BAD_SIGNATURE_PADDING = 6
    BAD_KEY_HEADER = 7
    BAD_DEGREE = 8
    BAD_KEY_LENGTH = 9
    BAD_KEY_VALUE = 10
    KEY_NOT_INVERTIBLE = 11
    KEY_INCONSISTENT = 12
    BAD_EXPANDED_KEY = 13
    BAD_MESSAGE_LENGTH = 14
    BAD_SEED_LENGTH = 15
    BAD_FORMAT = 16
    OUTPUT_TOO_SMALL = 17
    BAD_ITEM = 18
    BATCH_TOO_LARGE = 19
    SIGNATURE_UNENCODABLE = 20
    ONLINE_NEEDS_512 = 21
    BAD_ONLINE_PREFIX = 22
    BAD_CERTIFICATE = 23
    BAD_EPHEMERAL_KEY = 24
    SIGNATURE_NOT_SHORT = 25
    BAD_TOKEN_STATE = 26
    BAD_NONCE_LENGTH = 27


@dataclass(frozen=True)
class Sizes:
    """One degree's encodings, in bytes."""

    logn: int
    public_key: int
    private_key: int
    expanded_key: int
    padded_signature: int
    ct_signature: int


SIZES = {
    512: Sizes(9, 897, 1281, 57344, 666, 809),
    1024: Sizes(10, 1793, 2305, 122880, 1280, 1577),
}
DEGREES = tuple(SIZES)


def padded(size: int) -> int:
    """Rounded up to whole beats."""
    return -(-size // BEAT_BYTES) * BEAT_BYTES

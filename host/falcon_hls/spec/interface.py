"""The limits, sizes and statuses that all cores share. The C++ and C headers are generated."""

from dataclasses import dataclass
from enum import IntEnum

Bytes = bytes | bytearray | memoryview

BEAT_BYTES = 16
MAX_MESSAGE_BYTES = 1 << 28
MAX_SEED_BYTES = 1024
MAX_BATCH_ITEMS = 1 << 16
NONCE_BYTES = 40
SEED_OFFSET = 48  # in the entropy: after the nonce, on a beat
SIGNATURE_SLOT_BYTES = 1584  # room for any format at either degree
TOKEN_STATE_BYTES = 13328  # what presign writes and sign_online reads
KEY_PER_ITEM = 1 << 31  # in verify's `item_count`: each descriptor also names a key
HASH_BLOCK_BYTES = 136  # SHAKE256's rate
HASH_STATE_BYTES = 272  # what the caller keeps between the parts of a message
PART_RESUMES = 1  # in `part`: the message starts with the hash state
PART_GOES_ON = 2  # in `part`: more follows, so the job only hashes, and writes the state

PUBLIC_KEY_HEADER = 0x00
PRIVATE_KEY_HEADER = 0x50
COMPRESSED_HEADER = 0x30
CONSTANT_TIME_HEADER = 0x50

FORMATS = ("compressed", "padded", "ct")  # in the order of the core's `format` argument


class Status(IntEnum):
    """The low byte of a core's result. The 24 bits above it are a detail."""

    meaning: str

    def __new__(cls, code: int, meaning: str = "") -> "Status":
        status = int.__new__(cls, code)
        status._value_, status.meaning = code, meaning
        return status

    OK = 0, "done"
    SIGNATURE_MISMATCH = 1, "well formed, but not a signature of this message under this key"
    BAD_SIGNATURE_HEADER = 2, "names no signature format"
    BAD_SIGNATURE_DEGREE = 3, "names another degree than the key's"
    BAD_SIGNATURE_LENGTH = 4, "truncated, or bytes follow the last coefficient"
    BAD_SIGNATURE_VALUE = 5, "a coefficient out of range, or minus zero"
    BAD_SIGNATURE_PADDING = 6, "a padding bit is set"
    BAD_KEY_HEADER = 7, "not this kind of key"
    BAD_DEGREE = 8, "neither 512 nor 1024"
    BAD_KEY_LENGTH = 9, "truncated, or trailing bytes"
    BAD_KEY_VALUE = 10, "a coefficient out of range"
    KEY_NOT_INVERTIBLE = 11, "f has no inverse modulo q"
    KEY_INCONSISTENT = 12, "f, g and F give no short G"
    BAD_EXPANDED_KEY = 13, "a leaf is no width that the sampler allows, or no attempt succeeds"
    BAD_MESSAGE_LENGTH = 14, "past MAX_MESSAGE_BYTES"
    BAD_SEED_LENGTH = 15, "empty, or past MAX_SEED_BYTES"
    BAD_FORMAT = 16, "none of the three"
    OUTPUT_TOO_SMALL = 17, "an output buffer cannot hold the result"
    BAD_ITEM = 18, "a batch item is off a beat boundary or reaches outside its buffer"
    BATCH_TOO_LARGE = 19, "past MAX_BATCH_ITEMS"
    SIGNATURE_UNENCODABLE = 20, "short enough, but a coefficient does not fit the format"
    ONLINE_NEEDS_512 = 21, "the online/offline scheme has no parameters for degree 1024"
    BAD_ONLINE_PREFIX = 22, "no online/offline signature, or one of another version"
    BAD_CERTIFICATE = 23, "malformed, or not the long-term key's on this ephemeral key"
    BAD_EPHEMERAL_KEY = 24, "certified, but no Falcon-512 public key"
    SIGNATURE_NOT_SHORT = 25, "the online part is over its norm bound: sign with another nonce"
    BAD_TOKEN_STATE = 26, "no state from presign, one of another version, or a damaged one"
    BAD_NONCE_LENGTH = 27, "not NONCE_BYTES"
    PART_TAKEN = 28, "hashed, and the state written: nothing is signed or verified yet"
    BAD_PART = 29, "unknown flags, a batch, no state to resume, or no whole blocks to go on from"
    CORE_FAULT = 30, "a check inside the core failed, so nothing was written: the detail names it"


class Check(IntEnum):
    """The detail of CORE_FAULT."""

    BALANCE = 1  # the signature's norm is not what the sampler saw
    NORM_FLOOR = 2  # shorter than a working sampler makes
    MEAN = 3  # the samples lie to one side of their centres
    GENERATOR_KEY = 4  # a word of the generator's key is zero
    RESULT = 5  # a key or a token fails the core's own check
    BOOKS = 6  # sign_batch has lost track of an item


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

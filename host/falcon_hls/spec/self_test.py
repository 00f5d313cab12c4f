"""The signers' self-test: its keys, its known answers, and how often it is due.

The keys are public, and sign nothing else. scripts/generate_self_test.py writes the data.
"""

import base64
import functools
import json
from hashlib import shake_256
from pathlib import Path

from falcon_hls.spec.interface import SEED_OFFSET

DATA = Path(__file__).with_suffix(".json")
LABEL = b"falcon-hls self-test"
ANSWERS = 32
DIGEST_BYTES = 16
ENTROPY_BYTES = SEED_OFFSET + 48
MESSAGE_BYTES = 32

SAMPLING_SIGNERS = "sign_tree", "sign_dyn", "sign_batch"
SIGNERS = (*SAMPLING_SIGNERS, "sign_online")
INTERVAL = 1024  # signatures, or waves of sign_batch
# A driver cannot see how sign_batch was built. So it tests as many threads as any build has, and
# counts the waves of the default build at degree 1024.
BATCH_THREADS = 128
WAVE_SIGNATURES = 40
# Item i goes to tile i % tiles, so this many turns bring every answer to each tile's sampler.
MOST_TILES = 8

# The last word of an expanded key is a leaf, and this bit is worth 2^-8 of it.
DAMAGED_BYTE, DAMAGE = -3, 0x10


def question(turn: int) -> tuple[bytes, bytes]:
    """The entropy and the message."""
    drawn = shake_256(LABEL + bytes([turn % ANSWERS])).digest(ENTROPY_BYTES + MESSAGE_BYTES)
    return drawn[:ENTROPY_BYTES], drawn[ENTROPY_BYTES:]


def digest(signature: bytes) -> bytes:
    return shake_256(signature).digest(DIGEST_BYTES)


@functools.cache
def data() -> dict[str, bytes]:
    stored = json.loads(DATA.read_text())
    return {name: base64.b64decode("".join(lines)) for name, lines in stored.items()}


def answer(core: str, turn: int) -> bytes:
    """The digest of the signature."""
    digests = data()["online_digests" if core == "sign_online" else "digests"]
    return digests[turn % ANSWERS * DIGEST_BYTES :][:DIGEST_BYTES]


def damaged_expanded_key() -> bytes:
    key = bytearray(data()["expanded_key"])
    key[DAMAGED_BYTE] ^= DAMAGE
    return bytes(key)

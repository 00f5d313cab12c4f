"""The online/offline targets' arguments, in the order of their inputs, and their seeds."""

import falcon_hls
from crafting import NONCE, with_byte
from falcon_hls.spec import online as format
from falcon_hls.spec.interface import MAX_SEED_BYTES, TOKEN_STATE_BYTES
from online import cases
from online.cases import MESSAGE
from private_keys import odd_keys


def _presigning_seeds():
    public_key, private_key = cases.key_pair(0)
    for key in (private_key, *odd_keys(512)):
        yield TOKEN_STATE_BYTES, len(public_key), b"fuzz", key
    for seed in (b"", bytes(MAX_SEED_BYTES)):
        yield TOKEN_STATE_BYTES, len(public_key), seed, private_key


def _signing_seeds():
    public_key, private_key = cases.key_pair(0)
    outputs = {"state": TOKEN_STATE_BYTES, "public_key": len(public_key)}
    with falcon_hls.Falcon("csim") as device:
        result = device.driver.run("presign", private_key=private_key, seed=b"fuzz", **outputs)
    for message in (b"", MESSAGE):
        yield format.ONLINE_PART_SLOT_BYTES, NONCE, message, result.outputs["state"]


def _verifying_seeds():
    """No mutation gives a new certificate, so keys that are bad but certified start as seeds."""
    _, key, _, online_part = format.split(cases.signature())
    for ephemeral in (key, with_byte(key, 0, 10), with_byte(key, 1, 0xFF)):
        yield cases.long_term_key(), MESSAGE, cases.certified(ephemeral) + online_part
    yield cases.long_term_key(), b"", b""


ARGUMENTS = {
    "presign": ("state", "public_key", "seed", "private_key"),
    "sign_online": ("signature", "nonce", "message", "state"),
    "verify_online": ("public_key", "message", "signature"),
}
SEEDS = {
    "presign": _presigning_seeds,
    "sign_online": _signing_seeds,
    "verify_online": _verifying_seeds,
}

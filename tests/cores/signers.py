"""The signing cores, behind one interface for the tests."""

import functools
from typing import NamedTuple

from crafting import NONCE
from falcon_hls import ExpandedKey, reference
from falcon_hls.spec.interface import SIGNATURE_SLOT_BYTES, SIZES

ENTROPY = NONCE + bytes(8) + b"seed"
SLOTS = {"default": 80, "small": 16, "large": 112}  # of sign_batch, at degree 512
keygen = functools.cache(reference.keygen)


class Signer(NamedTuple):
    method: str
    key_argument: str

    @property
    def core(self):
        return f"sign_{self.method}"

    def key_of(self, public_key, private_key):
        """The key as `Falcon.sign` takes it for this core alone."""
        if self.method == "dyn":
            return private_key
        return ExpandedKey(reference.expand(private_key), public_key)

    def key(self, degree, seed=b"a key"):
        return self.key_of(*keygen(degree, seed))

    def expected(self, key, message, nonce, seed, format="compressed"):
        method = "dyn" if self.method == "dyn" else "tree"
        return reference.sign(_bytes(key), message, nonce, seed, format, method)

    def sign_and_compare(self, device, key, message, seed, format="compressed", nonce=NONCE):
        signature = device.sign(key, message, nonce, seed, format, self.method)
        assert signature == self.expected(key, message, nonce, seed, format)
        return signature

    def run(self, device, key, **changes):
        arguments = {self.key_argument: _bytes(key), "message": b"m", "entropy": ENTROPY}
        arguments |= {"format": 0, "signature": SIGNATURE_SLOT_BYTES}
        if self.method == "dyn":
            arguments["public_key"] = SIZES[1024].public_key
        return device.driver.run(self.core, **arguments | changes)


def _bytes(key):
    return key.tobytes() if isinstance(key, ExpandedKey) else key


TREE = Signer("tree", "expanded_key")
DYN = Signer("dyn", "private_key")
BATCH = Signer("batch", "expanded_key")

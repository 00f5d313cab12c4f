"""A token: a certified ephemeral key with its masks, which signs one message."""

import os
import weakref
from typing import NoReturn, SupportsIndex

from falcon_hls.formats.certifying import CertifyingPublicKey
from falcon_hls.spec.errors import TokenError
from falcon_hls.spec.interface import TOKEN_STATE_BYTES
from falcon_hls.spec.online import ONLINE_PART_OFFSET

# A signature up to its online part, then the secret state that the core `presign` wrote.
TOKEN_BYTES = ONLINE_PART_OFFSET + TOKEN_STATE_BYTES


class Token:
    """From `presign` or `TokenStore.take`. Signing spends it, and so does `TokenStore.add`.

    It cannot be copied or pickled, and a forked child finds it spent.
    """

    def __init__(self, public_key: CertifyingPublicKey, content: bytearray) -> None:
        self.public_key = public_key
        self._process = os.getpid()
        self._unspent = [content]  # `pop` is atomic, so one thread alone gets it
        # Not at exit, when a handler may still want to put the token back into its store.
        weakref.finalize(self, wipe, content).atexit = False

    def __repr__(self) -> str:
        state = "spent" if self.spent else "unspent"
        return f"<Token, {state}, certified by {self.public_key.fingerprint}>"

    def __reduce_ex__(self, protocol: SupportsIndex) -> NoReturn:
        raise TypeError("a token signs once, so it cannot be copied or pickled: use a TokenStore")

    @property
    def spent(self) -> bool:
        return not self._unspent or self._process != os.getpid()

    def _spend(self) -> bytearray:
        """The content, once. The caller wipes it."""
        if self._process != os.getpid():
            raise TokenError(
                "this token belongs to the process that this one was forked from: "
                "share tokens through a TokenStore"
            )
        try:
            return self._unspent.pop()
        except IndexError:
            raise TokenError("this token is spent: it has signed, or gone into a store") from None


def wipe(content: bytearray) -> None:
    content[:] = bytes(len(content))

"""What `falcon-hls sign` signs with: a key, or a store of tokens."""

import argparse
from collections.abc import Iterable, Iterator, Sequence

from falcon_hls.api import Falcon
from falcon_hls.cli import console, io
from falcon_hls.formats import certifying, envelope
from falcon_hls.formats.expanded_key import ExpandedKey
from falcon_hls.formats.messages import Stream
from falcon_hls.formats.outputs import rehearse
from falcon_hls.ops import keys, signer, signing_key
from falcon_hls.ops.online.store import TokenStore
from falcon_hls.spec.errors import CoreError, FalconError, FaultError, FormatError, TokenError
from falcon_hls.spec.online import MAX_SIGNATURE_BYTES


class Standard:
    def __init__(self, args: argparse.Namespace, outputs: Sequence[str]) -> None:
        self._name = args.key
        self._format = args.format or "compressed"
        self._method = args.method or "tree"
        data = io.load_key(self._name, "private", outputs)
        with io.about(self._name):
            keys.standard("private", data)
            self._key = ExpandedKey.loads(data) if envelope.EXPANDED_KEY.marks(data) else data

    def limited_by(self, device: Falcon) -> str | None:
        return signer.obstacle_to_parts(device, self._method)

    def sign(self, device: Falcon, messages: Iterable[bytes]) -> Iterable[bytes | FalconError]:
        with io.about(self._name):
            self._expand(device)
            return device.sign_many(self._key, messages, format=self._format, method=self._method)

    def sign_long(self, device: Falcon, message: Stream) -> bytes | FalconError:
        """As in a batch, a signature that does not come about stops no other. A fault does."""
        with io.about(self._name):
            self._expand(device)
            signing = device.signer(self._key, format=self._format, method=self._method)
            signing.update(message)
            try:
                return signing.finish()
            except FaultError:
                raise
            except CoreError as error:
                return error

    def _expand(self, device: Falcon) -> None:
        """Once for all messages."""
        if self._method == "tree" and not isinstance(self._key, ExpandedKey):
            signing_key.cores_for(device, self._method)
            self._key = keys.expand(device, self._key)


class Online:
    """Finds what it can before the first token is spent."""

    def __init__(self, args: argparse.Namespace, outputs: Sequence[str]) -> None:
        self._store = TokenStore(args.store)
        if args.key is not None:
            key = io.load_key(args.key, "private", outputs)
            with io.about(args.key):
                public_key = certifying.public_half(key)
            self._store.require_key(public_key)
        if discarded := self._store.discard_spent():
            console.complain(
                f"{args.store}: discarded {io.tokens(discarded)} already spent from a copy of it"
            )
        if (left := len(self._store)) < len(outputs):
            state = f"has {io.tokens(left)} for {len(outputs):,} messages" if left else "is empty"
            raise TokenError(f"{args.store}: the token store {state}: presign fills it")
        for name in outputs:
            rehearse(name, MAX_SIGNATURE_BYTES)

    def limited_by(self, device: Falcon) -> str:
        return io.ONLINE_SCHEME

    def sign(self, device: Falcon, messages: Iterable[bytes]) -> Iterator[bytes | FalconError]:
        """One at a time, so that each is written before the next token is spent."""
        for message in messages:
            try:
                yield device.sign_online(self._store, message)
            except (CoreError, FormatError, TokenError) as error:
                yield error

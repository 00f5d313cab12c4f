"""Falcon's operations, each done by its core."""

from collections.abc import Iterable

from falcon_hls.formats.certifying import CertifyingKey, CertifyingPublicKey
from falcon_hls.formats.expanded_key import ExpandedKey
from falcon_hls.formats.messages import Given
from falcon_hls.formats.messages import one as one_message
from falcon_hls.ops import faults, keys, pair_test, signing, verifying
from falcon_hls.ops.device import Device
from falcon_hls.ops.online import scheme
from falcon_hls.ops.online.store import TokenStore
from falcon_hls.ops.online.token import Token
from falcon_hls.ops.signer import Signer
from falcon_hls.ops.signer import sign as sign_any
from falcon_hls.ops.verifier import Verifier
from falcon_hls.ops.verifier import verdict as verdict_on_any
from falcon_hls.ops.verifying import Verdict
from falcon_hls.spec.errors import FalconError
from falcon_hls.spec.interface import Bytes


class Falcon(Device):
    """The cores on one backend. Threads may share it.

    `check` compares every result with the C reference. `verify_signatures` has a verifying core
    accept each signature before it is returned; without that core, signing is refused.
    It also has each new key pair sign and verify, and `expand` and `presign` run twice.
    `self_test` says whether the signers' periodic self-test runs: by default it does, except
    where a caller may watch each job, as on `rtl`.
    Other options, such as `preset` and `cores`, go to the backend.
    """

    def keygen(self, degree: int = 512, seed: Bytes | None = None) -> tuple[bytes, bytes]:
        """The encoded public and private key that SHAKE256(seed) leads to."""
        return pair_test.generate(self, degree, seed)

    def expand(self, private_key: Bytes) -> ExpandedKey:
        """What signing needs of a private key. Expand once, and sign many times."""
        return keys.expand(self, private_key, is_kept=True)

    def sign(
        self,
        key: ExpandedKey | Bytes,
        message: Given,
        nonce: Bytes | None = None,
        seed: Bytes | None = None,
        format: str = "compressed",
        method: str = "tree",
    ) -> bytes:
        """A detached signature: header, nonce, body.

        The method "dyn" signs straight from a private key, with little memory.
        `nonce` and `seed`, together, replace the hedged randomness, for known answers only.
        """
        return sign_any(self, key, message, nonce, seed, format, method)

    def signer(
        self,
        key: ExpandedKey | Bytes,
        nonce: Bytes | None = None,
        seed: Bytes | None = None,
        format: str = "compressed",
        method: str = "tree",
    ) -> Signer:
        """As `sign`, for a message that comes in parts."""
        return Signer(self, key, nonce, seed, format, method)

    def sign_many(
        self,
        key: ExpandedKey | Bytes,
        messages: Iterable[Given],
        nonces: Iterable[Bytes | None] | None = None,
        seeds: Iterable[Bytes | None] | None = None,
        format: str = "compressed",
        method: str = "tree",
    ) -> list[bytes | FalconError]:
        """Sign with the key loaded once. A bad item has its exception in its place. A fault raises.

        The method "batch" gives the same bytes as "tree", from a core that signs many at once.
        """
        return signing.sign_many(self, key, messages, nonces, seeds, format, method)

    def clear_fault(self) -> list[str]:
        """Run the whole self-test on each signer that has had a fault, and let it sign again.

        Returns those cores. One that fails stays latched, and FaultError is raised.
        """
        return faults.clear(self)

    def verify(self, public_key: Bytes, message: Given, signature: Bytes) -> bool:
        """A malformed signature is False. A malformed key raises FormatError."""
        return bool(verdict_on_any(self, public_key, message, signature))

    def verifier(self, public_key: Bytes, signature: Bytes) -> Verifier:
        """As `verify`, for a message that comes in parts."""
        return Verifier(self, public_key, signature)

    def verify_many(
        self,
        public_key: Bytes | Iterable[Bytes],
        messages: Iterable[Given],
        signatures: Iterable[Bytes],
    ) -> list[bool]:
        """Verify under one key, or under a list with a key for each message.

        A malformed or oversized item is False, and so is one whose own key is malformed.
        """
        return verifying.Batch(self, public_key, messages, signatures).validity()

    def verdicts(
        self,
        public_key: Bytes | Iterable[Bytes],
        messages: Iterable[Given],
        signatures: Iterable[Bytes],
    ) -> list[Verdict]:
        """As `verify_many`, with the reason for each rejection."""
        return verifying.Batch(self, public_key, messages, signatures).verdicts()

    # Online/offline Falcon-512: experimental, without a formal proof, and not standard Falcon.

    def keygen_certifying(
        self, seed: Bytes | None = None, *, degree: int = 512
    ) -> tuple[CertifyingPublicKey, CertifyingKey]:
        """A long-term pair for online/offline signing. No seed gives the pair of `keygen`."""
        return scheme.generate(self, seed, degree)

    def presign(
        self, key: CertifyingKey | Bytes, seed: Bytes | None = None, method: str = "tree"
    ) -> Token:
        """The offline step: a token for one signature. `method` signs its certificate.

        `seed` exists for known-answer tests. Reusing it makes the same token twice.
        """
        return scheme.presign(self, key, seed, method)

    def sign_online(
        self, tokens: Token | TokenStore, message: Given, nonce: Bytes | None = None
    ) -> bytes:
        """The online step. It spends the token, or one of the store's, before it signs."""
        return scheme.sign(self, tokens, message, nonce)

    def verify_online(
        self, public_key: CertifyingPublicKey | Bytes, message: Given, signature: Bytes
    ) -> bool:
        """Checks the certificate and the online part. A standard signature is False."""
        self.last.cycles = None
        return bool(scheme.verdicts(self, public_key, [one_message(message)], [signature])[0])

    def verdicts_online(
        self,
        public_key: CertifyingPublicKey | Bytes,
        messages: Iterable[Given],
        signatures: Iterable[Bytes],
    ) -> list[Verdict]:
        """As `verify_online` for each message, with the reason for each rejection."""
        return scheme.verdicts(self, public_key, messages, signatures)

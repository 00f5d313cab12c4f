"""Makes a standard signature on a message of any size, and withholds a faulty one."""

from falcon_hls.formats import arguments, diagnosis, messages
from falcon_hls.formats.expanded_key import ExpandedKey
from falcon_hls.formats.messages import Given, Stream
from falcon_hls.hardware.job import Result
from falcon_hls.ops import faults, guard, hedging, signing, verifier, verifying
from falcon_hls.ops.device import Device
from falcon_hls.ops.parts import Gathered, Hashed, InParts
from falcon_hls.ops.signing_key import METHODS, SigningKey
from falcon_hls.spec.errors import FalconError, FormatError
from falcon_hls.spec.interface import FORMATS, NONCE_BYTES, SIGNATURE_SLOT_BYTES, Bytes, Status

_BATCH_TAKES_NO_PARTS = "the method batch, whose core takes no parts: use the method tree or dyn"


def obstacle_to_parts(device: Device, method: str) -> str | None:
    """What keeps the cores from signing a message in parts, if anything does."""
    if method == "batch":
        return _BATCH_TAKES_NO_PARTS
    if device.verifier_among(*verifying.CORES) == "verify_lite":
        return verifier.LITE_TAKES_NO_PARTS
    return None


def sign(
    device: Device,
    key: ExpandedKey | Bytes,
    given: Given,
    nonce: Bytes | None,
    seed: Bytes | None,
    format: str,
    method: str,
) -> bytes:
    """In one job if the message is short, and otherwise in parts."""
    device.last.cycles = None
    arguments.choice("method", method, METHODS)
    obstacle = obstacle_to_parts(device, method)
    message = messages.one(given, obstacle) if obstacle else messages.of_any_size(given)
    if isinstance(message, Stream):
        signer = Signer(device, key, nonce, seed, format, method)
        signer.update(message)
        return signer.finish()
    nonces, seeds = _listed(nonce), _listed(seed)
    return _only(signing.sign_many(device, key, [message], nonces, seeds, format, method))


class Signer(InParts):
    """`update` it with each part of the message, and `finish`.

    All that the signature depends on, but for the message, is fixed here. So copies, also those
    that a fork makes, never give two signatures on one hashed point.
    """

    def __init__(
        self,
        device: Device,
        key: ExpandedKey | Bytes,
        nonce: Bytes | None,
        seed: Bytes | None,
        format: str,
        method: str,
    ) -> None:
        arguments.choice("format", format, FORMATS)
        refused: arguments.Refused = {}
        self._known = arguments.known_entropies(_listed(nonce), _listed(seed), refused, 1).get(0)
        if refused:
            raise refused[0]
        checker = device.verifier_among(*verifying.CORES)
        self._verifies = checker is not None
        self._key = SigningKey.own_copy(device, key, method, format)
        cores = (self._key.core, checker) if checker else (self._key.core,)
        device.driver.require(*cores)
        faults.require_none(device, self._key.core)
        guard.require_ready(device, self._key)
        self._hedge: hedging.Hedge | hedging.PartsHedge
        if obstacle := obstacle_to_parts(device, method):
            self._hedge = self._key.hedge(hedging.Hedge)
            super().__init__(device, Gathered(obstacle))
        else:
            self._hedge = self._key.hedge(hedging.PartsHedge)
            self._nonce = self._known[:NONCE_BYTES] if self._known else self._hedge.nonce()
            super().__init__(device, Hashed(device, self._nonce, *cores))

    def finish(self) -> bytes:
        """The detached signature. After this, the signer takes no more."""
        with self._lock:
            self._begin("has finished")
            try:
                if isinstance(self._message, Gathered):
                    return self._sign_whole(bytes(self._message.rest))
                return self._sign_last_part(self._message)
            finally:
                del self._key, self._hedge, self._known  # the last holder of the key wipes it

    def _sign_whole(self, message: bytes) -> bytes:
        assert isinstance(self._hedge, hedging.Hedge)
        entropy = self._known or self._hedge.entropy(0, message)
        signed, self._device.last.cycles = signing.Signing(
            self._device, self._key, self._verifies
        ).sign([message], {0: entropy})
        return _only(signed)

    def _sign_last_part(self, message: Hashed) -> bytes:
        assert isinstance(self._hedge, hedging.PartsHedge)
        key, entropy = self._key, self._known
        if not entropy:
            message.absorb_whole_blocks()
            entropy = self._hedge.entropy(message.states[key.core], bytes(message.rest))
        values = {**key.values(), **message.last_part(key.core)}
        values |= {"entropy": entropy, "signature": SIGNATURE_SLOT_BYTES}
        signed: list[bytes] = []

        def collect(result: Result) -> None:
            signed.append(self._release(result, message, entropy))

        cycles = guard.run(self._device, key, [1], iter([values]), collect)
        self._device.last.cycles = message.cycles + (cycles or 0) or None
        return signed[0]

    def _release(self, result: Result, message: Hashed, entropy: bytes) -> bytes:
        key = self._key
        if result.status is not Status.OK:
            key.refuse_if_bad(result.status)
            raise diagnosis.error_for(key.core, result.status)
        signature, public_key = result.outputs["signature"][: result.detail], key.public(result)
        if message.by_the_reference:
            key.check(message.by_the_reference, entropy, signature)
        if self._verifies and not self._is_valid(public_key, message, signature):
            raise guard.InvalidSignatureError
        return signature

    def _is_valid(self, public_key: bytes, message: Hashed, signature: bytes) -> bool:
        if verifier.nonce_of(signature) != self._nonce:  # the verifier has hashed this one
            return False
        try:
            return verifier.judge(self._device, public_key, message, signature).status is Status.OK
        except FormatError:
            if self._key.is_expanded:
                raise
            return False  # the core made this public key


def _listed(value: Bytes | None) -> list[Bytes] | None:
    return None if value is None else [value]


def _only(signed: list[bytes | FalconError]) -> bytes:
    (signature,) = signed
    if isinstance(signature, FalconError):
        raise signature
    return signature

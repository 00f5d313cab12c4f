"""Jobs with known results for the online cores, which have no known answers and no reference.

C simulation runs the scheme's three steps once. The signature is then checked here, in integers
and with the C reference's decoders. Any backend must give the same bytes at each step.
"""

import ctypes
import functools
import hashlib
import struct
from collections.abc import Mapping
from dataclasses import dataclass

from falcon_hls import reference
from falcon_hls.checking import require_equal
from falcon_hls.hardware.backends import open_backend
from falcon_hls.hardware.driver import Driver, Result
from falcon_hls.spec import online as format
from falcon_hls.spec.errors import MismatchError
from falcon_hls.spec.interface import NONCE_BYTES, SIZES, TOKEN_STATE_BYTES, Status

KeyPair = tuple[bytes, bytes]  # public, private

_Q = 12289
_N = format.DEGREE
# The masked pre-image is about 8,860 long, and one without its mask 5,580.
_LEAST_MASKED_NORM = 7500**2
_NONCES_TRIED = 8
_SOURCE = "C simulation"


@dataclass(frozen=True, repr=False)
class Step:
    """One start of a core. `arguments` are as for Driver.run; each output starts with `outputs`."""

    core: str
    arguments: Mapping[str, int | bytes]
    outputs: Mapping[str, bytes]
    detail: int

    def run(self, driver: Driver) -> Result:
        return driver.run(self.core, **self.arguments)

    def check(self, result: Result) -> None:
        if (result.status, result.detail) != (Status.OK, self.detail):
            raise MismatchError(f"{self.core} gives {result.status.name}, detail {result.detail}")
        for name, expected in self.outputs.items():
            ours = result.outputs[name][: len(expected)]
            require_equal(f"{name} of {self.core}", ours, expected, _SOURCE)


@functools.cache
def _csim() -> Driver:
    return Driver(open_backend("csim"))


def steps(long_term: KeyPair, ephemeral: KeyPair, message: bytes, seed: bytes) -> dict[str, Step]:
    """By core. The seed gives all randomness, so this is for tests and never for real keys."""
    room = {"state": TOKEN_STATE_BYTES, "public_key": SIZES[_N].public_key}
    offline: dict[str, int | bytes] = {"private_key": ephemeral[1], "seed": seed, **room}
    result = _csim().run("presign", **offline)
    state = result.outputs["state"]
    presign = Step("presign", offline, {"state": state, "public_key": ephemeral[0]}, len(state))
    presign.check(result)

    sign = _signing_step(state, message, seed)
    online_part = sign.outputs["signature"]
    norm = _squared_norm(ephemeral[0], message, online_part)
    if norm < _LEAST_MASKED_NORM:
        raise MismatchError("the online part is too short to carry a mask")
    if norm > format.NORM_BOUND:
        raise MismatchError("the online part is no signature of the message")

    text = format.certified_message(ephemeral[0])
    certificate = reference.sign(
        long_term[1], text, _nonce(seed, -1), seed, format.CERTIFICATE_FORMAT
    )
    whole = text + certificate + online_part
    inputs = {"public_key": long_term[0], "message": message, "signature": whole}
    return {step.core: step for step in (presign, sign, Step("verify_online", inputs, {}, 0))}


def check(step: Step, driver: Driver) -> None:
    """Run the step. The verifier must also reject a change to each thing that it is given."""
    step.check(step.run(driver))
    if step.core != "verify_online":
        return
    for name, place in (
        ("public_key", -1),
        ("signature", 0),
        ("signature", format.CERTIFICATE_OFFSET - 1),
        ("signature", format.CERTIFICATE_OFFSET + 1),
        ("signature", format.ONLINE_PART_OFFSET + 1),
    ):
        changed = bytearray(step.arguments[name])
        changed[place] ^= 1
        if driver.run(step.core, **{**step.arguments, name: changed}).status is Status.OK:
            raise MismatchError(f"verify_online accepts a change to byte {place} of the {name}")
    longer = bytes(step.arguments["message"]) + b"\0"
    if driver.run(step.core, **{**step.arguments, "message": longer}).status is Status.OK:
        raise MismatchError("verify_online accepts the signature for another message")


def _nonce(seed: bytes, number: int) -> bytes:
    return hashlib.shake_256(b"nonce %d " % number + seed).digest(NONCE_BYTES)


def _signing_step(state: bytes, message: bytes, seed: bytes) -> Step:
    for number in range(_NONCES_TRIED):
        arguments: dict[str, int | bytes] = {"state": state, "message": message}
        arguments |= {"nonce": _nonce(seed, number), "signature": format.ONLINE_PART_SLOT_BYTES}
        result = _csim().run("sign_online", **arguments)
        if result.status is Status.OK:
            online_part = result.outputs["signature"][: result.detail]
            return Step("sign_online", arguments, {"signature": online_part}, result.detail)
    raise MismatchError(f"sign_online gives {result.status.name} on the state from presign")


def _decoded(name: str, body: bytes) -> list[int]:
    values = (ctypes.c_int16 * _N)()
    size = ctypes.c_size_t
    if reference.inner(name, size)(values, SIZES[_N].logn, body, size(len(body))) != len(body):
        raise MismatchError(f"the C reference's {name} refuses what the cores wrote")
    return list(values)


def _squared_norm(public_key: bytes, message: bytes, online_part: bytes) -> int:
    """Of (s0, s1), where s0 = HashToPoint(nonce, message) - s1 h modulo q."""
    nonce, body = online_part[1 : 1 + NONCE_BYTES], online_part[1 + NONCE_BYTES :]
    s1, h = _decoded("comp_decode", body), _decoded("modq_decode", public_key[1:])
    samples = struct.unpack(f">{2 * _N}H", hashlib.shake_256(nonce + message).digest(4 * _N))
    point = [sample for sample in samples if sample < 5 * _Q]
    # With 64 bits for each coefficient, the product of two integers is that of the polynomials.
    a, b = (sum(value % _Q << 64 * i for i, value in enumerate(each)) for each in (s1, h))
    product = struct.unpack(f"<{2 * _N}Q", (a * b).to_bytes(16 * _N, "little"))
    s0 = ((point[i] - product[i] + product[_N + i] + _Q // 2) % _Q - _Q // 2 for i in range(_N))
    return sum(value * value for value in (*s0, *s1))

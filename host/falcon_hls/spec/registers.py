"""The cores' AXI4-Lite register maps: the one source for the drivers, `csim` and the docs.

Only names, kinds and order are given here. Offsets follow from Vitis HLS's layout rule.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

from falcon_hls.spec.interface import DEGREES

CONTROL = 0x00
AP_START = 1 << 0
AP_DONE = 1 << 1  # cleared by any read of CONTROL
AP_IDLE = 1 << 2
AP_READY = 1 << 3
GLOBAL_INTERRUPT_ENABLE = 0x04
INTERRUPT_ENABLE = 0x08
INTERRUPT_STATUS = 0x0C
RETURN = 0x10
FIRST_ARGUMENT = 0x18


class Kind(Enum):
    SCALAR = "scalar"
    INPUT = "input"  # the address of a buffer that the core reads
    OUTPUT = "output"  # the address of a buffer that the core writes


@dataclass(frozen=True)
class Argument:
    name: str
    kind: Kind
    offset: int
    meaning: str

    @property
    def bits(self) -> int:
        return 32 if self.kind is Kind.SCALAR else 64


def _lay_out(*arguments: tuple[str, Kind, str]) -> tuple[Argument, ...]:
    """Each argument takes one word for every 32 bits, low word first, and one reserved word."""
    placed = []
    offset = FIRST_ARGUMENT
    for name, kind, meaning in arguments:
        placed.append(Argument(name, kind, offset, meaning))
        offset += placed[-1].bits // 8 + 4
    return tuple(placed)


def _input(name: str, meaning: str) -> tuple[tuple[str, Kind, str], ...]:
    return (name, Kind.INPUT, meaning), (f"{name}_len", Kind.SCALAR, "its length in bytes")


def _output(name: str, meaning: str) -> tuple[tuple[str, Kind, str], ...]:
    return (name, Kind.OUTPUT, meaning), (f"{name}_capacity", Kind.SCALAR, "its room in bytes")


_BATCH = (
    ("items", Kind.INPUT, "one 16-byte descriptor for each job of a batch"),
    ("item_count", Kind.SCALAR, "the number of jobs; 0 for a single job without descriptors"),
    ("results", Kind.OUTPUT, "16 bytes for each job of a batch, the result in the first four"),
)

_SIGNING = (
    *_input("message", "the message, or those of a batch"),
    *_input("entropy", "for each job: the nonce, 8 ignored bytes, the seed"),
    ("format", Kind.SCALAR, "0 compressed, 1 padded, 2 constant-time"),
    *_output("signature", "one slot of 1,584 bytes for each job"),
)

ARGUMENTS: Mapping[str, tuple[Argument, ...]] = {
    "keygen": _lay_out(
        ("degree", Kind.SCALAR, "512 or 1024"),
        *_input("seed", "the input of SHAKE256"),
        *_output("public_key", "the encoded public key"),
        *_output("private_key", "the encoded private key"),
    ),
    "expand_sk": _lay_out(
        *_input("private_key", "the encoded private key"),
        *_output("expanded_key", "the FFT basis and the LDL tree"),
        *_output("public_key", "the encoded public key"),
    ),
    "sign_tree": _lay_out(
        *_input("expanded_key", "the FFT basis and the LDL tree"),
        *_SIGNING,
        *_BATCH,
    ),
    "verify": _lay_out(
        *_input("public_key", "the encoded public key"),
        *_input("message", "the message, or those of a batch"),
        *_input("signature", "the signature, or those of a batch"),
        *_BATCH,
    ),
    "sign_dyn": _lay_out(
        *_input("private_key", "the encoded private key"),
        *_SIGNING,
        *_output("public_key", "the encoded public key"),
        *_BATCH,
    ),
    "presign": _lay_out(
        *_input("private_key", "the encoded ephemeral private key"),
        *_input("seed", "the seed of the mask"),
        *_output("state", "the token's secret state"),
        *_output("public_key", "the encoded ephemeral public key"),
    ),
    "sign_online": _lay_out(
        *_input("state", "the token's secret state"),
        *_input("message", "the message"),
        *_input("nonce", "40 fresh random bytes"),
        *_output("signature", "848 bytes for the online part of the signature"),
    ),
    "verify_online": _lay_out(
        *_input("public_key", "the encoded long-term public key"),
        *_input("message", "the message"),
        *_input("signature", "the whole online/offline signature"),
    ),
}

# A core's place above gives it its identity and its address in the overlay, so new ones go last.
CORES = tuple(ARGUMENTS)
DEFAULT_CORES = CORES[:4]  # the default overlay's
ONLINE_CORES = ("presign", "sign_online", "verify_online")


def degrees_of(core: str) -> tuple[int, ...]:
    """The online/offline scheme has parameters for Falcon-512 alone."""
    return (512,) if core in ONLINE_CORES else DEGREES

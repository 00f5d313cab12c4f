"""The monitor that stands beside each core (hdl/core_monitor.v): its registers and parameters."""

import enum
import zlib
from pathlib import Path

from falcon_hls.spec import interface
from falcon_hls.spec.cores import ARGUMENTS, CORES

VERILOG = Path(__file__).with_name("hdl") / "core_monitor.v"
MAGIC = int.from_bytes(b"FHLS", "big")

# Raise this when the meaning of a register or of a buffer changes and its name does not.
_REVISION = 1


class Register(enum.IntEnum):
    MAGIC = 0x00
    VERSION = 0x04
    CORE = 0x08
    STATUS = 0x0C
    STOP = 0x10
    CYCLES_LOW = 0x14
    CYCLES_HIGH = 0x18
    FAULT = 0x1C
    TURN = 0x20


class Flag(enum.IntEnum):
    """The bits of STATUS."""

    RUNNING = 1 << 0
    READ_ERROR = 1 << 1
    WRITE_ERROR = 1 << 2
    STOPPING = 1 << 3
    INTERRUPT = 1 << 4


def interface_version(core: str) -> int:
    """A checksum of what driver and core agree on, so that nobody can forget to change it."""
    arguments = [(core, one.name, one.kind.value, one.offset) for one in ARGUMENTS[core]]
    codes = [(code.name, code.value) for code in (*interface.Status, *Register, *Flag)]
    layout = interface.SEED_OFFSET, interface.SIGNATURE_SLOT_BYTES, interface.FORMATS
    checksum = zlib.crc32(repr((_REVISION, arguments, codes, layout)).encode())
    return checksum >> 1  # a Verilog integer is signed


def core_id(core: str) -> int:
    return CORES.index(core) + 1


def parameters(core: str) -> dict[str, int]:
    """The Verilog parameters of the core's monitor."""
    last = ARGUMENTS[core][-1]
    return {
        "CORE_ID": core_id(core),
        "INTERFACE_VERSION": interface_version(core),
        "CONTROL_ADDRESS_BITS": (last.offset + last.bits // 8).bit_length(),
    }

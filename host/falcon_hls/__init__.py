"""Falcon-512 and Falcon-1024 on HLS cores: in C simulation, in RTL simulation, or on a board."""

from falcon_hls.api import Falcon, Verdict
from falcon_hls.errors import (
    BusError,
    CoreError,
    CoreTimeoutError,
    FalconError,
    FaultError,
    FormatError,
    MismatchError,
    SetupError,
)
from falcon_hls.expanded_key import ExpandedKey
from falcon_hls.interface import MAX_MESSAGE_BYTES, MAX_SEED_BYTES, Status

__all__ = [
    "MAX_MESSAGE_BYTES",
    "MAX_SEED_BYTES",
    "BusError",
    "CoreError",
    "CoreTimeoutError",
    "ExpandedKey",
    "Falcon",
    "FalconError",
    "FaultError",
    "FormatError",
    "MismatchError",
    "SetupError",
    "Status",
    "Verdict",
]

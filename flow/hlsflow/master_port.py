"""The signals of an AXI4 master, as Vitis HLS names them, and what drives each."""

from typing import NamedTuple

from .graph import Bundle, address_bits

# The signals that the reader and the writer in verilog/master.v take or drive.
READER = ("ARVALID", "ARREADY", "ARADDR", "ARLEN", "RVALID", "RREADY", "RDATA")
WRITER = ("AWVALID", "AWREADY", "AWADDR", "AWLEN", "WVALID", "WREADY", "WDATA", "WLAST")
WRITER_RESPONSE = ("BVALID", "BREADY")

_INCREMENTING, _BUFFERABLE_AND_MODIFIABLE = 1, 3


class Signal(NamedTuple):
    direction: str
    bits: int
    at_rest: int = 0


def master_signals(bundle: Bundle) -> dict[str, Signal]:
    lanes = bundle.data_bits // 8
    address = {
        "VALID": Signal("output", 1),
        "READY": Signal("input", 1),
        "ADDR": Signal("output", 64),
        "ID": Signal("output", 1),
        "LEN": Signal("output", 8),
        "SIZE": Signal("output", 3, address_bits(lanes)),
        "BURST": Signal("output", 2, _INCREMENTING),
        "LOCK": Signal("output", 2),
        "CACHE": Signal("output", 4, _BUFFERABLE_AND_MODIFIABLE),
        "PROT": Signal("output", 3),
        "QOS": Signal("output", 4),
        "REGION": Signal("output", 4),
        "USER": Signal("output", 1),
    }
    response = {"VALID": Signal("input", 1), "READY": Signal("output", 1)}
    response |= {"RESP": Signal("input", 2), "ID": Signal("input", 1), "USER": Signal("input", 1)}
    write = {name: address[name] for name in ("VALID", "READY", "ID", "USER")}
    write |= {"DATA": Signal("output", bundle.data_bits), "LAST": Signal("output", 1)}
    write |= {"STRB": Signal("output", lanes, (1 << lanes) - 1)}
    read = response | {"DATA": Signal("input", bundle.data_bits), "LAST": Signal("input", 1)}
    channels = {"AW": address, "W": write, "AR": address, "R": read, "B": response}
    return {
        channel + name: signal
        for channel, signals in channels.items()
        for name, signal in signals.items()
    }

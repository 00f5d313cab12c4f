"""The boards that an overlay can be built for. Scripts, fit check and reports all read this."""

from collections.abc import Mapping
from typing import NamedTuple

from falcon_hls.spec.errors import FormatError


class Board(NamedTuple):
    name: str
    part: str
    board_part: str  # as Vivado's board store names it
    pll_mhz: int  # the IOPLL of the board's preset, which the cores' clock divides
    resources: Mapping[str, int]

    @property
    def chip(self) -> str:
        return self.part.partition("-")[0].upper()


_XCZU7EV = {"lut": 230_400, "ff": 460_800, "dsp": 1_728, "bram36": 312, "uram": 96}
_XCZU9EG = {"lut": 274_080, "ff": 548_160, "dsp": 2_520, "bram36": 912, "uram": 0}
_XCK26 = {"lut": 117_120, "ff": 234_240, "dsp": 1_248, "bram36": 144, "uram": 64}

BOARDS = {
    board.name: board
    for board in (
        Board("zcu104", "xczu7ev-ffvc1156-2-e", "xilinx.com:zcu104:part0:1.1", 1500, _XCZU7EV),
        Board("zcu106", "xczu7ev-ffvc1156-2-e", "xilinx.com:zcu106:part0:2.6", 1500, _XCZU7EV),
        Board("zcu102", "xczu9eg-ffvb1156-2-e", "xilinx.com:zcu102:part0:3.4", 1500, _XCZU9EG),
        Board("kv260", "xck26-sfvc784-2LV-c", "xilinx.com:kv260_som:part0:1.4", 1000, _XCK26),
    )
}
DEFAULT_BOARD = "zcu104"


def find(name: str) -> Board:
    if name.lower() not in BOARDS:
        raise FormatError(f"no board is named {name[:40]!r}: choose from {', '.join(BOARDS)}")
    return BOARDS[name.lower()]

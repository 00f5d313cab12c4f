"""The choices that change the Verilog, but not one cycle of a job."""

from typing import NamedTuple

# What synthesis does by itself.
SHORTEST_SHIFT_REGISTER = 3


class Style(NamedTuple):
    wipes: bool  # the bus FIFOs and all registers clear themselves when idle
    shortest_shift_register: int  # shorter delays stay in flip-flops

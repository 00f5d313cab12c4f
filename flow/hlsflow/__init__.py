"""An open flow from Vitis-style HLS C++ to Verilog."""

from .compiler import Design, compile_top
from .errors import FlowError

__all__ = ["Design", "FlowError", "compile_top"]

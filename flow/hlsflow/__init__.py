"""An open flow from Vitis-style HLS C++ to Verilog."""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import FlowError

__all__ = ["Design", "FlowError", "compile_top"]

if TYPE_CHECKING:
    from .compiler import Design, compile_top
else:

    def __getattr__(name):
        """The compiler is slow to import, and users of `cache` and `tools` do without it."""
        if name not in __all__:
            raise AttributeError(f"module 'hlsflow' has no attribute {name!r}")
        return getattr(import_module(".compiler", __name__), name)

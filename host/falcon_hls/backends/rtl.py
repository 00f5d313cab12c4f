"""The public name of `hardware.backends.rtl`."""

from falcon_hls.hardware.backends.rtl import *  # noqa: F403

"""The public name of `hardware.backends.csim`."""

from falcon_hls.hardware.backends.csim import *  # noqa: F403

"""The public name of `hardware.backends.base`."""

from falcon_hls.hardware.backends.base import *  # noqa: F403

"""The public name of `hardware.backends`."""

from falcon_hls.hardware.backends import *  # noqa: F403

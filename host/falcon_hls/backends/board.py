"""The public name of `hardware.backends.board`."""

from falcon_hls.hardware.backends.board import *  # noqa: F403

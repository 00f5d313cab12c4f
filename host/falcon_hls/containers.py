"""The public name of `formats.containers`."""

from falcon_hls.formats.containers import *  # noqa: F403

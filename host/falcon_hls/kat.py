"""The public name of `checks.kat`."""

from falcon_hls.checks.kat import *  # noqa: F403

"""The public name of `checks.kat`."""

from falcon_hls.checks.kat import *  # noqa: F403
from falcon_hls.spec.interface import COMPRESSED_HEADER as COMPRESSED_HEADER

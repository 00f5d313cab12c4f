"""The public name of `formats.containers`."""

from falcon_hls.formats.containers import *  # noqa: F403
from falcon_hls.spec.interface import PUBLIC_KEY_HEADER as PUBLIC_KEY_HEADER

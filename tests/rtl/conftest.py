import os

import pytest

import falcon_hls


@pytest.fixture(scope="session")
def rtl(preset):
    """The open flow's cores or, if $FALCON_HLS_VERILOG names a folder, the Verilog in it."""
    folder = os.environ.get("FALCON_HLS_VERILOG") or None
    with falcon_hls.Falcon("rtl", preset=preset, verilog=folder, verify_signatures=False) as opened:
        yield opened

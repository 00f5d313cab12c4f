"""docs/throughput.md, with C simulation of its overlay in the place of the board."""

import re
import stat
from pathlib import Path

import pytest

from falcon_hls import Falcon, SetupError, reference
from falcon_hls.backends.csim import CsimBackend
from falcon_hls.build import sources

PAGE = (sources.CHECKOUT / "docs" / "throughput.md").read_text()


def test_a_stored_expanded_key_signs_on_the_large_overlay(falcon_hls, monkeypatch):
    (overlay,) = re.findall(r'^make bitstream CORES="(.*)"', PAGE, re.M)
    elsewhere, on_the_board = [], []
    for line in re.findall(r"^falcon-hls (.*)", PAGE, re.M):
        (on_the_board if "board" in line else elsewhere).append(line)
    assert (len(elsewhere), len(on_the_board)) == (2, 2)
    for line in elsewhere:
        assert falcon_hls(line).status == 0
    assert stat.S_IMODE(Path("service.esk").stat().st_mode) == 0o600
    private_key = Path("service.sk").read_bytes()
    Path("service.sk").unlink()

    start = CsimBackend.__init__
    monkeypatch.setattr(CsimBackend, "__init__", lambda self, **_: start(self, cores=overlay))
    for name in "order-1", "order-2":
        Path(name).write_text(name)
    for line in on_the_board:
        assert falcon_hls(line.replace("board", "csim")).status == 0
    public_key = Path("service.pk").read_bytes()
    assert reference.verify(public_key, b"order-2", Path("order-2.sig").read_bytes())
    exec("".join(re.findall(r"```python\n(.*?)```", PAGE, re.S)).replace("board", "csim"), {})
    with Falcon("csim") as device, pytest.raises(SetupError, match="expand_sk"):
        device.sign(private_key, b"", method="batch")

"""Processes in C and Python, one after another, on one Verilated `sign_tree` and its monitor."""

import contextlib
import sys
from collections import Counter

from export.sharing import HERE, Board, c_program, make_root
from falcon_hls import kat, reference
from falcon_hls.build import subsystem
from falcon_hls.spec import monitor, self_test
from falcon_hls.spec.monitor import Register


def test_one_processs_fault_stops_all_others_until_one_clears_it(preset, tmp_path):
    root = make_root(tmp_path, "sign_tree", buffer_bytes=1 << 17)
    (root / "sound").write_bytes(reference.expand(kat.records(512)[0].private_key))
    (root / "damaged").write_bytes(self_test.damaged_expanded_key())
    c, python = [c_program(tmp_path, "latcher")], [sys.executable, HERE / "latcher.py"]
    with contextlib.closing(Board(preset, [], [root], "sign_tree")) as board:

        def run(program, word):
            board.commands, board.letters = [[*program, word]], [letters := Counter()]
            board.start(0)
            while not letters:
                board.serve()
            board.kill(0)
            return chr(*letters)

        assert [run(c, "damaged"), run(python, "sound")] == ["f", "l"]
        board.simulator.write(Register.FAULT, monitor.MAGIC, subsystem.MONITOR_PORT)
        assert [run(python, "damaged"), run(c, "sound")] == ["f", "l"]
        assert [run(c, "clear"), run(python, "sound")] == ["s", "s"]
        assert board.simulator.read(Register.TURN, subsystem.MONITOR_PORT) == 4

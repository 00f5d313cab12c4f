"""Two C programs and two Python processes on one Verilated `verify`, each with its real lock."""

import contextlib
import itertools
import random
import sys

import pytest

from export.sharing import ERROR, HERE, RIGHT, SLICE_BYTES, WRONG, Board, c_program, make_root
from hlsflow.simulate import SimulationError


@pytest.fixture(scope="module")
def commands(tmp_path_factory):
    program = c_program(tmp_path_factory.mktemp("sharer"), "sharer")
    python = [[sys.executable, HERE / "sharer.py", str(n * SLICE_BYTES)] for n in (1, 2)]
    return [[program, "copy"], [program, "in-place"], *python]


@pytest.mark.parametrize(
    ("count", "period"), [(160, 40), pytest.param(10_000, 100, marks=pytest.mark.slow)]
)
def test_each_verdict_belongs_to_its_job(preset, commands, tmp_path, count, period):
    """The processes are killed in turn, each at some point of its own use of the core."""
    victims, kills, orphans = itertools.cycle(range(4)), 0, 0
    with contextlib.closing(Board(preset, commands, [make_root(tmp_path)] * 4)) as board:
        while board.total() < count:
            goal, victim = board.total() + period, next(victims)
            before = board.letters[victim].copy()
            while board.total() < goal or board.letters[victim] == before:
                board.serve()
            for _ in range(random.randrange(1, 60)):
                while board.serve() != victim:
                    pass
            while kills % 3 != 2 and not (board.serve() == victim and board.has_running_job()):
                pass
            kills, orphans = kills + 1, orphans + bool(board.has_running_job())
            board.kill(victim)
            board.start(victim)
            if board.total(b"we"):
                break
        print(f"right: {[each[RIGHT] for each in board.letters]}; {kills=}, in a job: {orphans}")
        assert [(each[WRONG], each[ERROR]) for each in board.letters] == [(0, 0)] * 4
        assert orphans


class LawlessBoard(Board):
    """Jobs that overlap break the simulator's own rules now and then. It resets, and goes on."""

    def access(self, *request):
        with contextlib.suppress(SimulationError):
            return super().access(*request)
        return 0


def test_with_a_lock_file_for_each_language_verdicts_go_wrong(preset, commands, tmp_path):
    for_c, for_python = make_root(tmp_path / "c"), tmp_path / "python"
    (for_python / "run").mkdir(parents=True)
    for path in set(for_c.iterdir()) - {for_c / "run"}:
        (for_python / path.name).symlink_to(path)
    with contextlib.closing(LawlessBoard(preset, commands[::2], [for_c, for_python])) as board:
        board.simulator.map(0, bytearray(SLICE_BYTES))  # where a cleared pointer leads
        while not board.total(b"w") and board.total() < 20_000:
            board.serve()
        print(f"a wrong verdict after {board.total()} jobs")
        assert board.total(b"w")

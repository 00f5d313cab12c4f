"""`falcon-hls sweep`. Yosys is replaced, and in the quick tests all of a point's tools are."""

import csv
import os
import signal
import subprocess
import sys

import pytest

from falcon_hls.build import settings, sources
from falcon_hls.cli import main
from falcon_hls.report.schema import Resources
from falcon_hls.spec.errors import FormatError
from falcon_hls.sweep import open_flow, pareto, space
from falcon_hls.sweep.outcome import Outcome, Question

KILLED_AT_THE_THIRD_POINT = """
import os, sys
from falcon_hls.cli import main
from falcon_hls.sweep import open_flow
from falcon_hls.sweep.outcome import Outcome
open_flow.tools = dict
def evaluate(question, point):
    if point.name.startswith("lanes=16"):
        os.kill(os.getpid(), 9)
    made_from = dict(commit="c", edited=[], preset="default", parameters={}, clock_mhz=1, tools={})
    return Outcome("not built", made_from, "=<script>")
open_flow.evaluate = evaluate
main(sys.argv[1:])
"""


def test_a_killed_sweep_repeats_no_finished_point(build, monkeypatch):
    words = ["sweep", "--core", "verify", "lanes=4,8,16", "--out", str(build.root)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    killed = subprocess.run(
        [sys.executable, "-c", KILLED_AT_THE_THIRD_POINT, *words], env=environment, check=False
    )
    assert killed.returncode == -signal.SIGKILL
    evaluated = []

    def evaluate(question, point):
        evaluated.append(point.name)
        made_from = settings.of_core("verify", "default", 250, dict(point.parameters))
        return Outcome("ok", made_from, "", 1000, 280, Resources(9000, 1, 2, 3, 0))

    monkeypatch.setattr(open_flow, "tools", dict)
    monkeypatch.setattr(open_flow, "evaluate", evaluate)
    assert main(words) == 0
    assert evaluated == ["lanes=16 clock_mhz=250"]
    first, _, last = csv.DictReader((build.root / "sweep.csv").read_text().splitlines())
    assert (first["status"], first["reason"], first["lut"]) == ("not built", "'=<script>", "")
    assert (last["time_us"], last["board_time_us"], last["pareto"]) == ("3.571", "4.0", "1")
    page = (build.root / "sweep.html").read_text()
    assert "=&lt;script&gt;" in page and "Beckwith" in page and "Cortex-A53" not in page


def test_the_front_holds_what_nothing_beats():
    places = {"quick": (1, 9), "twin": (1, 9), "larger": (1, 10), "small": (3, 2), "slow": (4, 2)}
    assert pareto.front(places) == ["quick", "twin", "small"]


@pytest.mark.parametrize(
    "text", ["", "lanes", "tiles=1", "lanes=4,", "lanes=4 lanes=8", "lanes=-4", "clock_mhz=nan"]
)
def test_a_wrong_sweep_is_refused(text):
    with pytest.raises(FormatError):
        space.parse("verify", text, 250)


def test_a_point_that_cannot_be_built_says_why():
    (point,) = space.parse("verify", "lanes=2", 250)
    outcome = open_flow.evaluate(Question("verify"), point)
    assert outcome.status == "not built" and "must be 4, 8" in outcome.reason


@pytest.mark.slow
def test_a_parameter_reaches_the_hardware(monkeypatch):
    sized = {"mhz": 250, "resources": dict.fromkeys(Resources.__struct_fields__, 1)}
    monkeypatch.setattr(open_flow, "synthesise", lambda *_: sized)
    points = space.parse("verify", "lanes=4,16", 250)
    few, many = (open_flow.evaluate(Question("verify", runs=1), point) for point in points)
    assert few.cycles > 1.5 * many.cycles
    assert sources.parameters_of("verify") == list(few.settings["parameters"])

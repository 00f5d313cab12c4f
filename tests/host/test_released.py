"""What was released keeps working, and what users stored with it still opens."""

import base64
import json
from pathlib import Path

import pytest

import public_names
from falcon_hls import ExpandedKey, reference
from falcon_hls.report.model import Report

CHECKOUT = Path(__file__).resolve().parents[2]
STORED = Path(__file__).with_name("stored")


@pytest.fixture(params=sorted(STORED.glob("names-*.json")), ids=lambda path: path.stem)
def released(request):
    return json.loads(request.param.read_text())


def still_takes(old, new):
    """Whether each call that fitted the parameters `old` fits `new`."""
    by_name = {each.strip("*="): each for each in new}
    positions = [each.strip("=") for each in old if not each.startswith("*")]
    optional = by_name.keys() - {each.strip("*=") for each in old if not each.endswith("=")}
    return (
        [each.strip("=") for each in new[: len(positions)]] == positions
        and all(each.strip("*=") in by_name for each in old)
        and all(by_name[name].endswith("=") for name in optional)
    )


def test_python_names_and_their_parameters(released):
    for path, old in released["python"].items():
        value = public_names.resolve(path)
        assert old is None or still_takes(old, public_names.parameters(value)), path


def test_c_names(released):
    assert set(released["c"]) <= set(public_names.c_names(CHECKOUT))


def test_make_targets(released):
    assert set(released["make"]) <= set(public_names.make_targets(CHECKOUT))


def test_commands_and_flags(released):
    today = public_names.command_flags()
    for command, flags in released["flags"].items():
        assert set(flags) <= set(today[command]), command


def test_register_offsets(released):
    today = public_names.register_offsets()
    for core, offsets in released["registers"].items():
        assert offsets.items() <= today[core].items(), core


def test_an_expanded_key_of_version_1_opens():
    key = ExpandedKey.loads(base64.b64decode((STORED / "expanded-v1.key.b64").read_bytes()))
    public, private = reference.keygen(512, b"stored")
    assert (key.public_key, key.tobytes()) == (public, reference.expand(private))


def test_a_report_of_version_1_opens_whole():
    stored = json.loads((STORED / "report-v1.json").read_text())
    opened = Report.load(STORED / "report-v1.json").to_json()
    for row in stored["figures"]:
        if row["source"] == "host":  # its caption is reworded, to cover today's method too
            row["origin"] = "measured (the host's own time)"
    assert all(opened[part] == stored[part] for part in stored)

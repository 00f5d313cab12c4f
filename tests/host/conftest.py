import io
import sys
from typing import NamedTuple

import pytest

from falcon_hls import Falcon, cli, kat


@pytest.fixture(scope="session")
def record():
    return kat.records(512)[0]


@pytest.fixture(scope="session")
def record_1024():
    return kat.records(1024)[0]


@pytest.fixture
def csim(preset):
    with Falcon("csim", preset=preset) as device:
        yield device


@pytest.fixture
def folder(tmp_path, monkeypatch, record):
    """The working folder, with a key pair, a message and its signature."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "key.pk").write_bytes(record.public_key)
    (tmp_path / "key.sk").write_bytes(record.private_key)
    (tmp_path / "message").write_bytes(record.message)
    (tmp_path / "message.sig").write_bytes(record.signature)
    return tmp_path


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def falcon_hls(folder, capsys, monkeypatch, tmp_path_factory):
    """Runs a command line, given as one string and any further words, in this process."""

    def run(line, *words, stdin=b""):
        piped = tmp_path_factory.mktemp("stdin") / "data"
        piped.write_bytes(stdin)
        with piped.open("rb") as stream:
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
            try:
                status = cli.main([*line.split(), *words])
            except SystemExit as stop:
                status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run

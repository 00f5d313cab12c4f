import io
import mmap
import sys
from typing import NamedTuple

import pytest

from falcon_hls import MAX_MESSAGE_BYTES, Falcon, SetupError, cli, kat
from falcon_hls.backends.csim import CsimBackend
from falcon_hls.hardware import job


@pytest.fixture(scope="session")
def record():
    return kat.records(512)[0]


@pytest.fixture(scope="session")
def record_1024():
    return kat.records(1024)[0]


@pytest.fixture
def csim(preset):
    """Every job on it is the test's own."""
    with Falcon("csim", preset=preset, self_test=False) as device:
        yield device


@pytest.fixture
def oversized():
    return mmap.mmap(-1, MAX_MESSAGE_BYTES + 1)  # never touched, so it costs no memory


@pytest.fixture
def corrupt_output(monkeypatch):
    """Flips one bit of an output on its way from the core, as a fault would."""

    def corrupt(device, name, position):
        fetch = job.fetch

        def faulty(fetched, *place):
            data = bytearray(fetch(fetched, *place))
            if fetched == name and data:
                data[position] ^= 1
            return bytes(data)

        monkeypatch.setattr(job, "fetch", faulty)

    return corrupt


@pytest.fixture
def started(monkeypatch):
    """The cores that have been started, in order."""
    cores, start = [], job.Job.start

    def noted(self):
        cores.append(self.core)
        start(self)

    monkeypatch.setattr(job.Job, "start", noted)
    return cores


@pytest.fixture
def only_cores(monkeypatch):
    """Makes `csim` an overlay that was built with just these cores."""
    bus = CsimBackend.bus

    def restrict(*cores):
        def bus_if_present(backend, core):
            if core not in cores:
                raise SetupError(f"built without the core {core}")
            return bus(backend, core)

        monkeypatch.setattr(CsimBackend, "has_core", lambda backend, core: core in cores)
        monkeypatch.setattr(CsimBackend, "bus", bus_if_present)

    return restrict


@pytest.fixture(scope="session")
def certifying(preset):
    """A certifying pair: the public and the private key."""
    with Falcon("csim", preset=preset) as device:
        return device.keygen_certifying(b"certifying")


@pytest.fixture
def folder(tmp_path, monkeypatch, record):
    """The working folder, with a key pair, a message and its signature."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "key.pk").write_bytes(record.public_key)
    (tmp_path / "key.sk").write_bytes(record.private_key)
    (tmp_path / "message").write_bytes(record.message)
    (tmp_path / "message.sig").write_bytes(record.signature)
    return tmp_path


@pytest.fixture
def snapshot(folder):
    return lambda: {path.name: path.read_bytes() for path in folder.iterdir()}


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

"""The parsers, on small reports written for this project and on real ones."""

import re
from pathlib import Path

import pytest

from falcon_hls.report import vendor
from falcon_hls.report.files import ReportError
from falcon_hls.report.vendor import Latency

FIXTURES = Path(__file__).with_name("fixtures")
READERS = {
    "csynth.xml": vendor.read_csynth,
    "cosim.rpt": vendor.read_cosim,
    "utilization.rpt": vendor.read_utilization,
    "hierarchy.rpt": vendor.read_hierarchy,
    "timing.rpt": vendor.read_timing,
}


@pytest.fixture(params=["as written", "windows"])
def copy_of(request, tmp_path):
    def copy(path):
        data = path.read_bytes()
        if request.param == "windows":
            data = b"\xef\xbb\xbf" + re.sub(rb"\r?\n", b"\r\n", data)
        (tmp_path / path.name).write_bytes(data)
        return tmp_path / path.name

    return copy


@pytest.fixture
def sample(shared, copy_of):
    return lambda pattern: copy_of(next((shared / "vendor-samples").glob(pattern + "*")))


def resources(*counts):
    return dict(zip(("lut", "ff", "dsp", "bram36", "uram"), counts, strict=True))


def test_synthesis_report(copy_of):
    report = vendor.read_csynth(copy_of(FIXTURES / "csynth.xml"))
    assert (report.top, report.estimated_ns) == ("verify", 3.89)
    assert report.latency == Latency(12, None, 3456)
    assert report.resources == resources(1111, 2222, 0, 2.5, None)
    assert report.registers == {"ap_return": 0x10, "public_key_1": 0x18}
    assert [(loop.label, loop.ii) for loop in report.loops] == [
        ("layers", None),
        ("butterflies", 2),
    ]


def test_cosimulation_and_vivado_reports(copy_of):
    cosim = vendor.read_cosim(copy_of(FIXTURES / "cosim.rpt"))
    assert (cosim.passed, cosim.latency) == (True, Latency(1700, 2500, 3300))
    used = vendor.read_utilization(copy_of(FIXTURES / "utilization.rpt"))
    assert used.resources == resources(90001, 80002, 404, 70.5, 3)
    instances = vendor.read_hierarchy(copy_of(FIXTURES / "hierarchy.rpt"))
    assert instances["verify"] == resources(7001, 5002, 24, 3.5, 0)
    timing = vendor.read_timing(copy_of(FIXTURES / "timing.rpt"))
    assert timing == vendor.Timing("2024.1", False, -0.25, 0.01, 4, {"clk_pl_0": 4.0})


@pytest.mark.parametrize("name", READERS)
def test_truncated_file_is_named_or_read_right(name, tmp_path):
    whole = (FIXTURES / name).read_bytes()
    expected, path, refused = READERS[name](FIXTURES / name), tmp_path / name, 0
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        try:
            assert READERS[name](path) == expected
        except ReportError as error:
            assert str(path) in str(error)
            refused += 1
    assert refused > 0.7 * len(whole)


@pytest.mark.parametrize("name", READERS)
def test_foreign_file_is_named(name, tmp_path):
    (tmp_path / "binary").write_bytes(bytes(range(256)))
    (tmp_path / "other.xml").write_text("<profile><name>x</name></profile>")
    others = [FIXTURES / other for other in READERS if other != name]
    for path in [*others, *tmp_path.iterdir(), tmp_path / "absent", tmp_path]:
        with pytest.raises(ReportError, match=re.escape(str(path))):
            READERS[name](path)


@pytest.mark.parametrize(
    ("version", "period", "worst", "used"),
    [
        ("2020.1", 4.049, 10, (2532, 7969, 73, 0, 0)),
        ("2020.2", 6.427, 262673, (1870, 973, 0, 1.5, 0)),
        ("2023.1", 3.65, None, (610, 158, 0, 0, 0)),
        ("2025.2", 7.3, 912528, (10228, 9321, 12, 17, 0)),
    ],
)
def test_real_synthesis_reports(sample, version, period, worst, used):
    report = vendor.read_csynth(sample(f"csynth_{version}"))
    assert (report.version, report.estimated_ns, report.latency.max) == (version, period, worst)
    assert report.resources == resources(*used)


def test_real_register_map_loops_and_pragmas(sample):
    report = vendor.read_csynth(sample("csynth_2025.2"))
    assert (report.registers["weights_2"], len(report.registers)) == (0x20, 12)
    assert [loop.ii for loop in report.loops] == [None, None, None, 9, 1, 6, 1, 1, 6]
    assert report.loops[-1].violation == "II Violation: Memory Dependency"
    assert report.loops[-1].location == "conv2d.cpp:155"
    (doubtful,) = (pragma for pragma in report.pragmas if pragma.status != "valid")
    assert doubtful.kind == "loop_flatten"
    assert "Unable to enforce" in doubtful.message


def test_real_cosimulation_reports(sample):
    passed, failed = (vendor.read_cosim(sample(name)) for name in ("cosim*pass", "cosim*fail"))
    assert (passed.passed, passed.latency) == (True, Latency(269, 426, 616))
    assert (failed.passed, failed.latency) == (False, Latency(None, None, None))


@pytest.mark.parametrize(
    ("version", "used"), [("2020.2", (282, 373, 4, 0)), ("2025.2", (6171, 10490, 10, 16))]
)
def test_real_utilization_reports(sample, version, used):
    report = vendor.read_utilization(sample(f"utilization_{version}"))
    assert (report.version, report.resources) == (version, resources(*used, None))


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        ("artix7", ("2019.2", False, -3.463, 0.097, 10, {"clk": 5.0})),
        ("vu19p", ("2020.2", False, -0.155, 0.002, 110, {"ap_clk": 3.0})),
        ("zu3eg", ("2020.2", True, 7.37, 0.053, 0, {"clk": 10.0})),
    ],
)
def test_real_timing_reports(sample, part, expected):
    assert vendor.read_timing(sample(f"timing*{part}")) == vendor.Timing(*expected)

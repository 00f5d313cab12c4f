"""`falcon-hls bench`, on the real cores."""

import itertools
import json

import pytest

from falcon_hls import reference
from falcon_hls.backends import open_backend
from falcon_hls.bench import host_time, runner, software, workloads
from falcon_hls.bench.meter import Meter
from falcon_hls.bench.samples import Store
from falcon_hls.bench.workloads import Job
from falcon_hls.build import selection
from falcon_hls.cli import main
from falcon_hls.report import layout
from falcon_hls.spec.errors import MismatchError, SetupError


@pytest.fixture
def bench(tmp_path, monkeypatch, capsys):
    """Shares the built cores, but keeps its measurements apart from the user's."""
    monkeypatch.setitem(workloads._LONG_BATCHES, "verify", (8, 8))
    real_file = layout.bench_file
    monkeypatch.setattr(layout, "bench_file", lambda _, *rest: real_file(tmp_path, *rest))
    monkeypatch.setattr(layout, "software_file", lambda _: tmp_path / "software.json")
    monkeypatch.setattr(Store, "of", lambda core, *_: Store(tmp_path / f"{core}.jsonl"))

    def run(options):
        assert main(["bench", "--json", "--degree", "512", *options.split()]) == 0
        report = json.loads(capsys.readouterr().out)
        figures = {(row["core"], row["metric"]): row["value"] for row in report["figures"][::-1]}
        return figures, report

    return run


def test_csim_gives_times_and_no_cycles(bench):
    figures, _ = bench("--backend csim --runs 2 --skip software")
    assert (figures["sign_tree", "runs"], figures["keygen", "runs"]) == (2, 1)
    assert figures["expand_sk", "call_us"] > 0
    assert 0 < figures["verify", "host_us"] < 1e6 / figures["verify", "batch_per_second"]
    assert figures["verify", "batch_cycles"] is None


def test_rtl_runs_accumulate_and_profiles_add_up(bench, tmp_path):
    options = "--backend rtl --core verify --jobs 1 --skip software --skip hashing batch --runs"
    bench(f"{options} 2")
    with (tmp_path / "verify.jsonl").open("a") as file:
        file.write('\n[["verify",512,2,1,50],{"cyc')  # as after a crash
    figures, report = bench(f"{options} 3")
    assert figures["verify", "runs"] == 3
    assert not (tmp_path / "software.json").exists()
    assert (tmp_path / "verify.jsonl").read_text().count('"cycles"') == 3
    profile = report["details"]["default"]["verify"]["profiles"]["512"]
    assert sum(cycles for _, cycles in profile["parts"]) == profile["cycles"]
    assert figures["verify", "cycles_min"] <= profile["cycles"] <= figures["verify", "cycles_max"]
    assert any(" + " in name for name, _ in profile["parts"])
    detail = report["details"]["default"]["verify"]
    made_from = detail["settings"]["rtl"]
    assert (made_from["clock_mhz"], made_from["parameters"]["lanes"]) == (250, 16)
    assert set(made_from["tools"]) == {"clang", "verilator"}
    assert detail["timeline"]["cycles"] == figures["verify", "pinned_cycles"]


def test_batches_under_many_keys_and_on_two_instances(bench):
    figures, _ = bench("--backend rtl --core verify --jobs 1 --skip software hashing --runs 1")
    pair, one, keys = (figures["verify", f"batch{k}_cycles"] for k in ("_pair", "", "_keys"))
    assert 0.5 * one <= pair < 0.7 * one and 1.2 * one < keys


def test_sign_batch_runs_one_long_batch_and_few_single_jobs():
    for preset, degree, items, short in (
        ("default", 512, 4096, [16, 256]),
        ("small", 512, 32, [16]),
        ("large", 512, 16384, [16, 256]),
        ("large", 1024, 4096, [16, 256]),
    ):
        plan = runner.Plan(
            [("sign_batch", degree)], 1000, 1, (), *selection.build_of("sign_batch", preset)
        )
        assert [job.items for job in plan.jobs() if job.items > 1] == [items]
        assert len(plan.jobs()) == 5 and {job.message_bytes for job in plan.jobs()} == {50}
        assert [job.items for job in plan.batches(workloads.short_batches)] == short


def test_a_batch_is_simulated_once_and_the_host_is_timed_on_every_run(bench, monkeypatch, tmp_path):
    monkeypatch.setitem(workloads._LONG_BATCHES, "verify", (24, 24))
    for seconds in 1e-6, 2e-6:
        timed = {"items": 4096, "seconds": seconds, "growth": {16: 5e-6}}
        monkeypatch.setattr(host_time, "measure", lambda _, timed=timed: timed)
        figures, _ = bench("--backend rtl --core verify --jobs 1 --skip software hashing --runs 1")
        assert figures["verify", "host_us"] == 1e6 * seconds
    assert figures["verify", "host_of_16_us"] == 5
    assert figures["verify", "batch_of_16_cycles"] > figures["verify", "batch_cycles"]
    lines = [json.loads(line) for line in (tmp_path / "verify.jsonl").read_text().split()]
    plain = [sample for job, sample in lines if Job(*job) == Job("verify", 512, 0, 24)]
    assert len(plain) == 2 and plain[0]["seconds"] == plain[1]["seconds"]


def test_the_host_is_timed_on_right_results_alone(monkeypatch):
    monkeypatch.setattr(host_time, "ITEMS_PER_START", 64)
    monkeypatch.setattr(host_time, "SIZES", [16])
    timed = host_time.measure(Job("sign_batch", 512, 0, items=2))
    assert (timed.pop("items"), [*timed.pop("growth")]) == (64, [16])
    assert timed.keys() == {"seconds", "verified_seconds", "queue_seconds"}
    assert min(timed.values()) > 0
    monkeypatch.setattr(reference, "sign", lambda *_: bytes(666))
    with pytest.raises(MismatchError, match="wrong result"):
        host_time.measure(Job("verify", 512, 0, items=2))


def test_timeline_agrees_with_the_profile():
    meter = Meter(open_backend("rtl"))
    with meter.device:
        meter.measure(Job("verify", 1024, workloads.PINNED), timeline=True)
        sample = meter.measure(Job("verify", 512, workloads.PINNED), timeline=True)
    for unit, spans in enumerate(sample["spans"]):
        exact = sum(cycles for running, cycles in sample["busy"] if unit in running)
        assert exact <= sum(end - start for start, end in spans) <= exact + 16 * len(spans)
        assert all(a[1] < b[0] for a, b in itertools.pairwise(spans))
    assert any(len(spans) > 1 for spans in sample["spans"])


def test_wrong_result_is_no_measurement(monkeypatch):
    monkeypatch.setattr(reference, "sign", lambda *_: bytes(666))
    meter = Meter(open_backend("csim"))
    for core in ("sign_tree", "verify"):
        with pytest.raises(MismatchError, match=core):
            meter.measure(Job(core, 512, workloads.PINNED))


def test_a_batch_is_timed_with_hedged_signatures_that_verify(monkeypatch):
    meter, judged = Meter(open_backend("csim")), []
    monkeypatch.setattr(reference, "verify", lambda *signed: judged.append(signed[2]) or True)
    for _ in range(2):
        meter.measure(Job("sign_tree", 512, 0, items=2))
    assert len(set(judged)) == 4
    monkeypatch.setattr(reference, "verify", lambda *_: False)
    with pytest.raises(MismatchError, match="refuses a signature"):
        meter.measure(Job("sign_tree", 512, 0, items=2))


def test_every_series_advances_together():
    series = [(core, degree) for core in ("keygen", "verify") for degree in (512, 1024)]
    jobs = runner.Plan(series, 100, 10, ["batch", "hashing"]).jobs()
    assert len(set(jobs)) == 220
    assert sum(job.core == "keygen" for job in jobs[:110]) == 10


def test_reference_that_cannot_be_built_is_missing(bench, monkeypatch, tmp_path):
    def offline(_):
        raise SetupError("no network")

    (tmp_path / "software.json").write_text("from an earlier run")
    monkeypatch.setattr(software, "measure", offline)
    _, report = bench("--backend csim --core expand_sk --runs 1")
    assert {row["source"] for row in report["figures"]} == {"csim"}


def test_archive_with_another_digest_is_refused(build):
    (build.root / "reference").mkdir(parents=True)
    (build.root / "reference/algorand_falcon-0.1.0.tar.gz").write_bytes(b"other")
    with pytest.raises(SetupError, match="wrong digest"):
        software.measure(1)


@pytest.mark.slow
def test_reference_is_built_and_timed():
    times = software.measure(2)["degrees"]
    assert {degree: len(each) for degree, each in times.items()} == {"512": 5, "1024": 5}
    assert all(time > 0 for each in times.values() for time in each.values())


@pytest.mark.slow
def test_the_newer_key_generator_is_fetched_and_timed():
    times = software.measure_newer_keygen(2)["degrees"]
    assert times.keys() == {"512", "1024"} and all(times.values())


@pytest.mark.slow
def test_trace_writes_a_waveform(tmp_path):
    assert main(["bench", "--backend", "rtl", "--core", "verify", "--trace", str(tmp_path)]) == 0
    waveform = (tmp_path / "verify.vcd").read_text()
    assert "busy_units" in waveform
    assert waveform.count("\n#") > 1000


@pytest.mark.slow
def test_one_known_answer_is_traced(tmp_path, capsys):
    options = "kat --backend rtl --core verify --degree 512 --record 7 --trace"
    assert main([*options.split(), str(tmp_path)]) == 0
    assert "1 of 1 pass" in capsys.readouterr().out
    assert (tmp_path / "verify.vcd").stat().st_mode & 0o777 == 0o600
    events = json.loads((tmp_path / "verify.trace.json").read_text())["traceEvents"]
    spans = [event for event in events if event["ph"] == "X"]
    assert len({span["tid"] for span in spans}) > 5
    assert all(span["dur"] == span["args"]["cycles"] / 250 for span in spans)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--record 100", "no record"),
        ("--backend rtl --trace x", "needs --record"),
        ("--backend csim --record 0 --trace x", "needs --backend rtl"),
    ],
)
def test_kat_refuses_what_it_cannot_trace(capsys, options, words):
    assert main(["kat", "--core", "verify", "--degree", "512", *options.split()]) == 2
    assert words in capsys.readouterr().err

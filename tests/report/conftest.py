import json
import shutil
from pathlib import Path

import pytest

from falcon_hls.bench.summary import summarise
from falcon_hls.bench.workloads import Job
from falcon_hls.build import sources
from falcon_hls.report import layout
from falcon_hls.report.files import write_json

FIXTURES = Path(__file__).with_name("fixtures")


class Build:
    """A build folder with made-up measurements."""

    def __init__(self, root):
        self.root = root

    def design(self, core, label="hash", ii=1, **changes):
        def unit(name, label, parent, kind):
            where = {
                "file": f"hls/{core}.cpp",
                "line": 7,
                "callers": [0] * (parent == 0),
                "ii": ii,
                "depth": 3,
            }
            return where | {"name": name, "label": label, "parent": parent, "kind": kind}

        return {
            "sources": layout.open_flow_sources(core),
            "verilog": "same",
            "clock_mhz": 250,
            "units": [
                unit("top", core, None, "function"),
                unit("u1", label, 0, "pipeline"),
                unit("u2", "decode", 0, "pipeline"),
            ],
            "memories": [{"kind": "ram", "depth": 1024, "bits": 14}],
        } | changes

    def bench(self, core, cycles=(1000, 1100, 1500), preset="default", batch=True, **changes):
        """`batch` may map sizes to their cycles. The host then takes 2 µs, 3 with verification."""

        def sample(total):
            busy = [[[0], 10], [[0, 1], total - 410], [[0, 1, 2], 300], [[0, 2], 100]]
            drawn = {"candidates": total // 100} if core == "keygen" else {}
            return {"cycles": total, "seconds": 1, "host_seconds": 0.002, "busy": busy} | drawn

        design = self.design(core, **changes)
        samples = {Job(core, 512, number): sample(total) for number, total in enumerate(cycles)}
        if isinstance(batch, dict):
            host = {"items": 4096, "seconds": 2e-6, "growth": {16: 9e-6, 1024: 4e-6}}
            host |= {"verified_seconds": 3e-6, "queue_seconds": 13e-6} if "sign" in core else {}
            for items, total in batch.items():
                samples[Job(core, 512, 0, items)] = sample(total) | {"host": host}
        elif batch:
            samples[Job(core, 512, 0, items=100)] = sample(50_000)
        samples[Job(core, 512, 0, message_bytes=1 << 20)] = sample(1200 + ((1 << 20) - 50) // 2)
        about = {"machine": "a host", "pinned_cycles": 999}
        content = about | design | {"degrees": summarise(samples, design["units"])}
        write_json(layout.bench_file(self.root, preset, "rtl", core), content)

    def synth(self, core, mhz=263.0, lut=6000, preset="default", **changes):
        used = {"lut": lut, "ff": 4000, "dsp": 0, "bram36": 2.5, "uram": 0}
        result = {"resources": used, "mhz": mhz, "tool": "Yosys 0", "instances": {"u1": used}}
        write_json(
            layout.synth_file(self.root, preset, core), self.design(core, **changes) | result
        )

    def vendor(self):
        vitis = layout.vitis_folder(self.root, "default", "verify")
        vivado = layout.vivado_folder(self.root)
        self.csynth = vitis / "project/solution1/syn/report/csynth.xml"
        for fixture, path in {
            "csynth.xml": self.csynth,
            "cosim.rpt": vitis / "project/solution1/sim/report/verify_cosim.rpt",
            "utilization.rpt": vivado / "utilization.rpt",
            "hierarchy.rpt": vivado / "utilization_by_core.rpt",
            "timing.rpt": vivado / "timing_summary.rpt",
        }.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(FIXTURES / fixture, path)
        (vitis / "sources.txt").write_text(sources.core_fingerprint("verify") + "\n")
        stamp = {"preset": "default", "sources": {"verify": "older"}}
        (vivado / "sources.json").write_text(json.dumps(stamp))


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.setenv("FALCON_HLS_BUILD", str(tmp_path / "build"))
    return Build(tmp_path / "build")

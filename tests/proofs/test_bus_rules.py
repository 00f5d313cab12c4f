"""The bus ports keep AXI's rules in every state that they can reach."""

import re
from importlib.resources import files
from string import Template

import pytest

from falcon_hls.build import verilog
from falcon_hls.spec import monitor
from proofs import prover

# Each is a line of the design, and a wrong one in its place.
FAULTS = {
    "control": [
        ("BVALID <= writes || (BVALID && !BREADY)", "BVALID <= writes"),
        ("ARREADY = awake && !RVALID", "ARREADY = awake"),
    ],
    "monitor": [
        (" && !written && ", " && "),
        ("draining && &drained", "draining && |drained"),
        ("if (!aresetn) {fault, turn}", "if (!core_rst_n) {fault, turn}"),
        ("&s_axi_monitor_WSTRB && ", ""),
    ],
    "reader": [
        ("(issues || (VALID && !READY))", "issues"),
        ("left[4:0] <= to_boundary", "left[4:0] <= LONGEST"),
    ],
    "writer": [
        ("WLAST <= unsent == 5'd2", "WLAST <= unsent == 5'd1"),
        ("if (has_room) slots[next]", "slots[next]"),
        ("request_ready && unanswered == 0", "request_ready"),
    ],
}


def design_of(port):
    if port == "monitor":
        return monitor.VERILOG.read_text()
    if port == "control":
        core = verilog.compile_core("verify").verilog.read_text()
        return re.search(r"(?ms)^module verify_control .*?^endmodule", core)[0]
    folder = files("hlsflow.emit") / "verilog"
    text = "".join((folder / f"{name}.v").read_text() for name in ("bursts", "queue", port))
    return Template(text).substitute(top="top", never="")


@pytest.mark.parametrize("port", FAULTS)
def test_the_rules_hold(port, tmp_path):
    assert prover.holds(design_of(port), port, tmp_path)


@pytest.mark.parametrize(
    ("port", "right", "wrong"), [(port, *fault) for port in FAULTS for fault in FAULTS[port]]
)
def test_a_planted_fault_breaks_them(port, right, wrong, tmp_path):
    design = design_of(port)
    assert design.count(right) == 1
    assert not prover.holds(design.replace(right, wrong), port, tmp_path)


def answers_through_logic(design, top, folder):
    script = (
        f"prep -flatten -top {top}; "
        "select -assert-none i:*VALID i:*READY %u %coe* o:*VALID o:*READY %u %i"
    )
    done = prover.yosys(design, script, folder)
    assert done.returncode == 0 or "selection is not empty" in done.stderr, done.stderr
    return done.returncode != 0


@pytest.mark.parametrize(
    ("port", "top"),
    [
        ("control", "verify_control"),
        ("monitor", "core_monitor"),
        ("reader", "top_reader"),
        ("writer", "top_writer"),
    ],
)
def test_no_handshake_follows_another_through_logic_alone(port, top, tmp_path):
    assert not answers_through_logic(design_of(port), top, tmp_path)


def test_such_a_path_is_found(tmp_path):
    design = design_of("monitor").replace("WREADY = written", "WREADY = s_axi_monitor_WVALID")
    assert answers_through_logic(design, "core_monitor", tmp_path)

"""The Verilog around a design under simulation: it turns the ports into two arrays of words.

The inputs pass through registers. Verilator then has no logic to settle when they change, and
evaluates the design once a cycle. The order of the signals is that of the structs in pins.hpp.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

WORD_BITS = 32
ADDRESS_BITS = 64

CONTROL_INPUTS = {
    "AWVALID": 1, "AWADDR": 32, "WVALID": 1, "WDATA": 32, "WSTRB": 4, "BREADY": 1,
    "ARVALID": 1, "ARADDR": 32, "RREADY": 1,
}  # fmt: skip
CONTROL_OUTPUTS = {
    "AWREADY": 1, "WREADY": 1, "BVALID": 1, "BRESP": 2,
    "ARREADY": 1, "RVALID": 1, "RDATA": 32, "RRESP": 2,
}  # fmt: skip


def memory_inputs(data_bits: int) -> dict[str, int]:
    """The width of each signal that the memory drives."""
    ready = {"ARREADY": 1, "AWREADY": 1, "WREADY": 1}
    return ready | {
        "RVALID": 1,
        "RLAST": 1,
        "RRESP": 2,
        "BVALID": 1,
        "BRESP": 2,
        "RDATA": data_bits,
    }


def memory_outputs(data_bits: int) -> dict[str, int]:
    """The width of each signal that the memory reads."""
    request = {"VALID": 1, "ADDR": ADDRESS_BITS, "LEN": 8, "SIZE": 3, "BURST": 2}
    requests = {side + name: bits for side in ("AR", "AW") for name, bits in request.items()}
    flags = {"WVALID": 1, "WLAST": 1, "RREADY": 1, "BREADY": 1}
    return requests | flags | {"WSTRB": data_bits // 8, "WDATA": data_bits}


@dataclass(frozen=True)
class Ports:
    """What the simulator has to know of a design's top module."""

    top: str
    bundles: Mapping[str, int] = field(default_factory=dict)  # data bits of each m_axi_<name>
    controls: tuple[str, ...] = ("s_axi_control",)  # jobs start on the first
    units: int = 0  # bits of `busy_units`; 0 where there is no such wire
    scope: str = ""  # path from the top to the module that has that wire and the RAMs, as "core."

    @property
    def busy_words(self) -> int:
        return _words(self.units)


def _words(bits: int) -> int:
    return -(-bits // WORD_BITS)


def _signals(ports: Ports) -> tuple[dict[str, int], dict[str, int]]:
    inputs = {"ap_rst_n": 1, "profiling": 1}
    outputs = {"interrupt": 1}
    for control in ports.controls:
        inputs |= {f"{control}_{name}": bits for name, bits in CONTROL_INPUTS.items()}
        outputs |= {f"{control}_{name}": bits for name, bits in CONTROL_OUTPUTS.items()}
    for bundle, width in ports.bundles.items():
        inputs |= {f"m_axi_{bundle}_{name}": bits for name, bits in memory_inputs(width).items()}
        outputs |= {f"m_axi_{bundle}_{name}": bits for name, bits in memory_outputs(width).items()}
        outputs[f"m_axi_{bundle}_WSTRB"] = 64  # two words at every bus width
    return inputs, outputs


def _slices(signals: Mapping[str, int]) -> list[str]:
    return [
        f"{name}[{low} +: {min(WORD_BITS, bits - low)}]"
        for name, bits in signals.items()
        for low in range(0, bits, WORD_BITS)
    ]


def bench_verilog(ports: Ports) -> str:
    """The module `bench`, with the design as its instance `dut`."""
    inputs, outputs = _signals(ports)
    pins = [name for name in inputs | outputs if name != "profiling"]
    driven = _slices(inputs)
    sampled = _slices(outputs | {"was_busy": ports.units})
    lines = [
        "module bench (",
        "  input clk,",
        f"  input [31:0] inputs [0:{len(driven) - 1}],",
        f"  output [31:0] outputs [0:{len(sampled) - 1}]",
        ");",
        *(f"  reg [{bits - 1}:0] {name};" for name, bits in inputs.items()),
        *(f"  wire [{bits - 1}:0] {name};" for name, bits in outputs.items()),
        f"  {ports.top} dut (.ap_clk(clk), {', '.join(f'.{pin}({pin})' for pin in pins)});",
    ]
    if ports.units:
        lines += [
            f"  reg [{ports.units - 1}:0] was_busy;",
            f"  always @(posedge clk) if (profiling) was_busy <= dut.{ports.scope}busy_units;",
        ]
    lines += [f"  always @(posedge clk) {part} <= inputs[{i}];" for i, part in enumerate(driven)]
    lines += [f"  assign outputs[{i}] = {part};" for i, part in enumerate(sampled)]
    return "\n".join([*lines, "endmodule", ""])

"""A core joined to its monitor as in the block design, as one Verilog module for simulation."""

import re
from pathlib import Path

from falcon_hls.build import sources
from falcon_hls.build.verilog import BUNDLES, Design, announce
from falcon_hls.spec import monitor
from falcon_hls.spec.errors import SetupError
from hlsflow.cache import cached, digest
from hlsflow.simulate import BuildError, Ports, Simulator, bench, build_library

CONTROL_PORT, MONITOR_PORT = range(2)
_CONTROLS = ("s_axi_control", "s_axi_monitor")
_IDS_IN, _IDS_OUT = {"RID": 1, "BID": 1}, {"ARID": 1, "AWID": 1}


def top_name(core: str) -> str:
    return f"{core}_subsystem"


def _port_list(core: str) -> dict[str, tuple[str, int]]:
    """The direction and width of each bus signal."""
    address_bits = monitor.parameters(core)["CONTROL_ADDRESS_BITS"], 12
    buses = [
        (name, bench.CONTROL_INPUTS | {"AWADDR": bits, "ARADDR": bits}, bench.CONTROL_OUTPUTS)
        for name, bits in zip(_CONTROLS, address_bits, strict=True)
    ] + [
        (
            f"m_axi_{name}",
            bench.memory_inputs(bits) | _IDS_IN,
            bench.memory_outputs(bits) | _IDS_OUT,
        )
        for name, bits in BUNDLES.items()
    ]
    return {
        f"{bus}_{signal}": (direction, bits)
        for bus, inputs, outputs in buses
        for direction, signals in (("input", inputs), ("output", outputs))
        for signal, bits in signals.items()
    }


def subsystem_verilog(core: str) -> str:
    ports = _port_list(core)
    taps = re.findall(r"wire (?:\[.*\] )?((?:control|gmem\d)_\w+)", monitor.VERILOG.read_text())
    core_pins = {"ap_clk": "ap_clk", "ap_rst_n": "core_rst_n", "interrupt": "interrupt"}
    monitor_pins = {"aclk": "ap_clk", "aresetn": "ap_rst_n", "core_interrupt": "interrupt"}
    monitor_pins["core_rst_n"] = "core_rst_n"
    monitor_pins |= {tap: f"{'s' if tap.startswith('control') else 'm'}_axi_{tap}" for tap in taps}
    for name in ports:
        (monitor_pins if name.startswith(_CONTROLS[MONITOR_PORT]) else core_pins)[name] = name

    def connect(pins: dict[str, str] | dict[str, int]) -> str:
        return ",\n".join(f"    .{pin}({net})" for pin, net in pins.items())

    declarations = ["input ap_clk", "input ap_rst_n", "output interrupt"]
    declarations += [f"{way} [{bits - 1}:0] {name}" for name, (way, bits) in ports.items()]
    return (
        f"module {top_name(core)} (\n    " + ",\n    ".join(declarations) + "\n);\n"
        "  wire core_rst_n;\n"
        f"  {core} core (\n{connect(core_pins)});\n"
        f"  core_monitor #(\n{connect(monitor.parameters(core))}\n  ) monitor (\n"
        f"{connect(monitor_pins)});\n"
        "endmodule\n"
    )


def subsystem_sources(design: Design) -> list[Path]:
    """The files and folders that hold the module `top_name(core)` and all below it."""
    text = subsystem_verilog(design.core)
    name = f"{top_name(design.core)}.v"

    def make(folder: Path) -> None:
        (folder / name).write_text(text)

    folder = cached(sources.build_root() / "verilog" / f"subsystem-{digest(text)}", make)
    return [folder / name, monitor.VERILOG, design.verilog]


def simulate(design: Design, *, trace: bool = False) -> Simulator:
    """A fresh instance of the core and its monitor."""
    units = len(design.report.get("units", ()))
    ports = Ports(top_name(design.core), BUNDLES, _CONTROLS, units, scope="core.")
    try:
        library = build_library(
            subsystem_sources(design),
            ports,
            sources.build_root() / "simulators",
            trace=trace,
            announce=lambda: announce(f"building the simulator of {design.core}"),
        )
    except BuildError as error:
        raise SetupError(f"cannot simulate {design.core}: {error}") from error
    return Simulator(library, ports, design.report)

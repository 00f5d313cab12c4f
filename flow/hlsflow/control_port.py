"""The AXI4-Lite register block, with the layout and handshake of Vitis HLS 2022.2 and later."""

from importlib.resources import files
from string import Template

from .interfaces import Interface, Register

# Direction and width; 0 stands for the width of an address.
SIGNALS = {
    "AWVALID": ("input", 1), "AWREADY": ("output", 1), "AWADDR": ("input", 0),
    "WVALID": ("input", 1), "WREADY": ("output", 1), "WDATA": ("input", 32), "WSTRB": ("input", 4),
    "BVALID": ("output", 1), "BREADY": ("input", 1), "BRESP": ("output", 2),
    "ARVALID": ("input", 1), "ARREADY": ("output", 1), "ARADDR": ("input", 0),
    "RVALID": ("output", 1), "RREADY": ("input", 1), "RDATA": ("output", 32),
    "RRESP": ("output", 2),
}  # fmt: skip


def template(name: str, **values: object) -> str:
    text = files(__package__).joinpath("verilog", f"{name}.v").read_text()
    return Template(text).substitute(values).rstrip()


def stored_bits(register: Register) -> int:
    return 32 * -(-register.bits // 32)


def control_module(top: str, interface: Interface) -> str:
    ports, reads, writes, resets = [], [], [], []
    for register in interface.registers:
        name, bits = f"{register.name}_register", stored_bits(register)
        is_result = register is interface.result
        ports.append(f"  {'input wire' if is_result else 'output reg'} [{bits - 1}:0] {name},")
        resets += [] if is_result else [f"      {name} <= {bits}'d0;"]
        for low in range(0, bits, 32):
            case = f"{interface.address_bits}'h{register.offset + low // 8:x}"
            word = f"{name}[{low + 31}:{low}]"
            reads.append(f"        {case}: RDATA <= {word};")
            writes += (
                []
                if is_result
                else [f"        {case}: {word} <= (WDATA & mask) | ({word} & ~mask);"]
            )
    parts = {"ports": ports, "reads": reads, "writes": writes, "resets": resets}
    lines = {key: "\n".join(value) for key, value in parts.items()}
    return template("control", top=top, bits=interface.address_bits, **lines)

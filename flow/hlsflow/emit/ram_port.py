"""A RAM in the top module, and the multiplexers in front of its ports."""

from collections import Counter, defaultdict

from ..graph import Bank, Node, Op, Unit, address_bits
from ..schedule.scheduler import port_slot
from .datapath import output_bits
from .draining import or_draining
from .verilog_text import concatenation
from .wiring import Wiring


def connect_ram(wiring: Wiring, bank: Bank, accesses: list[Node], drains: bool) -> None:
    bits, width = bank.live.bit_length(), max(address_bits(bank.depth), 1)
    stores = [node for node in accesses if node.op is Op.STORE]
    ports: dict[int, list[Node]] = defaultdict(list)
    in_use: Counter[tuple[Unit, int]] = Counter()
    for load in (node for node in accesses if node.op is Op.LOAD):
        slot = (load.unit, port_slot(load.unit, load.stage))
        port, own = in_use[slot], output_bits(load)
        in_use[slot] += 1
        ports[port].append(load)
        part = range(port * bits + own.start, port * bits + own.stop)
        wiring.feed(load, "", wiring.vectors.read(f"{bank.name}_data", part))
    wiring.unread += [wiring.of(store, "turn") for store in stores]
    addresses = [wiring.chosen(loads, "go", "arg0") or "1'b0" for loads in ports.values()]
    writing = {
        "clk": "ap_clk",
        "write": wiring.any_goes(stores),
        "write_address": wiring.chosen(stores, "turn", "arg0") or f"{width}'d0",
        "write_data": wiring.chosen(stores, "turn", "arg1") or f"{bits}'d0",
    }
    reads = [or_draining(wiring.any_goes(loads), drains) for loads in ports.values()]
    data = wiring.declare(f"{bank.name}_data", range(len(ports) * bits))
    module = wiring.module("ram", bank.style, style=bank.style)
    # Vivado infers UltraRAM with two ports at most (UG901), so each read port gets its own copy.
    in_copy = 1 if bank.style == "ultra" else len(ports)
    for first in range(0, len(ports), in_copy):
        served, end = slice(first, first + in_copy), (first + in_copy) * bits
        reading = {
            "read": concatenation(reads[served]),
            "read_address": concatenation(addresses[served]),
            "read_data": f"{data}[{end - 1}:{first * bits}]" if in_copy < len(ports) else data,
        }
        name = f"{bank.name}_copy{first}" if first else bank.name
        wiring.place(module, name, writing | reading, bits, width, max(bank.depth, 2), in_copy)

"""Writes the parts of a Vivado hardware handoff (.hwh) that PYNQ reads, for any set of cores."""

from xml.etree.ElementTree import Element, ElementTree, SubElement

from falcon_hls.spec import instances

AXI = "xilinx.com:interface:aximm:1.0"


def add_module(modules, name, vlnv, buses, parameters=()):
    module = SubElement(
        modules, "MODULE", INSTANCE=name, FULLNAME=f"/{name}", MODTYPE=vlnv.split(":")[2], VLNV=vlnv
    )
    for key, value in dict(parameters).items():
        SubElement(module, "PARAMETER", NAME=key, VALUE=str(value))
    for bus, kind in buses.items():
        SubElement(module, "BUSINTERFACE", NAME=bus, TYPE=kind, VLNV=AXI)
    return module


def add_window(processor, cell, bus, address):
    bounds = {
        "BASEVALUE": f"0x{address:X}",
        "HIGHVALUE": f"0x{address + instances.WINDOW_BYTES - 1:X}",
    }
    ends = {"MASTERBUSINTERFACE": "M_AXI_HPM0_FPD", "SLAVEBUSINTERFACE": bus}
    SubElement(
        processor, "MEMRANGE", bounds | ends, INSTANCE=cell, ADDRESSBLOCK="Reg", MEMTYPE="REGISTER"
    )


def add_pin(module, name, direction, peer, peer_pin):
    pin = SubElement(module, "PORT", NAME=name, DIR=direction)
    SubElement(pin, "CONNECTION", INSTANCE=peer.get("INSTANCE"), PORT=peer_pin)


def clock_parameters(divider):
    """For a PLL at 1,500 MHz."""
    parameters = {"PSU__MAXIGP0__DATA_WIDTH": 128}
    settings = {"DIVISOR0": divider, "DIVISOR1": 1, "SRCSEL": "IOPLL"}
    for clock in range(4):
        parameters[f"PSU__FPGA_PL{clock}_ENABLE"] = int(clock == 0)
        for name, value in (
            settings | dict.fromkeys(("FREQMHZ", "ACT_FREQMHZ"), 1500 / divider)
        ).items():
            parameters[f"PSU__CRL_APB__PL{clock}_REF_CTRL__{name}"] = value
    return parameters


def write_overlay(folder, cores, monitors=True, divider=8):
    """Returns the path of a made-up bitstream, which has the description beside it."""
    system = Element("EDKSYSTEM", EDWVERSION="1.2", VIVADOVERSION="2024.1")
    SubElement(system, "SYSTEMINFO", ARCH="zynquplus", DEVICE="xczu7ev", NAME="falcon")
    SubElement(system, "EXTERNALPORTS")
    modules = SubElement(system, "MODULES")
    ports = {"M_AXI_HPM0_FPD": "MASTER", "S_AXI_HP0_FPD": "SLAVE"}
    processor = add_module(
        modules, "ps", "xilinx.com:ip:zynq_ultra_ps_e:3.5", ports, clock_parameters(divider)
    )
    for core in cores:
        ports = {"s_axi_control": "SLAVE", "m_axi_gmem0": "MASTER", "m_axi_gmem1": "MASTER"}
        cell = add_module(modules, core, f"xilinx.com:hls:{core}:1.0", ports)
        add_window(processor, core, "s_axi_control", instances.address(core))
        if monitors:
            name = f"{core}_monitor"
            ports = {"s_axi_monitor": "SLAVE"}
            for bus in ("control", "gmem0", "gmem1"):
                ports |= {f"s_axi_{bus}": "SLAVE", f"m_axi_{bus}": "MASTER"}
            monitor = add_module(modules, name, "falcon-hls:hdl:monitor_shell:1.0", ports)
            add_window(processor, name, "s_axi_monitor", instances.monitor_address(core))
            add_pin(cell, "interrupt", "O", monitor, "core_interrupt")
            add_pin(monitor, "core_interrupt", "I", cell, "interrupt")
    ElementTree(system).write(folder / "falcon.hwh", encoding="UTF-8", xml_declaration=True)
    (folder / "falcon.bit").write_text(f"{cores} {divider}")
    return folder / "falcon.bit"

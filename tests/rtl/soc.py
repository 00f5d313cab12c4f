"""The overlay as the processor sees it: Verilated cores at their addresses, and a DDR."""

from falcon_hls.build import subsystem, verilog
from falcon_hls.spec import instances
from falcon_hls.spec.monitor import Register
from hlsflow.simulate import Access

DDR_ADDRESS = 0x7000_0000
DDR_BYTES = 4 << 20
CYCLES_PER_POLL = 2000


class Soc:
    """Time passes while the processor polls a monitor's status."""

    def __init__(self, cores, preset):
        self.ddr = bytearray(DDR_BYTES)
        self.simulators = {
            name: subsystem.simulate(verilog.compile_core(instances.core_of(name), preset))
            for name in cores
        }
        self.overrides = {}  # what a read of an address gives, whatever the hardware says
        self.on_poll = None
        self.fail_ddr(False)

    def fail_ddr(self, failing=True):
        for simulator in self.simulators.values():
            simulator.map(DDR_ADDRESS, self.ddr, Access.FAILING if failing else Access.READ_WRITE)

    def _decode(self, address):
        ((name, offset),) = [
            (name, offset)
            for name in self.simulators
            if 0 <= (offset := address - instances.address(name)) < 2 * instances.WINDOW_BYTES
        ]
        port, offset = divmod(offset, instances.WINDOW_BYTES)
        return self.simulators[name], offset, port

    def read(self, address):
        simulator, offset, port = self._decode(address)
        if (port, offset) == (subsystem.MONITOR_PORT, Register.STATUS):
            if self.on_poll:
                self.on_poll()
            simulator.run(CYCLES_PER_POLL)
        return self.overrides.get(address, simulator.read(offset, port))

    def write(self, address, value):
        simulator, offset, port = self._decode(address)
        simulator.write(offset, value, port)

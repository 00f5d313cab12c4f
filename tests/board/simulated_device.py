"""A device for the real `pynq` package, whose logic is the Verilated cores.

Each buffer is a cache over the simulated DDR: only `flush` and `invalidate` move data.
"""

import ctypes
import threading

import pynq
from pynq.pl_server import embedded_device

from rtl import soc

PAGE_BYTES = 4096
PROCESSING_SYSTEM = 0xF000_0000  # its registers, the clocks' among them, lie above this
IO_PLL = 0xFF5E_0020
IO_PLL_AT_1500_MHZ = {IO_PLL: 0x0001_5A00}
IO_PLL_AT_1000_MHZ = {IO_PLL: 0x0001_3C00}

# In place of XRT's xclbinutil, and of the FPGA manager's format.
embedded_device._create_xclbin = lambda memories: embedded_device.DEFAULT_XCLBIN
embedded_device.BitfileHandler.get_bin_data = lambda handler: b""


class SimulatedBuffer(pynq.buffer.PynqBuffer):
    """Only the buffer that `allocate` returned has a `ledger`. Its slices own no memory."""

    def freebuffer(self):
        self.__dict__.pop("ledger", {}).pop(getattr(self, "bo", None), None)


class SimulatedDevice(pynq.Device):
    def __init__(self):
        super().__init__("simulated")
        self.name = "simulated"
        self.arch = pynq.ps.CPU_ARCH = "aarch64"
        self.capabilities = {"REGISTER_RW": True}
        self.allocating = threading.Lock()
        self.plug(None)

    def plug(self, system):
        self.system = system
        self.words = dict(IO_PLL_AT_1500_MHZ)
        self.downloads = 0
        self.allocated = {}  # the size of the buffer at each offset into the DDR
        self.next_offset = 0

    # PYNQ's own parser and cache.
    get_bitfile_metadata = embedded_device.EmbeddedDevice.get_bitfile_metadata
    gen_cache = embedded_device.EmbeddedDevice.gen_cache

    def download(self, bitstream, parser=None):
        self.downloads += 1
        self.gen_cache(bitstream, parser)
        for simulator in self.system.simulators.values():
            simulator.reset()
        self.post_download(bitstream, parser, self.name)

    def read_registers(self, address, length):
        assert length == 4
        plain = address >= PROCESSING_SYSTEM
        value = self.words.get(address, 0) if plain else self.system.read(address)
        return value.to_bytes(4, "little")

    def write_registers(self, address, data):
        assert len(data) == 4
        value = int.from_bytes(data, "little")
        if address >= PROCESSING_SYSTEM:
            self.words[address] = value
        else:
            self.system.write(address, value)

    def allocate(self, shape, dtype, **options):
        with self.allocating:
            return self._allocate(shape, dtype)

    def _allocate(self, shape, dtype):
        offset = self.next_offset
        buffer = SimulatedBuffer(
            shape, dtype, device=self, device_address=soc.DDR_ADDRESS + offset, bo=offset
        )
        if offset + buffer.nbytes > soc.DDR_BYTES:
            raise RuntimeError("Allocate failed")
        buffer.ledger = self.allocated
        buffer[:] = 0xEE
        self.allocated[offset] = buffer.nbytes
        self.next_offset += -(-buffer.nbytes // PAGE_BYTES) * PAGE_BYTES
        return buffer

    def flush(self, bo, offset, vaddr, nbytes):
        self.system.ddr[bo + offset : bo + offset + nbytes] = ctypes.string_at(vaddr, nbytes)

    def invalidate(self, bo, offset, vaddr, nbytes):
        ctypes.memmove(vaddr, bytes(self.system.ddr[bo + offset : bo + offset + nbytes]), nbytes)

"""cocotb tests of one core and its monitor, with cocotbext-axi as master and memory.

test_bus.py builds the design and runs this module inside the simulator.
"""

import logging
import os
import random

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, First, RisingEdge, Timer, with_timeout
from cocotb.utils import get_sim_time
from cocotbext.axi import AxiBus, AxiLiteBus, AxiLiteMaster, AxiSlave

from falcon_hls.spec import registers
from falcon_hls.spec.cores import ARGUMENTS, Kind
from falcon_hls.spec.interface import padded
from falcon_hls.spec.monitor import Flag, Register
from rtl import jobs

CORE = os.environ["BUS_TEST_CORE"]
WRITES = any(argument.kind is Kind.OUTPUT for argument in ARGUMENTS[CORE])
PERIOD_NS = 4
JOB_LIMIT_MS = {"keygen": 160, "verify": 1, "verify_online": 1}.get(CORE, 8)
QUIET_CYCLES = 24
BUNDLES = ("m_axi_gmem0", "m_axi_gmem1")


class JobMemory:
    """Holds a job's buffers. cocotbext-axi turns an exception into an error response."""

    def __init__(self):
        self.buffers = {}
        self.strays = []
        self.failing = None

    def locate(self, access, address, length):
        if access == self.failing:
            raise OSError("a planted failure")
        for base, (data, kind) in self.buffers.items():
            if base <= address <= base + len(data) - length and access in ("read", kind):
                return data, address - base
        self.strays.append((access, hex(address)))
        raise OSError("outside the job's buffers")

    async def read(self, address, length):
        data, start = self.locate("read", address, length)
        return bytes(data[start : start + length])

    async def write(self, address, payload):
        data, start = self.locate("write", address, len(payload))
        data[start : start + len(payload)] = payload


class Bench:
    def __init__(self, dut):
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.ERROR)
        self.dut = dut
        self.memory = JobMemory()
        self.outputs = {}
        wiring = {"clock": dut.ap_clk, "reset": dut.ap_rst_n, "reset_active_level": False}
        self.control = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axi_control"), **wiring)
        self.monitor = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axi_monitor"), **wiring)
        self.slaves = [
            AxiSlave(AxiBus.from_prefix(dut, name), target=self.memory, **wiring)
            for name in BUNDLES
        ]

    @classmethod
    async def start(cls, dut):
        dut.ap_rst_n.value = 0
        Clock(dut.ap_clk, PERIOD_NS, "ns", impl="gpi").start()
        bench = cls(dut)
        await bench.reset()
        return bench

    async def reset(self):
        self.dut.ap_rst_n.value = 0
        await ClockCycles(self.dut.ap_clk, 16)
        self.dut.ap_rst_n.value = 1
        await ClockCycles(self.dut.ap_clk, 2)

    async def stall_forever(self):
        """Pauses every channel at random. It sleeps while the core computes, which saves hours."""
        ports = [self.control, self.monitor, *self.slaves]
        channels = [getattr(p.write_if, f"{c}_channel") for p in ports for c in ("aw", "w", "b")]
        channels += [getattr(p.read_if, f"{c}_channel") for p in ports for c in ("ar", "r")]
        valids = [channel.valid for channel in channels]
        while True:
            quiet = 0
            while quiet < QUIET_CYCLES:
                for channel in channels:
                    channel.pause = random.random() < 0.4
                await RisingEdge(self.dut.ap_clk)
                quiet = 0 if any(valid.value for valid in valids) else quiet + 1
            for channel in channels:
                channel.pause = False
            await First(*map(RisingEdge, valids))

    async def launch(self, job, first_address=0x1000, interrupts=True):
        """Each buffer starts at `first_address` within a 4 GiB or a 1 MiB block of its own."""
        stride = 1 << (32 if first_address >> 32 else 20)
        self.memory.buffers.clear()
        self.outputs = {}
        sizes = {}
        for index, argument in enumerate(ARGUMENTS[CORE]):
            value = job.arguments.get(argument.name)
            if argument.kind is Kind.SCALAR:
                implied = sizes.get(argument.name.rpartition("_")[0], 0)
                await self.control.write_dword(argument.offset, value or implied)
                continue
            is_output = argument.kind is Kind.OUTPUT
            data = bytearray(random.randbytes(value or 0) if is_output else value or b"")
            sizes[argument.name] = len(data)
            data += random.randbytes(padded(len(data)) - len(data))
            address = first_address + index * stride
            self.memory.buffers[address] = data, "write" if is_output else "read"
            self.outputs[argument.name] = data
            await self.control.write_qword(argument.offset, address)
        await self.control.write_dword(registers.GLOBAL_INTERRUPT_ENABLE, int(interrupts))
        await self.control.write_dword(registers.INTERRUPT_ENABLE, 1)
        await self.control.write_dword(registers.CONTROL, registers.AP_START)

    async def await_interrupt(self):
        if not self.dut.interrupt.value:
            await with_timeout(RisingEdge(self.dut.interrupt), JOB_LIMIT_MS, "ms")

    async def acknowledge(self):
        await self.control.read_dword(registers.INTERRUPT_STATUS)
        pending = await self.control.read_dword(registers.INTERRUPT_STATUS)
        await self.control.write_dword(registers.INTERRUPT_STATUS, pending)
        await ClockCycles(self.dut.ap_clk, 2)
        assert not self.dut.interrupt.value

    async def check(self, job):
        jobs.check(job, await self.control.read_dword(registers.RETURN) & 0xFF, self.outputs)
        assert not self.memory.strays

    async def run(self, job, **placement):
        await self.launch(job, **placement)
        await self.await_interrupt()
        await self.check(job)
        await self.acknowledge()
        assert await self.monitor.read_dword(Register.STATUS) == 0

    async def await_traffic(self, signal):
        await First(*(RisingEdge(self.dut[f"{bundle}_{signal}"]) for bundle in BUNDLES))
        await ClockCycles(self.dut.ap_clk, 2)

    async def stop(self):
        await self.monitor.write_dword(Register.STOP, 1)
        for _ in range(20_000):
            if not await self.monitor.read_dword(Register.STATUS):
                return
        raise AssertionError("the core was never stopped")


def job_with_output():
    """`verify` writes to memory only in a batch."""
    job = jobs.good_job(CORE)
    if CORE != "verify":
        return job
    spans = (0, len(job.arguments["message"]), 0, len(job.arguments["signature"]))
    item = b"".join(word.to_bytes(4, "little") for word in spans)
    batch = {"items": item * 2, "item_count": 2, "results": 32}
    return jobs.Job(job.arguments | batch, job.status, {"results": bytes(4)})


@cocotb.test
async def stalls_on_buffers_that_straddle_4_kib_above_4_gib(dut):
    bench = await Bench.start(dut)
    cocotb.start_soon(bench.stall_forever())
    await bench.run(job_with_output(), first_address=(0xAB << 40) + 0x1000 - 48)


@cocotb.test
async def buffers_that_straddle_4_gib(dut):
    bench = await Bench.start(dut)
    await bench.run(job_with_output(), first_address=(2 << 32) - 16)


@cocotb.test
async def back_to_back_jobs(dut):
    bench = await Bench.start(dut)
    for job in (jobs.good_job(CORE, 1024), jobs.refused_job(CORE), jobs.good_job(CORE)):
        await bench.run(job)


@cocotb.test
async def handshake_and_interrupt(dut):
    bench = await Bench.start(dut)
    done_and_idle = registers.AP_DONE | registers.AP_IDLE
    assert await bench.control.read_dword(registers.CONTROL) & done_and_idle == registers.AP_IDLE
    job = jobs.refused_job(CORE)

    await bench.launch(job)
    started = get_sim_time("ns")
    await bench.await_interrupt()
    elapsed = (get_sim_time("ns") - started) / PERIOD_NS
    assert abs(await bench.monitor.read_dword(Register.CYCLES_LOW) - elapsed) <= 4
    assert await bench.monitor.read_dword(Register.STATUS) == Flag.INTERRUPT
    assert await bench.control.read_dword(registers.CONTROL) & done_and_idle == done_and_idle
    assert await bench.control.read_dword(registers.CONTROL) & done_and_idle == registers.AP_IDLE
    assert dut.interrupt.value, "the interrupt is a level that only its status register clears"
    await bench.acknowledge()

    await bench.launch(job, interrupts=False)
    await Timer(round(elapsed + 50) * PERIOD_NS, "ns")
    assert await bench.control.read_dword(registers.CONTROL) & registers.AP_DONE
    assert not dut.interrupt.value
    await bench.control.write_dword(registers.GLOBAL_INTERRUPT_ENABLE, 1)
    await bench.await_interrupt()
    await bench.check(job)


@cocotb.test
@cocotb.parametrize(signal=["RVALID", "WVALID"][: 1 + WRITES], by=["pin", "monitor"])
async def reset_in_mid_burst(dut, signal, by):
    bench = await Bench.start(dut)
    cocotb.start_soon(bench.stall_forever())
    traffic = cocotb.start_soon(bench.await_traffic(signal))
    await bench.launch(job_with_output())
    await with_timeout(traffic, JOB_LIMIT_MS, "ms")
    await (bench.reset() if by == "pin" else bench.stop())
    assert await bench.control.read_dword(registers.CONTROL) == registers.AP_IDLE
    await bench.run(jobs.good_job(CORE))


@cocotb.test
@cocotb.parametrize(access=["read", "write"][: 1 + WRITES])
async def error_responses_are_latched(dut, access):
    bench = await Bench.start(dut)
    bench.memory.failing = access
    await bench.launch(job_with_output())
    await bench.await_interrupt()
    flag = Flag.READ_ERROR if access == "read" else Flag.WRITE_ERROR
    assert await bench.monitor.read_dword(Register.STATUS) == Flag.INTERRUPT | flag
    await bench.acknowledge()
    bench.memory.failing = None
    await bench.run(jobs.refused_job(CORE))

"""A Verilated core that processes reach through sockets, and a folder for their /sys and /run."""

import mmap
import os
import random
import selectors
import socket
import struct
import subprocess
from collections import Counter
from pathlib import Path

from falcon_hls import kat, reference
from falcon_hls.build import subsystem, verilog
from falcon_hls.spec.monitor import Flag, Register
from hlsflow.simulate import Access
from rtl import c_driver, soc

HERE = Path(__file__).parent
DRIVER = c_driver.SOURCE.parent
SLICE_BYTES = 1 << 20  # the C programs share the first, and each Python process has another
CYCLES_PER_POLL = 300
REQUEST = struct.Struct("4I")
RIGHT, WRONG, ERROR = b"rwe"


def c_program(folder, name):
    files = HERE / f"{name}.c", c_driver.SOURCE, DRIVER / "platforms" / "falcon_hls_linux.c"
    includes = (f"-I{DRIVER / each}" for each in ("", "platforms", "examples"))
    options = "-std=c99", '-DFALCON_HLS_LINUX_ROOT="."', "-Wl,--wrap=falcon_hls_open", *includes
    subprocess.run(["cc", *options, *files, "-o", folder / name], check=True)
    return folder / name


def make_root(root, core="verify", buffer_bytes=16384):
    record, image = kat.records(512)[0], os.urandom(200)
    files = {
        "sys/class/u-dma-buf/falcon_hls/size": b"%d" % buffer_bytes,
        "sys/class/u-dma-buf/falcon_hls/phys_addr": b"%#x" % soc.DDR_ADDRESS,
        "sys/class/u-dma-buf/falcon_hls/sync_for_device": b"",
        "sys/class/u-dma-buf/falcon_hls/sync_for_cpu": b"",
        "sys/class/uio/uio0/name": core.encode(),
        "sys/class/uio/uio0/maps/map0/size": b"%d" % mmap.PAGESIZE,
        "sys/class/uio/uio0/maps/map1/size": b"%d" % mmap.PAGESIZE,
        "dev/uio0": bytes(mmap.PAGESIZE) + b"\1" * mmap.PAGESIZE,
        "dev/falcon_hls": bytes(3 * SLICE_BYTES),
        "run/.keep": b"",
        "key": record.public_key,
        "good": image,
        "forged": image[::-1],
        "signature": reference.sign(record.private_key, image, record.nonce, record.sign_seed),
    }
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    return root


class Board:
    """Serves the processes' register accesses. Time passes while one of them polls the monitor."""

    def __init__(self, preset, commands, roots, core="verify"):
        self.simulator = subsystem.simulate(verilog.compile_core(core, preset))
        with (roots[0] / "dev/falcon_hls").open("r+b") as file:
            self.simulator.map(soc.DDR_ADDRESS, mmap.mmap(file.fileno(), 0), Access.READ_WRITE)
        self.commands, self.roots = commands, roots
        self.selector, self.running = selectors.DefaultSelector(), {}
        self.letters = [Counter() for _ in commands]
        for user in range(len(commands)):
            self.start(user)

    def start(self, user):
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            command, root = self.commands[user], self.roots[user]
            self.running[user] = (
                subprocess.Popen(command, cwd=root, stdin=theirs, stdout=theirs),
                ours,
            )
        self.selector.register(ours, selectors.EVENT_READ, user)

    def kill(self, user):
        process, ours = self.running.pop(user)
        process.kill()
        process.wait()
        self.selector.unregister(ours)
        ours.close()

    def close(self):
        for user in list(self.running):
            self.kill(user)

    def total(self, letters=b"rwe"):
        return sum(counts[letter] for counts in self.letters for letter in letters)

    def serve(self):
        """Serves one message, and returns whose it was."""
        ready = self.selector.select(120)
        assert ready, "all processes are waiting"
        key, _ = random.choice(ready)
        message = key.fileobj.recv(REQUEST.size)
        assert message, f"{self.commands[key.data]} has ended"
        if len(message) == 1:
            self.letters[key.data].update(message)
            return key.data
        key.fileobj.send(struct.pack("I", self.access(*REQUEST.unpack(message))))
        return key.data

    def access(self, is_write, port, offset, value):
        if is_write:
            self.simulator.write(offset, value, port)
            return value
        if (port, offset) == (subsystem.MONITOR_PORT, Register.STATUS):
            self.simulator.run(CYCLES_PER_POLL)
        return self.simulator.read(offset, port)

    def has_running_job(self):
        return self.simulator.read(Register.STATUS, subsystem.MONITOR_PORT) & Flag.RUNNING

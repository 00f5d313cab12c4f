"""The Python counterpart of sharer.c: the board's bus and lock, on the simulator's registers.

sharer.py OFFSET      where its own part of the memory begins
"""

import mmap
import os
import random
import struct
import sys
from pathlib import Path

from falcon_hls import Falcon, FalconError
from falcon_hls.backends import board_lock
from falcon_hls.backends.base import Instances
from falcon_hls.backends.board import BoardBus

DDR_ADDRESS = int(Path("sys/class/u-dma-buf/falcon_hls/phys_addr").read_text(), 0)


class Window:
    def __init__(self, port):
        self.port = port

    def access(self, is_write, offset, value):
        os.write(0, struct.pack("4I", is_write, self.port, offset, value))
        return struct.unpack("I", os.read(0, 4))[0]

    def read(self, offset):
        return self.access(False, offset, 0)

    def write(self, offset, value):
        self.access(True, offset, value)


class Buffer:
    def __init__(self, memory, offset, size):
        self.address, self.data = DDR_ADDRESS + offset, memoryview(memory)[offset : offset + size]

    def flush(self, size=0):
        """The memory is coherent, and is never given back."""

    invalidate = free = flush


class Board(Instances):
    name, preset = "board", "default"

    def __init__(self, offset, core="verify"):
        super().__init__([core])
        with Path("dev/falcon_hls").open("r+b") as file:
            self.memory, self.offset = mmap.mmap(file.fileno(), 0), offset
        board_lock.PATH = Path("run/falcon-hls.lock")
        self._buses = {core: BoardBus(core, (Window(0), Window(1)), board_lock.BoardLock(), 60)}

    def bus(self, core):
        return self._buses[core]

    def allocate(self, size):
        self.offset += size
        return Buffer(self.memory, self.offset - size, size)


def main():
    device = Falcon(Board(int(sys.argv[1])), verify_signatures=False)
    key, signature = Path("key").read_bytes(), Path("signature").read_bytes()
    cases = [(Path("good").read_bytes(), True), (Path("forged").read_bytes(), False)]
    while True:
        image, is_good = random.choice(cases)
        try:
            letter = b"r" if device.verify(key, image, signature) == is_good else b"w"
        except FalconError:
            letter = b"e"
        os.write(1, letter)


if __name__ == "__main__":
    main()

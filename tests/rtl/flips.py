"""Campaigns of single flipped bits on a core's Verilog. The caller judges how each job ends.

    bench = Bench("expand_sk", arguments, REGISTERS)
    for flip, ending in bench.run(bench.choose(1000)):
        if not ending.is_like(bench.right): ...

The job runs once, and the process forks at each flip's cycle, so no cycle before a flip is run
twice. Where the registers are visible, a fork also ends as soon as its whole state and its outputs
are those of the sound job in the same cycle.
"""

import itertools
import os
import pickle
import random
import re
import traceback
from typing import NamedTuple

from falcon_hls.backends.rtl import RtlBackend
from falcon_hls.hardware.workspace import room_for
from falcon_hls.spec import registers
from falcon_hls.spec.cores import ARGUMENTS, Kind
from hlsflow.simulate import SimulationError

RAMS, REGISTERS = "rams", "registers"
CHECKPOINTS = 400
PATIENCE = 3  # a job that takes this many times the sound one's cycles counts as hung
LONGEST_SOUND_JOB = 100_000_000


def count_or(default):
    """`make test-faults COUNT=…`."""
    return int(os.environ.get("COUNT") or default)


class Flip(NamedTuple):
    cycle: int
    name: str
    word: int
    bit: int


class Ending(NamedTuple):
    """Without a status, `failure` is "hung", or the broken claim or rule of the bus."""

    status: int | None
    detail: int
    outputs: dict  # whole buffers, which start as zeros
    cycles: int
    failure: str = ""

    def is_like(self, other):
        """In all but its cycles."""
        return self._replace(cycles=other.cycles) == other


class Bench:
    """One job on one core, named as in `cores=`. `arguments` are as for Driver.run.

    `storage` is RAMS or REGISTERS. The second needs the slower simulator with probes.
    """

    def __init__(self, core, arguments, storage, preset="default", verilog=None):
        self.core = core.partition(":")[0]
        self._sees_all = storage == REGISTERS
        backend = RtlBackend(preset, verilog=verilog, cores=core, probes=self._sees_all)
        self.simulator = backend.simulator(self.core)
        self.places = getattr(self.simulator, storage)()
        self._arguments = arguments
        self.start()
        self.right = self.finish(LONGEST_SOUND_JOB)
        assert not self.right.failure, self.right.failure
        self._stride = 1 + self.right.cycles // CHECKPOINTS
        self._states = self._sound_states() if self._sees_all else {}

    def choose(self, count, names=".*", cycles=None, seed=0):
        """Every bit of the places whose name matches, and every cycle, is equally likely."""
        rng = random.Random(seed)
        chosen = [(name, place) for name, place in self.places.items() if re.match(names, name)]
        sizes = [place.depth * place.bits for _, place in chosen]
        cycles = cycles or range(self._first_cycle, self.right.cycles - 1)
        return [
            Flip(rng.choice(cycles), name, rng.randrange(place.depth), rng.randrange(place.bits))
            for name, place in rng.choices(chosen, sizes, k=count)
        ]

    def run(self, flips, together=1):
        """Yields each flip with its job's ending, in the order of their cycles.

        Where most flips do nothing, `together` saves time: that many share a job, and get one each
        only if its outputs, its result or its count of cycles differ from the sound job's.
        """
        flips = sorted(flips)
        self.start()
        for first in range(0, len(flips), together):
            group = flips[first : first + together]
            self._advance(group[0].cycle)
            is_harmless = len(group) > 1 and self._in_a_fork(group) == self.right
            for flip in group:
                self._advance(flip.cycle)
                yield flip, self.right if is_harmless else self._in_a_fork([flip])
        assert self.finish(LONGEST_SOUND_JOB) == self.right

    def start(self):
        sim, given = self.simulator, self._arguments
        sim.reset()
        self._outputs, sizes = {}, {}
        for index, (name, kind, offset, _) in enumerate(ARGUMENTS[self.core], 1):
            if kind is Kind.SCALAR:
                sim.write(offset, given.get(name, sizes.get(name.rpartition("_")[0], 0)))
                continue
            if kind is Kind.INPUT:
                sizes[name] = len(given.get(name, b""))
                buffer = bytes(given.get(name, b"")).ljust(room_for(sizes[name]), b"\0")
            else:
                sizes[name] = given.get(name, 0)
                buffer = self._outputs[name] = bytearray(room_for(sizes[name]))
            sim.map(index << 32, buffer)
            sim.write(offset, 0)
            sim.write(offset + 4, index)
        sim.write(registers.GLOBAL_INTERRUPT_ENABLE, 1)
        sim.write(registers.INTERRUPT_ENABLE, 1)
        sim.write(registers.CONTROL, registers.AP_START)
        self._first_cycle = sim.cycles

    def _advance(self, cycle):
        return self.simulator.run(cycle - self.simulator.cycles)

    def finish(self, limit):
        if not self._advance(limit):
            return self._failed("hung")
        cycles, word = self.simulator.cycles, self.simulator.read(registers.RETURN)
        return Ending(word & 0xFF, word >> 8, self._written(), cycles)

    def _failed(self, why):
        return Ending(None, 0, self._written(), self.simulator.cycles, why)

    def _written(self):
        return {name: bytes(buffer) for name, buffer in self._outputs.items()}

    def _state(self):
        """None while a burst is open."""
        try:
            return hash((self.simulator.save().state, *self._written().values()))
        except ValueError:
            return None

    def _sound_states(self):
        """Of the second job. Each later one starts with the same remains of the one before."""
        self.start()
        states = {}
        for cycle in range(self._stride, self.right.cycles, self._stride):
            self._advance(cycle)
            states[cycle] = self._state()
        self._advance(self.right.cycles)
        return {cycle: state for cycle, state in states.items() if state is not None}

    def _with(self, flips):
        for flip in flips:
            self._advance(flip.cycle)
            self.places[flip.name].flip(flip.word, flip.bit)
        later = [cycle for cycle in self._states if cycle > flips[-1].cycle]
        for cycle in itertools.chain(later[:2], later[4::16]):
            if self._advance(cycle):
                break
            if self._state() == self._states[cycle]:
                return self.right
        return self.finish(PATIENCE * self.right.cycles)

    def _in_a_fork(self, flips):
        reading, writing = os.pipe()
        if (child := os.fork()) == 0:
            try:
                with os.fdopen(writing, "wb") as pipe:
                    pickle.dump(self._ending_with(flips), pipe)
            except Exception:
                traceback.print_exc()
            finally:
                os._exit(0)
        os.close(writing)
        with os.fdopen(reading, "rb") as pipe:
            answer = pipe.read()
        os.waitpid(child, 0)
        return pickle.loads(answer)

    def _ending_with(self, flips):
        try:
            return self._with(flips)
        except SimulationError as error:
            return self._failed(str(error))

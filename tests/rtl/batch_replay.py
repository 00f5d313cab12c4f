"""The cycles of one of sign_batch's waves, from its signatures' trials and nothing of the key."""

from collections import deque

from tables import batch_steps
from tables.batch_steps import LATENCIES

QUEUED, HORNER_STEPS, INQUIRIES = 4, 13, 8
PERIOD, ORDERING_CYCLE = 128, 96
BRIEF_TICKS, PRECEDENCE_CYCLES = 4, 512


class Thread:
    """The timing of hls/sign_batch/sampler.hpp and stream.hpp."""

    def __init__(self, program, trials):
        self.steps, self.trials = deque(program), deque(trials)
        self.ticks = 1
        self.samples, self.mode, self.doubt = False, "judging", None
        self.queued = self.position = self.accepted = self.buffers = 0
        self.has_ordered = False

    def turn(self, orders, collects, is_heard, is_answered):
        """Returns whether a sample is complete."""
        mode, queued, position = self.mode, self.queued, self.position
        ahead = (512 * self.buffers - position) % 65536
        if mode == "judging" and ahead >= 40 and queued < QUEUED:
            self.position = (position | 511) + 12 if position % 512 >= 503 else position + 11
            self.queued += 1
        if mode == "judging" and self.samples:
            self.judge(queued)
        elif mode == "asking" and is_heard:
            self.mode = "waiting"
        elif mode == "waiting" and is_answered:
            self.accepted += self.doubt.accepted
            self.mode, self.position = "judging", self.doubt.end + self.doubt.ties
        if orders:
            self.has_ordered = ahead <= 3 * 512 - 64
        elif collects:
            self.buffers, self.has_ordered = self.buffers + self.has_ordered, False
        if self.accepted == 2:
            self.accepted, self.samples = 0, False
            return True
        return False

    def judge(self, queued):
        for _ in range(queued):
            trial = self.trials.popleft()
            self.queued -= 1
            if trial.in_doubt:
                self.mode, self.doubt = "asking", trial
                self.queued, self.position = 0, trial.end - 1
                return
            self.accepted += trial.accepted
            if self.accepted == 2:
                return


class Tile:
    """The timing of hls/sign_batch/dispatcher.hpp and lane.hpp."""

    def __init__(self, threads):
        self.threads, self.running = threads, len(threads)
        self.ready, self.brief = set(range(len(threads))), set()
        self.recalls, self.arrivals = {}, {}

    def recall(self, cycle, number):
        self.recalls.setdefault(cycle, []).append(number)

    def tick(self, cycle, favoured):
        for number in self.recalls.pop(cycle, ()):
            thread = self.threads[number]
            thread.ticks = thread.steps[0].count
            (self.brief if thread.ticks <= BRIEF_TICKS else self.ready).add(number)
        if cycle in self.arrivals:
            self.arrivals.pop(cycle).samples = True
        if not (waiting := self.brief or self.ready):
            return
        ahead = waiting if self.brief else [each for each in waiting if each >= favoured]
        number = min(ahead or waiting)
        thread = self.threads[number]
        thread.ticks -= 1
        if thread.ticks == 0:
            waiting.remove(number)
            if thread.steps.popleft().makes_centres:
                self.arrivals[cycle + LATENCIES.centre] = thread
            elif thread.steps:
                self.recall(cycle + LATENCIES.step, number)
            else:
                self.running -= 1


def wave_cycles(degree, tile_count, signatures):
    """When the last of a wave's threads ends. `signatures` has each slot's trials."""
    program, turns = batch_steps.signing(degree.bit_length() - 1), 16 * 512 // degree
    tiles = [
        Tile([Thread(program, trials) for trials in signatures[tile::tile_count]])
        for tile in range(tile_count)
    ]
    answered_at = LATENCIES.reduction + HORNER_STEPS + 1
    ages, cycle = [0] * INQUIRIES, 0
    while any(tile.running for tile in tiles):
        number, age, is_asked = cycle % turns, ages[cycle % INQUIRIES], False
        period, within = divmod(cycle, PERIOD)
        orders, collects = (within == ORDERING_CYCLE + (period - by) % turns for by in (0, 2))
        for tile in tiles:
            tile.tick(cycle, cycle // PRECEDENCE_CYCLES % turns)
            if number < len(tile.threads):
                thread, is_heard = tile.threads[number], age == 0 and not is_asked
                is_asked |= thread.mode == "asking"
                if thread.turn(orders, collects, is_heard, age == answered_at):
                    tile.recall(cycle + LATENCIES.sample, number)
        ages[cycle % INQUIRIES] = (age + 1) % (answered_at + 1) if age or is_asked else 0
        cycle += 1
    return cycle

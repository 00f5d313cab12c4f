"""Pruning and scheduling, on graphs built by hand."""

import pytest

from hlsflow import FlowError
from hlsflow.elaborate.conditions import ALWAYS
from hlsflow.elaborate.context import Context
from hlsflow.graph import Bank, Graph, Op, Unit, constant
from hlsflow.schedule.prune import prune
from hlsflow.schedule.scheduler import schedule


class Sketch:
    """A top function with two 16-bit inputs, `a` and `b`, which may call one pipeline."""

    def __init__(self):
        self.graph = Graph()
        self.context = Context(self.graph)
        self.top = self.context.unit
        self.a, self.b = (self.node(Op.INPUT).out for _ in "ab")
        self.bank = Bank("cells", "cells", 256, 16, "block", many_reads=False)

    def node(self, op, *args, width=16):
        return self.graph.add(op, list(args), width, self.context.unit)

    def access(self, op, address, *data):
        node = self.context.effect(op, [address[:8], *data], 0 if data else 16, ALWAYS)
        node.bank = self.bank
        return node

    def open_pipeline(self, ii):
        self.loop = self.context.unit = Unit("pipeline", "sweep", self.graph.location, 1, ii)
        self.loop.goes_on_bit = self.a[0]
        self.loop.goes_on = self.context.conditions.of_bit(self.a[0])

    def carry(self, phi, value):
        self.loop.carries.append(self.node(Op.CARRY, value, width=0))
        self.loop.carries[-1].partner = phi
        return self.loop.carries[-1]

    def finish(self, result, period_ns=4):
        if self.context.unit is not self.top:
            self.context.export(self.loop, [result])
            self.context.unit = self.top
            result = self.context.receive(self.context.invoke(self.loop))(result)
        self.context.export(self.top, [result])
        prune(self.graph, self.top)
        schedule(self.graph, self.context.conditions, self.top, period_ns)


@pytest.fixture
def sketch():
    return Sketch()


def test_only_the_bits_that_reach_the_result_stay(sketch):
    unused, total = (sketch.node(op, sketch.a, sketch.b) for op in (Op.MUL, Op.ADD))
    sketch.finish(sketch.node(Op.NOT, total.out[3:5], width=2).out)
    assert unused not in sketch.top.nodes
    assert total.live == 0b11000
    assert sketch.graph.owner(sketch.a[0]).live == 0b11111  # carries come from below


def test_a_ram_keeps_the_bits_that_are_read_and_goes_if_none_is(sketch):
    store = sketch.access(Op.STORE, sketch.a, sketch.b)
    sketch.finish(sketch.node(Op.NOT, sketch.access(Op.LOAD, sketch.b).out[:4], width=4).out)
    assert sketch.bank.live == 0b1111
    assert store.args[2] == sketch.b[:4] + (0,) * 12
    unread = Sketch()
    unread.access(Op.STORE, unread.a, unread.b)
    unread.finish(unread.b)
    assert unread.top.effects == []


@pytest.mark.parametrize(("second_start", "distance"), [(0, 2), (1, 1)])
def test_a_delay_line_collapses_if_its_cells_start_equal(sketch, second_start, distance):
    sketch.open_pipeline(1)
    head, tail = (sketch.node(Op.PHI, constant(start, 16)) for start in (0, second_start))
    total = sketch.node(Op.ADD, tail.out, sketch.b)
    sketch.carry(head, total.out)
    line = sketch.carry(tail, head.out)
    sketch.finish(total.out)
    assert line.distance == distance
    assert (head in sketch.loop.nodes) == (distance == 1)


@pytest.mark.parametrize(("period_ns", "stages"), [(10, [0, 0, 0, 0]), (2.5, [0, 0, 1, 1])])
def test_operations_chain_while_the_period_lasts(sketch, period_ns, stages):
    chain = [sketch.node(Op.ADD, sketch.a, sketch.b)]
    for _ in range(3):
        chain.append(sketch.node(Op.ADD, chain[-1].out, sketch.b))
    sketch.finish(chain[-1].out, period_ns)
    assert [node.stage for node in chain] == stages


def test_a_read_waits_for_an_earlier_write_and_for_the_port(sketch):
    store = sketch.access(Op.STORE, sketch.a, sketch.b)
    first, second = (sketch.access(Op.LOAD, address) for address in (sketch.a, sketch.b))
    both = sketch.node(Op.XOR, first.out, second.out)
    sketch.finish(both.out)
    assert [node.stage for node in (store, first, second, both)] == [0, 1, 2, 3]


def squaring_twice(sketch, ii):
    sketch.open_pipeline(ii)
    phi = sketch.node(Op.PHI, sketch.b)
    square = sketch.node(Op.MUL, phi.out, phi.out)
    carry = sketch.carry(phi, sketch.node(Op.MUL, square.out, square.out).out)
    sketch.finish(phi.out)
    return carry.stage - phi.stage


def test_a_recurrence_closes_within_its_ii_or_is_refused_with_its_path():
    assert squaring_twice(Sketch(), 2) == 1
    with pytest.raises(FlowError, match=r"'sweep' misses II=1(?s:.*) mul (?s:.*) mul "):
        squaring_twice(Sketch(), 1)

"""Static timing: the slowest path into each register, memory and output port."""

from collections import Counter
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from . import delays
from .delays import Arc
from .naming import Names
from .netlist import Cell, Netlist, SynthError


class _Arrival(NamedTuple):
    ns: float
    cell: Cell | None
    previous: int | None  # the latest input net; None where the path starts


_INPUT_PORT = _Arrival(delays.FLIP_FLOP_OUT, None, None)


class Timing:
    """When each net settles."""

    def __init__(self, netlist: Netlist, names: Names) -> None:
        self._netlist, self._names = netlist, names
        self._fanout = Counter(pin.net for cell in netlist.cells for pin in cell.inputs)
        self._routing = {net: delays.routing(count) for net, count in self._fanout.items()}
        self.settled: dict[int, _Arrival] = {}

        stages = [(cell, stage) for cell in netlist.cells for stage in delays.stages(cell)]
        driver = {pin.net: i for i, (_, stage) in enumerate(stages) for pin in stage.outputs}
        waits_for = {
            i: [driver[arc.net] for arc in stage.arcs if arc.net in driver]
            for i, (_, stage) in enumerate(stages)
        }
        try:
            order = list(TopologicalSorter(waits_for).static_order())
        except CycleError as error:
            nets = [names.of_net(pin.net) for i in error.args[1] for pin in stages[i][1].outputs]
            named = ", ".join(dict.fromkeys(filter(None, nets))) or "unnamed nets"
            raise SynthError(f"combinational loop through {named}") from None
        for cell, stage in map(stages.__getitem__, order):
            latest, previous = stage.launch, None
            for arc in stage.arcs:
                if (ns := self.after(arc)) > latest:
                    latest, previous = ns, arc.net
            for pin in stage.outputs:
                self.settled[pin.net] = _Arrival(latest, cell, previous)

    def after(self, arc: Arc) -> float:
        ns = self.settled.get(arc.net, _INPUT_PORT).ns + arc.ns
        return ns + (self._routing.get(arc.net) or delays.routing(0)) if arc.routed else ns

    def path_to(self, end: int) -> list[dict[str, Any]]:
        steps = []
        net: int | None = end
        while net is not None:
            ns, cell, previous = self.settled.get(net, _INPUT_PORT)
            name = self._names.of_net(net)
            if not name and cell and previous is None:
                name = self._names.of_storage(cell)
            kind = cell.kind if cell else "input"
            steps.append(
                {"ns": round(ns, 3), "cell": kind, "net": name, "fanout": self._fanout[net]}
            )
            net = previous
        return steps[::-1]

    def slowest_paths(self, count: int) -> list[dict[str, Any]]:
        """The worst path into each of the `count` slowest ends. A register's bits are one end."""
        worst: dict[str, tuple[float, str, int]] = {}

        def consider(end: str, pin: str, arc: Arc) -> None:
            ns = self.after(arc)
            if end not in worst or ns > worst[end][0]:
                worst[end] = ns, pin, arc.net

        for cell in self._netlist.cells:
            if setups := delays.setups(cell):
                pin, arc = max(setups, key=lambda setup: self.after(setup[1]))
                consider(self._names.of_storage(cell), f"{cell.kind}.{pin.port}", arc)
        for pin in self._netlist.outputs:
            if pin.net in self.settled:
                consider(pin.port, "output", Arc(pin.net, 0, True))
        slowest = sorted(worst.items(), key=lambda item: (-item[1][0], item[0]))[:count]
        return [
            {"end": end, "pin": pin, "ns": round(ns, 4), "steps": self.path_to(net)}
            for end, (ns, pin, net) in slowest
        ]

    def largest_fanout(self) -> dict[str, Any] | None:
        """The net with the most loads, clocks aside. One without a name goes by what drives it."""
        if not self._fanout:
            return None
        [(net, loads)] = self._fanout.most_common(1)
        *before, name = (step["net"] for step in self.path_to(net))
        source = next(filter(None, reversed(before)), "an input")
        return {"net": name or f"logic after {source}", "loads": loads}

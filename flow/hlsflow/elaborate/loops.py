"""Makes a unit of a loop: what it carries from one iteration to the next, and what it leaves."""

from collections.abc import Callable
from dataclasses import dataclass

from ..errors import FlowError
from ..front.control_flow import Loop
from ..front.layout import VOID, Scalar, leaves
from ..front.pragmas import Pragma
from ..graph import Condition, Node, Op, Unit, Value
from .bursts import request_transfers
from .conditions import ALWAYS
from .context import Context, Path
from .registers import integer
from .variables import UNKNOWN_POINTER, Datum, Pointer, State, Variable

Cell = tuple[Variable, int]
_PHIS = Variable("", VOID)  # holds an edge's values while states are merged


@dataclass(frozen=True)
class Edge:
    """A way into a block. `values` feed the block's phis."""

    target: int
    condition: Condition
    state: State
    values: tuple[Datum, ...] = ()


class Loops:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._written: dict[tuple[Path, int], dict[Cell, None]] = {}
        self._claims: dict[Unit, dict[Variable, int | None]] = {}

    def join(self, edges: list[Edge]) -> Edge:
        """Merge edges into one block."""
        if len(edges) == 1:
            return edges[0]
        paths = [(e.condition, {**e.state, _PHIS: dict(enumerate(e.values))}) for e in edges]
        condition, state = self._context.join(paths)
        return Edge(edges[0].target, condition, state, tuple(state.pop(_PHIS).values()))

    def claim(self, variable: Variable, pragma: Pragma) -> None:
        """Note a DEPENDENCE pragma. Only reads after writes limit this flow's pipelines."""
        is_dependent = pragma.words.get("dependent") == "true"
        if is_dependent and "distance" not in pragma.numbers:
            raise FlowError("a true dependence needs a distance")
        if pragma.words.get("direction", "raw") == "raw":
            distance = pragma.numbers["distance"] if is_dependent else None
            self._claims.setdefault(self._context.unit, {})[variable] = distance

    def build(
        self, loop: Loop, path: Path, entry: Edge, run_body: Callable[[Edge], list[Edge]]
    ) -> list[Edge]:
        """The body is run again until it writes no register that was taken to be invariant."""
        context = self._context
        parent, written = context.unit, self._written.setdefault((path, loop.first), {})
        while True:
            unit = context.unit = _new_unit(loop, parent)
            context.graph.location = loop.location
            state, phis = self._open(unit, entry.state, written)
            mark, known = context.writes, len(written)
            edges = run_body(Edge(loop.first, ALWAYS, state))
            for variable in entry.state:
                written.update(
                    {(variable, at): None for at, n in variable.written_at.items() if n > mark}
                )
            if len(written) == known:
                break
        context.graph.location = loop.location
        self._close(unit, phis, [edge for edge in edges if edge.target == loop.first])
        targets = sorted({edge.target for edge in edges} - {loop.first})
        if not targets:
            raise FlowError("this loop never ends", loop.location)
        exits = [self.join([edge for edge in edges if edge.target == each]) for each in targets]
        context.unit, context.condition = parent, entry.condition
        return self._leave(unit, exits, entry.state, written)

    def _open(
        self, unit: Unit, before: State, written: dict[Cell, None]
    ) -> tuple[State, dict[Cell, Node]]:
        state, phis = dict(before), {}
        for variable, offset in written:
            cells = state[variable] = dict(state.get(variable, {}))
            first = cells.pop(offset, None)
            scalar = _scalar_at(variable, offset)
            if scalar.is_pointer or isinstance(first, Pointer):
                cells[offset] = UNKNOWN_POINTER
            else:
                args = [first] if isinstance(first, tuple) else []
                phi = phis[variable, offset] = self._context.graph.add(
                    Op.PHI, args, 8 * scalar.size, unit
                )
                phi.name, cells[offset] = variable.name, phi.out
        return state, phis

    def _close(self, unit: Unit, phis: dict[Cell, Node], back_edges: list[Edge]) -> None:
        context = self._context
        again = self.join(back_edges) if back_edges else Edge(0, 0, {})
        unit.goes_on, unit.goes_on_bit = again.condition, context.conditions.to_bit(again.condition)
        for (variable, offset), phi in phis.items():
            value = again.state.get(variable, {}).get(offset, phi.out)
            unit.carries.append(context.graph.add(Op.CARRY, [integer(value)], 0, unit))
            unit.carries[-1].partner = phi
        if unit.kind == "pipeline":
            for variable, distance in self._claims.get(unit, {}).items():
                unit.claims.update(dict.fromkeys(variable.banks.values(), distance))

    def _leave(
        self, unit: Unit, exits: list[Edge], before: State, written: dict[Cell, None]
    ) -> list[Edge]:
        """Call the loop from its parent, and carry each exit's registers out of it."""
        context, conditions = self._context, self._context.conditions
        selectors = [
            conditions.selector(
                edge.condition, conditions.any_of(e.condition for e in exits[i + 1 :])
            )
            for i, edge in enumerate(exits)
        ]
        changed = [{cell: _integer_in(edge.state, cell) for cell in written} for edge in exits]
        context.export(unit, [tuple(selectors), *(v for each in changed for v in each.values())])
        requests, waits = request_transfers(context, unit)
        context.graph.location = unit.location
        context.unit.effects += requests
        outside = context.receive(context.invoke(unit))
        context.unit.effects += waits
        edges, rest = [], context.condition
        for edge, selector, values in zip(exits, outside(tuple(selectors)), changed, strict=True):
            state = {variable: dict(cells) for variable, cells in before.items()}
            for (variable, offset), value in values.items():
                state.setdefault(variable, {}).pop(offset, None)
                if value:
                    state[variable][offset] = outside(value)
                elif offset in edge.state.get(variable, {}):
                    state[variable][offset] = UNKNOWN_POINTER
            here = conditions.both(rest, conditions.of_bit(selector))
            rest = conditions.without(rest, here)
            edges.append(Edge(edge.target, here, state))
        return edges


def _new_unit(loop: Loop, parent: Unit) -> Unit:
    pipeline = loop.pragmas.get("PIPELINE")
    if pipeline is None or "off" in pipeline.words:
        return Unit("loop", loop.label, loop.location, parent.nesting + 1)
    ii = pipeline.numbers.get("ii", 1)
    if ii < 1:
        raise FlowError("II must be at least 1", pipeline.location)
    return Unit("pipeline", loop.label, loop.location, parent.nesting + 1, ii)


def _scalar_at(variable: Variable, offset: int) -> Scalar:
    return next(leaves(variable.type, offset, offset + 1)).type


def _integer_in(state: State, cell: Cell) -> Value:
    datum = state.get(cell[0], {}).get(cell[1])
    return datum if isinstance(datum, tuple) else ()

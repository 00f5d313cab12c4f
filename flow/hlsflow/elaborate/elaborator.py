"""Runs the IR on symbolic values, and so builds the units.

One walk inlines, unrolls, folds constants, keeps variables in registers and turns branches into
multiplexers. What is written is what is built: no optimiser reshapes the code.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from ..errors import FlowError
from ..front.control_flow import ControlFlow, Loop, analyse, marked_pragma
from ..front.ir import Address, Block, Function, Instruction, Literal, Module, Operand
from ..front.layout import POINTER, Type
from ..front.pragmas import Pragma
from ..graph import Condition, Graph, Value, as_int, constant
from . import instructions
from .calls import Calls
from .context import Context, Path
from .loops import Edge, Loops
from .memory import Memory
from .registers import integer
from .variables import Datum, Pointer, Target, Variable

MAX_UNROLL = 4096
_RETURN = 1 << 30  # as a block number: past every block


@dataclass
class Frame:
    """One activation of a function."""

    function: Function
    flow: ControlFlow
    path: Path
    unrolls: bool
    values: dict[str, Datum] = field(default_factory=dict)
    variables: list[Variable] = field(default_factory=list)


class Elaborator:
    def __init__(self, module: Module, pragmas: list[Pragma], graph: Graph) -> None:
        self.context = Context(graph)
        self.memory = Memory(self.context)
        self.calls = Calls(self.context, self.memory, self.inline)
        self._loops = Loops(self.context)
        self._module = module
        self._pragmas = pragmas
        self._flows: dict[Function, ControlFlow] = {}
        self._variables: dict[tuple[Path, str], Variable] = {}
        self._stack: list[Function] = []

    def _flow(self, function: Function) -> ControlFlow:
        if function not in self._flows:
            self._flows[function] = analyse(function, self._pragmas)
        return self._flows[function]

    def inline(
        self, function: Function, arguments: list[Datum], path: Path, unrolls: bool = False
    ) -> Datum | None:
        """Run a function's body in the current unit."""
        if function in self._stack:
            raise FlowError(f"'{function.name}' calls itself: recursion is not supported")
        context, flow = self.context, self._flow(function)
        frame = Frame(function, flow, path, unrolls or "PIPELINE" in flow.pragmas)
        self._stack.append(function)
        for parameter, argument in zip(function.parameters, arguments, strict=True):
            frame.values[parameter.name] = argument
            if parameter.copied_type:
                copy = Pointer.to(self._local(frame, parameter.name, parameter.copied_type))
                self.memory.copy(copy, instructions.pointer(argument), parameter.copied_type.size)
                frame.values[parameter.name] = copy
        condition = context.condition
        entry = Edge(0, condition, context.state)
        exits = self._run(frame, entry, len(function.blocks) - 1, None)
        self._stack.pop()
        if not exits:
            raise FlowError(f"'{function.name}' never returns", function.location)
        returned = self._loops.join(exits)
        context.condition, context.state = condition, dict(returned.state)
        for variable in frame.variables:
            context.state.pop(variable, None)
        return returned.values[0] if returned.values else None

    def _local(self, frame: Frame, symbol: str, type_: Type) -> Variable:
        """The same variable every time that this code is elaborated, so that it keeps its banks."""
        key = (frame.path, symbol)
        if key not in self._variables:
            name = symbol[1:].strip('"').removesuffix(".addr")
            is_temporary = "." in name or name.startswith(("retval", "coerce", "tmp"))
            self._variables[key] = Variable("" if is_temporary else name, type_)
        variable = self._variables[key]
        frame.variables.append(variable)
        self.context.state[variable] = {}
        return variable

    def _operand(self, frame: Frame, operand: Operand) -> Datum:
        if isinstance(operand, Literal):
            return constant(*operand)
        if not isinstance(operand, Address):
            return frame.values[operand]
        key = ((), operand.symbol)
        if key not in self._variables:
            found = self._module.globals.get(operand.symbol)
            if found is None:
                raise FlowError(f"'{operand.symbol[1:]}' is no table or variable of integers")
            kind = "constant" if found.is_constant else "static"
            self._variables[key] = Variable(found.name, found.type, kind, found.data)
        self.context.named.add(self._variables[key])
        return Pointer(((1, Target(self._variables[key], operand.offset, (), operand.roaming)),))

    def _run(self, frame: Frame, entry: Edge, last: int, within: Loop | None) -> list[Edge]:
        """Run the blocks from the entry's target to `last`. Returns the edges that leave them."""
        pending, index = [entry], entry.target
        while index <= last:
            arriving = [edge for edge in pending if edge.target == index]
            if arriving:
                pending = [edge for edge in pending if edge.target != index]
                edge, loop = self._loops.join(arriving), frame.flow.loops.get(index)
                if loop and loop is not within:
                    pending += self._run_loop(frame, loop, edge)
                else:
                    pending += self._run_block(frame, frame.function.blocks[index], edge)
            index += 1
        return pending

    def _run_loop(self, frame: Frame, loop: Loop, entry: Edge) -> list[Edge]:
        # Only the loops that clang writes itself, to initialise an array, carry values in phis.
        unrolls = frame.unrolls or "UNROLL" in loop.pragmas or bool(entry.values)
        if not (unrolls or self.context.unit.kind == "pipeline"):
            return self._loops.build(
                loop, frame.path, entry, lambda edge: self._run(frame, edge, loop.last, loop)
            )
        exits: list[Edge] = []
        path = frame.path
        for iteration in range(MAX_UNROLL):
            frame.path = (*path, loop.first, iteration)
            edges = self._run(frame, entry, loop.last, loop)
            exits += [edge for edge in edges if edge.target != loop.first]
            again = [edge for edge in edges if edge.target == loop.first]
            if not again:
                frame.path = path
                return exits
            entry = self._loops.join(again)
            if len(exits) > MAX_UNROLL // 16:
                break
        raise FlowError(
            "this loop must be unrolled, but has no small constant bound", loop.location
        )

    def _run_block(self, frame: Frame, block: Block, edge: Edge) -> list[Edge]:
        context = self.context
        context.condition, context.state = edge.condition, dict(edge.state)
        *body, end = block.instructions
        frame.values.update(zip((phi.result for phi in body), edge.values, strict=False))
        for instruction in body[len(edge.values) :]:
            context.graph.location = instruction.location
            result = self._execute(frame, instruction)
            if result is not None:
                frame.values[instruction.result] = result
        context.graph.location = end.location
        operands = [self._operand(frame, operand) for operand in end.operands]
        if end.opcode == "ret":
            return [Edge(_RETURN, context.condition, context.state, tuple(operands))]
        if end.opcode == "refused":
            raise FlowError(end.detail)
        edges = []
        for label, condition in self._branch(end, [integer(each) for each in operands]):
            target = frame.flow.index_of[label]
            phis = (i for i in frame.function.blocks[target].instructions if i.opcode == "phi")
            values = (self._operand(frame, i.operands[i.labels.index(block.name)]) for i in phis)
            edges.append(Edge(target, condition, context.state, tuple(values)))
        return edges

    def _branch(self, end: Instruction, operands: list[Value]) -> list[tuple[str, Condition]]:
        context, conditions = self.context, self.context.conditions
        if end.opcode == "switch":
            tests = [context.build.equal(operands[0], case) for case in operands[1:]]
            labels = [*end.labels[1:], end.labels[0]]
        else:
            tests, labels = [operand[0] for operand in operands], end.labels
        taken, rest = [], context.condition
        for label, test in zip(labels, [*tests, 1], strict=False):
            here = conditions.both(rest, conditions.of_bit(test))
            rest = conditions.without(rest, here)
            taken += [(label, here)] if here else []
        return taken

    def _execute(self, frame: Frame, instruction: Instruction) -> Datum | None:
        if instruction.opcode == "alloca":
            return Pointer.to(self._local(frame, instruction.result, instruction.type))
        operands = [self._operand(frame, operand) for operand in instruction.operands]
        if instruction.opcode == "call":
            if pragma := marked_pragma(instruction, self._pragmas):
                self._obey(pragma, operands)
                return None
            if callee := self._module.functions.get(instruction.detail):
                path = (*frame.path, id(instruction))
                if self._flow(callee).is_inlined or self.context.unit.kind == "pipeline":
                    return self.inline(callee, operands, path, frame.unrolls)
                return self.calls.call(callee, operands, path)
        return instructions.evaluate(self.context, self.memory, instruction, operands)

    def _obey(self, pragma: Pragma, operands: list[Datum]) -> None:
        if pragma.kind == "ALLOCATION":
            self.calls.share(pragma.words["instances"])
        elif pragma.kind == "INTERFACE" and len(self._stack) > 1:
            raise FlowError("INTERFACE belongs in the top function")
        elif "variable" in pragma.words:
            address, size = instructions.pointer(operands[-1]), as_int(integer(operands[-2])) or 0
            if address.options[0][1].variable.type == POINTER:
                address, size = instructions.pointer(self.memory.load(address, size) or ()), 0
            for _, target in address.options:
                variable = target.variable
                if pragma.kind == "DEPENDENCE":
                    self._loops.claim(variable, pragma)
                elif not variable.bus:
                    variable.direct(pragma, target.offset, size)

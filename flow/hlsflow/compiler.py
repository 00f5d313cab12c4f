"""The line of passes from C++ to Verilog."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .elaborate.bursts import request_transfers
from .elaborate.conditions import ALWAYS
from .elaborate.elaborator import Elaborator
from .elaborate.registers import integer
from .elaborate.variables import Datum, Pointer, Variable
from .emit.report import Report, describe
from .emit.style import SHORTEST_SHIFT_REGISTER, Style
from .emit.top_module import emit_design
from .errors import INTERNAL, FlowError, Location
from .families import DEFAULT_FAMILY, Family, family_named
from .front.clang import compile_to_ir
from .front.interfaces import Interface, find_top, read_interface
from .front.ir import Function, Module
from .front.ir_reader import read_module
from .front.layout import Array, Scalar
from .front.pragmas import Pragma
from .graph import Graph, Op, Unit, Value
from .schedule.fuse import fuse_sums
from .schedule.prune import prune
from .schedule.scheduler import schedule

_MAX_ROUNDS = 12


@dataclass(frozen=True)
class Design:
    verilog: str
    report: Report


def compile_top(
    source: Path | str,
    top: str,
    include_dirs: Sequence[Path | str] = (),
    defines: Sequence[str] = (),
    clock_mhz: float = 250,
    clang: Sequence[str] = ("clang++",),
    wipes_bus: bool = True,
    family: str = DEFAULT_FAMILY,
    shortest_shift_register: int = SHORTEST_SHIFT_REGISTER,
) -> Design:
    """Compile the function `top` and all that it calls. Raises FlowError.

    With `wipes_bus`, the bus FIFOs and the units' registers clear themselves when idle.
    `family` chooses the delays by which operations are chained up to the clock period.
    A delay of fewer stages than `shortest_shift_register` takes flip-flops, and no LUT.
    """
    if not 1 <= clock_mhz <= 1000:
        raise FlowError(f"the clock must lie between 1 and 1000 MHz, not at {clock_mhz}")
    chip = family_named(family)
    text, pragmas = compile_to_ir(Path(source), [Path(d) for d in include_dirs], defines, clang)
    graph, style = Graph(), Style(wipes_bus, shortest_shift_register)
    try:
        return _compile(read_module(text), pragmas, top, graph, clock_mhz, chip, style)
    except FlowError as error:
        raise FlowError(error.reason, error.location or _last_place(graph)) from None
    except (AssertionError, LookupError, RuntimeError, StopIteration, ValueError) as error:
        reason = f"{INTERNAL} ({error!r}): write it more plainly, and please report it"
        raise FlowError(reason, _last_place(graph)) from error


def _last_place(graph: Graph) -> Location | None:
    return graph.location if graph.location.line else None


def _compile(
    module: Module,
    pragmas: list[Pragma],
    top: str,
    graph: Graph,
    clock_mhz: float,
    family: Family,
    style: Style,
) -> Design:
    function = find_top(module, top)
    interface = read_interface(function, pragmas)
    elaborator = Elaborator(module, pragmas, graph)
    unit, returned = _elaborate(elaborator, function, interface)
    prune(graph, unit)
    fuse_sums(graph, unit, family)
    schedule(graph, elaborator.context.conditions, unit, 1000 / clock_mhz, family)
    verilog = emit_design(graph, unit, interface, returned, style)
    return Design(verilog, describe(unit, interface, clock_mhz, family.name))


def _elaborate(elaborator: Elaborator, top: Function, interface: Interface) -> tuple[Unit, Value]:
    context = elaborator.context
    buffers = {
        register.name: Variable(
            register.name, Array(Scalar(8), bus.bundle.data_bits // 8), "bus", bus=bus
        )
        for register in interface.arguments
        if (bus := register.pointer)
    }
    for register in interface.arguments:
        if bank := register.bank:
            type_ = Array(Scalar(32), register.words) if register.words else Scalar(32)
            buffers[register.name] = Variable(register.name, type_, "static", banks={(0,): bank})
    for _ in range(_MAX_ROUNDS):
        unit = context.unit = Unit("function", top.name, top.location, 0)
        context.condition, context.state, context.graph.location = ALWAYS, {}, top.location
        arguments: list[Datum] = []
        for register in interface.arguments:
            if register.name in buffers:
                arguments.append(Pointer.to(buffers[register.name]))
            else:
                node = context.graph.add(Op.INPUT, [], register.bits, unit)
                node.name = register.name
                unit.inputs.append(node.out)
                arguments.append(node.out)
        returned = integer(elaborator.inline(top, arguments, ()) or ())
        context.export(unit, [returned])
        request_transfers(context, unit)
        if elaborator.calls.settle(unit):
            return unit, returned
    raise FlowError("the arguments of the shared functions do not settle", top.location)

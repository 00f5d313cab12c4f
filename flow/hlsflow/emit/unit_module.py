"""One unit as a Verilog module: its ports, and the tokens that walk through its stages."""

from dataclasses import dataclass, field

from ..graph import BUS_OPS, EFFECT_OPS, Graph, Node, Op, Unit, Value
from ..schedule.dependences import passes_through
from .claims import check_claims
from .datapath import Datapath, input_name, output_bits
from .draining import DRAINS
from .style import Style
from .verilog_text import LIMITED_FANOUT, any_of, block, concatenation, indented, listed


@dataclass
class UnitModule:
    """`outputs` has the range of each output port, or None for a single wire."""

    text: str = ""
    outputs: dict[str, range | None] = field(default_factory=dict)


def emit_unit(
    graph: Graph, unit: Unit, module: str, names: dict[Node, str], dsp: str, style: Style
) -> UnitModule:
    return _Writer(graph, unit, names, dsp, style).write(module)


class _Writer:
    def __init__(
        self, graph: Graph, unit: Unit, names: dict[Node, str], dsp: str, style: Style
    ) -> None:
        self._graph, self._unit, self._names = graph, unit, names
        self._data = Datapath(graph, unit, names, dsp, style)
        self._drains = style.wipes
        self._module = UnitModule(outputs={"busy": None, "done": None})
        self._ports = ["input wire clk", "input wire reset", "input wire start"]
        self._ports += [f"input wire {DRAINS}"] * style.wipes
        self._ports += [f"{LIMITED_FANOUT}output reg busy", "output wire done"]
        self._declared: list[str] = []
        self._wires: list[str] = []
        self._handshakes = [node for node in unit.effects if node.op in BUS_OPS]
        self._exit = next(node for node in unit.nodes if node.op is Op.EXIT)
        self._tokens = unit.stages()

    def write(self, module: str) -> UnitModule:
        unit, vectors = self._unit, self._data.vectors
        for index, port in enumerate(unit.inputs):
            self._input(input_name(self._graph, unit, index), range(len(port)))
        for node in unit.nodes:
            self._connect(node)
        stall = "stall" if self._handshakes else ""
        if stall:
            waits = (
                f"(at[{n.stage}]{self._and_enable(n)} && !{self._names[n]}_ready)"
                for n in self._handshakes
            )
            self._wire(stall, any_of(waits))
        control = self._pipeline_control() if unit.kind == "pipeline" else self._state_machine()
        claims = check_claims(unit, self._data, stall)
        datapath = self._data.finish(stall)
        body = [f"{LIMITED_FANOUT}reg [{self._tokens - 1}:0] at;  // the stages with an iteration"]
        body += [*self._declared, *self._data.declarations, *self._wires, *control, *datapath]
        unread = vectors.unread() or "1'b0"
        body += [*claims, f"wire unused = &{{at, {f'{DRAINS}, ' * self._drains}{unread}}};"]
        ii = f", II {unit.ii}" * (unit.kind == "pipeline")
        source = f"{unit.location.file.rsplit('/', 1)[-1]}:{unit.location.line}"
        heading = f"// {unit.kind} {unit.label}, {source}: {unit.depth} stages{ii}"
        lines = [heading, f"module {module} (", *listed(self._ports), ");", *indented(body)]
        self._module.text = vectors.tidy("\n".join([*lines, "endmodule"]))
        return self._module

    def _input(self, name: str, bits: range) -> None:
        self._ports.append(self._data.vectors.declare("input wire", name, bits))

    def _output(self, name: str, expression: str, bits: range | None = None) -> None:
        self._ports.append(
            f"output wire {f'[{bits.stop - 1}:{bits.start}] ' if bits else ''}{name}"
        )
        self._wires.append(f"assign {name} = {expression};")
        self._module.outputs[name] = bits

    def _output_value(self, node: Node, suffix: str, value: Value) -> None:
        if value:
            text = self._data.value(value, node.stage)
            self._output(f"{self._names[node]}_{suffix}", text, range(len(value)))

    def _wire(self, name: str, expression: str) -> str:
        self._declared.append(f"{LIMITED_FANOUT * (name == 'stall')}wire {name};")
        self._wires.append(f"assign {name} = {expression};")
        return name

    def _fires(self, stage: int) -> str:
        return f"at[{stage}] && !stall" if self._handshakes else f"at[{stage}]"

    def _and_enable(self, node: Node) -> str:
        enable = node.args[0]
        return "" if enable == (1,) else f" && {self._data.value(enable, node.stage)}"

    def _connect(self, node: Node) -> None:
        """Give a node the ports that the top module joins to a RAM, a bus or another unit."""
        name, op = self._names[node], node.op
        if op in (Op.LOAD, Op.RESULT) or (op is Op.BUS_READ and node.live):
            self._input(name, output_bits(node))
        if op is Op.OUTPUT:
            kind = "wire" if passes_through(self._graph, node) else "reg"
            bits = self._module.outputs[name] = output_bits(node)
            self._ports.append(f"output {kind} [{bits.stop - 1}:{bits.start}] {name}")
        if op in EFFECT_OPS:
            is_contested = node.bank and node.bank.is_contested
            enable = "" if op is Op.LOAD and not is_contested else self._and_enable(node)
            self._output(f"{name}_go", self._fires(node.stage) + enable)
            arguments = node.args[1:]
            if op is Op.STORE and node.bank:
                arguments[1] = arguments[1][: node.bank.live.bit_length()]
            # What a node presents is chosen without waiting for `stall`, which settles late.
            if op is Op.STORE:
                self._output(f"{name}_turn", f"at[{node.stage}]" + (enable if is_contested else ""))
            elif op in (Op.REQUEST_READ, Op.REQUEST_WRITE, Op.BUS_WRITE):
                self._output(f"{name}_turn", f"at[{node.stage}]{enable}")
            for index, value in enumerate(arguments):
                self._output_value(node, f"arg{index}", value)
        if op in (Op.CALL, *BUS_OPS):
            self._ports.append(f"input wire {name}_{'done' if node.callee else 'ready'}")

    def _goes_on(self, node: Node) -> str:
        return self._data.value(node.args[0], node.stage)

    def _clocked(self, running: list[str], cleared: list[str]) -> list[str]:
        idle = ["busy <= 1'b0;", f"at <= {self._tokens}'d0;", *cleared]
        body = [
            *block("if (reset || done)", idle),
            *block("else if (busy)", running),
            *block("else if (start)", ["busy <= 1'b1;", f"at <= {self._tokens}'d1;"]),
        ]
        return block("always @(posedge clk)", body)

    def _pipeline_control(self) -> list[str]:
        again = next(node for node in self._unit.nodes if node.op is Op.AGAIN)
        self._wires.append(
            f"assign done = {self._fires(self._exit.stage)} && !{self._goes_on(self._exit)};"
        )
        tokens = [f"at[{again.stage}] && {self._goes_on(again)}"]
        tokens += [f"at[{self._tokens - 2}:0]"] * (self._tokens > 1)
        guard = "if (!stall) " * bool(self._handshakes)
        return self._clocked([f"{guard}at <= {concatenation(tokens)};"], [])

    def _state_machine(self) -> list[str]:
        running: list[str] = []
        cleared: list[str] = []
        leaving = [self._completion(stage, running, cleared) for stage in range(self._tokens)]
        last, goes_on = self._exit.stage, self._goes_on(self._exit)
        awaits = any(node.callee and node.stage == last for node in self._unit.parting)
        if awaits and self._unit.kind == "loop":
            # The test's operands may not outlast the wait for the callee.
            self._declared.append("reg went_on;")
            self._wires.append(f"always @(posedge clk) if (at[{last}]) went_on <= {goes_on};")
            goes_on = self._wire("goes_on", f"at[{last}] ? {goes_on} : went_on")
        over = leaving[last] if awaits else self._fires(last)
        self._wires.append(f"assign done = {over} && !{goes_on};")
        # A token leaves the last stage only if the loop goes on: `done` clears it otherwise.
        tokens = [leaving[-1], *leaving[:-1]]
        if self._handshakes:
            tokens = [f"({token}) || (at[{s}] && stall)" for s, token in enumerate(tokens)]
        return self._clocked([f"at <= {concatenation(tokens)};", *running], cleared)

    def _completion(self, stage: int, running: list[str], cleared: list[str]) -> str:
        """The condition that a stage is over in this cycle, its calls included."""
        calls = [node for node in self._unit.effects if node.callee and node.stage == stage]
        if not calls:
            return self._fires(stage)
        names = [self._names[call] for call in calls]
        for name in names:
            self._declared.append(f"reg {name}_runs;")
            running.append(f"{name}_runs <= {name}_go || ({name}_runs && !{name}_done);")
            cleared.append(f"{name}_runs <= 1'b0;")
        over = " && ".join(f"(!{name}_runs || {name}_done)" for name in names)
        over = f"({any_of(f'{name}_runs' for name in names)}) && {over}"
        if all(call.args[0] != (1,) for call in calls):
            over = f"({over}) || ({self._fires(stage)} && !({any_of(f'{n}_go' for n in names)}))"
        return self._wire(f"stage{stage}_over", over)

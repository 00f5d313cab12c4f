"""The Verilog of a unit's operations and registers.

What feeds only registers is computed inside the clocked block, under its stage's token. That is the
same hardware as continuous assignments, and a simulator skips it while the stage is idle.
"""

from collections import Counter, defaultdict

from ..graph import (
    BITWISE_OPS,
    EFFECT_OPS,
    PURE_OPS,
    Graph,
    Node,
    Op,
    Table,
    Unit,
    Value,
    as_int,
    sign_extend,
    span,
    zero_extend,
)
from ..schedule.dependences import passes_through
from .draining import DRAINS, or_draining
from .style import SHORTEST_SHIFT_REGISTER, Style
from .verilog_text import (
    LIMITED_FANOUT,
    MAX_FANOUT,
    Vectors,
    block,
    concatenation,
    identifier,
    instance,
)

AT_START = -1  # as a stage: the cycle of the start pulse, before inputs are latched
_OPERATORS = {Op.AND: "&", Op.OR: "|", Op.XOR: "^", Op.ADD: "+", Op.SUB: "-", Op.MUL: "*"}
_OPERATORS |= {Op.SHL: "<<", Op.LSHR: ">>", Op.EQ: "==", Op.ULT: "<"}
_WORDS_PER_LINE = 4
_DSP_BITS = {"a": 27, "b": 18, "c": 48}


def input_name(graph: Graph, unit: Unit, index: int) -> str:
    return f"{identifier(graph.owner(unit.inputs[index][0]).name) or 'value'}_in{index}"


def output_bits(node: Node) -> range:
    """The bits that a node's vector holds."""
    if node.op in (*BITWISE_OPS, Op.PHI, Op.OUTPUT, Op.RESULT, Op.LOAD, Op.BUS_READ):
        return span(node.live)
    return range(node.live.bit_length() if node.op in (Op.ADD, Op.SUB, Op.SHL) else len(node.out))


class Datapath:
    def __init__(
        self, graph: Graph, unit: Unit, names: dict[Node, str], dsp: str, style: Style
    ) -> None:
        """`dsp` is the name of the module in verilog/dsp.v."""
        self._dsp, self._style, self._drains = dsp, style, style.wipes
        self._cleared: dict[int, list[str]] = defaultdict(list)  # while the unit drains
        self.vectors = Vectors()
        self.declarations: list[str] = []
        self._graph, self._unit, self._names = graph, unit, names
        self._inputs = {
            bit: (input_name(graph, unit, index), position)
            for index, port in enumerate(unit.inputs)
            for position, bit in enumerate(port)
        }
        self._last_read: dict[Node, int] = {}
        self._tables: dict[tuple[Table, int], str] = {}
        self._table_readers: Counter[Table] = Counter()
        self._wires: list[str] = []
        self._locals: dict[int, dict[str, str]] = defaultdict(dict)
        self._stages: dict[int, list[str]] = defaultdict(list)
        self._shifts: dict[int, list[str]] = defaultdict(list)
        self._on_start: dict[int, list[str]] = defaultdict(list)
        self._carry_of = {carry.partner: carry for carry in unit.carries}
        self._loads: Counter[tuple[str, int]] = Counter()  # by vector and bit

    def value(self, value: Value, stage: int, loads: int = 1) -> str:
        """An expression for a value, as the iteration in `stage` sees it."""
        parts, at = [], 0
        while at < len(value):
            bit, end = value[at], at + 1
            if bit < 2:
                end = next((i for i in range(end, len(value)) if value[i] > 1), len(value))
                parts.append(f"{end - at}'h{as_int(value[at:end]):x}")
                at = end
                continue
            name, position = self._place(bit, stage)
            step = 0 if value[end : end + 1] == (bit,) else 1
            last = self._graph.owner(bit).out[-1]
            while end < len(value) and value[end] == bit + step * (end - at) <= last:
                end += 1
            text = self.vectors.read(name, range(position, position + (end - at if step else 1)))
            self._loads[name, position] += loads * (1 if step else end - at)
            parts.append(text if step else f"{{{end - at}{{{text}}}}}")
            at = end
        return concatenation(parts)

    def _place(self, bit: int, stage: int) -> tuple[str, int]:
        if bit in self._inputs:
            name, position = self._inputs[bit]
            return name if stage == AT_START else f"{name}_q", position
        node = self._graph.owner(bit)
        return self._version(node, stage), bit - node.out[0]

    def _version(self, node: Node, stage: int) -> str:
        name = self._names[node]
        if node.is_steady or stage == node.stage + node.latency:
            return name
        self._last_read[node] = max(stage, self._last_read.get(node, 0))
        return f"{name}_s{stage}" if self._unit.kind == "pipeline" else f"{name}_q"

    def finish(self, stall: str) -> list[str]:
        """The unit's wires and its clocked block. No value may be asked for afterwards."""
        wired = self._wired_nodes()
        for node in self._unit.nodes:
            if not node.is_fused:
                self._emit(node, node in wired)
            elif node.op is Op.ADD:
                self._place_dsp(node, stall)
        for node, last in list(self._last_read.items()):
            self._hold(node, last)
        for index in range(len(self._unit.inputs)):
            name = input_name(self._graph, self._unit, index)
            if bits := self.vectors.wanted(f"{name}_q"):
                self._register(f"{name}_q", bits)
                self._on_start[AT_START].append(f"{name}_q <= {self.vectors.read(name, bits)};")
                self._cleared[AT_START].append(f"{name}_q <= {len(bits)}'d0;")
        self._limit_fanout()
        lines = list(self._wires)
        # One block a stage keeps Yosys quick. The last comes first, so that a simulator reads
        # each register before it writes it.
        for stage in sorted({*self._stages, *self._shifts, *self._on_start}, reverse=True):
            body = self._stage_block(stage, stall)
            body += block("else if (start)" if body else "if (start)", self._on_start[stage])
            body += block(f"if ({self._enable('busy', stall)})", self._shifts[stage])
            body += block(f"if ({DRAINS})", self._cleared[stage] if self._drains else [])
            lines += block("always @(posedge clk)", body)
        return lines

    def _enable(self, token: str, stall: str) -> str:
        return or_draining(f"{token}{stall and ' && !' + stall}", self._drains)

    def _limit_fanout(self) -> None:
        crowded = {name for (name, _), loads in self._loads.items() if loads > MAX_FANOUT}
        for index, text in enumerate(self.declarations):
            if text.rpartition(" ")[2].removesuffix(";") in crowded:
                self.declarations[index] = LIMITED_FANOUT + text
        for declared in self._locals.values():
            declared.update(
                {name: LIMITED_FANOUT + declared[name] for name in crowded & {*declared}}
            )

    def _stage_block(self, stage: int, stall: str) -> list[str]:
        declared, lines = self._locals[stage], self._stages[stage]
        head = [f"{text};" for text in declared.values()]
        if unread := self.vectors.unread(declared):
            head, lines = [*head, "reg unused_here;"], [*lines, f"unused_here = {unread};"]
        enable = self._enable(f"at[{stage}]", stall)
        return block(f"if ({enable})", [*head, *lines], f"stage{stage}")

    def _wired_nodes(self) -> set[Node]:
        """Those that reach the control logic or a port, a DSP's too, within their own cycle."""
        wired = set()
        for node in reversed(self._unit.nodes):
            if node in wired or node.is_fused or node.op in (*EFFECT_OPS, Op.AGAIN, Op.EXIT):
                operands = self._graph.owners(*node.args)
                wired |= {
                    each for each in operands if each.stage == node.stage and not each.latency
                }
        return wired

    def _emit(self, node: Node, is_wire: bool) -> None:
        name, bits, stage = self._names[node], output_bits(node), node.stage
        if node.op in PURE_OPS:
            expression = self._expression(node, bits)
            if is_wire:
                self.declarations.append(self.vectors.declare("wire", name, bits) + ";")
                self._wires.append(f"assign {name} = {expression};")
            else:
                self._locals[stage][name] = self.vectors.declare("reg", name, bits)
                self._stages[stage].append(f"{name} = {expression};")
        elif node.op is Op.ROM:
            self._register(name, bits)
            self._stages[stage].append(f"{name} <= {self._expression(node, bits)};")
        elif node.op is Op.PHI:
            self._register(name, bits)
            firsts = [f"{name} <= {self._part(value, bits, AT_START)};" for value in node.args]
            self._on_start[self._carry_of[node].stage] += firsts
        elif node.op is Op.CARRY and node.partner:
            self._carry(node, node.partner)
        elif node.op is Op.OUTPUT:
            value = self._part(node.args[0], bits, stage)
            if passes_through(self._graph, node):
                self._wires.append(f"assign {name} = {value};")
            else:
                self._stages[stage].append(f"{name} <= {value};")

    def _carry(self, carry: Node, phi: Node) -> None:
        name, bits = self._names[phi], output_bits(phi)
        value = self._part(carry.args[0], bits, carry.stage)
        if self._drains and phi.args and not self._graph.owners(*phi.args):
            # In this form the first value still takes the register's own set and reset.
            value = f"{DRAINS} ? {self._part(phi.args[0], bits, AT_START)} : {value}"
        else:
            self._cleared[carry.stage].append(f"{name} <= {len(bits)}'d0;")
        self._stages[carry.stage].append(f"{name} <= {value};")

    def _place_dsp(self, total: Node, stall: str) -> None:
        product, name = total.partner, self._names[total]
        assert product
        stage = product.stage
        extend = zero_extend if product.op is Op.MUL else sign_extend
        wide, narrow = sorted(product.args, key=len, reverse=True)
        nets = {
            "clk": "clk",
            "enable": self._enable(f"at[{stage}]", stall),
            "a": self.value(extend(wide, _DSP_BITS["a"]), stage),
            "b": self.value(extend(narrow, _DSP_BITS["b"]), stage),
            "c": self.value(zero_extend(total.args[1], _DSP_BITS["c"]), total.stage),
            "p": name,
        }
        self.declarations.append(self.vectors.declare("wire", name, range(_DSP_BITS["c"])) + ";")
        self._wires += instance(f"{self._dsp} #({int(stage < total.stage)})", f"{name}_dsp", nets)

    def _part(self, value: Value, bits: range, stage: int) -> str:
        return self.value(zero_extend(value, bits.stop)[bits.start :], stage)

    def _expression(self, node: Node, bits: range) -> str:
        op, stage = node.op, node.stage
        if node.table:
            return f"{self._table(node.table, len(node.out))}[{self.value(node.args[0], stage)}]"
        whole = {Op.MUX: 0, Op.SHL: 1}.get(op)
        is_cut = op in (*BITWISE_OPS, Op.ADD, Op.SUB, Op.SHL)
        a, *rest = (
            self._part(value, bits, stage)
            if is_cut and i != whole
            else self.value(value, stage, len(bits) if i == whole else 1)
            for i, value in enumerate(node.args)
        )
        if op is Op.NOT:
            return f"~{a}"
        if op is Op.MUX:
            return f"{a} ? {rest[0]} : {rest[1]}"
        if op is Op.SMUL:
            return f"$signed({a}) * $signed({rest[0]})"
        if op is Op.ASHR:
            return f"$signed({a}) >>> {rest[0]}"
        return f"{a} {_OPERATORS[op]} {rest[0]}"

    def _table(self, table: Table, bits: int) -> str:
        """A copy for every two readers: a block RAM has two ports, and Yosys chokes on 16."""
        copy = (table, self._table_readers[table] // 2)
        self._table_readers[table] += 1
        if copy not in self._tables:
            name = self._tables[copy] = f"{identifier(table.name)}_table{len(self._tables)}"
            style = '(* rom_style = "block" *) ' * (table.style == "block")
            words = [f"{name}[{i}] = {bits}'h{word:x};" for i, word in enumerate(table.words)]
            rows = range(0, len(words), _WORDS_PER_LINE)
            self.declarations.append(f"{style}reg [{bits - 1}:0] {name} [0:{len(words) - 1}];")
            self.declarations += block(
                "initial", [" ".join(words[i : i + _WORDS_PER_LINE]) for i in rows]
            )
        return self._tables[copy]

    def _register(self, name: str, bits: range) -> None:
        self.declarations.append(self.vectors.declare("reg", name, bits) + ";")

    def _hold(self, node: Node, last: int) -> None:
        """Keep a node's output from the stage where it appears until its last reader's."""
        born = node.stage + node.latency
        is_short = SHORTEST_SHIFT_REGISTER <= last - born - 1 < self._style.shortest_shift_register
        for stage in range(last, born, -1) if self._unit.kind == "pipeline" else [born + 1]:
            name = self._version(node, stage)
            bits = self.vectors.wanted(name)
            self._register(name, bits)
            source = self.vectors.read(self._version(node, stage - 1), bits)
            # Plain shifts share one enable, which lets synthesis make shift registers of them.
            lines = self._stages if stage - 1 == born or is_short else self._shifts
            lines[stage - 1].append(f"{name} <= {source};")

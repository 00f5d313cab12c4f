"""Reads clang's textual IR.

llvmlite's binding shows neither the types that `alloca` and `getelementptr` work on, nor
comparison kinds, nor source lines, so the flow reads the text.
"""

import re

from ..errors import FlowError, Location
from .ir import Address, Block, Function, Global, Instruction, Literal, Module, Operand, Parameter
from .layout import POINTER, VOID, Array, Scalar, Struct, Type, leaves

DIVISIONS = ("udiv", "sdiv", "urem", "srem")
BINARY = ("add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", *DIVISIONS)
CASTS = ("zext", "sext", "trunc")

_TOKEN = re.compile(r'[%@c]?"[^"]*"|<\{|\}>|[%@!#]?[-\w.$]+|\S')
_FLOATS = {"half", "float", "double", "x86_fp80", "fp128"}
_KEYWORDS = {"true": 1, "false": 0, "undef": 0, "poison": 0, "zeroinitializer": 0}
_NOWHERE = Location("", 0)


class _Line:
    """A cursor over the tokens of one line."""

    def __init__(self, text: str, structs: dict[str, str], known: dict[str, Type]) -> None:
        self.tokens: list[str] = [*_TOKEN.findall(text), ""]
        self.at = 0
        self.structs = structs
        self.known = known

    def peek(self) -> str:
        return self.tokens[self.at]

    def take(self) -> str:
        if not self.peek():
            raise FlowError("this construct is not supported")
        self.at += 1
        return self.tokens[self.at - 1]

    def accept(self, token: str) -> bool:
        found = self.peek() == token
        self.at += found
        return found

    def skip_past(self, token: str) -> None:
        while self.take() != token:
            pass

    def skip_word(self) -> None:
        """Pass a flag or an attribute with its argument."""
        if self.take() == "align":
            self.take()
        elif self.peek() == "(":
            self.skip_past(")")

    def type(self) -> Type:
        while not re.fullmatch(r"i\d+|ptr|void|\[|<?\{|%.*|<", self.peek()):
            if self.peek() in _FLOATS:
                raise FlowError("floating-point types are not supported")
            self.skip_word()
        token = self.take()
        if token == "<":
            raise FlowError("floating-point and vector types are not supported")
        if token == "[":
            count = int(self.take())
            self.skip_past("x")
            element = self.type()
            self.skip_past("]")
            return Array(element, count)
        if token in ("{", "<{"):
            fields = []
            while not (self.accept("}") or self.accept("}>")):
                fields.append(self.type())
                self.accept(",")
            return Struct(tuple(fields), packed=token == "<{")
        if token not in self.known:
            self.known[token] = (
                _Line(self.structs[token], self.structs, self.known).type()
                if token.startswith("%")
                else Scalar(int(token[1:]))
            )
            if token.lstrip('%"').startswith("union."):
                self.known[token] = _without_padding(self.known[token])
        return self.known[token]

    def operand(self, type_: Type) -> Operand:
        while not re.match(r"[%@]|-?\d|getelementptr$|null$", self.peek()):
            if self.peek() in _KEYWORDS:
                return Literal(_KEYWORDS[self.take()], bits_of(type_))
            if self.peek() in ("ptrtoint", "inttoptr", "icmp", "select", *BINARY, *CASTS):
                raise FlowError("pointers cannot be turned into integers, or back")
            self.skip_word()
        token = self.take()
        if token == "null":
            raise FlowError("null pointers are not supported")
        if token == "getelementptr":
            return self.constant_address()
        if token.startswith("@"):
            return Address(token, 0)
        return token if token.startswith("%") else Literal(int(token), bits_of(type_))

    def typed_operand(self) -> Operand:
        return self.operand(self.type())

    def constant_address(self) -> Address:
        self.skip_past("(")
        type_: Type = Array(self.type(), 1)
        base = self.typed_operand()
        assert isinstance(base, Address)
        offset, roaming, outermost = base.offset, base.roaming, type_
        while self.take() == ",":
            index = self.typed_operand()
            assert isinstance(index, Literal)
            if type_ is outermost and index.value:
                roaming |= {type_.size}
            type_, step = member(type_, index.value)
            offset += step
        return Address(base.symbol, offset, roaming)

    def data(self, type_: Type) -> bytes:
        """The bytes of an initialiser."""
        token = self.take()
        if token.startswith('c"'):
            text = re.sub(r"\\(\\|..)", _unescape, token[2:-1])
            return text.encode("latin-1")
        if token not in ("[", "{", "<{"):
            if type_ == POINTER:
                raise FlowError("tables of pointers are not supported")
            value = _KEYWORDS[token] if token in _KEYWORDS else int(token)
            return (value % 256**type_.size if value else 0).to_bytes(type_.size, "little")
        data, index = bytearray(type_.size), 0
        while self.peek() not in ("]", "}", "}>"):
            part = self.data(self.type())
            if any(part):
                offset = member(type_, index)[1]
                data[offset : offset + len(part)] = part
            index += self.accept(",")
        self.take()
        return bytes(data)


def _without_padding(union: Type) -> Type:
    """clang describes a union by one member, whose padding the others may use."""
    if sum(leaf.type.bits for leaf in leaves(union, 0, union.size)) == 8 * union.size:
        return union
    return Array(Scalar(8 * union.align), union.size // union.align)


def _unescape(escape: re.Match[str]) -> str:
    return "\\" if escape[1] == "\\" else chr(int(escape[1], 16))


def bits_of(type_: Type) -> int:
    return type_.bits if isinstance(type_, Scalar) else 8 * type_.size


def member(type_: Type, index: int) -> tuple[Type, int]:
    """The type and offset of an element or field."""
    if isinstance(type_, Array):
        return type_.element, index * type_.element.size
    assert isinstance(type_, Struct)
    return type_.fields[index], type_.offsets[index]


def read_module(text: str) -> Module:
    structs = dict(re.findall(r"^(%.*) = type (.*)$", text, re.MULTILINE))
    known: dict[str, Type] = {"ptr": POINTER, "void": VOID}
    locations, names = _read_debug_info(text)
    module = Module()
    function = None
    # A switch spans lines.
    for row in re.sub(r"\n(    |  \])", r" \1", text).split("\n"):
        line = _Line(row, structs, known)
        debug = re.search(r"!dbg (!\d+)", row)
        location = locations.get(debug[1], _NOWHERE) if debug else _NOWHERE
        if row.startswith("@"):
            _read_global(line, module)
        elif row.startswith("define"):
            function = _read_signature(line, names[debug[1]] if debug else "", location)
            module.functions[function.symbol] = function
        elif row == "}":
            function = None
        elif function and row.startswith(" "):
            where = location if location.line else function.location
            function.blocks[-1].instructions.append(_read_instruction(line, where))
        elif function and row:
            function.blocks.append(Block("%" + line.take()))
    _refuse_start_up_code(module)
    return module


def _refuse_start_up_code(module: Module) -> None:
    for symbol, function in module.functions.items():
        if symbol.startswith("@__cxx_global_var_init"):
            places = (each.location for block in function.blocks for each in block.instructions)
            raise FlowError(
                "hardware runs no initialiser or constructor of a global: make it constexpr",
                next((place for place in places if place.line), function.location),
            )


def _read_debug_info(text: str) -> tuple[dict[str, Location], dict[str, str]]:
    records = {
        key: dict(re.findall(r'(\w+): ("[^"]*"|[^,]*)', body))
        for key, body in re.findall(r"^(!\d+) = (?:distinct )?!DI\w+\((.*)\)$", text, re.MULTILINE)
    }
    locations, names = {}, {}
    for key, record in records.items():
        file = record.get("file") or records.get(record.get("scope", ""), {}).get("file")
        if file in records:
            name = records[file]["filename"].strip('"')
            locations[key] = Location(name, int(record.get("line", 0)))
            names[key] = record.get("name", "").strip('"')
    return locations, names


def _read_global(line: _Line, module: Module) -> None:
    """Globals that the flow cannot hold are left out, and refused where they are used."""
    symbol = line.take()
    try:
        while line.peek() not in ("constant", "global"):
            line.take()
        is_constant = line.take() == "constant"
        type_ = line.type()
        data = line.data(type_)
    except (FlowError, ValueError):
        return
    module.globals[symbol] = Global(_plain_name(symbol), _as_declared(type_), is_constant, data)


def _plain_name(symbol: str) -> str:
    """The last identifier of a mangled name."""
    for found in reversed(list(re.finditer(r"(?=([1-9]\d*)([A-Za-z_]\w*))", symbol))):
        length, rest = int(found[1]), found[2]
        if len(rest) >= length and re.fullmatch(r"E?(_\d+)?", rest[length:]):
            return rest[:length]
    name = symbol.rsplit(".", 1)[-1].strip('@"')
    return name if name.isidentifier() else "literal"


def _as_declared(type_: Type) -> Type:
    """Undo clang's rewriting of an array with trailing zeros as a packed struct."""
    if isinstance(type_, Array):
        return Array(_as_declared(type_.element), type_.count)
    if isinstance(type_, Scalar) or not type_.fields:
        return type_
    fields = [_as_declared(field) for field in type_.fields]
    first, last = type_.fields[0], type_.fields[-1]
    element = fields[0]
    if isinstance(first, Array) and isinstance(last, Array) and len(fields) == 2:
        element = _as_declared(first.element)
    parts = (part if part == element else getattr(part, "element", None) for part in fields)
    if type_.packed and all(part == element for part in parts):
        return Array(element, type_.size // element.size)
    return Struct(tuple(fields), type_.packed)


def _read_signature(line: _Line, name: str, location: Location) -> Function:
    parameters = []
    try:
        return_type = line.type()
        symbol = line.take()
        line.skip_past("(")
        while not line.accept(")"):
            type_, size, copied = line.type(), None, None
            while not line.peek().startswith("%"):
                word = line.take()
                if word == "dereferenceable":
                    size = int(line.tokens[line.at + 1])
                elif word in ("byval", "sret") and line.accept("("):
                    referent = line.type()
                    size, copied = referent.size, referent if word == "byval" else None
            parameters.append(Parameter(line.take(), type_, size, copied))
            line.accept(",")
    except FlowError as error:
        raise FlowError(error.reason, location) from None
    plain = name if name.startswith("operator") else name.split("<", maxsplit=1)[0]
    return Function(symbol, plain, location, parameters, return_type)


def _read_instruction(line: _Line, location: Location) -> Instruction:
    result = ""
    if line.peek().startswith("%"):
        result = line.take()
        line.skip_past("=")
    instruction = Instruction(line.take(), result, location)
    try:
        _read_operands(line, instruction)
    except FlowError as error:
        # Code that never runs, such as a constexpr helper's, may hold anything.
        instruction.opcode, instruction.detail = "refused", error.reason
    return instruction


def _read_operands(line: _Line, instruction: Instruction) -> None:
    opcode, operands = instruction.opcode, instruction.operands
    if opcode in BINARY or opcode == "icmp":
        line.accept("samesign")
        instruction.detail = line.take() if opcode == "icmp" else ""
        type_ = line.type()
        operands += [line.operand(type_), line.operand(type_)]
    elif opcode in CASTS:
        operands.append(line.typed_operand())
        instruction.type = line.type()
    elif opcode in ("alloca", "load", "getelementptr"):
        instruction.type = line.type()
        while line.accept(",") and not re.match("align|!", line.peek()):
            operands.append(line.typed_operand())
        if opcode == "alloca" and operands:
            raise FlowError("arrays need a constant length")
    elif opcode in ("store", "select"):
        operands += [line.typed_operand() for _ in range(2 if opcode == "store" else 3)]
    elif opcode == "extractvalue":
        type_ = line.type()
        operands.append(line.operand(type_))
        line.skip_past(",")
        instruction.type, instruction.offset = member(type_, int(line.take()))
    elif opcode == "call":
        _read_call(line, instruction)
    else:
        _read_control(line, instruction)


def _read_call(line: _Line, instruction: Instruction) -> None:
    instruction.type = line.type()
    if line.peek() == "(":
        line.skip_past(")")
    instruction.detail = line.take()
    if not instruction.detail.startswith("@"):
        raise FlowError("calls through pointers are not supported")
    line.skip_past("(")
    while not line.accept(")"):
        instruction.operands.append(line.typed_operand())
        line.accept(",")


def _read_control(line: _Line, instruction: Instruction) -> None:
    opcode, operands = instruction.opcode, instruction.operands
    if opcode == "phi":
        type_ = line.type()
        while line.accept("["):
            operands.append(line.operand(type_))
            line.skip_past(",")
            instruction.labels.append(line.take())
            line.skip_past("]")
            line.accept(",")
    elif opcode in ("br", "switch"):
        while line.peek() and not line.peek().startswith("!"):
            if line.accept("label"):
                instruction.labels.append(line.take())
            elif not (line.accept(",") or line.accept("[") or line.accept("]")):
                operands.append(line.typed_operand())
    elif opcode == "ret":
        if line.peek() != "void":
            operands.append(line.typed_operand())
    elif opcode in ("ptrtoint", "inttoptr"):
        raise FlowError("pointers cannot be turned into integers, or back")
    elif _FLOATS.intersection(line.tokens):
        raise FlowError("floating-point types are not supported")
    elif opcode != "unreachable":
        raise FlowError(f"the operation '{opcode}' is not supported")

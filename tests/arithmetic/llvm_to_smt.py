"""Turns a branch-free LLVM function of integers into SMT-LIB definitions."""

BINARY = {name: f"bv{name}" for name in ("add", "sub", "and", "or", "xor", "shl", "lshr", "ashr")}
PREDICATES = {"eq": "=", "ne": "distinct"}


def width(value):
    return value.type.type_width


def term(value):

    if value.is_constant:
        return number(value.get_constant_value(), width(value))
    return f"|%{value.name}|"


def number(value, bits):
    return f"(_ bv{value % (1 << bits)} {bits})"


def expression(instruction):
    operands, bits = list(instruction.operands), width(instruction)
    terms = " ".join(map(term, operands))
    match instruction.opcode:
        case opcode if opcode in BINARY:
            return f"({BINARY[opcode]} {terms})"
        case "icmp":
            words = str(instruction).replace("samesign", "").split()
            predicate = words[words.index("icmp") + 1]
            return f"(ite ({PREDICATES.get(predicate, 'bv' + predicate)} {terms}) #b1 #b0)"
        case "select":
            return f"(ite (= {term(operands[0])} #b1) {term(operands[1])} {term(operands[2])})"
        case "zext":
            return f"((_ zero_extend {bits - width(operands[0])}) {terms})"
        case "sext":
            return f"((_ sign_extend {bits - width(operands[0])}) {terms})"
        case "trunc":
            return f"((_ extract {bits - 1} 0) {terms})"
    raise NotImplementedError(str(instruction))


def definitions(function):
    """Declares each argument under its own name, and defines `result`."""
    lines = []

    def define(name, value, body):
        lines.append(f"(define-fun {name} () (_ BitVec {width(value)}) {body})")

    for argument in function.arguments:
        lines.append(f"(declare-const {argument.name} (_ BitVec {width(argument)}))")
        define(term(argument), argument, argument.name)
    (block,) = function.blocks
    *instructions, ending = block.instructions
    for index, instruction in enumerate(instructions):
        instruction.name = f"v{index}"
        define(term(instruction), instruction, expression(instruction))
    (result,) = ending.operands
    define("result", result, term(result))
    return "\n".join(lines)

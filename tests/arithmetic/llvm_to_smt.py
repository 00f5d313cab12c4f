"""Turns a loop-free LLVM function of integers into SMT-LIB definitions."""

import re
from collections import defaultdict
from itertools import chain

BINARY = {
    name: f"bv{name}" for name in ("add", "mul", "sub", "and", "or", "xor", "shl", "lshr", "ashr")
}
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


def exits(ending):
    """Each block that a jump may go to, with the condition."""
    match ending.opcode, list(ending.operands):
        case "br", [target]:
            return [(target, "true")]
        case "switch", [value, default, *targets]:
            labels = re.findall(r"i\d+ (-?\d+), label", str(ending))  # they are no operands
            tests = [f"(= {term(value)} {number(int(label), width(value))})" for label in labels]
            otherwise = f"(not (or false {' '.join(tests)}))"
            return [*zip(targets, tests, strict=True), (default, otherwise)]
    raise NotImplementedError(str(ending))


def chosen(phi, edges):
    """The operand of the edge that was taken."""
    (_, first), *others = zip(phi.incoming_blocks, phi.operands, strict=True)
    body = term(first)
    for source, value in others:
        body = f"(ite (or false {' '.join(edges[source.name])}) {term(value)} {body})"
    return body


def definitions(function):
    """Declares each argument under its own name, and defines `result`."""
    lines = []
    edges = defaultdict(lambda: defaultdict(list))  # target, source: when that edge is taken

    def define(name, value, body):
        lines.append(f"(define-fun {name} () (_ BitVec {width(value)}) {body})")

    for argument in function.arguments:
        lines.append(f"(declare-const {argument.name} (_ BitVec {width(argument)}))")
        define(term(argument), argument, argument.name)
    for block in function.blocks:
        entries = edges[block.name]
        *instructions, ending = block.instructions
        for instruction in instructions:
            instruction.name = f"v{len(lines)}"
            is_phi = instruction.opcode == "phi"
            body = chosen(instruction, entries) if is_phi else expression(instruction)
            define(term(instruction), instruction, body)
        if ending.opcode == "ret":
            (result,) = ending.operands
            define("result", result, term(result))
            continue
        reached = f"(or false {' '.join(chain(*entries.values())) or 'true'})"
        for target, condition in exits(ending):
            edges[target.name][block.name].append(f"(and {reached} {condition})")
    return "\n".join(lines)

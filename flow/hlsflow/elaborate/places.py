"""Pointer arithmetic, and which element of which array a pointer then names.

A subscript stays within its own dimension. A pointer that has been moved may also run on into the
next row, which C++ leaves undefined and programs do nonetheless.
"""

from dataclasses import replace
from math import prod

from ..errors import FlowError
from ..front.layout import Dimension, Leaf, leaves
from ..graph import Op, Value, as_int, constant, sign_extend, unsigned_width
from .context import Context
from .variables import INDEX_BITS, Target, Variable

Terms = dict[int, Value]  # the variable part of each dimension's index, by the dimension's place


def moved(context: Context, target: Target, stride: int, index: Value, roams: bool) -> Target:
    """The place `index` elements of `stride` bytes further on."""
    index, indices = sign_extend(index, INDEX_BITS), dict(target.indices)
    number, before = as_int(index), indices.get(stride)
    if roams and number is None and not before and _counts_back(context, target, stride, index):
        target, before = replace(target, offset=target.offset - stride), constant(1, INDEX_BITS)
    if roams and number != 0:
        target = replace(target, roaming=target.roaming | {stride})
    if number is not None and not (before and index[-1]):
        return replace(target, offset=target.offset + stride * (number - (index[-1] << INDEX_BITS)))
    indices[stride] = context.add(before, index) if before else index
    return replace(target, indices=tuple(indices.items()))


def _counts_back(context: Context, target: Target, stride: int, index: Value) -> bool:
    """Whether the target is the end of an array, and not the start of whatever follows it."""
    variable, offset = target.variable, target.offset
    last = next(leaves(variable.type, offset - stride, offset), None)
    ends_here = last and any(
        dim.stride == stride and dim.position == dim.length - 1 for dim in last.dimensions
    )
    if variable.bus or not last or not ends_here:
        return False
    following = next(leaves(variable.type, offset, offset + 1), None)
    if following is None or all(dim.stride != stride for dim in following.dimensions):
        return True
    if not index[-1]:
        return False
    minuend = _minuend(context, index)
    if index[-1] == 1 or (minuend and minuend[-1] == 1):
        return True
    is_one_block = last.field == following.field and not _is_banked(variable, last)
    if not is_one_block and (stride in target.roaming or (minuend and as_int(minuend) == 0)):
        raise FlowError(
            f"this pointer lies between two arrays of '{variable.name}', and its index may be"
            " negative: subscript one of them"
        )
    return False


def _minuend(context: Context, index: Value) -> Value:
    """Empty unless the index is a difference."""
    sums = context.sums.items()
    return next(
        (a for value, (op, a, _) in sums if op is Op.SUB and value[:INDEX_BITS] == index), ()
    )


def _is_banked(variable: Variable, leaf: Leaf, dimensions: slice = slice(None)) -> bool:
    is_ram = not variable.in_registers and variable.kind != "constant"
    return is_ram and any(variable.partitions(leaf)[dimensions])


def check_inside(target: Target, size: int) -> None:
    """Beyond a whole array nothing is defined, so a constant place there is never really used."""
    variable = target.variable
    if 0 <= target.offset <= variable.type.size - size:
        return
    if variable.is_partial_copy:
        raise FlowError(
            f"'{variable.name}' reaches beyond the element that this function was given:"
            " pass the array and an index, or inline the function"
        )
    if target.indices:
        raise _outside(target)


def _outside(target: Target) -> FlowError:
    return FlowError(
        f"this index steps outside an array of '{target.variable.name}':"
        " subscript the array itself, with its own element type"
    )


def locate(context: Context, target: Target, leaf: Leaf) -> tuple[Leaf, Terms]:
    """The leaf's dimensions as this access sees them, and what it adds to their positions."""
    terms: Terms = {}
    for stride, index in target.indices:
        places = [i for i, dim in enumerate(leaf.dimensions) if dim.stride == stride]
        if not places:
            raise _outside(target)
        terms[max(places, key=lambda i: leaf.dimensions[i].length)] = index
    for place in sorted(terms, reverse=True):
        if place in terms and leaf.dimensions[place].stride in target.roaming:
            leaf, terms = _across_rows(context, target, leaf, terms, place)
    return leaf, terms


def _across_rows(
    context: Context, target: Target, leaf: Leaf, terms: Terms, place: int
) -> tuple[Leaf, Terms]:
    """Joins a dimension to the rows around it, unless its index stays in one."""
    dimensions, variable, top = list(leaf.dimensions), target.variable, place
    while top and dimensions[top - 1].stride == dimensions[top].stride * dimensions[top].length:
        top -= 1
    rows, row, index = dimensions[top : place + 1], dimensions[place], terms[place]
    length = prod(each.length for each in rows)
    if length == row.length or row.position + (1 << unsigned_width(index)) <= row.length:
        return leaf, terms
    if _is_banked(variable, leaf, slice(top, place + 1)):
        if any(2 * row.length <= bound <= length for bound in _bounds(context, index)):
            raise FlowError(
                f"this pointer runs across the rows of '{variable.name}', which is partitioned:"
                " give each dimension its own subscript"
            )
        return leaf, terms
    terms, build = dict(terms), context.build
    for above in range(top, place):
        if term := terms.pop(above, None):
            weight = constant(dimensions[above].stride // row.stride, INDEX_BITS)
            terms[place] = build.add(terms[place], build.multiply(term, weight))
        dimensions[above] = Dimension(row.stride * length, 1, 0)
    position = sum(each.stride * each.position for each in rows) // row.stride
    dimensions[place] = Dimension(row.stride, length, position)
    return leaf._replace(dimensions=tuple(dimensions)), terms


def _bounds(context: Context, index: Value) -> list[int]:
    """What the index's width, and the constants that it is compared with, say of its range."""
    limits = [
        (as_int(limit) or 0) + kind.endswith("le")
        for kind, value, limit in context.comparisons.values()
        if sign_extend(value, INDEX_BITS) == index
    ]
    return [1 << unsigned_width(index), *limits]

"""Which registers a function that is not inlined can reach through one of its parameters."""

from typing import NamedTuple

from ..errors import FlowError
from ..front.layout import Array, Scalar, Type
from .variables import Target


class Window(NamedTuple):
    type: Type
    anchor: int  # where in it the parameter points
    is_partial: bool  # pointer arithmetic could lead out of it, to elements that exist


def window_at(target: Target, referent_size: int | None) -> Window:
    """A reference reaches its object, and a bare pointer the whole array that it points into."""
    type_, offset, is_partial = target.variable.type, target.offset, target.variable.is_partial_copy
    varying = min((stride for stride, _ in target.indices), default=type_.size)
    while not isinstance(type_, Scalar):
        if type_.size <= varying:
            if referent_size is None and (offset == 0 or _is_element_start(type_, offset)):
                break
            if referent_size is not None and offset == 0 and type_.size <= referent_size:
                break
        if isinstance(type_, Array):
            offset %= type_.element.size
            type_, is_partial = type_.element, True
        else:
            index = max(i for i, start in enumerate(type_.offsets[:-1]) if start <= offset)
            inner, offset = type_.fields[index], offset - type_.offsets[index]
            type_, is_partial = inner, is_partial and inner.size == type_.size
    return Window(type_, offset, is_partial)


def _is_element_start(type_: Type, offset: int) -> bool:
    while isinstance(type_, Array):
        type_ = type_.element
        if offset % type_.size == 0:
            return True
    return False


def covering(a: Window, b: Window) -> Window:
    """One window for two calls of a shared instance, or for a pointer with two targets."""
    is_partial = a.is_partial or b.is_partial
    if is_partial and (a.type.size, a.anchor) != (b.type.size, b.anchor):
        return min((w for w in (a, b) if w.is_partial), key=lambda w: w.type.size)
    anchor, after = max(a.anchor, b.anchor), max(w.type.size - w.anchor for w in (a, b))
    for window in (a, b):
        if (window.anchor, window.type.size) == (anchor, anchor + after):
            return Window(window.type, anchor, is_partial)
    element = a.type.element if isinstance(a.type, Array) else a.type
    if anchor % element.size or after % element.size:
        raise FlowError("this parameter gets arrays of different shapes: inline the function")
    return Window(Array(element, (anchor + after) // element.size), anchor, is_partial)

"""LLVM's types, and where their scalars lie in memory."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple


@dataclass(frozen=True)
class Scalar:
    bits: int
    is_pointer: bool = False

    @cached_property
    def size(self) -> int:
        return 1 << max((self.bits - 1).bit_length() - 3, 0)

    @property
    def align(self) -> int:
        return self.size


@dataclass(frozen=True)
class Array:
    element: Type
    count: int

    @cached_property
    def size(self) -> int:
        return self.element.size * self.count

    @property
    def align(self) -> int:
        return self.element.align


@dataclass(frozen=True)
class Struct:
    fields: tuple[Type, ...]
    packed: bool = False

    @cached_property
    def align(self) -> int:
        return 1 if self.packed else max((field.align for field in self.fields), default=1)

    @cached_property
    def offsets(self) -> tuple[int, ...]:
        """Of each field, then of the end of the last."""
        offsets, end = [], 0
        for field in self.fields:
            offsets.append(end if self.packed else end + -end % field.align)
            end = offsets[-1] + field.size
        return (*offsets, end)

    @cached_property
    def size(self) -> int:
        return self.offsets[-1] + -self.offsets[-1] % self.align


Type = Scalar | Array | Struct
POINTER = Scalar(64, is_pointer=True)
VOID = Struct(())


class Dimension(NamedTuple):
    stride: int
    length: int
    position: int


class Leaf(NamedTuple):
    """A scalar inside an object, and the array dimensions above it, outermost first."""

    offset: int
    type: Scalar
    dimensions: tuple[Dimension, ...]

    @property
    def field(self) -> int:
        """The same scalar's offset in the first element of every array."""
        return self.offset - sum(dim.stride * dim.position for dim in self.dimensions)


def leaves(
    type_: Type, start: int, end: int, base: int = 0, above: tuple[Dimension, ...] = ()
) -> Iterator[Leaf]:
    """The scalars that overlap the bytes from `start` to `end`."""
    if base >= end or base + type_.size <= start:
        return
    if isinstance(type_, Scalar):
        yield Leaf(base, type_, above)
    elif isinstance(type_, Struct):
        for field, offset in zip(type_.fields, type_.offsets, strict=False):
            yield from leaves(field, start, end, base + offset, above)
    else:
        stride = type_.element.size
        last = min(type_.count, -(-(end - base) // stride))
        for index in range(max((start - base) // stride, 0), last):
            dimensions = (*above, Dimension(stride, type_.count, index))
            yield from leaves(type_.element, start, end, base + index * stride, dimensions)


def longest_array(type_: Type) -> int:
    """How many elements share one field, at most."""
    if isinstance(type_, Scalar):
        return 1
    if isinstance(type_, Array):
        return type_.count * longest_array(type_.element)
    return max((longest_array(field) for field in type_.fields), default=1)


def rank(type_: Type) -> int:
    return 1 + rank(type_.element) if isinstance(type_, Array) else 0

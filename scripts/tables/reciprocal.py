"""The tangents of 1/x from which the binary64 reciprocal starts."""

import math
from fractions import Fraction

from tables import cpp

INDEX_BITS = 8
OFFSET_BITS = 12
SCALE = 1 << 30


def tangent(index: int) -> tuple[int, int]:
    """Base and slope, rounded so that base - slope * offset stays below SCALE / x.

    x is any number in [1, 2) whose fraction starts with the bits of `index`, then of `offset`.
    """
    step = Fraction(1, 1 << (INDEX_BITS + OFFSET_BITS))
    start = 1 + Fraction(index, 1 << INDEX_BITS)
    middle = start + Fraction(1, 2 << INDEX_BITS)
    base = 2 / middle - (start + step) / middle**2
    return math.floor(SCALE * base), math.ceil(SCALE * step / middle**2)


def headers() -> dict[str, str]:
    bases, slopes = zip(*map(tangent, range(1 << INDEX_BITS)), strict=True)
    return cpp.header(
        "generated/reciprocal_table.hpp",
        cpp.array(
            "uint32_t",
            "kReciprocalBase",
            bases,
            "The tangent of 2^30 / x in the middle of each 256th of [1, 2): its first value.",
        ),
        cpp.array("uint16_t", "kReciprocalSlope", slopes, "How much it falls for each 2^-20 of x."),
    )

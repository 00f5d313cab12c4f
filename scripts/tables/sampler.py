"""SamplerZ's constants, and the logarithms with which sign_tree judges most trials."""

import math
from collections.abc import Callable

import mpmath

from tables import cpp
from tables.fft import binary64_bits

# The base sampler's reverse cumulative distribution, times 2^72 (specification, table 3.1).
CUMULATIVE = [
    3024686241123004913666,
    1564742784480091954050,
    636254429462080897535,
    199560484645026482916,
    47667343854657281903,
    8595902006365044063,
    1163297957344668388,
    117656387352093658,
    8867391802663976,
    496969357462633,
    20680885154299,
    638331848991,
    14602316184,
    247426747,
    3104126,
    28824,
    198,
    1,
]
# ApproxExp's polynomial, highest power first, times 2^63 (specification, algorithm 13).
EXPONENTIAL = [
    0x00000004741183A3,
    0x00000036548CFC06,
    0x0000024FDCBF140A,
    0x0000171D939DE045,
    0x0000D00CF58F6F84,
    0x000680681CF796E3,
    0x002D82D8305B0FEA,
    0x011111110E066FD0,
    0x0555555555070F00,
    0x155555555581FF00,
    0x400000000002B400,
    0x7FFFFFFFFFFF4800,
    0x8000000000000000,
]
SIGMA_MAX = "1.8205"
# At degrees 512 and 1024, as the reference rounds them.
SIGMA_MIN = [1.2778336969128337, 1.298280334344292]
COST_FRACTION_BITS = 14
WIDTH_INDEX_BITS = 10


def cost(value: mpmath.mpf) -> int:
    return int(mpmath.nint(value * 2**COST_FRACTION_BITS))


def byte_edge(j: int) -> int:
    """The cost at which 256 exp(-cost) rounds from j - 1 to j."""
    return cost(mpmath.log(mpmath.mpf(512) / (2 * j - 1)))


def first_where(holds: Callable[[float], bool], near: float) -> float:
    """The least binary64 value at which a rising condition holds."""
    while holds(near):
        near = math.nextafter(near, 0)
    while not holds(near):
        near = math.nextafter(near, math.inf)
    return near


def too_narrow(sigma_min: float) -> float:
    return first_where(lambda inverse: inverse * sigma_min >= 1, 1 / sigma_min)


def constant(name: str, value: float, comment: str) -> str:
    return f"// {comment}\nconstexpr uint64_t {name} = 0x{binary64_bits(value):016X}U;\n"


def exact_constants(base_scale: float) -> list[str]:
    widest = first_where(lambda inverse: inverse * inverse / 2 >= base_scale, 1 / float(SIGMA_MAX))
    return [
        cpp.array(
            "uint8_t",
            "kCumulativeHigh",
            [bound >> 64 for bound in CUMULATIVE],
            "The base sampler's distribution (specification, table 3.1): the top 8 of 72 bits.",
        ),
        cpp.array("uint64_t", "kCumulativeLow", [b % 2**64 for b in CUMULATIVE], "The other 64."),
        cpp.array(
            "uint64_t", "kExponential", EXPONENTIAL, "ApproxExp (specification, algorithm 13)."
        ),
        cpp.array(
            "uint64_t",
            "kBaseCreditBits",
            [binary64_bits(z0 * z0 * base_scale) for z0 in range(32)],
            "z0^2 / (2 sigma_max^2), rounded as the reference's product is.",
        ),
        cpp.array(
            "uint64_t",
            "kLn2MultipleBits",
            [binary64_bits(s * float(mpmath.log(2))) for s in range(256)],
            "s ln 2, rounded as the reference's product is.",
        ),
        constant("kInverseLn2Bits", float(1 / mpmath.log(2)), "1 / ln 2"),
        constant("kWidestLeafBits", widest, "The least 1 / sigma with sigma <= sigma_max."),
        cpp.array(
            "uint64_t",
            "kSigmaMinBits",
            [binary64_bits(sigma) for sigma in SIGMA_MIN],
            "sigma_min at degrees 512 and 1024.",
        ),
        cpp.array(
            "uint64_t",
            "kTooNarrowLeafBits",
            [binary64_bits(too_narrow(sigma)) for sigma in SIGMA_MIN],
            "The least 1 / sigma at which sigma_min / sigma rounds to 1, at each degree.",
        ),
    ]


def approximate_constants(base_scale: float) -> list[str]:
    cells = 1 << WIDTH_INDEX_BITS
    return [
        f"// Costs are natural logarithms with this many bits after the point.\n"
        f"constexpr int kCostFractionBits = {COST_FRACTION_BITS};\n"
        f"constexpr int kWidthIndexBits = {WIDTH_INDEX_BITS};\n",
        cpp.array("uint16_t", "kSquares", [z * z for z in range(32)], "z^2"),
        cpp.array(
            "uint32_t",
            "kBaseCredit",
            [cost(mpmath.mpf(base_scale) * z * z) for z in range(32)],
            "z^2 / (2 sigma_max^2)",
        ),
        cpp.array(
            "uint16_t",
            "kLogSigma",
            [cost(mpmath.log(mpmath.mpf(4 * cells) / (2 * (cells + i) + 1))) for i in range(cells)],
            "ln sigma, by the first fraction bits of 1 / sigma in [1/2, 1), at mid-cell.",
        ),
        cpp.array(
            "uint16_t",
            "kLogSigmaMin",
            [cost(mpmath.log(sigma)) for sigma in SIGMA_MIN],
            "ln sigma_min at each degree.",
        ),
        cpp.array(
            "uint32_t",
            "kInnerEdge",
            [byte_edge((byte + 1) % 256 + 1) for byte in range(256)],
            "E(byte + 2), where E(j) = ln(256 / (j - 1/2)) and j wraps into 1..256.",
        ),
        cpp.array(
            "uint32_t",
            "kOuterEdge",
            [byte_edge((byte - 1) % 256 + 1) for byte in range(256)],
            "E(byte), likewise.",
        ),
    ]


def headers() -> dict[str, str]:
    with mpmath.workprec(160):
        base_scale = float(1 / (2 * mpmath.mpf(SIGMA_MAX) ** 2))
        declarations = exact_constants(base_scale) + approximate_constants(base_scale)
    return cpp.header("generated/sampler_tables.hpp", *declarations)

"""The roots of unity of Falcon's FFT, correctly rounded."""

import struct

import mpmath

from tables import cpp

LOG_COUNT = 10


def binary64_bits(value: float) -> int:
    return int.from_bytes(struct.pack("<d", value), "little")


def roots() -> list[complex]:
    """Entry k is exp(i pi rev(k) / 1024), where rev reverses ten bits."""
    table = [0j, complex(-0.0, 1.0)]  # as the reference has them; entry 0 is never used
    with mpmath.workprec(160):
        for k in range(2, 1 << LOG_COUNT):
            turn = mpmath.mpf(int(f"{k:0{LOG_COUNT}b}"[::-1], 2)) / (1 << LOG_COUNT)
            table.append(complex(float(mpmath.cospi(turn)), float(mpmath.sinpi(turn))))
    return table


def headers() -> dict[str, str]:
    table = roots()
    formula = "(pi rev(k) / 1024) as binary64, where rev reverses ten bits. Entry 0 is unused."
    return cpp.header(
        "generated/fft_roots.hpp",
        cpp.array("uint64_t", "kRootRe", [binary64_bits(w.real) for w in table], "cos" + formula),
        cpp.array("uint64_t", "kRootIm", [binary64_bits(w.imag) for w in table], "sin" + formula),
    )

"""Keccak-f[1600]'s round constants and rotation offsets (FIPS 202, sections 3.2.2 and 3.2.5)."""

from . import cpp

ROUNDS = 24


def round_constants() -> list[int]:
    """Bit 2^j - 1 of each constant is the next output of the LFSR x^8 + x^6 + x^5 + x^4 + 1."""
    register = 1
    constants = [0] * ROUNDS
    for index in range(ROUNDS):
        for j in range(7):
            constants[index] |= (register & 1) << (2**j - 1)
            register = (register << 1) ^ (0x171 if register & 0x80 else 0)
    return constants


def rotations() -> list[int]:
    """The triangular numbers, along the orbit of lane (1, 0) under (x, y) -> (y, 2x + 3y)."""
    offsets = [0] * 25
    x, y = 1, 0
    for t in range(24):
        offsets[x + 5 * y] = (t + 1) * (t + 2) // 2 % 64
        x, y = y, (2 * x + 3 * y) % 5
    return offsets


def headers() -> dict[str, str]:
    return cpp.header(
        "generated/keccak_tables.hpp",
        cpp.array("uint64_t", "kKeccakRoundConstants", round_constants(), "Iota, by round."),
        cpp.array("uint8_t", "kKeccakRotations", rotations(), "Rho, for lane x + 5y."),
    )

"""Roots of unity modulo q for the number-theoretic transform."""

from . import cpp

Q = 12289
LOG_N = 10


def roots() -> list[int]:
    n = 1 << LOG_N
    psi = next(x for x in range(2, Q) if pow(x, n, Q) == Q - 1)
    return [pow(psi, int(f"{i:0{LOG_N}b}"[::-1], 2), Q) for i in range(n)]


def headers() -> dict[str, str]:
    comment = "psi^bitreverse(i) mod q, where psi is the least root of x^1024 + 1."
    return cpp.header(
        "generated/ntt_tables.hpp", cpp.array("uint16_t", "kNttRoots", roots(), comment)
    )

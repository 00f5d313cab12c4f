"""The passes of expand_sk's pipelines. basis.hpp and small_datapath.hpp in hls/expand_sk/ say what
they compute, and what each field means.
"""

from itertools import accumulate
from typing import NamedTuple

from tables import cpp
from tables.cpp import Field

# The working memory holds the basis from point 0, then two areas that the levels take turns in.
AREAS = (2048, 3072)
NO_BIT = 10  # above every count, so that the addresses simply follow the count


class Polynomial(cpp.Code):
    """The factors of a product differ in one bit of their place, so they lie in different banks."""

    SMALL_F = "f"
    SMALL_G = "g"
    BIG_F = "F"
    BIG_G = "G"


SMALL_F, SMALL_G, BIG_F, BIG_G = Polynomial


class Kind(cpp.Code):
    FFT = "first + second * root, first - second * root"
    PRODUCT = "stored = second * conjugate(first)"
    ADD_PRODUCT = "stored + second * conjugate(first), to `stored` and to the first target"
    ROOT_LDL = (
        "d00, d11, and l10 for the tree, of g01 = first, g00 = second, g11 = stored",
        "is_ldl",
    )
    SPLIT_LDL = "the same, of g00 = g11 and g01 split from first and second", "is_ldl"


class BasisRun(cpp.Code):
    FIRST_ROW = "the FFTs of g and f, and g00"
    ONLY_BIG_F = "the FFT of F, and nothing of the Gram matrix"
    WITH_BIG_G = "the FFT of G, g01 and g11"


BASIS_PASS = cpp.Layout(
    "BasisPass",
    32,
    word=[
        Field("first", 4, "places count in halves of polynomials"),
        Field("second", 4),
        Field("out", 4),
        Field("roots", 10, "of a stage of the FFT; with 0, `out` is in the Gram matrix"),
        Field("adds", 1, "second * conjugate(first) is that entry's second term"),
        Field("converts", 1, "the operands are still integers"),
    ],
)


class Pass(NamedTuple):
    kind: int
    length: int
    source: int
    source_bit: int
    source_partner: int
    target: int
    target_bit: int
    target_partner: int
    roots: int = 0


def fft(logn: int, first: int, polynomials: int) -> list[Pass]:
    points = 1 << (logn - 1)
    passes = []
    for bit in reversed(range(logn - 1)):
        place = (first * points, bit, 1 << bit)
        passes.append(Pass(Kind.FFT, polynomials * points // 2, *place, *place, points >> bit))
    return passes


def gram(logn: int) -> list[Pass]:
    """Leaves g01 and g00 interleaved in the first area, and g11 as the stored sum."""
    points = 1 << (logn - 1)
    # Only a pass's first target means anything here. The second goes to the other area, and for
    # g11 both do.
    entries = [
        (AREAS[0], AREAS[0] ^ AREAS[1], [(BIG_G, SMALL_G), (BIG_F, SMALL_F)]),
        (AREAS[0] + 1, AREAS[0] ^ AREAS[1], [(SMALL_G, SMALL_G), (SMALL_F, SMALL_F)]),
        (AREAS[1], 1, [(BIG_G, BIG_G), (BIG_F, BIG_F)]),
    ]
    passes = []
    for place, partner, terms in entries:
        for kind, (adjoint, plain) in zip((Kind.PRODUCT, Kind.ADD_PRODUCT), terms, strict=True):
            source = (adjoint * points, NO_BIT, (adjoint ^ plain) * points)
            passes.append(Pass(kind, points, *source, place, 0, partner))
    return passes


def ffldl(logn: int) -> list[Pass]:
    """A level's nodes lie side by side, each of 2^height points, and so do their children."""
    points = 1 << (logn - 1)
    passes = []
    for level, height in enumerate(reversed(range(logn))):
        kind = Kind.SPLIT_LDL if level else Kind.ROOT_LDL
        source = (AREAS[level % 2], 0, 1)
        target = (AREAS[1 - level % 2], height, 1 << height)
        passes.append(Pass(kind, points, *source, *target, 2 << height if level else 0))
    return passes


def schedule(logn: int) -> list[Pass]:
    return fft(logn, SMALL_F, 3) + fft(logn, BIG_G, 1) + gram(logn) + ffldl(logn)


def basis_pass(first: int, second: int, out: int, roots: int = 0, adds: bool = False) -> int:
    places = {"first": first, "second": second, "out": out}
    return BASIS_PASS.pack(**places, roots=roots, adds=adds, converts=roots == 2)[0]


def basis_runs(logn: int) -> list[list[int]]:
    """The two lanes' passes for each BasisRun, and an empty run that pads them to four."""

    def half(polynomial: int, stages_done: int) -> int:
        return 2 * (polynomial + 4 * (stages_done % 2))

    def transform(polynomial: int) -> list[int]:
        places = [half(polynomial, done) for done in range(logn)]
        return [
            basis_pass(places[s], places[s] + 1, places[s + 1], 2 << s) for s in range(logn - 1)
        ]

    def entry(index: int, *terms: tuple[int, int]) -> list[int]:
        return [
            basis_pass(half(a, logn - 1) + h, half(b, logn - 1) + h, 2 * index + h, adds=term > 0)
            for term, (a, b) in enumerate(terms)
            for h in (0, 1)
        ]

    g00 = entry(0, (SMALL_G, SMALL_G), (SMALL_F, SMALL_F))
    g01 = entry(1, (BIG_G, SMALL_G), (BIG_F, SMALL_F))
    g11 = entry(2, (BIG_G, BIG_G), (BIG_F, BIG_F))
    return [
        transform(SMALL_G) + transform(SMALL_F) + g00,
        transform(BIG_F),
        transform(BIG_G) + g01 + g11,
        [],
    ]


def headers() -> dict[str, str]:
    passes = schedule(9) + schedule(10)
    starts = [0, len(schedule(9)), len(passes)]
    runs = basis_runs(9) + basis_runs(10)
    edges = list(accumulate(map(len, runs), initial=0))
    words = [word for run in runs for word in run]
    return cpp.header(
        "generated/expand_passes.hpp",
        cpp.namespace(
            "expand",
            Polynomial.declaration(),
            Kind.declaration(),
            BasisRun.declaration(),
            BASIS_PASS.declaration("basis_pass"),
        ),
        cpp.array("uint32_t", "kBasisPasses", words + [0] * (128 - len(words)), "See BasisPass."),
        cpp.array(
            "uint8_t", "kBasisRunStart", edges[:-1], "Of each run; from 4 on at degree 1024."
        ),
        cpp.array("uint8_t", "kBasisRunEnd", edges[1:], "The pass after its last."),
        cpp.array(
            "uint8_t",
            "kExpandPassesStart",
            starts,
            "Where the passes of degree 512 and of degree 1024 start, and where they end.",
        ),
        *(
            cpp.array(
                "uint16_t",
                "kExpandPass" + field.title().replace("_", ""),
                [int(value) for value in column],
                f"Pass::{field}",
            )
            for field, column in zip(Pass._fields, zip(*passes, strict=True), strict=True)
        ),
    )

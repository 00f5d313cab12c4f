"""Key generation's tables: the Gaussian, and the steps that test a candidate and solve for F, G."""

import enum
import functools
import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass, fields
from decimal import Decimal, localcontext

from tables import cpp

Q = 12289
WORD_BITS = 31

# Measured constants of the reference (keygen.c, 2021-11-01), by depth. They have no formula, and
# they decide which candidates fail: the words of f, the words of F before its reduction, and the
# mean and the deviation of f's length in bits.
BASIS_WORDS = (1, 1, 2, 2, 4, 7, 14, 27, 53, 106, 209)
LIFTED_WORDS = (2, 2, 5, 7, 12, 21, 40, 78, 157, 308)
BASIS_BITS_MEAN = (4, 11, 24, 50, 102, 202, 401, 794, 1577, 3138)
BASIS_BITS_DEVIATION = (0, 1, 1, 1, 1, 2, 4, 5, 8, 13)
BITS_PER_ROUND = 25
FLOAT_WORDS = 10

NO_LIMIT = 1 << (WORD_BITS - 1)
SOLUTION_LIMIT = 127
# The estimate and the reference's norm differ by a few thousand roundings of 2^-53 at most.
ESTIMATE_LIMIT = 1.17**2 / Q * (1 + 2**-20)

# The store holds F, G, then f and g of each depth. Scratch takes the place of depths 2 and up
# once they are solved.
SOLUTION_WORDS = max((1024 >> depth) * words for depth, words in enumerate(LIFTED_WORDS) if depth)
# It makes the distance within a pair of polynomials odd, as two banks need.
PAIR_GAP = 1
BIG_F, BIG_G = 0, SOLUTION_WORDS + PAIR_GAP
BASIS = BIG_G + SOLUTION_WORDS


class Op(enum.IntEnum):
    """hls/keygen/step.hpp says what each does."""

    FETCH_LEFT = 0
    FETCH_RIGHT = 1
    CONVOLVE = 2
    BEZOUT = 3
    TO_FLOAT = 4
    TO_FACTOR = 5
    TO_INTEGER = 6
    INVERT = 7
    CHECK_NORM = 8
    REPEAT = 9
    ACCEPT = 10
    FFT = 11
    INVERSE_FFT = 12
    ADD = 13
    SUBTRACT = 14
    MULTIPLY = 15
    MULTIPLY_ADJOINT = 16
    Q_TIMES_ADJOINT = 17


class Flag(enum.IntFlag):
    PAIR = 1
    PER_ROUND = 2
    ALTERNATE = 4
    SECOND_SLOT = 8
    ACCUMULATE = 16
    MINUS_Q = 32


class Task(cpp.Code):
    """Each degree has a list of steps for each. They take f and g from the store."""

    ESTIMATE_NORM = "rejects an orthogonalised norm that is clearly too long"
    TEST_NORM = "the same, as the reference rounds it"
    SOLVE = "leaves F and G in the store"
    CHECK_EQUATION = "after that, rejects unless f G - g F = q"
    CONFIRM_NORM = "after that, the estimate again, which only a fault can fail"


PLAIN = Flag(0)
SLOTS = (PLAIN, Flag.SECOND_SLOT)


@dataclass(frozen=True)
class Step:
    op: Op
    logn: int = 0
    source: int = 0
    second: int = 0
    target: int = 0
    words: int = 0
    flags: Flag = PLAIN
    limit: int = 0


@dataclass(frozen=True)
class Round:
    words: int
    word_shift: int
    bit_shift: int
    exponent: int
    last: bool


@dataclass(frozen=True)
class Poly:
    """A polynomial in the store: word w of coefficient i is at address + w * n + i."""

    address: int
    logn: int
    words: int

    @property
    def end(self) -> int:
        return self.address + (self.words << self.logn)

    def partner(self) -> "Poly":
        """The second of a pair. The deepest level's integers are never taken as one."""
        return Poly(self.end + (PAIR_GAP if self.logn else 0), self.logn, self.words)


def gaussian_table() -> list[int]:
    with localcontext(prec=60):
        variance = Decimal("1.17") ** 2 * Q / 2048
        weights = [(-Decimal(x * x) / (2 * variance)).exp() for x in range(1, 64)]
        positive = sum(weights)
        tails = [sum(weights[k:]) / positive for k in range(1, 26)]
        return [round(Decimal(chance) * 2**63) for chance in (1 / (1 + 2 * positive), *tails)]


@functools.cache
def primes() -> list[int]:
    """The reference's moduli: the primes below 2^31 that are 1 modulo 2048, largest first."""
    found: list[int] = []
    candidate = (1 << WORD_BITS) + 1
    while len(found) < max(LIFTED_WORDS):
        candidate -= 2048
        if all(candidate % divisor for divisor in range(3, math.isqrt(candidate) + 1, 2)):
            found.append(candidate)
    return found


def residue_limit(words: int) -> int:
    """The top word past which the reference's residues wrap round, which ruins the solution."""
    return math.prod(primes()[:words]) // 2 >> WORD_BITS * (words - 1)


def rounds_at(depth: int) -> list[Round]:
    """Babai's reduction takes 25 bits a round off F, whose length follows a fixed schedule."""
    margin = 6 * BASIS_BITS_DEVIATION[depth]
    words = LIFTED_WORDS[depth]
    first_scale = WORD_BITS * words - (BASIS_BITS_MEAN[depth] - margin)
    rounds = []
    for scale in (*range(first_scale, 0, -BITS_PER_ROUND), 0):
        unconverted = max(words, FLOAT_WORDS) - max(BASIS_WORDS[depth], FLOAT_WORDS)
        exponent = WORD_BITS * unconverted - scale
        rounds.append(Round(words, scale // WORD_BITS, scale % WORD_BITS, exponent, scale == 0))
        words = words_after(depth, rounds[-1])
    return rounds


def words_after(depth: int, done: Round) -> int:
    basis_bits = BASIS_BITS_MEAN[depth] + 6 * BASIS_BITS_DEVIATION[depth]
    bits = WORD_BITS * done.word_shift + done.bit_shift + basis_bits + 10
    return done.words - 1 if WORD_BITS * (done.words - 1) >= bits else done.words


class Program:
    """Appends the steps of one degree. Spectra are numbered in polynomials of the current size."""

    def __init__(self, logn: int, steps: list[Step]) -> None:
        self.steps = steps
        self.logn = logn
        self.bases: list[tuple[Poly, Poly]] = []
        address = BASIS
        for depth in range(logn + 1):
            f = Poly(address, logn - depth, BASIS_WORDS[depth])
            g = f.partner()
            self.bases.append((f, g))
            address = g.end
        self.scratch = self.bases[2][0].address

    def solve(self) -> None:
        for depth in range(self.logn):
            if BASIS_WORDS[depth] == 1:
                self.field_norms_by_fft(depth)
                continue
            for poly, norm in zip(self.bases[depth], self.bases[depth + 1], strict=True):
                self.field_norm(poly, norm)
        words = self.bezout()
        for depth in range(self.logn - 1, 1, -1):
            self.lift(depth, words, LIFTED_WORDS[depth], residue_limit(LIFTED_WORDS[depth]))
            words = self.reduce_in_rounds(depth)
        self.lift(1, words, LIFTED_WORDS[1], residue_limit(LIFTED_WORDS[1]))
        self.reduce_in_floats()
        self.lift_by_fft()
        self.reduce_in_integers()

    def fetch(
        self, op: Op, poly: Poly, flags: Flag = PLAIN, first: int = 0, negate: bool = False
    ) -> None:
        n = 1 << poly.logn
        start = (first + n * negate) % (2 * n)
        self.steps.append(Step(op, poly.logn, poly.address, start, 0, poly.words, flags))

    def convolve(
        self, target: Poly, flags: Flag = PLAIN, limit: int = NO_LIMIT, distance: int = 0
    ) -> None:
        """With a `distance`, the product with the second right operand goes that much further."""
        logn = target.logn - (Flag.ALTERNATE in flags)
        flags |= Flag.PAIR if distance else PLAIN
        self.steps.append(
            Step(Op.CONVOLVE, logn, 0, distance, target.address, target.words, flags, limit)
        )

    def to_float(self, poly: Poly, spectrum: int, second: int = 0, flags: Flag = PLAIN) -> None:
        logn = poly.logn - (Flag.ALTERNATE in flags)
        point = spectrum << logn >> 1
        self.steps.append(Step(Op.TO_FLOAT, logn, poly.address, second, point, poly.words, flags))

    def to_integer(
        self, spectrum: int, poly: Poly, flags: Flag = PLAIN, limit: int = NO_LIMIT
    ) -> None:
        logn = poly.logn - (Flag.ALTERNATE in flags)
        point = spectrum << logn >> 1
        self.steps.append(
            Step(Op.TO_INTEGER, logn, point, 0, poly.address, poly.words, flags, limit)
        )

    def floats(self, op: Op, logn: int, target: int, *operands: int, flags: Flag = PLAIN) -> None:
        """Without operands, it works in place."""
        if op in (Op.FFT, Op.INVERSE_FFT) and logn == 1:
            return  # one point is its own transform
        spectra = operands or (target,)
        points = (spectrum << logn >> 1 for spectrum in (spectra[0], spectra[-1], target))
        first, second, result = points
        self.steps.append(Step(op, logn, first, second, result, flags=flags))

    def transform(self, polys: tuple[Poly, Poly], spectrum: int, flags: Flag = PLAIN) -> None:
        self.to_float(polys[0], spectrum, polys[1].address, flags | Flag.PAIR)
        self.floats(Op.FFT, polys[0].logn, spectrum, flags=Flag.PAIR)

    def transform_halves(
        self, polys: Sequence[Poly], spectrum: int, first: int = 0, negate: bool = False
    ) -> None:
        """Every second coefficient of two polynomials of one word, as `fetch` takes them."""
        n = 1 << polys[0].logn
        for index, poly in enumerate(polys):
            self.to_float(poly, spectrum + index, (first + n * negate) % (2 * n), Flag.ALTERNATE)
        self.floats(Op.FFT, polys[0].logn - 1, spectrum, flags=Flag.PAIR)

    def load_basis(self, depth: int, spectrum: int) -> None:
        """Leaves f, g and 1 / (f f* + g g*) in three spectra, and uses a fourth."""
        self.transform(self.bases[depth], spectrum)
        self.invert_gram(depth, spectrum)

    def invert_gram(self, depth: int, spectrum: int) -> None:
        logn, inverse = self.logn - depth, spectrum + 2
        self.floats(Op.MULTIPLY_ADJOINT, logn, inverse, spectrum, spectrum, flags=Flag.PAIR)
        self.floats(Op.ADD, logn, inverse, inverse, inverse + 1)
        self.floats(Op.INVERT, logn, inverse)

    def solution(self, depth: int, words: int) -> tuple[Poly, Poly]:
        return Poly(BIG_F, self.logn - depth, words), Poly(BIG_G, self.logn - depth, words)

    def estimate_orthogonalised_norm(self) -> None:
        """Rejects, in half the time, only what the test below would."""
        self.load_basis(0, 0)
        self.floats(Op.CHECK_NORM, self.logn, 2)

    def test_orthogonalised_norm(self) -> None:
        self.floats(Op.Q_TIMES_ADJOINT, self.logn, 0, flags=Flag.PAIR)
        self.floats(Op.MULTIPLY, self.logn, 0, 0, 2)
        self.floats(Op.MULTIPLY, self.logn, 1, 1, 2)
        self.floats(Op.INVERSE_FFT, self.logn, 0, flags=Flag.PAIR)
        self.floats(Op.CHECK_NORM, self.logn, 0, flags=Flag.PAIR)

    def field_norm(self, poly: Poly, norm: Poly) -> None:
        """With poly = even(x^2) + x odd(x^2), the norm is even^2 - x odd^2."""
        self.fetch(Op.FETCH_LEFT, poly, Flag.ALTERNATE)
        self.fetch(Op.FETCH_RIGHT, poly, Flag.ALTERNATE)
        self.convolve(norm)
        self.fetch(Op.FETCH_LEFT, poly, Flag.ALTERNATE, first=1)
        self.fetch(Op.FETCH_RIGHT, poly, Flag.ALTERNATE, first=-1, negate=True)
        self.convolve(norm, Flag.ACCUMULATE, residue_limit(norm.words))

    def field_norms_by_fft(self, depth: int) -> None:
        """f and g are shorter than 2^19 here: rounding is exact, and the norms fit their words."""
        logn, basis = self.logn - depth - 1, self.bases[depth]
        self.transform_halves(basis, 0)
        self.transform_halves(basis, 2, first=1)
        self.transform_halves(basis, 4, first=-1)
        self.floats(Op.MULTIPLY, logn, 0, flags=Flag.PAIR)
        self.floats(Op.MULTIPLY, logn, 2, 2, 4, flags=Flag.PAIR)
        self.floats(Op.SUBTRACT, logn, 0, 0, 2, flags=Flag.PAIR)
        self.floats(Op.INVERSE_FFT, logn, 0, flags=Flag.PAIR)
        for spectrum, norm in enumerate(self.bases[depth + 1]):
            self.to_integer(spectrum, norm)

    def bezout(self) -> int:
        f = self.bases[-1][0]
        # The bound for g <= f that HOL Light's Divstep library proves. One step makes g <= f.
        division_steps = math.ceil((9437 * WORD_BITS * f.words + 1) / 4096) + 1
        rounds = math.ceil(division_steps / WORD_BITS)
        self.steps.append(Step(Op.BEZOUT, source=f.address, second=rounds, words=f.words))
        return f.words

    def lift(self, depth: int, deeper_words: int, words: int, limit: int) -> None:
        """F = F'(x^2) g(-x) and G = G'(x^2) f(-x), even and odd coefficients apart."""
        deeper, lifted = self.solution(depth + 1, deeper_words), self.solution(depth, words)
        for old, new, other in zip(deeper, lifted, reversed(self.bases[depth]), strict=True):
            self.fetch(Op.FETCH_LEFT, old)
            for odd, slot in zip((False, True), SLOTS, strict=True):
                self.fetch(Op.FETCH_RIGHT, other, Flag.ALTERNATE | slot, first=odd, negate=odd)
            self.convolve(new, Flag.ALTERNATE, limit, distance=1)

    def lift_by_fft(self) -> None:
        """The lift to depth 0, modulo 2^31. `reduce_in_integers` bounds the error."""
        logn, others = self.logn - 1, self.bases[0][::-1]
        self.transform(self.solution(1, 1), 0)
        for odd in (False, True):
            self.transform_halves(others, 2, first=odd, negate=odd)
            self.floats(Op.MULTIPLY, logn, 2, 2, 0, flags=Flag.PAIR)
            self.floats(Op.INVERSE_FFT, logn, 2, flags=Flag.PAIR)
            for spectrum, new in enumerate(self.solution(0, 1), 2):
                self.to_integer(spectrum, Poly(new.address + odd, new.logn, 1), Flag.ALTERNATE)

    def quotient(self, depth: int, flags: Flag = PLAIN) -> None:
        """After load_basis(depth, 2): (F f* + G g*) / (f f* + g g*) in spectrum 5."""
        logn = self.logn - depth
        self.transform(self.solution(depth, LIFTED_WORDS[depth]), 0, flags)
        self.floats(Op.MULTIPLY_ADJOINT, logn, 5, 0, 2, flags=Flag.PAIR)
        self.floats(Op.ADD, logn, 5, 5, 6)
        self.floats(Op.MULTIPLY, logn, 5, 5, 4)
        self.floats(Op.INVERSE_FFT, logn, 5)

    def fetch_negated_basis(self, depth: int) -> None:
        for poly, slot in zip(self.bases[depth], SLOTS, strict=True):
            self.fetch(Op.FETCH_RIGHT, poly, slot, negate=True)

    def reduce_in_rounds(self, depth: int) -> int:
        """Returns the words that F and G keep."""
        self.load_basis(depth, 2)
        self.fetch_negated_basis(depth)
        start = len(self.steps)
        self.quotient(depth, Flag.PER_ROUND)
        self.floats(Op.TO_FACTOR, self.logn - depth, 5, flags=Flag.PER_ROUND)
        big_f, _ = self.solution(depth, 0)
        self.convolve(big_f, Flag.ACCUMULATE | Flag.PER_ROUND, distance=BIG_G - BIG_F)
        self.steps.append(Step(Op.REPEAT, target=start))
        return min(words_after(depth, rounds_at(depth)[-1]), BASIS_WORDS[depth])

    def reduce_in_floats(self) -> None:
        """Depth 1 takes one round, and subtracts in binary64 too."""
        logn = self.logn - 1
        factor = Poly(self.scratch, logn, 2)
        self.load_basis(1, 2)
        self.quotient(1)
        self.to_integer(5, factor)
        self.to_float(factor, 5)
        self.floats(Op.FFT, logn, 5)
        self.floats(Op.MULTIPLY, logn, 2, 2, 5)
        self.floats(Op.MULTIPLY, logn, 3, 3, 5)
        self.floats(Op.SUBTRACT, logn, 0, 0, 2, flags=Flag.PAIR)
        self.floats(Op.INVERSE_FFT, logn, 0, flags=Flag.PAIR)
        for spectrum, poly in enumerate(self.solution(1, 1)):
            self.to_integer(spectrum, poly)

    def reduce_in_integers(self) -> None:
        """Depth 0 takes one round, and the reference has only its division in binary64.

        Its other products go through the FFT here too, and are exact once rounded. Each has a word
        of 31 bits on one side and (f, g), no longer than 130, on the other. So Percival's bound
        ("Rapid multiplication modulo the sum and difference of highly composite numbers", 5.1)
        puts the error below 2^30 sqrt(2048) 130 * 130 * 2^-53, which is 0.1.
        """
        logn, solution, basis = self.logn, self.solution(0, 1), self.bases[0]
        numerator = Poly(self.scratch, logn, 1)
        denominator = numerator.partner()
        keeps_basis = logn < 10  # the largest degree has room for four spectra only
        self.transform(basis, 0)
        self.transform(solution, 2)
        for source, products, total in ((2, 2, 2), (0, 4 * keeps_basis, 3)):
            self.floats(Op.MULTIPLY_ADJOINT, logn, products, source, 0, flags=Flag.PAIR)
            self.floats(Op.ADD, logn, total, products, products + 1)
        self.floats(Op.INVERSE_FFT, logn, 2, flags=Flag.PAIR)
        self.to_integer(2, numerator, limit=residue_limit(1))
        self.to_integer(3, denominator, limit=residue_limit(1))

        factor = numerator
        self.transform((numerator, denominator), 2)
        self.floats(Op.INVERT, logn, 3)
        self.floats(Op.MULTIPLY, logn, 2, 2, 3)
        self.floats(Op.INVERSE_FFT, logn, 2)
        self.floats(Op.TO_FACTOR, logn, 2)  # for its check alone
        self.to_integer(2, factor)

        self.to_float(factor, 2)
        self.floats(Op.FFT, logn, 2)
        if not keeps_basis:
            self.transform(basis, 0)
        self.floats(Op.MULTIPLY, logn, 3, 1, 2)
        self.floats(Op.MULTIPLY, logn, 2, 0, 2)
        self.floats(Op.INVERSE_FFT, logn, 2, flags=Flag.PAIR)
        for spectrum, poly in enumerate(solution, 2):
            self.to_integer(spectrum, poly, Flag.ACCUMULATE, SOLUTION_LIMIT)

    def check_equation(self) -> None:
        """With f and g in the first spectra: f G - g F - q has no coefficient but zero."""
        big_f, big_g = self.solution(0, 1)
        self.transform((big_g, big_f), 2)
        self.floats(Op.MULTIPLY, self.logn, 2, 2, 0, flags=Flag.PAIR)
        self.floats(Op.SUBTRACT, self.logn, 2, 2, 3)
        self.floats(Op.INVERSE_FFT, self.logn, 2)
        self.to_integer(2, Poly(self.scratch, self.logn, 1), Flag.MINUS_Q, 0)

    def confirm_orthogonalised_norm(self) -> None:
        """From the spectra of f and g that have just passed `check_equation`."""
        self.invert_gram(0, 0)
        self.floats(Op.CHECK_NORM, self.logn, 2)


def enumeration(kind: type[Op] | type[Flag]) -> str:
    members = "".join(
        f"  k{cpp.camel(name)} = {int(value)},\n" for name, value in kind.__members__.items()
    )
    return f"enum {kind.__name__} : uint8_t {{\n{members}}};\n"


def columns(rows: list[Step] | list[Round]) -> list[str]:
    """One ROM for each field, of the narrowest type that holds it."""
    kind = type(rows[0]).__name__
    arrays = []
    for field in fields(rows[0]):
        values = [int(getattr(row, field.name)) for row in rows]
        bits = next(bits for bits in (8, 16, 32) if max(values) < 1 << bits)
        element = "int16_t" if min(values) < 0 else f"uint{bits}_t"
        name = f"k{kind}{cpp.camel(field.name)}"
        arrays.append(cpp.array(element, name, values, f"{kind}::{field.name}"))
    return arrays


def headers() -> dict[str, str]:
    steps: list[Step] = []
    first_steps = []
    for logn in (9, 10):
        program = Program(logn, steps)
        writers = {
            Task.ESTIMATE_NORM: program.estimate_orthogonalised_norm,
            Task.TEST_NORM: program.test_orthogonalised_norm,
            Task.SOLVE: program.solve,
            Task.CHECK_EQUATION: program.check_equation,
            Task.CONFIRM_NORM: program.confirm_orthogonalised_norm,
        }
        for task in Task:
            first_steps.append(len(steps))
            writers[task]()
            steps.append(Step(Op.ACCEPT))
    constants = {
        "kFirstRound512": len(rounds_at(9)),
        "kTasks": len(Task),
        "kFloatWords": FLOAT_WORDS,
        "kBigFAddress": BIG_F,
        "kBigGAddress": BIG_G,
        "kBasisAddress": BASIS,
        "kPairGap": PAIR_GAP,
        "kStoreWords": program.bases[-1][1].end,
    }
    return cpp.header(
        "generated/keygen_program.hpp",
        "namespace keygen_core {\n",
        enumeration(Op),
        enumeration(Flag),
        Task.declaration(),
        "".join(f"constexpr uint32_t {name} = {value};\n" for name, value in constants.items()),
        f"constexpr uint64_t kEstimateLimit = 0x{struct.pack('>d', ESTIMATE_LIMIT).hex()}U;\n",
        cpp.array("uint16_t", "kFirstStep", first_steps, "Of each task, at 512 and then at 1024."),
        *columns(steps),
        *columns([each for depth in range(9, 1, -1) for each in rounds_at(depth)]),
        "}  // namespace keygen_core\n",
    ) | cpp.header(
        "generated/gaussian_table.hpp",
        cpp.array(
            "uint64_t",
            "kKeyGaussian",
            gaussian_table(),
            "For x Gaussian over the integers with sigma = 1.17 sqrt(q / 2048), in units of 2^-63 "
            "rounded to nearest: entry 0 is P(x = 0), and entry k is P(x > k | x > 0).",
        ),
    )

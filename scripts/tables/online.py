"""The tables of presign and sign_online: the mask's sampler, the engine's programs, fingerprints.

docs/cores/online.md specifies the sampler, and sign_steps.py the steps.
"""

from tables import cpp, sign_steps
from tables.sign_steps import durations, fft, inverse_fft, points, polynomial
from tables.step_format import Operation, Step

SIGMA = 215
# A coefficient is (a + INNER b) + OUTER (c + INNER d), for four narrow draws.
INNER, OUTER = 3, 11
UNIFORM_BITS = 63
LABEL = b"falcon-hls online/offline mask stream v1"

LOGN = 9
# 3 generates the units modulo this prime, so the root has order 2n.
FINGERPRINT_PRIME = 2**16 + 1
FINGERPRINT_ROOT = pow(3, 2**16 >> LOGN + 1, FINGERPRINT_PRIME)
COUNT, FIRST, SECOND = points(LOGN), polynomial(LOGN, 0), polynomial(LOGN, 1)


class Run(cpp.Code):
    FFT_PRODUCT = "the FFT stays in `samples`, for a further product"
    FFT_PRODUCT_INVERSE = "the same, and back to coefficients"
    PRODUCT_INVERSE = "of the FFT that an earlier run has left"


def tails() -> list[int]:
    """P(|x| > k) for a narrow draw x. Each P(|x| = k) is rounded down, and 0 gets the rest."""
    import mpmath  # a developer's package, and `make bitstream` needs only the steps

    with mpmath.workprec(256):
        variance = mpmath.mpf(SIGMA**2) / ((1 + INNER**2) * (1 + OUTER**2))
        weights = [2 * mpmath.exp(-(k**2) / (2 * variance)) for k in range(1, 200)]
        total = 1 + mpmath.fsum(weights)
        shares = [int(mpmath.ldexp(weight / total, UNIFORM_BITS)) for weight in weights]
    return [sum(shares[k:]) for k, share in enumerate(shares) if share]


def step_tables(distance: int = sign_steps.DISTANCE) -> dict[str, str]:
    forward, spectrum = fft(LOGN, FIRST, SECOND)
    product = [Step(Operation.MULTIPLY, COUNT, FIRST, 0, FIRST)]
    inverse, result = inverse_fft(LOGN, FIRST, SECOND)
    assert spectrum == result == FIRST  # eight stages end where they began
    runs = {
        Run.FFT_PRODUCT: forward + product,
        Run.FFT_PRODUCT_INVERSE: forward + product + inverse,
        Run.PRODUCT_INVERSE: product + inverse,
    }
    words: list[int] = []
    starts, ticks = [], []
    for steps in (runs[run] for run in Run):
        lengths = durations(steps, distance)
        starts.append(len(words))
        ticks.append(sum(lengths))
        words += (step.encoded(length) for step, length in zip(steps, lengths, strict=True))
    return cpp.header(
        "generated/online_steps.hpp",
        cpp.namespace("token", Run.declaration()),
        "// Where each run takes its polynomial from `samples` and leaves it in `targets`.\n"
        f"constexpr uint32_t kPolynomialAddress = {FIRST};\n",
        cpp.array("uint8_t", "kOnlineRunStart", [*starts, 0], "Each run's place in kOnlineSteps."),
        cpp.array("uint16_t", "kOnlineRunTicks", [*ticks, 0], "Its length, idle ticks included."),
        cpp.array("uint64_t", "kOnlineSteps", words + [0] * (64 - len(words)), "See decode_step."),
    )


def fingerprint_table() -> dict[str, str]:
    powers = [pow(FINGERPRINT_ROOT, i, FINGERPRINT_PRIME) for i in range(1 << LOGN)]
    imaginary = (powers[COUNT] + 2**15) % FINGERPRINT_PRIME - 2**15
    return cpp.header(
        "generated/fingerprint_table.hpp",
        f"constexpr int32_t kFingerprintPrime = {FINGERPRINT_PRIME};\n"
        "// The root's 256th power, whose square is -1.\n"
        f"constexpr int32_t kFingerprintImaginary = {imaginary};\n",
        cpp.array("uint16_t", "kFingerprintPowers", powers[:16], "Of a root of x^512 + 1."),
        cpp.array("uint16_t", "kFingerprintEvenPowers", powers[::2], "Of its square."),
    )


def headers() -> dict[str, str]:
    label = [int.from_bytes(LABEL[i : i + 8], "little") for i in range(0, len(LABEL), 8)]
    mask_table = cpp.header(
        "generated/mask_table.hpp",
        f"constexpr uint32_t kMaskTableSigma = {SIGMA};\n"
        f"constexpr int32_t kMaskInnerFactor = {INNER};\n"
        f"constexpr int32_t kMaskOuterFactor = {OUTER};\n",
        cpp.array("uint64_t", "kMaskLabel", label, f'"{LABEL.decode()}"'),
        cpp.array(
            "uint64_t",
            "kMaskTails",
            tails(),
            f"Entry k is P(|x| > k) in units of 2^-{UNIFORM_BITS}, for x Gaussian over the "
            f"integers with sigma = {SIGMA} / sqrt((1 + {INNER}^2) (1 + {OUTER}^2)).",
        ),
    )
    return step_tables() | fingerprint_table() | mask_table

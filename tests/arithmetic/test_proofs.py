"""Proofs, for all operands, that the adders and conversions are IEEE 754's.

clang compiles the real C++ to LLVM IR, and Bitwuzla shows that no operand makes that differ from
SMT-LIB's floating point. Operands and results are normal numbers or zeros. The reference's cases
of minus zero stand in the claims. `make prove` runs them all.
"""

import subprocess
from pathlib import Path

import bitwuzla
import llvmlite.binding as llvm
import pytest

from arithmetic import llvm_to_smt
from falcon_hls.build import sources, verilog

# Inline everything, and turn branches into selects.
THRESHOLDS = ("inline", "phi-node-folding", "two-entry-phi-node-folding")

PRELUDE = """
(define-fun float ((word (_ BitVec 64))) Float64 ((_ to_fp 11 53) word))
(define-fun usual ((v Float64)) Bool (or (fp.isNormal v) (fp.isZero v)))
(define-fun a () Float64 (float x))
(define-fun b () Float64 (float y))
(define-fun minus_zero () Bool (= x #x8000000000000000))
(define-fun is_centre () Bool (and (usual a) (fp.lt (fp.abs a) (float #x4130000000000000))))
(define-fun fits () Bool (and (usual a) (fp.lt (fp.abs a) (float #x43e0000000000000))))
"""


def rounds_to(value, domain="(usual a) (usual b)"):
    return f"(and {domain} (usual {value}))", f"(= (float result) {value})"


def converts(bits):
    domain = f"(= x ((_ sign_extend {64 - bits}) ((_ extract {bits - 1} 0) x))) (= y (_ bv0 64))"
    return rounds_to("((_ to_fp 11 53) RNE x)", domain)


def integer(mode):
    return f"((_ fp.to_sbv 64) {mode} a)"


# For each operation: its domain, and what holds there.
CLAIMS = {
    "add": rounds_to("(fp.add RNE a b)"),
    "subtract": rounds_to("(fp.sub RNE a b)"),
    "pair_sum": rounds_to("(fp.add RNE a b)"),
    "pair_difference": rounds_to("(fp.sub RNE a b)"),
    "add_same_sign": rounds_to(
        "(fp.add RNE a b)", "(usual a) (usual b) (bvsge (bvxor x y) (_ bv0 64))"
    ),
    "twice": rounds_to("(fp.add RNE a a)"),
    "half": rounds_to("(ite minus_zero (fp.abs a) (fp.mul RTZ a (float #x3fe0000000000000)))"),
    "less": (
        "(and (usual a) (usual b))",
        "(= result (ite (or (fp.lt a b) (and minus_zero (= y (_ bv0 64)))) (_ bv1 64) (_ bv0 64)))",
    ),
    "round_to_nearest": ("fits", f"(= result {integer('RNE')})"),
    "centre_floor": (
        "is_centre",
        f"(= result (ite minus_zero #xffffffffffffffff {integer('RTN')}))",
    ),
    "fixed_centre": (
        "(and is_centre (not minus_zero))",
        "(= result ((_ fp.to_sbv 64) RTN (fp.mul RTZ a (float #x40f0000000000000))))",
    ),
    "round_toward_zero": ("fits", f"(= result {integer('RTZ')})"),
    # So the adders' proofs hold with either pair of shifters.
    "dsp_right_shift": ("(usual a)", "(= result (_ bv1 64))"),
    "dsp_left_shift": ("true", "(= result (_ bv1 64))"),
    **{f"from_{bits}_bits": converts(bits) for bits in (8, 16, 32, 54, 55, 64)},
}
ADDERS = ("add", "pair_sum", "pair_difference", "add_same_sign")
CLAIMS |= {f"quick_{name}": CLAIMS[name] for name in ADDERS}
SLOW = (
    "subtract",
    "dsp_right_shift",
    "dsp_left_shift",
    *ADDERS,
    *(f"quick_{name}" for name in ADDERS),
)


@pytest.fixture(scope="module")
def module():
    probe = Path(__file__).with_name("binary64_probe.cpp")
    command = [*verilog.find_clang(), "-std=c++14", "-O1", "-fno-discard-value-names", "-w"]
    for name in THRESHOLDS:
        command += ["-mllvm", f"-{name}-threshold=100000"]
    command += ["-D__SYNTHESIS__", "-S", "-emit-llvm", f"-I{sources.HLS}", str(probe), "-o", "-"]
    return llvm.parse_assembly(subprocess.check_output(command, text=True))


def has_counterexample(module, name, domain, claim):
    script = llvm_to_smt.definitions(module.get_function(f"single_{name}"))
    script += f"{PRELUDE}(assert {domain})\n(assert (not {claim}))"
    parser = bitwuzla.Parser(bitwuzla.TermManager(), bitwuzla.Options())
    parser.parse(f"(set-logic QF_BVFP)\n{script}", parse_only=True, parse_file=False)
    answers = {bitwuzla.Result.SAT: True, bitwuzla.Result.UNSAT: False}
    return answers[parser.bitwuzla().check_sat()]


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=pytest.mark.slow) if name in SLOW else name for name in CLAIMS],
)
def test_operation_is_ieee_754(module, name):
    domain, claim = CLAIMS[name]
    assert has_counterexample(module, name, domain, "false"), "the domain is empty"
    assert not has_counterexample(module, name, domain, claim)


@pytest.mark.parametrize(
    ("name", "claim"),
    [
        ("add", rounds_to("(fp.add RNA a b)")),
        ("quick_add", rounds_to("(fp.add RNA a b)")),
        ("centre_floor", ("is_centre", f"(= result {integer('RTN')})")),
    ],
)
def test_a_claim_that_is_wrong_only_at_ties_or_at_minus_zero_is_refuted(module, name, claim):
    assert has_counterexample(module, name, *claim)

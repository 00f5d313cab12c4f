"""Lasting faults of the sampler that the balance cannot see, planted in a copy of the sources."""

import collections
import contextlib
import ctypes
import random

import pytest

import falcon_hls
from cores.signers import BATCH, DYN, TREE
from crafting import NONCE
from falcon_hls.backends import csim
from falcon_hls.build import sources
from falcon_hls.ops import self_test
from falcon_hls.spec.errors import FaultError
from falcon_hls.spec.interface import SEED_OFFSET, Check, Status
from falcon_hls.spec.self_test import ANSWERS
from hlsflow.cache import cached, digest
from rtl.flips import count_or

# One build holds all faults, and this chooses among them.
SWITCH = """
#include <cstdint>
struct Stuck {
  bool accepted, ring_zero, base_zero, sign_low, sign_high, key_zero;
  int32_t ring_bit, table_bit;  // stuck at zero, or -1
};
extern "C" {
__attribute__((weak, visibility("default"))) Stuck stuck = {0, 0, 0, 0, 0, 0, -1, -1};
}
inline uint64_t without(uint64_t word, int bit) {
  return bit >= 0 && bit < 64 ? word & ~(uint64_t{1} << bit) : word;
}
"""
PATCHES = {
    "stages/sign/trials.hpp": {
        "return verdicts;": "return stuck.accepted ? Verdicts{(1U << Lanes) - 1, 0} : verdicts;",
        "  uint32_t thermometer": "  if (stuck.base_zero) return ~0U;\n  uint32_t thermometer",
        "kCumulativeLow[i]": "without(kCumulativeLow[i], stuck.table_bit)",
        "kCumulativeHigh[i]": "without(kCumulativeHigh[i], stuck.table_bit - 64)",
        "(bytes.high >> 8 & 1) != 0": "stuck.sign_high || (!stuck.sign_low && (bytes.high & 256))",
    },
    "stages/sign/generator.hpp": {
        "  const ChaChaRow by_one =": "  banks.w0 = without(banks.w0, stuck.ring_bit);\n"
        "  if (stuck.ring_zero) banks = {};\n  const ChaChaRow by_one ="
    },
    "stages/sign/digest.hpp": {
        "dword_of_key_word(i)] = word;": "dword_of_key_word(i)] = stuck.key_zero ? 0 : word;"
    },
}


class Stuck(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_bool) for name in ("accepted", "ring_zero", "base_zero")),
        *((name, ctypes.c_bool) for name in ("sign_low", "sign_high", "key_zero")),
        *((name, ctypes.c_int32) for name in ("ring_bit", "table_bit")),
    )


# Each fault, what may stop it, and the share of signatures that must be stopped.
GUARDED = {
    "every trial accepted": ({"accepted": True}, {"BAD_EXPANDED_KEY", "BALANCE"}, 1),
    "ring all zero": ({"ring_zero": True}, {"BAD_EXPANDED_KEY", "BALANCE"}, 1),
    "base sample always 0": ({"base_zero": True}, {"NORM_FLOOR"}, 1),
    "top bit of the base table": ({"table_bit": 71}, {"NORM_FLOOR"}, 0.99),
    "sign bit low": ({"sign_low": True}, {"MEAN"}, 1),
    "sign bit high": ({"sign_high": True}, {"MEAN"}, 1),
    "zero generator key": ({"key_zero": True}, {"GENERATOR_KEY"}, 1),
}
# Faults that need the self-test, and how many of its known answers each must change.
TESTED = {
    **{f"ring bit {bit}": ({"ring_bit": bit}, ANSWERS) for bit in (0, 13, 31)},
    **{f"table bit {bit}": ({"table_bit": bit}, ANSWERS) for bit in (65, 69, 70)},
    "table bit 57": ({"table_bit": 57}, 1),
    "zero generator key": ({"key_zero": True}, ANSWERS),
}


def flags_of_the_mutant():
    texts = {"switch.hpp": SWITCH}
    for name, patches in PATCHES.items():
        texts[name] = (sources.HLS / name).read_text()
        for sound, faulty in patches.items():
            assert sound in texts[name], f"{name} has changed"
            texts[name] = texts[name].replace(sound, faulty)

    def make(folder):
        for name, text in texts.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)

    folder = cached(sources.build_root() / "probes" / f"stuck-{digest(texts)}", make)
    return ["-O2", f"-iquote{folder}", f"-include{folder / 'switch.hpp'}"]


@contextlib.contextmanager
def mutant(signer, preset, fault):
    flags = flags_of_the_mutant()
    library = ctypes.CDLL(str(csim.library_path(signer.core, preset, flags)))
    Stuck.in_dll(library, "stuck").__init__(*[False] * 6, -1, -1)
    Stuck.in_dll(library, "stuck").__init__(**fault)
    with falcon_hls.Falcon("csim", preset=preset, flags=flags, verify_signatures=False) as device:
        yield device


def endings(signer, preset, fault, degree, count):
    rng, key, found = random.Random(0), signer.key(degree), collections.Counter()
    with mutant(signer, preset, fault) as device:
        for _ in range(count):
            entropy = NONCE.ljust(SEED_OFFSET, b"\0") + rng.randbytes(48)
            result = signer.run(device, key, message=rng.randbytes(50), entropy=entropy)
            assert (NONCE in result.outputs["signature"]) == (result.status is Status.OK)
            is_fault = result.status is Status.CORE_FAULT
            found[Check(result.detail).name if is_fault else result.status.name] += 1
    return found


slow = pytest.mark.slow
LONG = max(100, count_or(1000))
OTHER_BUILDS = [(TREE, "default"), (DYN, "default"), (BATCH, "small")]
BUILDS = [
    pytest.param(TREE, "small", 512, 10, id="sample"),
    pytest.param(TREE, "small", 512, LONG, id="tree-small", marks=slow),
    pytest.param(TREE, "small", 1024, LONG // 10, id="tree-small-1024", marks=slow),
    *(
        pytest.param(s, b, 512, LONG // 100, id=f"{s.method}-{b}", marks=slow)
        for s, b in OTHER_BUILDS
    ),
]


@pytest.mark.parametrize(("signer", "build", "n", "count"), BUILDS)
def test_the_guards_stop_stuck_faults(signer, build, n, count):
    assert endings(signer, build, {}, n, 3) == {"OK": 3}
    for name, (fault, guards, share) in GUARDED.items():
        found = endings(signer, build, fault, n, count)
        print(f"{signer.core}:{build} {n}, {name}: {dict(found)}")
        assert sum(found[guard] for guard in guards) >= int(share * count), name


def wrong_answers(signer, preset, fault):
    wrong = 0
    with mutant(signer, preset, fault) as device:
        for turn in range(ANSWERS):
            job = self_test.KnownAnswers(signer.core, signer.core, range(turn, turn + 1))
            try:
                device.driver.run_many(signer.core, [job], job.judge)
            except self_test.SelfTestError:
                wrong += 1
    return wrong


@pytest.mark.parametrize(
    ("signer", "build"),
    [(TREE, "small"), *(pytest.param(*each, marks=slow) for each in OTHER_BUILDS)],
    ids=lambda each: getattr(each, "method", each),
)
def test_the_self_test_stops_the_others(signer, build):
    assert wrong_answers(signer, build, {}) == 0
    for name, (fault, least) in TESTED.items():
        wrong = wrong_answers(signer, build, fault)
        print(f"{signer.core}:{build}, {name}: {wrong} of {ANSWERS} known answers are wrong")
        assert wrong >= least, name


def test_a_stuck_ring_bit_withholds_the_first_signature():
    with (
        mutant(TREE, "small", {"ring_bit": 0}) as device,
        pytest.raises(FaultError, match="self-test"),
    ):
        device.sign(TREE.key(512), b"message")

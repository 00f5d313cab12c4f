import pytest

from kernel_bench import KERNELS, Bench, kernel_names, random_words
from programs.differential import Outcome, judge

TEXT = (KERNELS / "pointers.cpp").read_text()


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return Bench(TEXT, tmp_path_factory.mktemp("pointers"))


@pytest.mark.parametrize("name", kernel_names(TEXT))
def test_kernel_equals_the_native_one(bench, name):
    for n in (0, 1, 6, 43):
        bench.check(name, n, random_words(n))


def test_the_reported_kernels_are_equal_or_refused(shared):
    paths = sorted((shared / "flow-cases").glob("*.cpp"))
    outcomes = judge([path.read_text() for path in paths])
    unequal = {p.stem: o for p, (o, _) in zip(paths, outcomes, strict=True) if o != Outcome.EQUAL}
    refused = ["global_init_call", "pointer_switch_in_loop", "ring_u8"]
    assert unequal == dict.fromkeys(refused, Outcome.REFUSED)

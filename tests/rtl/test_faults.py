"""Single bits flip in a signer while it works. docs/faults.md has the counts that these print."""

import collections
import re

import pytest

import falcon_hls
from cores.signers import BATCH, DYN, SLOTS, TREE, keygen
from crafting import NONCE
from falcon_hls import reference
from falcon_hls.hardware import batch
from falcon_hls.spec.errors import FaultError
from falcon_hls.spec.interface import SEED_OFFSET, SIGNATURE_SLOT_BYTES, SIZES, Check, Status
from rtl import flips

MESSAGE = b"fifty bytes, as in every figure of this project..."
PUBLIC_KEY, PRIVATE_KEY = keygen(512, b"faults")
SIGNERS = {"tree": TREE, "dyn": DYN, "batch": BATCH}

# A flip in these gives another stream of random bytes, or another point to sign.
# The first two fields of sign_batch's samplers are their place in the stream.
RANDOM_BYTES = "ring|generator|samplers(?=(_f2)?_ram)"
# sign_dyn's point is a field of `key`, which goes by its offset.
HASHING = r"nonce|point|key(?=_\d_f6416_)|stream|ping|pong|parked"
# The sampler's centres come from these.
TARGETS = "targets|samples|pool"
ESCAPED = "valid but different"


def bench_of(method, storage, preset):
    """Of sign_batch, a full wave on one tile: a flip in an empty slot would show nothing."""
    signer = SIGNERS[method]
    items = SLOTS["small"] if signer is BATCH else 1
    entropies = [NONCE.ljust(SEED_OFFSET, b"\0") + b"seed" + bytes(i) for i in range(items)]
    arguments = batch.arguments([MESSAGE] * items, "entropy", entropies)
    arguments |= {"signature": items * SIGNATURE_SLOT_BYTES}
    if signer is DYN:
        arguments |= {"private_key": PRIVATE_KEY, "public_key": SIZES[512].public_key}
    else:
        arguments |= {"expanded_key": reference.expand(PRIVATE_KEY)}
    core = "sign_batch:tiles=1" if signer is BATCH else signer.core
    bench = flips.Bench(core, arguments, storage, preset)
    assert bench.right.status == Status.OK
    return bench


def signatures_in(ending):
    """Whatever the core has written, whether or not its status owns up to it."""
    data = ending.outputs["signature"]
    starts = range(0, len(data), SIGNATURE_SLOT_BYTES)
    return {data[start : start + SIGNATURE_SLOT_BYTES].rstrip(b"\0") for start in starts} - {b""}


def outcome(ending, right):
    """The worst that befell any signature of a job."""
    if ending.is_like(right):
        return "harmless"
    changed = signatures_in(ending) - signatures_in(right)
    if any(reference.verify(PUBLIC_KEY, MESSAGE, each) for each in changed):
        return ESCAPED
    if ending.status is None:
        return "hung" if ending.failure == "hung" else "broke a rule"
    if ending.status == Status.CORE_FAULT and ending.detail in set(Check):
        return f"stopped by {Check(ending.detail).name}"
    if ending.status != Status.OK:
        return "refused"
    return "invalid" if changed else "another output is wrong"


def campaign(bench, chosen, together=1):
    """The flips that had each outcome."""
    outcomes = collections.defaultdict(list)
    for flip, ending in bench.run(chosen, together):
        outcomes[outcome(ending, bench.right)].append(flip)
        if ending.failure:
            print(f"  {ending.failure}: {flip}")
    counts = {name: len(found) for name, found in sorted(outcomes.items())}
    print(f"{bench.core}, {len(chosen)} flips in {bench.right.cycles} cycles: {counts}")
    for flip in outcomes[ESCAPED]:
        print(f"  {ESCAPED}: {flip}")
    return outcomes


def unexplained(escapes):
    allowed = re.compile(rf"(ping_|pong_)?({RANDOM_BYTES}|{HASHING})s?(_f?\d+)*_ram")
    return [flip for flip in escapes if not allowed.match(flip.name)]


@pytest.mark.parametrize("method", ["tree", "dyn", pytest.param("batch", marks=pytest.mark.slow)])
def test_the_balance_stops_flips_in_the_targets(method, preset):
    bench = bench_of(method, flips.RAMS, preset)
    outcomes = campaign(bench, bench.choose(40, TARGETS), together=4)
    assert outcomes["stopped by BALANCE"]
    assert not outcomes[ESCAPED]


@pytest.mark.slow
@pytest.mark.parametrize("method", SIGNERS)
def test_flips_in_the_rams(method, preset):
    bench = bench_of(method, flips.RAMS, preset)
    chosen = bench.choose(flips.count_or(1000))
    outcomes = campaign(bench, chosen, together=1 if method == "dyn" else 4)
    assert outcomes["stopped by BALANCE"]
    assert unexplained(outcomes[ESCAPED]) == []


@pytest.mark.slow
@pytest.mark.parametrize("method", SIGNERS)
def test_flips_in_the_registers(method, preset):
    """The generator and the trials lie in registers too, and no check sees one flip in those."""
    bench = bench_of(method, flips.REGISTERS, preset)
    chosen = bench.choose(flips.count_or(1000))
    outcomes = campaign(bench, chosen, together=4)
    assert outcomes["stopped by BALANCE"]
    assert len(outcomes[ESCAPED]) < len(chosen) / 10


@pytest.mark.slow
def test_a_damaged_description_of_an_item_fails_the_batch(preset):
    """One flip in each field, while the wave samples."""
    bench = bench_of("batch", flips.RAMS, preset)
    fields = [name for name in bench.places if name.startswith("tickets")]
    row = bench.places["tickets_f16_ram"].data.cast("H").tolist().index(3)  # of item 3
    chosen = [flips.Flip(bench.right.cycles // 2, name, row, bit=0) for name in fields]
    assert len(chosen) == 7
    for _, ending in bench.run(chosen):
        assert (ending.status, ending.detail) == (Status.CORE_FAULT, Check.BOOKS)
        assert signatures_in(ending) < signatures_in(bench.right)
        assert not any(ending.outputs["signature"][3 * SIGNATURE_SLOT_BYTES :])


@pytest.mark.parametrize("method", ["tree", pytest.param("dyn", marks=pytest.mark.slow)])
def test_verification_withholds_what_breaks_after_the_balance(method, preset):
    bench = bench_of(method, flips.RAMS, preset)
    encoding = range(bench.right.cycles - 2000, bench.right.cycles - 100)
    endings = bench.run(bench.choose(300, "packed", encoding))
    flip = next(flip for flip, ending in endings if outcome(ending, bench.right) == "invalid")
    signer = SIGNERS[method]
    key = signer.key_of(PUBLIC_KEY, PRIVATE_KEY)
    with falcon_hls.Falcon("rtl", preset=preset) as device:
        signer.sign_and_compare(device, key, MESSAGE, b"seed")
        device.backend.simulator(signer.core).flip(
            flip.name, flip.bit, word=flip.word, cycle=flip.cycle
        )
        with pytest.raises(FaultError):
            signer.sign_and_compare(device, key, MESSAGE, b"seed")

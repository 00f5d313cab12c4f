"""Runs one call's jobs on a signer: with the self-tests that are due, and for all or for nothing.

Under a lasting fault, the signatures that pass their checks are a biased selection, which leaks
the key. So the first fault withholds every signature of the call, and latches.
"""

import contextlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence

from falcon_hls.hardware import latch
from falcon_hls.hardware.job import Job, Result, Values
from falcon_hls.ops import faults, hedging, self_test, verifying
from falcon_hls.ops.device import Device
from falcon_hls.ops.signing_key import SigningKey
from falcon_hls.spec import self_test as known
from falcon_hls.spec.errors import FalconError, FaultError, FormatError, MismatchError
from falcon_hls.spec.interface import SIGNATURE_SLOT_BYTES, Status


class InvalidSignatureError(latch.NewFaultError):
    def __init__(self) -> None:
        super().__init__("a fresh signature has failed verification, and could give away the key")


def require_ready(device: Device, key: SigningKey) -> None:
    if key.core in device.faults.unlatched:
        raise latch.refusal(key.core)
    if key.origin is not None and key.origin in device.faults.refused_keys:
        raise FaultError(
            "this expanded key was in use during a fault, and may be damaged, so signatures are "
            "withheld: expand the private key again, or load the stored one again"
        )


def run(
    device: Device,
    key: SigningKey,
    counts: Sequence[int],
    starts: Iterator[Values],
    collect: Callable[[Result], None],
) -> int | None:
    """As the driver's `run_many`. `counts` has the number of signatures of each start."""
    core, record = key.core, device.faults
    faults_before = record.counts[core]
    require_ready(device, key)
    try:
        try:
            cycles = _run_with_self_tests(device, core, counts, starts, collect)
        except FormatError:  # a stuck sampler finds no short vector either
            if key.is_called_corrupt and device.tests_itself(core):
                self_test.run(device.driver, core, self_test.in_turn)
            raise
    except latch.NewFaultError as fault:
        raise _settle(device, key, fault) from None
    if record.counts[core] != faults_before:  # another thread's
        raise latch.refusal(core)
    return cycles


def _run_with_self_tests(
    device: Device,
    core: str,
    counts: Sequence[int],
    starts: Iterator[Values],
    collect: Callable[[Result], None],
) -> int | None:
    """A test counts only once it has passed, so no other thread's call gets ahead of it."""
    record, driver = device.faults, device.driver
    wave = known.WAVE_SIGNATURES if core == "sign_batch" else 1
    costs = [-(-count // wave) for count in counts]
    allowance = record.allowances[core]
    is_due = sum(costs) > allowance and device.tests_itself(core)
    if is_due and core not in record.turns:  # short-lived processes share the answers out
        record.turns[core] = driver.visit(core, lambda bus: bus.take_turn())[0]
    judges: deque[Callable[[Result], None]] = deque()

    def jobs() -> Iterator[Job]:
        nonlocal allowance
        for cost in costs:
            if is_due and cost > allowance:
                turn, allowance = record.turns[core], known.INTERVAL
                record.turns[core] = (turn + 1) % known.ANSWERS
                for instance in driver.instances(core):
                    for test in self_test.in_turn(core, instance, turn):
                        judges.append(test.judge)
                        yield test
            allowance -= cost
            judges.append(collect)
            yield latch.SigningJob(core, next(starts))

    cycles = driver.run_many(core, jobs(), lambda result: judges.popleft()(result))
    record.allowances[core] = allowance if is_due else record.allowances[core] - sum(costs)
    return cycles


def _settle(device: Device, key: SigningKey, fault: latch.NewFaultError) -> Exception:
    """Latches, unless the caller's own mistake explains it. Returns what the caller is told."""
    is_mistake = False
    try:
        with contextlib.suppress(FalconError):  # the fault is the greater news
            is_mistake = isinstance(fault, InvalidSignatureError) and _is_mispaired(device, key)
    finally:
        if not is_mistake:
            if key.origin is not None and not isinstance(fault, self_test.SelfTestError):
                device.faults.refused_keys.add(key.origin)
            faults.latch(device, key.core)
    if is_mistake:
        return FaultError(
            "a fresh signature failed verification and was withheld. The cores work, so the "
            "expanded key is corrupt, or its public key is another key's"
        )
    kind = MismatchError if isinstance(fault.__cause__, MismatchError) else FaultError
    return kind(faults.withheld(key.core, fault))


def _is_mispaired(device: Device, key: SigningKey) -> bool:
    """Whether another signature fails too, on cores that get a known answer right.

    Nothing gets out under such a pair of keys, so there is no selection to fear.
    """
    if key.origin is None:
        return False
    core, driver, message = key.core, device.driver, known.question(0)[1]

    def verifies(public_key: bytes, result: Result) -> bool:
        signature = result.outputs["signature"][: result.detail]
        return verifying.run(device, public_key, [message], [signature])[0] == [Status.OK]

    entropy = key.hedge(hedging.Hedge).entropy(0, message)
    values = {**key.values(), "signature": SIGNATURE_SLOT_BYTES}
    again = driver.run(core, message=message, entropy=entropy, **values)
    if again.status is not Status.OK or verifies(key.public(again), again):
        return False
    tested = driver.run(core, **self_test.signing_values(core, range(1)))
    return verifies(known.data()["public_key"], tested)

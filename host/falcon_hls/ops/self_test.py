"""The jobs of a signer's self-test, and their right results.

Known answers show a stuck sampler or generator, which the cores' own checks cannot see. A damaged
key shows that those checks still work.
"""

from collections import deque
from collections.abc import Callable, Iterator

from falcon_hls.hardware import batch
from falcon_hls.hardware.driver import Driver
from falcon_hls.hardware.job import Job, Result, Values
from falcon_hls.hardware.latch import NewFaultError
from falcon_hls.spec import self_test
from falcon_hls.spec.interface import NONCE_BYTES, SIGNATURE_SLOT_BYTES, Check, Status


class SelfTestError(NewFaultError):
    """No user's key had a part in it."""


def online_values(state: bytes, turn: int) -> Values:
    entropy, message = self_test.question(turn)
    nonce, room = entropy[:NONCE_BYTES], SIGNATURE_SLOT_BYTES
    return {"state": state, "message": message, "nonce": nonce, "signature": room}


def signing_values(core: str, turns: range, *, damaged: bool = False) -> Values:
    data = self_test.data()
    if core == "sign_online":
        return online_values(data["token_state"], turns[0])
    entropies, messages = zip(*map(self_test.question, turns), strict=True)
    values = {"signature": len(turns) * SIGNATURE_SLOT_BYTES}
    common = {**values, **batch.arguments(messages, "entropy", entropies)}
    if core == "sign_dyn":
        key = data["damaged_private_key" if damaged else "private_key"]
        return {**common, "private_key": key, "public_key": len(data["public_key"])}
    expanded = self_test.damaged_expanded_key() if damaged else data["expanded_key"]
    return {**common, "expanded_key": expanded}


class KnownAnswers(Job):
    is_counted = False

    def __init__(self, core: str, instance: str, turns: range, *, damaged: bool = False) -> None:
        super().__init__(core, signing_values(core, turns, damaged=damaged))
        self.wanted_instance, self._turns = instance, turns

    def judge(self, result: Result) -> None:
        slots = result.outputs["signature"]
        is_batch = len(self._turns) > 1
        words = batch.results(result, len(self._turns)) if is_batch else [self._word]
        for index, (turn, word) in enumerate(zip(self._turns, words, strict=True)):
            start = index * SIGNATURE_SLOT_BYTES
            digest = self_test.digest(slots[start : start + (word >> 8)])
            if word & 0xFF != Status.OK or digest != self_test.answer(self.core, turn):
                raise self._failure(f"known answer {turn % self_test.ANSWERS} is wrong")

    def _failure(self, reason: str) -> SelfTestError:
        return SelfTestError(f"{self.wanted_instance} has failed its self-test: {reason}")


class DamagedKey(KnownAnswers):
    def __init__(self, core: str, instance: str) -> None:
        super().__init__(core, instance, range(1), damaged=True)

    def judge(self, result: Result) -> None:
        if (result.status, result.detail) != (Status.CORE_FAULT, Check.BALANCE):
            raise self._failure("it does not catch a damaged key")


def in_turn(core: str, instance: str, turn: int = 0) -> Iterator[KnownAnswers]:
    """One known answer on each thread."""
    threads = self_test.BATCH_THREADS if core == "sign_batch" else 1
    yield KnownAnswers(core, instance, range(turn, turn + threads))
    if core in self_test.SAMPLING_SIGNERS:
        yield DamagedKey(core, instance)


def in_full(core: str, instance: str) -> Iterator[KnownAnswers]:
    """Every known answer on each sampler."""
    for turn in range(1, self_test.MOST_TILES if core == "sign_batch" else self_test.ANSWERS):
        yield next(in_turn(core, instance, turn))
    yield from in_turn(core, instance)


def run(driver: Driver, core: str, test: Callable[[str, str], Iterator[KnownAnswers]]) -> None:
    """`in_turn` or `in_full`, on each instance."""
    jobs = deque(job for instance in driver.instances(core) for job in test(core, instance))
    driver.run_many(core, list(jobs), lambda result: jobs.popleft().judge(result))

"""The jobs that heed and set a signer's latch, while they have the core to themselves."""

from falcon_hls.hardware.job import Job
from falcon_hls.spec.errors import CoreError, FaultError
from falcon_hls.spec.interface import Check, Status

REMEDY = "dev.clear_fault(), or `falcon-hls clear-fault`, has passed the self-test"


class NewFaultError(CoreError):
    """A fault that has yet to be latched on all instances, and told to the caller."""


def refusal(core: str) -> FaultError:
    return FaultError(f"{core} has had a fault, so signatures are withheld until {REMEDY}")


def caught(core: str, detail: int) -> NewFaultError:
    check = next((each.name for each in Check if each == detail), detail)
    return NewFaultError(f"{core} has caught a fault, by its check {check}")


class SigningJob(Job):
    def admit(self) -> None:
        if self.bus.has_fault():
            raise refusal(self.core)
        super().admit()

    def wait(self, cycle_limit: int | None) -> None:
        super().wait(cycle_limit)
        if self._word & 0xFF == Status.CORE_FAULT:
            self.bus.set_fault(True)
            raise caught(self.core, self._word >> 8)

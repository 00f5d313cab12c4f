"""Latches a signer's fault for every process, and clears it after the self-test."""

from falcon_hls.hardware import latch as latches
from falcon_hls.ops import self_test
from falcon_hls.ops.device import Device
from falcon_hls.spec.errors import BusyError, FalconError, FaultError
from falcon_hls.spec.self_test import SIGNERS


def latch(device: Device, core: str) -> None:
    """On all instances. While they cannot be reached, this device at least signs no more."""
    device.faults.unlatched.add(core)
    device.faults.counts[core] += 1
    try:
        device.driver.visit(core, lambda bus: bus.set_fault(True))
    except BusyError:  # another process has a core, and must not sign on. This write needs no lock
        for instance in device.driver.instances(core):
            device.backend.bus(instance).set_fault(True)
    except FalconError:
        return  # the fault is the greater news
    device.faults.unlatched.discard(core)


def withheld(core: str, fault: Exception) -> str:
    return f"{fault}. The whole call is withheld, and {core} signs no more until {latches.REMEDY}"


def is_latched(device: Device, core: str) -> bool:
    if core in device.faults.unlatched:
        return True
    return device.backend.is_in_use(core) and any(
        device.driver.visit(core, lambda bus: bus.has_fault())
    )


def require_none(device: Device, core: str) -> None:
    """Before work that a refusal would waste."""
    if is_latched(device, core):
        raise latches.refusal(core)


def clear(device: Device) -> list[str]:
    """A signer that fails does not keep the others latched."""
    device.driver.require()
    cleared, failures = [], []
    for core in SIGNERS:
        if is_latched(device, core):
            try:
                _clear(device, core)
                cleared.append(core)
            except self_test.SelfTestError as error:
                failures.append(f"{error}, so it stays latched")
    if failures:
        raise FaultError("; ".join(failures))
    return cleared


def _clear(device: Device, core: str) -> None:
    self_test.run(device.driver, core, self_test.in_full)
    device.driver.visit(core, lambda bus: bus.set_fault(False))
    device.faults.unlatched.discard(core)
    device.faults.renew(core)

"""Verifies standard signatures, on `verify`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from falcon_hls import checking
from falcon_hls.formats import arguments, diagnosis
from falcon_hls.formats.arguments import ENCODING_CUT
from falcon_hls.hardware import batch
from falcon_hls.hardware.batch import Job
from falcon_hls.ops import keys
from falcon_hls.ops.device import Device
from falcon_hls.spec.errors import FormatError
from falcon_hls.spec.interface import SIZES, Bytes, Status


@dataclass(frozen=True)
class Verdict:
    """True if the signature is valid. Otherwise `reason` says why not."""

    status: Status
    reason: str = ""

    def __bool__(self) -> bool:
        return self.status is Status.OK


def verdicts(
    device: Device, public_key: Bytes, messages: Iterable[Bytes], signatures: Iterable[Bytes]
) -> list[Verdict]:
    device.last.cycles = None
    public_key = keys.standard("public", public_key)
    jobs, found = prepare(messages, signatures)
    for group in batch.groups(jobs):
        judged, cycles = verify_group(device, public_key, group)
        device.last.add(cycles)
        found |= judged
    return [found[position] for position in range(len(found))]


def prepare(
    messages: Iterable[Bytes], signatures: Iterable[Bytes]
) -> tuple[list[Job], dict[int, Verdict]]:
    """The jobs for a core, and by position the verdicts on messages too long for one."""
    jobs, refused = [], {}
    for position, (message, signature) in enumerate(arguments.rows(messages, signatures)):
        try:
            data = arguments.message(message), arguments.as_bytes("signature", signature)
            jobs.append(Job(position, *data))
        except FormatError as error:
            refused[position] = Verdict(Status.BAD_MESSAGE_LENGTH, str(error))
    return jobs, refused


def verify_group(
    device: Device, public_key: Bytes, jobs: Sequence[Job]
) -> tuple[dict[int, Verdict], int | None]:
    """One start of the core: the verdicts by position, and its cycles."""
    cut = [Job(job.position, job.message, job.extra[:ENCODING_CUT]) for job in jobs]
    result = device.driver.run(
        "verify", public_key=public_key[:ENCODING_CUT], **batch.arguments(cut, "signature")
    )
    judged = {}
    for job, (status, _) in zip(jobs, batch.outcomes(jobs, result), strict=True):
        valid = status is Status.OK
        if device.check and public_key and 1 << (public_key[0] & 0x0F) in SIZES:
            checking.verify(bytes(public_key), bytes(job.message), bytes(job.extra), valid)
        if not valid and status not in diagnosis.SIGNATURE_PROBLEMS:
            raise diagnosis.error_for("verify", status, "public", public_key)
        degree = 1 << (public_key[0] & 0x0F)
        reason = "" if valid else diagnosis.signature_problem(status, job.extra, degree)
        judged[job.position] = Verdict(status, reason)
    return judged, result.cycles

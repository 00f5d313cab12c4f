"""Puts a status of `verify_online` into words."""

from falcon_hls.formats import diagnosis
from falcon_hls.spec import online
from falcon_hls.spec.interface import Bytes, Status


def reason(status: Status, detail: int, signature: Bytes) -> str | None:
    """Why `verify_online` rejects a signature; None if the status does not speak of one."""
    own = Status.BAD_ONLINE_PREFIX, Status.BAD_CERTIFICATE, Status.BAD_EPHEMERAL_KEY
    if status not in own and status not in diagnosis.SIGNATURE_PROBLEMS:
        return None
    if not signature:
        return "it is empty"
    if degree := diagnosis.signature_degree(signature):
        return f"it is a standard Falcon-{degree} signature, which a certifying key never makes"
    if not diagnosis.is_online_signature(signature):
        seen = diagnosis.recognise(signature)
        start = f"it looks like {seen}" if seen else f"it lacks the prefix {online.PREFIX.decode()}"
        return f"{start}, so it is no online/offline signature"
    if status is Status.BAD_ONLINE_PREFIX:
        return f"its prefix names a version other than {online.PREFIX.decode()}"
    if status is Status.BAD_CERTIFICATE and detail == Status.SIGNATURE_MISMATCH:
        return "its ephemeral key is not certified by this key"
    if status is Status.BAD_CERTIFICATE:
        return "its certificate is malformed"
    if status is Status.BAD_EPHEMERAL_KEY:
        return "its ephemeral key is malformed"
    if status in (Status.BAD_SIGNATURE_HEADER, Status.BAD_SIGNATURE_DEGREE):
        return f"its online part does not begin with the header 0x{online.ONLINE_HEADER:02X}"
    return diagnosis.SIGNATURE_PROBLEMS[status]

"""falcon-hls kat"""

import argparse
import functools
import hashlib
from collections.abc import Callable

from falcon_hls import checking, reference
from falcon_hls.api import Falcon
from falcon_hls.bench.samples import known_answer_keygen
from falcon_hls.checks import campaign, kat, round_trip
from falcon_hls.checks.kat import Record
from falcon_hls.cli import console, io
from falcon_hls.formats import containers
from falcon_hls.formats.expanded_key import ExpandedKey
from falcon_hls.formats.files import read_limited
from falcon_hls.spec import registers
from falcon_hls.spec.errors import FormatError, MismatchError

_MAX_RSP_BYTES = 1 << 26
_SOURCE = "the known answer"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", metavar="FILE.rsp", help="default: NIST's records, generated here"
    )
    parser.add_argument(
        "--count", type=console.positive, help="only so many records of each degree or file"
    )
    campaign.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    degrees = campaign.degrees(args)
    sets = [_read(name) for name in args.files] or [list(kat.records(n)) for n in degrees]
    checks = [
        campaign.Check(core, record.degree, _name(record), functools.partial(_CHECKS[core], record))
        for core in campaign.cores(args)
        for records in sets
        for record in records[: args.count]
        if record.degree in degrees and record.degree in registers.degrees_of(core)
    ]
    return campaign.run(args, "known answers", checks)


def _read(name: str) -> list[Record]:
    with io.about(name):
        text = containers.as_text(read_limited(name, _MAX_RSP_BYTES, "a .rsp file"))
        if text is None:
            raise FormatError("it is not text; if it is compressed, unpack it first")
        return kat.parse_rsp(text)


def _name(record: Record) -> str:
    digest = hashlib.sha256(kat.format_rsp(record.degree, [record])).hexdigest()
    return f"record {record.count} ({digest[:12]})"


def _keygen(record: Record, device: Falcon) -> None:
    if device.backend.name == "rtl" and known_answer_keygen(device, record):
        return  # simulated once, for this and for the benchmark
    public_key, private_key = device.keygen(record.degree, record.key_seed)
    checking.require_equal("private key", private_key, record.private_key, _SOURCE)
    checking.require_equal("public key", public_key, record.public_key, _SOURCE)


def _expand(record: Record, device: Falcon) -> None:
    """The known answers miss rounding faults, which the expanded key shows."""
    key = device.expand(record.private_key)
    checking.require_equal("public key", key.public_key, record.public_key, _SOURCE)
    checking.require_equal("expanded key", key.tobytes(), reference.expand(record.private_key))


def _sign(record: Record, device: Falcon) -> None:
    """With the reference's expanded key, which `_expand` holds equal to the core's."""
    key = ExpandedKey(reference.expand(record.private_key), record.public_key)
    signature = device.sign(key, record.message, record.nonce, record.sign_seed)
    checking.require_equal("signature", signature, record.signature, _SOURCE)


def _sign_dyn(record: Record, device: Falcon) -> None:
    """NIST's records were made with the reference's sign_dyn."""
    job = record.message, record.nonce, record.sign_seed
    signature = device.sign(record.private_key, *job, method="dyn")
    checking.require_equal("signature", signature, record.signature, _SOURCE)


def _verify(record: Record, device: Falcon) -> None:
    (verdict,) = device.verdicts(record.public_key, [record.message], [record.signature])
    if not verdict:
        raise MismatchError(f"the recorded signature is rejected: {verdict.reason}")
    if device.verify(record.public_key, record.message + b"\0", record.signature):
        raise MismatchError("the recorded signature is accepted for another message")


def _online(core: str, record: Record, device: Falcon) -> None:
    """NIST has no answers for this scheme. The record gives the ephemeral key and the message."""
    ephemeral = record.public_key, record.private_key
    steps = round_trip.steps(_long_term_keys(), ephemeral, record.message, record.sign_seed)
    round_trip.check(steps[core], device.driver)


@functools.cache
def _long_term_keys() -> round_trip.KeyPair:
    return reference.keygen(512, b"long-term")


_CHECKS: dict[str, Callable[[Record, Falcon], None]] = {
    "keygen": _keygen,
    "expand_sk": _expand,
    "sign_tree": _sign,
    "verify": _verify,
    "sign_dyn": _sign_dyn,
    **{core: functools.partial(_online, core) for core in registers.ONLINE_CORES},
}

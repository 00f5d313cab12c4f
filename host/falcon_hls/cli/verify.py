"""falcon-hls verify"""

import argparse

from falcon_hls.cli import console, io
from falcon_hls.formats import containers, envelope
from falcon_hls.formats.certifying import CertifyingPublicKey
from falcon_hls.spec.errors import FormatError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("messages", nargs="+", metavar="MESSAGE", help="- is standard input")
    parser.add_argument(
        "--key",
        required=True,
        metavar="NAME.pk",
        help="the public key: a standard or a certifying one",
    )
    parser.add_argument(
        "--signature",
        action="append",
        default=[],
        metavar="SIG",
        help="once for each message (default: MESSAGE.sig)",
    )
    console.add_device_arguments(parser)


def run(args: argparse.Namespace) -> int:
    names = io.signature_names(args.messages, args.signature, "--signature")
    io.require_one_stdin(args.key, *args.messages, *names)
    with io.about(args.key):
        public_key = containers.load(args.key)
        online = any(kind.marks(public_key) for kind in envelope.CERTIFYING)
        if online:
            CertifyingPublicKey.loads(public_key)
    success = "valid online/offline signature, not standard Falcon" if online else "valid"

    valid = []
    with console.open_device(args) as device:
        judge = device.verdicts_online if online else device.verdicts
        for messages in io.message_batches(args.messages, "verifying"):
            signatures, unreadable = _load_signatures({index: names[index] for index in messages})
            with io.about(args.key):
                verdicts = judge(
                    public_key, [messages[index] for index in signatures], signatures.values()
                )
            cost = console.cycles_note(device) if len(names) == 1 else ""
            for index, verdict in zip(signatures, verdicts, strict=True):
                reason = unreadable.get(index, verdict.reason)
                outcome = f"{success}{cost}" if verdict else f"invalid signature: {reason}"
                console.say(f"{args.messages[index]}: {outcome}")
                valid.append(bool(verdict))
    if len(valid) < len(names):
        return console.EXIT_USAGE
    return 0 if all(valid) else console.EXIT_INVALID


def _load_signatures(names: dict[int, str]) -> tuple[dict[int, bytes], dict[int, str]]:
    """A missing file is left out. One that decodes to nothing is an empty, invalid signature."""
    signatures, unreadable = {}, {}
    for index, name in names.items():
        try:
            signatures[index] = containers.load(name)
        except FormatError as error:
            signatures[index], unreadable[index] = b"", str(error)
        except OSError as error:
            console.complain(error)
    return signatures, unreadable

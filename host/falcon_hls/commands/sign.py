"""falcon-hls sign"""

import argparse
import os
from pathlib import Path

from falcon_hls import console, containers, diagnosis, expanded_key
from falcon_hls.api import Falcon
from falcon_hls.commands import io
from falcon_hls.errors import FalconError, FormatError
from falcon_hls.expanded_key import ExpandedKey
from falcon_hls.files import STANDARD_STREAM
from falcon_hls.interface import FORMATS, NONCE_BYTES, SIGNATURE_SLOT_BYTES

_FEWEST_BITS_A_COEFFICIENT = 9  # compressed: the sign, seven low bits and the stop bit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("messages", nargs="+", metavar="MESSAGE", help="- is standard input")
    parser.add_argument("--key", required=True, metavar="NAME.sk", help="private or expanded key")
    parser.add_argument(
        "--out",
        action="append",
        default=[],
        metavar="SIG",
        help="once for each message; - is standard output (default: MESSAGE.sig)",
    )
    parser.add_argument("--format", choices=FORMATS, default="compressed")
    parser.add_argument("--force", action="store_true", help="replace files that are no signature")
    console.add_device_arguments(parser)


def run(args: argparse.Namespace) -> int:
    io.require_one_stdin(args.key, *args.messages)
    outputs = io.signature_names(args.messages, args.out, "--out")
    if len({os.path.realpath(name) for name in outputs}) < len(outputs):
        raise FormatError("two signatures would go to the same file")
    inputs = {os.path.realpath(name) for name in (args.key, *args.messages)}
    replaceable = [args.force or _holds_a_signature(Path(name)) for name in outputs]
    for name, force in zip(outputs, replaceable, strict=True):
        io.require_writable(name, force, [name] if os.path.realpath(name) in inputs else [])
    with io.about(args.key):
        key_bytes = containers.load(args.key)

    written, faulty, key = 0, False, None
    with console.open_device(args) as device:
        for messages in io.message_batches(args.messages, "signing"):
            with io.about(args.key):
                key = key or _expanded(device, key_bytes)
                signatures = device.sign_many(key, messages.values(), format=args.format)
            cost = console.cycles_note(device) if len(args.messages) == 1 else ""
            for position, signature in zip(messages, signatures, strict=True):
                if isinstance(signature, FalconError):
                    console.complain(f"{args.messages[position]}: {signature}")
                    faulty = True
                else:
                    written += _save(outputs[position], signature, replaceable[position], cost)
    if faulty:
        return console.EXIT_FAULT
    return 0 if written == len(outputs) else console.EXIT_USAGE


def _expanded(device: Falcon, key: bytes) -> ExpandedKey:
    return ExpandedKey.loads(key) if key.startswith(expanded_key.MAGIC) else device.expand(key)


def _holds_a_signature(path: Path) -> bool:
    """Or nothing: only such files are replaced unasked."""
    if not path.is_file() or path.stat().st_size > SIGNATURE_SLOT_BYTES:
        return False
    content = path.read_bytes()
    degree = diagnosis.signature_degree(content)
    if degree is None:
        return not content
    # The header alone says little: it is one of the characters 9 : Y Z.
    long_enough = 8 * (len(content) - 1 - NONCE_BYTES) >= _FEWEST_BITS_A_COEFFICIENT * degree
    return long_enough and containers.as_text(content) is None


def _save(name: str, signature: bytes, overwrite: bool, cost: str) -> bool:
    try:
        io.write(name, signature, overwrite=overwrite)
    except OSError as error:
        console.complain(error)
        return False
    if name != STANDARD_STREAM and Path(name).is_file():
        console.say(f"wrote {name}: {len(signature):,} bytes{cost}")
    return True

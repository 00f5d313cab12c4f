"""falcon-hls sign"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

from falcon_hls import containers
from falcon_hls.api import Falcon
from falcon_hls.cli import console, io, messages, places, signers, tracing
from falcon_hls.cli.streams import OutputError
from falcon_hls.formats import diagnosis, outputs
from falcon_hls.formats.files import STANDARD_STREAM
from falcon_hls.ops import signing_key
from falcon_hls.spec import online
from falcon_hls.spec.errors import CoreError, FalconError, FaultError, FormatError, MismatchError
from falcon_hls.spec.interface import FORMATS, NONCE_BYTES, SIGNATURE_SLOT_BYTES

_FEWEST_BITS_A_COEFFICIENT = 9  # compressed: the sign, seven low bits and the stop bit
_LONGEST_SIGNATURE = max(SIGNATURE_SLOT_BYTES, online.MAX_SIGNATURE_BYTES)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "messages", nargs="+", type=places.source, metavar="MESSAGE", help="- is standard input"
    )
    parser.add_argument(
        "--key",
        type=places.source,
        metavar="NAME.sk",
        help="private or expanded key; with --online it is optional, and must be the store's",
    )
    parser.add_argument(
        "--out",
        action="append",
        default=[],
        type=places.target,
        metavar="SIG",
        help="once for each message; - is standard output (default: MESSAGE.sig)",
    )
    parser.add_argument("--format", choices=FORMATS, help="default: compressed")
    parser.add_argument(
        "--method",
        choices=signing_key.METHODS,
        help="dyn signs straight from the private key, with little memory (default: tree)",
    )
    parser.add_argument(
        "--online",
        action="store_true",
        help="spend a token on each message: experimental, and not standard Falcon",
    )
    parser.add_argument("--store", metavar="FILE", help="the tokens for --online, from presign")
    parser.add_argument("--force", action="store_true", help="replace files that are no signature")
    console.add_verifier_argument(parser)
    tracing.add_argument(parser)
    console.add_device_arguments(parser)


def run(args: argparse.Namespace) -> int:
    _require_matching_options(args)
    sources = [name for name in (args.key, args.store, *args.messages) if name is not None]
    places.require_readable_once(sources)
    names = io.signature_names(args.messages, args.out, "--out")
    places.require_apart(names, sources)
    guard = {"force": args.force, "replaces": _holds_a_signature}
    for name in names:
        outputs.check(name, **guard)
    signer = (signers.Online if args.online else signers.Standard)(args, names)

    quiet = STANDARD_STREAM in names
    written, faulty, lost_output = 0, False, None
    with tracing.open_device(args, verify_signatures=args.verify_signatures) as device:
        signatures = _signatures(signer, device, args.messages)
        for position, signature in signatures if args.online else _unless_faulty(signatures):
            saved = False
            try:
                if isinstance(signature, FalconError):
                    console.complain(f"{args.messages[position]}: {signature}")
                    faulty |= isinstance(signature, CoreError)
                    if not isinstance(signature, CoreError):
                        continue
                else:
                    outputs.write(names[position], signature, **guard)
                    saved = True
                    if not quiet:
                        _announce(args, device, names[position], signature)
            except OSError as error:
                console.complain(error)
            except OutputError as error:  # the other files are signed all the same
                lost_output = error
            written += saved
            # What has just cost a token would most likely cost every further one.
            if not saved and args.online and (left := len(names) - position - 1):
                console.complain(f"stopped to save tokens; messages left unsigned: {left:,}")
                break
    if faulty:
        return console.EXIT_FAULT
    if lost_output:
        raise lost_output
    return 0 if written == len(names) else console.EXIT_USAGE


def _signatures(
    signer: signers.Standard | signers.Online, device: Falcon, names: Sequence[str]
) -> Iterator[tuple[int, bytes | FalconError]]:
    for batch in messages.batches(names, "signing", signer.limited_by(device)):
        if isinstance(batch, dict):
            yield from zip(batch, signer.sign(device, batch.values()), strict=True)
            continue
        assert isinstance(signer, signers.Standard)
        try:
            yield batch.position, signer.sign_long(device, batch.stream)
        except messages.ReadError as error:
            console.complain(error)


def _unless_faulty(
    signatures: Iterator[tuple[int, bytes | FalconError]],
) -> Iterator[tuple[int, bytes | FalconError]]:
    """A fault withholds all signatures of the run. Whatever else ends it keeps those made."""
    held: list[tuple[int, bytes | FalconError]] = []
    try:
        held.extend(signatures)
    except (FaultError, MismatchError):
        raise
    except BaseException:
        yield from held
        raise
    yield from held


def _require_matching_options(args: argparse.Namespace) -> None:
    if not args.online:
        if args.store is not None:
            raise FormatError("--store is for --online")
        if args.key is None:
            raise FormatError("--key is required, or else --online with --store")
    elif args.store is None:
        raise FormatError("--online needs --store, a file of tokens that presign has filled")
    elif args.format or args.method:
        raise FormatError("--format and --method are for standard signatures, not for --online")


def _holds_a_signature(path: Path) -> bool:
    if path.stat().st_size > _LONGEST_SIGNATURE:
        return False
    content = path.read_bytes()
    if diagnosis.is_online_signature(content):
        return len(content) > online.ONLINE_PART_OFFSET and containers.as_text(content) is None
    degree = diagnosis.signature_degree(content)
    if degree is None:
        return False
    # The header alone says little: it is one of the characters 9 : Y Z.
    long_enough = 8 * (len(content) - 1 - NONCE_BYTES) >= _FEWEST_BITS_A_COEFFICIENT * degree
    return long_enough and containers.as_text(content) is None


def _announce(args: argparse.Namespace, device: Falcon, name: str, signature: bytes) -> None:
    note = ", online/offline, not standard Falcon" if args.online else ""
    note += console.cycles_note(device) if len(args.messages) == 1 else ""
    if Path(name).is_file():
        console.say(f"wrote {name}: {len(signature):,} bytes{note}")

"""falcon-hls export"""

import argparse

from falcon_hls.cli import io
from falcon_hls.formats import containers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--key", required=True, metavar="NAME.pk", help="the public key")
    parser.add_argument("--encoding", choices=containers.ENCODINGS, default="pem")
    parser.add_argument("--out", default="-", metavar="FILE", help="default: standard output")
    parser.add_argument("--force", action="store_true", help="replace an existing file")


def run(args: argparse.Namespace) -> int:
    io.require_writable(args.out, args.force, [args.key])
    with io.about(args.key):
        content = containers.encode_public_key(containers.load(args.key), args.encoding)
    io.write(args.out, content, overwrite=args.force)
    return 0

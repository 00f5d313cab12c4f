"""falcon-hls compare"""

import argparse
import functools
import hashlib
import random
from collections.abc import Iterator

from falcon_hls import checking, reference
from falcon_hls.api import Falcon
from falcon_hls.build import sources
from falcon_hls.checks import campaign, round_trip
from falcon_hls.cli import console
from falcon_hls.formats.expanded_key import ExpandedKey
from falcon_hls.spec import registers
from falcon_hls.spec.interface import FORMATS, NONCE_BYTES, SIZES

# The reference's key generation is the slow part, so signatures share a key within a check.
_CASES_PER_CHECK = {
    **{"keygen": 1, "expand_sk": 1, "sign_tree": 25, "verify": 100, "sign_dyn": 5},
    **dict.fromkeys(registers.ONLINE_CORES, 25),
}
_LONGEST_MESSAGE = 400  # three blocks of SHAKE256


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--count", type=console.positive, default=100, help="cases for each core and degree"
    )
    parser.add_argument("--series", type=int, default=0, help="chooses the random inputs")
    campaign.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    reference.library()
    checks = [
        check
        for core in campaign.cores(args)
        for degree in campaign.degrees(args)
        if degree in registers.degrees_of(core)
        for check in _checks(core, degree, args.count, args.series)
    ]
    return campaign.run(args, "random inputs against the C reference", checks)


def _checks(core: str, degree: int, count: int, series: int) -> Iterator[campaign.Check]:
    for first in range(0, count, _CASES_PER_CHECK[core]):
        cases = min(_CASES_PER_CHECK[core], count - first)
        name = f"series {series} cases {first} to {first + cases - 1}"
        key_number = first // _CASES_PER_CHECK[core]
        run_cases = functools.partial(_run_cases, core, degree, series, key_number, cases)
        yield campaign.Check(core, degree, name, run_cases, cases)


def reference_keys(degree: int, series: int, number: int) -> tuple[bytes, bytes, bytes]:
    """A seed, and the reference's public and private key. Slow to make and fixed, so kept."""
    rng = random.Random(f"key {degree} {series} {number}")
    seed = rng.randbytes(rng.randint(16, 160))
    sizes = SIZES[degree]
    path = sources.build_root() / "test-keys" / str(degree) / hashlib.sha256(seed).hexdigest()[:24]
    keys = path.read_bytes() if path.exists() else b""
    if len(keys) != sizes.public_key + sizes.private_key:
        keys = b"".join(reference.keygen(degree, seed))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(keys)
    return seed, keys[: sizes.public_key], keys[sizes.public_key :]


def _run_cases(
    core: str, degree: int, series: int, key_number: int, cases: int, device: Falcon
) -> None:
    key_seed, public_key, private_key = reference_keys(degree, series, key_number)
    device.check = core != "keygen"  # otherwise the device itself compares every result
    if core == "keygen":
        our_public_key, our_private_key = device.keygen(degree, key_seed)
        checking.require_equal("private key", our_private_key, private_key)
        checking.require_equal("public key", our_public_key, public_key)
        return
    if core == "expand_sk":
        device.expand(private_key)
        return
    key = ExpandedKey(reference.expand(private_key), public_key)
    rng = random.Random(f"{core} {degree} {series} {key_number}")
    for _ in range(cases):
        message = rng.randbytes(rng.randint(0, _LONGEST_MESSAGE))
        if core in registers.ONLINE_CORES:
            long_term = reference_keys(degree, series, key_number + 1)[1:]
            seed = rng.randbytes(rng.randint(1, 160))
            steps = round_trip.steps(long_term, (public_key, private_key), message, seed)
            round_trip.check(steps[core], device.driver)
            continue
        job = message, rng.randbytes(NONCE_BYTES), rng.randbytes(48), rng.choice(FORMATS)
        if core == "sign_tree":
            device.sign(key, *job)
            continue
        if core == "sign_dyn":
            device.sign(private_key, *job, method="dyn")
            continue
        signature = bytearray(reference.sign(key.tobytes(), *job))
        device.verify(public_key, message, signature)
        signature[rng.randrange(len(signature))] ^= 1 << rng.randrange(8)
        device.verify(public_key, message, signature)

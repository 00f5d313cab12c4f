"""Signing with a random source that is stuck at zero."""

import io
import itertools
import json
import os
import subprocess
import sys

import numpy as np
import pytest

from falcon_hls import ExpandedKey, Falcon, SetupError, reference
from falcon_hls.formats.arguments import LONGEST_COPIED
from falcon_hls.spec import online

NONCE = slice(1, 41)

# Each job runs in a forked child, so that all of them start from the same state.
STUCK_PROCESS = """
import json, os, sys
os.urandom = bytes
from falcon_hls import Falcon, kat

device = Falcon("csim")
for key, message, format, method in json.loads(sys.argv[1]):
    if not os.fork():
        key = kat.records(512)[key].private_key
        print(device.sign(key, message.encode(), format=format, method=method).hex(), flush=True)
        os._exit(0)
    os.wait()
"""


@pytest.fixture
def stuck(monkeypatch):
    monkeypatch.setattr(os, "urandom", bytes)


def signed_afresh(*jobs):
    command = [sys.executable, "-c", STUCK_PROCESS, json.dumps(jobs)]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert len(lines) == len(jobs)
    return list(map(bytes.fromhex, lines))


def test_equal_nonces_mean_equal_signatures_across_processes_and_forks():
    job = 0, "message", "compressed", "tree"
    others = [
        (1, "message", "compressed", "tree"),
        (0, "another", "compressed", "tree"),
        (0, "message", "padded", "tree"),
        (0, "message", "ct", "tree"),
        (0, "message", "compressed", "dyn"),
    ]
    first, forked, *different = signed_afresh(job, job, *others)
    assert len({signature[NONCE] for signature in (first, *different)}) == 1 + len(others)
    assert [first, forked] == signed_afresh(job, (*job[:3], "batch")) == [first] * 2


def test_no_nonce_comes_twice_in_a_process(csim, record, stuck):
    signatures = [csim.sign(record.private_key, b"") for _ in range(2)]
    signatures += csim.sign_many(record.private_key, [b""] * 3)
    assert len({signature[NONCE] for signature in signatures}) == 5


def test_a_damaged_copy_of_a_key_signs_another_point(csim, record, monkeypatch, stuck):
    """With the last leaf's lowest bit flipped, it passes every check and gives valid signatures."""
    key = csim.expand(record.private_key)
    damaged = bytearray(key.tobytes())
    damaged[-8] ^= 1
    monkeypatch.setattr("falcon_hls.ops.hedging._calls", iter([0, 0]))
    first, second = (csim.sign(each, b"") for each in (key, ExpandedKey(damaged, key.public_key)))
    assert first[NONCE] != second[NONCE]


def coefficients(signature):
    """Of the constant-time format: 12 bits each, with a sign."""
    bits = np.unpackbits(np.frombuffer(signature[NONCE.stop :], np.uint8)).reshape(-1, 12)
    return bits @ np.array([-2048, *(1 << np.arange(10, -1, -1))])


@pytest.mark.parametrize("count", [300, pytest.param(10_000, marks=pytest.mark.slow)])
def test_the_mean_signature_shows_no_direction(csim, record, stuck, count):
    messages = [b"%d" % number for number in range(count)]
    signatures = csim.sign_many(record.private_key, messages, format="ct")
    samples = np.array(list(map(coefficients, signatures)))
    mean = samples.mean(axis=0) / samples.std() * count**0.5
    # The expanded key begins with FFT(g), at the roots of X^512 + 1 in bit-reversed order.
    spectrum = np.frombuffer(reference.expand(record.private_key)[:4096]).reshape(2, -1)
    odd = 2 * np.array([int(f"{index:09b}"[::-1], 2) for index in range(256)]) + 1
    roots = np.exp(1j * np.pi / 512 * np.outer(odd, np.arange(512)))
    g = ((spectrum[0] + 1j * spectrum[1]) @ roots.conj()).real / 256
    assert np.allclose(g, g.round())
    along_rotations = [
        np.convolve(mean, np.concatenate([-each, each]))[512:1024] / np.linalg.norm(g)
        for each in (g, np.concatenate([g[:1], -g[:0:-1]]))
    ]
    along_the_key, in_all = np.abs(along_rotations).max(), np.sqrt(np.mean(mean**2))
    print(f"{count} signatures: {along_the_key:.1f} deviations along g, {in_all:.2f} on average")
    assert along_the_key < 6.5
    assert in_all < 1.2


class ChangingFile(io.BytesIO):
    """Its content is another after it has first been read to its end."""

    def read(self, size):
        data = super().read(size)
        if self.tell() == len(self.getbuffer()):
            self.getbuffer()[0] = 1
        return data


def test_a_long_message_is_hedged_as_the_core_reads_it(record, monkeypatch, preset, stuck):
    def signed(message):
        monkeypatch.setattr("falcon_hls.ops.hedging._calls", iter([0]))
        return device.sign(record.private_key, message)

    message = bytes(LONGEST_COPIED + (1 << 17))
    with Falcon("csim", preset=preset, verify_signatures=False) as device:
        assert signed(message) == signed(bytearray(message)) == signed(ChangingFile(message))
        assert signed(message)[NONCE] != signed(message[:-1] + b"\1")[NONCE]


def test_the_derivation_is_the_documented_one():
    from falcon_hls.ops.hedging import Family, Hedge

    key = bytes(index % 251 for index in range(3000))
    entropy = Hedge(key, Family.TREE, 1, counter=5, entropy=bytes(range(48))).entropy(2, b"abc")
    assert (entropy[:8].hex(), entropy[-8:].hex()) == ("b3c919f9662c9319", "066d201dc497a691")


def test_a_tokens_nonce_is_hedged(csim, certifying, monkeypatch):
    tokens = [csim.presign(certifying[1], seed) for seed in (b"one", b"two")]
    monkeypatch.setattr(os, "urandom", bytes)
    monkeypatch.setattr("falcon_hls.ops.hedging._calls", iter([0, 0]))
    first, second = (online.split(csim.sign_online(token, b"")).online_part for token in tokens)
    assert first[NONCE] != second[NONCE]


def test_a_source_that_repeats_makes_no_token_twice(csim, certifying, monkeypatch):
    draws = itertools.cycle([bytes(range(48)), bytes(range(48, 96))])
    monkeypatch.setattr(os, "urandom", lambda size: next(draws) if size == 48 else bytes(size))
    first, second = (csim.sign_online(csim.presign(certifying[1]), b"") for _ in range(2))
    assert online.split(first).ephemeral_public_key != online.split(second).ephemeral_public_key


@pytest.mark.parametrize("source", [bytes, lambda size: bytes(range(size))])
def test_no_key_or_token_comes_from_a_dead_source(csim, certifying, started, monkeypatch, source):
    monkeypatch.setattr(os, "urandom", source)
    for make in csim.keygen, csim.keygen_certifying, lambda: csim.presign(certifying[1]):
        with pytest.raises(SetupError, match="random source is dead"):
            make()
    assert started == []

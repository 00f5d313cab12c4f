"""Numbered tokens that no core has made, and child processes to kill, for the store's tests."""

import hashlib
import itertools
import os
import signal
import traceback

from falcon_hls import CertifyingPublicKey, Token
from falcon_hls.ops.online.token import TOKEN_BYTES

KEY = CertifyingPublicKey(b"\x09" + bytes(896))
OTHER_KEY = CertifyingPublicKey(b"\x09" + bytes([1] * 896))
_STEPS = "open", "fchmod", "pwrite", "write", "fsync", "ftruncate", "link", "unlink", "close"


def content(number):
    return bytes([number]) + hashlib.shake_256(bytes([number])).digest(TOKEN_BYTES - 1)


def token(number, key=KEY):
    return Token(key, bytearray(content(number)))


def number_of(taken):
    data = taken._spend()
    assert data == content(data[0])
    return data[0]


def drain(store):
    return [number_of(store.take()) for _ in range(len(store))]


def leaks(data, number):
    """Whether any piece of the token is in the data."""
    secret = content(number)
    return any(secret[start : start + 16] in data for start in range(0, TOKEN_BYTES - 16, 64))


def fork(job):
    """Starts the job in a child, and returns its process id."""
    child = os.fork()
    if child == 0:
        try:
            job()
            os._exit(0)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
    return child


def exit_code(child):
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def killed_at(point, job):
    """Runs the job in a child that gets SIGKILL at its nth point. False if it has fewer.

    There is a point before and after each call that touches a file, and three inside each write.
    """
    points = itertools.count()

    def guarded(name, real):
        def reach(torn=lambda: None):
            if next(points) == point:
                torn()
                os.kill(os.getpid(), signal.SIGKILL)

        def call(*values, **named):
            reach()
            if name == "pwrite" and len(values[1]) > 1:
                handle, data, offset = values
                for cut in 1, len(data) // 2, len(data) - 1:
                    reach(lambda cut=cut: real(handle, data[:cut], offset))
            result = real(*values, **named)
            reach()
            return result

        return call

    def child():
        for name in _STEPS:
            setattr(os, name, guarded(name, getattr(os, name)))
        job()

    code = exit_code(fork(child))
    assert code in (0, -signal.SIGKILL)
    return code != 0

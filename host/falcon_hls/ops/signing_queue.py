"""Gathers single requests, from threads and from asyncio, into batches under one key each."""

from __future__ import annotations

import atexit
import copy
import logging
import math
import threading
import time
from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass
from queue import Empty, SimpleQueue

from falcon_hls.formats import arguments, messages
from falcon_hls.formats.expanded_key import ExpandedKey
from falcon_hls.formats.messages import Given
from falcon_hls.hardware.batch import ITEMS_PER_START
from falcon_hls.hardware.calls import Bell
from falcon_hls.ops import keys, signing, signing_key, verifying
from falcon_hls.ops.device import Device
from falcon_hls.spec.errors import BusyError, FalconError, FormatError, SetupError
from falcon_hls.spec.interface import FORMATS, Bytes

log = logging.getLogger(__name__)

_Key = ExpandedKey | bytes


@dataclass(eq=False, repr=False, slots=True)
class _Request:
    key: _Key
    message: bytes
    future: Future[bytes]
    due: float  # on the monotonic clock


class SigningQueue:
    """Signs on `device` from a thread of its own. Close it before the device.

    A key's batch is due once its oldest request has waited `gather_seconds`, or it has
    `batch_size`. Keys with a due batch take turns. With `capacity` requests waiting, the queue is
    full: every batch is due, and `submit` blocks.
    """

    def __init__(
        self,
        device: Device,
        *,
        format: str = "compressed",
        method: str = "batch",
        gather_seconds: float = 0.002,
        batch_size: int = ITEMS_PER_START,
        capacity: int = 4 * ITEMS_PER_START,
    ) -> None:
        arguments.choice("format", format, FORMATS)
        if not 0 <= gather_seconds <= threading.TIMEOUT_MAX:
            raise FormatError(f"gather_seconds is a finite time, not {gather_seconds!r}")
        for name, count in ("batch_size", batch_size), ("capacity", capacity):
            if not isinstance(count, int) or count < 1:
                raise FormatError(f"{name} is a count from 1 on, not {count!r}")
        device.verifier_among(*verifying.CORES)
        device.driver.reserve(*signing_key.cores_for(device, method, expanded=True))
        self._device, self._format, self._method = device, format, method
        self._gather_seconds, self._batch_size = gather_seconds, batch_size
        self._capacity = capacity
        # Callers take no lock, so that an interrupt in one cannot stop the others.
        self._inbox: SimpleQueue[_Request | None] = SimpleQueue()
        self._waiting: set[Future[bytes]] = set()
        self._has_room = Bell()
        self._closed = False
        # The worker's alone: each key's requests, with the key whose turn is next in front.
        self._lines: dict[_Key, deque[_Request]] = {}
        self._worker = threading.Thread(target=self._serve, name="falcon-hls queue", daemon=True)
        self._worker.start()
        atexit.register(self.close)

    def __enter__(self) -> SigningQueue:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def __aenter__(self) -> SigningQueue:
        return self

    async def __aexit__(self, *exception: object) -> None:
        import asyncio  # it would slow down every start of the command line

        await asyncio.to_thread(self.close)

    def submit(
        self, key: ExpandedKey | Bytes, message: Given, timeout: float | None = None
    ) -> Future[bytes]:
        """The signature's future. Blocks while the queue is full: BusyError after `timeout`."""
        is_full = len(self._waiting) >= self._capacity
        if is_full and timeout == 0:
            raise BusyError("the signing queue is full")
        future = self._enter(key, message)

        def has_room() -> bool:
            return len(self._waiting) <= self._capacity or future not in self._waiting

        # A future's callback runs on the worker, which would wait for itself.
        if is_full and threading.current_thread() is not self._worker:
            seconds = math.inf if timeout is None else timeout
            if not self._has_room.wait_until(has_room, seconds) and future.cancel():
                self._waiting.discard(future)
                raise BusyError(f"the signing queue is still full after {timeout:g} s")
        return future

    async def sign(self, key: ExpandedKey | Bytes, message: Given) -> bytes:
        """The signature. A full queue holds up this task, and never its event loop."""
        import asyncio

        return await asyncio.wrap_future(self._enter(key, message))

    def close(self, wait: bool = True) -> None:
        """Takes no more requests, and signs all that it has. A signal's handler must not `wait`."""
        self._closed = True
        self._inbox.put(None)
        if wait and threading.current_thread() is not self._worker:
            self._worker.join()

    def _enter(self, key: ExpandedKey | Bytes, message: Given) -> Future[bytes]:
        """The message, and a private key, count as they are now. An expanded key is not copied."""
        self._require_open()
        own_key = key if isinstance(key, ExpandedKey) else bytes(keys.standard("private", key))
        content = bytes(messages.one(message))
        future: Future[bytes] = Future()
        try:
            self._waiting.add(future)
            due = time.monotonic() + self._gather_seconds
            self._inbox.put(_Request(own_key, content, future, due))
        except BaseException:
            self._waiting.discard(future)
            raise
        if self._closed and future.cancel():  # the worker may have ended before the request came
            self._require_open()
        return future

    def _require_open(self) -> None:
        if self._closed:
            raise SetupError("this signing queue has been closed")
        if not self._worker.is_alive():
            raise SetupError("this signing queue has no thread, as after a fork: make a new one")

    def _serve(self) -> None:
        is_open = True
        while is_open or self._lines:
            if (key := self._next_key(is_open)) is None:
                is_open = self._gather(self._seconds_until_due())
                continue
            self._sign(key, self._take_batch(key))
            is_open = is_open and self._gather(0)
            if rest := self._lines.pop(key):  # behind the keys that came meanwhile
                self._lines[key] = rest
        atexit.unregister(self.close)

    def _seconds_until_due(self) -> float | None:
        due = min((line[0].due for line in self._lines.values()), default=None)
        return None if due is None else max(0, due - time.monotonic())

    def _gather(self, seconds: float | None) -> bool:
        """Waits so long for a request, and lines up all that have come. False once closed."""
        try:
            arrived = [self._inbox.get(timeout=seconds)]
        except Empty:
            return True
        arrived += [self._inbox.get() for _ in range(self._inbox.qsize())]
        for request in filter(None, arrived):
            self._lines.setdefault(request.key, deque()).append(request)
        return None not in arrived

    def _next_key(self, is_open: bool) -> _Key | None:
        now = time.monotonic() if is_open and len(self._waiting) < self._capacity else math.inf
        for key, line in self._lines.items():
            if line[0].due <= now or len(line) >= self._batch_size:
                return key
        return None

    def _take_batch(self, key: _Key) -> list[_Request]:
        line = self._lines[key]
        taken = [line.popleft() for _ in range(min(len(line), self._batch_size))]
        wanted = [request for request in taken if _begin(request.future)]
        self._waiting.difference_update([request.future for request in taken])
        self._has_room.ring()
        return wanted

    def _sign(self, key: _Key, batch: list[_Request]) -> None:
        contents = [request.message for request in batch]
        signed: list[bytes | BaseException] = []
        try:
            if batch:
                signed += signing.sign_many(
                    self._device, key, contents, None, None, self._format, self._method
                )
        except BaseException as error:  # it belongs to this key's callers, and the others go on
            signed = [error] * len(batch)
        for request, result in zip(batch, signed, strict=True):
            _finish(request.future, result)


def _begin(future: Future[bytes]) -> bool:
    """False if its caller has cancelled it, or has given it a result."""
    try:
        return future.set_running_or_notify_cancel()
    except RuntimeError:
        return False


def _finish(future: Future[bytes], result: bytes | BaseException) -> None:
    """Nothing that one caller does may end the worker: all other futures would hang."""
    try:
        if isinstance(result, bytes):
            future.set_result(result)
        elif isinstance(result, FalconError):  # a shared one would gather every caller's traceback
            future.set_exception(copy.copy(result))
        else:
            future.set_exception(result)
    except BaseException:  # a future lets through what is no Exception, such as SystemExit
        log.exception("a future of the signing queue, or its callback, has failed")

"""A pool of processes that Ctrl-C, or an error, ends at once."""

import concurrent.futures
import contextlib
import multiprocessing
import signal
from collections.abc import Iterator

from falcon_hls.spec.errors import CoreError


@contextlib.contextmanager
def worker_pool(size: int) -> Iterator[concurrent.futures.Executor]:
    others = set(multiprocessing.active_children())
    context = multiprocessing.get_context("spawn")
    # By default a worker would hand KeyboardInterrupt back as a result, and take the next task.
    die_on_interrupt = signal.SIGINT, signal.SIG_DFL
    with concurrent.futures.ProcessPoolExecutor(
        size, context, signal.signal, die_on_interrupt
    ) as pool:
        try:
            yield pool
        except BaseException as error:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            if isinstance(error, concurrent.futures.BrokenExecutor):
                raise CoreError("a worker process crashed or was killed") from None
            raise

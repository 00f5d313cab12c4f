"""The memory of one job. Between jobs it holds zeros, on both sides of any cache."""

from collections.abc import Callable

from falcon_hls.backends.base import Buffer

# Each argument starts on a page, with a gap before it in which a backend can see an overrun.
_PAGE_BYTES = 4096
_GAP_BYTES = 96
_SMALLEST = 1 << 15
LARGEST_KEPT = 1 << 24  # contiguous memory is scarce on the board
_LARGEST_KEPT_OUTPUT = 1 << 25  # the signatures of the longest start of sign_batch
_STRIDE = 1 << 17
_ZEROS = memoryview(bytes(_STRIDE))


def room_for(size: int) -> int:
    """From the start of an argument of this size to that of the next."""
    return size + _GAP_BYTES + _PAGE_BYTES - 1 & -_PAGE_BYTES


class Arena:
    """One buffer for several arguments, since each flush costs the board a system call."""

    def __init__(self, allocate: Callable[[int], Buffer], largest_kept: int) -> None:
        self._allocate, self._largest_kept = allocate, largest_kept
        self.buffer: Buffer | None = None
        self.used = 0  # bytes that are still to be wiped

    def provide(self, size: int) -> Buffer:
        if self.buffer is None or len(self.buffer.data) < size:
            self.free()
            if size <= self._largest_kept:
                size = max(_SMALLEST, 1 << (size - 1).bit_length())
            self.buffer, self.used = self._allocate(size), size
        if self.used:
            self.wipe()
        return self.buffer

    def wipe(self) -> None:
        """If interrupted, this can be repeated."""
        if self.used and self.buffer is not None:
            data, end = self.buffer.data, self.used
            while end > _STRIDE:
                data[end - _STRIDE : end] = _ZEROS
                end -= _STRIDE
            data[:end] = _ZEROS[:end]
            self.buffer.flush(self.used)
            self.used = 0

    def end_job(self) -> None:
        if self.used > self._largest_kept:
            self.free()
        elif self.used:
            self.wipe()

    def free(self) -> None:
        self.wipe()
        buffer, self.buffer = self.buffer, None
        if buffer is not None:
            buffer.free()


class Workspace:
    def __init__(self, allocate: Callable[[int], Buffer]) -> None:
        self.inputs = Arena(allocate, LARGEST_KEPT)
        self.outputs = Arena(allocate, _LARGEST_KEPT_OUTPUT)

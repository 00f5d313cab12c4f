"""An open backend with its driver and options: what the operations of the API work on."""

import threading
import weakref
from collections import Counter
from typing import Any, TypeVar

from falcon_hls import reference
from falcon_hls.backends import default_backend, open_backend
from falcon_hls.backends.base import Backend
from falcon_hls.formats.expanded_key import ExpandedKey
from falcon_hls.hardware.driver import Driver
from falcon_hls.spec.errors import SetupError
from falcon_hls.spec.self_test import INTERVAL

_Device = TypeVar("_Device", bound="Device")


class LastCall(threading.local):
    cycles: int | None = None
    candidates: int | None = None

    def add(self, cycles: int | None) -> None:
        if cycles is not None:
            self.cycles = (self.cycles or 0) + cycles


class FaultRecord:
    """What one device knows of each signer. The latch itself is in the core's monitor."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.unlatched: set[str] = set()  # whose fault has not reached the monitors
        self.refused_keys: weakref.WeakSet[ExpandedKey] = weakref.WeakSet()
        self.allowances: Counter[str] = Counter()  # signatures, or waves, until the next self-test
        self.turns: dict[str, int] = {}

    def renew(self, core: str) -> None:
        self.allowances[core] = INTERVAL


class Device:
    def __init__(
        self,
        backend: str | Backend | None = None,
        *,
        check: bool = False,
        verify_signatures: bool | None = True,
        self_test: bool | None = None,
        **options: Any,
    ) -> None:
        if check:
            reference.library()
        if backend is None or isinstance(backend, str):
            backend = open_backend(default_backend() if backend is None else backend, **options)
        elif options:
            raise TypeError(f"{', '.join(options)}: options need the backend's name, not an object")
        self.backend = backend
        self.driver = Driver(backend)
        self.preset: str = getattr(backend, "preset", options.get("preset", "default"))
        self.check = check
        self.verify_signatures = verify_signatures
        self.self_test = self_test
        self.last = LastCall()
        self.faults = FaultRecord()

    def __repr__(self) -> str:
        return f"{type(self).__name__}(backend={self.backend.name!r})"

    def __enter__(self: _Device) -> _Device:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.driver.close()

    @property
    def last_cycles(self) -> int | None:
        """Of the core that this thread's last call is named for; None where nothing counts them."""
        return self.last.cycles

    @property
    def last_candidates(self) -> int | None:
        """How many pairs (f, g) this thread's last `keygen` drew, the accepted one included."""
        return self.last.candidates

    @property
    def verify_signatures(self) -> bool:
        """Whether a fresh signature must pass a verifier before it is returned."""
        return self._verify_signatures

    @verify_signatures.setter
    def verify_signatures(self, wanted: bool | None) -> None:
        self._verify_signatures = wanted is None or bool(wanted)

    def tests_itself(self, core: str) -> bool:
        """By default, no self-test comes between a caller and the job that it watches."""
        return not self.backend.is_watched(core) if self.self_test is None else self.self_test

    def verifier_among(self, *cores: str) -> str | None:
        """The first of these that is present, or None if the caller wants no verification."""
        if not self._verify_signatures:
            return None
        for core in cores:
            if self.backend.has_core(core):
                return core
        raise SetupError(
            f"signing is refused without the core {' or '.join(cores)}, since a faulty signature "
            "can give away the key: add the core, or pass verify_signatures=False (--no-verify)"
        )

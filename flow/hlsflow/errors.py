"""The one error that the flow raises for input it cannot compile."""

from typing import NamedTuple

INTERNAL = "the flow itself failed on this"


class Location(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class FlowError(Exception):
    """Says what the flow refuses and, once it is known, where in the source."""

    def __init__(self, reason: str, location: Location | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.location = location

    def __str__(self) -> str:
        return f"{self.location}: {self.reason}" if self.location else self.reason

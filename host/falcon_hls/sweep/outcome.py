"""What a sweep asks of each point, and what it learns."""

from typing import Any, Literal, NamedTuple

from msgspec import Struct

from falcon_hls.report.schema import Positive, Resources


class Question(NamedTuple):
    core: str
    preset: str = "default"
    flow: str = "open"
    degree: int = 512
    runs: int = 10
    part: str = ""  # for Vitis HLS


class Outcome(Struct):
    """Only `failed`, a tool's own trouble, might end otherwise on a second try."""

    status: Literal["ok", "not built", "wrong", "failed"]
    settings: dict[str, Any]
    reason: str = ""
    cycles: Positive | None = None
    mhz: Positive | None = None  # the highest clock, as estimated
    resources: Resources | None = None

    @property
    def time_us(self) -> float | None:
        return self.cycles / self.mhz if self.cycles and self.mhz else None

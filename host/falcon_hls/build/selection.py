"""Which cores are wanted, and how each is built: NAME[:COUNT][:PRESET][:PARAMETER=VALUE]..."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from falcon_hls.build import sources
from falcon_hls.spec import instances
from falcon_hls.spec.cores import CORES
from falcon_hls.spec.errors import FormatError

PRESETS = (*sources.PRESETS, "large")
# `large` is the default preset with these parameters. The other cores have no larger form.
_LARGE = {"sign_batch": {"tiles": 7}, "verify": {"lanes": 32}}


class _Values(dict[str, int]):
    """Never changed, so that a build can be the key of a cache."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


class Build(NamedTuple):
    preset: str  # one of sources.PRESETS
    parameters: sources.Parameters

    @property
    def name(self) -> str:
        """For a folder of results: `small`, or `default+lanes-8`."""
        return "+".join([self.preset, *(f"{name}-{n}" for name, n in self.parameters.items())])

    def defines(self, core: str) -> list[str]:
        return sources.defines(core, self.preset, self.parameters)


class Selection(NamedTuple):
    names: list[str]  # of the instances
    builds: Mapping[str, Build]  # of each core; its instances are alike

    def by_build(self) -> list[tuple[Build, list[str]]]:
        """The cores that are built alike."""
        distinct = dict.fromkeys(self.builds.values())
        return [(each, [c for c in self.builds if self.builds[c] == each]) for each in distinct]


def select(
    cores: str | Iterable[str],
    preset: str = "default",
    parameters: sources.Parameters | None = None,
) -> Selection:
    """`preset` and `parameters` hold for each core whose name does not say otherwise."""
    require_preset(preset)
    sources.require_parameters(CORES, parameters or ())
    words = (cores if isinstance(cores, str) else " ".join(cores)).replace(",", " ").split()
    counted: list[str] = []
    chosen: dict[str, dict[str, str]] = defaultdict(dict)
    for word in words:
        core, *parts = word.split(":")
        counted.append(f"{core}:{parts.pop(0)}" if parts and parts[0].isdecimal() else core)
        instances.parse(counted[-1])
        for name, value in (_choice(core, part) for part in parts):
            if (earlier := chosen[core].setdefault(name, value)) != value:
                raise FormatError(f"{core} is built one way: its {name} is {earlier} or {value}")
    names = instances.parse(counted)
    builds = {}
    for core in dict.fromkeys(map(instances.core_of, names)):
        own_preset = chosen[core].pop("preset", preset)
        own = {name: int(text) for name, text in chosen[core].items()}
        builds[core] = build_of(core, own_preset, {**(parameters or {}), **own})
    return Selection(names, builds)


def require_preset(preset: str) -> None:
    if preset not in PRESETS:
        raise FormatError(f"unknown preset {preset!r}: choose from {', '.join(PRESETS)}")


def build_of(core: str, preset: str, parameters: sources.Parameters | None = None) -> Build:
    """Of the parameters, only those that this core has."""
    require_preset(preset)
    values = {p: n for p, n in (parameters or {}).items() if p in sources.parameters_of(core)}
    if preset == "large":
        preset, values = "default", _LARGE.get(core, {}) | values
    return Build(preset, _Values(sorted(values.items())))


def select_one(core: str, preset: str = "default") -> tuple[str, Build]:
    names, builds = select(core, preset)
    if len(names) > 1:
        raise FormatError(f"this takes one core, not {instances.spelled(names)}")
    return names[0], builds[names[0]]


def _choice(core: str, part: str) -> tuple[str, str]:
    if part in PRESETS:
        return "preset", part
    if not (setting := re.fullmatch(r"(\w+)=0*([0-9]{1,9})", part)):
        raise FormatError(
            f"{core} cannot be {part[:40]!r}: write NAME[:COUNT][:PRESET][:PARAMETER=NUMBER], "
            f"as in verify:2:small:lanes=8. The presets are {', '.join(PRESETS)}"
        )
    if setting[1] not in (known := sources.parameters_of(core)):
        has = f"choose from {', '.join(known)}" if known else "it has none"
        raise FormatError(f"{core} has no build parameter {setting[1][:40]!r}: {has}")
    return setting[1], setting[2]

"""The shapes of the files that the report reads. Unknown keys pass, for later versions' sake."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=0, le=10**15)]
Amount = Annotated[float, Meta(ge=0, le=1e15)]
Positive = Annotated[float, Meta(ge=1e-12, le=1e15)]
Degree = Literal["512", "1024"]
Size = Annotated[str, Meta(pattern=r"^[1-9][0-9]{0,8}$")]  # of a batch
Name = Annotated[str, Meta(max_length=500)]  # repeated in many rows of a table


class Resources(Struct):
    lut: Amount
    ff: Amount
    dsp: Amount
    bram36: Amount
    uram: Amount


class _Unit(Struct):
    name: str
    kind: str
    file: str
    line: Count
    ii: Count | None
    depth: Count


class Unit(_Unit):
    label: str | None
    parent: Count | None


class Memory(Struct):
    kind: Literal["ram", "rom"]
    depth: Count
    bits: Count


class Spread(Struct):
    min: Amount | None
    mean: Amount | None
    max: Amount | None
    deviation: Amount | None


class HostTime(Struct):
    """For each item, beside cores that answer at once."""

    items: Count
    seconds: Amount
    growth: dict[Size, Amount]  # a signer's include verification
    verified_seconds: Amount | None = None
    queue_seconds: Amount | None = None


class Batch(Struct):
    items: Count
    cycles: Positive | None
    seconds: Positive
    host_seconds: Amount
    host: HostTime | None = None


class Part(Struct):
    units: list[str]
    cycles: Count


class Profile(Struct):
    cycles: Positive
    parts: list[Part]
    busy: dict[str, Count]


class Summary(Struct):
    runs: Count
    cycles: Spread
    seconds: Spread
    rejected: list[tuple[Count, Count]]
    hashing: dict[str, Positive]
    batch: Batch | None = None
    batch_keys: Batch | None = None  # a key for each item
    batch_pair: Batch | None = None  # on two instances
    growth: dict[Size, Positive] = {}  # the cycles for each item, by the size of the batch
    profile: Profile | None = None
    phases: dict[str, Count] | None = None


class Settings(Struct):
    commit: str
    edited: list[str]
    preset: str
    parameters: dict[str, int | str]
    clock_mhz: Positive | None
    tools: dict[str, str]


class Track(Struct):
    name: str
    level: Annotated[int, Meta(ge=0, le=1000)]
    spans: list[tuple[Count, Count]]


class Timeline(Struct):
    cycles: Positive
    units: list[Track]


class Design(Struct, kw_only=True):
    settings: Settings | None = None
    sources: str
    verilog: str
    clock_mhz: Positive
    units: Annotated[list[Unit], Meta(min_length=1)]
    memories: list[Memory]

    def __post_init__(self) -> None:
        top, *others = self.units
        is_tree = all(unit.parent in range(index + 1) for index, unit in enumerate(others))
        if top.parent is not None or not is_tree:
            raise ValueError("its units are no tree with the top function first")


class DeviceBench(Struct):
    sources: str
    machine: str
    degrees: dict[Degree, Summary]
    settings: Settings | None = None


class SimulatedBench(Design):
    machine: str
    degrees: dict[Degree, Summary]
    pinned_cycles: Count
    timeline: Timeline | None = None


class Synthesis(Design):
    resources: Resources
    mhz: Positive
    tool: str
    instances: dict[str, Resources]


class NewerKeygen(Struct):
    package: str
    degrees: dict[Degree, Positive]


class Software(Struct):
    machine: str
    build: str
    degrees: dict[Degree, dict[str, Positive]]
    fndsa: NewerKeygen | None = None


class OverlayStamp(Struct):
    preset: str
    sources: dict[str, str]
    builds: dict[str, str] = {}  # each core's own; `preset` is that of most
    flow: str = ""
    clock_mhz: Positive | None = None  # the one that was met
    missed_mhz: list[Positive] = []


class StoredRouting(Struct):
    part: str
    resources: dict[str, Amount]


class Routing(StoredRouting):
    sources: str
    preset: str
    tool: str
    mhz: Positive
    target_mhz: Positive


class StoredFigure(Struct):
    source: Name
    preset: Name
    core: Name
    degree: Count | None
    metric: Name
    value: Annotated[float, Meta(ge=-1e18, le=1e18)] | None
    status: Name


class StoredUnit(_Unit):
    level: Count
    resources: Resources | None


class StoredProfile(Struct):
    cycles: Positive
    parts: list[tuple[str, Count]]
    busy: dict[str, Count]
    stale: bool


class StoredLoop(Struct):
    label: str
    ii: Amount | None
    depth: Amount | None


class StoredTimeline(Timeline):
    clock_mhz: Positive
    stale: bool


class StoredPhases(Struct):
    cycles: dict[str, Count]
    stale: bool


class Detail(Struct):
    hardware: str = ""  # the hash of the Verilog that Yosys sized
    simulated: str = ""  # and of that whose cycles were counted
    units: list[StoredUnit] = []
    carried_from: str = ""  # the commit of cycle figures that later Verilog has not changed
    profiles: dict[Name, StoredProfile] = {}  # by degree
    phases: dict[Name, StoredPhases] = {}
    routed: dict[Name, StoredRouting] = {}  # by family
    rejected: dict[Name, list[tuple[Count, Count]]] = {}
    vitis_loops: list[StoredLoop] = []
    settings: dict[str, Settings] = {}  # by source
    timeline: StoredTimeline | None = None


class StoredHead(Struct):
    """What is looked at before the rest, which a later release may have shaped differently."""

    format: Literal["falcon-hls-report"]
    version: Count
    presets: list[Any] = []
    cores: list[Any] = []
    details: dict[str, dict[str, Any]] = {}


class StoredReport(Struct):
    presets: Annotated[list[Name], Meta(min_length=1)]
    cores: list[Name]
    figures: list[StoredFigure]
    details: dict[Name, dict[str, Detail]]
    tools: dict[str, str]
    problems: list[str]
    board: str = ""

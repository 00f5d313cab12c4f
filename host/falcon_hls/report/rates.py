"""Signatures and verifications a second for a whole overlay, with and without the host's time."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from falcon_hls.report import growth, overlays, peers
from falcon_hls.report.document import Plot, Section, Table, legend, number, show
from falcon_hls.report.model import MISSING, Figure, Report, name_of
from falcon_hls.report.overlays import Member
from falcon_hls.spec.interface import DEGREES

_INTERPOLATED_MARK = "‡"


class Service(NamedTuple):
    job: str
    overlay: str
    stages: tuple[tuple[str, str], ...]  # each core that an item passes, and its kind of batch

    @property
    def name(self) -> str:
        return "default four" if self.overlay == overlays.DEFAULT else self.overlay

    @property
    def signs(self) -> bool:
        return self.job == "sign"

    def members(self, preset: str) -> list[Member]:
        """One for each stage."""
        by_core = {member.core: member for member in overlays.members(self.overlay, preset)}
        return [by_core[core] for core, _ in self.stages]


_IN_BATCHES = ("sign_batch", "batch"), ("verify", "batch")
SIGNING = Service("sign", overlays.BATCH, _IN_BATCHES)
FASTEST_SIGNING = Service("sign", overlays.FASTEST, _IN_BATCHES)
VERIFYING = Service("verify, one key", "verify", (("verify", "batch"),))
SERVICES = (
    FASTEST_SIGNING,
    SIGNING,
    Service("sign", overlays.DEFAULT, (("sign_tree", "batch"), ("verify", "batch"))),
    VERIFYING,
    VERIFYING._replace(overlay="verify:large"),
    Service("verify, one key", "verify:2", (("verify", "batch_pair"),)),
    Service("verify, a key each", "verify", (("verify", "batch_keys"),)),
)
PLOT = Plot("rate-area", "Jobs a second against LUTs, with the processors and GPUs as lines")
_RATES = {
    "without_host": "without the host",
    "with_host_one_call": "with the host, one call",
    "with_host_pipelined": "with the host, pipelined",
    "through_queue": "through the queue",
}


def host_metric(batch: str) -> str:
    return batch.replace("batch", "host") + "_us"


def _clock(report: Report, preset: str, service: Service) -> Figure:
    """All cores of an overlay share the clock of its slowest, as far as they have been sized."""
    if not all(report.clock(*member).value for member in service.members(preset)):
        return MISSING
    clocks = [report.clock(*member) for member in overlays.members(service.overlay, preset)]
    # A core's time is stale too if its cycles and its clock are of different Verilog.
    times = [
        report.timed(*member, n, "time_us") for member in service.members(preset) for n in DEGREES
    ]
    return _from(min(each.value for each in clocks if each.value), [*clocks, *times])


def _from(value: float, used: Sequence[Figure]) -> Figure:
    return Figure(value, "stale" if any(each.stale for each in used) else "current")


def _host_us(report: Report, preset: str, service: Service, degree: int) -> Figure:
    """For an item, in all its stages: timed together, or else each alone."""
    members = service.members(preset)
    if (together := report.get("host", *members[0], degree, "host_verified_us")).value:
        return together
    each = [
        report.get("host", *member, degree, host_metric(kind))
        for member, (_, kind) in zip(members, service.stages, strict=True)
    ]
    return _from(sum(f.value or 0 for f in each), each) if all(f.value for f in each) else MISSING


def _per_second(clock: Figure, cycles: Sequence[Figure], host_us: Figure | None) -> Figure:
    """Without the host the cores overlap. With it, all take turns."""
    used = [clock, *cycles, *filter(None, [host_us])]
    if not all(each.value for each in used):
        return MISSING
    times = [(each.value or 0) / (clock.value or 0) for each in cycles]
    return _from(_rate(sum(times, host_us.value or 0) if host_us else max(times)), used)


def _rate(time_us: float) -> float:
    """Three digits: the clock is an estimate."""
    return float(f"{1e6 / time_us:.3g}")


def of_service(report: Report, preset: str, service: Service, degree: int) -> dict[str, Figure]:
    members, clock = service.members(preset), _clock(report, preset, service)
    cycles = [
        report.get("rtl", *member, degree, f"{kind}_cycles")
        for member, (_, kind) in zip(members, service.stages, strict=True)
    ]
    host = _host_us(report, preset, service, degree)
    alone, in_turns = _per_second(clock, cycles, None), _per_second(clock, cycles, host)
    pipelined = in_turns
    if alone.value and host.value:
        pipelined = in_turns._replace(value=min(alone.value, _rate(host.value)))
    queued = Figure(None, "undefined")
    if service.signs:
        queued = _per_second(
            clock, cycles, report.get("host", *members[0], degree, "host_queue_us")
        )
    return dict(zip(_RATES, (alone, in_turns, pipelined, queued), strict=True))


def _services(preset: str) -> list[Service]:
    return [service for service in SERVICES if overlays.under(preset, [service.overlay])]


def measured(report: Report, preset: str) -> Iterator[tuple[Service, int, dict[str, Figure]]]:
    for degree in DEGREES if preset in report.whole_presets() else ():
        for service in _services(preset):
            found = of_service(report, preset, service, degree)
            if found["without_host"].value:
                yield service, degree, found


def _rivals(service: Service, degree: int) -> list[peers.Peer | None]:
    return [peers.quickest(service.stages[0][0], degree, kind) for kind in ("software", "gpu")]


def rivals(report: Report, preset: str) -> Iterator[peers.Peer]:
    for service, degree, _ in measured(report, preset):
        yield from filter(None, _rivals(service, degree))


def _peers_rate(peer: peers.Peer | None) -> str:
    return number(peer.per_second or _rate(peer.time_us)) + peer.rate_mark if peer else number(None)


def _reference_us(report: Report, preset: str, service: Service, degree: int) -> float | None:
    job = peers.job_of(service.stages[0][0])
    return report.get("software", preset, job, degree, "time_us").value


def table(report: Report, preset: str) -> Table:
    rows, cited = [], []
    for service, degree, found in measured(report, preset):
        here, theirs = _reference_us(report, preset, service, degree), _rivals(service, degree)
        cited += [peer.name for peer in theirs if peer]
        rows.append([service.job, service.name, str(degree), *map(show, found.values())])
        rows[-1] += [number(_rate(here) if here else None), *map(_peers_rate, theirs)]
    header = ["a second", "overlay", "degree", *_RATES.values()]
    header += ["one core of the host", "best processor core", "best GPU"]
    caption = (
        f"Derived from a batch's simulated cycles at a clock that is {report.clock_origin}, each "
        "instance with a memory of its own, and from the host's own time "
        f"({report.tool('host', preset)}; a board's Cortex-A53 is slower). Each signature is also "
        "verified. In one call, and through a SigningQueue, the host and the cores take turns; "
        "pipelined is the bound for many batches, which the slowest of them sets. One core of the "
        f"host runs the C reference. Published: {'; '.join(dict.fromkeys(cited))}. {legend(rows)}"
    )
    return Table(header, rows, 3, caption.strip())


def headline(report: Report, preset: str) -> Table:
    """Falcon-512 on sign_batch, beside the best GPU."""
    gpu = _rivals(SIGNING, 512)[1]
    rows = [
        [service.name, *map(show, found.values()), _peers_rate(gpu)]
        for service, degree, found in measured(report, preset)
        if degree == 512 and service.stages == _IN_BATCHES
    ]
    caption = (
        "Derived from simulated cycles at the estimated clock, and from the measured time of a "
        f"Python host ({report.tool('host', preset)}) that hedges each signature and has it "
        f"verified. The GPU's is published: {gpu.name if gpu else 'none'}. {legend(rows)}"
    )
    return Table(["signatures a second", *_RATES.values(), "best GPU"], rows, 1, caption.strip())


def host_table(report: Report, preset: str) -> Table:
    rows = []
    for service, degree, _ in measured(report, preset):
        first = "host", *service.members(preset)[0], degree
        host = _host_us(report, preset, service, degree)
        theirs = _reference_us(report, preset, service, degree)
        part = f"1/{theirs / host.value:.0f}" if theirs and host.value else number(None)
        queued = show(report.get(*first, "host_queue_us")) if service.signs else number(None)
        items = show(report.get(*first, "host_items"))
        rows.append([service.job, service.name, str(degree), items, show(host), number(theirs)])
        rows[-1] += [part, queued]
    header = ["job", "overlay", "degree", "items", "host's µs each", "C reference's µs"]
    header += ["host's part of that", "µs each through the queue"]
    caption = (
        f"Measured processor time ({report.tool('host', preset)}), with stand-ins for the cores "
        "that answer at once. Signing includes hedging and verification, and the queue includes "
        f"what its callers do. {legend(rows)}"
    )
    return Table(header, rows, 3, caption.strip())


def growth_table(report: Report, preset: str) -> Table:
    rows = []
    for service, degree, _ in measured(report, preset):
        if service.stages not in (_IN_BATCHES, VERIFYING.stages):
            continue
        members, clock = service.members(preset), _clock(report, preset, service)
        stages = [growth.points(report, *member, degree) for member in members]
        for counts_host in False, True:
            row = [service.name, str(degree), "with" if counts_host else "without"]
            for size in growth.SIZES:
                # The signer is the slowest, and without the host the verifier runs beside it.
                points = [stage.get(size) for stage in (stages if counts_host else stages[:1])]
                host = report.get("host", *members[0], degree, growth.host_metric(size))
                cycles = [point.cycles if point else MISSING for point in points]
                rate = _per_second(clock, cycles, host if counts_host else None)
                is_derived = rate.value and points[0] and points[0].is_derived
                row.append(show(rate, _INTERPOLATED_MARK * bool(is_derived)))
            rows.append(row)
    header = ["a second, in a batch of", "degree", "host", *map(number, growth.SIZES)]
    caption = (
        "One call under one key, derived as the rates above are. "
        f"{_INTERPOLATED_MARK}: this size was not simulated, and its cycles are derived from the "
        f"straight line through the two nearest that were. {legend(rows)}"
    )
    return Table(header, rows, 3, caption.strip())


def tables(report: Report, preset: str) -> list[Table]:
    found = [each(report, preset) for each in (table, growth_table, host_table)]
    return [each for each in found if each.rows]


def sections(report: Report) -> Iterator[Section]:
    presets = report.whole_presets()
    if any(degree == 512 for each in presets for _, degree, _ in measured(report, each)):
        yield Section("Rate against area", [PLOT])
    for preset in presets:
        if found := tables(report, preset):
            yield Section(f"Rates of whole overlays: {name_of(preset)} preset", [*found])


def to_json(report: Report) -> list[dict[str, Any]]:
    return [
        {"preset": preset, "job": service.job, "overlay": service.overlay, "degree": degree}
        | {name: figure._asdict() for name, figure in found.items()}
        for preset in report.whole_presets()
        for service, degree, found in measured(report, preset)
    ]

"""Runs jobs on the cores, on any backend, and shares the cores among threads."""

import threading
from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, TypeVar

from falcon_hls.backends import forking
from falcon_hls.backends.base import Backend, Buffer, Bus
from falcon_hls.hardware.calls import Bell, Call
from falcon_hls.hardware.job import Job, Result, StagedPart, Value, Values
from falcon_hls.hardware.steps import SteppedJob
from falcon_hls.hardware.workspace import Workspace, room_for
from falcon_hls.spec.cores import PUBLIC_CORES, has_masters
from falcon_hls.spec.errors import FalconError, SetupError

T = TypeVar("T")

_ROOM_FOR_OTHER_INPUTS = 1 << 15


class Hashing(Protocol):
    """The caller's side of a message in parts."""

    states: dict[str, bytes]  # by core; empty before the first part

    def values(self, core: str) -> Values:
        """The next job's arguments, but for the message."""

    def collect(self, core: str, result: Result) -> None: ...


class Driver:
    """Each instance of a core runs one job at a time. Jobs get them in the order of asking.

    An interrupt may come anywhere, so each step of ending a job can be repeated, and a job that
    outlives its call is ended by the next call that finds it.
    """

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.cycle_limit: int | None = None  # replaces the limit that is derived from each job
        self._closed = self._closes_after_jobs = False
        forking.start_now_and_after_forks(self)

    def start_afresh(self) -> None:
        self._lock = threading.RLock()
        self._releasing = threading.Lock()
        self._changed = Bell()
        self._jobs: dict[Job, Call] = {}  # in the order of asking
        self._spare: list[Workspace] = []
        self._unfinished: dict[str, Job] = {}  # by instance: started, and not seen to end

    def instances(self, core: str) -> Sequence[str]:
        """For a core that is absent, its name: the backend's `bus` then says what to do."""
        return self.backend.instances(core) or (core,)

    def run(self, core: str, /, **values: Value) -> Result:
        """Start a core with the arguments of its top function, and wait for it.

        An input is given as its bytes, and an output as its size. `X_len` and `X_capacity` default
        to the size of X, and anything else to nothing. No value is checked: that is the core's job.
        """
        return self._call(core, self._run, _job(core, values))

    def run_many(
        self, core: str, starts: Iterable[Values | Job], collect: Callable[[Result], None]
    ) -> int | None:
        """Run jobs on all instances of a core, and return the cycles of the busiest.

        The next job is made and loaded, and results are collected in order, while the cores work.
        `collect` may run jobs on a verifier, unless `core` is one.
        """
        return self._call(core, self._run_many, core, starts, collect)

    def run_parts(self, cores: Sequence[str], parts: Iterable[bytes], hashing: Hashing) -> None:
        """Have each core hash each part, in order. A verifier comes last among the cores.

        They work at the same time, and meanwhile the next part is made and loaded. Between two
        parts they are free for others.
        """
        self._call(cores[0], self._run_parts, cores, parts, hashing)

    def visit(self, core: str, action: Callable[[Bus], T]) -> list[T]:
        """Do something on the bus of each instance in turn, between two of its jobs."""
        return self._call(core, self._visit, core, action)

    def require(self, *cores: str) -> None:
        """Raise now if the device is closed, or lacks one of these cores."""
        if self._closed:
            raise SetupError("this device has been closed")
        for core in cores:
            if not self.backend.has_core(core):
                self.backend.bus(core)

    def reserve(self, *cores: str, **sizes: int) -> None:
        """Raise now if jobs on these cores, with inputs of these sizes, could not be started."""
        room = sum(map(room_for, sizes.values())) + _ROOM_FOR_OTHER_INPUTS
        for core in cores:
            self._call(core, self._reserve, Job(core, {}), room)

    def close(self) -> None:
        """Waits for the jobs that other threads have started.

        A signal's handler cannot wait for the call that it interrupts. There, this returns at once,
        and the last job to end releases the device.
        """
        self._call(None, self._close)

    def _call(self, core: str | None, work: Callable[..., T], *arguments: Any) -> T:
        call = Call(self, core)
        if call.outer and core:
            _refuse_waiting_for_oneself(call)
        with call.running:
            call.begin()
            try:
                return work(call, *arguments)
            finally:
                try:
                    self._end_call(call)
                except FalconError:
                    raise
                except BaseException:  # a signal has cut the clean-up
                    self._end_call(call)
                    raise

    def _run(self, call: Call, job: Job) -> Result:
        self._take_instance(call, job)
        self._start(job)
        self._await(job)
        result = job.result()
        self._end(job)
        return result

    def _run_many(
        self,
        call: Call,
        core: str,
        starts: Iterable[Values | Job],
        collect: Callable[[Result], None],
    ) -> int | None:
        cycles: Counter[str | None] = Counter()
        jobs: deque[Job] = deque()

        def collect_done() -> None:
            while jobs and jobs[0].is_done:
                job = jobs.popleft()
                result = job.result()
                cycles[job.instance] += (result.cycles or 0) * job.is_counted
                self._end(job)
                call.is_collecting = True
                collect(result)
                call.is_collecting = False

        for values in starts:
            running = deque(job for job in jobs if not job.is_done)
            jobs.append(job := values if isinstance(values, Job) else _job(core, values))
            if running:
                self._enlist(call, job)
                self._load(job)
            # Never sleep for an instance while holding one: two batches would deadlock.
            while not self._take_instance(call, job, wait=not running):
                self._await(running.popleft())
            self._start(job)
            collect_done()
        while jobs:
            self._await(jobs[0])
            collect_done()
        return max(cycles.values(), default=0) or None

    def _run_parts(
        self, call: Call, cores: Sequence[str], parts: Iterable[bytes], hashing: Hashing
    ) -> None:
        running: deque[tuple[Job, StagedPart]] = deque()

        def collect() -> None:
            while running:
                job, its_part = running.popleft()
                self._await(job)
                result = job.result()
                self._end(job)
                self._end(its_part)
                hashing.collect(job.core, result)

        for part in parts:
            copies = [StagedPart(core, part) for core in cores]
            for staged in copies:
                self._enlist(call, staged)
                self._load(staged)
            collect()
            for staged in copies:
                message = staged.after(hashing.states[staged.core])
                job = Job(staged.core, {**hashing.values(staged.core), "message": message})
                self._take_instance(call, job)
                self._start(job)
                running.append((job, staged))
        collect()

    def _visit(self, call: Call, core: str, action: Callable[[Bus], T]) -> list[T]:
        found = []
        for instance in self.instances(core):
            job = Job(core, {})
            job.wanted_instance = instance
            self._take_instance(call, job)
            found.append(action(job.bus))
            self._end(job)
        return found

    def _reserve(self, call: Call, job: Job, room: int) -> None:
        self._take_instance(call, job)
        self._take_workspace(job).inputs.provide(room)

    def _close(self, call: Call) -> None:
        self._closed = self._closes_after_jobs = True
        self._changed.ring()

        def is_idle() -> bool:
            self._end_orphans(call)
            return not self._jobs

        if not call.outer:
            self._changed.wait_until(is_idle)

    def _release_device(self) -> None:
        with self._lock:
            if self._jobs or self._releasing.locked():
                return
            with self._releasing:
                for instance, job in list(self._unfinished.items()):
                    try:
                        self._recover(instance)
                    finally:
                        job.bus.unlock()
                while self._spare:
                    self._spare[-1].inputs.free()
                    self._spare[-1].outputs.free()
                    self._spare.pop()
                self.backend.close()
                self._closes_after_jobs = False

    def _enlist(self, call: Call, job: Job) -> None:
        self._jobs[job] = call  # first, so that a `close` in between sees the job
        if self._closed:
            raise SetupError("this device has been closed")

    def _take_instance(self, call: Call, job: Job, wait: bool = True) -> bool:
        """From this process's other jobs, and then from other processes."""
        if job.instance is None and not self._choose_instance(call, job):
            if not wait:
                return False
            self._changed.wait_until(lambda: self._choose_instance(call, job))
        assert job.instance is not None
        job.bus, job.has_bus = self.backend.bus(job.instance), True
        if not job.bus.lock(wait):
            return False
        if job.instance in self._unfinished:
            self._recover(job.instance)
        return True

    def _choose_instance(self, call: Call, job: Job) -> bool:
        if self._jobs:
            self._end_orphans(call)
        with self._lock:
            self._enlist(call, job)
            if len(self._jobs) == 1:
                job.instance = job.wanted_instance or self.instances(job.core)[0]
            elif instance := self._free_instance(job):
                job.instance = instance
                self._changed.ring()
        return job.instance is not None

    def _free_instance(self, job: Job) -> str | None:
        """None if all are taken, or if an earlier job still waits for one."""
        taken = []
        for other in list(self._jobs):
            if other is job:
                break
            if other.core == job.core and not other.is_done:
                if other.instance is None:
                    return None
                taken.append(other.instance)
        for instance in self.instances(job.core):
            if instance not in taken and job.wanted_instance in (None, instance):
                return instance
        return None

    def _take_workspace(self, job: Job) -> Workspace:
        with self._lock:
            job.workspace = self._spare.pop() if self._spare else Workspace(self._allocate)
            return job.workspace

    def _allocate(self, size: int) -> Buffer:
        with self._lock:
            return self.backend.allocate(size)

    def _load(self, job: Job) -> None:
        job.load(self._take_workspace(job), self.backend.address_of)

    def _start(self, job: Job) -> None:
        assert job.instance is not None
        if job.workspace is None:
            self._load(job)
        job.admit()
        self._unfinished[job.instance] = job
        job.start()

    def _await(self, job: Job) -> None:
        assert job.instance is not None
        job.wait(self.cycle_limit)
        del self._unfinished[job.instance]
        self._give_back_instance(job)

    def _give_back_instance(self, job: Job) -> None:
        if job.has_bus:
            job.bus.unlock()
        job.is_done = True
        self._changed.ring()

    def _end_call(self, call: Call) -> None:
        try:
            if self._jobs:
                self._end_all([job for job, owner in self._jobs.copy().items() if owner is call])
        finally:
            if self._closes_after_jobs:
                self._release_device()

    def _end_orphans(self, call: Call) -> None:
        """Those whose call was interrupted in both of its attempts to end them."""
        with self._lock:
            orphans = [job for job, own in self._jobs.copy().items() if not own.running.locked()]
            self._jobs.update(dict.fromkeys(orphans, call))
        self._end_all(orphans)

    def _end_all(self, jobs: list[Job]) -> None:
        failure = None
        for job in jobs:
            try:
                self._end(job)
            except FalconError as error:
                self._dismiss(job)  # it cannot be stopped now, and is left to the next user
                failure = error
        if failure:
            raise failure

    def _end(self, job: Job) -> None:
        if job.instance is not None and self._unfinished.get(job.instance) is job:
            if not job.is_done:
                self._recover(job.instance)
        else:
            self._recycle(job)
        self._dismiss(job)

    def _dismiss(self, job: Job) -> None:
        if not job.is_done:
            self._give_back_instance(job)
        del self._jobs[job]
        self._changed.ring()

    def _recover(self, instance: str) -> None:
        job = self._unfinished[instance]
        job.bus.lock()
        job.bus.recover()
        self._recycle(job)
        del self._unfinished[instance]

    def _recycle(self, job: Job) -> None:
        for view in job.lent:
            view.release()
        if (workspace := job.workspace) is not None:
            workspace.inputs.end_job()
            workspace.outputs.end_job()
            job.workspace = None
            self._spare.append(workspace)


def _job(core: str, values: Values) -> Job:
    return Job(core, values) if has_masters(core) else SteppedJob(core, values)


def _refuse_waiting_for_oneself(call: Call) -> None:
    """Whoever holds a core may wait for a verifier. That order leaves no room for a deadlock."""
    for outer in call.enclosing():
        if not outer.is_collecting or outer.core in PUBLIC_CORES or call.core not in PUBLIC_CORES:
            raise SetupError(
                "this thread is in the middle of another call to the device: "
                "a signal's handler may only close it"
            )

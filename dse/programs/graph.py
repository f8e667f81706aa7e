"""What a program's jobs wait for, worked out once for all the schedules that are tried."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

from dse.programs.jobs import Buffer, Job, Loop, Value
from dse.programs.places import Reserve
from dse.programs.program import Program


class Graph:
    def __init__(self, program: Program, others: Sequence[Program] = ()) -> None:
        jobs, loop, arithmetic = program.jobs, program.loop, program.machine.arithmetic
        _check_reads(jobs)
        self.jobs, self.loop, self.arithmetic = jobs, loop, arithmetic
        self.wipes, self.wipes_all = program.has_secrets, program.wipes_all
        self.cleaned = [job for each in (others if self.wipes_all else [program]) for job in each.jobs]
        """The jobs after which its wipe cleans up."""
        self.units = sorted(
            {each.unit for job in self.cleaned for each in (job, job.feed) if each},
            key=lambda unit: (unit is arithmetic, unit.name == "ports", unit.name),
        )
        self.order = {job: number for number, job in enumerate(jobs)}
        self.ranks = {
            job: (job.unit is arithmetic and not _meets_channel(job), at) for job, at in self.order.items()
        }
        """Of two jobs that are ready, the lower goes first: one that another unit may be waiting for."""
        self.values = [value for job in jobs for each in (job.feed, job) if each for value in each.writes]
        kept = self._kept_through(loop) if loop else set()
        self.users: dict[Value, set[Job]] = {}
        """Its place is free once they have all run."""
        for value in self.values:
            assert value.writer is not None
            self.users[value] = {
                value.writer,
                *value.readers,
                *(loop.checks if loop and value in kept else ()),
            }
        self.holds: defaultdict[Job, list[Value]] = defaultdict(list)
        for value, users in self.users.items():
            for user in users:
                self.holds[user].append(value)
        self.followers: defaultdict[Job, list[Job]] = defaultdict(list)
        self.waits: Counter[Job] = Counter()
        self._link()
        own = [job for job in jobs if job.unit is arithmetic]
        last = [job for job in own if loop and self.order[job] < self.order[loop.checks[-1]]][-1:]
        self.reserve = Reserve(own, arithmetic.store, dict.fromkeys(kept, last[0]) if loop else {})

    def _kept_through(self, loop: Loop) -> set[Value]:
        """The values from before it that its jobs, or later ones, read."""
        before = self.jobs[: self.order[loop.first]]
        earlier = {*before, *(job.feed for job in before)}
        return {value for job in before for value in job.writes if not earlier.issuperset(value.readers)}

    def _link(self) -> None:
        """A buffer is filled in the program's order, so no value takes the place of one needed sooner."""
        writers: dict[Buffer, Job] = {}
        start = self.order[self.loop.first] if self.loop else len(self.jobs)
        for number, job in enumerate(self.jobs):
            earlier = {*job.after, *job.steps_after, *(job.feed.after if job.feed else ())}
            for value in job.writes:
                if value.buffer is not self.arithmetic.store and value.buffer.reuses:
                    earlier.add(writers.get(value.buffer, job))
                    writers[value.buffer] = job
            self.waits[job] = len(earlier - {job}) + (number >= start)
            for each in earlier - {job}:
                self.followers[each].append(job)

    def least_sizes(self) -> dict[Buffer, int]:
        least: Counter[Buffer] = Counter()
        for value in self.values:
            buffer = value.buffer
            size = -(-value.size // buffer.grain) * buffer.grain
            least[buffer] = max(least[buffer], size) if buffer.reuses else least[buffer] + size
        least[self.arithmetic.store] = self.reserve.least
        if (factors := self.arithmetic.factors) in least:
            least[factors] = Reserve(self.jobs, factors, {}).least
        return {buffer: buffer.sizes(size) for buffer, size in least.items()}


def _check_reads(jobs: Sequence[Job]) -> None:
    written: set[Value] = set()
    for job in (each for main in jobs for each in (main.feed, main) if each):
        if not written.issuperset(job.reads):
            raise ValueError(f"'{job.name}' reads a place that no step before it writes")
        written.update(job.writes)


def _meets_channel(job: Job) -> bool:
    return any(value.buffer.is_channel for value in (*job.reads, *job.writes))

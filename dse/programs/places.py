"""Which places of the buffers are taken, free, or still hold something to wipe."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from dse.programs.jobs import Buffer, Job, Value

_FREE, _TAKEN = -1, 1 << 60
_SEED_LANES = 8


class Places:
    """In step s the writer of a channel has side s % 2, and its reader the other side."""

    def __init__(self, sizes: Mapping[Buffer, int], sides: int) -> None:
        self.of: dict[Value, tuple[int, int]] = {}
        """The side and the address."""
        self._left = {
            buffer: [[_FREE] * (size // buffer.grain) for _ in range(sides if buffer.is_channel else 1)]
            for buffer, size in sizes.items()
        }
        """The last step that needed each grain."""
        self.dirty = {buffer: [set[int]() for _ in each] for buffer, each in self._left.items()}

    def find(self, value: Value, step: int) -> int | None:
        """A grain at which that step can write it. Seeds go to one end, and long pieces to the other."""
        sides, grains = self._left[value.buffer], -(-value.size // value.buffer.grain)
        left = sides[step % len(sides)]
        step += not value.buffer.is_channel  # A unit's own jobs run in order.
        starts = range(len(left) - grains + 1)
        for at in reversed(starts) if value.size <= _SEED_LANES and value.buffer.is_channel else starts:
            if left[at] < step and max(left[at : at + grains]) < step:
                return at
        return None

    def take(self, value: Value, step: int, grain: int) -> None:
        side = step % len(self._left[value.buffer])
        self.of[value] = side, grain * value.buffer.grain
        grains = self.release(value, _TAKEN)
        if value.needs_wipe:
            self.dirty[value.buffer][side].update(grains)

    def release(self, value: Value, step: int) -> range:
        (side, address), grain = self.of[value], value.buffer.grain
        grains = range(address // grain, -(-(address + value.size) // grain))
        self._left[value.buffer][side][grains.start : grains.stop] = [step] * len(grains)
        return grains

    def stale(self, buffer: Buffer, step: int) -> Iterator[Value]:
        """What that step could wipe, in as few pieces as the buffer's jobs allow."""
        side = step % len(self._left[buffer])
        left, limit = self._left[buffer][side], step + (not buffer.is_channel)
        grains = sorted(grain for grain in self.dirty[buffer][side] if left[grain] < limit)
        for _, run in groupby(enumerate(grains), lambda each: each[1] - each[0] * (buffer.grain > 1)):
            neighbours = [grain for _, grain in run]
            value = Value(buffer, len(neighbours) * buffer.grain)
            self.of[value] = side, neighbours[0] * buffer.grain
            yield value

    def clean(self, value: Value, step: int) -> None:
        self.dirty[value.buffer][self.of[value][0]].difference_update(self.release(value, step))


class Reserve:
    """Lets a job run ahead of its turn only if the jobs before it will still find room in the store."""

    def __init__(self, jobs: Sequence[Job], store: Buffer, kept_until: Mapping[Value, Job]) -> None:
        self._store, self._kept = store, kept_until
        self._order = {job: number for number, job in enumerate(jobs)}
        self._needs = [0] * len(jobs)
        """For each job yet to run, the places in use if those before it ran first."""
        self._first = 0
        for job in jobs:
            for value in job.writes:
                if value.buffer is store:
                    users = [job, *value.readers, kept_until.get(value, job)]
                    self._add(self._order[job], max(self._order.get(each, 0) for each in users) + 1, 1)

    @property
    def least(self) -> int:
        return max(self._needs, default=0)

    def copy(self) -> Reserve:
        other = object.__new__(Reserve)
        vars(other).update(vars(self), _needs=list(self._needs))
        return other

    def allows(self, job: Job, size: int, done: Mapping[Job, int]) -> bool:
        growth = sum(value.buffer is self._store for value in job.writes)
        growth -= sum(self._next_reader(value, job, done) < 0 for value in self._inputs(job))
        return growth <= 0 or max(self._needs[self._first : self._order[job]], default=0) + growth <= size

    def run(self, job: Job, done: Mapping[Job, int]) -> None:
        at = self._order[job]
        self._add(self._first, at, sum(value.buffer is self._store for value in job.writes))
        for value in self._inputs(job):
            self._add(max(self._next_reader(value, job, done) + 1, self._first), at, -1)
        self._needs[at] = -len(self._needs)
        while self._first < len(self._needs) and self._needs[self._first] < 0:
            self._first += 1

    def _inputs(self, job: Job) -> list[Value]:
        return [
            value
            for value in dict.fromkeys(job.reads)
            if value.buffer is self._store and value not in self._kept
        ]

    def _next_reader(self, value: Value, job: Job, done: Mapping[Job, int]) -> int:
        """The last of its other readers that has yet to run, or -1."""
        return max(
            (self._order[each] for each in value.readers if each is not job and each not in done), default=-1
        )

    def _add(self, start: int, stop: int, count: int) -> None:
        if count and start < stop:
            self._needs[start:stop] = [need + count for need in self._needs[start:stop]]

"""What the scheduler works with: units, the buffers between them, and jobs that read and write values."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

Row = dict[str, int | str]
"""The fields of one line of a unit's table. Text is the name of a C constant, and a missing field is 0."""


@dataclass(eq=False)
class Unit:
    """One C function, which is called once in every step with its share of its table."""

    name: str
    overhead: int
    """Roughly the cycles of a call besides those of its jobs. Such guesses only guide the scheduler."""

    def begin_program(self) -> None:
        """Forgets the order of the jobs that it has made so far."""

    def rinse(self, blanks: Sequence[Value], work: Sequence[Job]) -> Job:
        """A job that reads these values, and changes nothing outside the unit. It cleans up after `work`."""
        raise NotImplementedError


@dataclass(eq=False)
class Buffer:
    """An array that one unit writes and one reads."""

    name: str
    writer: Unit
    reader: Unit
    blank: Callable[[Value], Job]
    """Makes a job that overwrites a value with zeros."""
    sizes: Callable[[int], int]
    """The size to build, for the least that the program needs."""
    grain: int = 1
    """Values begin at multiples of it."""
    reuses: bool = True
    """Or each of its values has a place of its own."""

    @property
    def is_channel(self) -> bool:
        """It has a side for even steps and one for odd steps, so that its units can run together."""
        return self.writer is not self.reader


@dataclass(eq=False, repr=False)  # It would spell out the whole graph.
class Value:
    buffer: Buffer
    size: int = 1
    needs_wipe: bool = True
    writer: Job | None = None
    readers: list[Job] = field(default_factory=list)
    """Its place is free once all of them have run."""
    changers: list[Job] = field(default_factory=list)
    """Those that write to it after its writer."""


class Where(Protocol):
    def __call__(self, value: Value, /) -> int: ...


@dataclass(eq=False, repr=False)
class Job:
    unit: Unit
    name: str
    """In the standard's terms."""
    cycles: int
    rows: Callable[[Where], Sequence[Row]]
    """Given the places of its values."""
    reads: list[Value] = field(default_factory=list)
    writes: list[Value] = field(default_factory=list)
    changes: list[Value] = field(default_factory=list)
    after: dict[Job, int] = field(default_factory=dict)
    """Jobs that come first: another unit's in an earlier step, and the butterflies' by so many trips."""
    steps_after: list[Job] = field(default_factory=list)
    """Jobs that come in an earlier step."""
    clears: bool = False
    """Its step begins by clearing its unit's registers, which in the top is a reset and takes no logic."""
    feed: Job | None = None
    """Brings this job's input, and is placed with it, as late as it can be."""
    refill: Job | None = None
    """The job may leave work undone. Then `refill` and it are run again, alone, until it does not."""
    goes_on: bool = False
    """It takes up the polynomial where the job before it left off, and its refill likewise the hash."""

    def read(self, value: Value, trips: int = 0) -> Job:
        self.hold(value).reads.append(value)
        for writer in (value.writer, *value.changers):
            if writer and writer not in (self, self.feed):
                self.after[writer] = max(trips, self.after.get(writer, 0))
        return self

    def read_all(self, values: Sequence[Value], trips: int = 0) -> Job:
        for value in values:
            self.read(value, trips)
        return self

    def hold(self, value: Value) -> Job:
        """Keeps the value in its place until this job has run."""
        value.readers.append(self)
        return self

    def change(self, value: Value) -> Job:
        assert value.writer is not None
        self.after |= {each: 0 for each in (value.writer, *value.readers) if each is not self}
        value.changers.append(self)
        self.changes.append(value)
        return self.hold(value)

    def write(self, value: Value) -> Job:
        """Or changes it, if an earlier job has written it."""
        if value.writer:
            return self.change(value)
        value.writer = self
        self.writes.append(value)
        return self


@dataclass(eq=False)
class Loop:
    """Jobs that begin again whenever one of the checks among them rejects."""

    first: Job
    checks: list[Job]
    rounds: float
    """How often it runs, roughly."""
    counter_step: int
    """What each round adds to the counter that a hash may end with."""


def power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()

"""A scheduled program, as units/core.j2 renders it: a table for each unit, and one of steps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dse.programs.commands import Entries
from dse.programs.graph import Graph
from dse.programs.jobs import Buffer, Job, Row, Unit
from dse.programs.placement import Placement, Step
from dse.programs.program import Program
from dse.programs.scheduler import schedule
from dse.programs.units.ports import Ports
from dse.programs.units.sampler import Sampler

_COMPRESSED_BITS = 12


@dataclass
class Listing:
    """The lines of a C table."""

    lines: list[tuple[Row, str]] = field(default_factory=list)
    """Each with its comment."""

    def add(self, row: Row, comment: str) -> None:
        self.lines.append(
            (
                {name: +value if isinstance(value, bool) else value for name, value in row.items() if value},
                comment,
            )
        )

    def uses(self, name: str) -> list[int | str]:
        """The field's values but 0, in the order in which they come."""
        return list(dict.fromkeys(row[name] for row, _ in self.lines if name in row))

    def most(self, name: str) -> int:
        return max(map(int, self.uses(name)), default=0)

    def fields(self) -> list[str]:
        return list(dict.fromkeys(name for row, _ in self.lines for name in row))


@dataclass(frozen=True)
class Refill:
    """`consumer` may leave work undone, for which `producer` then brings more."""

    producer: Unit
    consumer: Unit


class Start(NamedTuple):
    """Where a program begins in the table of steps, and where its loop does."""

    step: int
    loop_step: int
    loop_side: int
    counter_step: int


class Core:
    def __init__(self, programs: Sequence[Program], entries: Entries | None = None) -> None:
        """One program, or several and the commands that run them."""
        self.machine, self.entries = programs[0].machine, entries
        self.ring, self.sides = self.machine.ring, 2 if self.machine.shape.overlap else 1
        self.has_secrets = any(program.has_secrets for program in programs)
        self.loops = any(program.loop for program in programs)
        placements = schedule([Graph(program, programs) for program in programs], self.sides)
        self.published = list(dict.fromkeys(why for program in programs for why in program.published))
        self.outputs = list(self.machine.ports.outputs)
        self.buffers = list(placements[-1].sizes)
        self.sizes = {buffer.name: size for buffer, size in placements[-1].sizes.items()}
        for buffer, needed in (("sampled", "sample"), ("results", "encode")):
            if buffer not in self.sizes:
                raise ValueError(f"a core has all the units, so its program must {needed} at least once")
        jobs = [job for program in programs for job in program.jobs]
        self.refills = list(dict.fromkeys(Refill(job.refill.unit, job.unit) for job in jobs if job.refill))
        self.units = sorted({job.unit for job in jobs}, key=lambda unit: unit.name)
        self.listings = {unit.name: Listing() for unit in self.units}
        self.steps = Listing()
        self.works: list[int] = []
        """For each `pause` trips of the butterflies, whether they run a job or wait."""
        self.starts: dict[Program, Start] = {}
        self._first_rows: dict[Job, int] = {}
        for program, placement in zip(programs, placements, strict=True):
            first, counter_step = len(self.steps.lines), program.loop.counter_step if program.loop else 0
            loop_step = (first + placement.loop_step) * bool(program.loop)
            self.starts[program] = Start(first, loop_step, placement.loop_step % 2, counter_step)
            for number, step in enumerate(placement.steps):
                self._list(number, step, placement, entries.titles[program] if entries else "")
        self.listings["arithmetic"].add({}, "Fetched, and never run")
        self.works.append(1)

    @property
    def samplings(self) -> list[int | str]:
        """The codings of all the samplers."""
        samplers = (self.listings.get(core.sampler.name, Listing()) for core in self.machine.cores)
        return list(dict.fromkeys(["ZERO", *(name for each in samplers for name in each.uses("coding"))]))

    def bits(self, channel: Buffer) -> int:
        """Of the coefficients that a sampler or the ports write to it."""
        unit = channel.writer
        assert isinstance(unit, Ports | Sampler)
        codings = unit.decodings if isinstance(unit, Ports) else unit.codings
        least = _COMPRESSED_BITS if isinstance(unit, Ports) and unit.compressed else 2
        for coding in codings.values():
            if (
                coding.value == "field"
                and coding.bits > self.ring.q_bits
                and not (coding.keeps or coding.fails)
            ):
                raise ValueError(
                    f"{coding.name} gives values of {coding.bits} bits, and the ring takes "
                    f"{self.ring.q_bits}. Give the coding a value that reduces its field."
                )
        return max([least, *(coding.value_bits or self.ring.q_bits + 1 for coding in codings.values())])

    def depth(self, buffer: Buffer) -> int:
        """In words, of each of its memories."""
        size, words = self.sizes[buffer.name], self.machine.arithmetic.words
        if buffer is self.machine.ports.kept:
            return 8 * size // self.machine.ports.word_bytes
        return size if buffer.grain > 1 else size * words * (1 if buffer.name == "store" else 2)

    def _list(self, number: int, step: Step, placement: Placement, title: str) -> None:
        row: Row = {}
        at = len(self.steps.lines)
        for unit in self.units:
            listing = self.listings[unit.name]
            first = len(listing.lines)
            for job in sorted(step.jobs[unit], key=lambda job: bool(job.refill)):
                self._first_rows[job] = len(listing.lines)
                for each in job.rows(placement.address):
                    listing.add(each, f"{at}: {job.name}")
                row |= {f"{unit.name}_clears": 1} if job.clears else {}
                if job.refill:
                    refill = self._first_rows[job.refill]
                    row |= {
                        f"{unit.name}_{role}": value
                        for role, value in (
                            ("may_repeat", 1),
                            ("refill", refill),
                            ("resume", self._first_rows[job]),
                            ("goes_on", job.goes_on),
                        )
                    }
            if rows := len(listing.lines) - first:
                row |= {f"{unit.name}_first": first, f"{unit.name}_count": rows}
        if jobs := step.jobs[unit := self.machine.arithmetic]:
            start = len(self.works)
            for job in jobs:
                self.works += [0] * (start + placement.trip_of[job] // unit.pause - len(self.works))
                self.works += [1] * (job.cycles // unit.pause)
            row |= {"arithmetic_count": (len(self.works) - start) * unit.pause + 1, "works_at": start}
        if loop := placement.graph.loop:
            row["is_past_loop"] = number > max(placement.step_of[job] for job in loop.checks)
        row["is_last"] = number == len(placement.steps) - 1
        self.steps.add(row, f"{at}: {title}" if title and not number else str(at))

"""Adds the jobs that leave a core the same after every call.

Every place that has held a value is blanked. Then each unit is rinsed: it reads its memories once more,
so that nothing else stays in their output registers or in its pipeline.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping

from dse.programs.graph import Graph
from dse.programs.jobs import Buffer, Job, Unit, Value
from dse.programs.places import Places


class Wipes:
    def __init__(self, graph: Graph, places: Places, sizes: Mapping[Buffer, int], sides: int) -> None:
        self._places, self._sizes, self._sides = places, sizes, sides
        self._unwritten = {
            buffer: [each for each in graph.values if each.buffer is buffer] for buffer in sizes
        }
        self._work = {unit: [job for job in graph.jobs if unit in _busied(job)] for unit in graph.units}
        self._cleaned = {unit: [job for job in graph.cleaned if job.unit is unit] for unit in graph.units}
        self._last = {job.unit: job for job in graph.jobs}
        for buffer, size in sizes.items() if graph.wipes_all else ():
            for side in places.dirty[buffer]:
                side.update(range(size // buffer.grain))
        self._blanks: dict[tuple[Buffer, int], Value] = {}
        """The last on each side."""
        self._unrinsed = [(unit, side) for unit in graph.units for side in range(sides)]

    def is_done(self) -> bool:
        return not self._unrinsed

    def add(self, step: int, step_of: Mapping[Job, int], run: Callable[[Job], bool]) -> None:
        for buffer, unwritten in self._unwritten.items():
            while unwritten and unwritten[-1] in self._places.of:
                unwritten.pop()
            # The few places that are still to be used are blanked once more.
            coming = sum(each.size for each in unwritten[-16:] if each not in self._places.of)
            for value in self._places.stale(buffer, step) if 4 * coming <= self._sizes[buffer] else ():
                if run(buffer.blank(value)):
                    self._places.clean(value, step)
                    self._blanks[buffer, self._places.of[value][0]] = value
        for unit, work in self._work.items():
            while work and step_of.get(work[-1], step + 1) + bool(work[-1].refill) <= step:
                work.pop()
            if not work and (unit, step % self._sides) in self._unrinsed:
                self._rinse(unit, step, run)

    def _rinse(self, unit: Unit, step: int, run: Callable[[Job], bool]) -> None:
        read = [
            (each, (step + 1) % self._sides * each.is_channel) for each in self._sizes if each.reader is unit
        ]
        is_clean = not any(
            self._unwritten[buffer] or self._places.dirty[buffer][side] for buffer, side in read
        )
        if not is_clean:
            return
        job = unit.rinse([self._blanks[each] for each in read if each in self._blanks], self._cleaned[unit])
        job.steps_after += [self._last[unit]] if job.clears and unit in self._last else []
        if run(job):
            self._unrinsed.remove((unit, step % self._sides))


def _busied(job: Job) -> list[Unit]:
    return [each.unit for each in (job, job.feed, job.refill) if each]

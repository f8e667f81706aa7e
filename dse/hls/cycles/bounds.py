"""The least and the most cycles of a region, from trip counts alone. None is unknown."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from dse.hls.ir.regions import Block, Branch, Call, Loop, Module, Region


class Bounds(NamedTuple):
    least: int
    most: int | None


def _combine(
    parts: Iterable[Bounds], least: Callable[[list[int]], int], most: Callable[[list[int]], int]
) -> Bounds:
    listed = list(parts)
    known = [part.most for part in listed if part.most is not None]
    return Bounds(least([part.least for part in listed]), most(known) if len(known) == len(listed) else None)


class Timing:
    def __init__(self) -> None:
        self._modules: dict[Module, Bounds] = {}

    def cycles(self, module: Module) -> Bounds:
        """One more than its latency."""
        if module.blackbox:
            return Bounds(module.blackbox.latency + 1, module.blackbox.latency + 1)
        if module not in self._modules:
            self._modules[module] = self._sequence(module.body)
        return self._modules[module]

    def iteration(self, loop: Loop) -> Bounds:
        return self._sequence([loop.header, *loop.rest])

    def trips(self, loop: Loop) -> Bounds:
        return Bounds(loop.trips, loop.trips) if loop.trips else Bounds(*(loop.tripcount or (0, None)))

    def region(self, region: Region) -> Bounds:
        if isinstance(region, Block):
            return Bounds(region.schedule.length, region.schedule.length)
        if isinstance(region, Call):
            return self.cycles(region.callee)
        if isinstance(region, Branch):
            return _combine(map(self._sequence, (region.then, region.otherwise)), min, max)
        if not isinstance(region, Loop):
            return _combine(map(self._sequence, region.paths), max, max)
        trips, each = (
            self.trips(region),
            Bounds(region.ii, region.ii) if region.ii else self.iteration(region),
        )
        most = (
            None if trips.most is None or each.most is None else trips.most * each.most + region.exit_cycles
        )
        return Bounds(trips.least * each.least + region.exit_cycles, most)

    def _sequence(self, regions: list[Region]) -> Bounds:
        return _combine(map(self.region, regions), sum, sum)

"""When each unit worked during one call, unpacked from the form in which it is stored."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from dse.measurements import PackedTimeline


@dataclass(frozen=True)
class Stretch:
    start: int
    end: int
    """The first cycle after it."""
    name: str


@dataclass(frozen=True)
class UnitWork:
    name: str
    busy_cycles: int
    share: float
    """Of the whole call, even where not all of that is shown."""
    stretches: list[Stretch]

    def cycles_by_name(self) -> Counter[str]:
        totals = Counter[str]()
        for each in self.stretches:
            totals[each.name] += each.end - each.start
        return totals


@dataclass(frozen=True)
class Timeline:
    case: str
    cycles: int
    shown_cycles: int
    """Fewer than `cycles` where the call has too many stretches to keep."""
    units: list[UnitWork]


def unpacked(packed: PackedTimeline) -> Timeline:
    units = []
    for unit in packed.units:
        stretches, end, numbers = [], 0, iter(unit.stretches)
        for wait, cycles, label in zip(numbers, numbers, numbers, strict=True):
            start, end = end + wait, end + wait + cycles
            stretches.append(Stretch(start, end, packed.labels[label]))
        units.append(UnitWork(unit.name, unit.busy_cycles, unit.busy_cycles / packed.cycles, stretches))
    return Timeline(packed.case, packed.cycles, packed.shown_cycles, units)

"""Chooses how to split the arrays that a trip of a pipeline touches more often than a memory has ports."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dse.importing.analysis.order import storages_of
from dse.importing.analysis.pointers import Array
from dse.importing.analysis.program import Program
from dse.importing.analysis.walk import Access

PORTS = 2
_CYCLIC_FACTORS, _BLOCK_FACTORS = (2, 4, 8, 16, 32), (2, 4, 8)
_SEEN_TRIPS = 256

Touches = list[set[tuple[int, bool]]]
"""For each trip, the elements and whether each is written."""


class Split(NamedTuple):
    kind: str
    """`cyclic`, `block` or `complete`."""
    factor: int


class Need(NamedTuple):
    array: Array
    split: Split | None
    cycles_whole: int
    """Of one trip, for want of ports."""
    cycles_split: int


def _cycles(load: int) -> int:
    return -(-load // PORTS)


def _cyclic_load(touches: Touches, factor: int) -> int:
    return max(max(Counter(index % factor for index, _ in trip).values(), default=0) for trip in touches)


def _block_load(touches: Touches, extent: int) -> int:
    """An access takes a port of every bank that it reaches on any trip."""
    banks: dict[int, set[int]] = defaultdict(set)
    for trip in touches:
        for number, (index, _) in enumerate(sorted(trip)):
            banks[index // extent].add(number)
    return max(map(len, banks.values()))


def _splits(touches: Touches, length: int) -> Iterator[tuple[int, Split]]:
    for factor in (each for each in _CYCLIC_FACTORS if each < length):
        yield _cycles(_cyclic_load(touches, factor)), Split("cyclic", factor)
    # Blocks are known only where the loop goes over the array from its start.
    if length // 2 <= max(index for trip in touches for index, _ in trip) < length:
        for factor in (each for each in _BLOCK_FACTORS if each < length):
            yield _cycles(_block_load(touches, -(-length // factor))), Split("block", factor)


def needs(program: Program, trips: Sequence[Sequence[Access]], unroll: int) -> list[Need]:
    """For each array, where `unroll` of these trips make one."""
    trips = trips[:_SEEN_TRIPS]
    by_base: dict[tuple[object, Array], Touches] = defaultdict(
        lambda: [set() for _ in range(0, len(trips), unroll)]
    )
    known: dict[tuple[object, object], list[Array]] = {}
    for number, trip in enumerate(trips):
        for access in (each for each in trip if each.size and each.offset is not None and each.node):
            if (access.node, access.base) not in known:
                known[access.node, access.base] = program.pointers.arrays(
                    storages_of(access, program.pointers)
                )
            for array in known[access.node, access.base]:
                if 8 * access.size == array.leaf.element.width:
                    index = (access.offset or 0) // access.size
                    by_base[access.base, array][number // unroll].add((index, access.writes))
    found = []
    for (_, array), touches in by_base.items():
        whole = _cycles(max(map(len, touches)))
        options = (
            _splits(touches, array.leaf.dims[-1]) if whole > 1 and array.declaration in program.owners else ()
        )
        least, split = min(options, key=lambda each: (each[0], each[1].factor), default=(whole, None))
        found.append(Need(array, split if least < whole else None, whole, min(least, whole)))
    return found


def cycles_for_ports(program: Program, trips: Sequence[Sequence[Access]]) -> int:
    """The fewest that one of these trips takes while no array is split."""
    return max((each.cycles_whole for each in needs(program, trips, 1)), default=1)

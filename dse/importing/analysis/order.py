"""Whether accesses may run in another order, and which of them can meet."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from dse.csource import syntax
from dse.csource.ctypes import integers_in
from dse.importing.analysis.pointers import ANYTHING, Pointers, Storage
from dse.importing.analysis.walk import Access


class Refusal(Exception):
    """Why a transformation is not offered, in the terms of the user's code."""


@dataclass(eq=False)
class Group:
    """The accesses that may touch one object."""

    accesses: list[Access] = field(default_factory=list)
    storages: set[Storage] = field(default_factory=set)
    names: list[str] = field(default_factory=list)
    is_exact: bool = True
    """Whether two of them meet just if their offsets are equal."""

    @property
    def is_written(self) -> bool:
        return any(each.writes for each in self.accesses)

    @property
    def is_memory(self) -> bool:
        return bool(self.storages)

    @property
    def doubt(self) -> str:
        if len(self.names) > 1:
            return f"{' and '.join(self.names[:2])} may be the same memory"
        return f"data or a call decides which elements of {self.names[0]} are touched"


Cell = tuple[Group, int | None]


def _key(access: Access) -> Hashable:
    """A pointer itself, which has no size here, is another object than what it points at."""
    return (access.base, bool(access.size)) if access.base else access.node


def storages_of(access: Access, pointers: Pointers) -> frozenset[Storage]:
    if access.node is None:
        return frozenset([ANYTHING])
    if isinstance(access.node, syntax.Declaration):
        return frozenset([Storage(access.node)] if access.size else [])
    if not access.size:
        return frozenset()
    if not isinstance(access.node, syntax.Name) and access.base is None:
        return frozenset([ANYTHING]) if not pointers.of(access.node) else pointers.of(access.node)
    # The node may be a callee's, and then stands for what any caller passes.
    own = pointers.held_by(access.base) if access.base else frozenset([ANYTHING])
    return frozenset(each for each in pointers.of(access.node) if pointers.may_overlap([each], own)) or own


class Groups:
    def __init__(self, accesses: Iterable[Access], pointers: Pointers) -> None:
        self._groups: dict[Hashable, Group] = defaultdict(Group)
        for access in accesses:
            self._groups[_key(access)].accesses.append(access)
        for group in self._groups.values():
            first = group.accesses[0]
            group.names = [f"'{first.base.name}'" if first.base else "what a pointer or a call reaches"]
            group.is_exact = all(
                each.offset is not None and each.size == first.size and each.offset % (each.size or 1) == 0
                for each in group.accesses
            )
            for access in {each.node: each for each in group.accesses}.values():
                group.storages |= storages_of(access, pointers)
                if access.node and any(each.volatile for each in integers_in(pointers.type_of(access.node))):
                    raise Refusal(f"{group.names[0]} is volatile")
        for key in list(self._groups):
            self._merge_aliases(self._groups[key], pointers)

    def _merge_aliases(self, group: Group, pointers: Pointers) -> None:
        for other in self.all:
            is_harmless = other is group or not (group.is_written or other.is_written)
            if not is_harmless and pointers.may_overlap(group.storages, frozenset(other.storages)):
                group.accesses += other.accesses
                group.storages |= other.storages
                group.names += other.names
                group.is_exact = False
                self._groups.update({key: group for key, each in self._groups.items() if each is other})

    @property
    def all(self) -> list[Group]:
        return list(dict.fromkeys(self._groups.values()))

    def of(self, access: Access) -> Group:
        return self._groups[_key(access)]

    def cell(self, access: Access) -> Cell:
        group = self.of(access)
        return group, access.offset if group.is_exact else None


def _flow(order: Sequence[tuple[int, Access]], groups: Groups) -> dict[Hashable, tuple[Group, Hashable]]:
    """What each read sees and what each cell holds in the end, as the writes that made it."""
    writers: dict[Cell, int] = {}
    updates: dict[Cell, list[int]] = defaultdict(list)
    kinds: dict[Cell, str] = {}
    seen: dict[Hashable, tuple[Group, Hashable]] = {}

    def settled(cell: Cell) -> int | None:
        if pending := updates.pop(cell, None):
            seen[min(pending), "before"] = cell[0], (writers.get(cell), frozenset(pending))
            writers[cell] = min(pending)
        return writers.get(cell)

    for number, access in order:
        cell = group, _ = groups.cell(access)
        if access.update and group.is_exact:
            if kinds.get(cell) != access.update:
                settled(cell)
            kinds[cell] = access.update
            updates[cell] += [number] if access.writes else []
            continue
        before = settled(cell)
        if not (access.writes and access.is_certain and group.is_exact):
            seen[number] = group, before
        if access.writes:
            writers[cell] = number
    for cell in [*writers, *updates]:
        seen[cell] = cell[0], settled(cell)
    return seen


def check_order(parts: Sequence[Sequence[Access]], order: Sequence[int], pointers: Pointers) -> None:
    """Refuses unless the parts, run in `order`, leave every read and every cell with the same value."""
    groups, numbered, count = Groups((each for part in parts for each in part), pointers), [], 0
    for part in parts:
        numbered.append(list(enumerate(part, count)))
        count += len(part)
    before = _flow([each for part in numbered for each in part], groups)
    after = _flow([each for at in order for each in numbered[at]], groups)
    for key, (group, value) in before.items():
        if key not in after or after[key][1] != value:
            raise Refusal(
                f"the order of the accesses to {group.names[0]} matters" if group.is_exact else group.doubt
            )


def distances(trips: Sequence[Sequence[Access]], groups: Groups) -> dict[Group, int]:
    """The fewest trips between two that touch one cell, where either writes it."""
    touched: dict[Cell, int] = {}
    written: dict[Cell, int] = {}
    least: dict[Group, int] = {}
    for number, trip in enumerate(trips):
        cells = [(groups.cell(each), each.writes) for each in trip]
        for cell, writes in cells:
            if (earlier := (touched if writes else written).get(cell)) is not None:
                least[cell[0]] = min(least.get(cell[0], number), number - earlier)
        touched |= {cell: number for cell, _ in cells}
        written |= {cell: number for cell, writes in cells if writes}
    return least

"""Which functions each switch reaches, found by rendering pairs of variants that differ in that switch."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator, Set
from enum import IntEnum

import numpy as np

from dse.errors import InputError
from dse.programs.scheduler import drafting
from dse.samplers.grid import Grid, Position, Positions
from dse.samplers.guided.code_summary import CodeSummary

_MOST_RENDERINGS = 150
"""In a whole search. One takes about 20 ms of the sweep's own process."""


class Touch(IntEnum):
    """What a switch does to a function, from the least telling to the most."""

    UNKNOWN = 0
    NONE = 1
    NEIGHBOUR = 2
    """It changes a caller or a callee, and so perhaps the layout of the arguments."""
    CALLS = 3
    """It changes how the function, or a caller, is called or allocated."""
    TEXT = 4
    PRESENCE = 5


class _Pair:
    def __init__(self, left: CodeSummary, right: CodeSummary) -> None:
        self._both = left.keys() & right.keys()
        self._uses = {
            name: {use for each in (left, right) if name in each for use in each[name].uses}
            for name in left.keys() | right.keys()
        }
        self._users: dict[str, set[str]] = {name: set() for name in self._uses}
        for name, uses in self._uses.items():
            for use in uses:
                self._users[use].add(name)
        self._changed = self._uses.keys() - {
            name for name in self._both if left[name].text == right[name].text
        }
        self._recalled = {name for name in self._both if left[name].mentions != right[name].mentions}

    def touch(self, function: str, modules: Set[str]) -> Touch:
        """What is not among `modules` is inlined, and so counts as part of those that use it."""
        if function not in self._uses or not self._changed:
            return Touch.UNKNOWN
        if function not in self._both:
            return Touch.PRESENCE
        if _closure(function, self._uses, modules) & self._changed:
            return Touch.TEXT
        above = _closure(function, self._users)
        if above & self._recalled or above - self._both:
            return Touch.CALLS
        return Touch.NEIGHBOUR if (above | _closure(function, self._uses)) & self._changed else Touch.NONE


def _closure(start: str, edges: dict[str, set[str]], ends: Set[str] = frozenset()) -> set[str]:
    found, pending = {start}, [start]
    while pending:
        new = edges[pending.pop()] - found - ends
        found |= new
        pending += new
    return found


class SwitchInfluence:
    def __init__(self, grid: Grid, render: Callable[[Position], CodeSummary]) -> None:
        self._grid, self._render = grid, render
        self._summaries: dict[Position, CodeSummary] = {}
        self._pairs: list[list[_Pair]] = [[] for _ in grid.axes]
        self._probed: list[set[str]] = [set() for _ in grid.axes]
        """By axis, the functions that were there when it was moved."""
        self._modules: set[str] = set()
        self._touches: dict[str, Positions] = {}

    def learn(self, built: Position, modules: Iterable[str], large: Set[str]) -> None:
        """Move each switch that is new to one of a build's `large` functions, and those that this wakes."""
        if not self._modules.issuperset(modules):
            self._modules.update(modules)
            self._touches.clear()
        pending = [(built, axis) for axis in self._free(built) if large - self._probed[axis]]
        while pending and len(self._summaries) < _MOST_RENDERINGS:
            base, axis = pending.pop(0)
            self._probed[axis] |= {*self._summary(base), *(large if base == built else ())}
            for moved in self._moves(base, axis):
                if self._summary(base) and self._summary(moved):
                    self._pairs[axis].append(_Pair(self._summary(base), self._summary(moved)))
                self._touches.clear()
                waiting = {each for _, each in pending}
                woken = (each for each in self._free(moved) if not self._probed[each] and each not in waiting)
                pending += [(moved, each) for each in woken]

    def touches(self, function: str) -> Positions:
        """A `Touch` for each axis."""
        if function not in self._touches:
            found = ([pair.touch(function, self._modules) for pair in pairs] for pairs in self._pairs)
            self._touches[function] = np.array([max(each, default=Touch.UNKNOWN) for each in found])
        return self._touches[function]

    def _summary(self, position: Position) -> CodeSummary:
        if position not in self._summaries:
            self._summaries[position] = {}
            # A template's error is for the build of that variant to report.
            with contextlib.suppress(InputError), drafting():
                self._summaries[position] = self._render(position)
        return self._summaries[position]

    def _free(self, position: Position) -> list[int]:
        """The switches that have a choice there."""
        return [int(each) for each in np.flatnonzero(self._grid.choices(self._grid.rows([position]))[0, :-1])]

    def _moves(self, base: Position, axis: int) -> Iterator[Position]:
        """Every other value, but of numbers only one."""
        rows = self._grid.rows([base] * len(self._grid.axes[axis].values))
        rows[:, axis] = range(len(rows))
        others = [tuple(each) for each in self._grid.settled(rows).tolist() if each[axis] != base[axis]]
        return iter(dict.fromkeys(others[-1:] if self._grid.axes[axis].ordered else others))

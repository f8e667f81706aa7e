"""Which values of the switches, and which pairs of values, have been tried. No model foresees the others."""

from __future__ import annotations

import numpy as np

from dse.samplers.grid import Grid, Positions
from dse.samplers.guided.surrogate import Array

_SAMPLE = 2000
_USUAL_IDLING = 0.25


class Coverage:
    """The values of an ordered axis count by thirds. An idle switch has tried none, not even its default."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._columns: list[Positions] = []
        """For each axis, the column that stands for each of its values."""
        self._width = 0
        self._is_choice: list[bool] = []
        """By column. The numbers of a longer axis teach about each other."""
        for axis in grid.axes:
            groups = np.arange(len(axis.values))
            if axis.ordered and len(groups) > 3:
                groups = groups * 3 // len(groups)
            self._columns.append(self._width + groups)
            self._width += int(groups[-1]) + 1
            self._is_choice += [not axis.ordered or len(groups) < 3] * (int(groups[-1]) + 1)
        self._together = np.zeros((self._width, self._width))
        self._upheavals = 2 * np.maximum(self._idled_shares(grid) - _USUAL_IDLING, 0)

    def _idled_shares(self, grid: Grid) -> Array:
        """By column: the share of the switches that the value idles, and another of its switch does not."""
        sizes = [len(axis.values) for axis in grid.axes]
        positions = grid.settled(np.random.default_rng(0).integers(sizes, size=(_SAMPLE, len(sizes))))
        choices, marks, shares = grid.choices(positions), self._marks(positions), np.zeros(self._width)
        for columns in map(np.unique, self._columns):
            chosen = marks[:, columns].T
            awake, met = chosen @ choices > 0, chosen.any(axis=1)
            shares[columns] = met * (awake.any(axis=0) & ~awake).sum(axis=1) / max(awake.any(axis=0).sum(), 1)
        return shares

    def _marks(self, positions: Positions) -> Array:
        marks = np.zeros((len(positions), self._width))
        choices = self._grid.choices(positions)
        for columns, values, is_awake in zip(self._columns, positions.T, choices.T, strict=True):
            marks[np.arange(len(positions)), columns[values]] = is_awake
        return marks

    def add(self, positions: Positions) -> None:
        marks = self._marks(positions)
        self._together += marks.T @ marks

    def new_values(self, positions: Positions) -> Array:
        return np.asarray(self._marks(positions) @ (np.diag(self._together) == 0))

    def lessons(self, positions: Positions, stakes: Array) -> Array:
        """What hangs on each position's untried values, given what hangs on each position.

        A value that idles many switches is another architecture, of which the builds so far say nothing.
        """
        marks = self._marks(positions) * self._is_choice
        return np.asarray(marks @ ((stakes @ marks + self._upheavals) * (np.diag(self._together) == 0)))

    def new_pairs(self, positions: Positions) -> Array:
        """A pair counts for less each time that it is tried."""
        marks = self._marks(positions)
        return np.asarray(((marks @ (1 + self._together) ** -2) * marks).sum(axis=1))

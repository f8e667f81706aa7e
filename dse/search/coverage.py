"""Which values of the switches, and which pairs of values, have been tried. No model foresees the others."""

from __future__ import annotations

import numpy as np

from dse.search.grid import Grid, Positions
from dse.search.surrogate import Array


class Coverage:
    """The values of an ordered axis count by thirds."""

    def __init__(self, grid: Grid) -> None:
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

    def _marks(self, positions: Positions) -> Array:
        marks = np.zeros((len(positions), self._width))
        for columns, values in zip(self._columns, positions.T, strict=True):
            marks[np.arange(len(positions)), columns[values]] = 1
        return marks

    def add(self, positions: Positions) -> None:
        marks = self._marks(positions)
        self._together += marks.T @ marks

    def new_values(self, positions: Positions) -> Array:
        return np.asarray(self._marks(positions) @ (np.diag(self._together) == 0))

    def lessons(self, positions: Positions, stakes: Array) -> Array:
        """What hangs on each position's untried values, given what hangs on each position."""
        marks = self._marks(positions) * self._is_choice
        return np.asarray(marks @ (stakes @ marks * (np.diag(self._together) == 0)))

    def new_pairs(self, positions: Positions) -> Array:
        """A pair counts for less each time that it is tried."""
        marks = self._marks(positions)
        return np.asarray(((marks @ (1 + self._together) ** -2) * marks).sum(axis=1))

"""Gaussian processes over switch positions, many at once, each of which finds the switches that it needs.

A function's share depends on a few switches and not at all on the rest, so a switch's weight is one of a
few levels, 0 among them. A Markov chain per process samples the levels, and carries on from fit to fit.
Optuna's own process has no such prior, and needs PyTorch.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dse.search.grid import Grid, Positions

Array = NDArray[np.float64]

_WEIGHTS = np.array([0, 0.003, 0.03, 0.25, 2])
_WEIGHT_ODDS = np.array([0.4, 0.25, 0.25, 0.08, 0.02])
_SPREADS = np.array([0.1, 0.25, 0.5, 1, 2])
_NOISES = np.array([0.002, 0.005, 0.01, 0.03, 0.1])
_LEVELS = len(_WEIGHTS)
_UNKNOWN = 1e6
"""The noise variance of a build that says nothing of an output."""
_WORK_PER_FIT = 4e6
"""Steps x outputs x builds squared, so that a fit costs no more in a long sweep."""
_MOST_SWEEPS = 4


class Output(NamedTuple):
    name: Hashable
    values: Array
    """Per build, on a scale where 1 is a large change. NaN where a build has none."""


def _distance_table(size: int, ordered: bool) -> Array:
    """How unlike each two values of one switch are."""
    gaps = np.abs(np.subtract.outer(np.arange(size), np.arange(size))).astype(float)
    if not ordered or size <= 2:
        return np.asarray(np.minimum(gaps, 1.0))
    # Between a square and a straight line: trends carry on, yet one value may break ranks.
    return np.asarray(2 * (gaps / (size - 1)) ** 1.6)


class Surrogates:
    def __init__(self, grid: Grid, random: np.random.Generator) -> None:
        self._axes = [at for at, axis in enumerate(grid.axes) if len(axis.values) > 1]
        self._tables = [
            _distance_table(len(grid.axes[at].values), grid.axes[at].ordered) for at in self._axes
        ]
        self._random = random
        self._chains: dict[Hashable, NDArray[np.int64]] = {}
        """The level of each switch's weight, then of the spread and of the noise."""
        self._scanned = 0

    def _distances(self, left: Positions, right: Positions) -> Array:
        """Indexed by switch, row of `left` and row of `right`."""
        pairs = zip(self._axes, self._tables, strict=True)
        rows = [table[left[:, axis]][:, right[:, axis]] for axis, table in pairs]
        return np.array(rows).reshape(len(rows), len(left), len(right))

    def fit(self, positions: Positions, outputs: Sequence[Output]) -> None:
        values = np.array([output.values for output in outputs])
        self._positions, self._known = positions, ~np.isnan(values)
        self._means = np.nanmean(values, axis=1, keepdims=True)
        self._targets = np.where(self._known, values - self._means, 0)
        between = self._distances(positions, positions)
        start = np.array([*[2] * len(self._axes), 3, 1])
        levels = np.array([self._chains.get(output.name, start) for output in outputs])
        self._levels = self._walk(levels, between)
        self._chains |= {output.name: each for output, each in zip(outputs, self._levels, strict=True)}
        self._inverse = np.linalg.inv(self._covariance(self._levels, between))

    def _covariance(self, levels: NDArray[np.int64], between: Array) -> Array:
        covariance = _prior(levels, between)
        noise = np.where(self._known, _NOISES[levels[:, -1:]] ** 2, _UNKNOWN)
        np.einsum("bii->bi", covariance)[...] += noise
        return covariance

    def _evidence(self, levels: NDArray[np.int64], between: Array) -> Array:
        """The log likelihood. With the targets as a last row, one factorization gives both its terms."""
        count = self._targets.shape[1]
        bordered = np.empty((len(levels), count + 1, count + 1))
        bordered[:, :count, :count] = self._covariance(levels, between)
        bordered[:, count, :count] = bordered[:, :count, count] = self._targets
        bordered[:, count, count] = 1e15
        factor = np.linalg.cholesky(bordered)
        misfit = (factor[:, count, :count] ** 2).sum(axis=1)
        return np.asarray(-misfit / 2 - np.log(np.einsum("bii->bi", factor)[:, :count]).sum(axis=1))

    def _walk(self, levels: NDArray[np.int64], between: Array) -> NDArray[np.int64]:
        """Metropolis steps, one level at a time. The proposals come from the prior, which so cancels."""
        random, (count, width) = self._random, levels.shape
        affordable = int(_WORK_PER_FIT / (count * self._targets.shape[1] ** 2))
        evidence = self._evidence(levels, between)
        for _ in range(min(max(affordable, 4), _MOST_SWEEPS * width)):
            column = self._scanned = (self._scanned + 1) % width
            proposed = levels.copy()
            proposed[:, column] = random.choice(
                _LEVELS, count, p=_WEIGHT_ODDS if column < width - 2 else None
            )
            moved = self._evidence(proposed, between)
            accepted = np.log(random.random(count)) < moved - evidence
            levels[accepted], evidence[accepted] = proposed[accepted], moved[accepted]
        return levels

    def predict(self, positions: Positions) -> tuple[Array, Array]:
        """Means and standard deviations, by output and position."""
        cross = _prior(self._levels, self._distances(positions, self._positions))
        weighted = cross @ self._inverse
        means = self._means + np.einsum("bpn,bn->bp", weighted, self._targets)
        variances = _SPREADS[self._levels[:, -2:-1]] ** 2 - np.einsum("bpn,bpn->bp", weighted, cross)
        return means, np.sqrt(np.maximum(variances, 0) + _NOISES[self._levels[:, -1:]] ** 2)


def _prior(levels: NDArray[np.int64], between: Array) -> Array:
    covariance: Array = np.exp(np.tensordot(-_WEIGHTS[levels[:, :-2]], between, 1))
    covariance *= _SPREADS[levels[:, -2], None, None] ** 2
    return covariance

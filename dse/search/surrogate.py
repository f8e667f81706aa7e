"""A Gaussian process over switch positions, which learns how much each switch matters.

Optuna's own needs PyTorch, which is far larger than everything else that this tool installs.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Positions = NDArray[np.int64]

_NOISE = 2e-3
_FIT_STEPS = 25
_STEP_SIZE = 0.15
_PRIOR_SPREAD = 1.5
"""Of a switch's log weight: a few switches are expected to matter far more than the rest."""


def distance_table(size: int, ordered: bool) -> Array:
    """How unlike each two values of one switch are."""
    gaps = np.abs(np.subtract.outer(np.arange(size), np.arange(size))).astype(float)
    if not ordered or size <= 2:
        return np.asarray(np.minimum(gaps, 1.0))
    # Between a square and a straight line: trends carry on, yet one value may break ranks.
    return np.asarray(2 * (gaps / (size - 1)) ** 1.6)


def distances(tables: Sequence[Array], left: Positions, right: Positions) -> Array:
    """Indexed by switch, row of `left` and row of `right`."""
    return np.stack([table[left[:, axis]][:, right[:, axis]] for axis, table in enumerate(tables)])


class Surrogate:
    def __init__(self, between: Array, values: Array) -> None:
        """Fit `values`, given the `distances` between the points where they were seen."""
        self._mean, self._scale = float(values.mean()), max(float(values.std()), 0.1)
        targets = (values - self._mean) / self._scale
        switches = len(between)
        # The last parameter is the variance. The rest weigh the switches.
        prior = np.append(np.full(switches, np.log(1 / switches)), np.log(1.5))
        logs, momentum, energy = prior.copy(), np.zeros_like(prior), np.zeros_like(prior)
        for step in range(1, _FIT_STEPS + 1):
            covariance = self._condition(logs, between, targets)
            slope = (np.outer(self._coefficients, self._coefficients) - self._inverse) * covariance / 2
            likelihood = np.append(-self._weights * np.tensordot(between, slope, 2), slope.sum())
            gradient = likelihood - (logs - prior) / _PRIOR_SPREAD**2
            # Adam, up the log posterior.
            momentum += 0.3 * (gradient - momentum)
            energy += 0.1 * (gradient**2 - energy)
            logs += _STEP_SIZE * momentum / (1 - 0.7**step) / np.sqrt(energy / (1 - 0.9**step) + 1e-9)
        self._condition(logs, between, targets)

    def likeness(self, between: Array) -> Array:
        """The correlation, from 0 to 1, of points at these `distances`."""
        return np.asarray(np.exp(-np.tensordot(self._weights, between, 1)))

    def _condition(self, logs: Array, between: Array, targets: Array) -> Array:
        self._weights, self._variance = np.exp(logs[:-1]), float(np.exp(logs[-1]))
        covariance = self._variance * self.likeness(between)
        self._inverse = np.linalg.inv(covariance + _NOISE * np.eye(len(targets)))
        self._coefficients = self._inverse @ targets
        return covariance

    def predict(self, to_seen: Array) -> tuple[Array, Array]:
        """Means and standard deviations, given the `distances` from new points to those seen."""
        cross = self._variance * self.likeness(to_seen)
        variance = np.maximum(self._variance - ((cross @ self._inverse) * cross).sum(axis=1), _NOISE)
        return self._mean + self._scale * (cross @ self._coefficients), self._scale * np.sqrt(variance)


def expected_shortfall(level: Array | float, mean: Array, deviation: Array) -> Array:
    """E[max(level - Y, 0)], with Y logistic: as good as normal here, and NumPy has no erf."""
    spread = deviation / 1.7
    return np.asarray(spread * np.logaddexp(0, (level - mean) / spread))


def chance_below(level: float, mean: Array, deviation: Array) -> Array:
    return np.asarray((1 + np.tanh(0.85 * (level - mean) / deviation)) / 2)

"""What a build is expected to add to a front. Both objectives are natural logarithms."""

from __future__ import annotations

import moocore
import numpy as np

from dse.search.forecast import Forecast
from dse.search.surrogate import Array

_CAP = 0.2
"""A larger step counts for little more, or long shots would crowd out the sure gains."""


def expected_gain(front: Array, forecast: Forecast) -> Array:
    """By position: how far a point lies beyond the front, plus the fall in the lowest LAP."""
    draws = forecast.objectives
    if not len(front):
        laps = draws.sum(axis=0).mean(axis=0)
        return np.asarray(np.exp(laps.min() - laps))
    front = front[moocore.is_nondominated(front)]
    beyond = np.full(draws.shape[1:], np.inf)
    for wall, area in front:
        np.minimum(beyond, np.maximum(wall - draws[0], area - draws[1]), out=beyond)
    lower_lap = front.sum(axis=1).min() - draws.sum(axis=0)
    gain = np.maximum(beyond, 0) + np.maximum(lower_lap, 0)
    # Where no draw gains, the nearest miss is the best guess.
    return np.asarray(((np.log1p(gain / _CAP) + 1e-6 * np.exp(beyond)) * forecast.feasible).mean(axis=0))

"""Learns each function's share from the builds so far, and adds the shares up for variants not yet built."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from dse.search.grid import Grid, Position, Positions
from dse.search.surrogate import Array, Output, Surrogates

DRAWS = 32
FAR_WITHIN = -3.0
"""The least excess. Further within the limits, all is alike."""
_NEAR_A_LIMIT = -1.0
_FLOOR = 0.02
"""Of the least total. It is added to a share before the logarithm, so a trifle's changes stay trifles."""
_MOST_FUNCTIONS = 24
_REST = "other functions"


class Observation(NamedTuple):
    position: Position
    objectives: tuple[float, float]
    """The natural logarithms of wall time and area; infinite where the build gave none."""
    excess: float
    """The worst constraint, as the logarithm of use over limit."""
    shares: tuple[Mapping[str, float], Mapping[str, float]]
    """Of each objective."""


class Forecast(NamedTuple):
    objectives: Array
    """Draws, indexed by objective, draw and position."""
    feasible: Array
    """The chance, by draw and position."""


class Forecaster(Protocol):
    def predict(self, positions: Positions) -> Forecast: ...


def paired_normals(random: np.random.Generator, count: int) -> Array:
    """By output and draw. The same draws serve every position, so that chance does not choose among them."""
    half = random.standard_normal((count, DRAWS // 2, 1))
    return np.concatenate([half, -half], axis=1)


class Barriers:
    """What keeps a build off the front: a limit, or a failure. It adds an output for each that has shown."""

    def __init__(self, observations: Sequence[Observation], outputs: list[Output]) -> None:
        areas, excess = np.array([(each.objectives[1], each.excess) for each in observations]).T
        scored = np.isfinite(areas)
        self._limit = self._failure = None
        if excess[scored].max() > _NEAR_A_LIMIT:
            # The scarcest resource grows with the area, which is forecast well, so their ratio is learnt.
            self._limit = len(outputs)
            outputs.append(Output("limit", np.where(scored & (excess > FAR_WITHIN), excess - areas, np.nan)))
        if not scored.all():
            self._failure = len(outputs)
            outputs.append(Output("failure", 0.5 - scored))

    def chance_to_pass(self, means: Array, deviations: Array, areas: Array) -> Array:
        chance = np.ones_like(areas)
        for output, offset in ((self._limit, areas), (self._failure, 0)):
            if output is not None:
                # The logistic curve stands in for the normal one, since NumPy has no erf.
                chance *= (1 - np.tanh(0.85 * (means[output] + offset) / deviations[output])) / 2
        return chance


def _amounts(observations: Sequence[Observation], objective: int, floor: float) -> dict[str, Array]:
    """By function, with NaN in the builds that lack it. The least of them are taken as one."""
    amounts: dict[str, Array] = defaultdict(lambda: np.full(len(observations), np.nan))
    for at, each in enumerate(observations):
        for function, share in each.shares[objective].items():
            amounts[function][at] = share * np.exp(each.objectives[objective])
    totals = np.exp([each.objectives[objective] for each in observations])
    ranked = sorted(amounts, key=lambda function: -np.nanmax(amounts[function] / totals))
    kept = {each: amounts[each] for each in ranked[:_MOST_FUNCTIONS] if np.nanmax(amounts[each]) > floor / 4}
    rest = [amounts[each] for each in ranked if each not in kept]
    return kept | ({_REST: np.nansum(rest, axis=0)} if rest else {})


class _Term(NamedTuple):
    objective: int
    amount: int
    """The number of its output, as is `presence`."""
    presence: int | None
    sign: int


class SumOfShares:
    def __init__(self, grid: Grid, random: np.random.Generator) -> None:
        self._surrogates, self._random = Surrogates(grid, random), random

    def fit(self, observations: Sequence[Observation]) -> None:
        objectives = np.array([each.objectives for each in observations])
        scored = np.isfinite(objectives).all(axis=1)
        self._floors = _FLOOR * np.exp(objectives[scored].min(axis=0))
        outputs: list[Output] = []

        def output(name: object, of_scored: Array) -> int:
            outputs.append(Output(name, np.full(len(observations), np.nan)))
            outputs[-1].values[scored] = of_scored
            return len(outputs) - 1

        self._terms: list[_Term] = []
        patterns: dict[bytes, int] = {}
        good = [each for each, is_scored in zip(observations, scored, strict=True) if is_scored]
        for objective, floor in enumerate(self._floors):
            for function, amounts in _amounts(good, objective, floor).items():
                present, presence = ~np.isnan(amounts), None
                # Functions that come and go together, or that stand in for each other, share one model.
                sign = 1 if present[0] else -1
                if not present.all():
                    pattern = present == present[0]
                    if pattern.tobytes() not in patterns:
                        patterns[pattern.tobytes()] = output(("present", function), pattern - 0.5)
                    presence = patterns[pattern.tobytes()]
                amount = output((objective, function), np.log(np.maximum(amounts, 0) + floor))
                self._terms.append(_Term(objective, amount, presence, sign))
        self._barriers = Barriers(observations, outputs)
        self._surrogates.fit(np.array([each.position for each in observations]), outputs)
        self._normals = paired_normals(self._random, len(outputs))

    def predict(self, positions: Positions) -> Forecast:
        means, deviations = self._surrogates.predict(positions)

        def drawn(output: int) -> Array:
            return np.asarray(means[output] + deviations[output] * self._normals[output])

        totals = np.zeros((2, DRAWS, len(positions)))
        for term in self._terms:
            amount = np.maximum(np.exp(drawn(term.amount)) - self._floors[term.objective], 0)
            totals[term.objective] += (
                amount if term.presence is None else amount * (term.sign * drawn(term.presence) > 0)
            )
        objectives = np.log(np.maximum(totals, self._floors[:, None, None]))
        return Forecast(objectives, self._barriers.chance_to_pass(means, deviations, objectives[1]))

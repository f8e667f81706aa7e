"""The default sampler: it models what has been built, and tries the most promising neighbour of the front.

Turn about, it seeks a lower LAP and a larger hypervolume, both on log axes. Neighbours are mutations and
crossings of the front's points, so the presets, which are built first, show it where to start.
"""

from __future__ import annotations

from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import Any

import moocore
import numpy as np
from optuna import Study
from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler
from optuna.trial import FrozenTrial, TrialState

from dse.search.grid import Grid, Position
from dse.search.surrogate import (
    Array,
    Positions,
    Surrogate,
    chance_below,
    distance_table,
    distances,
    expected_shortfall,
)
from dse.store.builds import Point

_MODELLED = 120
"""The most builds in one model, which bounds the cost of a proposal however long the sweep."""
_NEIGHBOURS = 600
_SHORTLIST = 30
_NOVELTY_EVERY = 3
_FRONT_MARGIN = 0.15
"""How far past the front's ends, in decades, a new point still counts."""


@dataclass(frozen=True)
class _Seen:
    positions: Positions
    objectives: Array
    """Log wall time and log area; infinite where the build gave none."""
    excess: Array
    """The worst constraint: above 0 is infeasible."""

    @property
    def scored(self) -> np.typing.NDArray[np.bool_]:
        return np.asarray(np.isfinite(self.objectives).all(axis=1))

    def subset(self, chosen: Any) -> _Seen:
        return _Seen(self.positions[chosen], self.objectives[chosen], self.excess[chosen])

    def front(self) -> np.typing.NDArray[np.intp]:
        """Indices, lowest LAP first. While nothing is feasible, of the builds that come closest."""
        feasible = np.flatnonzero(self.excess <= 0)
        if not len(feasible):
            return np.argsort(np.where(self.scored, self.excess, np.inf), kind="stable")[:3]
        front = feasible[moocore.is_nondominated(self.objectives[feasible])]
        return np.asarray(front[np.argsort(self.objectives[front].sum(axis=1), kind="stable")])


class GuidedSampler(BaseSampler):
    def __init__(self, grid: Grid, taken: Container[Point], seed: int) -> None:
        self._grid = grid
        self._taken = taken
        self._random = np.random.default_rng(seed)
        self._sizes = np.array([len(axis.values) for axis in grid.axes])
        self._ordered = np.array([axis.ordered for axis in grid.axes])
        self._tables = [distance_table(len(axis.values), axis.ordered) for axis in grid.axes]
        self._finished: dict[int, tuple[Position, list[float], float]] = {}

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> dict[str, BaseDistribution]:
        return self._grid.distributions

    def sample_independent(
        self, study: Study, trial: FrozenTrial, param_name: str, param_distribution: BaseDistribution
    ) -> Any:
        raise ValueError(f"{param_name} is not an axis of this sampler's grid")

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        seen = self._read(study)
        if not seen.scored.any():
            return self._grid.to_params(tuple(self._uniform(1)[0].tolist()))
        running = study.get_trials(deepcopy=False, states=[TrialState.RUNNING])
        pending = [self._grid.from_params(other.params) for other in running if other.number != trial.number]
        tried = np.vstack([seen.positions, self._as_array(pending)])
        for_lap = len(tried) % 2 == 0
        promise = self._promise(seen, self._as_array(pending), for_lap)
        neighbours = self._neighbours(seen, for_lap)
        ranked = neighbours[np.argsort(-promise(neighbours), kind="stable")]
        shortlist = self._novel(ranked, tried) if len(tried) % _NOVELTY_EVERY == 0 else ranked[:0]
        shortlist = shortlist if len(shortlist) else self._first_new(ranked)
        choice = shortlist[promise(shortlist).argmax()] if len(shortlist) else self._uniform(1)[0]
        return self._grid.to_params(tuple(choice.tolist()))

    def _novel(self, ranked: Positions, tried: Positions) -> Positions:
        """Those with an untried value, or in an untried third of an ordered axis: no model foresees these."""

        def coarse(positions: Positions) -> Positions:
            return np.where(self._ordered, positions * 3 // self._sizes, positions)

        def novel(positions: Positions) -> Positions:
            columns = zip(coarse(positions).T, coarse(tried).T, strict=True)
            return positions[np.any([~np.isin(new, old) for new, old in columns], axis=0)]

        return novel(self._first_new(novel(ranked)[: _NEIGHBOURS // 4], _NEIGHBOURS // 4))

    def _as_array(self, positions: list[Position]) -> Positions:
        return np.array(positions, dtype=np.int64).reshape(-1, len(self._sizes))

    def _read(self, study: Study) -> _Seen:
        for trial in study.get_trials(deepcopy=False, states=[TrialState.COMPLETE]):
            if trial.number not in self._finished:
                position = self._grid.from_params(trial.params)
                self._finished[trial.number] = position, trial.values, max(trial.constraints.values())
        finished = self._finished.values()
        return _Seen(
            self._as_array([position for position, _, _ in finished]),
            np.array([values for _, values, _ in finished], dtype=float).reshape(-1, 2),
            np.array([excess for _, _, excess in finished], dtype=float),
        )

    def _uniform(self, count: int) -> Positions:
        return self._random.integers(self._sizes, size=(count, len(self._sizes)))

    def _neighbours(self, seen: _Seen, for_lap: bool) -> Positions:
        random, shape = self._random, (_NEIGHBOURS, len(self._sizes))
        front = seen.positions[seen.front()]
        weights = 0.5 ** np.arange(len(front)) if for_lap else np.ones(len(front))
        children = front[random.choice(len(front), _NEIGHBOURS, p=weights / weights.sum())]

        mates = seen.positions[random.integers(len(seen.positions), size=_NEIGHBOURS)]
        # A share of 1 starts from the mate alone: a design too large may be one step from the best.
        crossed = random.random(shape) < random.choice([0, 0, 0.2, 0.5, 1], (_NEIGHBOURS, 1))
        children = np.where(crossed, mates, children)

        free = max(int((self._sizes > 1).sum()), 1)
        mutated = random.random(shape) < random.choice([1, 2, 4], (_NEIGHBOURS, 1)) / free
        jumps = (children + random.integers(1, np.maximum(self._sizes, 2), size=shape)) % self._sizes
        steps = np.clip(children + random.choice([-1, 1], shape), 0, self._sizes - 1)
        changes = np.where(self._ordered & (random.random(shape) < 0.6), steps, jumps)
        return np.unique(np.where(mutated, changes, children), axis=0)

    def _first_new(self, ranked: Positions, count: int = _SHORTLIST) -> Positions:
        """The first few that are still unbuilt once the design's rules have had their say."""
        found: dict[Position, None] = {}
        for position in ranked.tolist():
            candidate = self._grid.candidate(tuple(position))
            if candidate.point not in self._taken:
                found[self._grid.position(candidate)] = None
                if len(found) == count:
                    break
        return self._as_array(list(found))

    def _most_telling(self, seen: _Seen) -> _Seen:
        """Of a long sweep: some of the front, then the latest builds, which lie near it."""
        front = seen.front()
        kept = [
            front[0],
            *self._random.permutation(front)[: _MODELLED // 2],
            *range(len(seen.positions))[::-1],
        ]
        return seen.subset(list(dict.fromkeys(kept))[:_MODELLED])

    def _promise(self, seen: _Seen, pending: Positions, for_lap: bool) -> Callable[[Positions], Array]:
        """A function from positions to the improvement expected of building them."""
        front = seen.objectives[seen.front()]
        any_feasible = bool((seen.excess <= 0).any())
        seen = self._most_telling(seen)
        scored = seen.subset(seen.scored)
        between = distances(self._tables, scored.positions, scored.positions)
        wall, area = (Surrogate(between, values) for values in scored.objectives.T)
        # Constraints are logs of use over limit, like the objectives. Far within a limit, all is alike.
        excess = Surrogate(between, np.maximum(scored.excess, -1)) if scored.excess.max() > -0.5 else None
        failure = None
        if not seen.scored.all():
            failure = Surrogate(
                distances(self._tables, seen.positions, seen.positions), np.where(seen.scored, 0.0, 1.0)
            )
        if len(pending):
            # Taking the builds under way to turn out as predicted sends the next one elsewhere.
            to_scored = distances(self._tables, pending, scored.positions)
            front = np.vstack(
                [front, np.column_stack([wall.predict(to_scored)[0], area.predict(to_scored)[0]])]
            )

        def promise(positions: Positions) -> Array:
            to_scored = distances(self._tables, positions, scored.positions)
            gain = _lap_gain if for_lap else _hypervolume_gain
            value = gain(front, wall.predict(to_scored), area.predict(to_scored))
            if excess:
                value = (value if any_feasible else 1) * chance_below(0, *excess.predict(to_scored))
            if failure:
                value *= chance_below(
                    0.5, *failure.predict(distances(self._tables, positions, seen.positions))
                )
            if len(pending):
                value *= 1 - wall.likeness(distances(self._tables, positions, pending)).max(axis=1) ** 4
            return value

        return promise


def _lap_gain(front: Array, wall: tuple[Array, Array], area: tuple[Array, Array]) -> Array:
    return expected_shortfall(front.sum(axis=1).min(), wall[0] + area[0], np.hypot(wall[1], area[1]))


def _hypervolume_gain(front: Array, wall: tuple[Array, Array], area: tuple[Array, Array]) -> Array:
    """The expected area that a point adds to what the front dominates, summed over vertical strips."""
    front = front[moocore.is_nondominated(front)]
    front = front[np.argsort(front[:, 0])]
    reference = front.max(axis=0) + _FRONT_MARGIN
    right_edges = np.append(front[:, 0], reference[0])[:, None]
    ceilings = np.append(reference[1], front[:, 1])[:, None]
    widths = np.diff(expected_shortfall(right_edges, *wall), axis=0, prepend=0)
    return np.asarray((widths * expected_shortfall(ceilings, *area)).sum(axis=0))

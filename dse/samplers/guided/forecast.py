"""Learns each function's share from the builds so far, and adds the shares up for variants not yet built."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from dse.samplers.grid import Grid, Position, Positions
from dse.samplers.guided.shares import Shares
from dse.samplers.guided.surrogate import Array, Output, Surrogates
from dse.samplers.guided.switch_influence import SwitchInfluence

FAR_WITHIN = -3.0
"""The least excess. Further within the limits, all is alike."""
_NEAR_A_LIMIT = -1.0
_FLOOR = 0.02
"""Of the least total. It is added to a share before the logarithm, so a trifle's changes stay trifles."""
_MOST_FUNCTIONS = 24
_REST = "other functions"
_MOST_AT_ONCE = 8
_LARGEST = 60
"""A logarithm that single precision can still hold."""
_LARGE = 0.03
"""The share from which a function is worth rendering variants for."""

# The priors of a function's share, by `Touch`: in logarithms, and for cycles and then area.
_SPREADS = np.array([[0.12, 0.003, 0.02, 0.18, 0.35, 0.35], [0.12, 0.003, 0.035, 0.25, 0.35, 0.35]])
_REWRITE = -0.2 * np.array([[0, 0, 0, 0, 1, 1], [0, 0, 0, 1, 1, 1]])
"""A default is the reference code, so another value is a rewrite that someone thought worth trying."""
_DOUBLING = np.outer([-0.55, 0.4], [0, 0, 0, 0, 1, 1])
"""A number is mostly one of lanes or units, which buy cycles with area."""
_APART = np.array([0.03, 1e-4, 1e-3, 0.03, 0.1, 1])
"""How much a switch counts in finding the build most alike, which tells whether a function is there."""
_MIXED = 0.2
"""The Beta prior of a function's presence at one value of a switch. It is mostly always there, or never."""
_LEAST_EVIDENCE = -20
"""A logarithm, at which a switch still breaks ties in double precision."""
_OVERLAP_SPREAD = 0.3
_CLOCK_SPREAD = 0.01


class Observation(NamedTuple):
    position: Position
    objectives: tuple[float, float]
    """The natural logarithms of wall time and area; infinite where the build gave none."""
    excess: float
    """The worst constraint, as the logarithm of use over limit."""
    shares: Shares
    clock_ns: float


class Forecast(NamedTuple):
    objectives: Array
    """Draws, indexed by objective, draw and position."""
    feasible: NDArray[np.bool_]
    """By draw and position."""


class Forecaster(Protocol):
    def predict(self, positions: Positions) -> Forecast: ...


class Barriers:
    """What keeps a build off the front: a limit, or a failure. It adds an output for each that has shown."""

    def __init__(self, observations: Sequence[Observation], outputs: list[Output]) -> None:
        areas, excess = np.array([(each.objectives[1], each.excess) for each in observations]).T
        scored = np.isfinite(areas)
        self._limit = self._failure = None
        if excess[scored].max() > _NEAR_A_LIMIT:
            # The scarcest resource grows with the area, which is forecast well, so their ratio is learnt.
            self._limit = len(outputs)
            outputs.append(Output(np.where(scored & (excess > FAR_WITHIN), excess - areas, np.nan)))
        if not scored.all():
            self._failure = len(outputs)
            outputs.append(Output(0.5 - scored))

    def passed(self, drawn: Array, areas: Array) -> NDArray[np.bool_]:
        passed = np.ones(areas.shape, dtype=bool)
        for output, offset in ((self._limit, areas), (self._failure, 0)):
            if output is not None:
                passed &= drawn[output] + offset < 0
        return passed


def _amounts(shares: Sequence[Mapping[str, float]], totals: Array, floor: float) -> dict[str, Array]:
    """By function, with NaN in the builds that lack it. The least of them are taken as one."""
    amounts: dict[str, Array] = defaultdict(lambda: np.full(len(totals), np.nan))
    for at, each in enumerate(shares):
        for function, share in each.items():
            amounts[function][at] = max(share, 0) * totals[at]
    ranked = sorted(amounts, key=lambda function: -np.nanmax(amounts[function] / totals))
    kept = {each: amounts[each] for each in ranked[:_MOST_FUNCTIONS] if np.nanmax(amounts[each]) > floor / 4}
    rest = [amounts[each] for each in ranked if each not in kept]
    return kept | ({_REST: np.nansum(rest, axis=0)} if rest else {})


class _Term(NamedTuple):
    output: int
    presence: NDArray[np.bool_]
    """By build, whether it has the function."""

    @property
    def pattern(self) -> bytes:
        """The same for functions that come and go together, or that stand in for each other."""
        return bytes((self.presence == self.presence[0]).tobytes())


def _explaining(built: Positions, presence: NDArray[np.bool_]) -> Array:
    """By axis: how likely these comings and goings are if it alone decides them, beside the likeliest."""
    values = built[:, :, None] == np.unique(built)
    there, gone = values[presence].sum(axis=0), values[~presence].sum(axis=0)
    one, both = (np.cumsum([0, *np.log(each + np.arange(len(built)))]) for each in (_MIXED, 2 * _MIXED))
    evidence = (one[there] + one[gone] - both[there + gone]).sum(axis=1)
    return np.asarray(np.exp(np.maximum(evidence - evidence.max(), _LEAST_EVIDENCE)))


class _Sum(NamedTuple):
    floor: float
    terms: list[_Term]


class SumOfShares:
    """Without `influence`, every switch is as likely as any other to change a function."""

    def __init__(self, grid: Grid, random: np.random.Generator, influence: SwitchInfluence | None) -> None:
        self._grid, self._influence, self._surrogates = grid, influence, Surrogates(grid, random)
        self._ordered = np.array([axis.ordered for axis in grid.axes])
        self._learnt: set[Position] = set()

    def fit(self, observations: Sequence[Observation]) -> None:
        self._scored = np.isfinite([sum(each.objectives) for each in observations])
        good = list(itertools.compress(observations, self._scored))
        self._learn_reach(good)
        self._built = self._marked(self._grid.rows(each.position for each in good))
        self._outputs: list[Output] = []
        self._apart: dict[bytes, Array] = {}
        walls, areas = np.exp([each.objectives for each in good]).T
        clocks = np.array([each.clock_ns for each in good])

        cycles, shares = walls / clocks, [each.shares["cycles"] for each in good]
        self._cycles = self._sum(shares, cycles, 0)
        hidden = cycles * np.maximum([sum(each.values()) - 1 for each in shares], 0)
        self._overlap = self._amount(hidden, self._cycles.floor, _OVERLAP_SPREAD)
        is_clock = np.arange(len(self._grid.axes)) == len(self._grid.axes) - 1
        self._clock = self._output(np.log(clocks), np.where(is_clock, 0.3, _CLOCK_SPREAD), 0.5 * is_clock)

        sums = [each.shares["areas"] for each in good]
        largest = {max(each, key=lambda name: sum(each[name].values())) for each in sums}
        self._areas = [self._sum([each.get(name, {}) for each in sums], areas, 1) for name in sorted(largest)]
        self._barriers = Barriers(observations, self._outputs)
        self._surrogates.fit(self._grid.rows(each.position for each in observations), self._outputs)

    def predict(self, positions: Positions) -> Forecast:
        drawn = self._surrogates.draw(positions)
        differs = (self._marked(positions)[:, None] != self._built).astype(float)
        alike = {key: (differs @ apart).argmin(axis=1) for key, apart in self._apart.items()}

        def amount(output: int, floor: float) -> Array:
            return np.asarray(np.maximum(np.exp(np.minimum(drawn[output], _LARGEST)) - floor, 0))

        def total(of: _Sum) -> Array:
            added = sum(
                amount(each.output, of.floor) * each.presence[alike[each.pattern]] for each in of.terms
            )
            return np.asarray(np.maximum(added, of.floor))

        cycles = total(self._cycles)
        cycles = np.maximum(cycles - amount(self._overlap, self._cycles.floor), cycles / _MOST_AT_ONCE)
        areas = np.log(np.max([total(each) for each in self._areas], axis=0))
        objectives = np.array([np.log(cycles) + drawn[self._clock], areas])
        return Forecast(objectives, self._barriers.passed(drawn, areas))

    def _sum(self, shares: Sequence[Mapping[str, float]], totals: Array, objective: int) -> _Sum:
        added = _Sum(float(_FLOOR * totals.min()), [])
        for function, amounts in _amounts(shares, totals, added.floor).items():
            touches = (
                self._influence.touches(function)
                if self._influence
                else np.zeros(len(self._ordered), dtype=int)
            )
            drifts = np.where(self._ordered, _DOUBLING[objective, touches], _REWRITE[objective, touches])
            output = self._amount(amounts, added.floor, _SPREADS[objective, touches], drifts)
            added.terms.append(term := _Term(output, ~np.isnan(amounts)))
            apart = _APART[touches] * _explaining(self._built, term.presence)
            self._apart[term.pattern] = np.maximum(self._apart.get(term.pattern, 0), apart)
        return added

    def _amount(self, amounts: Array, floor: float, spreads: Array | float, drifts: Array | float = 0) -> int:
        felt = np.nanmax(amounts / (amounts + floor)) + 1e-3
        return self._output(np.log(amounts + floor), felt * spreads, felt * drifts)

    def _output(self, of_scored: Array, spreads: Array | float, drifts: Array | float) -> int:
        self._outputs.append(Output(np.full(len(self._scored), np.nan), spreads, drifts))
        self._outputs[-1].values[self._scored] = of_scored
        return len(self._outputs) - 1

    def _marked(self, positions: Positions) -> Positions:
        """An idle switch is unlike one that is at its default."""
        return np.where(self._grid.choices(positions), positions, -1)

    def _learn_reach(self, observations: Sequence[Observation]) -> None:
        for each in sorted(observations, key=lambda each: sum(each.objectives)):
            if self._influence and each.position not in self._learnt:
                self._learnt.add(each.position)
                every = (each.shares["cycles"], *each.shares["areas"].values())
                large = {name for shares in every for name, share in shares.items() if share > _LARGE}
                self._influence.learn(each.position, set().union(*every), large)

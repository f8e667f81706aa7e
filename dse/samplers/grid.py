"""An operation's variants and clocks as samplers see them: a position on a few axes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution

from dse.build.candidate import Candidate
from dse.designs import Space, Switch, Value

Position = tuple[int, ...]
Positions = NDArray[np.int64]
"""A row for each position."""


@dataclass(frozen=True)
class Axis:
    name: str
    values: tuple[Any, ...]
    ordered: bool
    """Numbers are in order, so a sampler may take neighbours to be alike."""
    default: Any = None
    functions: tuple[str, ...] = ()

    def nearest(self, wanted: Any, among: Sequence[Any]) -> Any:
        if wanted in among:
            return wanted
        return min(among, key=lambda value: abs(value - wanted)) if self.ordered else among[0]

    def index(self, value: Any) -> int:
        return self.values.index(self.nearest(value, self.values))


def _switch_axis(switch: Switch, offered: Set[Value | None]) -> Axis:
    values = tuple(value for value in switch.values if value in offered) or (switch.default,)
    ordered = all(type(value) is int for value in switch.values)
    values = tuple(sorted(values)) if ordered else values
    return Axis(f"switch.{switch.name}", values, ordered, switch.default, switch.functions)


def _moves(switch: Switch, axis: Axis, offers: Sequence[tuple[Value | None, int]]) -> list[tuple[int, int]]:
    """For each index wanted in one state, the index taken and the next state."""
    following = {switch.default if value is None else value: state for value, state in offers}
    taken = (axis.nearest(wanted, list(following)) for wanted in axis.values)
    return [(axis.index(value), following[value]) for value in taken]


class Grid:
    """Several positions may mean one candidate, since a switch can be idle or a value not allowed."""

    def __init__(self, space: Space, clocks_ns: Sequence[float]) -> None:
        self._space = space
        self._switch_axes: dict[str, Axis] = {}
        self._moves: list[Positions] = []
        for switch, layer in zip(space.switches, space.decisions(), strict=True):
            axis = _switch_axis(switch, {value for offers in layer for value, _ in offers})
            self._switch_axes[switch.name] = axis
            self._moves.append(np.array([_moves(switch, axis, offers) for offers in layer]))
        self._has_choice = [np.ptp(moves[:, :, 0], axis=1) > 0 for moves in self._moves]
        self._clock_axis = Axis("clock_ns", tuple(sorted(set(clocks_ns))), ordered=True)
        self.axes = (*self._switch_axes.values(), self._clock_axis)
        self.size = space.count() * len(self._clock_axis.values)
        self.distributions: dict[str, BaseDistribution] = {
            axis.name: IntDistribution(0, len(axis.values) - 1)
            if axis.ordered
            else CategoricalDistribution(axis.values)
            for axis in self.axes
        }

    def __iter__(self) -> Iterator[Candidate]:
        return (Candidate(variant, clock) for variant in self._space for clock in self._clock_axis.values)

    def candidate(self, position: Position) -> Candidate:
        """The candidate at a position, or else the nearest that the design allows."""
        wanted = {axis.name: axis.values[index] for axis, index in zip(self.axes, position, strict=True)}

        def choose(switch: Switch, offered: tuple[Value, ...]) -> Any:
            axis = self._switch_axes[switch.name]
            return axis.nearest(wanted[axis.name], offered)

        return Candidate(self._space.build(choose), wanted[self._clock_axis.name])

    def rows(self, positions: Iterable[Position]) -> Positions:
        return np.array(list(positions), dtype=np.int64).reshape(-1, len(self.axes))

    def settled(self, positions: Positions) -> Positions:
        """Each as the position of its `candidate`, without making that."""
        settled, states = positions.copy(), np.zeros(len(positions), dtype=np.int64)
        for axis, moves in enumerate(self._moves):
            settled[:, axis], states = moves[states, positions[:, axis]].T
        return settled

    def choices(self, positions: Positions) -> NDArray[np.bool_]:
        """By position and axis: whether another value is on offer there, as it is not for an idle switch."""
        free, states = np.ones(positions.shape, dtype=bool), np.zeros(len(positions), dtype=np.int64)
        for axis, moves in enumerate(self._moves):
            free[:, axis] = self._has_choice[axis][states]
            states = moves[states, positions[:, axis], 1]
        free[:, -1] = len(self._clock_axis.values) > 1
        return free

    def position(self, candidate: Candidate) -> Position:
        values = candidate.variant.values
        switches = (axis.index(values[name]) for name, axis in self._switch_axes.items())
        return (*switches, self._clock_axis.index(candidate.clock_ns))

    def to_params(self, position: Position) -> dict[str, Any]:
        """Optuna's parameters. An ordered axis gives its index, so that 1, 2, 4, 8 are evenly spaced."""
        return {
            axis.name: index if axis.ordered else axis.values[index]
            for axis, index in zip(self.axes, position, strict=True)
        }

    def from_params(self, params: Mapping[str, Any]) -> Position:
        return tuple(
            params[axis.name] if axis.ordered else axis.values.index(params[axis.name]) for axis in self.axes
        )

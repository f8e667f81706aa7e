"""One operation's Optuna study, made to propose each (variant, clock) pair at most once."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterable, Mapping

import optuna
from optuna.samplers import BaseSampler, NSGAIISampler, RandomSampler, TPESampler
from optuna.trial import Trial, TrialState, create_trial

from dse.build.candidate import Candidate
from dse.designs import Variant
from dse.results.builds import Point
from dse.results.limits import sense
from dse.results.metrics import Row
from dse.samplers.grid import Grid
from dse.samplers.guided.code_summary import CodeSummary
from dse.samplers.guided.forecast import FAR_WITHIN
from dse.samplers.guided.history import CLOCK, SHARES
from dse.samplers.guided.sampler import GuidedSampler
from dse.samplers.guided.shares import Shares
from dse.samplers.guided.switch_influence import SwitchInfluence
from dse.samplers.study import quiet_optuna

_ASKS = 4
"""Optuna's samplers repeat themselves. After this many repeats, the last one is mutated until it is new."""
_MUTATIONS = 60
_GENERATION = "NSGAIISampler:generation"
_TINY = 1e-9


def judged(row: Row, limits: Mapping[str, float]) -> tuple[list[float], dict[str, float]]:
    """Objectives and constraints, as logs. No score is a broken constraint: samplers ignore failures."""
    if row["lap"] is None:
        return [math.inf, math.inf], dict.fromkeys(["scored", *limits], 1.0)
    objectives = [math.log(max(row[name], _TINY)) for name in ("wall_us", "area")]
    return objectives, {"scored": FAR_WITHIN} | {
        name: _excess(name, row[name], limit) for name, limit in limits.items()
    }


def _excess(measure: str, used: float | None, limit: float) -> float:
    """The half keeps a limit of 0 within reach of a logarithm."""
    return sense(measure) * math.log((used + 0.5) / (limit + 0.5)) if used else FAR_WITHIN


class Proposer:
    def __init__(
        self,
        grid: Grid,
        sampler: str,
        *,
        seed: int,
        trials: int,
        limits: Mapping[str, float],
        screened: Iterable[tuple[Candidate, Row]] = (),
        summary_of: Callable[[Variant], CodeSummary] | None = None,
    ) -> None:
        """`screened` holds the scores that a cheaper backend gave. Those over a limit are passed over."""
        screen = {}
        for candidate, row in screened:
            (wall, area), constraints = judged(row, limits)
            if row["lap"] and max(constraints.values()) <= 0:
                screen[grid.position(candidate)] = wall, area
        influence = (
            SwitchInfluence(grid, lambda at: summary_of(grid.candidate(at).variant)) if summary_of else None
        )
        self._grid = grid
        self._limits = limits
        self._taken: set[Point] = set()
        self._running: dict[Point, Trial] = {}
        self._random = random.Random(seed)
        self._in_order = iter(grid)
        self._asks = 0 if sampler == "exhaustive" else _ASKS
        samplers: dict[str, Callable[[], BaseSampler]] = {
            "guided": lambda: GuidedSampler(grid, seed, screen, influence),
            "tpe": lambda: TPESampler(seed=seed, multivariate=True),
            # The default population of 50 would never leave its first, random generation.
            "nsga2": lambda: NSGAIISampler(seed=seed, population_size=min(max(trials // 5, 8), 50)),
            "random": lambda: RandomSampler(seed),
            "exhaustive": lambda: RandomSampler(seed),
        }
        with quiet_optuna():
            self.study = optuna.create_study(directions=["minimize", "minimize"], sampler=samplers[sampler]())

    def recall(self, candidate: Candidate, row: Row, shares: Shares | None = None) -> None:
        """Learn of an earlier run's build."""
        self._taken.add(candidate.point)
        values, constraints = judged(row, self._limits)
        self.study.add_trial(
            create_trial(
                params=self._grid.to_params(self._grid.position(candidate)),
                distributions=self._grid.distributions,
                values=values,
                constraints=constraints,
                user_attrs={SHARES: shares, CLOCK: row.get("clock_ns")},
                system_attrs={_GENERATION: 0},
            )
        )

    def expect(self, candidate: Candidate) -> None:
        """Learn that a candidate which the sampler did not choose is being built."""
        self.study.enqueue_trial(self._grid.to_params(self._grid.position(candidate)))
        trial = self.study.ask(self._grid.distributions)
        if isinstance(self.study.sampler, NSGAIISampler):
            self.study.sampler.get_trial_generation(self.study, self.study.get_trials(deepcopy=False)[-1])
        self._start(candidate, trial)

    def propose(self) -> Candidate | None:
        """A candidate not proposed before, or None where there is none left."""
        candidate = None
        for _ in range(self._asks):
            trial = self.study.ask(self._grid.distributions)
            candidate = self._grid.candidate(self._grid.from_params(trial.params))
            if candidate.point not in self._taken:
                self._start(candidate, trial)
                return candidate
            self.study.tell(trial, state=TrialState.FAIL)
        candidate = (candidate and self._mutated(candidate)) or self._next_in_order()
        if candidate:
            self.expect(candidate)
        return candidate

    def observe(self, candidate: Candidate, row: Row, shares: Shares | None = None) -> None:
        trial = self._running.pop(candidate.point)
        values, constraints = judged(row, self._limits)
        for name, value in constraints.items():
            trial.set_constraint(name, value)
        trial.set_user_attr(SHARES, shares)
        trial.set_user_attr(CLOCK, row.get("clock_ns"))
        self.study.tell(trial, values)

    def _start(self, candidate: Candidate, trial: Trial) -> None:
        self._taken.add(candidate.point)
        self._running[candidate.point] = trial

    def _mutated(self, candidate: Candidate) -> Candidate | None:
        position = list(self._grid.position(candidate))
        for _ in range(_MUTATIONS):
            axis = self._random.randrange(len(position))
            position[axis] = self._random.randrange(len(self._grid.axes[axis].values))
            if (mutant := self._grid.candidate(tuple(position))).point not in self._taken:
                return mutant
        return None

    def _next_in_order(self) -> Candidate | None:
        return next((candidate for candidate in self._in_order if candidate.point not in self._taken), None)

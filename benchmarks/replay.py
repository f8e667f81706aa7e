"""A sampler's search of a kept table, and how near its front is to the true one after each synthesis."""

from collections.abc import Iterator
from functools import cache

import moocore
import numpy as np
from numpy.typing import NDArray
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.mutation import Mutation
from pymoo.core.problem import Problem
from pymoo.core.repair import Repair
from pymoo.core.termination import NoTermination
from pymoo.operators.crossover.ux import UniformCrossover

from benchmarks.sampler_tables import read_table, space_config
from dse.backends.builtin.backend import BuiltinBackend
from dse.build.setup import Setup
from dse.results import metrics
from dse.results.builds import Build
from dse.samplers.grid import Grid
from dse.samplers.guided.shares import shares
from dse.samplers.proposer import Proposer, judged

Array = NDArray[np.float64]
Positions = NDArray[np.int64]
"""A row per variant, with an index into each switch's values."""
_REFERENCE_MARGIN = 2
_STALE_GENERATIONS = 5


class Table:
    def __init__(self, name: str) -> None:
        self.config = config = space_config(name)
        (self.operation,) = config.operations
        setup = Setup(config, BuiltinBackend())
        space = setup.space(self.operation)
        self.grid = Grid(space, config.clocks_ns)
        entries = read_table(name)
        self.results = {variant: each.result for variant, each in entries.items()}
        self.outlines = {variant: each.outline for variant, each in entries.items()}
        if self.results.keys() != {variant.id for variant in space}:
            raise SystemExit(f"The table of {name} is of another space. Run: make sampler-tables")
        fields = {"switches": {}, "backend": "builtin", "backend_version": "", "source_hash": ""}
        fields |= {"operation": self.operation, "part": config.part, "target_clock_ns": config.clocks_ns[0]}
        self.rows = {
            variant: metrics.rows(Build(variant=variant, results=(result,), **fields), setup.context)[0]
            for variant, result in self.results.items()
        }
        points = self.points(list(self.rows))
        points = points[np.isfinite(points).all(axis=1)]
        self.front = points[moocore.is_nondominated(points)]

    def points(self, variants: list[str]) -> Array:
        """Wall time and area; infinite where a variant is not feasible."""
        rows = (self.rows[variant] for variant in variants)
        return np.array([(r["wall_us"], r["area"]) if r["status"] == "ok" else (np.inf,) * 2 for r in rows])

    def adrs(self, variants: list[str]) -> Array:
        """After each of the variants."""
        excess = (self.points(variants)[:, None] / self.front - 1).max(axis=2).clip(min=0)
        return np.minimum.accumulate(excess).mean(axis=1)

    def hypervolume(self, variants: list[str]) -> Array:
        """After each, on logarithmic axes, as a share of the true front's."""
        reference, points = np.log(_REFERENCE_MARGIN * self.front.max(axis=0)), np.log(self.points(variants))
        points = np.minimum(points, reference)
        found = [moocore.hypervolume(points[: at + 1], ref=reference) for at in range(len(points))]
        return np.array(found) / moocore.hypervolume(np.log(self.front), ref=reference)

    def idle_switches(self) -> list[str]:
        """Those that have a choice, yet change no variant's cycles or area."""
        figures = {
            self.grid.position(each): tuple(self.rows[each.variant.id][name] for name in ("cycles", "area"))
            for each in self.grid
        }
        idle = []
        for at, axis in enumerate(self.grid.axes):
            moved = np.array(list(figures))
            moved[:, at] = 0
            others = (figures[tuple(each)] for each in self.grid.settled(moved).tolist())
            if len(axis.values) > 1 and list(others) == list(figures.values()):
                idle.append(axis.name)
        return idle


@cache
def table(name: str) -> Table:
    return Table(name)


def optuna_search(table: Table, sampler: str, seed: int, trials: int = 40) -> Iterator[str]:
    """The variants that a sweep with one job builds, in order. `trials` only sizes NSGA-II's population."""
    config = table.config
    proposer = Proposer(
        table.grid,
        sampler,
        seed=seed,
        trials=trials,
        limits=config.limits,
        summary_of=lambda variant: table.outlines[variant.id],
    )
    for candidate in iter(proposer.propose, None):
        variant = candidate.variant.id
        yield variant
        proposer.observe(
            candidate, table.rows[variant], shares(table.results[variant], config.area, config.part)
        )


class _Resetting(Mutation):
    """Changes one switch on average: a number to its neighbour, anything else to another value."""

    def _do(
        self,
        problem: "_TableProblem",
        X: Positions,
        *_: object,
        random_state: np.random.Generator,
        **__: object,
    ) -> Positions:
        sizes, ordered = problem.xu.astype(int) + 1, [axis.ordered for axis in problem.table.grid.axes]
        jumps = (X + random_state.integers(1, np.maximum(sizes, 2), size=X.shape)) % sizes
        steps = np.clip(X + random_state.choice([-1, 1], X.shape), 0, sizes - 1)
        changed = random_state.random(X.shape) < 1 / (sizes > 1).sum()
        return np.where(changed, np.where(ordered & (random_state.random(X.shape) < 0.6), steps, jumps), X)


class _Settling(Repair):
    def _do(self, problem: "_TableProblem", X: Positions, **_: object) -> Positions:
        return problem.table.grid.settled(X.astype(np.int64))


class _TableProblem(Problem):
    def __init__(self, table: Table) -> None:
        sizes = np.array([len(axis.values) for axis in table.grid.axes])
        super().__init__(n_var=len(sizes), n_obj=2, n_ieq_constr=1, xl=0, xu=sizes - 1, vtype=int)
        self.table, self.built = table, {}

    def _evaluate(self, X: Positions, out: dict[str, Array], *_: object, **__: object) -> None:
        variants = [self.table.grid.candidate(tuple(each)).variant.id for each in X.astype(int).tolist()]
        self.built.update(dict.fromkeys(variants))
        verdicts = [judged(self.table.rows[variant], self.table.config.limits) for variant in variants]
        out["F"] = np.nan_to_num([objectives for objectives, _ in verdicts], posinf=99)
        out["G"] = np.array([[max(constraints.values())] for _, constraints in verdicts])


def pymoo_search(table: Table, seed: int, population: int) -> Iterator[str]:
    """Repeats cost nothing. A population that has stopped finding new variants starts afresh."""
    problem, random, given = _TableProblem(table), np.random.default_rng(seed), 0
    while True:
        start = table.grid.settled(random.integers(problem.xu + 1, size=(population, problem.n_var)))
        algorithm = NSGA2(
            population,
            sampling=start,
            crossover=UniformCrossover(),
            mutation=_Resetting(),
            repair=_Settling(),
        )
        algorithm.setup(problem, termination=NoTermination(), seed=int(random.integers(2**31)))
        stale = 0
        while stale < _STALE_GENERATIONS:
            algorithm.next()
            new = list(problem.built)[given:]
            given, stale = given + len(new), 0 if new else stale + 1
            yield from new
        if given == len(table.rows):
            return

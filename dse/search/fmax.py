"""The builds of one variant in a bounded search for its fastest clock."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from dse.analysis import metrics
from dse.backends.contract import Job, Stage
from dse.backends.evaluate import Evaluated, Evaluation
from dse.search.candidate import Candidate
from dse.search.clocks import next_target
from dse.search.setup import Setup
from dse.search.task import Task
from dse.store import variant_ids
from dse.store.builds import Build


class FmaxSearch:
    """Each target is judged at `stage`, and only the winner is co-simulated. One try is a plain build.

    The tries depend on their results alone, so a search over `stored` builds repeats none of them.
    """

    def __init__(
        self,
        setup: Setup,
        start: Candidate,
        stage: Stage,
        tries: int,
        stored: Iterable[Build] = (),
        *,
        full_check: bool = True,
    ) -> None:
        """The full check is made at each target, since what a pragma's promise covers varies with it."""
        self._full_check = full_check
        self._setup, self._start, self._stage, self._most = setup, start, stage, tries
        self._judged: Stage = "hls" if stage == "cosim" else stage
        own = start.variant.operation, start.variant.id, setup.backend.name
        self._stored = {
            build.target_clock_ns: build
            for build in stored
            if (build.operation, build.variant, build.backend) == own and not build.stale
        }
        self._tried: dict[float, Build] = {}
        self._simulated: set[float] = set()
        self._chosen: float | None = None
        self._is_over = False
        self.running = 0

    @property
    def built(self) -> int:
        return len(self._tried)

    @property
    def planned(self) -> int:
        return self.built if self._is_over else self._most

    @property
    def confirmations_left(self) -> int:
        return 0

    @cached_property
    def job(self) -> Job:
        """At the first target."""
        variant = self._start.variant
        variant_ids.remember(self._setup.context.design, variant.id, variant.changed)
        job = self._setup.job(self._start, self._stage)
        return self._setup.fully_checked(job, variant.operation) if self._full_check else job

    @property
    def winner(self) -> Build:
        """The fastest clock within the limits, else the fastest. A wrong answer at any clock outranks all."""

        def rank(build: Build) -> tuple[float, ...]:
            row = self._row(build)
            clock = self._achieved(build) and row["clock_ns"]
            standing = not build.wrong, not clock, row["status"] != "ok"
            return *standing, clock or 0, row["wall_us"] or 0, not row["timing_met"]

        return min(self._tried.values(), key=rank) if self._chosen is None else self._tried[self._chosen]

    @property
    def builds(self) -> list[Build]:
        return list(self._tried.values())

    def tried(self) -> list[metrics.Row]:
        """Each target's row, in the order of the search."""
        return [self._row(build) for build in self._tried.values()]

    def next_task(self) -> Task | None:
        if self.running or self._is_over:
            return None
        while (target := self._next_target()) is not None:
            known = self._stored.get(target)
            if known is None or not _has_reached(known, self._judged):
                return self._task(target, known, simulate=self._most == 1 or known is not None)
            self._tried[target] = known
        # A failure in cosim is reported, rather than met by simulating every other try.
        winner = self.winner
        self._chosen = winner.target_clock_ns
        if self._awaits_cosim(winner):
            return self._task(winner.target_clock_ns, winner, simulate=True)
        self._is_over = True
        return None

    def finish(self, task: Task, evaluated: Evaluated) -> Build:
        build = task.finished(evaluated)
        end = next((at for at, result in enumerate(build.results, 1) if result.status != "ok"), None)
        build = build.model_copy(update={"results": build.results[:end]})
        if task.confirms:
            build = build.model_copy(update={"confirmation": self._setup.request(self._stage)})
        self._tried[build.target_clock_ns] = build
        self.running = 0
        return build

    def _row(self, build: Build) -> metrics.Row:
        """At the stage that judges, or where the build ended before it."""
        rows = metrics.rows(build, self._setup.context)
        ended = (row for row in rows if row["stage"] == self._judged or row["status"] in ("wrong", "failed"))
        return next(ended, rows[-1])

    def _achieved(self, build: Build) -> float | None:
        row = self._row(build)
        return None if row["status"] in ("wrong", "failed") else row["achieved_clock_ns"]

    def _next_target(self) -> float | None:
        if not self._tried:
            return self._start.clock_ns
        if self._chosen or self.built >= self._most or any(build.wrong for build in self._tried.values()):
            return None
        return next_target({target: self._achieved(build) for target, build in self._tried.items()})

    def _awaits_cosim(self, build: Build) -> bool:
        if self._stage == "hls" or build.target_clock_ns in self._simulated or build.wrong:
            return False
        skipped = build.confirmation == self._setup.request(self._stage) and all(
            result.status == "ok" for result in build.results
        )
        return self._achieved(build) is not None and not skipped and not _has_reached(build, "cosim")

    def _task(self, target: float, known: Build | None, *, simulate: bool) -> Task:
        candidate, job = Candidate(self._start.variant, target), replace(self.job, clock_ns=target)
        if simulate:
            self._simulated.add(target)
        elif self._stage != "hls":
            job = replace(job, stage=self._judged, cosim_budget=0)
        if known is None:
            known = self._setup.new_build(candidate, job)
            if target != self._start.clock_ns:
                known = known.model_copy(update={"fmax_from_ns": self._start.clock_ns})
        self.running = 1
        return Task(candidate, Evaluation(self._setup.backend, job), known, confirms=simulate)


def _has_reached(build: Build, stage: Stage) -> bool:
    """Whether another try would tell nothing new of that stage."""
    return any(
        not result.transient and (result.stage == stage or result.status != "ok") for result in build.results
    )

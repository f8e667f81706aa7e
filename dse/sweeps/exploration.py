"""One operation's share of a sweep: what to build next, and what to confirm once the search is over."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from dse.backends.kinds import traits
from dse.build.candidate import Candidate
from dse.build.request import Request
from dse.build.setup import Setup
from dse.designs import value_text
from dse.measurements import StageResult
from dse.options import SweepOptions
from dse.results import metrics, staleness, variant_ids
from dse.results.builds import Build, Point
from dse.results.fronts import comparisons, front_rows
from dse.results.record import Record
from dse.results.table import results_table
from dse.samplers.guided.code_summary import summary_of
from dse.samplers.guided.shares import Shares, shares
from dse.stages import Stage, stages_through
from dse.system.cache import content_key

if TYPE_CHECKING:
    from dse.samplers.proposer import Proposer


class _Confirmation(NamedTuple):
    """The full check of a point, and then the stages through `stage`."""

    point: Point
    stage: Stage


class Exploration:
    def __init__(
        self,
        setup: Setup,
        options: SweepOptions,
        operation: str,
        record: Record,
        stored: Iterable[Build],
        notify: Callable[[str], None],
        when_over: Callable[[str], None],
    ) -> None:
        """`when_over` is told the operation once all is built, unless all was built before."""
        self._when_over, self._has_news = when_over, False
        self._unannounced: list[Candidate] = []
        self._record = record
        self._screened: list[Build] = []
        self.operation = operation
        self._setup, self._options, self._notify = setup, options, notify
        self._space = setup.space(operation)
        own: list[Build] = []
        self._tries: dict[Point, Build] = {}
        for build in stored:
            if build.operation != operation:
                continue
            if build.backend != setup.backend.name:
                if options.screen and not (build.stale or build.wrong or build.fmax_from_ns):
                    self._screened.append(build)
                continue
            # The targets of an Fmax search are no trials, but they can be on a front, or prove wrong.
            if build.fmax_from_ns is None or setup.is_searched(operation, build.point):
                own.append(build)
            elif not build.stale:
                self._tries[build.point] = build
        self._builds = {
            build.point: build for build in own if not build.stale and not build.results[0].transient
        }
        self._running: dict[Point, Stage] = {}
        self._searching: dict[Point, Candidate] = {}
        self._asked: set[_Confirmation] = set()
        self._wanted: list[_Confirmation] | None = None

        presets, search = self._presets(), setup.config.search
        earlier = [build for build in own if not build.stale or build.stale in staleness.WORTH_REBUILDING]
        # A timeout gets another try, and what an edit outdated comes back from the cache where it can.
        again = [self._candidate(build) for build in earlier if build.point not in self._builds]
        wanted = {each.point: each for each in (*presets.values(), *again) if each.point not in self._builds}
        off_grid = {each.point for each in presets.values() if each.clock_ns not in setup.config.clocks_ns}
        size = self._space.count() * len(setup.config.clocks_ns) + len(off_grid)
        self._budget = min(search.trials, size)
        self._queue = deque(list(wanted.values())[: self._unstarted])
        for name, preset in presets.items():
            if preset.point not in self._builds and preset not in self._queue:
                notify(f"{operation}: preset '{name}' is not built, as {search.trials} trials leave no room.")
        if search.sampler == "exhaustive" and size > search.trials:
            notify(
                f"{operation}: the space has {size:,} points, so {search.trials} trials do not exhaust it."
            )

    @property
    def running(self) -> int:
        return len(self._running)

    @property
    def built(self) -> int:
        return len(self._builds)

    @property
    def planned(self) -> int:
        return max(self._budget, self.built)

    @property
    def confirmations_left(self) -> int | None:
        """None until the search is over."""
        if self._wanted is None or self._searching:
            return None
        return len({each.point for each in self._wanted if self._is_due(each)} | self._running.keys())

    def next_request(self) -> Request | None:
        if self._unstarted and (candidate := self._next_candidate()):
            request = self._setup.request(candidate, "hls")
            variant_ids.remember(self._setup.context.design, candidate.variant.id, candidate.variant.changed)
            self._running[candidate.point] = "hls"
            self._searching[candidate.point] = candidate
            return request
        if self._wanted is None:
            self._wanted = self._confirmations()
        for wanted in self._wanted:
            if wanted.point not in self._running and self._is_due(wanted):
                return self._confirm(wanted)
        if self._has_news and not self._running:
            self._has_news = False
            self._when_over(self.operation)
        return None

    def finish(self, build: Build) -> Build:
        stage, trial = self._running.pop(build.point), self._searching.pop(build.point, None)
        if trial:
            self._proposer.observe(trial, self._row(build), self._shares(build.results[0]))
        self._has_news = True
        self._keep(build, is_trial=trial is not None)
        if build.wrong or stage != "hls" or trial:
            # The fronts are drawn again, since a variant that is wrong hands its place to others.
            self._wanted = None
        return build

    def leaders(self) -> list[Candidate]:
        """What `--confirm` names."""
        return [self._candidate(build) for build in self._leaders()]

    def learn(self, builds: Iterable[Build]) -> None:
        """Of an Fmax search's builds, after which other variants may need confirming."""
        for build in builds:
            self._keep(build)
        self._wanted = None

    def _keep(self, build: Build, *, is_trial: bool = False) -> None:
        kept = self._builds if is_trial or build.point in self._builds else self._tries
        self._tries.pop(build.point, None)
        kept[build.point] = build.without_modules()

    def _build_at(self, point: Point) -> Build:
        return self._builds.get(point) or self._tries[point]

    @property
    def _unstarted(self) -> int:
        return max(self._budget - len(self._builds.keys() | self._running.keys()), 0)

    @property
    def _confirmed_as(self) -> str:
        return self._setup.confirmation(self._options.stage)

    @property
    def _proposer(self) -> Proposer:
        """It hears of the presets only when it is needed, so that their builds do not wait for it to load."""
        while self._unannounced:
            self._loaded_proposer.expect(self._unannounced.pop(0))
        return self._loaded_proposer

    @cached_property
    def _loaded_proposer(self) -> Proposer:
        # Optuna is slow to import, and a finished sweep has no use for it.
        from dse.samplers.grid import Grid
        from dse.samplers.proposer import Proposer

        setup, search = self._setup, self._setup.config.search
        # With the same seed, a resumed sampler would propose its first points again.
        seed = int(content_key(search.seed, self.operation, len(self._builds))[:8], 16)
        grid = Grid(self._space, setup.config.clocks_ns)
        screened = [(self._candidate(build), self._row(build)) for build in self._screened]
        proposer = Proposer(
            grid,
            search.sampler,
            seed=seed,
            trials=search.trials,
            limits=setup.config.limits,
            screened=screened,
            summary_of=partial(summary_of, setup.config.instance),
        )
        for build in self._builds.values():
            result = build.results[0].model_copy(update={"modules": self._record.modules(build, "hls")})
            proposer.recall(self._candidate(build), self._row(build), self._shares(result))
        return proposer

    def _row(self, build: Build) -> metrics.Row:
        row = metrics.rows(build, self._setup.context)[0]
        return row | {"lap": None} if build.wrong else row

    def _shares(self, result: StageResult) -> Shares:
        return shares(result, self._setup.config.area, self._setup.config.part)

    def _presets(self) -> dict[str, Candidate]:
        presets = {}
        for name in self._setup.config.instance.presets(self.operation):
            candidate = self._setup.preset(self.operation, name)
            if conflicts := self._space.conflicts(candidate.variant):
                switch = conflicts[0]
                pinned = switch in self._setup.space(self.operation, vitis=True).conflicts(candidate.variant)
                self._notify(
                    f"{self.operation}: preset '{name}' is skipped, since "
                    f"{switch}={value_text(candidate.variant.values[switch])} "
                    + ("contradicts the config's switches." if pinned else "needs Vitis.")
                )
            else:
                presets[name] = candidate
        return presets

    def _candidate(self, build: Build) -> Candidate:
        variant = staleness.variant_of(build, self._setup.config, self._setup.space)
        assert variant is not None, "a build whose variant is gone is stale"
        return Candidate(variant, build.target_clock_ns)

    def _next_candidate(self) -> Candidate | None:
        if self._queue:
            self._unannounced.append(self._queue[0])
            return self._queue.popleft()
        candidate = self._proposer.propose()
        if candidate is None:
            self._budget = self.built + self.running
        return candidate

    def _leaders(self) -> list[Build]:
        if self._options.confirm == "none":
            return []
        contexts = [self._setup.context]
        if traits(self._setup.backend.name).overestimates_luts and self._options.stage in (
            "netlist",
            "route",
        ):
            # A variant that seems over the LUT limit may fit, so the leaders without that limit go too.
            limits = contexts[0].limits | {"lut": float("inf")}
            contexts.append(contexts[0].model_copy(update={"limits": limits}))
        points: list[Point] = []
        refuted = [build for build in self._tries.values() if build.wrong]
        for context in contexts:
            for comparison in comparisons(results_table([*self._builds.values(), *refuted], context)):
                if comparison.basis.stage == "hls":
                    front = comparison.front.sort_values("lap", kind="stable")
                    whole = self._options.confirm == "front"
                    for chosen in [front, comparison.near_front(self._margin)] if whole else [front.head(1)]:
                        points += map(Point, chosen["variant"], chosen["target_clock_ns"])
        return [self._builds[point] for point in dict.fromkeys(points)]

    @property
    def _margin(self) -> float:
        exact = stages_through(traits(self._setup.backend.name).last_exact_stage)
        return 0 if self._options.stage in exact else self._options.near_front_share

    def _confirmations(self) -> list[_Confirmation]:
        """The longest first. Beside the search's last builds, spare slots check the front as it stands."""
        if self._options.confirm == "none":
            return []
        leaders = [] if self._searching else self._leaders()
        wanted = [_Confirmation(build.point, self._options.stage) for build in leaders]
        table = results_table([*self._builds.values(), *self._tries.values()], self._setup.context)
        shown = [front_rows(table, self._options.front_sizes), *(each.presets for each in comparisons(table))]
        points = (point for rows in shown for point in map(Point, rows["variant"], rows["target_clock_ns"]))
        return wanted + [_Confirmation(point, "hls") for point in dict.fromkeys(points)]

    def _is_due(self, confirmation: _Confirmation) -> bool:
        if confirmation in self._asked:
            return False
        build, wanted = self._build_at(confirmation.point), stages_through(confirmation.stage)
        reached = {result.stage for result in build.results}
        return (
            not (build.fully_verified or build.full_hash)
            or any(result.transient and result.stage in wanted for result in build.results)
            or (not reached.issuperset(wanted) and build.confirmation != self._confirmed_as)
        )

    def _confirm(self, confirmation: _Confirmation) -> Request:
        build = self._build_at(confirmation.point)
        if confirmation.stage != "hls":
            build = build.model_copy(update={"confirmation": self._confirmed_as})
        request = self._setup.request(self._candidate(build), confirmation.stage, build, full_check=True)
        self._asked.add(confirmation)
        self._running[build.point] = confirmation.stage
        return request

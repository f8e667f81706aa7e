"""Builds one variant, in this process and outside any sweep."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from dse.actions.choice import Choice
from dse.analysis import metrics
from dse.analysis.profile import Profile, make_profile
from dse.backends import select
from dse.config import Config
from dse.search.fmax import FmaxSearch
from dse.search.options import backend_name, parse_stage
from dse.search.setup import Setup
from dse.store import cache_size
from dse.store.builds import Build

_OF_A_TRY = (
    *("stage", "target_clock_ns", "achieved_clock_ns", "clock_ns", "timing_met"),
    *("status", "reason", "cycles", "wall_us", "area"),
)


@dataclass(frozen=True)
class Ran:
    build: Build
    sources: Mapping[str, str]
    rows: list[metrics.Row]
    """One per stage reached."""
    tried: list[metrics.Row]
    """One per target of an Fmax search, and none without one."""

    @property
    def has_failed(self) -> bool:
        return self.build.results[-1].status != "ok"

    def summary(self) -> metrics.Row:
        """The last stage's row, with the search that led to it."""
        tries = [{name: row[name] for name in _OF_A_TRY} for row in self.tried]
        return self.rows[-1] | ({"fmax_tries": tries} if tries else {})

    def profile(self) -> Profile | None:
        return make_profile(self.build.results, self.sources)


def run_variant(
    config: Config,
    operation: str,
    choice: Choice,
    *,
    backend: str | None,
    stage: str,
    notify: Callable[[str], None],
    tries: int = 1,
) -> Ran:
    last = parse_stage(stage)
    candidate = choice.resolve(config, operation, notify)
    chosen = select.select_backend(backend_name(config, backend), config.vitis)
    select.check_stage(chosen, last, config.vitis)
    setup = Setup(config, chosen, preset_clocks=choice.preset_clock)
    search = FmaxSearch(setup, candidate, last, tries, full_check=False)
    while task := search.next_task():
        if tries > 1:
            notify(f"building at {task.candidate.clock_ns:g} ns")
        search.finish(task, task.evaluation())
    cache_size.enforce_cap()
    build = search.winner
    if last != "hls" and all(result.status == "ok" and not result.rtl_verified for result in build.results):
        notify("cosim was skipped, so the RTL is unverified. Raise 'cosim_budget' in the config to run it.")
    tried = search.tried() if tries > 1 else []
    return Ran(build, search.job.kernel.sources, metrics.rows(build, setup.context), tried)

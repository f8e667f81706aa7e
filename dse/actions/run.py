"""Builds one variant, in this process and outside any sweep."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from dse.actions.choice import Choice
from dse.analysis import metrics
from dse.analysis.profile import Profile, make_profile
from dse.backends import select
from dse.backends.evaluate import Evaluation
from dse.config import Config
from dse.search.options import backend_name, parse_stage
from dse.search.setup import Setup
from dse.store import cache_size, variant_ids
from dse.store.builds import Build


@dataclass(frozen=True)
class Ran:
    build: Build
    sources: Mapping[str, str]
    rows: list[metrics.Row]
    """One per stage reached."""

    @property
    def has_failed(self) -> bool:
        return self.build.results[-1].status != "ok"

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
) -> Ran:
    last = parse_stage(stage)
    candidate = choice.resolve(config, operation, notify)
    chosen = select.select_backend(backend_name(config, backend), config.vitis)
    select.check_stage(chosen, last, config.vitis)
    setup = Setup(config, chosen, preset_clocks=choice.preset_clock)
    job = setup.job(candidate, last)
    variant_ids.remember(config.design.name, candidate.variant.id, candidate.variant.changed)
    results = Evaluation(chosen, job)().results
    cache_size.enforce_cap()
    if last != "hls" and all(result.status == "ok" and not result.rtl_verified for result in results):
        notify("cosim was skipped, so the RTL is unverified. Raise 'cosim_budget' in the config to run it.")
    build = setup.new_build(candidate, job).model_copy(update={"results": results})
    return Ran(build, job.kernel.sources, metrics.rows(build, setup.context))

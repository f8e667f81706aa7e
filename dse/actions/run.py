"""Builds one variant, in this process and outside any sweep."""

from __future__ import annotations

from collections.abc import Callable

from dse.actions.choice import Choice
from dse.analysis import metrics
from dse.backends import select
from dse.backends.evaluate import Evaluation
from dse.config import Config
from dse.search.options import backend_name, parse_stage
from dse.search.setup import Setup
from dse.store import cache_size, variant_ids


def run_variant(
    config: Config,
    operation: str,
    choice: Choice,
    *,
    backend: str | None,
    stage: str,
    notify: Callable[[str], None],
) -> list[metrics.Row]:
    """A row per stage reached."""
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
    return metrics.rows(
        setup.new_build(candidate, job).model_copy(update={"results": results}), setup.context
    )

"""Decides which of a folder's builds still describe the design, the config and the tools.

Nothing is deleted, and a build is current again once the change that outdated it is undone.
"""

from __future__ import annotations

from dse.build.setup import Setup
from dse.designs import Variant
from dse.measurements import Traffic
from dse.results.builds import Build, Point
from dse.results.hashes import cases_hash, source_hash
from dse.results.staleness import CLOCK, GONE, PART, SOURCES, SWITCHES, TOOL, variant_of
from dse.verify.full import full_cases
from dse.wrapper.traffic import traffic_of


class _Today:
    """The hashes of variants as they are today, each worked out once."""

    def __init__(self, setup: Setup) -> None:
        self._config = setup.config
        self._rendered: dict[Variant, tuple[str, Traffic | None]] = {}
        self._cases: dict[Variant, str] = {}

    def rendered(self, variant: Variant) -> tuple[str, Traffic | None]:
        """Its `source_hash` and its traffic."""
        if variant not in self._rendered:
            kernel = self._config.kernel(variant)
            self._rendered[variant] = source_hash(kernel), traffic_of(kernel)
        return self._rendered[variant]

    def full_hash(self, variant: Variant) -> str:
        if variant not in self._cases:
            cases = full_cases(self._config.instance, self._config.kernel(variant), variant.operation)
            self._cases[variant] = cases_hash(cases)
        return self._cases[variant]


def _reviewed(build: Build, setup: Setup, today: _Today) -> Build:
    def stale(reason: str) -> Build:
        return build.model_copy(update={"stale": reason})

    is_as_it_was = build.stale is None and bool(build.design_hash) and build.design_hash == setup.design_hash
    is_as_it_was &= build.traffic is not None
    if is_as_it_was and not setup.config.switches:
        variant = None
    elif (variant := variant_of(build, setup.config, setup.space)) is None:
        return stale(GONE)
    elif variant not in setup.space(build.operation, vitis=True):
        return stale(SWITCHES)
    clocks = filter(None, (build.target_clock_ns, build.fmax_from_ns))
    if not any(setup.is_searched(build.operation, Point(build.variant, clock)) for clock in clocks):
        return stale(CLOCK)
    if build.part != setup.config.part:
        return stale(PART)
    if build.backend == setup.backend.name and build.backend_version != setup.backend_version:
        return stale(TOOL)
    if build.backend != setup.backend.name and build.stale == TOOL:
        return build
    if variant is None or is_as_it_was:
        return build
    sources, traffic = today.rendered(variant)
    if sources != build.source_hash:
        return stale(SOURCES)
    if (build.full_hash or build.fully_verified) and build.full_hash != today.full_hash(variant):
        # The verdict was on other cases than today's.
        if build.results[0].status == "wrong" and build.full_hash:
            return stale(SOURCES)
        build = build.model_copy(update={"fully_verified": False, "full_hash": ""})
    now = {"switches": dict(variant.applied), "settings": setup.config.instance.changed_settings}
    return build.model_copy(
        update={"stale": None, "design_hash": setup.design_hash, "traffic": traffic, **now}
    )


def review(builds: list[Build], setup: Setup) -> list[Build]:
    """The same builds, each with `stale` up to date."""
    today = _Today(setup)
    reviewed = [_reviewed(build, setup, today) for build in builds]
    # Another backend's version cannot be asked for here, so of its builds of one point the last stands.
    last = {(build.operation, build.backend, build.point): build for build in reviewed if not build.stale}
    return [
        build
        if build.stale or last[build.operation, build.backend, build.point] is build
        else build.model_copy(update={"stale": TOOL})
        for build in reviewed
    ]

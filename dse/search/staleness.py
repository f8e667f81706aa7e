"""Decides which of a folder's builds still describe the design, the config and the tools.

Nothing is deleted, and a build is current again once the change that outdated it is undone.
"""

from __future__ import annotations

from dse.designs import Variant
from dse.errors import InputError
from dse.search.setup import Setup, source_hash
from dse.store.builds import Build, Point

SOURCES = "its sources have changed"
TOOL = "the tool has changed"
PART = "the config names another part"
CLOCK = "the config names other clocks"
SWITCHES = "the config's switches rule it out"
GONE = "the design no longer has this variant"

WORTH_REBUILDING = (SOURCES, TOOL, PART)


def variant_of(build: Build, setup: Setup) -> Variant | None:
    """The build's variant in today's design, if it still has one with that id."""
    switches = setup.config.design.switches
    try:
        space = setup.space(build.operation)
        variant = space.variant({name: value for name, value in build.switches.items() if name in switches})
    except InputError:
        return None
    return variant if variant.id == build.variant else None


def _reviewed(build: Build, setup: Setup, hashes: dict[tuple[str, str], str]) -> Build:
    """`hashes` holds the source hashes of today, by operation and variant, as far as they are known."""

    def stale(reason: str) -> Build:
        return build.model_copy(update={"stale": reason})

    if build.stale is None and build.design_hash == setup.design_hash and not setup.config.switches:
        variant = None
    elif (variant := variant_of(build, setup)) is None:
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
    if variant is None:
        return build
    key = build.operation, build.variant
    if key not in hashes:
        hashes[key] = source_hash(setup.config.kernel(variant))
    if hashes[key] != build.source_hash:
        return stale(SOURCES)
    today = {"switches": dict(variant.applied), "settings": setup.config.instance.changed_settings}
    return build.model_copy(update={"stale": None, "design_hash": setup.design_hash, **today})


def edited_meanwhile(builds: list[Build], setup: Setup) -> list[Build]:
    """Those that an edit during the sweep has outdated, marked as stale."""
    current = [build for build in builds if not build.stale]
    return [build for build in review(current, setup.as_of_now()) if build.stale]


def review(builds: list[Build], setup: Setup) -> list[Build]:
    """The same builds, each with `stale` up to date."""
    checked = (build for build in builds if build.design_hash == setup.design_hash)
    hashes = {(build.operation, build.variant): build.source_hash for build in checked}
    reviewed = [_reviewed(build, setup, hashes) for build in builds]
    # Another backend's version cannot be asked for here, so of its builds of one point the last stands.
    last = {(build.operation, build.backend, build.point): build for build in reviewed if not build.stale}
    return [
        build
        if build.stale or last[build.operation, build.backend, build.point] is build
        else build.model_copy(update={"stale": TOOL})
        for build in reviewed
    ]

"""Checks a variant's C against every known answer, then its schedule or, on request, its RTL."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from dse.backends import select
from dse.backends.contract import Job
from dse.backends.kinds import traits
from dse.build.candidate import Candidate
from dse.build.choice import Choice
from dse.build.request import Request
from dse.build.run import local_setup
from dse.build.setup import Setup
from dse.config import Config
from dse.designs.origins import template_line
from dse.errors import InputError
from dse.kernel import Case
from dse.measurements import WIPE_SHOWN
from dse.verify import FullCheck, read_vectors, verify_variant


@dataclass(frozen=True)
class Finding:
    operation: str
    variant: str
    level: Literal["c", "schedule", "rtl"]
    status: Literal["ok", "wrong", "failed", "skipped"]
    detail: str

    @property
    def is_fault(self) -> bool:
        return self.status in ("wrong", "failed")


def _c_finding(candidate: Candidate, check: FullCheck) -> Finding:
    count = len(check.cases)
    guarded = (
        f"under the {' and '.join(check.sanitizers)} sanitizers" if check.sanitizers else "with no sanitizer"
    )
    detail = f"{count} case{'s' * (count != 1)} of {check.source}, {guarded}"
    if check.too_large:
        detail += f"; {check.too_large} more exceed the config's settings"
    variant, verdict = candidate.variant, check.verdict
    return Finding(variant.operation, variant.id, "c", verdict.status, verdict.reason or detail)


def _schedule_finding(config: Config, candidate: Candidate, cases: tuple[Case, ...]) -> Finding:
    """The flow of secrets and the pragmas' promises, which only the built-in compiler can check."""
    variant, kernel = candidate.variant, config.kernel(candidate.variant)
    setup = Setup(config, select.licence_free_backend(config.vitis))
    job = Job(kernel, config.part, candidate.clock_ns, "hls", full_cases=cases)
    result = Request(setup.backend, job, setup.new_build(candidate, job))().results[-1]
    if result.status == "failed":
        # C that only Vitis takes is no fault where Vitis is to build it.
        is_excused = (
            not kernel.makes_claims
            or kernel.vitis_only
            or traits(select.resolved_name(config.backend, config.vitis)).takes_any_c
        )
        detail = f"the timing and the pragmas' promises were not checked: {result.reason}"
        return Finding(
            variant.operation, variant.id, "schedule", "skipped" if is_excused else "failed", detail
        )
    untimed = [] if kernel.constant_time else ["not constant_time, so no timing check"]
    detail = result.reason or "; ".join((*untimed, *result.assurances)) or "the cycles agree in each group"
    if (place := re.match(r"([^:]+):(\d+): ", result.reason or "")) and place[1] in kernel.sources:
        line = kernel.sources[place[1]].split("\n")[int(place[2]) - 1]
        detail = ": ".join(filter(None, (template_line(config.instance, variant, line), detail)))
    return Finding(variant.operation, variant.id, "schedule", result.status, detail)


def _rtl_finding(setup: Setup, candidate: Candidate, gate: tuple[Case, ...] | None) -> Finding:
    backend, request = setup.backend, setup.request(candidate, "cosim")
    kernel = replace(request.job.kernel, gate=gate) if gate else request.job.kernel
    # The budget spares a sweep long simulations. Here the simulation is what was asked for.
    last = replace(request, job=replace(request.job, kernel=kernel, cosim_budget=sys.maxsize))().results[-1]
    variant = candidate.variant
    if last.status == "ok" and last.rtl_verified:
        wipe = [WIPE_SHOWN if last.wipe_verified else "the wipe is not checked there"] * bool(kernel.wipes)
        simulated = f"simulated on the {backend.name} backend, {last.tool_version}"
        detail = "; ".join((simulated, *wipe, *last.warnings))
        return Finding(variant.operation, variant.id, "rtl", "ok", detail)
    status = "failed" if last.status == "ok" else last.status
    return Finding(
        variant.operation, variant.id, "rtl", status, f"at {last.stage}: {last.reason or 'not simulated'}"
    )


def verify(
    config: Config,
    choice: Choice,
    *,
    needs_all: bool,
    vectors: Path | None,
    rtl: bool,
    notify: Callable[[str], None],
) -> Iterator[Finding]:
    """Findings as they are made. Operations that `vectors` lacks are left out, unless it `needs_all`."""
    names = config.operations
    cores = [name for name in names if config.instance.service(name)]
    if vectors and cores and len(names) > 1:
        for own in ([name for name in names if name not in cores], *([name] for name in cores)):
            part = replace(config, operations=tuple(own))
            yield from verify(part, choice, needs_all=needs_all, vectors=vectors, rtl=rtl, notify=notify)
        return
    given = read_vectors(vectors, config.instance, *cores) if vectors else None
    if given:
        tested = tuple(name for name in names if name in given.cases)
        untested = ", ".join(name for name in names if name not in tested)
        if not tested or (untested and needs_all):
            raise InputError(f"{given.path} has no case of {untested}, only of {', '.join(given.cases)}.")
        if untested:
            notify(f"{given.path} has no case of {untested}.")
        if given.skipped:
            notify(
                f"{given.skipped} entries of {given.path} are for another parameter set, operation or "
                "interface, or have a key or signature of another length."
            )
        if given.unread:
            keys = ", ".join(key[:40] for key in given.unread[:10])
            notify(
                f"{given.path} has keys that are neither an argument nor 'return', and not checked: {keys}."
            )
        names = tested
    candidates = choice.resolve_each(config, names, notify)
    simulator = local_setup(config, "cosim") if rtl else None
    for candidate in candidates:
        check = verify_variant(config.instance, candidate.variant, given)
        yield _c_finding(candidate, check)
        if not check.verdict.ok:
            continue
        scheduled = _schedule_finding(config, candidate, check.cases)
        yield scheduled
        if simulator and not scheduled.is_fault:
            yield _rtl_finding(simulator, candidate, check.cases if given else None)
        elif not simulator and config.instance.wipes(candidate.variant.operation, candidate.variant.values):
            detail = "the wipe of its secrets is checked only with --rtl"
            yield Finding(candidate.variant.operation, candidate.variant.id, "rtl", "skipped", detail)

"""What the cycle model can find wrong: a broken promise, a call that never ends, a timing leak."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

from dse.backends.builtin.cycles import CYCLE_LIMIT, count_cycles
from dse.csource.errors import Location
from dse.hls import Design
from dse.hls.cycles.model import Flow, Leak, Trace
from dse.kernel import Case, Kernel


def unfinished(trace: Trace, cases: Sequence[Case]) -> str | None:
    """Why the run of `cases` stopped short, if it did."""
    if not (trace.broken_promise or trace.over_limit):
        return None
    reason = trace.broken_promise or f"it runs for over {CYCLE_LIMIT:,} cycles"
    return f"{reason}, in case '{cases[len(trace.cycles)].name}'"


def check(design: Design, kernel: Kernel, cases: Sequence[Case], flow: Flow) -> dict[str, object]:
    """The fields of a result: why it is wrong, or what was shown. The workload has been run already."""
    for where in design.public_declarations if kernel.secrets else ():
        if not any(each.startswith(f"{where}:") for each in kernel.public):
            remedy = "write '#pragma DSE PUBLIC' out on one line, so that an export can list it"
            return {"status": "failed", "reason": f"{where}: {remedy}"}
    if isinstance(flow, Leak):
        return {"status": "wrong", "reason": _describe(flow, kernel)}
    if flow != "steady" and (reason := _fault_in_cycles(design, kernel, cases)):
        return {"status": "wrong", "reason": reason}
    tried = f"{len(cases)} case{'s' * (len(cases) != 1)}"
    held = "holds for every input" if flow == "steady" else f"is unproved, and held on {tried}"
    shown = [f"{promise} {held}" for promise in design.cycle_model.promises]
    if kernel.secrets:
        count = len(kernel.public)
        declared = f" except through the {count} value{'s' * (count != 1)} declared public" if count else ""
        scope = (
            f"on the paths of {flow} case{'s' * (flow != 1)}" if isinstance(flow, int) else "for any input"
        )
        shown.append(f"no secret reaches a value that decides timing{declared}, {scope}")
    return {"assurances": tuple(shown)}


def _fault_in_cycles(design: Design, kernel: Kernel, cases: Sequence[Case]) -> str | None:
    groups = kernel.same_time_groups
    every = [*(case for group in groups for case in group), *cases]
    trace = count_cycles(design, kernel, every)
    if reason := unfinished(trace, every):
        return reason
    counts = iter(trace.cycles)
    for group in groups:
        timed = sorted((next(counts), case.name) for case in group)
        if timed and timed[0][0] != timed[-1][0]:
            (fast, first), (slow, second) = timed[0], timed[-1]
            return f"timing leak: the cycles differ ({fast} for {first}, {slow} for {second})"
    return None


def _quoted(where: Location, kernel: Kernel) -> str:
    lines = kernel.sources.get(where.file, "").split("\n")
    return f"`{textwrap.shorten(lines[where.line - 1], 120)}`" if where.line <= len(lines) else "?"


def _describe(leak: Leak, kernel: Kernel) -> str:
    decision = "when this loop ends" if leak.is_loop else "whether this branch is taken"
    reason = f"{leak.where}: timing leak: a secret decides {decision}, {_quoted(leak.where, kernel)}"
    if leak.cause and leak.cause != leak.where:
        reason += f", through {leak.cause}, {_quoted(leak.cause, kernel)}"
    if leak.is_supposed:
        reason += ", under a condition on public inputs that no case meets"
    return (
        f"{reason}. Compute both ways and select. If the scheme makes the value public, "
        "keep it in a variable and write '#pragma DSE PUBLIC variable=NAME /* why */' after its declaration"
    )

"""Chooses the few calls that the vendor's slow simulator runs, and judges what it measured."""

from __future__ import annotations

import itertools
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from dse.csource.pragmas import find_pragmas
from dse.kernel import Case, Kernel
from dse.measurements import CYCLE_FIELDS, StageResult
from dse.reports import Report
from dse.reports.stages import simulated


@dataclass(frozen=True)
class Plan:
    """The calls, in this order: known answers, workload, constant-time groups."""

    kernel: Kernel
    gate: tuple[Case, ...]
    workload: tuple[Case, ...]
    groups: tuple[tuple[Case, ...], ...]
    whole_workload: int
    unchecked: str | None
    """Why constant time is not checked, if it should be."""

    @property
    def cases(self) -> tuple[Case, ...]:
        return (*self.gate, *self.workload, *itertools.chain(*self.groups))


def _spread(cases: Sequence[Case], count: int) -> tuple[Case, ...]:
    """The first, the last and those evenly between: a gate's unusual cases tend to come last."""
    if len(cases) <= count:
        return tuple(cases)
    return tuple(cases[index * (len(cases) - 1) // max(count - 1, 1)] for index in range(count))


def plan(kernel: Kernel, vectors: int, budget: int, cycles: float | None) -> Plan:
    """`cycles` is the estimate for one call. The workload must fit the budget, as must the groups."""
    groups = tuple(_spread(group, max(vectors, 2)) for group in kernel.same_time_groups if len(group) > 1)
    unchecked = None
    if groups and any(
        each.words & {"s_axilite", "m_axi"}
        for text in kernel.sources.values()
        for each in find_pragmas(text, "INTERFACE")
    ):
        unchecked = "the latencies include the simulated AXI bus's"
    elif groups and cycles and cycles * sum(map(len, groups)) > budget:
        groups = tuple(_spread(group, 2) for group in groups)
        if cycles * sum(map(len, groups)) > budget:
            unchecked = f"its {sum(map(len, groups))} calls would pass the budget of {budget:,} cycles"
    workload = kernel.workload or kernel.gate
    fits = not cycles or cycles * len(workload) <= budget * kernel.round_calls
    # The parts of a message make sense only together, and the workload has whole ones.
    gate = [case for case in kernel.gate if not (kernel.service and any(case.inputs["part"]))]
    return Plan(
        kernel,
        _spread(gate, vectors),
        workload if fits else workload[: vectors * kernel.round_calls],
        () if unchecked else groups,
        len(workload),
        unchecked,
    )


def _leak(calls: Plan, latencies: Sequence[int]) -> str | None:
    remaining = iter(latencies[len(calls.gate) + len(calls.workload) :])
    for group in calls.groups:
        (first, usual), *others = [(case, next(remaining)) for case in group]
        for case, cycles in others:
            if cycles != usual:
                return (
                    f"timing leak: case '{first.name}' takes {usual:,} cycles "
                    f"and case '{case.name}' {cycles:,}, though they differ in secrets alone"
                )
    return None


def judge(calls: Plan, summary: Report, transactions: Report | None, tool_version: str) -> StageResult:
    """The result of a co-simulation that passed. It has cycles, and no area."""
    result = StageResult(stage="cosim", tool_version=tool_version)
    warnings, unchecked = [], calls.unchecked
    if transactions is None or len(transactions.latencies) != len(calls.cases):
        result = simulated(result, summary.latency_min, summary.latency_avg, summary.latency_max)
        if calls.kernel.service:  # The mean of all its commands says nothing.
            result = result.model_copy(update=dict.fromkeys(CYCLE_FIELDS))
        elif summary.latency_min != summary.latency_max:
            warnings.append("Vitis gave no latency per call, so the cycles are of all simulated calls")
        if calls.groups and (summary.latency_min != summary.latency_max or not summary.latency_min):
            unchecked = "Vitis gave no latency per call"
    else:
        timed = calls.kernel.round_cycles(transactions.latencies[len(calls.gate) :][: len(calls.workload)])
        result = simulated(result, min(timed), statistics.fmean(timed), max(timed))
        pairs = zip(transactions.intervals, transactions.latencies, strict=True)
        overlapped = any(interval and interval < latency for interval, latency in pairs)
        if (leak := _leak(calls, transactions.latencies)) and overlapped:
            unchecked = "the calls overlap, so each one's latency depends on the one before"
        elif leak:
            result = result.model_copy(update={"status": "wrong", "reason": leak, "rtl_verified": False})
    if result.cycles is None:
        is_lumped = calls.kernel.service and summary.latency_max
        why = "Vitis gave no latency per call, so the cycles of a round of commands are unknown"
        warnings.append(why if is_lumped else "co-simulation counted no cycles")
    elif len(calls.workload) < calls.whole_workload and summary.latency_min != summary.latency_max:
        # A few calls of a stratified workload say nothing of its mean.
        result = result.model_copy(update=dict.fromkeys(CYCLE_FIELDS))
        warnings.append(
            f"the cycles vary and are not simulated ones: the workload's {calls.whole_workload} calls "
            "would pass the budget (vitis.cosim_budget)"
        )
    if unchecked:
        warnings.append(f"constant time was not checked: {unchecked}")
    return result.model_copy(update={"warnings": tuple(warnings)})

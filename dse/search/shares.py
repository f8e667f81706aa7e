"""Splits a build's cycles and area among its C functions, so that the shares add up to the totals."""

from __future__ import annotations

import graphlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TypedDict

from dse.analysis.metrics import area_weights
from dse.analysis.profile import side_by_side
from dse.backends.contract import ModuleReport, StageResult
from dse.parts import Part


class Shares(TypedDict):
    """Fractions of the whole, by function. A function's share leaves out the functions that it calls."""

    cycles: dict[str, float]
    area: dict[str, float]


WHOLE = ""
"""Stands for all functions, where a backend has not told them apart."""


def shares(result: StageResult, area_metric: str, part: Part) -> Shares:
    modules = [module for module in result.modules if module.instances]
    weights = area_weights(result.resources, area_metric, part)
    areas = {
        module.name: (module.instances or 0)
        * sum(weight * (getattr(module.resources, name) or 0) for name, weight in weights.items())
        for module in modules
    }
    return Shares(cycles=_own(modules, _cycles(modules)), area=_own(modules, areas))


def _cycles(modules: Sequence[ModuleReport]) -> dict[str, float]:
    if all(module.total_cycles is not None for module in modules):
        overlaps = side_by_side(modules)
        return {module.name: (module.total_cycles or 0) / overlaps[module.name] for module in modules}
    # Vitis counts no calls. One is the least, and leaves the rest of a callee's cycles with its caller.
    return {module.name: module.latency_max or module.latency_min or 0 for module in modules}


def _own(modules: Sequence[ModuleReport], inclusive: Mapping[str, float]) -> dict[str, float]:
    """From what each module takes with its callees, over all its instances. The top is the first."""
    if not modules or not inclusive[modules[0].name]:
        return {WHOLE: 1.0}
    by_name = {module.name: module for module in modules}
    callers: dict[str, list[str]] = defaultdict(list)
    for module in modules:
        for child in by_name.keys() & module.children:
            callers[child].append(module.name)
    spare = {
        module.name: max(
            inclusive[module.name]
            - sum(inclusive[child] for child in module.children if callers.get(child) == [module.name]),
            1e-9,
        )
        for module in modules
    }
    fractions = defaultdict(float, {modules[0].name: 1.0})
    own: dict[str, float] = defaultdict(float)
    for name in graphlib.TopologicalSorter({name: callers[name] for name in by_name}).static_order():
        module = by_name[name]
        # No report says how much of a shared callee is each caller's, so it goes by their room for it.
        passed = {
            child: inclusive[child] * spare[name] / sum(spare[each] for each in callers[child])
            for child in module.children
            if child in by_name
        }
        # Calls that overlap add up to more than their caller.
        whole = max(inclusive[name], sum(passed.values())) or 1
        for child, amount in passed.items():
            fractions[child] += fractions[name] * amount / whole
        own[module.function or name] += fractions[name] * (1 - sum(passed.values()) / whole)
    return dict(own)

"""Where one variant's cycles and area go: by function, and by loop."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from dse.csource.calls import CallFinder
from dse.measurements import LoopReport, ModuleReport, Resources, StageResult
from dse.results.analysis.timeline import Timeline, unpacked
from dse.stages import Stage

_VITIS_LOOP_MODULE = "_Pipeline_"


@dataclass(frozen=True)
class FunctionCost:
    name: str
    """The C function's, with a number where it became several circuits."""
    module: str
    instances: int | None
    side_by_side: int
    """How many of its instances are known to work at once. `cycles` is divided by this."""
    calls: float | None
    latency_min: int | None
    latency_max: int | None
    cycles: float | None
    """In all its calls, those of its callees included."""
    share: float | None
    lut: int | None
    ff: int | None
    dsp: int | None
    bram_18k: int | None
    uram: int | None


@dataclass(frozen=True)
class LoopCost:
    name: str
    function: str
    location: str | None
    instances: int | None
    side_by_side: int
    trips_min: int | None
    trips_max: int | None
    ii: int | None
    ii_target: int | None
    depth: int | None
    latency_max: int | None
    """Of one run, its inner loops included."""
    cycles: float | None
    """In all its runs, less its inner loops."""
    share: float | None
    limit: str


@dataclass(frozen=True)
class Profile:
    area_stage: Stage
    """The stage that measured the functions' resources. Their cycles are always those of `hls`."""
    functions: list[FunctionCost]
    """The top, then the costliest first."""
    loops: list[LoopCost]
    """The costliest first."""
    timeline: Timeline | None


def _share(cycles: float | None, whole: float | None) -> float | None:
    return cycles / whole if cycles is not None and whole else None


def _names(modules: Sequence[ModuleReport]) -> dict[str, str]:
    """By module. A module that Vitis made of a loop has its parent's name."""
    own = [module for module in modules if _VITIS_LOOP_MODULE not in module.name]
    copies: dict[str, list[str]] = {}
    for module in own:
        copies.setdefault(module.function or module.name, []).append(module.name)
    names = {
        module: function if len(members) == 1 else f"{function}#{number}"
        for function, members in copies.items()
        for number, module in enumerate(members, 1)
    }
    for module in modules:
        parent = module.name.partition(_VITIS_LOOP_MODULE)[0]
        names.setdefault(module.name, names.get(parent, module.function or parent))
    return names


def side_by_side(modules: Sequence[ModuleReport]) -> dict[str, int]:
    """By module. Instances must overlap where their cycles add up to more than their callers'."""

    @cache
    def overlap(module: ModuleReport) -> int:
        callers = [each for each in modules if module.name in each.children]
        if not callers or module.total_cycles is None:
            return 1
        inherited = min(map(overlap, callers))
        if module.total_cycles <= sum(each.total_cycles or 0 for each in callers):
            return inherited
        return inherited * max((module.instances or 1) // sum(each.instances or 1 for each in callers), 1)

    return {module.name: overlap(module) for module in modules}


def _functions(hls: StageResult, mapped: StageResult, names: Mapping[str, str]) -> Iterator[FunctionCost]:
    top, overlaps = hls.modules[0], side_by_side(hls.modules)
    areas = {module.name: module.resources for module in mapped.modules} | {top.name: mapped.resources}
    for module in hls.modules:
        if _VITIS_LOOP_MODULE not in module.name:
            # In its Verilog, Vitis puts the top's name before every other module's.
            area = areas.get(module.name) or areas.get(f"{top.name}_{module.name}", Resources())
            cycles = hls.cycles if module is top else module.total_cycles
            cycles = cycles and cycles / overlaps[module.name]
            yield FunctionCost(
                name=names[module.name],
                module=module.name,
                instances=module.instances,
                side_by_side=overlaps[module.name],
                calls=module.calls,
                latency_min=module.latency_min,
                latency_max=module.latency_max,
                cycles=cycles,
                share=_share(cycles, hls.cycles),
                **dict(area),
            )


def _limit(loop: LoopReport, has_inner: bool) -> str:
    if not loop.pipelined:
        if has_inner:
            return "not pipelined: the steps around its inner loops"
        return f"not pipelined: {loop.depth} cycles a trip" if loop.depth else "not pipelined"
    if loop.ii_reason:
        return loop.ii_reason
    if loop.ii != 1:
        return "the pragma asks for it" if loop.ii and loop.ii == loop.ii_target else "the tool does not say"
    fills = loop.depth and loop.trips_max and loop.depth > loop.trips_max
    return "filling the pipeline, whose depth exceeds the trip count" if fills else "its trip count"


def _inner_loops(loops: Sequence[LoopReport], at: int) -> Iterator[LoopReport]:
    for loop in loops[at + 1 :]:
        if loop.nesting <= loops[at].nesting:
            return
        if loop.nesting == loops[at].nesting + 1:
            yield loop


def _loops(hls: StageResult, names: Mapping[str, str], finder: CallFinder) -> Iterator[LoopCost]:
    """A loop around a call of a function with loops is left out: its cycles are those loops'."""
    looping = {module.function for module in hls.modules if module.loops}
    overlaps = side_by_side(hls.modules)
    for module in hls.modules:
        for at, loop in enumerate(module.loops):
            inner = list(_inner_loops(module.loops, at))
            if finder.reached_from(loop.location) & looping or loop.total_cycles == 0:
                continue
            cycles = loop.total_cycles
            if cycles is not None:
                cycles = (cycles - sum(each.total_cycles or 0 for each in inner)) / overlaps[module.name]
            elif inner:
                continue
            yield LoopCost(
                name=loop.name,
                function=names[module.name],
                location=loop.location,
                instances=module.instances,
                side_by_side=overlaps[module.name],
                trips_min=loop.trips_min,
                trips_max=loop.trips_max,
                ii=loop.ii,
                ii_target=loop.ii_target,
                depth=loop.depth,
                latency_max=loop.latency_max,
                cycles=cycles,
                share=_share(cycles, hls.cycles),
                limit=_limit(loop, bool(inner)),
            )


def _joined(loops: Iterator[LoopCost], whole: float | None) -> list[LoopCost]:
    """Inlining and unrolling copy a loop. Copies in one function with one schedule make one entry."""
    joined: dict[LoopCost, float | None] = {}
    for loop in loops:
        schedule = replace(loop, cycles=None, share=None)
        joined[schedule] = None if loop.cycles is None else loop.cycles + (joined.get(schedule) or 0)
    return [replace(loop, cycles=cycles, share=_share(cycles, whole)) for loop, cycles in joined.items()]


def _cost(entry: FunctionCost | LoopCost) -> float:
    """Vitis counts no calls, so there one run's latency has to do."""
    return (entry.latency_max or 0) if entry.cycles is None else entry.cycles


def make_profile(results: Sequence[StageResult], sources: Mapping[str, str]) -> Profile | None:
    """None where `hls` gave no report of the modules."""
    hls = results[0]
    if not hls.modules:
        return None
    mapped = [each for each in results if each.status == "ok" and each.stage != "cosim"] or [hls]
    names = _names(hls.modules)
    top, *others = _functions(hls, mapped[-1], names)
    loops = _joined(_loops(hls, names, CallFinder(sources)), hls.cycles)
    return Profile(
        mapped[-1].stage,
        [top, *sorted(others, key=_cost, reverse=True)],
        sorted(loops, key=_cost, reverse=True),
        unpacked(packed) if (packed := hls.modules[0].timeline) else None,
    )

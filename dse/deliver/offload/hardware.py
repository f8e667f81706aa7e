"""A function's cycles and area, read from a build of the whole operation."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from dse.csource.pragmas import without_pragmas
from dse.deliver.offload.functions import definitions, with_openings
from dse.deliver.offload.traffic import Traffic
from dse.kernel import Kernel
from dse.measurements import ModuleReport, Resources, StageResult
from dse.results.analysis.profile import FunctionCost, Profile
from dse.stages import Stage


@dataclass(frozen=True)
class Hardware:
    cycles: float | None
    """In all of one operation's offloaded calls."""
    doubt: str | None
    """Why the cycles are not exact, or are unknown."""
    cycles_stage: Stage
    """Only the top function is timed after `hls`."""
    resources: Resources
    """Of one instance of each circuit that was made of the function, callees included."""


def circuits(hls: StageResult, name: str) -> list[ModuleReport]:
    """Vitis also makes a module of each pipelined loop, which is no function."""
    return [each for each in hls.modules if each.function == name and "_Pipeline_" not in each.name]


def kept_apart(kernel: Kernel, names: Sequence[str]) -> Kernel:
    """The kernel, with INLINE off on those functions."""
    sources = dict(kernel.sources)
    functions = definitions(kernel, names)
    for each in functions:
        text, inside = sources[each.file], slice(each.body_start, each.body_end)
        body = without_pragmas(text[inside], "INLINE")
        sources[each.file] = text[: inside.start] + body + text[inside.stop :]
    return replace(
        kernel,
        sources=with_openings(sources, dict.fromkeys(functions, "\n#pragma HLS INLINE off\n")),
        header_lines={},
    )


def _cycles(modules: Sequence[ModuleReport], traffic: Traffic) -> tuple[float | None, str | None]:
    if not traffic.calls:
        return 0, None
    called = [each for each in modules if each.calls != 0]
    latencies = {latency for each in called for latency in (each.latency_min, each.latency_max)}
    only = next(iter(latencies)) if len(latencies) == 1 else None
    if not called or any(each.calls is None or each.total_cycles is None for each in called):
        if only is None:
            return None, "its latency varies, and the backend reports no mean"
        return only * traffic.calls, None
    calls, cycles = sum(each.calls or 0 for each in called), sum(each.total_cycles or 0 for each in called)
    doubt = None
    if not math.isclose(calls, traffic.all_calls):
        doubt = f"the mean of the build's {calls:g} calls stands in for the software's {traffic.all_calls:g}"
    elif only is None and traffic.calls != traffic.all_calls:
        doubt = "its latency varies, and the mean that stands in includes its nested calls"
    return cycles / calls * traffic.calls, doubt


def _summed(costs: Sequence[FunctionCost]) -> Resources:
    counts = {name: [getattr(each, name) for each in costs] for name in Resources.model_fields}
    return Resources(
        **{name: None if None in each or not each else sum(each) for name, each in counts.items()}
    )


def function_hardware(
    results: Sequence[StageResult], profile: Profile, name: str, traffic: Traffic
) -> Hardware:
    modules = circuits(results[0], name)
    resources = _summed(
        [each for each in profile.functions if each.module in {module.name for module in modules}]
    )
    if results[0].modules[0] in modules:
        cycles = results[-1].cycles
        doubt = "the backend reports no latency" if cycles is None else None
        return Hardware(cycles, doubt, results[-1].stage, resources)
    return Hardware(*_cycles(modules, traffic), "hls", resources)

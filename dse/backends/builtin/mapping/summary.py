"""A design's mapped size and estimated clock."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from dse.backends.builtin.mapping.synthesis import flow_of, map_modules, synthesis_version
from dse.backends.builtin.mapping.timing import critical_path
from dse.backends.builtin.mapping.yosys import yosys_version
from dse.errors import unknown_choice
from dse.hls.cell_delays import DELAY_TABLES, CellDelays
from dse.hls.rtl import RtlDesign
from dse.measurements import Resources
from dse.system.cache import content_key

_TIMING_RULES = 1
"""Raise it with any change to how cells are counted or paths are timed."""


@dataclass(frozen=True)
class MappedDesign:
    resources: Resources
    modules: Mapping[str, Resources]
    """Of one instance of each module, its children included."""
    achieved_clock_ns: float | None
    """A pre-route estimate. None, like the next two, for a design with no path at all."""
    logic_levels: int | None
    critical_path: str | None


def cell_delays(family: str, timing: str | None) -> CellDelays:
    if family not in DELAY_TABLES:
        raise unknown_choice("FPGA family", family, DELAY_TABLES)
    tables = DELAY_TABLES[family]
    if timing is not None and timing not in tables:
        raise unknown_choice(f"{family} timing", timing, tables)
    return tables[timing or next(iter(tables))]


def mapper_version(family: str) -> str:
    """Changes whenever the same design could give another `MappedDesign`."""
    tables = {each: DELAY_TABLES[each] for each in flow_of(family).scripts}
    digest = content_key(synthesis_version(family), tables, _TIMING_RULES)
    return f"Yosys {yosys_version()} (flow {digest[:8]})"


def _resources(counts: Mapping[str, Counter[str]]) -> dict[str, Resources]:
    return {
        name: Resources(**{field: count[field] for field in Resources.model_fields})
        for name, count in counts.items()
    }


def map_design(design: RtlDesign, family: str, timing: str | None = None) -> MappedDesign:
    """`family` and `timing` are a `Part`'s. Verilog that cannot be mapped raises `YosysError`."""
    flow, delays = flow_of(family), cell_delays(family, timing)
    netlists = map_modules(design, family)
    whole: dict[str, Counter[str]] = {}
    for name, netlist in netlists.items():
        whole[name] = sum(
            (whole[instance.type] for instance in netlist.instances), netlist.counts(flow.primitives)
        )
    path = critical_path(design, netlists, delays, flow.graph)
    modules = _resources(whole)
    figures = (path.period_ns, path.logic_levels, path.description) if path else (None, None, None)
    return MappedDesign(modules[design.top], modules, *figures)

"""What a backend measures, at each stage. Unknown is None, never 0."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, ConfigDict

from dse.stages import Stage

CyclesSource = Literal["schedule", "tripcount", "simulation"]
CYCLE_FIELDS = ("cycles", "cycles_min", "cycles_max", "cycles_source")
MORE_IS_BETTER = ("throughput",)
"""A limit on such a measure is the least that it may be."""
CLAIMS_UNCHECKED = "the pragmas' promises and the flow of secrets cannot be checked"
"""Starts the warning of a row that can never pass the full check, since only Vitis takes its C."""
WIPE_SHOWN = "runs that differ only in their secrets leave the same registers and memories after a reset"


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Resources(_Record):
    lut: int | None = None
    ff: int | None = None
    dsp: int | None = None
    bram_18k: int | None = None
    uram: int | None = None


class Traffic(_Record):
    """What a row's cycles are for, and what the interface of its export adds: the workload's means."""

    operations: int = 1
    transfer_cycles: float
    message_bytes: float | None = None


class LoopReport(_Record):
    name: str
    location: str | None = None
    """`file:line`."""
    nesting: int = 0
    pipelined: bool = False
    ii_target: int | None = None
    ii: int | None = None
    ii_reason: str | None = None
    depth: int | None = None
    """The pipeline's depth, or the cycles of one iteration."""
    trips_min: int | None = None
    trips_max: int | None = None
    latency_min: int | None = None
    latency_max: int | None = None
    total_cycles: float | None = None
    """Spent in this loop during one call of the top function: the workload's mean."""


class PackedUnit(_Record):
    name: str
    busy_cycles: int
    stretches: tuple[int, ...]
    """Three numbers each: the wait before it, its cycles, and its place in `labels`."""


class PackedTimeline(_Record):
    """When the top's units worked in one case, in a form that compresses well."""

    case: str
    cycles: int
    shown_cycles: int
    labels: tuple[str, ...]
    units: tuple[PackedUnit, ...]


class ModuleReport(_Record):
    name: str
    function: str | None = None
    """The C function that it was made from."""
    instances: int | None = None
    """In the whole design."""
    children: tuple[str, ...] = ()
    resources: Resources = Resources()
    """Of one instance, its children included."""
    latency_min: int | None = None
    latency_max: int | None = None
    calls: float | None = None
    total_cycles: float | None = None
    """Spent in this module and its children during one call of the top function: the workload's mean."""
    achieved_clock_ns: float | None = None
    loops: tuple[LoopReport, ...] = ()
    timeline: PackedTimeline | None = None
    """Only of the top, at the built-in flow's stage `hls`."""


class StageResult(_Record):
    """One stage's figures. A later stage carries the cycles of the last stage that counted them."""

    stage: Stage
    tool_version: str
    status: Literal["ok", "wrong", "failed"] = "ok"
    """`infeasible` is derived on reading, from the limits."""
    reason: str | None = None
    transient: bool = False
    """A failure that another try might not repeat, such as a timeout. It is never cached."""
    warnings: tuple[str, ...] = ()
    assurances: tuple[str, ...] = ()
    """What was shown of the pragmas' promises and of constant time, and on how many cases."""
    rtl_verified: bool = False
    wipe_verified: bool = False
    """Runs of the RTL that differ only in their secrets left the same registers and memories."""
    cycles: float | None = None
    cycles_min: int | None = None
    cycles_max: int | None = None
    cycles_source: CyclesSource | None = None
    achieved_clock_ns: float | None = None
    logic_levels: int | None = None
    critical_path: str | None = None
    resources: Resources = Resources()
    modules: tuple[ModuleReport, ...] = ()

"""From a backend's figures to a row of results. Unknown is None, and so is whatever depends on it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from dse.backends.kinds import traits
from dse.measurements import Resources, StageResult, Traffic
from dse.parts import RESOURCES, Part, has_own_delays, is_ecp5
from dse.results.builds import Build, Context
from dse.results.limits import breaks, limits_text, sense

Row = dict[str, Any]

AREA_UNITS = {"equivalent": "LUT equivalents", "lut": "LUTs", "utilization": "share of the part"}
RESOURCE_HEADERS = {"lut": "LUT", "ff": "FF", "dsp": "DSP", "bram_18k": "BRAM18", "uram": "URAM"}
_ECP5_HEADERS = RESOURCE_HEADERS | {"lut": "LUT4", "dsp": "MULT18", "bram_18k": "EBR"}
SWITCH_PREFIX = "switch."
TRAFFIC_COLUMNS = ("message_bytes", "transfer_cycles", "throughput")

COLUMN_TYPES = {
    **dict.fromkeys(("design", "param_set", "operation", "variant", "preset"), "string"),
    **dict.fromkeys(("backend", "tool_version", "stage", "part"), "string"),
    "target_clock_ns": "float64",
    **dict.fromkeys(("settings", "source_hash", "area_metric", "limits"), "string"),
    **dict.fromkeys(("status", "reason", "warnings", "stale"), "string"),
    **dict.fromkeys(("rtl_verified", "rtl_simulated", "wipe_verified"), "boolean"),
    **dict.fromkeys(("fully_verified", "timing_met"), "boolean"),
    "cycles": "float64",
    **dict.fromkeys(("cycles_min", "cycles_max"), "Int64"),
    "cycles_source": "string",
    **dict.fromkeys(("clock_ns", "achieved_clock_ns", "wall_us"), "float64"),
    "clock_source": "string",
    **dict.fromkeys(TRAFFIC_COLUMNS, "float64"),
    "logic_levels": "Int64",
    "critical_path": "string",
    **dict.fromkeys(RESOURCES, "Int64"),
    **dict.fromkeys(("area", "lap"), "float64"),
    "pareto": "boolean",
}
"""Every column but the switches', in order, with its pandas type."""


class Equivalence(NamedTuple):
    """How a family's resources add up to an area, in its own LUTs."""

    flip_flops_per_lut: int
    block_weights: Mapping[str, int]


_AMD = Equivalence(2, {"dsp": 100, "bram_18k": 150, "uram": 2400})
# AMD's weights, with a LUT of six inputs taken as 1.6 of four.
_ECP5 = Equivalence(1, {"dsp": 160, "bram_18k": 240})


def equivalence(part: str) -> Equivalence:
    return _ECP5 if is_ecp5(part) else _AMD


def resource_headers(part: str) -> dict[str, str]:
    """The columns keep their names in every family, and these say what they count on that part."""
    return _ECP5_HEADERS if is_ecp5(part) else RESOURCE_HEADERS


def area_unit(metric: str, part: str) -> str:
    return AREA_UNITS[metric].replace("LUT", resource_headers(part)["lut"])


def columns(switches: Iterable[str]) -> list[str]:
    fixed = list(COLUMN_TYPES)
    split = fixed.index("preset") + 1
    return [*fixed[:split], *(SWITCH_PREFIX + name for name in switches), *fixed[split:]]


def area_weights(resources: Resources, metric: str, part: Part) -> dict[str, float]:
    """What one of each resource adds to the area of a design that uses these."""
    if metric == "lut":
        return {"lut": 1}
    if metric == "utilization":
        present = (name for name in RESOURCES if getattr(part, name))
        scarcest = max(present, key=lambda name: (getattr(resources, name) or 0) / getattr(part, name))
        return {scarcest: 1 / getattr(part, scarcest)}
    per_lut, blocks = equivalence(part.name)
    logic = {"lut": 1.0} if (resources.lut or 0) >= (resources.ff or 0) / per_lut else {"ff": 1 / per_lut}
    return {**logic, **blocks}


def area(resources: Resources, metric: str, part: Part) -> float | None:
    if metric == "lut":
        return resources.lut
    # A report has no column for a resource that the part lacks.
    if any(getattr(resources, name) is None and getattr(part, name) for name in RESOURCES):
        return None
    weights = area_weights(resources, metric, part)
    if metric == "utilization":
        (scarcest,) = weights
        return float(getattr(resources, scarcest) / getattr(part, scarcest))
    return float(sum(weight * (getattr(resources, name) or 0) for name, weight in weights.items()))


def _product(left: float | None, right: float | None) -> float | None:
    # Twelve digits keep 3.3 * 3 from printing as 9.899999999999999.
    return None if left is None or right is None else float(f"{left * right:.12g}")


def _whole_if_exact(value: float | None) -> float | None:
    return int(value) if value is not None and value == int(value) else value


def settings_cell(settings: Mapping[str, int]) -> str | None:
    return ";".join(f"{name}={value}" for name, value in settings.items()) or None


def describe_settings(cells: Iterable[object]) -> str:
    """From the column `settings`. Empty where all are at their defaults."""
    return ", ".join(
        dict.fromkeys(each for cell in cells if isinstance(cell, str) for each in cell.split(";"))
    )


def preset_names(build: Build, context: Context) -> list[str]:
    return [
        preset.name
        for preset in context.presets
        if (preset.operation, preset.variant) == (build.operation, build.variant)
        and preset.clock_ns in (None, build.target_clock_ns)
    ]


def _clock_source(build: Build, result: StageResult) -> str | None:
    if result.achieved_clock_ns is None:
        return None
    if result.stage == "route":
        return "routed"
    return "target" if result.achieved_clock_ns <= build.target_clock_ns else "estimate"


def borrows_delays(backend: str, stage: str, part: str) -> bool:
    """The built-in flow has delays for bundled parts alone, and not for all of those."""
    return traits(backend).has_own_delays and stage != "route" and not has_own_delays(part)


def _warnings(build: Build, result: StageResult) -> str | None:
    warnings = list(result.warnings)
    if borrows_delays(build.backend, result.stage, build.part.name):
        part = build.part
        warnings.append(f"the built-in flow has no delays for {part.name}, and used the table {part.timing}")
    return "; ".join(warnings) or None


def _traffic(traffic: Traffic | None, cycles: float | None, clock_ns: float | None) -> Row:
    if traffic is None:
        return dict.fromkeys(TRAFFIC_COLUMNS)
    round_ns = None if cycles is None else _product(cycles + traffic.transfer_cycles, clock_ns)
    return {
        "message_bytes": _whole_if_exact(traffic.message_bytes),
        "transfer_cycles": _whole_if_exact(traffic.transfer_cycles),
        "throughput": _product(traffic.operations, 1e9 / round_ns if round_ns else None),
    }


def _row(build: Build, result: StageResult, context: Context) -> Row:
    achieved = result.achieved_clock_ns
    clock = None if achieved is None else max(build.target_clock_ns, achieved)
    size = area(result.resources, context.area_metric, build.part)
    scored = result.status == "ok"
    # A routed design that fails hold or pulse width keeps the period that its setup paths achieved.
    is_unmet = result.stage == "route" and not scored
    wall = _product(result.cycles, None if clock is None else clock / 1000) if scored else None
    row: Row = {
        "design": context.design,
        "param_set": context.param_set,
        "operation": build.operation,
        "variant": build.variant,
        "preset": ";".join(preset_names(build, context)) or None,
        **{SWITCH_PREFIX + name: build.switches.get(name) for name in context.switches},
        "backend": build.backend,
        "tool_version": result.tool_version,
        "stage": result.stage,
        "part": build.part.name,
        "target_clock_ns": build.target_clock_ns,
        "settings": settings_cell(build.settings),
        "source_hash": build.source_hash,
        "area_metric": context.area_metric,
        "limits": limits_text(
            {name: most for name, most in context.limits.items() if most != getattr(build.part, name, None)}
        ),
        "status": result.status,
        "reason": result.reason,
        "warnings": _warnings(build, result),
        "stale": build.stale,
        "rtl_verified": result.rtl_verified,
        "rtl_simulated": any(each.rtl_verified for each in build.results) and not build.wrong,
        "wipe_verified": any(each.wipe_verified for each in build.results) and not build.wrong,
        "fully_verified": build.fully_verified and not build.wrong,
        "timing_met": None if achieved is None else achieved <= build.target_clock_ns and not is_unmet,
        "cycles": _whole_if_exact(result.cycles),
        "cycles_min": result.cycles_min,
        "cycles_max": result.cycles_max,
        "cycles_source": result.cycles_source,
        "clock_ns": clock,
        "achieved_clock_ns": achieved,
        "wall_us": wall,
        "clock_source": _clock_source(build, result),
        **_traffic(build.traffic, result.cycles if scored else None, clock),
        "logic_levels": result.logic_levels,
        "critical_path": result.critical_path,
        **{name: getattr(result.resources, name) for name in RESOURCES},
        "area": _whole_if_exact(size),
        "lap": _product(wall, size),
        "pareto": None,
    }
    limits = context.limits
    over = [
        name for name, limit in limits.items() if row[name] is not None and breaks(name, row[name], limit)
    ]
    if scored and over:
        row["status"] = "infeasible"
        row["reason"] = "; ".join(
            f"{name} {int(row[name])} is {'over' if sense(name) > 0 else 'under'} the limit of {limits[name]}"
            for name in over
        )
    return row


def rows(build: Build, context: Context) -> list[Row]:
    """A row per stage reached. `pareto` is None, as it depends on the other rows."""
    found = []
    for result in build.results:
        if result.stage == "cosim" and result.status == "ok" and result.resources == Resources():
            # Simulation measures cycles alone: the circuit is still the one that `hls` estimated.
            estimate = build.results[0]
            result = result.model_copy(
                update={"resources": estimate.resources, "achieved_clock_ns": estimate.achieved_clock_ns}
            )
        found.append(_row(build, result, context))
    return found

"""Turns one design's reports into a backend's results, a stage each."""

from __future__ import annotations

import statistics
from collections.abc import Iterable, Sequence
from typing import TypeVar

from dse.measurements import CYCLE_FIELDS, LoopReport, ModuleReport, Resources, StageResult
from dse.reports.hierarchy import as_tag, linked
from dse.reports.model import Report
from dse.stages import Stage

_Record = TypeVar("_Record", LoopReport, ModuleReport, Resources)


def _filled(record: _Record, other: _Record) -> _Record:
    """`record`, with what it leaves unknown taken from `other`."""
    return record.model_copy(update={name: getattr(other, name) for name, value in record if value is None})


def _merged(module: ModuleReport, other: ModuleReport) -> ModuleReport:
    """XML has a loop's place in the source, and only the text report has the II that was asked for."""
    loops = module.loops or other.loops
    if [as_tag(loop.name) for loop in loops] == [as_tag(loop.name) for loop in other.loops]:
        loops = tuple(map(_filled, loops, other.loops))
    return _filled(module, other).model_copy(update={"loops": loops})


def _explained(module: ModuleReport, log: Report) -> ModuleReport:
    loops = (
        loop.model_copy(
            update={"ii_reason": log.ii_reasons.get((module.name, as_tag(loop.name)), loop.ii_reason)}
        )
        for loop in module.loops
    )
    return module.model_copy(update={"loops": tuple(loops)})


def _modules(top: str, reports: Sequence[Report], log: Report | None) -> tuple[ModuleReport, ...]:
    modules: dict[str, ModuleReport] = {}
    instantiates: dict[str, tuple[str, ...]] = {}
    for report in reports:
        instantiates = report.instantiates | instantiates
        for module in report.modules:
            modules[module.name] = _merged(modules[module.name], module) if module.name in modules else module
    return linked(top, (_explained(m, log) if log else m for m in modules.values()), instantiates)


def _missed_intervals(modules: Iterable[ModuleReport]) -> Iterable[str]:
    for module in modules:
        for loop in module.loops:
            # Without the module's text report the target is unknown, but a reason shows that it was missed.
            if loop.ii and (loop.ii > loop.ii_target if loop.ii_target else loop.ii > 1 and loop.ii_reason):
                missed = f"II {loop.ii}, not the {loop.ii_target or 'one'} asked for"
                yield ": ".join(
                    filter(None, (f"{module.function or module.name}/{loop.name}", missed, loop.ii_reason))
                )


def _without_places(warnings: Iterable[str]) -> tuple[str, ...]:
    """The log and the XML both tell of a dropped pragma, with its file's path spelt differently."""
    by_subject: dict[tuple[str, str], str] = {}
    for warning in warnings:
        subject, _, place = warning.rpartition(" (")
        file_and_line = ":".join(place.rstrip(")").rpartition("/")[2].split(":")[:2])
        by_subject.setdefault((subject, file_and_line if subject else warning), warning)
    return tuple(by_subject.values())


def synthesis_result(
    top: str, reports: Iterable[Report], log: Report | None, tool_version: str
) -> StageResult:
    """`reports` are the synthesis reports of `top` and of its modules."""
    # XML is the most exact, and the summary, which has no clock, the least.
    ranked = sorted(reports, key=lambda report: (report.kind != "csynth_xml", report.target_clock_ns is None))
    whole = next(report for report in ranked if report.top == top)
    modules = _modules(top, ranked, log)
    exact = whole.latency_max if whole.latency_min == whole.latency_max else None
    cycles = whole.latency_avg or exact or None
    warnings = [warning for report in (log, *ranked) if report for warning in report.warnings]
    return StageResult(
        stage="hls",
        tool_version=tool_version,
        warnings=(*_without_places(warnings), *_missed_intervals(modules)),
        cycles=cycles,
        cycles_min=whole.latency_min or None,
        cycles_max=whole.latency_max or None,
        cycles_source="tripcount" if cycles or whole.latency_min or whole.latency_max else None,
        achieved_clock_ns=whole.estimated_clock_ns or None,
        resources=whole.resources,
        modules=modules,
    )


def simulated(result: StageResult, low: int | None, mean: float | None, high: int | None) -> StageResult:
    """`result` with co-simulation's cycles in place of the estimate."""
    return result.model_copy(
        update={
            "rtl_verified": True,
            "cycles": float(mean) if mean else None,
            "cycles_min": low or None,
            "cycles_max": high or None,
            "cycles_source": "simulation" if mean else None,
        }
    )


def cosim_result(before: StageResult, reports: Sequence[Report]) -> StageResult:
    result = before.model_copy(update={"stage": "cosim"})
    if any(report.status == "fail" for report in reports):
        unknown = simulated(result, None, None, None)
        return unknown.model_copy(
            update={"status": "failed", "reason": "co-simulation failed", "rtl_verified": False}
        )
    best = max(reports, key=lambda report: (bool(report.latencies), report.latency_avg is not None))
    mean = statistics.fmean(best.latencies) if best.latencies else best.latency_avg
    passed = any(report.status == "pass" for report in reports)
    update: dict[str, object] = {"rtl_verified": passed}
    if best.latencies and not best.latency_min:  # A call's own 0 is measured, where a summary's is a blank.
        update |= dict(zip(CYCLE_FIELDS, (mean, 0, best.latency_max, "simulation"), strict=True))
    return simulated(result, best.latency_min, mean, best.latency_max).model_copy(update=update)


def _beyond_setup(report: Report) -> str | None:
    """A failure of timing that the period achieved, which comes from the setup slack, does not show."""
    for check, slack in (("hold", report.whs_ns), ("pulse width", report.wpws_ns)):
        if slack is not None and slack < 0:
            remedy = "Try another clock" if check == "hold" else "Choose a slower clock"
            return f"timing is not met: the worst {check} slack is {slack:g} ns. {remedy}."
    target, achieved = report.target_clock_ns, report.achieved_clock_ns
    if report.status == "fail" and not (target and achieved and achieved > target):
        return "timing is not met, though the clock's own setup paths do not show why. See Vivado's report."
    return None


def _period(report: Report) -> float | None:
    """Before placing, hold slacks mean nothing yet, but a cell's least period does."""
    if report.stage == "netlist" and report.target_clock_ns and (slack := report.wpws_ns or 0) < 0:
        return max(report.achieved_clock_ns or 0, round(report.target_clock_ns - slack, 3))
    return report.achieved_clock_ns


def implementation_result(stage: Stage, reports: Sequence[Report], tool_version: str) -> StageResult:
    """From Vivado's reports of that stage, in order of trust. It has no cycles yet."""
    resources = Resources()
    for report in reports:
        resources = _filled(resources, report.resources)
    path = next((report for report in reports if report.critical_path), None)
    timed = next((report for report in reports if report.achieved_clock_ns), None)
    counted = next((report for report in reports if report.lut is not None), None)
    unmet = next(filter(None, map(_beyond_setup, reports)), None) if stage == "route" else None
    return StageResult(
        stage=stage,
        tool_version=tool_version,
        status="failed" if unmet else "ok",
        reason=unmet,
        warnings=tuple(dict.fromkeys(each for used in (counted, timed) if used for each in used.warnings)),
        achieved_clock_ns=_period(timed) if timed else None,
        logic_levels=path.logic_levels if path else None,
        critical_path=path.critical_path if path else None,
        resources=resources,
        modules=next((report.modules for report in reports if report.modules), ()),
    )


def carrying_cycles(result: StageResult, before: StageResult) -> StageResult:
    """`result` with the cycles, the verification and the warnings of the stage before it."""
    carried = (*CYCLE_FIELDS, "rtl_verified", "wipe_verified")
    warnings = tuple(dict.fromkeys(before.warnings + result.warnings))
    return result.model_copy(
        update={name: getattr(before, name) for name in carried} | {"warnings": warnings}
    )

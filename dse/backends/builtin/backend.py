"""The built-in flow, stage by stage."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache as memoized
from functools import cached_property
from pathlib import Path
from statistics import fmean

import dse.hls
import dse.wrapper
from dse.backends.builtin import blackboxes, checks
from dse.backends.builtin.cycles import CountTimeout, count_cycles, follow_secrets
from dse.backends.builtin.mapping import YosysError, map_design, mapper_version
from dse.backends.builtin.residue import describe_residue
from dse.backends.builtin.routing.nextpnr import router_version
from dse.backends.builtin.routing.stage import route_design
from dse.backends.builtin.simulation import ModelError, simulate_once, simulator_version, testbench_files
from dse.backends.builtin.version import COMPILER_VERSION
from dse.backends.builtin.wrapped import simulate_wrapped, wrapped_design
from dse.backends.contract import Job
from dse.backends.vitis.settings import VitisSettings
from dse.backends.vivado.flow import run_vivado
from dse.errors import InputError
from dse.hls import CompileError, Design, Target, compile_c
from dse.hls.cycles.model import Flow, Trace
from dse.hls.rtl import RtlDesign
from dse.kernel import Case
from dse.measurements import ModuleReport, StageResult
from dse.reports.stages import carrying_cycles
from dse.stages import Stage, stages_through
from dse.system import cache
from dse.system.fingerprint import code_key
from dse.wrapper import CannotWrap, clock_port, wrapper_ports
from dse.wrapper.area import with_wrapper

DEFAULT_COSIM_BUDGET = 200_000_000
_ONE_RECORD_CYCLES = 5_000_000
"""Where a call takes longer, one record is simulated."""
_WORKLOAD_CYCLES = 20_000_000
"""A longer workload is not simulated, and keeps the cycles of the schedule."""


@memoized
def _source_key() -> str:
    """Keys the cache beside the stated version, so that an edit to the compiler takes effect at once.

    The slow steps have caches of their own, by the Verilog or the cycle model that they read.
    """
    files = dse.hls.__file__, dse.wrapper.__file__, __file__
    return cache.content_key(*(code_key(Path(each).parent) for each in files))


@dataclass(frozen=True)
class BuiltinBackend:
    vivado: VitisSettings | None = None
    """Where to find Vivado, and the limits on a run of it or of nextpnr."""

    @property
    def name(self) -> str:
        return "builtin"

    def version(self) -> str:
        return COMPILER_VERSION

    def build(self, job: Job) -> list[StageResult]:
        build = _Build(job, self.vivado or VitisSettings())
        results = [build.hls()]
        for stage in stages_through(job.stage)[1:]:
            if results[-1].status != "ok":
                break
            if result := build.after(stage, results[-1]):
                results.append(result)
        return results

    def rtl(self, job: Job) -> RtlDesign:
        try:
            return _Build(job, VitisSettings()).rtl
        except CompileError as error:
            reason = job.kernel.located(str(error))
            raise InputError(f"the built-in compiler cannot make Verilog of this: {reason}") from None

    def export_files(self, job: Job) -> dict[str, str | bytes]:
        rtl = self.rtl(job)
        files = rtl.files() | testbench_files(rtl, job.kernel, job.kernel.gate)
        return {f"rtl/{name}": text for name, text in files.items()}


def _cycle_figures(cycles: Sequence[int]) -> dict[str, object]:
    return {"cycles": fmean(cycles), "cycles_min": min(cycles), "cycles_max": max(cycles)}


class _Build:
    def __init__(self, job: Job, vivado: VitisSettings) -> None:
        self._job, self._kernel, self._vivado = job, job.kernel, vivado
        self._workload = job.kernel.timed_cases
        self._target = Target(job.clock_ns, job.part.family, job.part.timing, job.kernel.auto_pipeline)
        self._key = cache.content_key(job.kernel, self._target, _source_key())

    @cached_property
    def design(self) -> Design:
        if self._kernel.vitis_only:
            raise CompileError(None, f"this needs the vitis backend: {'; '.join(self._kernel.vitis_only)}")
        kernel = self._kernel
        outputs = [at for at, argument in enumerate(kernel.arguments) if argument.direction == "out"]
        return compile_c(
            kernel.sources,
            kernel.top,
            self._target,
            blackboxes=blackboxes.for_compiler(kernel),
            outputs=outputs,
        )

    @cached_property
    def rtl(self) -> RtlDesign:
        return self.design.rtl()

    @cached_property
    def _measured(self) -> RtlDesign:
        """What the row's resources and clock are of."""
        kernel = self._kernel
        return wrapped_design(self.rtl, kernel, self._job.part.family) if kernel.service else self.rtl

    @cached_property
    def _flow(self) -> Flow:
        return follow_secrets(self.design, self._kernel)

    def _count(self, cases: Sequence[Case]) -> Trace:
        return count_cycles(self.design, self._kernel, cases, self._flow)

    def _cached(
        self, stage: Stage, version: str, before: StageResult | None, run: Callable[[], dict[str, object]]
    ) -> StageResult:
        """`run` gives the fields in which the stage's result differs from the one before."""
        self._key = cache.content_key(self._key, stage, version)
        if (stored := cache.load("builtin", self._key)) is not None:
            return StageResult.model_validate_json(stored)
        try:
            changes = run()
        except (CompileError, CannotWrap) as error:
            changes = {"status": "failed", "reason": str(error)}
        except (CountTimeout, ModelError, YosysError) as error:
            changes = {"status": "failed", "reason": str(error), "transient": True}
        fields = dict(before) if before and "status" not in changes else {}
        result = StageResult.model_validate(fields | changes | {"stage": stage, "tool_version": version})
        if not result.transient:
            cache.save("builtin", self._key, result.model_dump_json().encode())
        return result

    def hls(self) -> StageResult:
        scheduled = self._cached("hls", COMPILER_VERSION, None, self._schedule)
        if scheduled.status != "ok" or not self._job.full_cases or not self._kernel.makes_claims:
            return scheduled
        self._key = cache.content_key(self._key, self._job.full_cases)
        return self._cached("hls", COMPILER_VERSION, scheduled, self._check_fully)

    def _check_fully(self) -> dict[str, object]:
        design, kernel, cases = self.design, self._kernel, self._job.full_cases
        flow = self._flow if self._flow == "steady" else follow_secrets(design, kernel, cases)
        return checks.check(design, kernel, cases, flow)

    def after(self, stage: Stage, before: StageResult) -> StageResult | None:
        part = self._job.part
        # The timeline is stored once, with stage hls.
        modules = tuple(each.model_copy(update={"timeline": None}) for each in before.modules)
        before = before.model_copy(update={"modules": modules})
        if stage == "cosim":
            budget = DEFAULT_COSIM_BUDGET if self._job.cosim_budget is None else self._job.cosim_budget
            if not budget or (before.cycles_max or 0) > budget:
                return None
            return self._cached(stage, f"{COMPILER_VERSION}, {simulator_version()}", before, self._simulate)
        if stage == "netlist":
            return self._cached(
                stage, f"{COMPILER_VERSION}, {mapper_version(part.family)}", before, lambda: self._map(before)
            )
        if not part.is_amd:
            self._key = cache.content_key(self._key, part.name)
            return self._cached(stage, f"{COMPILER_VERSION}, {router_version()}", before, self._route)
        design, clock = self._measured, clock_port(self._kernel)
        routed = run_vivado(
            design.files(), design.top, part, self._job.clock_ns, stage, self._vivado, clock=clock
        )
        version = f"{COMPILER_VERSION}, {routed.tool_version}"
        return carrying_cycles(routed, before).model_copy(update={"tool_version": version})

    def _schedule(self) -> dict[str, object]:
        design, kernel = self.design, self._kernel
        trace = self._count(self._workload)
        if reason := checks.unfinished(trace, self._workload):
            return {"status": "wrong", "reason": reason}
        checked = checks.check(design, kernel, kernel.gate or self._workload, self._flow)
        if "status" in checked:
            return checked
        trace = replace(trace, cycles=tuple(kernel.round_cycles(trace.cycles)))
        reports = design.module_reports(trace)
        reports[0]["timeline"] = trace.timeline and {**trace.timeline, "case": self._workload[0].name}
        modules = [ModuleReport(**report) for report in reports]
        own = modules[0].resources
        return {
            **_cycle_figures(trace.cycles),
            **checked,
            "cycles_source": "schedule",
            "warnings": design.warnings,
            "achieved_clock_ns": modules[0].achieved_clock_ns,
            "resources": with_wrapper(own, kernel, self._job.part) if kernel.service else own,
            "modules": modules,
        }

    def _simulate(self) -> dict[str, object]:
        """The gate's cases prove the answers. The workload is simulated too where cycles vary."""
        design, kernel = self.design, self._kernel
        cases = list(kernel.gate or self._workload)
        expected = list(self._count(cases).cycles)
        verified: dict[str, object] = {"rtl_verified": True}
        if max(expected) > _ONE_RECORD_CYCLES and len(cases) > 1:
            verified["warnings"] = (
                *design.warnings,
                f"a call is long, so only 1 of {len(cases)} cases was simulated",
            )
            cases, expected = cases[:1], expected[:1]
        workload = self._count(self._workload).cycles
        varies = len({*workload, *expected}) > 1
        # With a global, the workload would not start from the state that it was counted from. A
        # command begins anew.
        is_stateless = not design.top.keeps_state or kernel.service is not None
        if varies and is_stateless and sum(workload) <= _WORKLOAD_CYCLES:
            extra = [at for at, case in enumerate(self._workload) if case not in cases]
            cases, expected = (
                cases + [self._workload[at] for at in extra],
                expected + [workload[at] for at in extra],
            )
        longest = max(expected)
        if wiping := [case for group in kernel.wipes for case in group]:
            trace = self._count(wiping)
            if reason := checks.unfinished(trace, wiping):
                return {"status": "wrong", "reason": reason}
            longest, verified["wipe_verified"] = max(longest, *trace.cycles), True
        run = simulate_once(self.rtl, kernel, cases, 2 * longest + 100, kernel.wipes)
        if run.failure:
            status = "failed" if run.timed_out else "wrong"
            return {"status": status, "reason": f"the Verilog: {run.failure}", "transient": run.timed_out}
        if run.residue:
            return {"status": "wrong", "reason": describe_residue(design, run.residue)}
        for case, simulated, scheduled in zip(cases, run.cycles, expected, strict=True):
            if simulated != scheduled:
                reason = (
                    f"{case.name} takes {simulated} cycles in the Verilog but {scheduled} by the schedule"
                )
                if names := ", ".join(f"'{each.function}'" for each in kernel.blackboxes):
                    return {
                        "status": "wrong",
                        "reason": f"{reason}. Correct the latency of the blackbox {names}",
                    }
                return {"status": "failed", "reason": f"{reason}, which is a bug of the built-in compiler"}
        if kernel.service and (failure := simulate_wrapped(self._measured, kernel, longest)):
            return {"status": "wrong", "reason": f"the Verilog, behind its wrapper: {failure}"}
        if varies and not (is_stateless and all(case in cases for case in self._workload)):
            return verified
        measured = [run.cycles[cases.index(case)] for case in self._workload] if varies else run.cycles
        return _cycle_figures(kernel.round_cycles(measured)) | {"cycles_source": "simulation"} | verified

    def _route(self) -> dict[str, object]:
        """The core is routed flat, so its modules have no figures of their own."""
        job, ports = self._job, wrapper_ports(self._kernel) if self._kernel.service else ()
        return route_design(self._measured, job.part, job.clock_ns, self._vivado, ports=ports) | {
            "modules": ()
        }

    def _map(self, before: StageResult) -> dict[str, object]:
        mapped = map_design(self._measured, self._job.part.family, self._job.part.timing)
        modules = [
            module.model_copy(update={"resources": mapped.modules[module.name], "achieved_clock_ns": None})
            for module in before.modules
        ]
        return {
            "warnings": (*before.warnings, *blackboxes.misdeclared_resources(self._kernel, mapped.modules)),
            "resources": mapped.resources,
            "modules": modules,
            "achieved_clock_ns": mapped.achieved_clock_ns,
            "logic_levels": mapped.logic_levels,
            "critical_path": mapped.critical_path,
        }
